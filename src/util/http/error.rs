//! Why a request got no response.

use std::time::Duration;

/// A request that got no response.
#[derive(Clone, Debug, thiserror::Error)]
pub enum HttpError {
    #[error("the address or the secret cannot be sent")]
    Unsendable,
    #[error("invalid proxy URL in {0}\nhint: fix or unset it")]
    BadProxy(String),
    #[error("no readable certificate in {0}, which SSL_CERT_FILE names\nhint: fix or unset it")]
    NoCertificates(String),
    #[error("no answer came within {0:?}")]
    ConnectTimeout(Duration),
    #[error("no answer came within {0:?}")]
    ResponseTimeout(Duration),
    #[error("the answer is larger than the limit of {} MiB", .0 >> 20)]
    ResponseTooLarge(u64),
    #[error("cannot reach the server: {0}")]
    Unreachable(String),
    #[error("cannot reach the server: {0}")]
    CutOff(String),
    #[error(
        "cannot reach the server: {0}\nhint: if the server is yours, set SSL_CERT_FILE to the \
         certificate of its authority, or to a self-signed one with basicConstraints=CA:FALSE"
    )]
    Certificate(String),
}

impl HttpError {
    /// Whether the server may have acted on the request all the same.
    pub fn may_have_arrived(&self) -> bool {
        matches!(
            self,
            Self::ResponseTimeout(_) | Self::ResponseTooLarge(_) | Self::CutOff(_)
        )
    }
}
