//! Gives a tickler its due and its series, and says what about them might surprise.

mod error;
mod keyed;
mod moves;
mod repeat_in_words;

pub use error::ScheduleError;
use jiff::Timestamp;
use jiff::civil::Date;
pub use moves::Kept;

use super::changes::{Changes, PatternChange, RecurChanges};
use super::patch::Patch;
use crate::language::{Phrase, Precision, When};
use crate::model::{Schedule, Tickler};
use crate::recur::{OnMiss, Pattern, Rule, RuleError, Series, Slot};
use crate::render::tickler::due_for_person;
use crate::time::{Clock, Zone};
use crate::util::error::{Error, Field, InputError, Result, WithField};
use crate::util::notice::Notice;
use crate::util::text::quote;

/// Resolves the times of one request, and collects the notices about them.
pub struct Scheduler<'a> {
    pub(super) clock: &'a Clock,
    pub notices: Vec<Notice>,
}

impl<'a> Scheduler<'a> {
    /// Starts with no notices.
    pub fn new(clock: &'a Clock) -> Self {
        Self {
            clock,
            notices: Vec::new(),
        }
    }

    /// Resolves a time in `zone`, and notes each guess and any reading that differs from local
    /// time.
    pub fn resolve(&mut self, phrase: &Phrase, zone: &Zone, field: Field) -> Result<When> {
        let when = phrase.resolve(zone, self.clock).with_field(field)?;
        self.note_other_zone(phrase, &when);
        self.note_guesses(&when);
        Ok(when)
    }

    /// Gives both readings of a time that was read in a zone whose clocks differ from the local
    /// ones.
    fn note_other_zone(&mut self, phrase: &Phrase, when: &When) {
        let local = &self.clock.local;
        if when.zone.wall(when.at) != local.wall(when.at) {
            self.notices.push(Notice::new(format!(
                "Read {} as {}, which is {}.",
                quote(phrase.text()),
                when.zone.show(when.at),
                local.show(when.at)
            )));
        }
    }

    /// Notes each guess that was made in reading `when`.
    pub fn note_guesses(&mut self, when: &When) {
        self.notices
            .extend(when.guesses.iter().copied().map(Notice::from));
    }

    /// Like [`Self::resolve`], for a due, which is `None` for `someday`.
    pub fn resolve_due(
        &mut self,
        phrase: &Phrase,
        zone: &Zone,
        field: Field,
    ) -> Result<Option<When>> {
        if phrase.is_someday() {
            Ok(None)
        } else {
            self.resolve(phrase, zone, field).map(Some)
        }
    }

    /// Returns the zone that the due of `changes` is read in: their own, or else that of the rule.
    fn zone_of_due(&self, changes: &Changes, rule: Option<&Rule>) -> Zone {
        let named = changes.zone.as_ref().map(|named| &named.zone);
        named
            .or(rule.map(|rule| &rule.zone))
            .unwrap_or(&self.clock.local)
            .clone()
    }

    /// Gives a new tickler the due and the rule that `changes` ask for.
    pub fn schedule_new(&mut self, tickler: &mut Tickler, changes: &Changes) -> Result<()> {
        if self.schedule_repeat(tickler, changes)? {
            return Ok(());
        }
        let rule = self.rule(changes, None)?;
        let phrase = changes
            .due
            .as_ref()
            .ok_or(InputError::NO_TITLE_OR_DUE)
            .with_field(Field::Due)?;
        let first = self.resolve_due(
            phrase,
            &self.zone_of_due(changes, rule.as_ref()),
            Field::Due,
        )?;
        self.schedule(tickler, first.as_ref(), rule)
    }

    /// Returns the rule that `changes` ask for. Parts that they omit come from the `current` rule.
    pub fn rule(&self, changes: &Changes, current: Option<&Rule>) -> Result<Option<Rule>> {
        let unchanged = RecurChanges::default();
        let recur = changes.recur.value().unwrap_or(&unchanged);
        let pattern = match (&recur.pattern, current) {
            (Some(PatternChange::Whole(pattern)), _) => pattern.clone(),
            (Some(PatternChange::Days(days)), Some(rule)) => {
                Pattern::new(rule.pattern.frequency(), days.clone())?
            }
            (Some(PatternChange::Days(_)), None) => return Err(RuleError::NoFrequency.into()),
            (None, Some(rule)) => rule.pattern.clone(),
            (None, None) => return refuse_stray_fields(recur).map(|()| None),
        };
        let zone = recur
            .zone
            .as_ref()
            .or(changes.zone.as_ref().map(|named| &named.zone))
            .or(current.map(|rule| &rule.zone));
        let zone = self.storable_zone(zone).with_field(Field::SeriesZone)?;
        // Every 2 weeks must not become every 2 days silently.
        let current_interval = current
            .filter(|rule| rule.pattern.frequency() == pattern.frequency())
            .map(|rule| rule.interval);
        let after_done = recur
            .after_done
            .unwrap_or(current.is_some_and(|rule| rule.after_done));
        let mut lead = current.and_then(|rule| rule.lead.clone());
        recur.lead.apply(&mut lead);
        let rule = Rule::new(pattern, recur.interval.or(current_interval), zone)?;
        Ok(Some(rule.with_after_done(after_done)?.with_lead(lead)))
    }

