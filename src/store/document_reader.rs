//! Reads a whole store from its text. One bad record costs nothing but itself.

use std::sync::Arc;

use hashbrown::HashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::document::{Document, FORMAT_VERSION};
use super::dormant::{self, Dormant};
use super::id_index::IdIndex;
use super::json_cursor::JsonCursor;
use super::lenient;
use super::record::Record;
use super::unusable::UnusableRecord;
use crate::error::{DocumentError, RecordError};
use crate::model::{Tickler, time_effects};
use crate::support::json;
use crate::time::Clock;

/// No record that we write is shorter than this, so the size of a file bounds its number of
/// records.
const MIN_RECORD_BYTES: usize = 300;

/// Which of a store's ticklers are kept. Every record is read and checked either way.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    All,
    /// All but the [dormant] ones that no other tickler depends on.
    Current,
}

impl Document {
    /// Parses the text of a store, ours or the Node program's.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, DocumentError> {
        Self::parse_to(Extent::All, text, clock)
    }

    pub(super) fn parse_to(
        extent: Extent,
        text: &str,
        clock: &Clock,
    ) -> Result<Self, DocumentError> {
        let mut records: Option<RecordReader> = None;
        let mut other_fields: Vec<(String, &RawValue)> = Vec::new();
        let mut cursor = JsonCursor::new(text);
        let walked = cursor.for_each_field(|name, cursor| {
            if !name.eq_ignore_ascii_case("ticklers") {
                other_fields.push((name, cursor.value()?));
                return Some(());
            }
            // A second list is refused, since keeping either would drop the other.
            if records.is_some() {
                return None;
            }
            let reader = records.insert(RecordReader::new(text.len(), extent, clock));
            cursor.for_each_item(|cursor| reader.read_next(cursor))
        });
        if walked.is_none() || !cursor.is_at_end() {
            return Err(diagnose(text));
        }

        let (versions, other_fields): (Vec<_>, Vec<_>) = other_fields
            .into_iter()
            .partition(|(name, _)| name.eq_ignore_ascii_case("version"));
        if let Some((_, version)) = versions
            .into_iter()
            .rfind(|(_, value)| value.get() != "null")
        {
            check_version(version)?;
        }
        let mut document = records.ok_or(DocumentError::NoTicklerList)?.finish()?;
        for (name, value) in other_fields {
            document.read_field(&name, value)?;
        }
        Ok(document)
    }

    fn read_field(&mut self, name: &str, value: &RawValue) -> Result<(), DocumentError> {
        if json::is_too_deep(value.get()) {
            return Err(DocumentError::TooDeep { record: None });
        }
        if name == "imported"
            && let Ok(imported) = serde_json::from_str(value.get())
        {
            self.imported = imported;
        } else if name == "deletionMarks"
            && let Ok(deleted) = serde_json::from_str(value.get())
        {
            self.deleted.merge(&deleted);
        } else {
            self.unknown.set_raw(name, Some(value));
        }
        Ok(())
    }
}

fn check_version(value: &RawValue) -> Result<(), DocumentError> {
    let version = lenient::integer(value).map_err(DocumentError::Version)?;
    if version > FORMAT_VERSION {
        return Err(DocumentError::NewerFormat(version));
    }
    Ok(())
}

/// Says why `text` does not have the outline of a store. A later format may have another outline,
/// and must still be recognised as later.
fn diagnose(text: &str) -> DocumentError {
    #[derive(Deserialize)]
    struct Versioned {
        version: i64,
    }

    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        return DocumentError::InvalidJson(error.to_string());
    }
    match serde_json::from_str(text) {
        Ok(Versioned { version })
            if version > FORMAT_VERSION && text.trim_start().starts_with('{') =>
        {
            DocumentError::NewerFormat(version)
        }
        _ => DocumentError::NotOneObject,
    }
}

/// Collects the records of one list.
struct RecordReader<'a> {
    clock: &'a Clock,
    document: Document,
    ids: IdIndex,
    extent: Extent,
    /// Where each dormant record that was left out starts, by its id.
    dormant: HashMap<&'a str, JsonCursor<'a>>,
    /// The ids of the dormant records that are occurrences of a series.
    dormant_series: Vec<&'a str>,
}

impl<'a> RecordReader<'a> {
    fn new(file_size: usize, extent: Extent, clock: &'a Clock) -> Self {
        let capacity = file_size / MIN_RECORD_BYTES + 2;
        let mut reader = Self {
            clock,
            document: Document::default(),
            ids: IdIndex::default(),
            extent,
            dormant: HashMap::new(),
            dormant_series: Vec::new(),
        };
        match extent {
            Extent::All => {
                reader.document.ticklers.reserve_exact(capacity);
                reader.ids.reserve(&[], capacity);
            }
            Extent::Current => reader.dormant.reserve(capacity),
        }
        reader
    }

