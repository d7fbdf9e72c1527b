//! What Taskwarrior's `task export` prints, as an array or as lines.

use std::collections::HashMap;

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::imported::{Collector, ImportedFile, ReadOptions, id_for, title_for};
use super::{ImportError, SkipReason};
use crate::language::When;
use crate::model::{Due, Outcome, Priority, Project, Tickler};
use crate::recur::{Pattern, Rule, Series, WORKDAYS};
use crate::store::DocumentError;
use crate::time::{Zone, parse_instant, saturating_add};
use crate::util::json;

/// How far from a slot an occurrence may be and still belong to it. Taskwarrior counts days in UTC,
/// so a clock change shifts its occurrences.
const CLOCK_CHANGE_SLACK: SignedDuration = SignedDuration::from_mins(90);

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
    /// The task that holds the rule, if this one is an occurrence.
    parent: Option<String>,
    project: Option<String>,
    priority: Option<String>,
    tags: Vec<String>,
    annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    entry: Option<String>,
    description: String,
}

impl Task {
    fn is_open(&self) -> bool {
        matches!(self.status.as_str(), "pending" | "waiting" | "")
    }

    fn is_live_part_of_series(&self) -> bool {
        self.recur.is_some() && (self.is_open() || self.status == "recurring")
    }

    fn series_uuid(&self) -> &str {
        self.parent.as_deref().unwrap_or(&self.uuid)
    }

    fn date(&self) -> Result<Option<Timestamp>, SkipReason> {
        let text = self
            .due
            .as_ref()
            .or(self.scheduled.as_ref())
            .or(self.wait.as_ref());
        text.map(|text| parse_instant(text).ok_or(SkipReason::UnreadableDate))
            .transpose()
    }
}

fn instant(text: &Option<String>) -> Option<Timestamp> {
    parse_instant(text.as_deref()?)
}

/// Whether `text` starts with a task of Taskwarrior's.
pub fn recognises(text: &str) -> bool {
    #[derive(Deserialize)]
    struct FirstObject {
        uuid: Option<String>,
        title: Option<String>,
        /// A store's list is not a `()`, so a store fails here before all of it is read.
        #[serde(default, rename = "ticklers")]
        _ticklers: (),
    }

    let mut objects = serde_json::Deserializer::from_str(text.trim_start_matches('[')).into_iter();
    matches!(
        objects.next(),
        Some(Ok(FirstObject {
            uuid: Some(_),
            title: None,
            ..
        }))
    )
}

/// Reads an export. A parent and its children become one series.
pub fn read(text: &str, options: &ReadOptions) -> Result<ImportedFile, ImportError> {
    if json::is_too_deep(text) {
        return Err(DocumentError::TooDeep { record: None }.into());
    }
    let mut collector = Collector::default();
    let mut tasks = Vec::new();
    for value in
        parse_tasks(text).map_err(|error| ImportError::NotTaskwarrior(error.to_string()))?
    {
        match Task::deserialize(&value) {
            Ok(task) if !task.description.trim().is_empty() => tasks.push(task),
            _ => collector.add(Err(SkipReason::UnusableTask(
                value["uuid"].as_str().unwrap_or_default().to_owned(),
            ))),
        }
    }
    let mut unread_series: HashMap<&str, Vec<&Task>> = HashMap::new();
    for task in &tasks {
        unread_series
            .entry(task.series_uuid())
            .or_default()
            .push(task);
    }
    for task in &tasks {
        if task.status == "deleted" {
            collector.add(Err(SkipReason::DeletedTask));
        } else if !task.is_live_part_of_series() {
            collector.add(one_off(task, options));
        } else if let Some(members) = unread_series.remove(task.series_uuid()) {
            collector.add(series(task.series_uuid(), &members, options));
        }
    }
    Ok(collector.finish())
}

fn parse_tasks(text: &str) -> serde_json::Result<Vec<serde_json::Value>> {
    if text.trim_start().starts_with('[') {
        return serde_json::from_str(text);
    }
    // Older versions end each line with a comma.
    let lines: Vec<&str> = text
        .lines()
        .map(|line| line.trim_end().trim_end_matches(','))
        .collect();
    serde_json::Deserializer::from_str(&lines.join("\n"))
        .into_iter()
        .collect()
}

fn one_off(task: &Task, options: &ReadOptions) -> Result<Tickler, SkipReason> {
    let (due, all_day) = match (task.date()?, options.undated) {
        // Taskwarrior stores `someday` as a day at the end of the year 9999.
        (Some(due), _) if options.zone.wall(due).year() == 9999 => (Due::Someday, false),
        (Some(due), _) => (due.into(), options.zone.wall(due).time() == Time::MIN),
        (None, Some(schedule)) => (schedule.due(), schedule.all_day()),
        (None, None) => return Err(SkipReason::Undated),
    };
    let mut tickler = Tickler::new(id_for(&task.uuid), title_for(&task.description), due);
    tickler.content.tags = task.tags.clone();
    tickler.content.project = task.project.clone().map(Project::from);
    tickler.set_apps_priority(match task.priority.as_deref() {
        Some("H") => Priority::High,
        Some("L") => Priority::Low,
        _ => Priority::Normal,
    });
    tickler.provenance.creator = "taskwarrior".to_owned();
    tickler.provenance.created_at = instant(&task.entry).map(|at| at.min(options.clock.now));
    tickler.timing.schedule.set_all_day(all_day, options.zone);
    tickler.provenance.updated_at = instant(&task.modified);
    let unknown_time = due.instant().unwrap_or(options.clock.now);
    for annotation in &task.annotations {
        tickler.progress.add_note(
            instant(&annotation.entry).unwrap_or(unknown_time),
            &annotation.description,
        );
    }
    if task.status == "completed" {
        tickler.finish(Outcome::Done, instant(&task.end).unwrap_or(unknown_time));
    }
    Ok(tickler)
}

