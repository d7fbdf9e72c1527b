//! Reading one record. There is one reader, derived from [`Tickler`]. A record that it refuses is put
//! into our spelling, as far as that takes no guess, and given to it again.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::model::tickler::{Status, Tickler};
use crate::recur::{Nag, Series, SeriesRecord, Slot};
use crate::support::error::Parsed;
use crate::support::json::{self, Members};
use crate::support::text::quote;
use crate::time::{Clock, When, stamp};

static FIELDS: LazyLock<&[&str]> = LazyLock::new(json::names_of::<Tickler>);

/// A record that cannot be read as a tickler. It is kept exactly as it is.
#[derive(Clone, Debug)]
pub struct Unusable {
    /// Its place among the file's records, from 0.
    pub position: usize,
    pub problem: Arc<str>,
    pub raw: Box<RawValue>,
}

impl Unusable {
    /// Every value that it has under this name: a fused record has two.
    fn texts(&self, name: &str) -> Vec<String> {
        let members = Members::parse(self.raw.get()).unwrap_or_default();
        let named = members.iter().filter(|(its, _)| its.eq_ignore_ascii_case(name));
        named.filter_map(|(_, value)| json::text(value).ok()).collect()
    }

    pub fn id(&self) -> Option<String> {
        self.texts("id").into_iter().next()
    }

    pub fn title(&self) -> Option<String> {
        self.texts("title").into_iter().next()
    }

    pub fn may_be_pending(&self) -> bool {
        let finished = self
            .texts("status")
            .iter()
            .map(|status| Status::parse(status) == Ok(Status::Done))
            .collect::<Vec<_>>();
        finished.len() < self.texts("id").len().max(1) || finished.contains(&false)
    }

    /// For example `record 3 (id "8bb9…", title "Pay rent")`.
    pub fn name(&self) -> String {
        let labelled = [("id", self.id()), ("title", self.title())];
        let known: Vec<String> = labelled
            .iter()
            .filter_map(|(label, value)| Some(format!("{label} {}", quote(value.as_ref()?))))
            .collect();
        let known = if known.is_empty() { String::new() } else { format!(" ({})", known.join(", ")) };
        format!("record {}{known}", self.position + 1)
    }
}

/// The caller has lent `clock`'s zones to the reader.
pub fn read(text: &str, clock: &Clock) -> Parsed<Tickler> {
    match serde_json::from_str(text) {
        Ok(mut tickler) => finish(&mut tickler).map(|()| tickler),
        Err(_) => {
            json::check_depth(text.as_bytes()).and_then(|()| read_members(Members::parse(text)?, clock))
        }
    }
}

/// What follows from the fields together.
pub(super) fn finish(tickler: &mut Tickler) -> Parsed<()> {
    if tickler.id.trim().is_empty() {
        return Err("it has no id".to_owned());
    }
    tickler.project.take_if(|project| project.trim().is_empty());
    if let (Some(series), None) = (&tickler.series, tickler.slot) {
        tickler.slot = Some(series.slot_before(tickler.due));
    }
    Ok(())
}

pub fn read_members(mut given: Members, clock: &Clock) -> Parsed<Tickler> {
    clock.zones.lend_to_reader();
    given.respell(&FIELDS)?;
    let time = |raw: &RawValue| When::parse_stored(&json::text(raw)?, clock);
    let mut ours = Respelling { given, proper: Members::default() };
    ours.required("id", json::text)?;
    ours.required("title", json::text)?;
    let due = ours.given.take("due", time)?.ok_or("it has no due")?;
    ours.proper.set("due", &stamp(due));
    for name in ["body", "creator", "notify", "project", "key", "dueAsTyped"] {
        ours.optional(name, json::text)?;
    }
    ours.optional("tags", |raw| json::list(raw, json::text))?;
    ours.optional("status", |raw| Status::parse(&json::text(raw)?))?;
    ours.optional("lastFiredAt", time)?;
    ours.optional("nagFireCount", |raw| {
        json::integer(raw)
            .and_then(|fires| u32::try_from(fires).map_err(|_| format!("{fires} is out of range")))
    })?;
    // No reminder hangs on these, so an odd value is kept as it is and hides nothing.
    for name in ["createdAt", "completedAt", "updatedAt"] {
        let _ = ours.optional(name, time);
    }
    let series = ours.given.take("recur", |raw| series(raw, due, clock))?;
    if series.is_some() {
        let slot =
            |raw: &RawValue| serde_json::from_str(raw.get()).or_else(|_| day(raw, clock).map(Slot::Day));
        ours.optional("slot", slot)?;
        ours.optional("seriesId", json::text)?;
    }
    let nag = ours.given.take("nag", nag)?;
    let (tickler, unknown) = ours.read::<Tickler>(&FIELDS)?;
    let mut tickler = Tickler { series: series.map(Box::new), nag: nag.map(Box::new), unknown, ..tickler };
    finish(&mut tickler).map(|()| tickler)
}

