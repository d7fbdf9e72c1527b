//! The top level of a store's JSON, with a choice of how its records are read.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::tidy_record::TidyRecord;
use crate::model::tickler::Tickler;
use crate::support::json::Key;
use crate::time::Clock;

pub struct Outline<'a, R> {
    pub version: Option<&'a RawValue>,
    pub records: Option<R>,
    pub others: Vec<(Key<'a>, &'a RawValue)>,
}

impl<'a, R> Outline<'a, R> {
    pub fn scan(text: &'a str, records: impl DeserializeSeed<'a, Value = R>) -> serde_json::Result<Self> {
        let mut json = serde_json::Deserializer::from_str(text);
        let outline = json.deserialize_map(OutlineVisitor(Some(records)))?;
        json.end().map(|()| outline)
    }
}

struct OutlineVisitor<S>(Option<S>);

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for OutlineVisitor<S> {
    type Value = Outline<'de, S::Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut outline = Outline { version: None, records: None, others: Vec::new() };
        while let Some(key) = map.next_key::<Key>()? {
            if key.0.eq_ignore_ascii_case("version") {
                outline.version = Some(map.next_value()?);
            } else if key.0.eq_ignore_ascii_case("ticklers") {
                // Keeping either of two lists would drop the other.
                let reader = self.0.take().ok_or_else(|| de::Error::duplicate_field("ticklers"))?;
                outline.records = Some(map.next_value_seed(reader)?);
            } else {
                outline.others.push((key, map.next_value()?));
            }
        }
        Ok(outline)
    }
}

/// Reads records as it meets them, and gives up if any needs a closer look.
pub struct TidyRecords<'a>(pub &'a Clock);

impl<'de> DeserializeSeed<'de> for TidyRecords<'_> {
    type Value = Vec<Tickler>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for TidyRecords<'_> {
    type Value = Vec<Tickler>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<Self::Value, A::Error> {
        let mut ticklers = Vec::with_capacity(512);
        while let Some(record) = records.next_element::<TidyRecord>()? {
            ticklers.push(record.read(self.0).ok_or_else(|| de::Error::custom("a record is not tidy"))?);
        }
        let ids: HashSet<&str> = ticklers.iter().map(|tickler| tickler.id.as_str()).collect();
        if ids.len() < ticklers.len() {
            return Err(de::Error::custom("two records have the same id"));
        }
        Ok(ticklers)
    }
}
