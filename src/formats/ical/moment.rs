//! iCalendar's dates, times and zone names.

use std::collections::HashMap;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, Timestamp, ToSpan};
use windows_timezones::WindowsTimezone;

use super::component::{Component, Property};
use crate::recur::Rrule;
use crate::support::error::Parsed;
use crate::support::text::quote;
use crate::time::{Clock, Zone, later};

#[derive(Clone, Debug)]
pub struct Moment {
    pub at: Timestamp,
    pub wall: DateTime,
    pub zone: Zone,
    pub is_date: bool,
}

pub fn utc_text(at: Timestamp) -> String {
    at.strftime("%Y%m%dT%H%M%SZ").to_string()
}

/// `20270105T090000`, or a date alone. Some apps write them with dashes and colons.
fn wall_in(text: &str) -> Option<DateTime> {
    let text = text.trim().trim_end_matches(['Z', 'z']).replace(['-', ':'], "");
    let is_date = text.len() == 8;
    if is_date {
        text.parse::<Date>().ok().map(DateTime::from)
    } else {
        text.parse().ok().filter(|_| text.get(8..9) == Some("T"))
    }
}

impl Moment {
    pub fn new(wall: DateTime, zone: &Zone, is_date: bool) -> Option<Self> {
        Some(Self { at: zone.instant(wall)?, wall, zone: zone.clone(), is_date })
    }

    /// Days follow the calendar, and hours the clock.
    pub fn plus(&self, duration: &str) -> Option<Self> {
        let span: Span = duration.trim().parse().ok()?;
        let days = (i64::from(span.get_weeks()) * 7 + i64::from(span.get_days())).checked_mul(24)?;
        let hours = SignedDuration::try_from(span.weeks(0).days(0)).ok()?;
        let at =
            later(self.zone.instant(self.wall.checked_add(SignedDuration::from_hours(days)).ok()?)?, hours);
        Some(Self {
            at,
            wall: self.zone.wall(at),
            zone: self.zone.clone(),
            is_date: self.is_date && hours.is_zero(),
        })
    }

    pub fn wall_in(&self, zone: &Zone) -> DateTime {
        if self.is_date || self.zone == *zone { self.wall } else { zone.wall(self.at) }
    }

    pub fn to_property(&self, name: &str) -> Property {
        match self.zone.name() {
            _ if self.is_date => {
                Property::new(name, self.wall.strftime("%Y%m%d").to_string()).with("VALUE", "DATE")
            }
            zone if zone.contains('/') => {
                Property::new(name, self.wall.strftime("%Y%m%dT%H%M%S").to_string()).with("TZID", zone)
            }
            _ => Property::new(name, utc_text(self.at)),
        }
    }
}

/// Reads the times of one calendar.
pub struct Times<'a> {
    clock: &'a Clock,
    /// For dates and floating times.
    local: &'a Zone,
    defined: HashMap<String, Zone>,
}

impl<'a> Times<'a> {
    pub fn of(calendar: &Component, clock: &'a Clock, local: &'a Zone) -> Self {
        let definitions = calendar.children.iter().filter(|child| child.name == "VTIMEZONE");
        let defined = definitions.filter_map(|definition| {
            let name = definition.text("TZID")?;
            let located = || named(&definition.text("X-LIC-LOCATION")?, clock);
            let zone = named(&name, clock).or_else(located).or_else(|| alike(definition, clock, local))?;
            Some((name, zone))
        });
        Self { clock, local, defined: defined.collect() }
    }

    pub fn one(&self, component: &Component, name: &str) -> Parsed<Option<Moment>> {
        Ok(component
            .get(name)
            .map(|property| self.all(property))
            .transpose()?
            .and_then(|all| all.into_iter().next()))
    }

    pub fn all(&self, property: &Property) -> Parsed<Vec<Moment>> {
        let read = |value: &str| {
            // Of a period, its start.
            let value = value.split('/').next().unwrap_or_default().trim();
            let is_date = !value.contains(['T', 't']);
            let zone = match property.parameter("TZID") {
                _ if is_date => Some(self.local.clone()),
                _ if value.ends_with(['Z', 'z']) => self.clock.zones.find("UTC"),
                Some(name) => self.defined.get(name).cloned().or_else(|| named(name, self.clock)),
                None => Some(self.local.clone()),
            };
            let unknown =
                || format!("in the unknown zone {}", quote(property.parameter("TZID").unwrap_or_default()));
            let zone = zone.ok_or_else(unknown)?;
            let moment = wall_in(value).and_then(|wall| Moment::new(wall, &zone, is_date));
            moment.ok_or_else(|| format!("with a {} that is no date", property.name))
        };
        property.value.split(',').filter(|value| !value.trim().is_empty()).map(read).collect()
    }
}

/// An IANA name, one behind a vendor's prefix, or Windows' name.
fn named(name: &str, clock: &Clock) -> Option<Zone> {
    let name = name.trim();
    let endings = name.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
    let windows = name.parse::<WindowsTimezone>().ok().map(WindowsTimezone::tzdb_id);
    windows.into_iter().chain([name]).chain(endings).find_map(|name| clock.zones.find(name))
}

/// A zone that keeps the offsets of `definition` around each change of the coming year.
fn alike(definition: &Component, clock: &Clock, local: &Zone) -> Option<Zone> {
    let offset = |part: &Component, name: &str| {
        jiff::fmt::strtime::parse("%z", part.get(name)?.value.trim()).ok()?.offset()
    };
    let (utc, today) = (Zone::fixed(Offset::UTC), clock.today().to_datetime(Time::MIN));
    let mut samples: Vec<(Timestamp, Offset)> = Vec::new();
    for part in &definition.children {
        let Some(rule) = part.get("RRULE").and_then(|rule| Rrule::parse(&rule.value).ok()) else { continue };
        let (before, after) = (offset(part, "TZOFFSETFROM")?, offset(part, "TZOFFSETTO")?);
        if let Some(change) = rule.instances(wall_in(&part.get("DTSTART")?.value)?, today, &utc).next() {
            samples.push((before.to_timestamp(change.saturating_sub(1.day())).ok()?, before));
            samples.push((after.to_timestamp(change.saturating_add(1.day())).ok()?, after));
        }
    }
    if samples.is_empty() {
        let latest = definition.children.iter().max_by_key(|part| part.text("DTSTART"))?;
        let fixed = offset(latest, "TZOFFSETTO")?;
        samples =
            [0, 182].map(|days| (later(clock.now, SignedDuration::from_hours(24 * days)), fixed)).into();
    }
    let others = jiff::tz::db().available().filter(|name| name.as_str().contains('/'));
    let mut candidates =
        [local.clone()].into_iter().chain(others.filter_map(|name| clock.zones.find(name.as_str())));
    candidates.find(|zone| samples.iter().all(|&(at, offset)| zone.wall(at) == offset.to_datetime(at)))
}