    /// Returns `zone` if it can be looked up by name, since only the name is stored.
    pub(super) fn storable_zone(&self, zone: Option<&Zone>) -> Result<Zone, ScheduleError> {
        let zone = zone.ok_or_else(|| ScheduleError::SeriesNeedsZone {
            local: self.clock.local.name().to_owned(),
        })?;
        self.clock
            .zones
            .find(zone.stored_name())
            .ok_or_else(|| ScheduleError::LocalZoneHasNoName {
                local: zone.name().to_owned(),
            })
    }

    /// Makes the tickler a one-off at `first`, or with a rule, a series from the first slot at or
    /// after it. With no `first`, it is undated.
    fn schedule(
        &mut self,
        tickler: &mut Tickler,
        first: Option<&When>,
        rule: Option<Rule>,
    ) -> Result<()> {
        tickler.timing.snoozes = None;
        tickler.progress.fires.warned_at = None;
        let Some(rule) = rule else {
            tickler.timing.schedule = first.map_or(Schedule::Undated, Schedule::at);
            tickler.postpone(tickler.timing.schedule.due());
            tickler.timing.is_due_counted =
                first.is_some_and(|first| first.precision == Precision::FromNow);
            return Ok(());
        };
        let first = first
            .ok_or(ScheduleError::SomedayInSeries)
            .with_field(Field::Due)?;
        let (mut series, slot) = Series::begin(rule, first)
            .ok_or(ScheduleError::NoSlotFromThen)
            .with_field(Field::Due)?;
        if series.anchor.duration_since(first.at).as_secs() != 0 {
            self.notices.push(Notice::new(format!(
                "{} does not fit the rule, so it was snapped to {}.",
                series.rule.zone.show(first.at),
                series.rule.zone.show(series.anchor)
            )));
        }
        if matches!(series.rule.pattern, Pattern::MonthlyNth { nth: 5 | -5, .. }) {
            self.notices.push(Notice::new(
                "Most months have no fifth such day and are skipped; -1 means the last.",
            ));
        }
        let due = first_due(&series, slot, first.is_all_day()).with_field(Field::Lead)?;
        if let Some(old) = tickler.series() {
            inherit(&mut series, old);
            self.notices
                .extend(Notice::replaced(tickler, due, self.clock));
        }
        tickler.start_series(series, slot, due);
        tickler.postpone(due.into());
        tickler
            .timing
            .schedule
            .set_all_day(first.is_all_day(), &first.zone);
        tickler.skip_paused_slots();
        Ok(())
    }

    /// Sets the series' end, its auto-advance and its catch-up. They come last, because they must
    /// fit all the rest.
    pub fn set_end_and_advance(&mut self, tickler: &mut Tickler, changes: &Changes) -> Result<()> {
        if let (Some(occurrence), Some(recur)) =
            (tickler.timing.occurrence_mut(), changes.recur.value())
        {
            match &recur.ends {
                Patch::Keep => {}
                Patch::Clear => occurrence.set_last_day(None),
                Patch::Set(phrase) => occurrence
                    .set_last_day(Some(self.last_day(phrase, &occurrence.series().rule.zone)?)),
            }
            for (policy, is_on) in [
                (OnMiss::CatchUp, recur.catch_up),
                (OnMiss::AutoAdvance, recur.auto_advance),
            ] {
                if let Some(is_on) = is_on {
                    occurrence.set_on_miss(occurrence.series().on_miss.switch(policy, is_on));
                }
            }
        }
        check_end_and_advance(tickler)
    }

    fn last_day(&mut self, phrase: &Phrase, zone: &Zone) -> Result<Date> {
        let when = phrase.resolve(zone, self.clock).with_field(Field::Ends)?;
        if when.precision == Precision::TimeOfDay {
            return Err(Error::input(
                Field::Ends,
                ScheduleError::EndsWithTimeOfDay(phrase.text().to_owned()),
            ));
        }
        self.note_guesses(&when);
        Ok(when.date())
    }

    /// Notes what might surprise about a due that was just set.
    pub fn review_due(&mut self, tickler: &Tickler) {
        let now = self.clock.now;
        if tickler
            .timing
            .schedule
            .due()
            .instant()
            .is_some_and(|due| tickler.timing.is_paused(due.max(now)))
        {
            self.notices.push(Notice::new(format!(
            "{tickler} is paused then, and comes due only when the pause ends or it is resumed.", tickler = tickler.label())));
        } else if tickler
            .expiry(self.clock)
            .is_some_and(|expiry| expiry <= now)
        {
            self.notices.push(already_expired_notice());
        } else if tickler.due() < now
            && tickler.timing.whole_day(self.clock) != Some(self.clock.today())
        {
            self.notices.push(Notice::new(format!(
                "That is in the past, so it is due at once. It is now {}.",
                self.clock.local.show(self.clock.now)
            )));
        }
        if let Some(at) = tickler.ringing_time(self.clock).filter(|&at| {
            !tickler.channel().is_agent() && tickler.timing.is_all_day(self.clock) && at > now
        }) {
            self.notices.push(Notice::about_setup(format!(
                "No time of day was given, so it is sent at {}.",
                self.clock.local.wall(at).strftime("%H:%M")
            )));
        }
    }
}

