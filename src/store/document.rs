//! A whole store as JSON: its version, its records, and whatever else it holds.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::io::{self, Write};
use std::marker::PhantomData;

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::value::RawValue;

use super::outline::{Outline, TidyRecords};
use super::record::{self, Record, Unusable};
use crate::model::tickler::Tickler;
use crate::support::error::Parsed;
use crate::support::json::{self, Fields, Unknown};
use crate::time::Clock;

const VERSION: i64 = 1;

#[derive(Debug, Default)]
pub struct Document {
    /// No two have the same id.
    pub ticklers: Vec<Tickler>,
    pub unusable: Vec<Unusable>,
    /// For each database that was imported, its fingerprint at the time.
    pub imported: BTreeMap<String, String>,
    unknown: Unknown,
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
        // One pass reads a store as we write it. Anything else is split first, so that a record can be kept to the letter.
        if let Ok(outline) = Outline::scan(text, TidyRecords(clock)) {
            return Self::from_outline(outline, |ticklers| Ok(Self { ticklers, ..Self::default() }));
        }
        let outline =
            Outline::scan(text, PhantomData::<Vec<&RawValue>>).map_err(|error| diagnose(text, &error))?;
        Self::from_outline(outline, |records| Self::from_records(&records, clock))
    }

    fn from_outline<R>(outline: Outline<R>, read: impl FnOnce(R) -> Parsed<Self>) -> Result<Self, Refusal> {
        let version = outline.version.filter(|raw| raw.get() != "null").map(json::integer).transpose();
        match version.map_err(|cause| Refusal::Damaged(format!("version: {cause}")))? {
            Some(version) if version > VERSION => return Err(Refusal::Newer(version)),
            _ => {}
        }
        let no_list =
            || Refusal::Damaged("it is not a tickler store: it has no \"ticklers\" list".to_owned());
        let mut document = read(outline.records.ok_or_else(no_list)?).map_err(Refusal::Damaged)?;
        for (name, value) in outline.others {
            json::check_depth(value.get().as_bytes()).map_err(Refusal::Damaged)?;
            match (name.0.as_ref(), serde_json::from_str(value.get())) {
                ("imported", Ok(imported)) => document.imported = imported,
                (name, _) => document.unknown.push(name, value),
            }
        }
        Ok(document)
    }

    pub fn from_records(records: &[&RawValue], clock: &Clock) -> Parsed<Self> {
        let mut document = Self { ticklers: Vec::with_capacity(records.len() + 2), ..Self::default() };
        let mut ids = HashSet::with_capacity(records.len());
        for (position, raw) in records.iter().enumerate() {
            json::check_depth(raw.get().as_bytes())
                .map_err(|cause| format!("record {}: {cause}", position + 1))?;
            let read =
                Fields::of(raw).and_then(|fields| record::read(fields, clock)).and_then(|tickler| match ids
                    .insert(tickler.id.clone())
                {
                    true => Ok(tickler),
                    false => Err("an earlier record has the same id".to_owned()),
                });
            match read {
                Ok(tickler) => document.ticklers.push(tickler),
                Err(problem) => document.unusable.push(Unusable::new(position, raw, problem)),
            }
        }
        Ok(document)
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        out.write_all(b"\n")
    }

    /// The pending occurrence that carries on `tickler`'s series.
    pub fn continuation_of(&self, tickler: &Tickler) -> Option<&Tickler> {
        self.ticklers.iter().find(|other| tickler.is_continued_by(other))
    }

    /// Whether "nothing is due" could be untrue.
    pub fn may_hide_a_reminder(&self) -> bool {
        self.unusable.iter().any(|record| record.may_be_pending)
    }
}

/// A later format may not have our outline at all, and must still be recognised as later.
fn diagnose(text: &str, error: &serde_json::Error) -> Refusal {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: i64,
    }
    match serde_json::from_str(text) {
        Ok(Versioned { version }) if version > VERSION && text.trim_start().starts_with('{') => {
            Refusal::Newer(version)
        }
        _ if error.is_data() => {
            let (line, column) = (error.line(), error.column());
            Refusal::Damaged(format!(
                "it is not a tickler store: {{\"ticklers\": [...]}} was expected at line {line} column {column}"
            ))
        }
        _ => Refusal::Damaged(format!("it is not valid JSON: {error}")),
    }
}

impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        if !self.imported.is_empty() {
            map.serialize_entry("imported", &self.imported)?;
        }
        for (name, value) in self.unknown.iter() {
            map.serialize_entry(name, value)?;
        }
        map.serialize_entry("ticklers", &Records(self))?;
        map.end()
    }
}

/// The ticklers, with each unusable record back in its place.
struct Records<'a>(&'a Document);

impl Serialize for Records<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        let (mut ticklers, mut unusable) =
            (self.0.ticklers.iter().peekable(), self.0.unusable.iter().peekable());
        for position in 0.. {
            if let Some(record) =
                unusable.next_if(|record| record.position <= position || ticklers.peek().is_none())
            {
                list.serialize_element(&record.raw)?;
            } else if let Some(tickler) = ticklers.next() {
                list.serialize_element(&Record::from(tickler))?;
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
                let saved = Document::parse(&serde_json::to_string(&document).unwrap(), &clock).unwrap();
                prop_assert_eq!(saved.unusable.len(), document.unusable.len());
                prop_assert_eq!(saved.ticklers, document.ticklers);
            }
        }
    }
}
