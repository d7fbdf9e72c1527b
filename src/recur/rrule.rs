//! The recurrence rules of RFC 5545.
//!
//! They are expanded in wall time, so that an instance in a skipped hour moves forward like any
//! other slot. The calendar library would drop it.

use ical::recur::expand::IcalRecurExpand;
use ical::recur::{IcalRecurDateTime, IcalRecurFreq, IcalRecurRule};
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use super::error::{RruleError, RuleError};
use crate::time::Zone;

/// The longest text of a rule.
pub const MAX_RRULE_CHARS: usize = 1000;

/// The largest `COUNT`. A rule that has one must be walked from its start.
pub const MAX_RRULE_COUNT: u32 = 100_000;

/// Our own part. It says that a day needs to match `BYDAY` or `BYMONTHDAY`, and not both, as in
/// cron.
pub(super) const EITHER_DAY: &str = "X-EITHER-DAY";
/// Our own part: the number of days on, the number of days off, and perhaps how many of those had
/// passed at the start.
pub const CYCLE: &str = "X-CYCLE";

const PART_NAMES: [&str; 16] = [
    "FREQ",
    "UNTIL",
    "COUNT",
    "INTERVAL",
    "BYSECOND",
    "BYMINUTE",
    "BYHOUR",
    "BYDAY",
    "BYMONTHDAY",
    "BYYEARDAY",
    "BYWEEKNO",
    "BYMONTH",
    "BYSETPOS",
    "WKST",
    "RSCALE",
    "SKIP",
];

/// A checked rule. Two rules are equal if their texts are.
#[derive(Clone, Debug)]
pub struct Rrule {
    text: String,
    rule: IcalRecurRule,
    cycle: Option<DayCycle>,
}

/// The value of the [`CYCLE`] part.
#[derive(Clone, Copy, Debug)]
struct DayCycle {
    days_on: i64,
    days_off: i64,
    days_passed: i64,
}

impl DayCycle {
    fn parse(text: &str) -> Option<Self> {
        let numbers: Option<Vec<u16>> = text.split(',').map(|number| number.parse().ok()).collect();
        let (days_on, days_off, days_passed) = match numbers?[..] {
            [on @ 1..=u16::MAX, off] => (on, off, 0),
            [on @ 1..=u16::MAX, off, passed] => (on, off, passed),
            _ => return None,
        };
        Some(Self {
            days_on: days_on.into(),
            days_off: days_off.into(),
            days_passed: days_passed.into(),
        })
    }

    /// Returns how many days of its cycle have passed at `wall`, in a series that began at `start`.
    fn position(self, start: DateTime, wall: DateTime) -> i64 {
        let days = start.date().duration_until(wall.date()).as_hours() / 24;
        (self.days_passed + days).rem_euclid(self.days_on + self.days_off)
    }
}

impl PartialEq for Rrule {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Rrule {
    /// Reads a rule in any letter case, with or without `RRULE:` before it.
    pub fn parse(given: &str) -> Result<Self, RuleError> {
        let upper = given
            .split_whitespace()
            .collect::<String>()
            .to_ascii_uppercase();
        let text = upper
            .strip_prefix("RRULE:")
            .unwrap_or(&upper)
            .trim_end_matches(';');
        let refuse = |error| RuleError::Rrule {
            text: given.to_owned(),
            error,
        };
        let rule = parse_and_check(text).map_err(refuse)?;
        let cycle = value_of(text, CYCLE)
            .map(|value| {
                DayCycle::parse(value)
                    .ok_or_else(|| refuse(RruleError::UnknownPart(format!("{CYCLE}={value}"))))
            })
            .transpose()?;
        Ok(Self {
            text: text.to_owned(),
            rule,
            cycle,
        })
    }

    /// Returns the rule in upper case, without `RRULE:`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the values of a part, such as `MO` and `WE` for `BYDAY`.
    pub fn values(&self, name: &str) -> Vec<&str> {
        value_of(&self.text, name).map_or_else(Vec::new, |values| values.split(',').collect())
    }

    /// Whether the rule falls in every hour that passes, and so twice in one that the clocks
    /// repeat.
    pub fn falls_in_every_hour(&self) -> bool {
        let is_within_hours = matches!(
            self.rule.freq,
            IcalRecurFreq::Minutely | IcalRecurFreq::Hourly
        );
        let has_short_period = matches!(
            (self.rule.freq, self.rule.interval),
            (IcalRecurFreq::Minutely, ..=60) | (_, 1)
        );
        self.rule.count.is_none()
            && (self.rule.by_hour.len() == 24
                || (is_within_hours && has_short_period && self.rule.by_hour.is_empty()))
    }

