//! Reads a record that is not in our own spelling: one of the Node program, or one that a person
//! has edited.
//!
//! The record is normalized as far as that needs no guessing, and is then read like any other.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_aux::serde_introspection::serde_introspect;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::record::Record;
use super::{NagRecord, RecordError, SeriesRecord, StoredInstant};
use crate::language::{Duration, Phrase};
use crate::model::{Status, Tickler};
use crate::recur::{Frequency, Nag, Slot};
use crate::time::Clock;
use crate::util::json::{self, JsonObject, JsonType, UnknownFields};

type Result<T> = std::result::Result<T, RecordError>;

/// The fields of a series that only some frequencies use.
const FOR_SOME_RULES: [&str; 4] = ["byMonthDay", "nth", "byWeekday", "rrule"];

/// Reads one record from its JSON text, in any spelling. It also returns the format's version, if
/// the record names one.
pub(super) fn parse_record(text: &str, clock: &Clock) -> Result<(Tickler, Option<i64>)> {
    let build = |record: Record| {
        let version = record.format_version;
        Ok((record.into_tickler(&clock.zones)?, version))
    };
    if let Some(Ok(read)) = serde_json::from_str(text).ok().map(build) {
        return Ok(read);
    }
    if json::is_too_deep(text) {
        return Err(RecordError::TooDeep);
    }
    build(normalize(
        JsonObject::parse(text).ok_or(RecordError::NotAnObject)?,
        clock,
    )?)
}

/// Reads one record from its fields, in any spelling.
pub fn from_fields(fields: JsonObject, clock: &Clock) -> Result<Tickler> {
    normalize(fields, clock)?.into_tickler(&clock.zones)
}

fn normalize(fields: JsonObject, clock: &Clock) -> Result<Record<'static>> {
    let instant = |raw: &RawValue| instant(raw, clock);
    let mut object = Normalizer::new(fields, Record::field_names())?;
    object.required("id", text)?;
    object.required("title", text)?;
    let due = object.required("due", instant)?;
    for name in ["body", "creator", "notify", "project", "key", "dueAsTyped"] {
        object.optional(name, text)?;
    }
    object.optional("tags", texts)?;
    object.optional("status", status)?;
    object.optional("lastFiredAt", instant)?;
    object.optional("nagFireCount", count)?;
    // No reminder depends on these times, so an odd value is kept as unknown and hides nothing.
    for name in ["createdAt", "completedAt", "updatedAt", "editedAt"] {
        let _ = object.optional(name, instant);
    }
    let recur = object.take("recur", |raw| series(raw, due.into(), clock))?;
    if recur.is_some() {
        object.optional("slot", |raw| slot(raw, clock))?;
        object.optional("seriesId", text)?;
    }
    let nag = object.take("nag", nag)?;

    let (mut record, unknown) = object.finish::<Record>()?;
    record.recur = recur.map(Box::new);
    record.nag = nag;
    *record.unknown.to_mut() = unknown;
    Ok(record)
}

fn series(raw: &RawValue, due: Timestamp, clock: &Clock) -> Result<SeriesRecord> {
    let mut object = Normalizer::new(fields(raw)?, serde_introspect::<SeriesRecord>())?;
    let frequency = Frequency::parse(&object.required("freq", text)?)?;
    let mut has_weekdays = frequency == Frequency::Weekly;
    if frequency == Frequency::Monthly {
        object.optional("byMonthDay", integer)?;
        has_weekdays = object.optional("nth", integer)?.is_some();
    }
    if has_weekdays {
        object.optional("byWeekday", |raw| {
            Ok(Some(texts(raw)?).filter(|days| !days.is_empty()))
        })?;
    }
    if frequency == Frequency::Rrule {
        object.optional("rrule", text)?;
    }
    // Whichever of these is left does not fit the frequency, and never had an effect.
    object.keep_as_unknown(&FOR_SOME_RULES);

    let zone = clock.zones.get(&object.required("tz", text)?)?;
    object.optional("interval", integer)?;
    let start = object.take("start", |raw| wall_time(raw, clock))?;
    let anchor = object
        .take("anchor", |raw| instant(raw, clock))?
        .map(Timestamp::from)
        .or_else(|| zone.instant(start?))
        .unwrap_or(due);
    object.normal.set("anchor", &anchor);
    object
        .normal
        .set("start", &start.unwrap_or_else(|| zone.wall(anchor)));
    object.optional("ends", |raw| date(raw, clock))?;
    object.optional("autoAdvance", flag)?;

    let (mut record, unknown) = object.finish::<SeriesRecord>()?;
    record.unknown = unknown;
    Ok(record)
}

