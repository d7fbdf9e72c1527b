//! A whole store as JSON: its version, its records, and whatever else it holds.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::value::RawValue;

use super::Deletions;
use super::outline::Outline;
use super::places::Places;
use super::record::{self, Record, Unusable};
use crate::model::tickler::Tickler;
use crate::support::error::Parsed;
use crate::support::json::{self, Members};
use crate::support::stdio::Sink;
use crate::time::Clock;

const UNUSABLE_NAMED: usize = 100;
const VERSION: i64 = 1;
const DELETED: &str = "deletionMarks";

#[derive(Debug, Default)]
pub struct Document {
    /// No two have the same id.
    pub ticklers: Vec<Tickler>,
    pub unusable: Vec<Unusable>,
    /// For each file that was imported, its fingerprint at the time.
    pub imported: BTreeMap<String, String>,
    pub deleted: Deletions,
    unknown: Members,
}

#[derive(Debug)]
pub enum Refusal {
    Damaged(String),
    /// Sound, but not for this release to touch.
    Newer(i64),
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Damaged(problem) => formatter.write_str(problem),
            Self::Newer(version) => {
                write!(
                    formatter,
                    "its format is version {version}, and this tickler knows only {VERSION}; upgrade tickler"
                )
            }
        }
    }
}

impl Document {
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, Refusal> {
        let (mut records, mut others, mut outline) = (None, Vec::new(), Outline::of(text));
        let walked = outline.object(|name, outline| {
            if !name.eq_ignore_ascii_case("ticklers") {
                others.push((name, outline.value::<&RawValue>()?));
                return Some(());
            }
            // Keeping either of two lists would drop the other.
            records.is_none().then_some(())?;
            records.insert(Gathering::new(text.len(), clock)).read_list(outline)
        });
        if walked.is_none() || !outline.is_at_end() {
            return Err(diagnose(text));
        }
        let version =
            others.iter().rfind(|(name, raw)| name.eq_ignore_ascii_case("version") && raw.get() != "null");
        let version = version.map(|(_, raw)| json::integer(raw)).transpose();
        if let Some(version) =
            version.map_err(|cause| Refusal::Damaged(format!("version: {cause}")))?.filter(|&it| it > VERSION)
        {
            return Err(Refusal::Newer(version));
        }
        let no_list =
            || Refusal::Damaged("it is not a tickler store: it has no \"ticklers\" list".to_owned());
        let mut document = records.ok_or_else(no_list)?.finish().map_err(Refusal::Damaged)?;
        for (name, value) in others.into_iter().filter(|(name, _)| !name.eq_ignore_ascii_case("version")) {
            json::check_depth(value.get().as_bytes()).map_err(Refusal::Damaged)?;
            if let ("imported", Ok(imported)) = (name.as_str(), serde_json::from_str(value.get())) {
                document.imported = imported;
            } else if let (DELETED, Ok(deleted)) = (name.as_str(), serde_json::from_str(value.get())) {
                document.deleted.absorb(&deleted);
            } else {
                document.unknown.put(&name, Some(value));
            }
        }
        Ok(document)
    }

    /// A sentence for each unusable record, up to a number that anyone would read.
    pub fn describe_unusable(&self, path: &Path, outcome: &str) -> Vec<String> {
        let path = path.display();
        let named = self.unusable.iter().take(UNUSABLE_NAMED);
        let more = self.unusable.len().checked_sub(UNUSABLE_NAMED).filter(|&more| more > 0);
        named
            .map(|record| {
                format!("In {path}, {} cannot be used: {}. {outcome}", record.name(), record.problem)
            })
            .chain(more.map(|more| format!("In {path}, {more} more records cannot be used.")))
            .collect()
    }

    pub fn write(&self, out: &mut Sink) -> io::Result<()> {
        self.write_without(&[], out)
    }

    /// `left_out` are places among the ticklers, in order.
    pub(super) fn write_without(&self, left_out: &[usize], out: &mut Sink) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, &Written { document: self, left_out })?;
        out.write_all(b"\n")
    }

    /// The pending occurrence that carries on `tickler`'s series.
    pub fn continuation_of(&self, tickler: &Tickler) -> Option<&Tickler> {
        self.ticklers.iter().find(|other| tickler.is_continued_by(other))
    }
}

/// The records of one list, as they are met.
struct Gathering<'a> {
    clock: &'a Clock,
    document: Document,
    places: Places,
    too_deep: Option<String>,
}

impl<'a> Gathering<'a> {
    fn new(size: usize, clock: &'a Clock) -> Self {
        clock.zones.lend_to_reader();
        // No record that we write is shorter than this.
        let (room, mut places) = (size / 300 + 2, Places::default());
        places.reserve(&[], room);
        let document = Document { ticklers: Vec::with_capacity(room), ..Document::default() };
        Self { clock, document, places, too_deep: None }
    }

