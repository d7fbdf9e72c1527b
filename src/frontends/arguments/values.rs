//! Parsing the values that several commands take.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};

use super::error::ArgumentError;
use crate::commands::{Context, Patch};
use crate::language::{Duration, Phrase};
use crate::model::Project;
use crate::time::{Clock, Zone, parse_instant};
use crate::util::error::{Field, Result, WithField};

/// Parses a time, if one was given.
pub fn parse_phrase(text: Option<&str>, field: Field, clock: &Clock) -> Result<Option<Phrase>> {
    text.map(|text| Phrase::parse(text, clock))
        .transpose()
        .with_field(field)
}

/// Looks up a zone, if one was named.
pub fn parse_zone(name: Option<&str>, field: Field, clock: &Clock) -> Result<Option<Zone>> {
    name.map(|name| clock.zone_named(name))
        .transpose()
        .with_field(field)
}

/// Reads the `lastFiredAt` that a poller was given. It has three spellings for none.
pub fn parse_last_fire(text: &str) -> Result<Option<Timestamp>> {
    if ["", "none", "null"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text.trim()))
    {
        return Ok(None);
    }
    parse_instant(text)
        .map(Some)
        .ok_or_else(|| ArgumentError::NotALastFire(text.to_owned()))
        .with_field(Field::PrevFiredAt)
}

/// Returns the project of this name, where `.` stands for the current project.
pub fn parse_project(name: String, context: &Context) -> Result<Project> {
    if name == "." {
        context.current_project()
    } else {
        Ok(name.into())
    }
}

/// Trims `text`, and returns it unless nothing is left.
pub fn non_blank(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

/// Deserializes one string as a list. A flag can be repeated, but a tool takes a single value.
pub fn one_as_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    String::deserialize(deserializer).map(|item| vec![item])
}

/// Reads a duration. A blank text clears its field.
pub fn duration_patch(text: Option<&str>, field: Field) -> Result<Patch<Duration>> {
    text_patch(text)
        .try_map(|text| Duration::parse(&text))
        .with_field(field)
}

/// Reads a text. A blank one clears its field.
pub fn text_patch(text: Option<&str>) -> Patch<String> {
    match text {
        None => Patch::Keep,
        Some(text) => non_blank(text).map_or(Patch::Clear, Patch::Set),
    }
}
