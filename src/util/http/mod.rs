//! HTTP requests, with time limits, the user's proxy and certificates, and no redirect followed.

mod error;
mod proxy;
mod tls;

use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::time::Duration;

pub use error::HttpError;
use ureq::http::{Request, Response, Uri};
use ureq::{Agent, Body, Timeout};

use crate::util::env::text_variable;

/// The share of a request's time that the name lookup may take, and so may connecting. Both end
/// before the whole does, so that a server that was never reached is known not to have acted.
const CONNECT_SHARE: f32 = 0.45;

#[derive(Clone, Copy)]
pub struct HttpRequest<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub headers: &'a [(&'a str, &'a str)],
    pub body: &'a str,
}

/// A client for one server. It keeps its connections open.
pub struct Client {
    agent: Agent,
    timeout: Duration,
}

impl Client {
    /// Creates a client whose every request may take `timeout` in all.
    pub fn new(url: &str, timeout: Duration) -> Result<Self, HttpError> {
        Self::build(url, timeout, false)
    }

    /// Creates a client whose responses may go on forever, as long as they never pause for
    /// `timeout`.
    pub fn for_stream(url: &str, timeout: Duration) -> Result<Self, HttpError> {
        Self::build(url, timeout, true)
    }

    fn build(url: &str, timeout: Duration, is_stream: bool) -> Result<Self, HttpError> {
        let uri: Uri = url.parse().map_err(|_| HttpError::Unsendable)?;
        let scheme = uri.scheme_str().unwrap_or_default();
        let proxy = proxy::for_request(scheme, uri.host().unwrap_or_default(), text_variable)?;
        let mut config = Agent::config_builder()
            .timeout_global((!is_stream).then_some(timeout))
            .timeout_per_read(is_stream.then_some(timeout))
            .timeout_resolve(Some(timeout.mul_f32(CONNECT_SHARE)))
            .timeout_connect(Some(timeout.mul_f32(CONNECT_SHARE)))
            .http_status_as_error(false)
            // A redirect would carry a secret elsewhere, and turn a POST into a GET that sends
            // nothing.
            .max_redirects(0)
            .allow_non_standard_methods(true)
            .user_agent(concat!("tickler/", env!("CARGO_PKG_VERSION")));

        if scheme == "https" || proxy.is_some() {
            config = config.tls_config(tls::config()?);
        }
        Ok(Self {
            agent: config.proxy(proxy).build().new_agent(),
            timeout,
        })
    }

    /// Sends a request, and returns as soon as the response has begun.
    pub fn open(&self, request: HttpRequest) -> Result<Response<Body>, HttpError> {
        let mut builder = Request::builder().method(request.method).uri(request.url);
        for &(name, value) in request.headers {
            builder = builder.header(name, value);
        }
        let response = match request.method {
            "GET" | "DELETE" => builder.body(()).map(|request| self.agent.run(request)),
            _ => builder
                .body(request.body)
                .map(|request| self.agent.run(request)),
        };
        response
            .map_err(|_| HttpError::Unsendable)?
            .map_err(|error| self.classify(error))
    }

    /// Sends a request, and reads the whole response, which may have `max_bytes`.
    pub fn send(
        &self,
        request: HttpRequest,
        max_bytes: u64,
    ) -> Result<Response<Vec<u8>>, HttpError> {
        let (head, mut body) = self.open(request)?.into_parts();
        let bytes = body.with_config().limit(max_bytes).read_to_vec();
        Ok(Response::from_parts(
            head,
            bytes.map_err(|error| self.classify(error))?,
        ))
    }

    fn classify(&self, error: ureq::Error) -> HttpError {
        let message = error.to_string();
        match error {
            ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => {
                HttpError::ConnectTimeout(self.timeout)
            }
            ureq::Error::Timeout(_) => HttpError::ResponseTimeout(self.timeout),
            ureq::Error::BodyExceedsLimit(limit) => HttpError::ResponseTooLarge(limit),
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => HttpError::Unsendable,
            ureq::Error::Protocol(_) => HttpError::CutOff(message),
            ureq::Error::Io(error) if is_cut_off(&error) => HttpError::CutOff(message),
            other if tls::is_certificate_error(&other) => HttpError::Certificate(message),
            _ => HttpError::Unreachable(message),
        }
    }
}

fn is_cut_off(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::UnexpectedEof
            | ErrorKind::ConnectionReset
            | ErrorKind::ConnectionAborted
            | ErrorKind::TimedOut
    )
}

/// Returns the scheme, the host and the port of `url`.
pub fn origin_of(url: &str) -> &str {
    match url.match_indices('/').nth(2) {
        Some((path_start, _)) => &url[..path_start],
        None => url,
    }
}

pub fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']);
    host.eq_ignore_ascii_case("localhost")
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}
