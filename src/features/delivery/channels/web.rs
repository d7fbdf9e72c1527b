//! What the web services share: one JSON request, and what its status means.

use std::time::Duration;

use jiff::SignedDuration;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{ChannelError, ChannelErrorKind, SendError};
use crate::util::http::{Client, HttpError, HttpRequest};

const MAX_RESPONSE_BYTES: u64 = 4 << 20;

/// The pause after a 429 that names no time.
const DEFAULT_PAUSE: SignedDuration = SignedDuration::from_secs(30);

pub struct JsonRequest<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub authorization: Option<&'a str>,
    pub timeout: Duration,
}

/// A response whose body is expected to be a `T`.
pub struct JsonResponse<T> {
    pub status: u16,
    /// The default, if the body is anything else.
    pub body: T,
    retry_after: Option<SignedDuration>,
}

impl JsonRequest<'_> {
    /// Sends `body`. Any status but a redirect counts as a response.
    pub fn send<T: Default + DeserializeOwned>(
        &self,
        body: &impl Serialize,
    ) -> Result<JsonResponse<T>, ChannelError> {
        let mut headers = vec![("Content-Type", "application/json")];
        headers.extend(self.authorization.map(|value| ("Authorization", value)));
        let body = serde_json::to_string(body).map_err(|_| HttpError::Unsendable)?;
        let request = HttpRequest {
            method: self.method,
            url: self.url,
            headers: &headers,
            body: &body,
        };
        let response = Client::new(self.url, self.timeout)?.send(request, MAX_RESPONSE_BYTES)?;

        let status = response.status().as_u16();
        if response.status().is_redirection() {
            return Err(ChannelErrorKind::ChannelDown.because(SendError::Redirected(status)));
        }
        let retry_after = response
            .headers()
            .get("Retry-After")
            .and_then(|value| value.to_str().ok()?.trim().parse().ok());
        Ok(JsonResponse {
            status,
            body: serde_json::from_slice(response.body()).unwrap_or_default(),
            retry_after: retry_after.map(SignedDuration::from_secs),
        })
    }
}

impl<T> JsonResponse<T> {
    /// Returns what a failure with this status means, where the service says no more.
    pub fn failure_kind(&self) -> ChannelErrorKind {
        match self.status {
            429 => ChannelErrorKind::Pause(self.retry_after.unwrap_or(DEFAULT_PAUSE)),
            404 => ChannelErrorKind::ChannelDown,
            400..500 => ChannelErrorKind::Rejected,
            // A gateway gave up waiting, and the service may have gone on.
            504 | 524 => ChannelErrorKind::Unconfirmed,
            _ => ChannelErrorKind::Unclear,
        }
    }
}