    /// Reads one record. Returns `None` only if the text is not JSON.
    fn read_next(&mut self, cursor: &mut JsonCursor<'a>) -> Option<()> {
        let mut start = *cursor;
        let dormant = match self.extent {
            Extent::Current => cursor.value_by(|text| dormant::skip(text, self.clock)),
            Extent::All => None,
        };
        let is_read = match dormant {
            Some(record) => self.leave_out(&record, start),
            None => cursor.value::<Record>().is_some_and(|record| {
                let tickler = record.into_tickler(&self.clock.zones);
                tickler.and_then(|tickler| self.add(tickler)).is_ok()
            }),
        };
        if is_read {
            return Some(());
        }
        let raw: &RawValue = start.value()?;
        *cursor = start;
        if let Err(problem) =
            lenient::parse_record(raw.get(), self.clock).and_then(|tickler| self.add(tickler))
        {
            self.keep_unusable(raw, problem);
        }
        Some(())
    }

    /// Returns false if an earlier record has the same id.
    fn leave_out(&mut self, record: &Dormant<'a>, start: JsonCursor<'a>) -> bool {
        let is_new = self.ids.find(&self.document.ticklers, record.id).is_none()
            && self.dormant.try_insert(record.id, start).is_ok();
        if is_new && record.is_series {
            self.dormant_series.push(record.id);
        }
        is_new
    }

    /// Takes in the dormant ticklers that others depend on, which would otherwise seem to be gone.
    fn add_needed(&mut self) {
        let kept = &self.document.ticklers;
        let mut needed: Vec<&str> = kept.iter().filter_map(Tickler::awaited_id).collect();
        if time_effects::may_move_a_series(kept, self.clock) {
            needed.extend(&self.dormant_series);
        }
        let starts: Vec<JsonCursor> = needed
            .into_iter()
            .filter_map(|id| self.dormant.remove(id))
            .collect();
        let records = starts
            .into_iter()
            .filter_map(|mut start| start.value::<Record>());
        self.document
            .ticklers
            .extend(records.filter_map(|record| record.into_tickler(&self.clock.zones).ok()));
    }

    fn add(&mut self, tickler: Tickler) -> Result<(), RecordError> {
        let ticklers = &mut self.document.ticklers;
        if self.ids.find(ticklers, &tickler.id).is_some()
            || self.dormant.contains_key(tickler.id.as_str())
        {
            return Err(RecordError::RepeatedId);
        }
        self.ids.push(ticklers, tickler);
        Ok(())
    }

    fn keep_unusable(&mut self, raw: &RawValue, problem: RecordError) {
        let unusable = &mut self.document.unusable;
        // A file of junk has one problem many times over, which is kept once to bound the memory.
        let problem = match unusable.last() {
            Some(last) if *last.problem == problem => Arc::clone(&last.problem),
            _ => Arc::new(problem),
        };
        unusable.push(UnusableRecord {
            position: self.document.ticklers.len() + self.dormant.len() + unusable.len(),
            problem,
            raw: raw.to_owned(),
        });
    }

    /// A record that nests too deep refuses the whole file, because it could not be written back.
    fn finish(mut self) -> Result<Document, DocumentError> {
        self.add_needed();
        match self
            .document
            .unusable
            .iter()
            .find(|record| *record.problem == RecordError::TooDeep)
        {
            Some(record) => Err(DocumentError::TooDeep {
                record: Some(record.position + 1),
            }),
            None => Ok(self.document),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::stdio::buffered;
    use crate::testing::{NOW, clock, seeded};

    const SOUND: &str = include_str!("../../tests/fixtures/v1/ticklers.json");

    proptest! {
        #![proptest_config(seeded(600))]

        #[test]
        fn a_mangled_store_is_refused_or_survives_a_save(
            start in 0..SOUND.len(),
            length in 0..5_usize,
            insert in r#"[0-9"\\{}\[\],:é -]{0,4}"#,
        ) {
            let clock = clock(NOW, "Pacific/Chatham");
            let mut mangled = SOUND.as_bytes().to_vec();
            mangled.splice(start..SOUND.len().min(start + length), insert.bytes());
            if let Ok(document) = Document::parse(&String::from_utf8_lossy(&mangled), &clock) {
                let current =
                    Document::parse_to(Extent::Current, &String::from_utf8_lossy(&mangled), &clock)
                        .unwrap();
                let path = std::path::Path::new("store");
                prop_assert_eq!(
                    format!("{:?}", current.unusable_faults(path, false)),
                    format!("{:?}", document.unusable_faults(path, false))
                );
                let mut text = Vec::new();
                buffered(&mut text, |out| document.write(out)).unwrap();
                let saved = Document::parse(str::from_utf8(&text).unwrap(), &clock).unwrap();
                prop_assert_eq!(saved.unusable.len(), document.unusable.len());
                prop_assert_eq!(saved.ticklers, document.ticklers);
            }
        }
    }
}
