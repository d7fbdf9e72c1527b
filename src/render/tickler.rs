//! The parts of a tickler in words: its name, its rule and its nag.

use jiff::civil::{Date, Weekday};

use super::repeat;
use crate::model::{Origin, Pause, Tickler};
use crate::recur::{Frequency, OnMiss, Pattern, Series, WORKDAYS, weekday_code};
use crate::time::{Clock, DATE_FORMAT, Zone};
use crate::util::text::shell_word;

/// Returns the command that resumes the conversation which made a tickler.
pub fn resume_command(origin: &Origin) -> String {
    format!(
        "cd {} && {} {}",
        shell_word(&origin.cwd),
        if origin.is_codex {
            "codex resume"
        } else {
            "claude --resume"
        },
        shell_word(&origin.session)
    )
}

/// Shows the tickler's due in full: `Tue 2027-01-05 09:00 Europe/Berlin`, or `someday`.
pub fn due(tickler: &Tickler, clock: &Clock) -> String {
    tickler.timing.shown_due(clock).show(&clock.local)
}

/// Like [`due`], with no time of day for an all-day tickler.
pub fn due_for_person(tickler: &Tickler, clock: &Clock) -> String {
    match tickler.timing.whole_day(clock) {
        Some(day) => day.strftime(DATE_FORMAT).to_string(),
        None => due(tickler, clock),
    }
}

/// Describes a pause: `from Sat 2027-02-06 until Mon 2027-02-15`.
pub fn pause(pause: Pause, clock: &Clock) -> String {
    let until = pause.until.map_or_else(
        || "until it is resumed".to_owned(),
        |until| format!("until {}", clock.day_or_time(until)),
    );
    if pause.from <= clock.now {
        return until;
    }
    format!("from {} {until}", clock.day_or_time(pause.from))
}

/// Says whether the tickler is pending, and if so when it is due: `pending, due Tue 2027-01-05`.
pub fn state(tickler: &Tickler, clock: &Clock) -> String {
    if let Some(outcome) = tickler.progress.state.outcome() {
        return outcome.name().to_owned();
    }
    let pause = tickler
        .next_pause(clock.now)
        .map(|next| format!(", and paused {}", pause(next, clock)));
    format!(
        "pending, due {}{}",
        due_for_person(tickler, clock),
        pause.unwrap_or_default()
    )
}

/// Describes the tickler's condition: `file:/tmp/out, then 3d`.
pub fn condition(tickler: &Tickler) -> Option<String> {
    let wait = tickler.timing.wait.as_ref()?;
    let delay = wait
        .delay
        .as_ref()
        .map(|delay| format!(", then {}", delay.as_typed()));
    Some(format!("{}{}", wait.condition, delay.unwrap_or_default()))
}

/// Names who is reminded, unless that is the agent alone.
pub fn notify(tickler: &Tickler) -> Option<String> {
    let also = if tickler.delivery.is_both() {
        " and agent"
    } else {
        ""
    };
    (!tickler.channel().is_agent()).then(|| format!("{}{also}", tickler.channel()))
}

/// Lists the times of the tickler's heads-ups: `1w, 1d`.
pub fn warn(tickler: &Tickler) -> Option<String> {
    let lengths: Vec<&str> = tickler
        .timing
        .warn
        .iter()
        .map(|length| length.as_typed())
        .collect();
    (!lengths.is_empty()).then(|| lengths.join(", "))
}

/// Shows the slot of an occurrence that a lead makes come due before it.
pub fn slot_after_lead(tickler: &Tickler, clock: &Clock) -> Option<String> {
    Some(clock.local.show(tickler.timing.slot_time_after_lead()?))
}

/// Describes a nag: `every 1d, fired 2 of 5`.
pub fn nag_state(tickler: &Tickler) -> Option<String> {
    let nag = tickler.delivery.nag()?;
    let mut text = format!(
        "every {}, fired {}",
        nag.every.as_typed(),
        tickler.progress.fires.nag_count
    );
    if let Some(max) = nag.max {
        text += &format!(" of {max}");
    }
    if tickler.is_exhausted() {
        text += ", nag-exhausted";
    }
    Some(text)
}

