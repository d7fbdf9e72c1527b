//! A rule that is anchored in time, and the slots that it gives.

use std::cmp::Reverse;
use std::collections::VecDeque;

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::{Pattern, Rrule, Rule, Slot};
use crate::language::When;
use crate::time::{Zone, just_before};
use crate::util::json::UnknownFields;

/// A lead is checked against this many gaps, which is enough to meet the shortest month and a leap
/// day.
const GAPS_SAMPLED: usize = 60;

/// A rule with a start, an end and exceptions.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub rule: Rule,
    /// The first occurrence's wall time, as it was given. Every slot is computed from this, so that
    /// nothing drifts.
    pub start: DateTime,
    /// The first occurrence's instant, which the Node program's records have in place of `start`.
    pub anchor: Timestamp,
    /// The last day that may hold a slot.
    pub ends: Option<Date>,
    pub on_miss: OnMiss,
    /// The slots that a calendar took out of the rule.
    pub except: Vec<Slot>,
    /// The slots that a calendar added to the rule. A moved occurrence is one of these and one
    /// exception.
    pub extra: Vec<Slot>,
    pub unknown: UnknownFields,
}

/// What a series does when nobody completes an occurrence in time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OnMiss {
    /// Slots that have gone by are passed over.
    #[default]
    PassOver,
    /// Every slot is owed, and follows the one before it.
    CatchUp,
    /// A pushed occurrence is finished by its last message.
    AutoAdvance,
}

impl OnMiss {
    /// Turns `policy` on or off. Turning off one that is not in force changes nothing.
    pub fn switch(self, policy: Self, is_on: bool) -> Self {
        match (is_on, self == policy) {
            (true, _) => policy,
            (false, true) => Self::PassOver,
            (false, false) => self,
        }
    }
}

impl Series {
    /// Builds a series with no end and no exceptions.
    pub fn new(rule: Rule, start: DateTime, anchor: Timestamp) -> Self {
        Self {
            rule,
            start,
            anchor,
            ends: None,
            on_miss: OnMiss::default(),
            except: Vec::new(),
            extra: Vec::new(),
            unknown: UnknownFields::default(),
        }
    }

    /// Starts a series on the first slot of `rule` from `first` on, and returns that slot too.
    /// Returns `None` if there is no slot before the year 10000.
    pub fn begin(rule: Rule, first: &When) -> Option<(Self, Slot)> {
        let given = first.wall_in(&rule.zone);
        if let Pattern::Rrule(_) = rule.pattern {
            // By RFC 5545, a rule counts from the start that was given, even if it does not fall
            // then.
            let start = given.with().subsec_nanosecond(0).build().ok()?;
            let mut series = Self::new(rule, start, first.at);
            let slot = series.slots_near(start).next()?;
            series.anchor = series.instant_of(slot)?;
            return Some((series, slot));
        }
        // The interval counts from the first slot, so it plays no part in finding that slot.
        let every_period = Self::new(
            Rule {
                interval: 1,
                ..rule.clone()
            },
            given,
            first.at,
        );
        let slot = every_period.slots_near(given).next()?;
        let start = every_period.wall_of(slot);
        let anchor = if start == given {
            first.at
        } else {
            every_period.instant_of(slot)?
        };
        Some((Self::new(rule, start, anchor), slot))
    }

    /// Returns the last slot at or before `due`. A record that names no slot is assumed to be on
    /// this one, and snoozed if its due is later.
    pub fn slot_before(&self, due: Timestamp) -> Slot {
        self.slots_near(self.rule.zone.wall(due))
            .take_while(|&slot| self.instant_of(slot).is_some_and(|at| at <= due))
            .last()
            .unwrap_or(Slot::Day(self.start.date()))
    }

    /// Returns the slot that stands for `wall`, whether or not the rule falls then.
    pub fn slot_at(&self, wall: DateTime) -> Option<Slot> {
        if wall.time() == self.start.time() {
            return Some(Slot::Day(wall.date()));
        }
        self.rule.zone.instant(wall).map(Slot::Instant)
    }

    pub fn wall_of(&self, slot: Slot) -> DateTime {
        match slot {
            Slot::Day(date) => date.to_datetime(self.start.time()),
            Slot::Instant(at) => self.rule.zone.wall(at),
        }
    }

    /// Returns the instant of `slot`, or `None` past the year 9999.
    pub fn instant_of(&self, slot: Slot) -> Option<Timestamp> {
        match slot {
            Slot::Day(_) => self.rule.zone.instant(self.wall_of(slot)),
            Slot::Instant(at) => Some(at),
        }
    }

    /// Returns when the occurrence on `slot` comes due if it is not snoozed: at the slot, less any
    /// lead.
    pub fn scheduled_time(&self, slot: Slot) -> Option<Timestamp> {
        let at = self.instant_of(slot)?;
        match &self.rule.lead {
            Some(lead) => lead.before(at, &self.rule.zone),
            None => Some(at),
        }
    }

