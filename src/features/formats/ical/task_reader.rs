//! Computes what an app has changed in a task, and applies that to our record.

use super::component::without_controls;
use super::task::{Embedded, Task, WrittenTimes, is_in_apps_series, written_time};
use crate::features::formats::imported::title_for;
use crate::model::{Occurrence, Tickler};
use crate::time::{Clock, Zone, just_after};

pub struct TaskReading {
    pub tickler: Tickler,
    /// Whether the record in the task is gone or out of date.
    pub needs_rewrite: bool,
    /// Whether an app has finished the task, so that its series needs a next occurrence.
    pub was_finished_by_app: bool,
    /// Whether an app has reopened the task, so that its successor must go.
    pub was_reopened_by_app: bool,
}

impl Task {
    /// Reads the task. In case an app has dropped our property, `known` is our record of the task,
    /// and `earlier` is the task as it was last seen.
    pub fn read(
        &self,
        known: Option<&Tickler>,
        earlier: Option<&Self>,
        clock: &Clock,
    ) -> TaskReading {
        let embedded = self.embedded(clock);
        let has_embedded = embedded.is_some();
        let Some(Embedded {
            record,
            dates,
            shows_priority,
        }) = embedded.or_else(|| Some(recall(known?, earlier)))
        else {
            return TaskReading {
                tickler: self.visible.clone(),
                needs_rewrite: false,
                was_finished_by_app: false,
                was_reopened_by_app: false,
            };
        };
        let mut tickler = record.clone();
        self.apply_text(&mut tickler);
        if shows_priority || !self.visible.content.priority.is_normal() {
            tickler.set_apps_priority(self.visible.content.priority);
        }
        self.apply_schedule(&mut tickler, &dates, &clock.local);
        self.apply_state(&mut tickler);
        let is_changed = tickler != record;
        if is_changed {
            // An app that leaves our time of change in place has not said when it made its own.
            let stated = self
                .visible
                .provenance
                .updated_at
                .filter(|at| at.as_second() != record.last_change().as_second());
            let after_ours = just_after(record.last_change());
            tickler.provenance.updated_at = Some(stated.unwrap_or(clock.now).max(after_ours));
        }
        // todoman takes the rule off a finished task, and makes the next task itself.
        let app_continues_series = is_in_apps_series(&record) && self.main().get("RRULE").is_none();
        TaskReading {
            needs_rewrite: if has_embedded {
                is_changed
            } else {
                !tickler.has_same_content(&self.visible)
            },
            was_finished_by_app: record.is_pending()
                && !tickler.is_pending()
                && !app_continues_series,
            was_reopened_by_app: !record.is_pending()
                && tickler.is_pending()
                && tickler.id == record.id,
            tickler,
        }
    }

    /// Applies the task's text. A value counts as changed only if it differs from what tickler
    /// would have written.
    fn apply_text(&self, tickler: &mut Tickler) {
        let app = &self.visible;
        let as_written = |text: &String| without_controls(text).trim().to_owned();
        if as_written(&title_for(&without_controls(&tickler.content.title)))
            != as_written(&app.content.title)
        {
            tickler.content.title.clone_from(&app.content.title);
        }
        if as_written(&tickler.content.body) != as_written(&app.content.body) {
            tickler.content.body.clone_from(&app.content.body);
        }
        if !tickler
            .content
            .tags
            .iter()
            .map(as_written)
            .eq(app.content.tags.iter().map(as_written))
        {
            tickler.content.tags.clone_from(&app.content.tags);
        }
    }

    fn apply_schedule(&self, tickler: &mut Tickler, written: &WrittenTimes, zone: &Zone) {
        let app = &self.visible;
        let date_has_moved = has_moved(&self.times.date, &written.date);
        let alarm_has_moved = has_moved(&self.times.alarm, &written.alarm);
        let has_new_series = match app.occurrence() {
            Some(theirs) => {
                date_has_moved
                    || !tickler
                        .occurrence()
                        .is_some_and(|ours| is_same_slot_and_pattern(ours, theirs))
            }
            None => is_in_apps_series(tickler) && app.is_pending(),
        };
        if has_new_series {
            if tickler.id != app.id {
                tickler.progress.log.clear();
                tickler.progress.reset_fires();
            }
            tickler.id.clone_from(&app.id);
            tickler
                .provenance
                .calendar_uid
                .clone_from(&app.provenance.calendar_uid);
            tickler.timing.schedule.clone_from(&app.timing.schedule);
            tickler.timing.wait = None;
            tickler.timing.snoozes = None;
            tickler.postpone(app.due());
        } else if app.is_pending() && (date_has_moved || alarm_has_moved) {
            // Some apps move the date and leave our alarm behind.
            let due = if alarm_has_moved {
                app.due()
            } else {
                self.date
            };
            if due != tickler.due() {
                let is_on_a_date =
                    due == self.date && self.main().get("DUE").is_some_and(|due| due.is_date());
                tickler.postpone(due);
                tickler
                    .timing
                    .schedule
                    .set_all_day(app.timing.schedule.all_day() || is_on_a_date, zone);
            }
        }
    }

    fn apply_state(&self, tickler: &mut Tickler) {
        match (tickler.is_pending(), self.visible.is_pending()) {
            (true, false) => tickler.progress.state = self.visible.progress.state,
            (false, true) => tickler.postpone(tickler.timing.schedule.due()),
            _ => {}
        }
    }
}

/// Returns what would be embedded in a task from which an app has dropped our property.
fn recall(known: &Tickler, earlier: Option<&Task>) -> Embedded<Tickler> {
    let dates = match earlier {
        Some(task) => task.times.clone(),
        None => WrittenTimes {
            date: written_time(known.due()),
            alarm: written_time(known.due()),
        },
    };
    Embedded {
        record: known.clone(),
        dates,
        shows_priority: earlier
            .is_some_and(|task| task.visible.content.priority == known.content.priority),
    }
}

fn is_same_slot_and_pattern(a: &Occurrence, b: &Occurrence) -> bool {
    a.slot() == b.slot() && a.series().rule.pattern == b.series().rule.pattern
}

/// Tasks.org stores every time of day with 01 as its seconds, which moves nothing.
fn has_moved(current: &str, written: &str) -> bool {
    let minute = current.trim_end_matches('Z').strip_suffix("01");
    current != written && !minute.is_some_and(|minute| written.starts_with(minute))
}
