//! The dates and times of a calendar.

use std::collections::HashMap;

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, Timestamp};

use super::component::{Component, Property};
use super::zones;
use crate::features::formats::SkipReason;
use crate::time::{Clock, Zone, saturating_add};

/// How long after its start an exported series is due. Such a task is read as due at its start.
pub const DUE_AFTER_START: SignedDuration = SignedDuration::from_secs(1);

/// A date, or a time in a zone.
#[derive(Clone, Debug)]
pub struct CalendarTime {
    pub at: Timestamp,
    pub wall: DateTime,
    pub zone: Zone,
    pub is_date: bool,
}

impl CalendarTime {
    /// Returns `None` past the year 9999.
    pub fn new(wall: DateTime, zone: &Zone, is_date: bool) -> Option<Self> {
        Some(Self {
            at: zone.instant(wall)?,
            wall,
            zone: zone.clone(),
            is_date,
        })
    }

    /// Adds an iCalendar duration. Its days follow the calendar, and its hours are elapsed time.
    pub fn plus(&self, duration: &str) -> Option<Self> {
        let span: Span = duration.trim().parse().ok()?;
        let days = i64::from(span.get_weeks()) * 7 + i64::from(span.get_days());
        let elapsed = SignedDuration::try_from(span.weeks(0).days(0)).ok()?;
        let wall = self
            .wall
            .checked_add(SignedDuration::from_hours(days.checked_mul(24)?))
            .ok()?;
        let at = saturating_add(self.zone.instant(wall)?, elapsed);
        Some(Self {
            at,
            wall: self.zone.wall(at),
            zone: self.zone.clone(),
            is_date: self.is_date && elapsed.is_zero(),
        })
    }

    /// Returns the wall time in `zone`. A date is the same in every zone.
    pub fn wall_in(&self, zone: &Zone) -> DateTime {
        if self.is_date || self.zone == *zone {
            self.wall
        } else {
            zone.wall(self.at)
        }
    }

    pub fn to_property(&self, name: &str) -> Property {
        let zone = self.zone.name();
        if self.is_date {
            Property::new(name, self.wall.strftime("%Y%m%d").to_string()).with("VALUE", "DATE")
        } else if self.zone.is_floating() {
            Property::new(name, self.wall.strftime("%Y%m%dT%H%M%S").to_string())
        } else if zone.contains('/') {
            Property::new(name, self.wall.strftime("%Y%m%dT%H%M%S").to_string()).with("TZID", zone)
        } else {
            Property::new(name, utc_text(self.at))
        }
    }
}

/// Formats an instant as `20270105T090000Z`.
pub fn utc_text(at: Timestamp) -> String {
    at.strftime("%Y%m%dT%H%M%SZ").to_string()
}

/// Reads the times of one calendar, which may define its own zones.
pub struct TimeReader<'a> {
    clock: &'a Clock,
    /// The zone of dates, and of times that name none.
    default_zone: &'a Zone,
    defined_zones: HashMap<String, Zone>,
}

impl<'a> TimeReader<'a> {
    /// Looks up the zones that `calendar` defines.
    pub fn new(calendar: &Component, clock: &'a Clock, default_zone: &'a Zone) -> Self {
        let defined_zones = calendar
            .children
            .iter()
            .filter(|child| child.name == "VTIMEZONE")
            .filter_map(|definition| {
                Some((
                    definition.text("TZID")?,
                    zones::by_definition(definition, default_zone, clock)?,
                ))
            })
            .collect();
        Self {
            clock,
            default_zone,
            defined_zones,
        }
    }

    /// Reads the first time in the property called `name`, if `component` has one.
    pub fn get(
        &self,
        component: &Component,
        name: &str,
    ) -> Result<Option<CalendarTime>, SkipReason> {
        match component.get(name) {
            Some(property) => Ok(self.list(property)?.into_iter().next()),
            None => Ok(None),
        }
    }

    pub fn list(&self, property: &Property) -> Result<Vec<CalendarTime>, SkipReason> {
        property
            .value
            .split(',')
            .filter(|value| !value.trim().is_empty())
            .map(|value| self.parse(value, property))
            .collect()
    }

    /// Returns the end that an item's `DURATION` gives, counted from its start.
    pub fn end_by_duration(&self, item: &Component) -> Result<Option<CalendarTime>, SkipReason> {
        let start = self.get(item, "DTSTART")?;
        Ok(item
            .get("DURATION")
            .and_then(|duration| start?.plus(&duration.value)))
    }

    /// Returns when a task is due, or when an event starts.
    pub fn date_of(&self, item: &Component) -> Result<Option<CalendarTime>, SkipReason> {
        let end = self.end_by_duration(item)?.filter(|_| item.name == "VTODO");
        let start = self.get(item, "DTSTART")?;
        let is_exported = |due: &CalendarTime| {
            start
                .as_ref()
                .is_some_and(|start| start.at.duration_until(due.at) == DUE_AFTER_START)
        };
        Ok(self
            .get(item, "DUE")?
            .filter(|due| !is_exported(due))
            .or(end)
            .or(start))
    }

    fn parse(&self, value: &str, property: &Property) -> Result<CalendarTime, SkipReason> {
        // A period, which is written `start/end`, stands for its start.
        let value = value.split('/').next().unwrap_or_default().trim();
        let is_date = !value.contains(['T', 't']);
        let zone = match property.parameter("TZID") {
            _ if is_date => self.default_zone.clone(),
            _ if value.ends_with(['Z', 'z']) => Zone::fixed(Offset::UTC),
            Some(name) => self.zone_named(name)?,
            None if *self.default_zone == self.clock.local => self.clock.zones.floating(),
            None => self.default_zone.clone(),
        };
        parse_wall(value)
            .and_then(|wall| CalendarTime::new(wall, &zone, is_date))
            .ok_or_else(|| SkipReason::NotADate(property.name.clone()))
    }

    fn zone_named(&self, name: &str) -> Result<Zone, SkipReason> {
        self.defined_zones
            .get(name)
            .cloned()
            .or_else(|| zones::by_name(name, self.clock))
            .ok_or_else(|| SkipReason::UnknownZone(name.to_owned()))
    }
}

/// Reads `20270105T090000`, or a date alone. Some apps write them with dashes and colons.
pub fn parse_wall(text: &str) -> Option<DateTime> {
    let text = text.trim_end_matches(['Z', 'z']).replace(['-', ':'], "");
    match text.split_at_checked("20270105".len())? {
        (date, "") => date.parse::<Date>().ok().map(DateTime::from),
        (_, time) if time.starts_with('T') => text.parse().ok(),
        _ => None,
    }
}