/// Rejects a series that ends before this occurrence, or that could never advance by itself as it
/// is asked to.
fn check_end_and_advance(tickler: &Tickler) -> Result<()> {
    let Some(occurrence) = tickler.occurrence() else {
        return Ok(());
    };
    let series = occurrence.series();
    if let Some(ends) = series.ends
        && ends < occurrence.date()
    {
        return Err(Error::input(
            Field::Ends,
            ScheduleError::EndsBeforeOccurrence {
                ends,
                occurrence: occurrence.date(),
            },
        ));
    }
    if series.on_miss == OnMiss::CatchUp && series.rule.after_done {
        return Err(Error::input(
            Field::CatchUp,
            ScheduleError::CatchUpAfterDone,
        ));
    }
    if series.on_miss == OnMiss::AutoAdvance && tickler.channel().is_agent() {
        return Err(Error::input(
            Field::AutoAdvance,
            ScheduleError::AutoAdvanceForAgent,
        ));
    }
    if series.on_miss == OnMiss::AutoAdvance
        && tickler.delivery.nag().is_some()
        && tickler.delivery.nag_max().is_none()
    {
        return Err(Error::input(
            Field::AutoAdvance,
            ScheduleError::AutoAdvanceWithEndlessNag,
        ));
    }
    Ok(())
}

/// Rejects the fields of a series on a tickler that has no series, and is given none.
fn refuse_stray_fields(recur: &RecurChanges) -> Result<()> {
    let given = [
        (Field::Interval, recur.interval.is_some()),
        (Field::Ends, !recur.ends.is_keep()),
        (Field::AutoAdvance, recur.auto_advance == Some(true)),
        (Field::AfterDone, recur.after_done == Some(true)),
        (Field::CatchUp, recur.catch_up == Some(true)),
        (Field::Lead, !recur.lead.is_keep()),
    ];
    match given.into_iter().find(|&(_, is_given)| is_given) {
        Some((field, _)) => Err(Error::input(field, ScheduleError::NeedsSeries)),
        None if recur.zone.is_some() => Err(RuleError::NoFrequency.into()),
        None => Ok(()),
    }
}

fn first_due(series: &Series, slot: Slot, is_all_day: bool) -> Result<Timestamp, ScheduleError> {
    let Some(lead) = &series.rule.lead else {
        return Ok(series.anchor);
    };
    let typed = lead.as_typed().to_owned();
    if is_all_day && !lead.is_whole_days() {
        return Err(ScheduleError::LeadNotWholeDays(typed));
    }
    series
        .scheduled_time(slot)
        .filter(|_| series.has_room_for_lead(slot))
        .ok_or(ScheduleError::LeadTooLong(typed))
}

/// Gives a series that starts again what the old one had beside its rule.
fn inherit(series: &mut Series, old: &Series) {
    series.ends = old.ends;
    series.on_miss = old.on_miss;
    // A calendar's exceptions name slots, which mean the same only at the same hour and frequency.
    if old.start.time() == series.start.time()
        && old.rule.pattern.frequency() == series.rule.pattern.frequency()
    {
        series.except.clone_from(&old.except);
        series.extra.clone_from(&old.extra);
    }
}

impl Notice {
    /// Names the due occurrence that a new schedule, which starts at `new_due`, puts an end to.
    fn replaced(occurrence: &Tickler, new_due: Timestamp, clock: &Clock) -> Option<Self> {
        (occurrence.is_overdue(clock.now) && new_due > clock.now && occurrence.series().is_some())
            .then(|| {
                Self::new(format!(
                    "This replaces the occurrence that was due {}, which will not come up again.",
                    due_for_person(occurrence, clock)
                ))
            })
    }
}

/// Whether a request asks for the series that the pending `tickler` has, which then stays as it is.
fn repeats_current_rule(tickler: &Tickler, asked: &Series, changes: &Changes) -> bool {
    tickler.is_pending()
        && !changes.names_a_day()
        && tickler
            .series()
            .is_some_and(|current| current.has_same_rule_as(asked))
}

/// Says that a tickler is missed as soon as it is saved.
pub fn already_expired_notice() -> Notice {
    Notice::new(
        "It has expired already, and counts as missed. To be reminded, give a later due or a \
             longer expiry.",
    )
}

pub fn reopened_notice() -> Notice {
    Notice::new("It was done, and is pending again.")
}