    fn read_list(&mut self, outline: &mut Outline) -> Option<()> {
        outline.list(|outline| {
            let (position, start) =
                (self.document.ticklers.len() + self.document.unusable.len(), outline.rest());
            let read = match outline.value() {
                Some(tickler) => Ok(tickler),
                None => self.look_closer(position, outline.value()?),
            };
            if let Err(problem) = read.and_then(|tickler| self.add(tickler)) {
                self.keep(position, start[..start.len() - outline.rest().len()].trim_ascii_start(), &problem);
            }
            Some(())
        })
    }

    fn add(&mut self, mut tickler: Tickler) -> Parsed<()> {
        record::finish(&mut tickler)?;
        let ticklers = &mut self.document.ticklers;
        ticklers.push(tickler);
        if self.places.add(ticklers, ticklers.len() - 1).is_some() {
            ticklers.pop();
            return Err("an earlier record has the same id".to_owned());
        }
        Ok(())
    }

    fn look_closer(&mut self, position: usize, raw: &RawValue) -> Parsed<Tickler> {
        if let Err(cause) = json::check_depth(raw.get().as_bytes()) {
            self.too_deep.get_or_insert(format!("record {}: {cause}", position + 1));
        }
        record::read_members(Members::parse(raw.get())?, self.clock)
    }

    fn keep(&mut self, position: usize, text: &str, problem: &str) {
        // A file of junk has one problem many times over.
        let last = self.document.unusable.last().map(|last| &last.problem).filter(|last| ***last == *problem);
        let problem = last.cloned().unwrap_or_else(|| Arc::from(problem));
        let raw = RawValue::from_string(text.to_owned()).ok();
        self.document.unusable.extend(raw.map(|raw| Unusable { position, problem, raw }));
    }

    fn finish(self) -> Parsed<Document> {
        self.too_deep.map_or(Ok(self.document), Err)
    }
}

/// A later format may not have our outline at all, and must still be recognised as later.
fn diagnose(text: &str) -> Refusal {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: i64,
    }
    match (serde_json::from_str(text), serde_json::from_str::<IgnoredAny>(text)) {
        (Ok(Versioned { version }), _) if version > VERSION && text.trim_start().starts_with('{') => {
            Refusal::Newer(version)
        }
        (_, Err(error)) => Refusal::Damaged(format!("it is not valid JSON: {error}")),
        _ => Refusal::Damaged("it is not a tickler store: one {\"ticklers\": [...]} was expected".to_owned()),
    }
}

struct Written<'a> {
    document: &'a Document,
    left_out: &'a [usize],
}

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Document { imported, deleted, unknown, .. } = self.document;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        if !imported.is_empty() {
            map.serialize_entry("imported", imported)?;
        }
        if !deleted.is_empty() {
            map.serialize_entry(DELETED, deleted)?;
        }
        for (name, value) in unknown.iter() {
            map.serialize_entry(name, value)?;
        }
        map.serialize_entry("ticklers", &Records(self))?;
        map.end()
    }
}

/// The ticklers, with each unusable record back in its place.
struct Records<'a>(&'a Written<'a>);

impl Serialize for Records<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Written { document, left_out } = self.0;
        let staying =
            document.ticklers.iter().enumerate().filter(|(place, _)| left_out.binary_search(place).is_err());
        let (mut ticklers, mut unusable) = (staying.peekable(), document.unusable.iter().peekable());
        let mut list = serializer.serialize_seq(None)?;
        for position in 0.. {
            if let Some(record) =
                unusable.next_if(|record| record.position <= position || ticklers.peek().is_none())
            {
                list.serialize_element(&record.raw)?;
            } else if let Some((_, tickler)) = ticklers.next() {
                list.serialize_element(&Record(tickler))?;
            } else {
                break;
            }
        }
        list.end()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{NOW, clock, seeded};

    const SOUND: &str = include_str!("../../tests/fixtures/v1/ticklers.json");

    proptest! {
        #![proptest_config(seeded(600))]

        #[test]
        fn a_mangled_store_is_refused_or_survives_a_save(
            place in 0..SOUND.len(),
            length in 0..5_usize,
            insert in r#"[0-9"\\{}\[\],:é -]{0,4}"#,
        ) {
            let (clock, bytes) = (clock(NOW, "Pacific/Chatham"), SOUND.as_bytes());
            let mangled = [&bytes[..place], insert.as_bytes(), &bytes[bytes.len().min(place + length)..]].concat();
            if let Ok(document) = Document::parse(&String::from_utf8_lossy(&mangled), &clock) {
                let mut text = Vec::new();
                crate::support::stdio::buffered(&mut text, |out| document.write(out)).unwrap();
                let saved = Document::parse(str::from_utf8(&text).unwrap(), &clock).unwrap();
                prop_assert_eq!(saved.unusable.len(), document.unusable.len());
                prop_assert_eq!(saved.ticklers, document.ticklers);
            }
        }
    }
}
