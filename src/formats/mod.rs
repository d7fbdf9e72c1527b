//! The files that `import` reads and `export` writes. Each has a module, and a line in [`FORMATS`].

mod node_database;
mod store_json;

use std::io::{self, Write};
use std::path::Path;

use crate::store::{Document, Fingerprint};
use crate::support::error::{Error, Parsed, Result};
use crate::support::files;
use crate::support::text::quote;
use crate::time::{Clock, When, Zone};

/// A file is known by its content, whatever its name. The first that recognises it reads it.
const FORMATS: &[Format] = &[store_json::FORMAT];

struct Format {
    name: &'static str,
    recognises: fn(&str) -> bool,
    read: fn(&str, &Source) -> Parsed<Incoming>,
    write: Option<Writer>,
}

type Writer = fn(&Export, &mut dyn Write) -> io::Result<()>;

pub struct Source<'a> {
    pub path: &'a Path,
    pub clock: &'a Clock,
    /// For times and series that name none.
    pub zone: Zone,
    /// The due for items that have no date.
    pub undated: Option<When>,
}

#[derive(Default)]
pub struct Incoming {
    pub document: Document,
    pub fingerprint: Option<Fingerprint>,
    pub notes: Vec<String>,
}

pub struct Export {
    pub document: Document,
    pub clock: Clock,
    pub as_events: bool,
    pub writer: Writer,
}

pub fn read(bytes: Vec<u8>, source: &Source) -> Result<Incoming> {
    if bytes.starts_with(node_database::MAGIC) {
        drop(bytes);
        return node_database::read(source);
    }
    let read = files::decode(bytes).and_then(|text| {
        match FORMATS.iter().find(|format| (format.recognises)(&text)) {
            Some(format) => (format.read)(&text, source),
            None if text.trim().is_empty() => Err("it is empty".to_owned()),
            None => Err("it is in no format that tickler knows".to_owned()),
        }
    });
    let known = "a JSON store, an iCalendar file, Taskwarrior's export or the Node program's database";
    read.map_err(|problem| Error::file(source.path, format!("{problem}. Nothing was imported; give {known}")))
}

pub fn writer(name: &str, as_events: bool) -> Parsed<Writer> {
    if as_events && name.eq_ignore_ascii_case(store_json::FORMAT.name) {
        return Err("only ics has events; give that".to_owned());
    }
    FORMATS
        .iter()
        .find(|format| format.name.eq_ignore_ascii_case(name))
        .and_then(|format| format.write)
        .ok_or_else(|| {
            let names: Vec<&str> =
                FORMATS.iter().filter(|format| format.write.is_some()).map(|format| format.name).collect();
            format!("{} cannot be written; use {}", quote(name), names.join(" or "))
        })
}
