//! A task list on a CalDAV server. It moves files, and knows nothing of what they say.

mod discovery;
mod multistatus;
mod server;

use std::collections::{BTreeMap, HashMap};

use crate::settings::section::web_address;
use crate::settings::{Secret, Section, proxy};
use crate::support::error::Parsed;
use crate::support::text::xml_text;
pub use discovery::find_list;
use server::{Server, decoded, encoded};

pub const USUAL_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);
const FETCHED_AT_ONCE: usize = 200;

/// The `[sync]` table.
pub struct Account {
    /// It ends with a slash.
    pub url: String,
    pub login: Option<(String, Secret)>,
    pub is_automatic: bool,
    pub timeout: std::time::Duration,
}

impl Account {
    pub fn read(section: &Section) -> Parsed<Self> {
        section.allow_only(&["url", "user", "password", "password_env", "auto", "insecure", "timeout"])?;
        let expected =
            "the list's address, with no password in it, such as \"https://dav.example.org/me/tickler/\"";
        let url = section.required("url", expected, |value| Self::address(value.as_str()?))?;
        if Self::is_exposed(&url) && section.flag("insecure")? != Some(true) {
            return Err(section.complain(
                Some("url"),
                "plain HTTP shows the password to the network; use https://, or set insecure = true",
            ));
        }
        let user = section.optional("user", "a name in quotes", |value| value.as_str().map(str::to_owned))?;
        let password =
            section.secret("password", |text| Some(text.to_owned()).filter(|text| !text.is_empty()))?;
        if user.is_some() != password.is_some() {
            return Err(section.complain(None, "give user together with password or password_env"));
        }
        Ok(Self {
            url,
            login: user.zip(password),
            is_automatic: section.flag("auto")? != Some(false),
            timeout: section.timeout()?.unwrap_or(USUAL_TIMEOUT),
        })
    }

    pub fn address(text: &str) -> Option<String> {
        web_address(text).filter(|url| !server::origin(url).contains('@')).map(|url| url + "/")
    }

    pub fn is_exposed(url: &str) -> bool {
        let uri: Option<ureq::http::Uri> = url.parse().ok();
        uri.is_none_or(|uri| {
            uri.scheme_str() != Some("https") && !proxy::is_loopback(uri.host().unwrap_or_default())
        })
    }
}

/// What came of a write.
pub enum Written {
    /// With the new ETag, if the server gave one.
    Done(Option<String>),
    /// Someone else got there first.
    Raced,
    /// This file was refused; others may not be.
    Refused(String),
}

pub trait List {
    /// Each file's name and ETag. `None` if there is no such list.
    fn versions(&self) -> Parsed<Option<BTreeMap<String, String>>>;
    fn create(&self) -> Parsed<()>;
    /// The text of each of `names` that is still there.
    fn fetch(&self, names: &[&str]) -> Parsed<HashMap<String, String>>;
    /// With no `text` it deletes, and with no `etag` the file must be new.
    fn write(&self, name: &str, text: Option<&str>, etag: Option<&str>) -> Parsed<Written>;
}

pub struct Remote {
    server: Server,
    url: String,
}

impl Remote {
    pub fn of(account: &Account) -> Parsed<Self> {
        Ok(Self { server: Server::of(account)?, url: account.url.clone() })
    }

    fn url_of(&self, name: &str) -> String {
        format!("{}{}", self.url, encoded(name))
    }

    /// Empty if the server cannot do it: one bad character in one file spoils some servers' whole reply.
    fn fetch_together(&self, names: &[&str]) -> Parsed<HashMap<String, String>> {
        let path = |name: &&str| xml_text(&self.url_of(name)[server::origin(&self.url).len()..]);
        let hrefs: String = names.iter().map(|name| format!("<href>{}</href>", path(name))).collect();
        let body = format!(
            r#"<C:calendar-multiget {NAMESPACES}><prop><getetag/><C:calendar-data/></prop>{hrefs}</C:calendar-multiget>"#
        );
        let answer = self.server.call("REPORT", &self.url, &[("Depth", "1"), XML], &body)?;
        let found = multistatus::parse(&answer.text).unwrap_or_default().into_iter();
        Ok(found.filter_map(|it| Some((name_in(&it.href), it.data?))).collect())
    }
}

const NAMESPACES: &str = r#"xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav""#;
const XML: (&str, &str) = ("Content-Type", "application/xml; charset=utf-8");

fn name_in(href: &str) -> String {
    decoded(href.rsplit('/').next().unwrap_or_default())
}

impl List for Remote {
    // No sync tokens: some servers answer a stale one with "no changes".
    fn versions(&self) -> Parsed<Option<BTreeMap<String, String>>> {
        let Some(found) = self.server.properties(&self.url, "1", "<getetag/><resourcetype/>")? else {
            return Ok(None);
        };
        if !found.iter().any(|it| {
            it.is_calendar
                && name_in(it.href.trim_end_matches('/')) == name_in(self.url.trim_end_matches('/'))
        }) {
            return Err("that address is not a calendar list; `tickler setup sync URL` finds one".to_owned());
        }
        let files = found.into_iter().filter(|it| !it.is_folder);
        Ok(Some(files.map(|it| (name_in(&it.href), it.etag.unwrap_or_default())).collect()))
    }

    fn create(&self) -> Parsed<()> {
        let kinds = r#"<C:supported-calendar-component-set><C:comp name="VTODO"/></C:supported-calendar-component-set>"#;
        let body = format!(
            "<C:mkcalendar {NAMESPACES}><set><prop><displayname>tickler</displayname>{kinds}</prop></set></C:mkcalendar>"
        );
        let answer = self.server.call("MKCALENDAR", &self.url, &[XML], &body)?;
        if answer.is_success() {
            Ok(())
        } else {
            Err(format!("cannot make the list: {}", answer.complaint()))
        }
    }

    fn fetch(&self, names: &[&str]) -> Parsed<HashMap<String, String>> {
        let mut texts = HashMap::new();
        for batch in names.chunks(FETCHED_AT_ONCE) {
            texts.extend(self.fetch_together(batch)?);
        }
        for &name in names {
            if !texts.contains_key(name) {
                match self.server.call("GET", &self.url_of(name), &[], "")? {
                    answer if answer.is_success() => _ = texts.insert(name.to_owned(), answer.text),
                    answer if answer.is_absent() => {}
                    // Read as an item that cannot be used, so that it holds up no other.
                    _ => _ = texts.insert(name.to_owned(), String::new()),
                }
            }
        }
        Ok(texts)
    }

    fn write(&self, name: &str, text: Option<&str>, etag: Option<&str>) -> Parsed<Written> {
        let condition = etag
            .map_or(("If-None-Match", "*"), |etag| ("If-Match", if etag.is_empty() { "*" } else { etag }));
        let headers = [condition, ("Content-Type", "text/calendar; charset=utf-8")];
        let method = if text.is_some() { "PUT" } else { "DELETE" };
        let answer = self.server.call(method, &self.url_of(name), &headers, text.unwrap_or_default())?;
        Ok(match answer.status {
            _ if answer.is_success() || (answer.is_absent() && text.is_none()) => Written::Done(answer.etag),
            // Xandikos answers a race with 423 or 500.
            404 | 409 | 412 | 423 | 500 => Written::Raced,
            400 | 403 | 413 | 415 | 422 => Written::Refused(answer.complaint()),
            _ => return Err(answer.complaint()),
        })
    }
}
