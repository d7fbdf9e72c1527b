//! The files that `import` reads and `export` writes. Each has a module, and a line in [`FORMATS`].

pub mod ical;
mod node_database;
mod store_json;
mod taskwarrior;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use crate::model::tickler::Tickler;
use crate::store::{Document, Fingerprint};
use crate::support::digest::derived_id;
use crate::support::error::{Error, Parsed, Result};
use crate::support::files;
use crate::support::stdio::Sink;
use crate::support::text::{one_line, quote};
use crate::time::{Clock, When, Zone};

/// A file is known by its content, whatever its name. The first that recognises it reads it.
const FORMATS: &[Format] = &[ical::FORMAT, taskwarrior::FORMAT, store_json::FORMAT];

struct Format {
    name: &'static str,
    recognises: fn(&str) -> bool,
    read: fn(&str, &Source) -> Parsed<Incoming>,
    write: Option<Writer>,
}

type Writer = fn(&Export, &mut Sink) -> io::Result<()>;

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

pub const UNDATED: &str = "with no date (--undated TIME gives them one)";

/// Another program's id, so that importing its file again adds nothing.
fn id_for(theirs: &str) -> String {
    let is_uuid = theirs.len() == 36 && theirs.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'));
    if is_uuid { theirs.to_owned() } else { derived_id(theirs) }
}

fn title_of(theirs: Option<String>) -> String {
    let title = theirs.map(|title| one_line(title.replace('\n', " ").trim()).into_owned());
    title.filter(|title| !title.is_empty()).unwrap_or_else(|| "(no title)".to_owned())
}

/// What a reading of another program's file left out or simplified, counted by cause.
#[derive(Default)]
pub struct Tallies {
    left_out: BTreeMap<String, usize>,
    remarks: BTreeMap<&'static str, usize>,
}

impl Tallies {
    pub fn leave_out(&mut self, cause: String) {
        *self.left_out.entry(cause).or_default() += 1;
    }

    fn remark(&mut self, text: &'static str) {
        *self.remarks.entry(text).or_default() += 1;
    }

    pub fn notes(&self) -> Vec<String> {
        let causes: Vec<String> =
            self.left_out.iter().take(20).map(|(cause, count)| format!("{count} {cause}")).collect();
        let left_out = (!causes.is_empty()).then(|| format!("Left out: {}.", causes.join("; ")));
        left_out
            .into_iter()
            .chain(self.remarks.iter().map(|(text, count)| format!("{count} {text}.")))
            .collect()
    }

    fn into_incoming(mut self, ticklers: Vec<Tickler>) -> Incoming {
        let (mut document, mut places) = (Document::default(), HashMap::new());
        for mut tickler in ticklers {
            // Some programs give every item the same id.
            let text = format!("{} {} {}", tickler.id, tickler.title, tickler.due);
            if let Some(first) = places.get(&tickler.id) {
                if *first == text || places.contains_key(&derived_id(&text)) {
                    self.leave_out("repeated in the file".to_owned());
                    continue;
                }
                tickler.id = derived_id(&text);
                tickler.series_id = tickler.series_id.map(|_| tickler.id.as_str().into());
            }
            places.insert(tickler.id.clone(), text);
            document.ticklers.push(tickler);
        }
        Incoming { document, fingerprint: None, notes: self.notes() }
    }
}
