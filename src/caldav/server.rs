//! Requests with a login, which never leaves its server.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::multistatus::{self, Resource};
use super::{Account, NAMESPACES, XML};
use crate::http::Client;
use crate::support::error::Parsed;
use crate::support::text::quote;

const LARGEST_REPLY: u64 = 64 << 20;
const MOST_REDIRECTS: usize = 5;

pub struct Server {
    client: Client,
    origin: String,
    authorization: Option<String>,
}

pub struct Answer {
    pub status: u16,
    pub etag: Option<String>,
    pub text: String,
}

impl Answer {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.status, 404 | 410)
    }

    /// Never the server's own words, which may repeat the request.
    pub fn complaint(&self) -> String {
        let advice =
            if self.status == 403 { "; check the address, and that this user may write there" } else { "" };
        format!("the server answered HTTP {}{advice}", self.status)
    }
}

/// The scheme, the host and the port.
pub fn origin(url: &str) -> &str {
    url.match_indices('/').nth(2).map_or(url, |(slash, _)| &url[..slash])
}

pub fn encoded(name: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'@');
    utf8_percent_encode(name, ESCAPED).to_string()
}

pub fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Server {
    pub fn of(account: &Account) -> Parsed<Self> {
        let basic = |(user, password): &(String, crate::settings::Secret)| -> Parsed<String> {
            Ok(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{}", password.reveal()?))))
        };
        Ok(Self {
            client: Client::for_url(&account.url, account.timeout).map_err(|mishap| mishap.cause)?,
            origin: origin(&account.url).to_owned(),
            authorization: account.login.as_ref().map(basic).transpose()?,
        })
    }

    /// A link that the server gave at `url`, as an address.
    pub fn resolve(&self, url: &str, link: &str) -> Parsed<String> {
        match link {
            _ if link.starts_with('/') && !link.starts_with("//") => Ok(format!("{}{link}", self.origin)),
            _ if origin(link).eq_ignore_ascii_case(&self.origin) => Ok(link.to_owned()),
            _ if !link.contains("//") => {
                Ok(format!("{}/{link}", url.rsplit_once('/').map_or(url, |(folder, _)| folder)))
            }
            _ => Err(format!(
                "the server points to {}, which gets no password from here; if you trust it, use its address",
                quote(origin(link))
            )),
        }
    }

    pub fn call(&self, method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Parsed<Answer> {
        let login = self.authorization.as_deref().map(|value| ("Authorization", value));
        let (headers, mut url): (Vec<_>, _) =
            (headers.iter().copied().chain(login).collect(), url.to_owned());
        for _ in 0..MOST_REDIRECTS {
            let response = self
                .client
                .send(method, &url, &headers, body, LARGEST_REPLY)
                .map_err(|mishap| mishap.cause)?;
            let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
            match (response.status().as_u16(), header("Location")) {
                (401, _) => {
                    return Err(
                        "the server refused the login; check user and password under [sync]".to_owned()
                    );
                }
                (300..=399, Some(target)) => url = self.resolve(&url, &target)?,
                (status, _) => {
                    let text = String::from_utf8_lossy(response.body()).into_owned();
                    return Ok(Answer { status, etag: header("ETag"), text });
                }
            }
        }
        Err("the server redirects in a circle".to_owned())
    }

    /// `None` if there is nothing at `url`.
    pub fn properties(&self, url: &str, depth: &str, wanted: &str) -> Parsed<Option<Vec<Resource>>> {
        let body = format!("<propfind {NAMESPACES}><prop>{wanted}</prop></propfind>");
        match self.call("PROPFIND", url, &[("Depth", depth), XML], &body)? {
            answer if answer.is_absent() => Ok(None),
            answer if answer.is_success() => multistatus::parse(&answer.text).map(Some),
            answer => Err(answer.complaint()),
        }
    }
}
