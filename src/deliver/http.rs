//! One JSON POST, with a time limit.

use std::net::IpAddr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use jiff::SignedDuration;
use serde_json::Value;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::route::{Failure, Reach};

const LONGEST_ANSWER: u64 = 1 << 20;

/// The system's certificates, since people host ntfy under their own authority. A machine that has none
/// gets Mozilla's.
static TLS: LazyLock<TlsConfig> = LazyLock::new(|| {
    let system = rustls_native_certs::load_native_certs().certs;
    let system: Vec<Certificate> = system.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but aws-lc adds minutes to a first build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    TlsConfig::builder()
        .root_certs(if system.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&system) })
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build()
});

pub struct Answer {
    pub status: u16,
    /// Null unless it is JSON.
    pub body: Value,
    pub is_web_page: bool,
    retry_after: Option<SignedDuration>,
}

impl Answer {
    /// How far a failure with this status reaches, when the service says no more.
    pub fn reach(&self) -> Reach {
        match (self.status, self.retry_after) {
            (429, Some(length)) => Reach::Pause(length),
            (300..400 | 404 | 429, _) => Reach::Channel,
            (400..500, _) => Reach::Message,
            _ => Reach::Unknown,
        }
    }
}

pub fn post(url: &str, bearer: Option<&str>, body: &Value, timeout: Duration) -> Result<Answer, Failure> {
    let uri: Uri =
        url.parse().map_err(|_| Reach::Channel.because("the address and the token do not make a URL"))?;
    let proxy = Proxy::try_from_env().filter(|_| !is_loopback(&uri));
    // A redirect would carry the token somewhere else, and turn the POST into a GET that sends nothing.
    let mut config = Agent::config_builder()
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("tickler/", env!("CARGO_PKG_VERSION")));
    if uri.scheme_str() == Some("https") || proxy.is_some() {
        config = config.tls_config(TLS.clone());
    }
    let mut request = config.proxy(proxy).build().new_agent().post(uri).content_type("application/json");
    if let Some(token) = bearer {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let explain = |error| explain(error, timeout);
    let mut response = request.send(body.to_string()).map_err(explain)?;
    let status = response.status().as_u16();
    if response.status().is_redirection() {
        return Err(Reach::Channel
            .because(format!("HTTP {status}: the server redirects; give its final address in the config")));
    }
    let header = response.headers().get("Retry-After");
    let retry_after =
        header.and_then(|value| value.to_str().ok()?.trim().parse().ok()).map(SignedDuration::from_secs);
    let bytes = response.body_mut().with_config().limit(LONGEST_ANSWER).read_to_vec().map_err(explain)?;
    let is_web_page = bytes.trim_ascii_start().starts_with(b"<");
    Ok(Answer { status, body: serde_json::from_slice(&bytes).unwrap_or_default(), is_web_page, retry_after })
}

/// A proxy's loopback is not ours.
fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn explain(error: ureq::Error, timeout: Duration) -> Failure {
    match error {
        // Waiting as long again for each other message would take for ever.
        ureq::Error::Timeout(_) => Reach::Channel.because(format!("no answer came within {timeout:?}")),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
            Reach::Channel.because("the address or the token cannot be sent")
        }
        other => Reach::Unknown.because(format!("cannot reach the server: {other}")),
    }
}