/// Describes the tickler's series in whole words: `↻ every week on Sunday at 07:00, catch-up`.
pub fn rule_for_person(tickler: &Tickler, clock: &Clock) -> Option<String> {
    Some(format!(
        "↻ {}{}",
        repeat::repeats_for_person(tickler, clock)?,
        series_options(tickler.series()?)
    ))
}

/// Describes a series for a program: `↻ weekly SU 07:00 America/Phoenix`.
pub fn rule(series: &Series) -> String {
    describe_series(series, None, true)
}

/// Like [`rule`], without the local zone, or the time of day of a series of whole days.
pub fn rule_in_brief(tickler: &Tickler, clock: &Clock) -> Option<String> {
    let occurrence = tickler.occurrence()?;
    Some(describe_series(
        occurrence.series(),
        Some(&clock.local),
        !occurrence.is_in_all_day_series(),
    ))
}

fn describe_series(series: &Series, assumed_zone: Option<&Zone>, with_hour: bool) -> String {
    let rule = &series.rule;
    let mut text = if rule.after_done {
        format!(
            "↻ {} after completion",
            cadence(&rule.pattern, rule.interval)
        )
    } else {
        format!(
            "↻ {}",
            pattern(&rule.pattern, rule.interval, series.start.date())
        )
    };
    if with_hour && rule.pattern != Pattern::Hourly {
        text += &format!(" {}", series.start.strftime("%H:%M"));
    }
    if assumed_zone != Some(&rule.zone) {
        text += &format!(" {}", rule.zone.stored_name());
    }
    if let Some(ends) = series.ends {
        text += &format!(" until {}", ends.strftime(DATE_FORMAT));
    }
    text + &series_options(series)
}

fn series_options(series: &Series) -> String {
    let mut text = String::new();
    if let Some(lead) = &series.rule.lead {
        text += &format!(", {} ahead", lead.as_typed());
    }
    if series.on_miss == OnMiss::AutoAdvance {
        text += ", auto-advance";
    }
    if series.on_miss == OnMiss::CatchUp {
        text += ", catch-up";
    }
    text
}

/// Formats a frequency: `weekly`, `every 2 months`.
fn cadence(pattern: &Pattern, interval: i64) -> String {
    let unit = match pattern.frequency() {
        frequency if interval == 1 => return frequency.name().to_owned(),
        Frequency::Hourly => "hours",
        Frequency::Daily | Frequency::Rrule => "days",
        Frequency::Weekly | Frequency::Weekdays => "weeks",
        Frequency::Monthly => "months",
        Frequency::Yearly => "years",
    };
    format!("every {interval} {unit}")
}

/// Formats a pattern: `weekly MO,WE`, `every 2 months 15`.
fn pattern(pattern: &Pattern, interval: i64, start: Date) -> String {
    let days = match pattern {
        Pattern::Hourly | Pattern::Daily => return cadence(pattern, interval),
        Pattern::Rrule(rule) => return rule.text().to_owned(),
        Pattern::Weekly(weekdays) if interval == 1 && *weekdays == WORKDAYS => {
            return "weekdays".to_owned();
        }
        Pattern::Weekly(weekdays) if weekdays.is_empty() => codes(&[start.weekday()]),
        Pattern::Weekly(weekdays) => codes(weekdays),
        Pattern::Monthly(day) => match day.unwrap_or(start.day()) {
            31 => "31/last".to_owned(),
            day => day.to_string(),
        },
        Pattern::MonthlyNth { nth, weekdays } => format!("{nth}{}", codes(weekdays)),
        Pattern::Yearly => start.strftime("%b %-d").to_string(),
    };
    format!("{} {days}", cadence(pattern, interval))
}

fn codes(weekdays: &[Weekday]) -> String {
    weekdays
        .iter()
        .map(|&weekday| weekday_code(weekday))
        .collect::<Vec<_>>()
        .join(",")
}
