//! A tickler as a task on a shared list, which other apps edit too. Our whole record rides in one
//! property; what the task shows differently from that record is what an app has changed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::component::{Component, escaped, plain};
use super::moment::utc_text;
use super::reading::{Item, Reader, is_finished};
use super::writing;
use crate::formats::{Tallies, id_for, title_of};
use crate::model::tickler::Tickler;
use crate::recur::Pattern;
use crate::store::record::{self, Record};
use crate::support::error::Parsed;
use crate::time::{Clock, Stamp, later};

const PROPERTY: &str = "X-TICKLER";

#[derive(Deserialize, Serialize)]
struct Rider<T> {
    record: T,
    /// The task's date and when it rang, as it was written. An all-day one reads differently in each zone.
    dates: [String; 2],
}

/// One file on the list.
pub struct Task {
    calendar: Component,
    pub uid: String,
    /// As it reads without our record.
    plain: Tickler,
    dates: [Timestamp; 2],
    date_texts: [String; 2],
}

pub struct Reading {
    pub tickler: Tickler,
    /// The record in it is gone or out of date.
    pub needs_rewrite: bool,
    pub was_finished_by_app: bool,
}

fn is_main(child: &Component) -> bool {
    child.name == "VTODO" && child.get("RECURRENCE-ID").is_none()
}

impl Tickler {
    pub fn task_uid(&self) -> &str {
        self.calendar_uid.as_deref().unwrap_or(&self.id)
    }

    /// Whether it belongs to a series that an app made, which stays one task with a rule.
    fn has_an_apps_rule(&self) -> bool {
        self.calendar_uid.is_some()
            && self.series.as_ref().is_some_and(|series| matches!(series.rule.pattern, Pattern::Rrule(_)))
    }
}

impl Task {
    /// An error is the cause for which it is left alone.
    pub fn parse(text: &str, clock: &Clock) -> Parsed<Self> {
        Self::of(Component::parse(text)?.into_iter().next().ok_or("that are empty")?, clock)
    }

    fn of(calendar: Component, clock: &Clock) -> Parsed<Self> {
        let item = Item::all_in(&calendar)
            .into_iter()
            .find(|item| is_main(item.main))
            .ok_or("that are not tasks")?;
        let reader = Reader::new(&calendar, clock, &clock.local, None);
        let mut plain = reader.tickler(&item, &mut Tallies::default())?;
        if plain.series.is_some() || plain.id != item.uid {
            plain.calendar_uid = Some(item.uid.as_str().into());
        }
        plain.id = plain.id_by_slot().unwrap_or(plain.id);
        let dates = reader.dates(&item, &plain);
        let is_floating = ["DUE", "DTSTART"]
            .iter()
            .find_map(|name| item.main.get(name))
            .is_some_and(|date| date.parameter("TZID").is_none() && !date.value.ends_with('Z'));
        let own = if is_floating { clock.local.wall(dates[0]).to_string() } else { utc_text(dates[0]) };
        let rings = if dates[0] == dates[1] { own.clone() } else { utc_text(dates[1]) };
        let uid = item.uid;
        Ok(Self { calendar, uid, plain, dates, date_texts: [own, rings] })
    }

    fn main(&self) -> &Component {
        self.calendar.children.iter().find(|child| is_main(child)).unwrap_or(&self.calendar)
    }

    fn rider(&self, clock: &Clock) -> Option<Rider<Tickler>> {
        let json = BASE64_STANDARD.decode(self.main().text(PROPERTY)?.trim()).ok()?;
        crate::support::json::check_depth(&json).ok()?;
        let Rider::<Box<RawValue>> { record, dates } = serde_json::from_slice(&json).ok()?;
        let record = record::read(record.get(), clock).ok()?;
        // An app's copy of a task has a UID of its own, and our property with it.
        (record.task_uid() == self.uid).then_some(Rider { record, dates })
    }

