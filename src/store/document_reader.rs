//! Reads a whole store from its text. One bad record costs nothing but itself.

use std::collections::HashSet;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::outline::{Outline, StrictRecords, read_outline};
use super::unusable::UnusableRecord;
use super::upgrade::FORMAT_VERSION;
use super::{Document, DocumentError, Packed, RecordError, lenient, upgrade};
use crate::model::{Tickler, TicklerId};
use crate::time::Clock;
use crate::util::json;

/// A lower bound on a record's size, used to preallocate.
const SHORT_RECORD_BYTES: usize = 400;

/// So few ticklers take little memory, and some of them stay in the live file.
const MAX_UNPACKED: usize = 1000;

type Packer<'a> = dyn Fn(&mut Tickler) -> Option<Packed> + 'a;

impl Document {
    /// Parses the text of a store of any version, or of the Node program.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, DocumentError> {
        if let Some(document) = Self::parse_strict(text, clock) {
            return Ok(document);
        }
        Self::parse_packing(text, clock, &|_| None)
    }

    /// Like [`Self::parse`]. Once there are many ticklers, each further one is offered to `pack`.
    pub fn parse_packing(text: &str, clock: &Clock, pack: &Packer) -> Result<Self, DocumentError> {
        let Outline {
            records,
            other_fields,
        } = read_outline(text, PhantomData::<Vec<&RawValue>>).map_err(|_| diagnose(text))?;
        let mut document = Self::from_fields(other_fields)?;
        document.read_records(&records.ok_or(DocumentError::NoTicklerList)?, clock, pack)?;
        document.unlinked.link(&mut document.ticklers, &[]);
        Ok(document)
    }

    /// Parses a store in one pass, provided that every record is exactly as tickler writes it. The
    /// lenient path needs two passes, which costs a millisecond at a few thousand records.
    fn parse_strict(text: &str, clock: &Clock) -> Option<Self> {
        let seed = StrictRecords {
            zones: &clock.zones,
            capacity: text.len() / SHORT_RECORD_BYTES,
        };
        let Outline {
            records,
            other_fields,
        } = read_outline(text, seed).ok()?;
        let document = Self {
            ticklers: records?,
            ..Self::from_fields(other_fields).ok()?
        };
        let ids: HashSet<&TicklerId> = document
            .ticklers
            .iter()
            .map(|tickler| &tickler.id)
            .collect();
        (document.version == Some(FORMAT_VERSION) && ids.len() == document.ticklers.len())
            .then_some(document)
    }

    fn from_fields(fields: Vec<(String, &RawValue)>) -> Result<Self, DocumentError> {
        let mut document = Self::default();
        for (name, value) in fields {
            document.read_field(&name, value)?;
        }
        match document.version {
            Some(version) if version > FORMAT_VERSION => Err(DocumentError::NewerFormat(version)),
            _ => Ok(document),
        }
    }

    fn read_records(
        &mut self,
        records: &[&RawValue],
        clock: &Clock,
        pack: &Packer,
    ) -> Result<(), DocumentError> {
        let mut ids = HashSet::with_capacity(records.len());
        for (position, &raw) in records.iter().enumerate() {
            let error =
                match upgrade::read_record(raw.get(), self.version, &mut self.unlinked, clock) {
                    Ok(mut tickler) if ids.insert(tickler.id.clone()) => {
                        let may_pack = self.ticklers.len() >= MAX_UNPACKED
                            && !self.unlinked.contains(&tickler.id);
                        match may_pack.then(|| pack(&mut tickler)).flatten() {
                            Some(packed) => self.packed.push(packed),
                            None => self.ticklers.push(tickler),
                        }
                        continue;
                    }
                    Ok(_) => RecordError::RepeatedId,
                    // A record this deep makes the whole file unusable, because it could not be
                    // written back.
                    Err(RecordError::TooDeep) => {
                        return Err(DocumentError::TooDeep {
                            record: Some(position + 1),
                        });
                    }
                    Err(error) => error,
                };
            // A file of junk has one error many times over, which is kept once to bound the memory.
            let error = match self.unusable.last() {
                Some(last) if *last.error == error => Arc::clone(&last.error),
                _ => Arc::new(error),
            };
            self.unusable.push(UnusableRecord {
                position,
                error,
                raw: raw.to_owned(),
            });
        }
        Ok(())
    }

    fn read_field(&mut self, name: &str, value: &RawValue) -> Result<(), DocumentError> {
        if json::is_too_deep(value.get()) {
            return Err(DocumentError::TooDeep { record: None });
        }
        if name.eq_ignore_ascii_case("version") {
            if value.get() != "null" {
                self.version = Some(lenient::integer(value).map_err(DocumentError::Version)?);
            }
        } else if name == "imported"
            && let Ok(imported) = serde_json::from_str(value.get())
        {
            self.imported = imported;
        } else if name == "hasArchive" {
            self.has_archive = value.get() == "true";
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{NOW, clock, seeded};
    use crate::util::stdio::buffered;

    const VALID: &str = include_str!("../../tests/fixtures/v1/ticklers.json");

    proptest! {
        #![proptest_config(seeded(600))]

        #[test]
        fn a_mangled_store_is_refused_or_survives_a_save(
            start in 0..VALID.len(),
            length in 0..5_usize,
            insert in r#"[0-9"\\{}\[\],:é -]{0,4}"#,
        ) {
            let clock = clock(NOW, "Pacific/Chatham");
            let mut mangled = VALID.as_bytes().to_vec();
            mangled.splice(start..VALID.len().min(start + length), insert.bytes());
            if let Ok(document) = Document::parse(&String::from_utf8_lossy(&mangled), &clock) {
                let mut text = Vec::new();
                buffered(&mut text, |out| document.write(out)).unwrap();
                let saved = Document::parse(str::from_utf8(&text).unwrap(), &clock).unwrap();
                prop_assert_eq!(saved.unusable.len(), document.unusable.len());
                prop_assert_eq!(saved.ticklers, document.ticklers);
            }
        }
    }
}