fn nag(raw: &RawValue) -> Result<NagRecord> {
    let mut object = Normalizer::new(fields(raw)?, serde_introspect::<NagRecord>())?;
    let every = object.required("every", |raw| Ok(Duration::parse(&text(raw)?)?))?;
    let max = object.optional("max", |raw| Ok(Nag::check_max(integer(raw)?)?))?;
    Ok(NagRecord {
        every,
        max,
        unknown: object.given,
    })
}

/// Moves an object's fields, one by one, from how they were `given` to our own spelling.
struct Normalizer {
    given: JsonObject,
    normal: JsonObject,
    /// The names of the fields that may be read.
    known: Vec<&'static str>,
}

impl Normalizer {
    /// Corrects the letter case of the `known` names, and drops those of them that are null.
    fn new(mut given: JsonObject, known: &[&'static str]) -> Result<Self> {
        let mut names: Vec<&str> = given.iter().map(|(name, _)| name).collect();
        names.sort_unstable();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(RecordError::RepeatedField(pair[0].to_owned()));
        }
        for name in known {
            given.correct_case(name);
            if given.get(name) == Some("null") {
                given.remove(name);
            }
        }
        Ok(Self {
            given,
            normal: JsonObject::default(),
            known: known.to_vec(),
        })
    }

    /// Removes a field from those given, but only if `read` can use it.
    fn take<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&RawValue) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self
            .given
            .raw(name)
            .map(read)
            .transpose()
            .map_err(|error| RecordError::InField(name, Box::new(error)))?;
        self.given.remove(name);
        Ok(value)
    }

    fn optional<T: Serialize>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&RawValue) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self.take(name, read)?;
        if let Some(value) = &value {
            self.normal.set(name, value);
        }
        Ok(value)
    }

    fn required<T: Serialize>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&RawValue) -> Result<T>,
    ) -> Result<T> {
        self.optional(name, read)?.ok_or(RecordError::Missing(name))
    }

    fn keep_as_unknown(&mut self, names: &[&str]) {
        self.known.retain(|name| !names.contains(name));
    }

    /// Builds the record, and returns the unknown fields too.
    ///
    /// Another program may use the name of an optional field of ours, so one that is still among
    /// those given counts as ours only if its meaning is plain. Otherwise it is kept as unknown.
    fn finish<T: DeserializeOwned>(mut self) -> Result<(T, UnknownFields)> {
        let parse = |object: &JsonObject| serde_json::from_str::<T>(&object.to_json());
        for name in self.known {
            let Some(value) = self.given.raw(name) else {
                continue;
            };
            let is_read = plain_meanings(value).iter().any(|meaning| {
                self.normal.set_raw(name, Some(meaning));
                parse(&self.normal).is_ok()
            });
            if is_read {
                self.given.remove(name);
            } else {
                self.normal.remove(name);
            }
        }
        let record = parse(&self.normal).map_err(|error| RecordError::Other(error.to_string()))?;
        Ok((record, self.given))
    }
}

