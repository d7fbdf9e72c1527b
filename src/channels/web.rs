//! What the web services share: one JSON request, and what its status means.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::Value;

use super::{Failure, FailureKind};
use crate::http::{Client, Mishap};

const LONGEST_ANSWER: u64 = 4 << 20;
/// ntfy names no time with its 429, and gives a request back every five seconds.
const USUAL_PAUSE: SignedDuration = SignedDuration::from_secs(30);

pub struct Answer {
    pub status: u16,
    /// Null unless it is JSON.
    pub body: Value,
    retry_after: Option<SignedDuration>,
}

impl Answer {
    /// What a failure with this status means, when the service says no more.
    pub fn kind(&self) -> FailureKind {
        match self.status {
            429 => FailureKind::Pause(self.retry_after.unwrap_or(USUAL_PAUSE)),
            404 => FailureKind::ChannelDown,
            400..500 => FailureKind::Rejected,
            // A gateway gave up waiting, and the service may have gone on.
            504 | 524 => FailureKind::Unconfirmed,
            _ => FailureKind::Failed,
        }
    }
}

impl From<Mishap> for Failure {
    fn from(mishap: Mishap) -> Self {
        if mishap.may_have_arrived { FailureKind::Unconfirmed } else { FailureKind::ChannelDown }
            .because(mishap.cause)
    }
}

pub fn call(
    method: &str,
    url: &str,
    authorization: Option<&str>,
    body: &Value,
    timeout: Duration,
) -> Result<Answer, Failure> {
    let mut headers = vec![("Content-Type", "application/json")];
    headers.extend(authorization.map(|value| ("Authorization", value)));
    let response =
        Client::for_url(url, timeout)?.send(method, url, &headers, &body.to_string(), LONGEST_ANSWER)?;
    let status = response.status().as_u16();
    if response.status().is_redirection() {
        let cause = format!("HTTP {status}: the server redirects; give its final address in the config");
        return Err(FailureKind::ChannelDown.because(cause));
    }
    let header = response.headers().get("Retry-After");
    let retry_after =
        header.and_then(|value| value.to_str().ok()?.trim().parse().ok()).map(SignedDuration::from_secs);
    Ok(Answer { status, body: serde_json::from_slice(response.body()).unwrap_or_default(), retry_after })
}
