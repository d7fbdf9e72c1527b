//! The top level of a store's text: its list of records, and its other fields.

use std::fmt::{self, Formatter};

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::record::Record;
use crate::model::Tickler;
use crate::time::Zones;

/// A store's records, and its other fields as they were written.
pub struct Outline<'a, T> {
    pub records: Option<T>,
    pub other_fields: Vec<(String, &'a RawValue)>,
}

/// Reads the top level of `text`, and its list of records by `records`.
pub fn read_outline<'a, S: DeserializeSeed<'a> + Copy>(
    text: &'a str,
    records: S,
) -> serde_json::Result<Outline<'a, S::Value>> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let outline = deserializer.deserialize_map(OutlineVisitor(records))?;
    deserializer.end().map(|()| outline)
}

struct OutlineVisitor<S>(S);

impl<'a, S: DeserializeSeed<'a> + Copy> Visitor<'a> for OutlineVisitor<S> {
    type Value = Outline<'a, S::Value>;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a store")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut records, mut other_fields) = (None, Vec::new());
        while let Some(name) = map.next_key::<String>()? {
            if !name.eq_ignore_ascii_case("ticklers") {
                other_fields.push((name, map.next_value()?));
            } else if records.replace(map.next_value_seed(self.0)?).is_some() {
                // Keeping either of two lists would drop the other.
                return Err(Error::duplicate_field("ticklers"));
            }
        }
        Ok(Outline {
            records,
            other_fields,
        })
    }
}

/// Reads a list of records as ticklers, and fails at the first that is not as tickler writes it.
#[derive(Clone, Copy)]
pub struct StrictRecords<'z> {
    pub zones: &'z Zones,
    /// How many ticklers there is room for at first.
    pub capacity: usize,
}

impl<'a> DeserializeSeed<'a> for StrictRecords<'_> {
    type Value = Vec<Tickler>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for StrictRecords<'_> {
    type Value = Vec<Tickler>;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut records: A) -> Result<Self::Value, A::Error> {
        let mut ticklers = Vec::with_capacity(self.capacity);
        while let Some(record) = records.next_element::<Record>()? {
            ticklers.push(record.into_tickler(self.zones).map_err(Error::custom)?);
        }
        Ok(ticklers)
    }
}