    /// Returns the rule for a series that began at `start` and begins again at its instance `from`.
    /// Only a `COUNT` and the place in a cycle change.
    pub fn text_from(&self, start: DateTime, from: DateTime, zone: &Zone) -> String {
        let parts = self.text.split(';').map(|part| {
            if part.starts_with("COUNT=") {
                format!("COUNT={}", self.instances(start, from, zone).count().max(1))
            } else if let Some(cycle) = self.cycle.filter(|_| part.starts_with(CYCLE)) {
                format!(
                    "{CYCLE}={},{},{}",
                    cycle.days_on,
                    cycle.days_off,
                    cycle.position(start, from)
                )
            } else {
                part.to_owned()
            }
        });
        parts.collect::<Vec<_>>().join(";")
    }

    /// Iterates over the wall times from `from` on, for a series that began at `start`.
    pub fn instances(
        &self,
        start: DateTime,
        from: DateTime,
        zone: &Zone,
    ) -> impl Iterator<Item = DateTime> + use<> {
        let rule = IcalRecurRule {
            until: self.until(zone).map(to_ical),
            ..self.rule.clone()
        };
        let expand = |rule: IcalRecurRule| {
            let mut instances = IcalRecurExpand::new(rule, to_ical(start));
            instances.skip_to(to_ical(from));
            instances.map_while(from_ical).peekable()
        };
        let mut sources = if self.values(EITHER_DAY).is_empty() {
            vec![expand(rule)]
        } else {
            let by_weekday = IcalRecurRule {
                by_month_day: Vec::new(),
                ..rule.clone()
            };
            let by_month_day = IcalRecurRule {
                by_day: Vec::new(),
                ..rule
            };
            vec![expand(by_weekday), expand(by_month_day)]
        };
        let cycle = self.cycle;
        let is_on = move |wall: &DateTime| {
            cycle.is_none_or(|cycle| cycle.position(start, *wall) < cycle.days_on)
        };
        std::iter::from_fn(move || {
            let next = sources
                .iter_mut()
                .filter_map(|source| source.peek().copied())
                .min()?;
            for source in &mut sources {
                source.next_if_eq(&next);
            }
            Some(next)
        })
        .filter(is_on)
    }

    /// Returns `UNTIL` as a wall time in `zone`. A date includes its whole day.
    pub fn until(&self, zone: &Zone) -> Option<DateTime> {
        let until = from_ical(self.rule.until?)?;
        let written = value_of(&self.text, "UNTIL")?;
        if written.ends_with('Z') {
            Some(zone.wall(Offset::UTC.to_timestamp(until).ok()?))
        } else if written.contains('T') {
            Some(until)
        } else {
            Some(until.date().to_datetime(Time::MAX))
        }
    }
}

fn value_of<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split(';')
        .find_map(|part| part.strip_prefix(name)?.strip_prefix('='))
}

fn parse_and_check(text: &str) -> Result<IcalRecurRule, RruleError> {
    if text.len() > MAX_RRULE_CHARS {
        return Err(RruleError::TooLong);
    }
    // The library ignores a misspelled part, which would give dates that nobody asked for.
    let mut seen = Vec::new();
    for part in text
        .split(';')
        .filter(|part| !part.is_empty() && !part.starts_with("X-"))
    {
        match part.split_once('=') {
            Some((name, _)) if seen.contains(&name) => {
                return Err(RruleError::RepeatedPart(name.to_owned()));
            }
            Some((name, _)) if PART_NAMES.contains(&name) => seen.push(name),
            _ => return Err(RruleError::UnknownPart(part.to_owned())),
        }
    }
    let rule =
        IcalRecurRule::parse(text).map_err(|error| RruleError::Invalid(error.to_string()))?;
    if matches!(rule.freq, IcalRecurFreq::Secondly) || rule.by_second.len() > 1 {
        return Err(RruleError::FinerThanMinutely);
    }
    if rule
        .scale
        .as_deref()
        .is_some_and(|scale| scale != "GREGORIAN")
    {
        return Err(RruleError::NotGregorian);
    }
    if rule.count > Some(MAX_RRULE_COUNT) {
        return Err(RruleError::CountTooLarge);
    }
    Ok(rule)
}

fn to_ical(wall: DateTime) -> IcalRecurDateTime {
    IcalRecurDateTime {
        year: wall.year().into(),
        month: wall.month().unsigned_abs(),
        day: wall.day().unsigned_abs(),
        hour: wall.hour().unsigned_abs(),
        minute: wall.minute().unsigned_abs(),
        second: wall.second().unsigned_abs(),
    }
}

fn from_ical(wall: IcalRecurDateTime) -> Option<DateTime> {
    DateTime::new(
        wall.year.try_into().ok()?,
        wall.month.cast_signed(),
        wall.day.cast_signed(),
        wall.hour.cast_signed(),
        wall.minute.cast_signed(),
        wall.second.min(59).cast_signed(),
        0,
    )
    .ok()
}
