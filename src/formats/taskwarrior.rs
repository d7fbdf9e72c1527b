//! What Taskwarrior's `task export` prints, as an array or as lines.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::civil::Time;
use serde::Deserialize;

use super::{Format, Incoming, Source, Tallies, UNDATED, id_for, title_of};
use crate::model::tickler::Tickler;
use crate::recur::{PatternSpec, Rule, Series};
use crate::support::error::Parsed;
use crate::support::json::check_depth;
use crate::support::text::quote;
use crate::time::{Precision, Stamp, When, Zone, parse_instant};

pub const FORMAT: Format = Format { name: "taskwarrior", recognises, read, write: None };

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    uuid: String,
    description: String,
    status: String,
    entry: Option<String>,
    modified: Option<String>,
    end: Option<String>,
    due: Option<String>,
    scheduled: Option<String>,
    wait: Option<String>,
    until: Option<String>,
    recur: Option<String>,
    parent: Option<String>,
    project: Option<String>,
    tags: Vec<String>,
    annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    entry: Option<String>,
    description: String,
}

fn recognises(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Marks {
        uuid: Option<String>,
        description: Option<String>,
        title: Option<String>,
        /// A store's list is no `()`, which ends the look before all of it is read.
        #[serde(default, rename = "ticklers")]
        _store: (),
    }
    let text = text.trim_start().trim_start_matches('[');
    let first = serde_json::Deserializer::from_str(text).into_iter::<Marks>().next();
    first.is_some_and(|it| {
        it.is_ok_and(|it| it.uuid.is_some() && it.description.is_some() && it.title.is_none())
    })
}

fn tasks_in(text: &str) -> Parsed<Vec<Task>> {
    check_depth(text.as_bytes())?;
    let problem = |error: serde_json::Error| format!("it is not a whole export of Taskwarrior's: {error}");
    if text.trim_start().starts_with('[') {
        return serde_json::from_str(text).map_err(problem);
    }
    let lines: Vec<&str> = text.lines().map(|line| line.trim_end().trim_end_matches(',')).collect();
    serde_json::Deserializer::from_str(&lines.join("\n"))
        .into_iter()
        .map(|task| task.map_err(problem))
        .collect()
}

fn instant(text: &Option<String>) -> Option<Timestamp> {
    parse_instant(text.as_deref()?)
}

impl Task {
    fn is_open(&self) -> bool {
        matches!(self.status.as_str(), "pending" | "waiting" | "")
    }

    fn due(&self) -> Parsed<Option<Timestamp>> {
        let given = [&self.due, &self.scheduled, &self.wait].into_iter().find(|it| it.is_some());
        given
            .map(|text| instant(text).ok_or_else(|| "with a date that cannot be read".to_owned()))
            .transpose()
    }
}

fn read(text: &str, source: &Source) -> Parsed<Incoming> {
    let (tasks, mut ticklers, mut tallies) = (tasks_in(text)?, Vec::new(), Tallies::default());
    // An export of pending tasks has the children without their parents.
    let mut families: HashMap<&str, Vec<&Task>> = HashMap::new();
    for task in &tasks {
        families.entry(task.parent.as_deref().unwrap_or(&task.uuid)).or_default().push(task);
    }
    for task in &tasks {
        let family = task.parent.as_deref().unwrap_or(&task.uuid);
        let read = match task.status.as_str() {
            "deleted" => Err("deleted tasks".to_owned()),
            _ if task.recur.is_none() || !(task.is_open() || task.status == "recurring") => {
                one_off(task, source)
            }
            _ => match families.remove(family) {
                Some(members) => series(family, &members, source),
                None => continue,
            },
        };
        match read {
            Ok(tickler) => ticklers.push(tickler),
            Err(cause) => tallies.leave_out(cause),
        }
    }
    Ok(tallies.into_incoming(ticklers))
}

fn one_off(task: &Task, source: &Source) -> Parsed<Tickler> {
    let undated = source.undated.as_ref();
    let (due, all_day) = match task.due()? {
        Some(due) => (due, source.zone.wall(due).time() == Time::MIN),
        None => undated.map(|when| (when.at, when.precision == Precision::Day)).ok_or(UNDATED)?,
    };
    let mut tickler = Tickler {
        tags: task.tags.clone(),
        project: task.project.as_deref().map(Into::into),
        creator: "taskwarrior".to_owned(),
        created_at: instant(&task.entry).map(|at| Stamp::of(at.min(source.clock.now))),
        updated_at: instant(&task.modified).map(Stamp::of),
        all_day,
        ..Tickler::new(id_for(&task.uuid), title_of(Some(task.description.clone())), due)
    };
    for annotation in &task.annotations {
        tickler.add_note(instant(&annotation.entry).unwrap_or(due), &annotation.description);
    }
    if task.status == "completed" {
        tickler.finish(instant(&task.end).unwrap_or(due));
    }
    Ok(tickler)
}