/// Makes one series of a parent and its children, on the first child that is still open. An export
/// of pending tasks has the children without their parent.
fn series(uuid: &str, members: &[&Task], options: &ReadOptions) -> Result<Tickler, SkipReason> {
    let parent = members.iter().find(|task| task.parent.is_none());
    let children = members.iter().filter(|task| task.parent.is_some());
    let open_child = children
        .clone()
        .filter(|task| task.is_open())
        .min_by_key(|task| instant(&task.due));
    let last_child = children.max_by_key(|task| instant(&task.due));
    let current = open_child.or(parent).ok_or(SkipReason::Undated)?;
    let mut tickler = Tickler {
        id: id_for(uuid),
        ..one_off(current, options)?
    };
    if parent.is_some_and(|parent| parent.status != "recurring") {
        return Ok(tickler);
    }

    let template = parent.unwrap_or(current);
    let period = template.recur.clone().unwrap_or_default();
    let rule = parse_period(&period, options.zone).ok_or(SkipReason::UnknownPeriod(period))?;
    let slack = if rule.pattern == Pattern::Hourly {
        SignedDuration::ZERO
    } else {
        CLOCK_CHANGE_SLACK
    };
    let start = When::exactly(template.date()?.ok_or(SkipReason::Undated)?, options.zone);
    let (mut series, first_slot) = Series::begin(rule, &start).ok_or(SkipReason::DateOutOfRange)?;
    series.ends = instant(&template.until).map(|until| options.zone.wall(until).date());

    let slot_of =
        |child: &Task| Some(series.slot_before(saturating_add(instant(&child.due)?, slack)));
    let slot = match (open_child, last_child) {
        (Some(open), _) => slot_of(open),
        (None, Some(last)) => slot_of(last).and_then(|slot| series.next_slot(slot, Timestamp::MIN)),
        (None, None) => Some(first_slot),
    };
    let slot = slot
        .filter(|&slot| series.lasts_to(slot))
        .ok_or(SkipReason::EndedSeries)?;
    let scheduled = series
        .scheduled_time(slot)
        .ok_or(SkipReason::DateOutOfRange)?;
    let was_moved =
        |due: &Timestamp| open_child.is_some() && scheduled.duration_until(*due).abs() > slack;
    let due = tickler
        .due()
        .instant()
        .filter(was_moved)
        .unwrap_or(scheduled);
    tickler
        .timing
        .schedule
        .set_all_day(series.start.time() == Time::MIN, options.zone);
    tickler.start_series(series, slot, due);
    Ok(tickler)
}

/// Reads a period as Taskwarrior does, for which `1m` is a month and `1mo` is 30 days.
fn parse_period(period: &str, zone: &Zone) -> Option<Rule> {
    let period = period.trim().to_ascii_lowercase();
    let iso_hours = period.strip_prefix("pt").filter(|rest| rest.ends_with('h'));
    let text = iso_hours
        .or_else(|| period.strip_prefix('p'))
        .unwrap_or(&period);
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let weekly = Pattern::Weekly(Vec::new());
    let monthly = Pattern::Monthly(None);
    let (pattern, factor) = match unit.trim() {
        "h" | "hr" | "hrs" | "hour" | "hours" | "hourly" => (Pattern::Hourly, 1),
        "d" | "day" | "days" | "daily" => (Pattern::Daily, 1),
        "weekdays" => (Pattern::Weekly(WORKDAYS.to_vec()), 1),
        "w" | "wk" | "wks" | "week" | "weeks" | "weekly" | "sennight" => (weekly, 1),
        "biweekly" | "fortnight" => (weekly, 2),
        "mo" | "mos" | "mth" | "mths" | "month" | "months" if !count.is_empty() => {
            (Pattern::Daily, 30)
        }
        "m" | "month" | "monthly" => (monthly, 1),
        "bimonthly" => (monthly, 2),
        "q" | "qtr" | "qtrs" | "quarter" | "quarters" | "quarterly" => (monthly, 3),
        "semiannual" => (monthly, 6),
        "y" | "yr" | "yrs" | "year" | "years" | "yearly" | "annual" => (Pattern::Yearly, 1),
        "biannual" | "biyearly" => (Pattern::Yearly, 2),
        _ => return None,
    };
    let count: i64 = if count.is_empty() {
        1
    } else {
        count.parse().ok()?
    };
    Rule::new(pattern, Some(count.checked_mul(factor)?), zone.clone()).ok()
}
