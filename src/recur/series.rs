//! A rule, anchored in time, and the slots that it gives.

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use super::{Pattern, PatternSpec, Slot};
use crate::support::error::{Error, Result};
use crate::support::json::Members;
use crate::time::{Duration, When, Zone, stored};

const LONGEST_INTERVAL: i64 = 10_000;
/// Enough slots to meet the shortest month and a leap day.
const GAPS_SAMPLED: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub pattern: Pattern,
    pub interval: i64,
    pub zone: Zone,
    /// The interval counts from each completion, not from the start.
    pub after_done: bool,
    /// How long before its slot an occurrence comes due.
    pub lead: Option<Duration>,
}

impl Rule {
    pub fn new(pattern: Pattern, interval: Option<i64>, zone: Zone) -> Result<Self> {
        let refuse = |problem: String| Err(Error::input("recur.interval", problem));
        match interval.unwrap_or(1) {
            2.. if matches!(pattern, Pattern::Rrule(_)) => {
                refuse("an RRULE has its own; write INTERVAL=2 in it".to_owned())
            }
            interval @ 1..=LONGEST_INTERVAL => {
                Ok(Self { pattern, interval, zone, after_done: false, lead: None })
            }
            other => refuse(format!("{other} is out of range; give 1 to {LONGEST_INTERVAL}")),
        }
    }

    pub fn counted_from_done(self, after_done: bool) -> Result<Self> {
        if after_done && self.pattern.names_days() {
            let problem = "it counts from the day of completion, and this rule names days; use plain daily, \
                           weekly, monthly or yearly with an interval";
            return Err(Error::input("recur.afterDone", problem));
        }
        Ok(Self { after_done, ..self })
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "SeriesRecord", into = "SeriesRecord")]
pub struct Series {
    pub rule: Rule,
    /// The first occurrence's wall time, as given. Every slot is worked out from it, so nothing drifts.
    pub start: DateTime,
    /// The first occurrence's instant, which the Node program's records have in place of `start`.
    pub anchor: Timestamp,
    /// The last day that may hold a slot.
    pub ends: Option<Date>,
    pub auto_advance: bool,
    /// What a calendar took out of the rule, and what it added. A moved occurrence is one of each.
    pub except: Vec<Slot>,
    pub extra: Vec<Slot>,
    pub unknown: Members,
}

/// A series as the file has it.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SeriesRecord {
    freq: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    by_weekday: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    by_month_day: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nth: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rrule: Option<String>,
    interval: Option<i64>,
    tz: Zone,
    #[serde(with = "stored")]
    anchor: Timestamp,
    start: DateTime,
    #[serde(skip_serializing_if = "Option::is_none")]
    ends: Option<Date>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    auto_advance: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    after_done: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<Duration>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    except: Vec<Slot>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    extra: Vec<Slot>,
    #[serde(flatten, skip_deserializing)]
    unknown: Members,
}

impl TryFrom<SeriesRecord> for Series {
    type Error = Error;

    fn try_from(record: SeriesRecord) -> Result<Self> {
        let SeriesRecord { freq, by_weekday, by_month_day, nth, rrule, start, anchor, ends, .. } = record;
        let pattern = PatternSpec { freq, by_weekday, by_month_day, nth, rrule }.parse()?;
        let rule = Rule::new(pattern, record.interval, record.tz)?.counted_from_done(record.after_done)?;
        let SeriesRecord { auto_advance, except, extra, unknown, lead, .. } = record;
        Ok(Self { rule: Rule { lead, ..rule }, start, anchor, ends, auto_advance, except, extra, unknown })
    }
}

impl From<Series> for SeriesRecord {
    fn from(series: Series) -> Self {
        let Series { rule, start, anchor, ends, auto_advance, except, extra, mut unknown } = series;
        let PatternSpec { freq, by_weekday, by_month_day, nth, rrule } = rule.pattern.spec();
        let Rule { interval, zone: tz, after_done, lead, .. } = rule;
        let (interval, none) = (Some(interval), Members::default());
        let mut record = Self {
            freq,
            by_weekday,
            by_month_day,
            nth,
            rrule,
            interval,
            tz,
            anchor,
            start,
            ends,
            auto_advance,
            after_done,
            lead,
            except,
            extra,
            unknown: none,
        };
        // A member that had no effect under an earlier rule must not stand beside its new namesake.
        if !unknown.is_empty() {
            let written = Members::of(&record);
            unknown.retain(|name| written.get(name).is_none());
        }
        record.unknown = unknown;
        record
    }
}