    /// Returns the slot that follows `slot`, if its occurrence is completed at `completed_at`.
    pub fn next_slot(&self, slot: Slot, completed_at: Timestamp) -> Option<Slot> {
        if !self.rule.after_done {
            return self
                .slots_after(self.instant_of(slot)?.max(completed_at))
                .next();
        }
        let Rule {
            pattern,
            interval,
            zone,
            ..
        } = &self.rule;
        let next = if *pattern == Pattern::Hourly {
            Slot::Instant(
                completed_at
                    .checked_add(SignedDuration::from_hours(*interval))
                    .ok()?,
            )
        } else {
            let dates = pattern.dates_in(zone.wall(completed_at).date(), *interval)?;
            Slot::Day(*dates.first()?)
        };
        self.lasts_to(next).then_some(next)
    }

    /// Iterates over the slots that follow `slot`, if its occurrence is completed at `completed_at`
    /// and each later one on time.
    pub fn slots_following(
        &self,
        slot: Slot,
        completed_at: Timestamp,
    ) -> Box<dyn Iterator<Item = Slot> + '_> {
        if !self.rule.after_done {
            return Box::new(
                self.instant_of(slot)
                    .into_iter()
                    .flat_map(move |at| self.slots_after(at.max(completed_at))),
            );
        }
        Box::new(std::iter::successors(
            self.next_slot(slot, completed_at),
            |&slot| self.next_slot(slot, self.instant_of(slot)?),
        ))
    }

    pub fn slots_on(&self, date: Date) -> Vec<Slot> {
        let day_before = date
            .yesterday()
            .ok()
            .and_then(|day| self.rule.zone.start_of_day(day));
        let slots = day_before
            .into_iter()
            .flat_map(|after| self.slots_after(after));
        slots
            .take_while(|&slot| self.wall_of(slot).date() <= date)
            .filter(|&slot| self.wall_of(slot).date() == date)
            .collect()
    }

    /// Whether `other` is this rule at the same hours and on the same days, wherever it starts.
    pub fn has_same_rule_as(&self, other: &Self) -> bool {
        let at_any_interval = Self::new(
            Rule {
                interval: 1,
                ..self.rule.clone()
            },
            self.start,
            self.anchor,
        );
        let falls_then = || {
            at_any_interval
                .slots_from(other.anchor)
                .next()
                .and_then(|slot| self.instant_of(slot))
                == Some(other.anchor)
        };
        self.rule == other.rule
            && (self.rule.pattern == Pattern::Hourly
                || (self.rule.after_done && self.start.time() == other.start.time())
                || falls_then())
    }

    /// Like [`Self::slots_after`], and includes a slot that is at `start`.
    pub fn slots_from(&self, start: Timestamp) -> impl Iterator<Item = Slot> {
        self.slots_after(just_before(start))
    }

    /// Iterates over the slots that are later than `after`, with a calendar's exceptions, until the
    /// series ends.
    pub fn slots_after(&self, after: Timestamp) -> impl Iterator<Item = Slot> {
        let with_instant_if_later = move |slot: Slot| {
            let at = self.instant_of(slot)?;
            (at > after).then_some((at, slot))
        };
        let mut regular = self
            .slots_from_about(self.rule.zone.wall(after))
            .take_while(|&slot| self.lasts_to(slot))
            .filter(|slot| !self.except.contains(slot))
            .filter_map(with_instant_if_later)
            .peekable();
        let mut extra: Vec<(Timestamp, Slot)> = self
            .extra
            .iter()
            .copied()
            .filter_map(with_instant_if_later)
            .collect();
        extra.sort_by_key(|&(at, _)| Reverse(at));
        extra.dedup_by_key(|&mut (at, _)| at);
        // This merges the two lists by time. The earliest extra slot is at the end of its list.
        std::iter::from_fn(move || {
            let sooner_extra = extra.pop_if(|(extra_at, _)| {
                regular
                    .peek()
                    .is_none_or(|(regular_at, _)| *extra_at < *regular_at)
            });
            let (at, slot) = sooner_extra.or_else(|| regular.next())?;
            // A date that the rule gives too is one occurrence.
            extra.pop_if(|(extra_at, _)| *extra_at == at);
            self.lasts_to(slot).then_some(slot)
        })
    }

    /// Whether the series has fixed slots, and on average one a week or more.
    pub fn is_frequent(&self) -> bool {
        let walls = self
            .slots_near(self.start)
            .take(GAPS_SAMPLED + 1)
            .map(|slot| self.wall_of(slot));
        let Some((gaps, last)) = walls.enumerate().last() else {
            return false;
        };
        let first = self.rule.zone.wall(self.anchor).date();
        let days = first.duration_until(last.date()).as_hours() / 24;
        !self.rule.after_done && gaps > 0 && days <= 7 * gaps as i64
    }

    /// Whether `slot` is on or before the series' last day.
    pub fn lasts_to(&self, slot: Slot) -> bool {
        self.ends
            .is_none_or(|ends| self.wall_of(slot).date() <= ends)
    }

    /// Whether each occurrence after `first` comes due later than the slot before it.
    pub fn has_room_for_lead(&self, first: Slot) -> bool {
        let Some(mut previous) = self.instant_of(first) else {
            return false;
        };
        let endless = Self {
            ends: None,
            ..self.clone()
        };
        for slot in endless.slots_following(first, previous).take(GAPS_SAMPLED) {
            if self.scheduled_time(slot).is_none_or(|due| due <= previous) {
                return false;
            }
            previous = self.instant_of(slot).unwrap_or(Timestamp::MAX);
        }
        true
    }

    /// Returns the pattern that gives the same days if the series starts again from `slot`. It
    /// differs if a short month moved that slot, or if an RRULE counts its occurrences.
    pub fn pattern_from(&self, slot: Slot) -> Pattern {
        let wall = self.wall_of(slot);
        match &self.rule.pattern {
            Pattern::Monthly(None) if wall.day() != self.start.day() && !self.rule.after_done => {
                Pattern::Monthly(Some(self.start.day()))
            }
            Pattern::Rrule(rule) => {
                let remaining = Rrule::parse(&rule.text_from(self.start, wall, &self.rule.zone));
                Pattern::Rrule(remaining.map_or_else(|_| rule.clone(), Box::new))
            }
            other => other.clone(),
        }
    }

    /// Carries the series into another zone. It keeps its wall times, unless it goes by elapsed
    /// hours.
    pub fn travel_to(&mut self, zone: Zone) {
        let from = std::mem::replace(&mut self.rule.zone, zone);
        if self.rule.pattern == Pattern::Hourly {
            self.start = self.rule.zone.wall(self.anchor);
            return;
        }
        self.anchor = self
            .rule
            .zone
            .instant(from.wall(self.anchor))
            .unwrap_or(self.anchor);
        let moved = |slots: &[Slot]| -> Vec<Slot> {
            slots
                .iter()
                .map(|&slot| self.slot_after_travel(slot, &from))
                .collect()
        };
        (self.except, self.extra) = (moved(&self.except), moved(&self.extra));
    }

    pub fn slot_after_travel(&self, slot: Slot, from: &Zone) -> Slot {
        match slot {
            Slot::Instant(at) if self.rule.pattern != Pattern::Hourly => {
                self.slot_at(from.wall(at)).unwrap_or(slot)
            }
            _ => slot,
        }
    }

    /// Like [`Self::slots_near`], but starts early only near a clock change. A day of a minutely
    /// rule takes long.
    fn slots_from_about(&self, wall: DateTime) -> Box<dyn Iterator<Item = Slot> + '_> {
        match &self.rule.pattern {
            Pattern::Rrule(rule) if !self.rule.zone.changes_near(wall) => {
                self.rrule_slots(rule, wall)
            }
            _ => self.slots_near(wall),
        }
    }

    fn rrule_slots(&self, rule: &Rrule, from: DateTime) -> Box<dyn Iterator<Item = Slot> + '_> {
        let zone = &self.rule.zone;
        let mut walls = rule.instances(self.start, from, zone).peekable();
        if !rule.falls_in_every_hour() {
            return Box::new(walls.map_while(|wall| self.slot_at(wall)));
        }
        let mut repeated = VecDeque::new();
        Box::new(std::iter::from_fn(move || {
            let second = walls.peek().and_then(|&wall| zone.second_instant(wall));
            if second.is_none()
                && let Some(at) = repeated.pop_front()
            {
                return Some(Slot::Instant(at));
            }
            repeated.extend(second);
            self.slot_at(walls.next()?)
        }))
    }

    /// Iterates over the rule's slots from a little before `wall`. Starting early catches a slot
    /// that a clock change pushed over midnight.
    fn slots_near(&self, wall: DateTime) -> Box<dyn Iterator<Item = Slot> + '_> {
        let start = self.start.date();
        match &self.rule.pattern {
            Pattern::Rrule(rule) => self.rrule_slots(rule, wall.saturating_sub(1.day())),
            Pattern::Hourly => {
                let instants = self
                    .periods_near(self.start.duration_until(wall).as_hours() - 24)
                    .map_while(|hours| {
                        self.anchor
                            .checked_add(SignedDuration::from_hours(hours))
                            .ok()
                    });
                Box::new(instants.map(Slot::Instant))
            }
            pattern => {
                let dates = self
                    .periods_near(pattern.period_of(start, wall.date()))
                    .map_while(move |period| pattern.dates_in(start, period))
                    .flatten();
                Box::new(dates.filter(move |&date| date >= start).map(Slot::Day))
            }
        }
    }

    /// Iterates over the periods in which the series falls, from one interval before `period`.
    fn periods_near(&self, period: i64) -> impl Iterator<Item = i64> {
        let interval = self.rule.interval;
        let first = (period.div_euclid(interval) - 1).max(0);
        (first..).map(move |count| count * interval)
    }
}