    /// `known` is our record of it, in case an app dropped the property, and `earlier` the task as it was then.
    pub fn read(&self, known: Option<&Tickler>, earlier: Option<&Self>, clock: &Clock) -> Reading {
        let rider = self.rider(clock);
        let has_rider = rider.is_some();
        let recalled = known.map(|known| Rider {
            record: known.clone(),
            dates: earlier.map_or_else(|| [known.due; 2].map(utc_text), |task| task.date_texts.clone()),
        });
        let Some(Rider { record, dates }) = rider.or(recalled) else {
            return Reading { tickler: self.plain.clone(), needs_rewrite: false, was_finished_by_app: false };
        };
        let mut tickler = self.changes_applied_to(record.clone(), &dates);
        let is_changed = tickler != record;
        if is_changed {
            let after_ours = later(record.last_change(), SignedDuration::from_millis(1));
            let said = self
                .plain
                .updated_at
                .map(Stamp::at)
                .filter(|&at| at.as_second() != record.last_change().as_second());
            tickler.updated_at = Some(Stamp::of(said.unwrap_or(clock.now).max(after_ours)));
        }
        let needs_rewrite = if has_rider { is_changed } else { tickler.content() != self.plain.content() };
        // todoman takes the rule off the finished task, and makes the next one itself.
        let goes_on_elsewhere = record.has_an_apps_rule() && self.main().get("RRULE").is_none();
        let was_finished_by_app = record.is_pending() && !tickler.is_pending() && !goes_on_elsewhere;
        Reading { tickler, needs_rewrite, was_finished_by_app }
    }

    fn changes_applied_to(&self, mut tickler: Tickler, dates: &[String; 2]) -> Tickler {
        let app = &self.plain;
        let shown = |text: &str| plain(text).trim().to_owned();
        if shown(&title_of(Some(plain(&tickler.title)))) != shown(&app.title) {
            tickler.title.clone_from(&app.title);
        }
        if shown(&tickler.body) != shown(&app.body) {
            tickler.body.clone_from(&app.body);
        }
        if !tickler.tags.iter().map(|tag| shown(tag)).eq(app.tags.iter().map(|tag| shown(tag))) {
            tickler.tags.clone_from(&app.tags);
        }
        let rule = |it: &Tickler| it.series.as_ref().map(|series| series.rule.pattern.clone());
        let (is_moved, rings_otherwise) = (self.date_texts[0] != dates[0], self.date_texts[1] != dates[1]);
        let rule_is_gone = tickler.has_an_apps_rule() && app.is_pending();
        let is_rescheduled = is_moved || app.slot != tickler.slot || rule(app) != rule(&tickler);
        if (app.series.is_some() && is_rescheduled) || (app.series.is_none() && rule_is_gone) {
            let is_another = app.id != tickler.id;
            (tickler.id, tickler.calendar_uid) = (app.id.clone(), app.calendar_uid.clone());
            (tickler.series, tickler.slot, tickler.series_id) =
                (app.series.clone(), app.slot, app.series_id.clone());
            (tickler.all_day, tickler.when) = (app.all_day, None);
            if is_another {
                tickler.log.clear();
                tickler.arm();
            }
            tickler.postpone(app.due);
        } else if app.is_pending() && (is_moved || rings_otherwise) {
            // Some apps move the date and leave our alarm behind.
            let due = if rings_otherwise { app.due } else { self.dates[0] };
            if due != tickler.due {
                tickler.postpone(due);
                tickler.all_day = app.all_day
                    || (due == self.dates[0] && self.main().get("DUE").is_some_and(|it| it.value.len() == 8));
            }
        }
        match (tickler.is_pending(), app.completed_at.map(Stamp::at)) {
            (true, Some(at)) => {
                tickler.finish(at);
                tickler.skipped = app.skipped;
            }
            (false, None) => tickler.postpone(tickler.due),
            _ => {}
        }
        tickler
    }