fn wall(raw: &RawValue, clock: &Clock) -> Parsed<DateTime> {
    When::parse_stored_wall(&json::text(raw)?, clock)
}

fn day(raw: &RawValue, clock: &Clock) -> Parsed<Date> {
    wall(raw, clock).map(|wall| wall.date())
}

fn series(raw: &RawValue, due: Timestamp, clock: &Clock) -> Parsed<Series> {
    let names = json::names_of::<SeriesRecord>();
    let mut ours = Respelling { given: Members::parse(raw.get())?, proper: Members::default() };
    ours.given.respell(names)?;
    let freq = ours.required("freq", json::text)?.trim().to_ascii_lowercase();
    // A stored field that does not fit `freq` never had an effect. It stays, as an unknown one.
    if freq == "monthly" {
        ours.optional("byMonthDay", json::integer)?;
    }
    let has_nth = freq == "monthly" && ours.optional("nth", json::integer)?.is_some();
    if freq == "weekly" || has_nth {
        ours.optional("byWeekday", |raw| {
            json::list(raw, json::text).map(|days| Some(days).filter(|days| !days.is_empty()))
        })?;
    }
    if freq == "rrule" {
        ours.optional("rrule", json::text)?;
    }
    let zone = ours.required("tz", |raw| clock.zones.get(&json::text(raw)?))?;
    ours.optional("interval", json::integer)?;
    let start = ours.given.take("start", |raw| wall(raw, clock))?;
    let anchor = ours.given.take("anchor", |raw| When::parse_stored(&json::text(raw)?, clock))?;
    let anchor = anchor.or_else(|| zone.instant(start?)).unwrap_or(due);
    ours.proper.set("anchor", &anchor);
    ours.proper.set("start", &start.unwrap_or_else(|| zone.wall(anchor)));
    ours.optional("ends", |raw| day(raw, clock))?;
    ours.optional("autoAdvance", json::flag)?;
    let (series, unknown) = ours.read::<Series>(names)?;
    Ok(Series { unknown, ..series })
}

fn nag(raw: &RawValue) -> Parsed<Nag> {
    let mut given = Members::parse(raw.get())?;
    given.respell(json::names_of::<Nag>())?;
    let every = given.take("every", json::text)?.ok_or("it has no every")?;
    let nag = Nag::new(&every, given.take("max", json::integer)?).map_err(|error| error.to_string())?;
    Ok(Nag { unknown: given, ..nag })
}

/// An object on its way from how it was `given` to how we would have written it.
struct Respelling {
    given: Members,
    proper: Members,
}

impl Respelling {
    fn optional<T: Serialize>(
        &mut self,
        name: &str,
        read: impl FnOnce(&RawValue) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        let value = self.given.take(name, read)?;
        value.iter().for_each(|value| self.proper.set(name, value));
        Ok(value)
    }

    fn required<T: Serialize>(&mut self, name: &str, read: impl FnOnce(&RawValue) -> Parsed<T>) -> Parsed<T> {
        self.optional(name, read)?.ok_or_else(|| format!("it has no {name}"))
    }

    /// Also returns the unknown members. A field that is newer than the first release is among them if
    /// its value is not ours: another program may have used the name before we did.
    fn read<T: DeserializeOwned>(self, names: &[&str]) -> Parsed<(T, Members)> {
        let Self { mut given, mut proper } = self;
        let parse = |members: &Members| serde_json::from_str::<T>(&members.to_json());
        for name in names {
            let Some(value) = given.raw(name).map(ToOwned::to_owned) else { continue };
            proper.put(name, Some(&value));
            if parse(&proper).is_err()
                && let Ok(flag) = json::flag(&value)
            {
                proper.set(name, &flag);
            }
            if parse(&proper).is_ok() { &mut given } else { &mut proper }.put(name, None);
        }
        let cause = |error: serde_json::Error| {
            error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
        };
        Ok((parse(&proper).map_err(cause)?, given))
    }
}

/// A tickler as the file has it.
pub struct Record<'a>(pub &'a Tickler);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Writing a name twice would make the record unusable.
        let may_clash = self.0.unknown.iter().any(|(name, _)| FIELDS.contains(&name));
        if may_clash { self.0.fields().serialize(serializer) } else { self.0.serialize(serializer) }
    }
}
