//! A shortcut for a record that is just as we write it, which is read twice as fast. It never judges:
//! whatever it cannot take goes to [`record::read`], and what it takes, it must read alike.

use jiff::civil::Date;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::record;
use crate::model::tickler::{Status, Tickler};
use crate::support::json::{self, Fields, Unknown};
use crate::time::{Clock, When};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct TidyRecord<'a> {
    id: String,
    title: String,
    body: String,
    due: &'a str,
    tags: Vec<String>,
    creator: String,
    #[serde(default)]
    notify: &'a str,
    status: &'a str,
    created_at: Option<&'a str>,
    completed_at: Option<&'a str>,
    recur: Option<&'a RawValue>,
    nag: Option<&'a RawValue>,
    last_fired_at: Option<&'a str>,
    #[serde(default)]
    nag_fire_count: u32,
    slot: Option<Date>,
    series_id: Option<String>,
    project: Option<String>,
    key: Option<String>,
    due_as_typed: Option<String>,
}

impl TidyRecord<'_> {
    pub fn read(self, clock: &Clock) -> Option<Tickler> {
        let time = |text: Option<&str>| text.map(|text| When::parse_stored(text, clock)).transpose().ok();
        let due = time(Some(self.due))??;
        let is_shallow = |raw: &RawValue| json::openings(raw.get().as_bytes()) < json::DEEPEST;
        if !self.recur.into_iter().chain(self.nag).all(is_shallow) {
            return None;
        }
        let series = match self.recur {
            Some(recur) => {
                let mut series = record::read_series(Fields::of(recur).ok()?, self.slot, due, clock).ok()?;
                series.id = self.series_id;
                Some(Box::new(series))
            }
            None if self.slot.is_some() || self.series_id.is_some() => return None,
            None => None,
        };
        Some(Tickler {
            id: record::unless_blank(Some(self.id))?,
            title: self.title,
            body: self.body,
            due,
            tags: self.tags,
            creator: self.creator,
            notify: record::channel(self.notify),
            status: Status::parse(self.status).ok()?,
            created_at: time(self.created_at)?,
            completed_at: time(self.completed_at)?,
            series,
            nag: self.nag.map(record::read_nag).transpose().ok()?.map(Box::new),
            last_fired_at: time(self.last_fired_at)?,
            nag_fire_count: self.nag_fire_count,
            project: record::unless_blank(self.project),
            key: self.key,
            due_as_typed: self.due_as_typed,
            unknown: Unknown::default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{NOW, clock};

    #[test]
    fn it_takes_what_we_write_and_agrees_with_the_general_reader() {
        let clock = clock(NOW, "Europe/Berlin");
        let is_taken = |record: &Value| {
            let text = record.to_string();
            let tidy = serde_json::from_str::<TidyRecord>(&text).ok().and_then(|record| record.read(&clock));
            let general = record::read(serde_json::from_str(&text).unwrap(), &clock).ok();
            assert!(tidy.is_none() || tidy == general, "{text}");
            tidy.is_some()
        };
        let store: Value =
            serde_json::from_str(include_str!("../../tests/fixtures/v1/ticklers.json")).unwrap();
        for record in store["ticklers"].as_array().unwrap() {
            assert!(is_taken(record));
            for field in record.as_object().unwrap().keys() {
                for odd in [
                    json!(null),
                    json!(" "),
                    json!("Done"),
                    json!("2027-01-05"),
                    json!(-1),
                    json!([]),
                    json!({}),
                ] {
                    let mut changed = record.clone();
                    changed[field] = odd;
                    is_taken(&changed);
                    changed.as_object_mut().unwrap().remove(field);
                    is_taken(&changed);
                }
            }
        }
    }
}
