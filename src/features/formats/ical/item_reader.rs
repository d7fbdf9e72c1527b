//! Reads a task or an event as a tickler.

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::component::Component;
use super::item::{Item, is_finished};
use super::times::{CalendarTime, TimeReader};
use super::{alarms, extras, recurrence_reader};
use crate::features::formats::SkipReason;
use crate::features::formats::imported::{Collector, ReadOptions, id_for, title_for};
use crate::model::{Outcome, Schedule, Tickler};
use crate::time::{DATE_FORMAT, just_before, saturating_add};

const A_YEAR: SignedDuration = SignedDuration::from_hours(366 * 24);

pub struct ItemReader<'a> {
    pub times: TimeReader<'a>,
    options: ReadOptions<'a>,
}

impl<'a> ItemReader<'a> {
    pub fn new(calendar: &Component, options: ReadOptions<'a>) -> Self {
        Self {
            times: TimeReader::new(calendar, options.clock, options.zone),
            options,
        }
    }

    /// Returns the item's tickler, or why it is skipped. Simplifications are counted in
    /// `collector`.
    pub fn tickler(&self, item: &Item, collector: &mut Collector) -> Result<Tickler, SkipReason> {
        let main = item.main;
        if main.name != "VTODO" && !item.is_event() {
            return Err(SkipReason::NotTaskOrEvent);
        }
        if item.is_event() && is_finished(main) {
            return Err(SkipReason::CancelledEvent);
        }
        let date = self.times.date_of(main)?;
        if main
            .children
            .iter()
            .any(|alarm| alarms::ringing_time(alarm, main, &self.times).is_err())
        {
            collector
                .add_simplification("items have an alarm that cannot be read, which is ignored.");
        }
        let mut tickler = self.one_off(item, date.as_ref())?;
        if is_finished(main) {
            let outcome = if main.has_value("STATUS", "CANCELLED") {
                Outcome::Skipped
            } else {
                Outcome::Done
            };
            let at = self
                .instant(main, "COMPLETED")
                .or(tickler.provenance.updated_at);
            tickler.finish(
                outcome,
                at.unwrap_or(tickler.finished_at().min(self.options.clock.now)),
            );
        } else if let Some(date) = date {
            self.schedule(&mut tickler, item, &date, collector)?;
        }
        extras::read(main, &mut tickler);
        Ok(tickler)
    }

    /// Reads the item without its rule and its status. A task is due when it first rings. An event
    /// is due at its last alarm, and the others are heads-ups.
    fn one_off(&self, item: &Item, date: Option<&CalendarTime>) -> Result<Tickler, SkipReason> {
        let main = item.main;
        let now = self.options.clock.now;
        let mut ringing = alarms::all(main, &self.times);
        let start = date.filter(|_| item.is_event() && main.get("RRULE").is_none());
        let before_start = start.map_or(0, |start| {
            ringing.partition_point(|alarm| alarm.at <= start.at)
        });
        ringing.truncate(before_start.max(1));
        let alarm = alarms::snoozed_until(main, &self.times)?.or(ringing.pop());
        let schedule = match (alarm.as_ref().or(date), self.options.undated) {
            (Some(time), _) => Schedule::once(time.at.into(), time.is_date),
            (None, _) if main.get(extras::UNDATED).is_some() => Schedule::Undated,
            (None, Some(schedule)) => schedule.clone(),
            (None, None) => return Err(SkipReason::Undated),
        };
        let title = title_for(&main.text("SUMMARY").unwrap_or_default());
        let mut tickler = Tickler::new(id_for(&item.uid), title, schedule.due())
            .with_body(main.text("DESCRIPTION").unwrap_or_default());
        tickler.content.tags = main
            .all("CATEGORIES")
            .flat_map(|list| list.texts())
            .map(|tag| tag.trim().to_owned())
            .filter(|tag| !tag.is_empty())
            .collect();
        tickler.provenance.creator = "calendar".to_owned();
        tickler.provenance.created_at = self.instant(main, "CREATED").filter(|&at| at <= now);
        tickler
            .timing
            .schedule
            .set_all_day(schedule.all_day(), self.options.zone);
        if let Some((start, due)) = start.zip(alarm).filter(|(start, due)| start.at != due.at) {
            tickler.timing.warn = ringing
                .iter()
                .filter_map(|earlier| alarms::length_before(earlier, &due))
                .collect();
            let time = if start.is_date {
                start.wall.strftime(DATE_FORMAT).to_string()
            } else {
                self.options.zone.show(start.at)
            };
            tickler.content.body = format!("The event is on {time}.\n{}", tickler.content.body)
                .trim_end()
                .to_owned();
        }
        let modified = self
            .instant(main, "LAST-MODIFIED")
            .or(self.instant(main, "DTSTAMP"));
        tickler.provenance.updated_at = modified.map(|at| at.min(now));
        Ok(tickler)
    }