impl Series {
    pub fn new(rule: Rule, start: DateTime, anchor: Timestamp) -> Self {
        let (except, extra) = (Vec::new(), Vec::new());
        Self {
            rule,
            start,
            anchor,
            ends: None,
            auto_advance: false,
            except,
            extra,
            unknown: Members::default(),
        }
    }

    /// Anchors `rule` on the first slot from `first` on. `None` if there is none before the year 10000.
    pub fn begin(rule: Rule, first: &When) -> Option<(Self, Slot)> {
        let given = first.wall_in(&rule.zone);
        if let Pattern::Rrule(_) = rule.pattern {
            // The rule counts from what was given, as RFC 5545 has it, even if that is no instance.
            let start = given.with().subsec_nanosecond(0).build().ok()?;
            let mut series = Self::new(rule, start, first.at);
            let slot = series.slots_near(start).next()?;
            series.anchor = series.instant_of(slot)?;
            return Some((series, slot));
        }
        let unspaced = Self::new(Rule { interval: 1, ..rule.clone() }, given, first.at);
        let slot = unspaced.slots_near(given).next()?;
        let start = unspaced.wall_of(slot);
        let anchor = if start == given { first.at } else { unspaced.instant_of(slot)? };
        Some((Self::new(rule, start, anchor), slot))
    }

    /// The slot of a record that has none. A due that is not on a slot was snoozed, from the slot before
    /// it at the latest.
    pub fn slot_before(&self, due: Timestamp) -> Slot {
        let slots = self.slots_near(self.rule.zone.wall(due));
        let earlier = slots.take_while(|&slot| self.instant_of(slot).is_some_and(|at| at <= due));
        earlier.last().unwrap_or(Slot::Day(self.start.date()))
    }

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

    pub fn instant_of(&self, slot: Slot) -> Option<Timestamp> {
        match slot {
            Slot::Day(_) => self.rule.zone.instant(self.wall_of(slot)),
            Slot::Instant(at) => Some(at),
        }
    }

    /// When the occurrence on `slot` comes due, unless it is snoozed.
    pub fn due_of(&self, slot: Slot) -> Option<Timestamp> {
        let at = self.instant_of(slot)?;
        self.rule.lead.as_ref().map_or(Some(at), |lead| lead.before(at, &self.rule.zone))
    }

    /// The slot that follows `own`, for an occurrence that is completed at `now`.
    pub fn next_slot(&self, own: Slot, now: Timestamp) -> Option<Slot> {
        if !self.rule.after_done {
            return self.slots_after(self.instant_of(own)?.max(now)).next();
        }
        let Rule { pattern, interval, zone, .. } = &self.rule;
        let slot = match pattern {
            Pattern::Hourly => Slot::Instant(now.checked_add(SignedDuration::from_hours(*interval)).ok()?),
            _ => Slot::Day(*pattern.dates_in(zone.wall(now).date(), *interval)?.first()?),
        };
        Some(slot).filter(|&slot| self.lasts_to(slot))
    }

    /// The slots that follow `own`, if it is completed at `now` and each later one on time.
    pub fn slots_following(&self, own: Slot, now: Timestamp) -> impl Iterator<Item = Slot> {
        std::iter::successors(self.next_slot(own, now), |&slot| self.next_slot(slot, self.instant_of(slot)?))
    }

