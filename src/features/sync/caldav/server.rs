//! Requests with a login, which is never sent to another server.

use std::cell::RefCell;

use ureq::http::Response;

use super::CaldavError;
use super::login::Authorizer;
use super::multistatus::{self, Resource};
use crate::features::sync::SyncConfig;
use crate::features::sync::list::ListResult;
use crate::util::http::{Client, HttpRequest, origin_of};

/// The XML namespaces of WebDAV and CalDAV, as attributes.
pub const NAMESPACES: &str = r#"xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav""#;

/// The header of a request whose body is XML.
pub const XML_CONTENT: (&str, &str) = ("Content-Type", "application/xml; charset=utf-8");
const MAX_RESPONSE_BYTES: u64 = 64 << 20;
const MAX_REDIRECTS: usize = 5;

/// How much a WebDAV request is about.
#[derive(Clone, Copy)]
pub enum Depth {
    Itself,
    Children,
}

impl Depth {
    pub fn header(self) -> (&'static str, &'static str) {
        match self {
            Self::Itself => ("Depth", "0"),
            Self::Children => ("Depth", "1"),
        }
    }
}

pub struct Server {
    client: Client,
    origin: String,
    authorizer: Option<RefCell<Authorizer>>,
}

/// A response that is neither a redirect nor a refusal of the login.
pub struct DavResponse {
    pub status: u16,
    pub etag: Option<String>,
    pub text: String,
}

impl DavResponse {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether there is nothing at the address.
    pub fn is_not_found(&self) -> bool {
        matches!(self.status, 404 | 410)
    }
}

impl Server {
    /// Prepares requests to the server of the configured address.
    pub fn new(config: &SyncConfig) -> ListResult<Self> {
        Ok(Self {
            client: Client::new(&config.url, config.timeout)?,
            origin: origin_of(&config.url).to_owned(),
            authorizer: config
                .login
                .as_ref()
                .map(Authorizer::new)
                .transpose()?
                .map(RefCell::new),
        })
    }

    /// Returns the address of a `link` that the server gave in its response about `url`. A link to
    /// another server is refused.
    pub fn resolve(&self, url: &str, link: &str) -> ListResult<String> {
        if link.starts_with('/') && !link.starts_with("//") {
            Ok(format!("{}{link}", self.origin))
        } else if origin_of(link).eq_ignore_ascii_case(&self.origin) {
            Ok(link.to_owned())
        } else if !link.contains("//") {
            let dir = url.rsplit_once('/').map_or(url, |(dir, _)| dir);
            Ok(format!("{dir}/{link}"))
        } else {
            Err(CaldavError::OtherOrigin(origin_of(link).to_owned()))
        }
    }

    /// Sends a request with the login, and follows redirects within the server.
    pub fn send(&self, request: HttpRequest) -> ListResult<DavResponse> {
        let mut url = request.url.to_owned();
        for _ in 0..MAX_REDIRECTS {
            let response = self.send_with_login(HttpRequest {
                url: &url,
                ..request
            })?;
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            match (response.status().as_u16(), header("Location")) {
                (401, _) => return Err(CaldavError::LoginRefused),
                (300..=399, Some(target)) => url = self.resolve(&url, target)?,
                (status, _) => {
                    return Ok(DavResponse {
                        status,
                        etag: header("ETag").map(str::to_owned),
                        text: String::from_utf8_lossy(response.body()).into_owned(),
                    });
                }
            }
        }
        Err(CaldavError::RedirectLoop)
    }

    fn send_with_login(&self, request: HttpRequest) -> ListResult<Response<Vec<u8>>> {
        let Some(authorizer) = &self.authorizer else {
            return Ok(self.client.send(request, MAX_RESPONSE_BYTES)?);
        };
        let mut authorizer = authorizer.borrow_mut();
        let send = |authorization: String| {
            let headers = [request.headers, &[("Authorization", &authorization)]].concat();
            self.client.send(
                HttpRequest {
                    headers: &headers,
                    ..request
                },
                MAX_RESPONSE_BYTES,
            )
        };
        let response = send(authorizer.header(request)?)?;
        let challenges = response
            .headers()
            .get_all("WWW-Authenticate")
            .into_iter()
            .filter_map(|value| value.to_str().ok());
        if response.status() == 401 && authorizer.accept_challenge(challenges) {
            return Ok(send(authorizer.header(request)?)?);
        }
        Ok(response)
    }

    /// Asks for the `wanted` properties, which are given as XML. Returns `None` if there is nothing
    /// at `url`.
    pub fn properties(
        &self,
        url: &str,
        depth: Depth,
        wanted: &str,
    ) -> ListResult<Option<Vec<Resource>>> {
        let body = format!("<propfind {NAMESPACES}><prop>{wanted}</prop></propfind>");
        let response = self.send(HttpRequest {
            method: "PROPFIND",
            url,
            headers: &[depth.header(), XML_CONTENT],
            body: &body,
        })?;
        if response.is_not_found() {
            return Ok(None);
        }
        if !response.is_success() {
            return Err(CaldavError::Status(response.status));
        }
        let resources = multistatus::parse(&response.text).map_err(CaldavError::NotWebdav)?;
        if resources.iter().any(|resource| resource.is_cut_short) {
            return Err(CaldavError::ListingCutShort);
        }
        Ok(Some(resources))
    }

    /// Creates a list of tasks called tickler at `url`.
    pub fn create_list(&self, url: &str) -> ListResult<()> {
        let properties = concat!(
            "<displayname>tickler</displayname>",
            "<C:supported-calendar-component-set>",
            r#"<C:comp name="VTODO"/>"#,
            "</C:supported-calendar-component-set>",
        );
        let body = format!(
            "<C:mkcalendar {NAMESPACES}><set><prop>{properties}</prop></set></C:mkcalendar>"
        );
        let response = self.send(HttpRequest {
            method: "MKCALENDAR",
            url,
            headers: &[XML_CONTENT],
            body: &body,
        })?;
        if response.is_success() {
            Ok(())
        } else {
            Err(CaldavError::CannotCreateList(response.status))
        }
    }
}
