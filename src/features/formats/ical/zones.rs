//! Finding the IANA zone for a calendar's name or definition of one.

use jiff::civil::Time;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp, ToSpan};
use windows_timezones::WindowsTimezone;

use super::component::Component;
use crate::recur::Rrule;
use crate::time::{Clock, Zone, saturating_add};

const HALF_A_YEAR: SignedDuration = SignedDuration::from_hours(182 * 24);

/// Looks up an IANA name, one behind a vendor's prefix, or a name that Windows uses.
pub fn by_name(name: &str, clock: &Clock) -> Option<Zone> {
    let name = name.trim();
    let windows_name = name
        .parse::<WindowsTimezone>()
        .ok()
        .map(WindowsTimezone::tzdb_id);
    let endings = name.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
    windows_name
        .into_iter()
        .chain([name])
        .chain(endings)
        .find_map(|name| clock.zones.find(name))
}

/// Finds the zone that a `VTIMEZONE` stands for: by its names, or else by its offsets, for which
/// `preferred` is tried first.
pub fn by_definition(definition: &Component, preferred: &Zone, clock: &Clock) -> Option<Zone> {
    let named = ["TZID", "X-LIC-LOCATION"]
        .iter()
        .find_map(|property| by_name(&definition.text(property)?, clock));
    if named.is_some() {
        return named;
    }
    let samples = sample_offsets(definition, clock)?;
    let others = jiff::tz::db()
        .available()
        .filter(|name| name.as_str().contains('/'))
        .filter_map(|name| clock.zones.find(name.as_str()));
    std::iter::once(preferred.clone())
        .chain(others)
        .find(|zone| {
            samples
                .iter()
                .all(|&(at, offset)| zone.wall(at) == offset.to_datetime(at))
        })
}

/// Returns the offsets that `definition` has on the days around each of its next changes. If it has
/// none, it returns its offset now and in half a year.
fn sample_offsets(definition: &Component, clock: &Clock) -> Option<Vec<(Timestamp, Offset)>> {
    let today = clock.today().to_datetime(Time::MIN);
    let mut samples = Vec::new();
    for period in &definition.children {
        let Some(rule) = period
            .get("RRULE")
            .and_then(|rule| Rrule::parse(&rule.value).ok())
        else {
            continue;
        };
        let before = offset(period, "TZOFFSETFROM")?;
        let after = offset(period, "TZOFFSETTO")?;
        let start = period
            .get("DTSTART")?
            .value
            .trim()
            .trim_end_matches(['Z', 'z'])
            .parse()
            .ok()?;
        if let Some(change) = rule
            .instances(start, today, &Zone::fixed(Offset::UTC))
            .next()
        {
            samples.push((
                before.to_timestamp(change.saturating_sub(1.day())).ok()?,
                before,
            ));
            samples.push((
                after.to_timestamp(change.saturating_add(1.day())).ok()?,
                after,
            ));
        }
    }
    if samples.is_empty() {
        let latest = definition
            .children
            .iter()
            .max_by_key(|period| period.text("DTSTART"))?;
        let fixed = offset(latest, "TZOFFSETTO")?;
        samples = vec![
            (clock.now, fixed),
            (saturating_add(clock.now, HALF_A_YEAR), fixed),
        ];
    }
    Some(samples)
}

fn offset(period: &Component, name: &str) -> Option<Offset> {
    jiff::fmt::strtime::parse("%z", period.get(name)?.value.trim())
        .ok()?
        .offset()
}
