//! The parts of a tickler in words: its name, its rule and its nag.

use jiff::civil::{Date, Weekday};

use crate::model::{Label, Origin, Tickler, short_id};
use crate::recur::{Frequency, Pattern, Series, WORKDAYS, weekday_code};
use crate::support::text::{one_line, quote, shell_word};
use crate::time::{Clock, Zone};

/// Names a tickler within a sentence: `"Pay rent" (407b66c5)`.
pub fn name(label: &Label) -> String {
    format!(
        "{} ({})",
        quote(&label.title),
        one_line(short_id(&label.id))
    )
}

/// Like [`name`], with the whole id.
pub fn name_with_whole_id(label: &Label) -> String {
    format!("{} ({})", quote(&label.title), one_line(&label.id))
}

/// Returns an id as the last word of a command that we suggest. An id from another program can be
/// any text, so it is given whole and quoted.
pub fn id_argument(id: &str) -> String {
    if uuid::Uuid::try_parse(id).is_ok() && !id.starts_with(['{', 'u']) {
        return short_id(id).to_owned();
    }
    let end_of_flags = if id.starts_with('-') { "-- " } else { "" };
    format!("{end_of_flags}{}", shell_word(&one_line(id)))
}

/// Returns the command that resumes the conversation which made a tickler.
pub fn resume_command(origin: &Origin) -> String {
    format!(
        "cd {} && claude --resume {}",
        shell_word(&origin.cwd),
        shell_word(&origin.session)
    )
}

/// Shows the slot of an occurrence that a lead makes come due before it.
pub fn slot_after_lead(tickler: &Tickler, clock: &Clock) -> Option<String> {
    Some(clock.local.show(tickler.slot_time_after_lead()?))
}

/// Describes a nag: `every 1d, fired 2 of 5`.
pub fn nag_state(tickler: &Tickler) -> Option<String> {
    let nag = tickler.nag.as_ref()?;
    let mut text = format!(
        "every {}, fired {}",
        nag.every.as_typed(),
        tickler.fires.nag_count
    );
    if let Some(max) = nag.max {
        text += &format!(" of {max}");
    }
    if tickler.is_exhausted() {
        text += ", nag-exhausted";
    }
    Some(text)
}

/// Describes a series: `↻ weekly SU 07:00 America/Phoenix`. The zone is left out if it is
/// `assumed_zone`.
pub fn rule(series: &Series, assumed_zone: Option<&Zone>) -> String {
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
    if rule.pattern != Pattern::Hourly {
        text += &format!(" {}", series.start.strftime("%H:%M"));
    }
    if assumed_zone != Some(&rule.zone) {
        text += &format!(" {}", rule.zone.name());
    }
    if let Some(ends) = series.ends {
        text += &format!(" until {}", ends.strftime("%a %Y-%m-%d"));
    }
    if let Some(lead) = &rule.lead {
        text += &format!(", {} ahead", lead.as_typed());
    }
    if series.auto_advance {
        text += ", auto-advance";
    }
    text
}

/// `weekly`, `every 2 months`.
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

/// `weekly MO,WE`, `every 2 months 15`.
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