    /// Gives the tickler the item's rule, if it has one, and leaves out an event that is over.
    fn schedule(
        &self,
        tickler: &mut Tickler,
        item: &Item,
        date: &CalendarTime,
        collector: &mut Collector,
    ) -> Result<(), SkipReason> {
        let past_until = self.end_of_past(date);
        let Some(mut series) = recurrence_reader::series(item, date, &self.times, collector)?
        else {
            let is_past = item.is_event() && tickler.due().max(date.at.into()) <= past_until;
            return if is_past {
                Err(SkipReason::PastEvent)
            } else {
                Ok(())
            };
        };
        // An event that has passed is over, but a task that has passed is overdue.
        let after = if item.is_event() {
            past_until
        } else {
            saturating_add(date.at, -A_YEAR)
        };
        let snoozes = alarms::snoozed_occurrences(item.main, &self.times);
        // An occurrence that has begun is not over while it is snoozed.
        let after = snoozes
            .iter()
            .filter(|(_, until)| item.is_event() && *until > past_until)
            .map(|&(start, _)| just_before(start))
            .fold(after, Timestamp::min);
        let first_slot = series.slots_after(after).next();
        let Some(slot) = first_slot else {
            if item.is_event() {
                return Err(SkipReason::PastEvent);
            }
            tickler.finish(
                Outcome::Done,
                tickler
                    .provenance
                    .updated_at
                    .unwrap_or(self.options.clock.now),
            );
            return Ok(());
        };
        series.rule.lead = alarms::lead(item.main, date, &self.times);
        if series.rule.lead.is_some() && !series.has_room_for_lead(slot) {
            series.rule.lead = None;
            collector.add_simplification(
                "series come due at their own time, since their alarm is before the occurrence \
                 before.",
            );
        }
        let scheduled = series
            .scheduled_time(slot)
            .ok_or(SkipReason::DateOutOfRange)?;
        // Thunderbird counts a date, and a time with no zone, as if it were in UTC.
        let starts = [
            series.instant_of(slot),
            Offset::UTC.to_timestamp(series.wall_of(slot)).ok(),
        ];
        let own_snooze = snoozes
            .iter()
            .find(|(start, _)| starts.contains(&Some(*start)))
            .map(|&(_, until)| until);
        let snoozed_until =
            own_snooze.or(alarms::snoozed_until(item.main, &self.times)?.map(|time| time.at));
        tickler.start_series(
            series,
            slot,
            snoozed_until.map_or(scheduled, |until| until.max(scheduled)),
        );
        tickler
            .timing
            .schedule
            .set_all_day(date.is_date, &date.zone);
        Ok(())
    }

    /// Returns the last instant that counts as past. For an all-day item, today is not past.
    fn end_of_past(&self, date: &CalendarTime) -> Timestamp {
        let now = self.options.clock.now;
        let start_of_today = date.zone.start_of_day(date.zone.wall(now).date());
        let current = start_of_today.filter(|_| date.is_date).unwrap_or(now);
        just_before(current)
    }

    /// Reads a time that no reminder depends on, so that a mistake in it is ignored.
    fn instant(&self, component: &Component, name: &str) -> Option<Timestamp> {
        Some(self.times.get(component, name).ok()??.at)
    }
}