/// One series for a parent and its children, from the first child that is still open.
fn series(family: &str, members: &[&Task], source: &Source) -> Parsed<Tickler> {
    let (parent, children) =
        (members.iter().find(|it| it.parent.is_none()), members.iter().filter(|it| it.parent.is_some()));
    let open = children.clone().filter(|it| it.is_open()).min_by_key(|it| instant(&it.due));
    let (Some(first), Some(shown)) = (parent.or(open), open.or(parent)) else {
        return Err(UNDATED.to_owned());
    };
    let mut tickler = Tickler { id: id_for(family), ..one_off(shown, source)? };
    if parent.is_some_and(|parent| parent.status != "recurring") {
        return Ok(tickler);
    }
    let period = first.recur.as_deref().unwrap_or_default();
    let rule = rule(period, &source.zone).ok_or_else(|| format!("with the period {}", quote(period)))?;
    let start = When::exactly(first.due()?.ok_or(UNDATED)?, &source.zone);
    let (mut series, first_slot) = Series::begin(rule, &start).ok_or("with a date out of range")?;
    series.ends = instant(&first.until).map(|until| source.zone.wall(until).date());
    // Taskwarrior counts in UTC, so its children drift by an hour against the wall.
    let slack = jiff::SignedDuration::from_mins(if period.contains(['h', 'H']) && !period.contains("th") {
        0
    } else {
        90
    });
    let slot_of = |child: &Task| Some(series.slot_before(crate::time::later(instant(&child.due)?, slack)));
    let slot = match (open, children.max_by_key(|it| instant(&it.due))) {
        (Some(open), _) => slot_of(open),
        (None, Some(last)) => slot_of(last).and_then(|slot| series.next_slot(slot, Timestamp::MIN)),
        (None, None) => Some(first_slot),
    };
    let slot = slot.filter(|&slot| series.lasts_to(slot)).ok_or("series that have ended")?;
    let due = series.due_of(slot).ok_or("with a date out of range")?;
    if open.is_none() || due.duration_until(tickler.due).abs() <= slack {
        tickler.due = due;
    }
    tickler.all_day = series.start.time() == Time::MIN;
    tickler.start_series(series, slot);
    Ok(tickler)
}

/// Taskwarrior's own reading: `1m` is a month, and `1mo` is 30 days.
fn rule(period: &str, zone: &Zone) -> Option<Rule> {
    let period = period.trim().to_ascii_lowercase();
    let iso = period.strip_prefix("pt").filter(|it| it.ends_with('h')).or_else(|| period.strip_prefix('p'));
    let text = iso.unwrap_or(&period);
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let (freq, factor) = match unit.trim() {
        "h" | "hr" | "hrs" | "hour" | "hours" | "hourly" => ("hourly", 1),
        "d" | "day" | "days" | "daily" => ("daily", 1),
        "weekdays" => ("weekdays", 1),
        "w" | "wk" | "wks" | "week" | "weeks" | "weekly" | "sennight" => ("weekly", 1),
        "biweekly" | "fortnight" => ("weekly", 2),
        "mo" | "mos" | "mth" | "mths" | "month" | "months" if !count.is_empty() => ("daily", 30),
        "m" | "month" | "monthly" => ("monthly", 1),
        "bimonthly" => ("monthly", 2),
        "q" | "qtr" | "qtrs" | "quarter" | "quarters" | "quarterly" => ("monthly", 3),
        "semiannual" => ("monthly", 6),
        "y" | "yr" | "yrs" | "year" | "years" | "yearly" | "annual" => ("yearly", 1),
        "biannual" | "biyearly" => ("yearly", 2),
        _ => return None,
    };
    let count: i64 = if count.is_empty() { 1 } else { count.parse().ok()? };
    Rule::new(
        PatternSpec::from_shorthand(freq).ok()?.parse().ok()?,
        Some(count.checked_mul(factor)?),
        zone.clone(),
    )
    .ok()
}
