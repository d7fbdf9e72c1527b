//! The requests that read and write the files of one list.

use std::collections::{BTreeMap, HashMap};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::server::{Depth, NAMESPACES, Server, XML_CONTENT};
use super::{CaldavError, multistatus};
use crate::features::sync::SyncConfig;
use crate::features::sync::list::{List, ListResult, WriteOutcome};
use crate::util::http::{HttpRequest, origin_of};
use crate::util::text::xml_text;

const FETCHED_AT_ONCE: usize = 200;
const ESCAPED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'@');

pub struct CaldavList {
    server: Server,
    url: String,
}

impl CaldavList {
    /// Prepares requests to the configured list. It sends none yet.
    pub fn new(config: &SyncConfig) -> ListResult<Self> {
        Ok(Self {
            server: Server::new(config)?,
            url: config.url.clone(),
        })
    }

    fn url_of(&self, name: &str) -> String {
        format!(
            "{}{}",
            self.url,
            utf8_percent_encode(name, ESCAPED_IN_NAMES)
        )
    }

    /// Fetches several files in one request. It returns none of them if the response cannot be
    /// read, since on some servers one bad character in one file spoils the whole.
    fn fetch_together(&self, names: &[&str]) -> ListResult<HashMap<String, String>> {
        let path_start = origin_of(&self.url).len();
        let hrefs: String = names
            .iter()
            .map(|name| {
                format!(
                    "<href>{}</href>",
                    xml_text(&self.url_of(name)[path_start..])
                )
            })
            .collect();
        let wanted = "<prop><getetag/><C:calendar-data/></prop>";
        let body =
            format!("<C:calendar-multiget {NAMESPACES}>{wanted}{hrefs}</C:calendar-multiget>");
        let response = self.server.send(HttpRequest {
            method: "REPORT",
            url: &self.url,
            headers: &[Depth::Children.header(), XML_CONTENT],
            body: &body,
        })?;
        let resources = multistatus::parse(&response.text).unwrap_or_default();
        Ok(resources
            .into_iter()
            .filter_map(|resource| Some((last_segment(&resource.href), resource.calendar_data?)))
            .collect())
    }

    fn fetch_one(&self, name: &str) -> ListResult<Option<String>> {
        let response = self.server.send(HttpRequest {
            method: "GET",
            url: &self.url_of(name),
            headers: &[],
            body: "",
        })?;
        // A file that the server fails on counts as unreadable, so that it holds up no other.
        Ok(if response.is_not_found() {
            None
        } else if response.is_success() {
            Some(response.text)
        } else {
            Some(String::new())
        })
    }
}

impl List for CaldavList {
    // Sync tokens are not used, because some servers answer a stale one with "no changes".
    fn versions(&self) -> ListResult<Option<BTreeMap<String, String>>> {
        let Some(resources) =
            self.server
                .properties(&self.url, Depth::Children, "<getetag/><resourcetype/>")?
        else {
            return Ok(None);
        };
        if resources.iter().any(|resource| resource.is_in_trash) {
            return Err(CaldavError::ListInTrash);
        }
        let own_name = last_segment(&self.url);
        if !resources
            .iter()
            .any(|resource| resource.is_calendar && last_segment(&resource.href) == own_name)
        {
            return Err(CaldavError::NotACalendar);
        }
        Ok(Some(
            resources
                .into_iter()
                .filter(|resource| !resource.is_collection)
                .map(|file| (last_segment(&file.href), file.etag.unwrap_or_default()))
                .collect(),
        ))
    }

    fn create(&self) -> ListResult<()> {
        self.server.create_list(&self.url)
    }

    fn fetch(&self, names: &[&str]) -> ListResult<HashMap<String, String>> {
        let mut texts = HashMap::new();
        for batch in names.chunks(FETCHED_AT_ONCE) {
            texts.extend(self.fetch_together(batch)?);
        }
        for &name in names {
            if !texts.contains_key(name)
                && let Some(text) = self.fetch_one(name)?
            {
                texts.insert(name.to_owned(), text);
            }
        }
        Ok(texts)
    }

    fn write(
        &self,
        name: &str,
        text: Option<&str>,
        etag: Option<&str>,
    ) -> ListResult<WriteOutcome> {
        let precondition = match etag {
            None => ("If-None-Match", "*"),
            Some("") => ("If-Match", "*"),
            Some(etag) => ("If-Match", etag),
        };
        let headers = [
            precondition,
            ("Content-Type", "text/calendar; charset=utf-8"),
        ];
        let request = HttpRequest {
            method: if text.is_some() { "PUT" } else { "DELETE" },
            url: &self.url_of(name),
            headers: &headers,
            body: text.unwrap_or_default(),
        };
        let mut response = self.server.send(request)?;
        if text.is_none() && response.status == 403 {
            // Nextcloud refuses to move a file to its trash bin if one of that name is there
            // already.
            let headers = [precondition, ("X-NC-CalDAV-No-Trashbin", "1")];
            response = self.server.send(HttpRequest {
                headers: &headers,
                ..request
            })?;
        }
        let is_already_deleted = text.is_none() && response.is_not_found();
        match response.status {
            _ if response.is_success() || is_already_deleted => {
                Ok(WriteOutcome::Done(response.etag))
            }
            // Xandikos answers a race with 423 or 500.
            404 | 409 | 412 | 423 | 500 => Ok(WriteOutcome::LostRace),
            status @ (400 | 403 | 413 | 415 | 422) => {
                Ok(WriteOutcome::Refused(CaldavError::Status(status)))
            }
            status => Err(CaldavError::Status(status)),
        }
    }
}

/// Returns the name of the file or the collection at `href`.
fn last_segment(href: &str) -> String {
    let segment = href
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default();
    percent_decode_str(segment).decode_utf8_lossy().into_owned()
}