    /// The file for `tickler`. What an app added to the `present` one is kept.
    pub fn write(tickler: &Tickler, present: Option<&Self>, clock: &Clock) -> String {
        let mut task = present.map_or_else(|| Component::new("VTODO"), |present| present.main().clone());
        task.set("UID", escaped(tickler.task_uid()));
        let changed = utc_text(tickler.updated_at.or(tickler.created_at).map_or(clock.now, Stamp::at));
        ["DTSTAMP", "LAST-MODIFIED"].iter().for_each(|name| task.set(name, &changed));
        writing::describe(&mut task, tickler);
        if present.is_none() || is_finished(&task) == tickler.is_pending() {
            task.set("STATUS", if tickler.is_pending() { "NEEDS-ACTION" } else { "COMPLETED" });
            task.set(
                "COMPLETED",
                tickler
                    .completed_at
                    .filter(|_| !tickler.is_pending())
                    .map(|done| utc_text(done.at()))
                    .unwrap_or_default(),
            );
            task.remove(&["PERCENT-COMPLETE"]);
        }
        let overrides = reschedule(&mut task, tickler, present, clock);
        let assemble = |task: &Component| {
            let mut calendar =
                Component::calendar([vec![task.clone()], overrides.clone()].concat(), clock.now);
            let known: Vec<_> = calendar.children.iter().filter_map(|child| child.text("TZID")).collect();
            let theirs = present.iter().flat_map(|present| &present.calendar.children);
            let zones = theirs.filter(|child| child.text("TZID").is_some_and(|name| !known.contains(&name)));
            calendar.children.splice(..0, zones.cloned());
            calendar
        };
        let dates = Self::of(assemble(&task), clock).map(|written| written.date_texts).unwrap_or_default();
        let shared = Tickler { came_by: None, when_folder: None, imported_at: None, ..tickler.clone() };
        let rider = serde_json::to_vec(&Rider { record: Record(&shared), dates }).unwrap_or_default();
        task.set(PROPERTY, BASE64_STANDARD.encode(rider));
        assemble(&task).to_text()
    }
}

/// Gives `task` the dates of `tickler`, and returns the overrides that go with it.
fn reschedule(
    task: &mut Component,
    tickler: &Tickler,
    present: Option<&Task>,
    clock: &Clock,
) -> Vec<Component> {
    let all = present.iter().flat_map(|present| &present.calendar.children);
    let overrides = all.filter(|child| child.name == "VTODO" && !is_main(child)).cloned().collect();
    let place = tickler.place().filter(|_| tickler.has_an_apps_rule());
    if let Some((series, slot)) = place {
        if present.is_none_or(|present| {
            present.plain.slot != Some(slot)
                || present.plain.series.as_ref().map(|it| &it.rule) != Some(&series.rule)
        }) {
            writing::move_series_on(task, tickler, present.map(|present| present.dates[0]));
        }
        task.set(
            "X-MOZ-SNOOZE-TIME",
            if tickler.is_snoozed() { utc_text(tickler.due) } else { String::new() },
        );
        return overrides;
    }
    let is_in_place =
        present.is_some_and(|present| present.plain.due == tickler.due && present.plain.series.is_none());
    let rang_before = |alarm: &Component| {
        let trigger = alarm.get("TRIGGER").map(|trigger| trigger.value.as_str());
        let is_ours = alarm.says("DESCRIPTION", "Reminder") && trigger.is_some_and(|it| !it.contains('P'));
        is_ours
            || present.is_some_and(|present| present.dates.iter().any(|&at| trigger == Some(&utc_text(at))))
    };
    if !is_in_place {
        let due = writing::due_as("DUE", tickler, clock);
        // A start must be of the due's kind, and not after it.
        if task.get("DTSTART").is_some_and(|start| {
            (start.value.len() == 8) != (due.value.len() == 8) || start.value.get(..8) >= due.value.get(..8)
        }) {
            task.remove(&["DTSTART"]);
        }
        task.remove(&["X-MOZ-SNOOZE-TIME", "X-MOZ-LASTACK", "DURATION", "RRULE", "RDATE", "EXDATE"]);
        task.put(due);
    }
    if !is_in_place || tickler.notify.is_push() || !tickler.is_pending() {
        task.children
            .retain(|alarm| !(rang_before(alarm) && (!is_in_place || tickler.creator != "calendar")));
    }
    if task.children.is_empty() && tickler.is_pending() && !tickler.notify.is_push() {
        task.children.push(writing::alarm_at(tickler.ringing_time(clock)));
    }
    Vec::new()
}

/// The name of a new file on the list.
pub fn file_name(uid: &str) -> String {
    format!("{}.ics", id_for(uid))
}