/// Returns a value, and then what it plainly stands for in other types: `"true"` for `true`, `"High"`
/// for `"high"`, `"1w, 1d"` for a list, and a list of one for its item.
fn plain_meanings(raw: &RawValue) -> Vec<Box<RawValue>> {
    let text = text(raw).ok();
    let only_item = serde_json::from_str::<[Value; 1]>(raw.get())
        .ok()
        .map(|[item]| item);
    let others = [
        flag(raw).ok().map(Value::from),
        text.as_ref().and(integer(raw).ok()).map(Value::from),
        text.as_ref().map(|text| text.trim().to_lowercase().into()),
        text.as_ref()
            .map(|text| text.split(',').map(str::trim).collect()),
        only_item,
    ];
    let others = others
        .into_iter()
        .flatten()
        .filter_map(|value| to_raw_value(&value).ok());
    std::iter::once(raw.to_owned()).chain(others).collect()
}

/// Returns the names of our own fields that a pending tickler has, and whose values are not used.
pub(super) fn ignored_fields(tickler: &Tickler) -> Vec<&str> {
    fn known<'a>(
        fields: &'a UnknownFields,
        names: &'static [&'static str],
    ) -> impl Iterator<Item = &'a str> {
        fields
            .iter()
            .map(|(name, _)| name)
            .filter(move |name| names.contains(name))
    }
    let in_series = tickler
        .series()
        .into_iter()
        .flat_map(|series| known(&series.unknown, serde_introspect::<SeriesRecord>()));
    known(&tickler.content.unknown, Record::field_names())
        .chain(in_series.filter(|name| !FOR_SOME_RULES.contains(name) && *name != "catchUp"))
        .filter(|_| tickler.is_pending())
        .collect()
}

fn unquoted(raw: &RawValue) -> &str {
    raw.get().trim_matches('"').trim()
}

fn wrong_type(raw: &RawValue, expected: JsonType) -> RecordError {
    RecordError::WrongType {
        given: unquoted(raw).to_owned(),
        expected,
    }
}

fn fields(raw: &RawValue) -> Result<JsonObject> {
    JsonObject::parse(raw.get()).ok_or(RecordError::NotAnObject)
}

fn text(raw: &RawValue) -> Result<String> {
    json::lossy_string(raw).ok_or_else(|| wrong_type(raw, JsonType::Text))
}

fn texts(raw: &RawValue) -> Result<Vec<String>> {
    let items: Vec<&RawValue> =
        serde_json::from_str(raw.get()).map_err(|_| wrong_type(raw, JsonType::List))?;
    items.into_iter().map(text).collect()
}

/// Reads `5`, `5.0` or `"5"`.
pub(super) fn integer(raw: &RawValue) -> Result<i64> {
    let digits = unquoted(raw);
    digits
        .strip_suffix(".0")
        .unwrap_or(digits)
        .parse()
        .map_err(|_| wrong_type(raw, JsonType::Integer))
}

fn count(raw: &RawValue) -> Result<u32> {
    let number = integer(raw)?;
    number
        .try_into()
        .map_err(|_| RecordError::OutOfRange(number))
}

fn flag(raw: &RawValue) -> Result<bool> {
    unquoted(raw)
        .to_ascii_lowercase()
        .parse()
        .map_err(|_| wrong_type(raw, JsonType::Boolean))
}

fn status(raw: &RawValue) -> Result<Status> {
    let name = text(raw)?;
    Status::parse(&name).ok_or(RecordError::Status(name))
}

fn instant(raw: &RawValue, clock: &Clock) -> Result<StoredInstant> {
    Ok(Phrase::parse_stored(&text(raw)?, clock)?.into())
}

fn wall_time(raw: &RawValue, clock: &Clock) -> Result<DateTime> {
    Ok(Phrase::parse_stored_wall(&text(raw)?, clock)?)
}

fn date(raw: &RawValue, clock: &Clock) -> Result<Date> {
    Ok(wall_time(raw, clock)?.date())
}

fn slot(raw: &RawValue, clock: &Clock) -> Result<Slot> {
    serde_json::from_str(raw.get()).or_else(|_| date(raw, clock).map(Slot::Day))
}
