//! RFC 5545's recurrence rules. They are expanded in wall time, so that an instance in a skipped hour
//! moves forward like any of ours, where the crate would drop it.

use ical::recur::expand::IcalRecurExpand;
use ical::recur::{IcalRecurDateTime, IcalRecurFreq, IcalRecurRule};
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use crate::support::error::Parsed;
use crate::support::text::quote;
use crate::time::Zone;

const LONGEST: usize = 1000;
/// A counted rule is walked from its start.
const MOST_COUNTED: u32 = 100_000;
const PARTS: [&str; 16] = [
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

#[derive(Clone, Debug)]
pub struct Rrule {
    text: String,
    rule: IcalRecurRule,
}

impl PartialEq for Rrule {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Rrule {
    pub fn parse(given: &str) -> Parsed<Self> {
        let text: String = given.split_whitespace().collect::<String>().to_ascii_uppercase();
        let text = text.strip_prefix("RRULE:").unwrap_or(&text).trim_end_matches(';').to_owned();
        let rule = read(&text).map_err(|cause| {
            format!(
                "cannot use {} as an RRULE: {cause}. One that works is FREQ=WEEKLY;BYDAY=MO,TH",
                quote(given)
            )
        })?;
        Ok(Self { text, rule })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same rule for a series that begins again at its instance `from`.
    pub fn text_from(&self, start: DateTime, from: DateTime, zone: &Zone) -> String {
        let restate = |part: &str| match self.rule.count.filter(|_| part.starts_with("COUNT=")) {
            Some(_) => format!("COUNT={}", self.instances(start, from, zone).count().max(1)),
            None => part.to_owned(),
        };
        self.text.split(';').map(restate).collect::<Vec<_>>().join(";")
    }

    /// The wall times from `from` on, for a series that began at `start`.
    pub fn instances(
        &self,
        start: DateTime,
        from: DateTime,
        zone: &Zone,
    ) -> impl Iterator<Item = DateTime> + use<> {
        let last = self.last(zone);
        let mut walk = IcalRecurExpand::new(
            IcalRecurRule { until: last.map(theirs), ..self.rule.clone() },
            theirs(start),
        );
        walk.skip_to(theirs(from));
        walk.map_while(ours)
    }

    /// `UNTIL` as a wall time. A date includes its whole day.
    fn last(&self, zone: &Zone) -> Option<DateTime> {
        let until = ours(self.rule.until?)?;
        let written = self.text.split(';').find_map(|part| part.strip_prefix("UNTIL="))?;
        Some(match written.len() {
            8 => until.date().to_datetime(Time::MAX),
            15 => until,
            _ => zone.wall(Offset::UTC.to_timestamp(until).ok()?),
        })
    }
}

fn read(text: &str) -> Parsed<IcalRecurRule> {
    if text.len() > LONGEST {
        return Err(format!("it is longer than {LONGEST} characters"));
    }
    // The crate passes over a misspelt part, which would give dates that nobody asked for.
    let mut seen = Vec::new();
    for part in text.split(';').filter(|part| !part.is_empty() && !part.starts_with("X-")) {
        match part.split_once('=') {
            Some((name, _)) if seen.contains(&name) => return Err(format!("it gives {name} twice")),
            Some((name, _)) if PARTS.contains(&name) => seen.push(name),
            _ => return Err(format!("{} is no part of one", quote(part))),
        }
    }
    let rule = IcalRecurRule::parse(text).map_err(|error| error.to_string())?;
    if matches!(rule.freq, IcalRecurFreq::Secondly | IcalRecurFreq::Minutely) || rule.by_second.len() > 1 {
        return Err("a series goes by hours at the finest; for minutes, use a nag".to_owned());
    }
    if rule.scale.as_deref().is_some_and(|scale| scale != "GREGORIAN") {
        return Err("only the Gregorian calendar is known".to_owned());
    }
    if rule.count > Some(MOST_COUNTED) {
        return Err(format!("COUNT is over {MOST_COUNTED}; leave it out"));
    }
    Ok(rule)
}

fn theirs(wall: DateTime) -> IcalRecurDateTime {
    let [month, day, hour, minute, second] =
        [wall.month(), wall.day(), wall.hour(), wall.minute(), wall.second()].map(i8::unsigned_abs);
    IcalRecurDateTime { year: wall.year().into(), month, day, hour, minute, second }
}

fn ours(wall: IcalRecurDateTime) -> Option<DateTime> {
    let [month, day, hour, minute, second] =
        [wall.month, wall.day, wall.hour, wall.minute, wall.second.min(59)].map(u8::cast_signed);
    DateTime::new(wall.year.try_into().ok()?, month, day, hour, minute, second, 0).ok()
}
