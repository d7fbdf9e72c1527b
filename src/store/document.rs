//! A whole store as JSON: its version, its records, and whatever else it holds.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::io::{self, Write};

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::value::RawValue;

use super::record::{self, Record, Unusable};
use crate::error::Parsed;
use crate::json::{self, Key, Unknown};
use crate::tickler::Tickler;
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
        let outline: Outline = serde_json::from_str(text).map_err(|error| diagnose(text, &error))?;
        let version = outline.version.filter(|raw| raw.get() != "null").map(json::integer).transpose();
        match version.map_err(|cause| Refusal::Damaged(format!("version: {cause}")))? {
            Some(version) if version > VERSION => return Err(Refusal::Newer(version)),
            _ => {}
        }
        let no_list =
            || Refusal::Damaged("it is not a tickler store: it has no \"ticklers\" list".to_owned());
        let mut document =
            Self::from_records(&outline.records.ok_or_else(no_list)?, clock).map_err(Refusal::Damaged)?;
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
            let read = record::read(raw, clock).and_then(|tickler| match ids.insert(tickler.id.clone()) {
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

/// The top level, with the records split but not yet read.
#[derive(Default)]
struct Outline<'a> {
    version: Option<&'a RawValue>,
    records: Option<Vec<&'a RawValue>>,
    others: Vec<(Key<'a>, &'a RawValue)>,
}

impl<'de> Deserialize<'de> for Outline<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Outline::default())
    }
}

impl<'de> Visitor<'de> for Outline<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<Key>()? {
            if key.0.eq_ignore_ascii_case("version") {
                self.version = Some(map.next_value()?);
            } else if !key.0.eq_ignore_ascii_case("ticklers") {
                self.others.push((key, map.next_value()?));
            } else if self.records.replace(map.next_value()?).is_some() {
                // Keeping either list would drop the other.
                return Err(de::Error::duplicate_field("ticklers"));
            }
        }
        Ok(self)
    }
}
