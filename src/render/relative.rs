//! Times such as "in 3 days".

use jiff::Timestamp;

use crate::model::{Due, SOMEDAY, Tickler};
use crate::time::Clock;

/// Says how far the tickler's due is from now. An all-day tickler is not hours late on its own day.
pub fn relative_due(tickler: &Tickler, clock: &Clock) -> String {
    let Due::At(due) = tickler.timing.shown_due(clock) else {
        return SOMEDAY.to_owned();
    };
    match tickler.timing.whole_day(clock) {
        Some(day) if day == clock.today() => "today".to_owned(),
        Some(day) if clock.today().tomorrow().ok() == Some(day) => "tomorrow".to_owned(),
        _ => relative(due, clock),
    }
}

/// Says how far `at` is from now. From half a day on it counts calendar days, as people do: on
/// Friday night, Sunday morning is in 2 days.
pub fn relative(at: Timestamp, clock: &Clock) -> String {
    let minutes = (at.duration_since(clock.now).as_secs().abs() + 30) / 60;
    let days = clock
        .today()
        .duration_until(clock.local.wall(at).date())
        .as_hours()
        .abs()
        / 24;
    let is_ahead = at > clock.now;
    let (count, unit) = match (minutes, days) {
        (0, _) if !is_ahead => return "now".to_owned(),
        // Exactly 60 minutes reads better as "1 hour".
        (..60 | 61..100, _) => (minutes.max(1), "min"),
        (..720, _) | (_, 0) => ((minutes + 30) / 60, "hour"),
        (_, 1) => return if is_ahead { "tomorrow" } else { "yesterday" }.to_owned(),
        (_, ..21) => (days, "day"),
        (_, ..63) => ((days + 3) / 7, "week"),
        (_, ..700) => ((days * 12 + 182) / 365, "month"),
        _ => ((days + 182) / 365, "year"),
    };
    let plural = if count == 1 || unit == "min" { "" } else { "s" };
    if is_ahead {
        format!("in {count} {unit}{plural}")
    } else {
        format!("{count} {unit}{plural} ago")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{NOW, at, clock};

    #[test]
    fn the_unit_grows_with_the_distance() {
        for (due, words) in [
            ("2026-12-25T11:59:45Z", "now"),
            ("2026-12-25T12:00:05Z", "in 1 min"),
            ("2026-12-25T11:15Z", "45 min ago"),
            ("2026-12-25T13:00Z", "in 1 hour"),
            ("2026-12-25T13:30Z", "in 90 min"),
            ("2026-12-25T23:00Z", "in 11 hours"),
            ("2026-12-26T09:00Z", "tomorrow"),
            ("2026-12-24T09:00Z", "yesterday"),
            ("2026-12-28T01:00Z", "in 3 days"),
            ("2027-01-22T12:00Z", "in 4 weeks"),
            ("2026-04-01T12:00Z", "9 months ago"),
            ("2030-01-01T09:00Z", "in 3 years"),
        ] {
            assert_eq!(relative(at(due), &clock(NOW, "UTC")), words);
        }
    }
}
