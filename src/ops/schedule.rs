//! Gives a tickler its due, its rule and its nag, and says what about them might surprise.

use arcstr::ArcStr;
use jiff::civil::Date;

use super::request::{Details, Recur};
use crate::model::tickler::Tickler;
use crate::recur::{Nag, Pattern, PatternSpec, Rule, Series};
use crate::support::error::{Blame, Error, Result};
use crate::support::text::{fold, quote};
use crate::time::{Clock, Duration, Precision, When, Zone};

impl Recur {
    /// `None` if it names no frequency and no days.
    pub(super) fn pattern(&self, present: Option<&Pattern>) -> Result<Option<Pattern>> {
        if let Some(text) = &self.shorthand {
            return PatternSpec::from_shorthand(text).blame("recur")?.parse().map(Some);
        }
        let Self { by_weekday, by_month_day, nth, rrule, .. } = self.clone();
        let days = PatternSpec { freq: String::new(), by_weekday, by_month_day, nth, rrule };
        let implied = days.rrule.as_ref().map(|_| "rrule").or(present.map(Pattern::freq));
        match (self.freq.as_deref(), implied) {
            (None, _) if days == PatternSpec::default() => Ok(None),
            (None, None) => Err(no_frequency()),
            (Some(freq), _) | (None, Some(freq)) => {
                PatternSpec { freq: freq.to_owned(), ..days }.parse().map(Some)
            }
        }
    }
}

fn no_frequency() -> Error {
    Error::input("recur.freq", "it is missing; give hourly, daily, weekdays, weekly, monthly or yearly")
}

/// Reads a request's times, and gathers the notes on them.
pub struct Scheduler<'a> {
    clock: &'a Clock,
    pub notes: Vec<String>,
}

impl<'a> Scheduler<'a> {
    pub fn new(clock: &'a Clock) -> Self {
        Self { clock, notes: Vec::new() }
    }

    pub fn zone(&self, field: &str, name: Option<&str>) -> Result<Option<Zone>> {
        name.map(|name| self.clock.zone_named(name).blame(field)).transpose()
    }

    /// Replies show local time, so a reading in another zone is spelt out. So is every guess.
    pub fn read(&mut self, field: &str, text: &str, zone: &Zone) -> Result<When> {
        let when = When::parse(text, zone, self.clock).blame(field)?;
        if when.zone.wall(when.at) != self.clock.local.wall(when.at) {
            self.notes.push(format!("Read {} as {}.", quote(text), when.zone.show(when.at)));
        }
        self.notes.extend(when.guesses.iter().cloned());
        Ok(when)
    }

    /// The rule that `details` ask for. What they leave out comes from the `present` one.
    pub fn rule(&self, details: &Details, present: Option<&Rule>) -> Result<Option<Rule>> {
        let recur = &details.recur;
        let pattern = match (recur.pattern(present.map(|rule| &rule.pattern))?, present) {
            (Some(pattern), _) => pattern,
            (None, Some(rule)) => rule.pattern.clone(),
            (None, None) => {
                let strays = [
                    ("recur.interval", recur.interval.is_some()),
                    ("recur.ends", recur.ends.is_some()),
                    ("recur.autoAdvance", recur.auto_advance == Some(true)),
                    ("recur.afterDone", recur.after_done == Some(true)),
                    ("recur.lead", recur.lead.is_some()),
                ];
                return match strays.into_iter().find(|&(_, given)| given) {
                    Some((field, _)) => Err(Error::input(field, "it needs a series; give a recur rule too")),
                    None if recur.tz.is_some() => Err(no_frequency()),
                    None => Ok(None),
                };
            }
        };
        let zone = self.zone("recur.tz", recur.tz.as_deref())?.or(self.zone("tz", details.tz.as_deref())?);
        let zone = zone.or_else(|| present.map(|rule| rule.zone.clone())).ok_or_else(|| {
            let local = self.clock.local.name();
            Error::input(
                "recur.tz",
                format!("a series needs a zone to keep its hours in; give local for yours, {local}"),
            )
        })?;
        // A series is stored with its zone's name, and must be found by it again.
        let zone = self.clock.zones.find(zone.name()).ok_or_else(|| {
            Error::input(
                "recur.tz",
                format!("the local zone, {}, has no IANA name; give one such as Europe/Berlin", zone.name()),
            )
        })?;
        let kept = present.filter(|rule| rule.pattern.freq() == pattern.freq()).map(|rule| rule.interval);
        let after_done = recur.after_done.or(present.map(|rule| rule.after_done)).unwrap_or(false);
        let lead = match recur.lead.as_deref().map(str::trim) {
            None => present.and_then(|rule| rule.lead.clone()),
            Some("") => None,
            Some(text) => Some(Duration::parse(text).blame("recur.lead")?),
        };
        Ok(Some(Rule {
            lead,
            ..Rule::new(pattern, recur.interval.or(kept), zone)?.counted_from_done(after_done)?
        }))
    }

    /// The due that `details` give, read in their zone, else in the rule's.
    pub fn due(&mut self, details: &Details, rule: Option<&Rule>) -> Result<Option<When>> {
        let zone = self.zone("tz", details.tz.as_deref())?;
        let zone = zone.as_ref().or(rule.map(|rule| &rule.zone)).unwrap_or(&self.clock.local);
        details.due.as_deref().map(|text| self.read("due", text, zone)).transpose()
    }

