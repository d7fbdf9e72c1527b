//! Gives a tickler its due, its rule and its nag, and says what about them might surprise.

use jiff::civil::Date;

use super::Details;
use crate::model::tickler::Tickler;
use crate::recur::{Nag, Pattern, Rule, Series};
use crate::support::error::{Blame, Error, Result};
use crate::support::text::{fold, quote};
use crate::time::{Clock, Precision, When, Zone};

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
        name.map(|name| self.clock.zones.get(name).blame(field)).transpose()
    }

    /// Replies show local time, so a reading in another zone is spelt out.
    pub fn read(&mut self, field: &str, text: &str, zone: &Zone) -> Result<When> {
        let when = When::parse(text, zone, self.clock).blame(field)?;
        if when.zone.wall(when.at) != self.clock.local.wall(when.at) {
            self.notes.push(format!("Read {} as {}.", quote(text), when.zone.show(when.at)));
        }
        Ok(when)
    }

    /// The rule that `details` ask for. What they leave out comes from the `present` one.
    pub fn rule(&self, details: &Details, present: Option<&Rule>) -> Result<Option<Rule>> {
        let recur = &details.recur;
        let pattern = match (&recur.pattern, present) {
            (Some(spec), _) => spec.parse()?,
            (None, Some(rule)) => rule.pattern.clone(),
            (None, None) => {
                let strays = [
                    ("recur.interval", recur.interval.is_some()),
                    ("recur.ends", recur.ends.is_some()),
                    ("recur.autoAdvance", recur.auto_advance == Some(true)),
                ];
                return match strays.into_iter().find(|&(_, given)| given) {
                    Some((field, _)) => Err(Error::input(field, "it needs a series; give a recur rule too")),
                    None => Ok(None),
                };
            }
        };
        let zone = self.zone("recur.tz", recur.tz.as_deref())?.or(self.zone("tz", details.tz.as_deref())?);
        let zone = zone.or_else(|| present.map(|rule| rule.zone.clone())).ok_or_else(|| {
            let local = self.clock.local.name();
            Error::input("recur.tz", format!("a series needs a zone to keep its hours in; yours is {local}"))
        })?;
        let kept = present.filter(|rule| rule.pattern.freq() == pattern.freq()).map(|rule| rule.interval);
        Rule::new(pattern, recur.interval.or(kept), zone).map(Some)
    }

    /// The due that `details` give, read in their zone, else in the rule's.
    pub fn due(&mut self, details: &Details, rule: Option<&Rule>) -> Result<Option<When>> {
        let zone = self.zone("tz", details.tz.as_deref())?;
        let zone = zone.as_ref().or(rule.map(|rule| &rule.zone)).unwrap_or(&self.clock.local);
        details.due.as_deref().map(|text| self.read("due", text, zone)).transpose()
    }

    /// Makes `first`, or the first day from it that fits `rule`, the tickler's due.
    pub fn anchor(&mut self, tickler: &mut Tickler, first: &When, rule: Option<Rule>) -> Result<()> {
        let Some(rule) = rule else {
            tickler.series = None;
            tickler.postpone(first.at);
            return Ok(());
        };
        let mut series = Series::begin(rule, first)
            .ok_or_else(|| Error::input("due", "no day from then on fits the rule; give an earlier one"))?;
        let zone = &series.rule.zone;
        if series.slot != first.wall_in(zone).date() {
            let (given, snapped) = (zone.show(first.at), zone.show(series.anchor));
            self.notes.push(format!("{given} does not fit the rule, so it was snapped to {snapped}."));
        }
        if matches!(series.rule.pattern, Pattern::MonthlyNth { nth: 5 | -5, .. }) {
            self.notes
                .push("Most months have no fifth such day and are skipped; -1 means the last.".to_owned());
        }
        if let Some(old) = &tickler.series {
            (series.ends, series.auto_advance) = (old.ends, old.auto_advance);
        }
        tickler.postpone(series.anchor);
        tickler.start_series(Some(Box::new(series)));
        Ok(())
    }

    /// Sets the series' end and its auto-advance, which come last because they must fit all the rest.
    pub fn bound(&self, tickler: &mut Tickler, details: &Details) -> Result<()> {
        let is_endless = tickler.nag.as_ref().is_some_and(|nag| nag.max.is_none());
        let Some(series) = &mut tickler.series else { return Ok(()) };
        if let Some(text) = &details.recur.ends {
            series.ends = self.last_day(text, &series.rule.zone)?;
        }
        if let Some(ends) = series.ends.filter(|&ends| ends < series.slot) {
            let problem = format!("{ends} is before the occurrence on {}; give a later day", series.slot);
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

    fn last_day(&self, text: &str, zone: &Zone) -> Result<Option<Date>> {
        if text.trim().eq_ignore_ascii_case("never") {
            return Ok(None);
        }
        let when = When::parse(text, zone, self.clock).blame("recur.ends")?;
        if when.precision == Precision::TimeOfDay {
            let problem =
                format!("{} has a time of day; give the last day alone, as in 2027-06-30", quote(text));
            return Err(Error::input("recur.ends", problem));
        }
        Ok(Some(when.wall_in(&when.zone).date()))
    }

    /// Notes on a due that was just set from `when`.
    pub fn review_due(&mut self, tickler: &Tickler, when: &When) {
        let Clock { now, local, .. } = self.clock;
        if tickler.due < *now {
            self.notes
                .push(format!("That is in the past, so it is due at once. It is now {}.", local.show(*now)));
        }
        if tickler.notify.is_push() && when.precision == Precision::Day {
            self.notes.push("No time of day was given, so it will be sent at 00:00, midnight.".to_owned());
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
        every.ok_or_else(|| Error::input("nag.max", "it needs a nag; say how often, as in --nag 1d"))?;
    let nag = Nag::new(every, details.nag.max.or(present.and_then(|nag| nag.max).map(i64::from)))?;
    Ok(Some(Box::new(nag)))
}

/// The due as it was typed, for a tickler with a key. Its zone is part of what was said.
pub fn typed_due(details: &Details) -> Option<String> {
    let due = fold(details.due.as_deref()?.trim());
    Some(match &details.tz {
        Some(zone) => format!("{due} [{}]", fold(zone.trim())),
        None => due,
    })
}
