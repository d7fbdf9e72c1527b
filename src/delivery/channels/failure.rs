//! How a request to a service failed, and what follows from that.

use jiff::SignedDuration;

use crate::error::{HttpError, SendError};

/// A request that failed. Its cause may hold a token, so it is put into words only by
/// [`Route::call`](crate::delivery::routes::Route::call).
pub struct ChannelError {
    pub kind: FailureKind,
    pub cause: SendError,
}

/// What a failure says about this message, and about the channel's others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    /// This message was refused. Others may go through.
    Rejected,
    /// Either this message is at fault, or the service is down.
    Unclear,
    /// Every message would fail.
    ChannelDown,
    /// The message may have arrived.
    Unconfirmed,
    /// The service wants no requests for this long.
    Pause(SignedDuration),
}

impl FailureKind {
    /// Makes an error of this kind.
    pub fn because(self, cause: SendError) -> ChannelError {
        ChannelError { kind: self, cause }
    }
}

impl From<HttpError> for ChannelError {
    fn from(error: HttpError) -> Self {
        let kind = if error.may_have_arrived() {
            FailureKind::Unconfirmed
        } else {
            FailureKind::ChannelDown
        };
        kind.because(SendError::Http(error))
    }
}