    /// Makes `first`, or the first day from it that fits `rule`, the tickler's due.
    pub fn anchor(&mut self, tickler: &mut Tickler, first: &When, rule: Option<Rule>) -> Result<()> {
        tickler.all_day = first.precision == Precision::Day;
        let Some(rule) = rule else {
            tickler.end_series();
            tickler.postpone(first.at);
            return Ok(());
        };
        let (mut series, slot) = Series::begin(rule, first).ok_or_else(|| {
            Error::input("due", "no day from then on fits the rule; give an earlier one, or another rule")
        })?;
        let zone = &series.rule.zone;
        if series.anchor.duration_since(first.at).as_secs() != 0 {
            let (given, snapped) = (zone.show(first.at), zone.show(series.anchor));
            self.notes.push(format!("{given} does not fit the rule, so it was snapped to {snapped}."));
        }
        if matches!(series.rule.pattern, Pattern::MonthlyNth { nth: 5 | -5, .. }) {
            self.notes
                .push("Most months have no fifth such day and are skipped; -1 means the last.".to_owned());
        }
        let due = match &series.rule.lead {
            None => series.anchor,
            Some(lead) => {
                let refuse =
                    |cause: &str| Error::input("recur.lead", format!("{} {cause}", quote(lead.as_typed())));
                if tickler.all_day && !lead.is_whole_days() {
                    return Err(refuse(
                        "is not whole days, and the slot has no time of day; give days, or a time",
                    ));
                }
                let due = series.due_of(slot).filter(|_| series.has_room_for_lead(slot));
                due.ok_or_else(|| {
                    refuse("is not shorter than the gap between two slots; give a shorter lead")
                })?
            }
        };
        if let Some(old) = &tickler.series {
            (series.ends, series.auto_advance) = (old.ends, old.auto_advance);
            if (old.start.time(), old.rule.pattern.freq())
                == (series.start.time(), series.rule.pattern.freq())
            {
                (series.except, series.extra) = (old.except.clone(), old.extra.clone());
            }
        }
        tickler.postpone(due);
        tickler.start_series(series, slot);
        Ok(())
    }

    /// Sets the series' end and its auto-advance, which come last because they must fit all the rest.
    pub fn set_end_and_advance(&mut self, tickler: &mut Tickler, details: &Details) -> Result<()> {
        let is_endless = tickler.nag.as_ref().is_some_and(|nag| nag.max.is_none());
        let (Some(series), Some(slot)) = (&mut tickler.series, tickler.slot) else { return Ok(()) };
        if let Some(text) = &details.recur.ends {
            series.ends = self.last_day(text, &series.rule.zone)?;
        }
        if let Some(ends) = series.ends.filter(|_| !series.lasts_to(slot)) {
            let problem = format!(
                "{ends} is before the occurrence on {}; give a later day",
                series.wall_of(slot).date()
            );
            return Err(Error::input("recur.ends", problem));
        }
        series.auto_advance = details.recur.auto_advance.unwrap_or(series.auto_advance);
        let refuse = |problem| Err(Error::input("recur.autoAdvance", problem));
        match (series.auto_advance, tickler.notify.is_push(), is_endless) {
            (true, false, _) => refuse("an agent's tickler waits to be completed; push it, or turn this off"),
            (true, _, true) => {
                refuse("an endless nag has no last fire; give the nag a max, or turn this off")
            }
            _ => Ok(()),
        }
    }

    fn last_day(&mut self, text: &str, zone: &Zone) -> Result<Option<Date>> {
        if text.trim().eq_ignore_ascii_case("never") {
            return Ok(None);
        }
        let when = When::parse(text, zone, self.clock).blame("recur.ends")?;
        if when.precision == Precision::TimeOfDay {
            let problem =
                format!("{} has a time of day; give the last day alone, as in 2027-06-30", quote(text));
            return Err(Error::input("recur.ends", problem));
        }
        self.notes.extend(when.guesses.iter().cloned());
        Ok(Some(when.wall_in(&when.zone).date()))
    }

    /// Notes on a due that was just set.
    pub fn review_due(&mut self, tickler: &Tickler) {
        let Clock { now, local, day_parts, .. } = self.clock;
        if tickler.due < *now {
            self.notes
                .push(format!("That is in the past, so it is due at once. It is now {}.", local.show(*now)));
        }
        if tickler.notify.is_push() && tickler.is_all_day(self.clock) {
            let morning = day_parts.morning.strftime("%H:%M");
            self.notes.push(format!("No time of day was given, so it is due at 00:00, and `tickler deliver` sends it at {morning}."));
        }
    }

    pub fn review_series(&mut self, tickler: &Tickler) {
        if tickler.notify.is_push() && tickler.series.is_some() && !tickler.auto_advances() {
            self.notes.push(
                "This series goes on only when each occurrence is completed. With auto-advance \
                 (--auto-advance, recur.autoAdvance) it goes on by itself."
                    .to_owned(),
            );
        }
    }
}

/// The nag that `details` ask for, if they speak of one. What they leave out comes from the `present` one.
pub fn nag(details: &Details, present: Option<&Nag>) -> Result<Option<Box<Nag>>> {
    let every = match (details.nag.every.as_deref(), details.nag.max) {
        (None, None) => return Ok(None),
        (every, _) => every.or(present.map(|nag| nag.every.as_typed())),
    };
    let every =
        every.ok_or_else(|| Error::input("nag.max", "it needs a nag; say how often, such as every 1d"))?;
    let nag =
        Nag::new(every, details.nag.max.or(present.and_then(|nag| nag.max).map(|max| max.get().into())))?;
    Ok(Some(Box::new(nag)))
}

/// The due as it was typed, for a tickler with a key. Its zone is part of what was said.
pub fn typed_due(details: &Details) -> Option<ArcStr> {
    let due = fold(details.due.as_deref()?.trim());
    Some(match &details.tz {
        Some(zone) => format!("{due} [{}]", fold(zone.trim())).into(),
        None => due.into(),
    })
}
