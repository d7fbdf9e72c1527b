//! HTTP requests: with time limits, the user's proxy and certificates, and no redirect followed.

use std::io::{self, ErrorKind};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ureq::http::{Request, Response, Uri};
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy, Timeout};

use crate::settings::{environment, proxy};
use crate::support::error::Parsed;

/// The system's certificates, since people host servers under their own authority. A machine that has
/// none gets Mozilla's.
static TLS: LazyLock<Parsed<TlsConfig>> = LazyLock::new(|| {
    let mut system = system_certificates();
    if let Some(named) = environment::text_in("SSL_CERT_FILE") {
        let pem = std::fs::read(&named).unwrap_or_default();
        let certificates = ureq::tls::parse_pem(&pem).filter_map(|item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        });
        let certificates: Vec<Certificate> = certificates.collect();
        if certificates.is_empty() {
            return Err(format!(
                "SSL_CERT_FILE is {named}, which holds no certificate that can be read; mend or unset it"
            ));
        }
        system.extend(certificates);
    }
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but aws-lc adds minutes to a first build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let roots = if system.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&system) };
    Ok(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(Arc::new(provider)).build())
});

#[cfg(feature = "system-certificates")]
fn system_certificates() -> Vec<Certificate<'static>> {
    rustls_native_certs::load_native_certs()
        .certs
        .iter()
        .map(|der| Certificate::from_der(der).to_owned())
        .collect()
}

#[cfg(not(feature = "system-certificates"))]
fn system_certificates() -> Vec<Certificate<'static>> {
    Vec::new()
}

/// A request that got no answer.
pub struct Mishap {
    pub cause: String,
    /// The server may have acted on it all the same.
    pub may_have_arrived: bool,
}

impl Mishap {
    fn before_sending(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), may_have_arrived: false }
    }
}

/// For one server. It keeps its connections open.
pub struct Client {
    agent: Agent,
    timeout: Duration,
}

impl Client {
    pub fn for_url(url: &str, timeout: Duration) -> Result<Self, Mishap> {
        Self::with(url, timeout, Some(timeout))
    }

    /// An answer may go on for ever, as long as it never pauses for `timeout`.
    pub fn for_stream(url: &str, timeout: Duration) -> Result<Self, Mishap> {
        Self::with(url, timeout, None)
    }

    fn with(url: &str, timeout: Duration, in_all: Option<Duration>) -> Result<Self, Mishap> {
        let uri: Uri = url.parse().map_err(|_| Mishap::before_sending("the address is no URL"))?;
        let chosen = proxy::for_request(
            uri.scheme_str().unwrap_or_default(),
            uri.host().unwrap_or_default(),
            environment::text_in,
        );
        let unusable =
            |name| Mishap::before_sending(format!("{name} is no proxy's address; mend or unset it"));
        let proxy = chosen.map(|(name, value)| Proxy::new(&value).map_err(|_| unusable(name))).transpose()?;
        // A redirect would carry a secret somewhere else, and turn a POST into a GET that sends nothing.
        let mut config = Agent::config_builder()
            .timeout_global(in_all)
            .timeout_per_read(Some(timeout).filter(|_| in_all.is_none()))
            // Sooner than the whole, so that a server that was never reached is known not to have acted.
            .timeout_resolve(Some(timeout.mul_f32(0.45)))
            .timeout_connect(Some(timeout.mul_f32(0.45)))
            .http_status_as_error(false)
            .max_redirects(0)
            .allow_non_standard_methods(true)
            .user_agent(concat!("tickler/", env!("CARGO_PKG_VERSION")));
        if uri.scheme_str() == Some("https") || proxy.is_some() {
            config = config.tls_config(TLS.clone().map_err(Mishap::before_sending)?);
        }
        Ok(Self { agent: config.proxy(proxy).build().new_agent(), timeout })
    }

    pub fn open(
        &self,
        method: &str,
        url: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Response<Body>, Mishap> {
        let request =
            headers.iter().fold(Request::builder().method(method).uri(url), |request, (name, value)| {
                request.header(*name, *value)
            });
        let unsendable = |_| Mishap::before_sending("the address or the secret cannot be sent");
        let answer = match method {
            "GET" | "DELETE" => self.agent.run(request.body(()).map_err(unsendable)?),
            _ => self.agent.run(request.body(body).map_err(unsendable)?),
        };
        answer.map_err(|error| self.explain(error))
    }

    /// The whole answer, which may have `limit` bytes.
    pub fn send(
        &self,
        method: &str,
        url: &str,
        headers: &[(&str, &str)],
        body: &str,
        limit: u64,
    ) -> Result<Response<Vec<u8>>, Mishap> {
        let (head, mut body) = self.open(method, url, headers, body)?.into_parts();
        let bytes = body.with_config().limit(limit).read_to_vec().map_err(|error| self.explain(error))?;
        Ok(Response::from_parts(head, bytes))
    }

    fn explain(&self, error: ureq::Error) -> Mishap {
        let is_cut_off = |error: &io::Error| {
            matches!(
                error.kind(),
                ErrorKind::UnexpectedEof
                    | ErrorKind::ConnectionReset
                    | ErrorKind::ConnectionAborted
                    | ErrorKind::TimedOut
            )
        };
        let may_have_arrived = match &error {
            ureq::Error::Timeout(stage) => !matches!(stage, Timeout::Resolve | Timeout::Connect),
            ureq::Error::Io(error) => is_cut_off(error),
            ureq::Error::Protocol(_) | ureq::Error::BodyExceedsLimit(_) => true,
            _ => false,
        };
        let cause = match error {
            ureq::Error::Timeout(_) => format!("no answer came within {:?}", self.timeout),
            ureq::Error::BodyExceedsLimit(limit) => {
                format!("the answer is larger than the limit of {} MiB", limit >> 20)
            }
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                "the address or the secret cannot be sent".to_owned()
            }
            other => format!("cannot reach the server: {other}{}", certificate_mend(&other.to_string())),
        };
        Mishap { cause, may_have_arrived }
    }
}

fn certificate_mend(error: &str) -> &'static str {
    if error.contains("CaUsedAsEndEntity") {
        ". Make the server's certificate with basicConstraints=CA:FALSE, and name it in SSL_CERT_FILE"
    } else if error.contains("UnknownIssuer") {
        ". If the server is yours, name its certificate, or its authority's, in SSL_CERT_FILE"
    } else {
        ""
    }
}
