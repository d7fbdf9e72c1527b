//! Requests with a login, which is never sent to another server.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::multistatus::{self, Resource};
use crate::error::CaldavError;
use crate::http::{Client, HttpRequest};
use crate::settings::{Login, SyncConfig, origin_of};
use crate::sync::list::ListResult;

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
    /// Returns the `Depth` header.
    pub fn header(self) -> (&'static str, &'static str) {
        match self {
            Self::Itself => ("Depth", "0"),
            Self::Children => ("Depth", "1"),
        }
    }
}

/// One CalDAV server.
pub struct Server {
    client: Client,
    origin: String,
    authorization: Option<String>,
}

/// A response that is neither a redirect nor a refusal of the login.
pub struct DavResponse {
    pub status: u16,
    pub etag: Option<String>,
    pub text: String,
}

impl DavResponse {
    /// Whether the status is 2xx.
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
            authorization: config.login.as_ref().map(basic_authorization).transpose()?,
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
            let folder = url.rsplit_once('/').map_or(url, |(folder, _)| folder);
            Ok(format!("{folder}/{link}"))
        } else {
            Err(CaldavError::OtherOrigin(origin_of(link).to_owned()))
        }
    }

    /// Sends a request with the login, and follows redirects within the server.
    pub fn send(&self, request: HttpRequest) -> ListResult<DavResponse> {
        let mut headers = request.headers.to_vec();
        headers.extend(
            self.authorization
                .as_deref()
                .map(|value| ("Authorization", value)),
        );
        let mut url = request.url.to_owned();
        for _ in 0..MAX_REDIRECTS {
            let response = self.client.send(
                HttpRequest {
                    url: &url,
                    headers: &headers,
                    ..request
                },
                MAX_RESPONSE_BYTES,
            )?;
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
        multistatus::parse(&response.text)
            .map(Some)
            .map_err(CaldavError::NotWebdav)
    }

    /// Makes a list of tasks called tickler at `url`.
    pub fn create_list(&self, url: &str) -> ListResult<()> {
        let body = format!(
            "<C:mkcalendar \
             {NAMESPACES}><set><prop><displayname>tickler</displayname><C:\
             supported-calendar-component-set><C:comp \
             name=\"VTODO\"/></C:supported-calendar-component-set></prop></set></C:mkcalendar>"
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

fn basic_authorization(login: &Login) -> ListResult<String> {
    let password = login.password.reveal().map_err(CaldavError::Password)?;
    Ok(format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("{}:{password}", login.user))
    ))
}