    /// The rule's slots after `after`, with a calendar's exceptions, until the series ends.
    pub fn slots_after(&self, after: Timestamp) -> impl Iterator<Item = Slot> {
        let timed = move |slot: Slot| Some((self.instant_of(slot)?, slot)).filter(|&(at, _)| at > after);
        let ruled = self.slots_near(self.rule.zone.wall(after)).take_while(|&slot| self.lasts_to(slot));
        let mut ruled = ruled.filter(|slot| !self.except.contains(slot)).filter_map(timed).peekable();
        let mut extra: Vec<(Timestamp, Slot)> = self.extra.iter().copied().filter_map(timed).collect();
        extra.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
        std::iter::from_fn(move || {
            let is_sooner = |added: &mut (Timestamp, Slot)| ruled.peek().is_none_or(|next| added.0 < next.0);
            let (_, slot) = extra.pop_if(is_sooner).or_else(|| ruled.next())?;
            Some(slot).filter(|&slot| self.lasts_to(slot))
        })
    }

    pub fn lasts_to(&self, slot: Slot) -> bool {
        self.ends.is_none_or(|ends| self.wall_of(slot).date() <= ends)
    }

    /// The rule's slots from a little before `wall`. Starting early catches one that a clock change
    /// pushed over midnight.
    fn slots_near(&self, wall: DateTime) -> Box<dyn Iterator<Item = Slot> + '_> {
        let (Rule { pattern, interval, zone, .. }, start) = (&self.rule, self.start.date());
        let period = match pattern {
            Pattern::Rrule(rule) => {
                let instances = rule.instances(self.start, wall.saturating_sub(1.day()), zone);
                return Box::new(instances.map_while(|wall| self.slot_at(wall)));
            }
            Pattern::Hourly => self.start.duration_until(wall).as_hours() - 24,
            _ => pattern.period_of(start, wall.date()),
        };
        let periods = ((period.div_euclid(*interval) - 1).max(0)..).map(move |n| n * interval);
        if *pattern == Pattern::Hourly {
            let instants =
                periods.map_while(|hours| self.anchor.checked_add(SignedDuration::from_hours(hours)).ok());
            return Box::new(instants.map(Slot::Instant));
        }
        let dates = periods.map_while(move |period| pattern.dates_in(start, period)).flatten();
        Box::new(dates.filter(move |&date| date >= start).map(Slot::Day))
    }

    /// Whether each occurrence from `first` on comes due after the slot before it.
    pub fn has_room_for_lead(&self, first: Slot) -> bool {
        let endless = Self { ends: None, ..self.clone() };
        let Some(mut last) = self.instant_of(first) else { return false };
        endless.slots_following(first, last).take(GAPS_SAMPLED).all(|slot| {
            let before = std::mem::replace(&mut last, self.instant_of(slot).unwrap_or(Timestamp::MAX));
            self.due_of(slot).is_some_and(|due| due > before)
        })
    }

    /// The pattern that keeps these days if the series starts again from `slot`, which a short month
    /// may have moved.
    pub fn pattern_from(&self, slot: Slot) -> Pattern {
        let wall = self.wall_of(slot);
        match &self.rule.pattern {
            Pattern::Monthly(None) if wall.day() != self.start.day() && !self.rule.after_done => {
                Pattern::Monthly(Some(self.start.day()))
            }
            Pattern::Rrule(rule) => {
                let rest = super::rrule::Rrule::parse(&rule.text_from(self.start, wall, &self.rule.zone));
                Pattern::Rrule(rest.map_or_else(|_| rule.clone(), Box::new))
            }
            other => other.clone(),
        }
    }

    /// For example `↻ weekly SU 07:00 America/Phoenix`. The zone is left out if it is `assumed`.
    pub fn describe(&self, assumed: Option<&Zone>) -> String {
        let Rule { pattern, interval, zone, after_done, lead } = &self.rule;
        let mut text = format!("↻ {}", pattern.describe(*interval, (!after_done).then(|| self.start.date())));
        if *after_done {
            text += " after completion";
        }
        if *pattern != Pattern::Hourly {
            text += &self.start.strftime(" %H:%M").to_string();
        }
        if assumed != Some(zone) {
            text += &format!(" {}", zone.name());
        }
        if let Some(ends) = self.ends {
            text += &format!(" until {}", ends.strftime("%a %Y-%m-%d"));
        }
        if let Some(lead) = lead {
            text += &format!(", {} ahead", lead.as_typed());
        }
        if self.auto_advance {
            text += ", auto-advance";
        }
        text
    }
}
