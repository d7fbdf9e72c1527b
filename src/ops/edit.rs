//! `edit`: changes what was named, and leaves the rest.

use super::complete::advance_if_spent;
use super::schedule::{self, Scheduler};
use super::snooze::{REOPENED, ensure_reopenable};
use super::{Context, Details, Outcome, RecurDetails, Reply};
use crate::model::tickler::Tickler;
use crate::recur::Rule;
use crate::support::error::{Error, Result};
use crate::support::text::quote;
use crate::time::When;

#[derive(Debug, Default, PartialEq)]
pub struct Edit {
    pub details: Details,
    pub no_recur: bool,
    pub no_nag: bool,
}

pub fn edit(context: &Context, id: &str, request: &Edit) -> Result<Reply> {
    if *request == Edit::default() {
        return Err(Error::input("edit", "nothing to change was given; add a flag such as --due or --title"));
    }
    let (clock, details) = (&context.clock, &request.details);
    let channel = details.channel(context)?;
    let mut scheduler = Scheduler::new(clock);

    let mut transaction = context.store.begin(clock)?;
    let before = transaction.find(id)?.usable()?;
    let mut tickler = before.clone();
    details.label(&mut tickler)?;
    if let Some(channel) = channel {
        tickler.redirect(channel);
    }
    if let Some(nag) = schedule::nag(details, before.nag.as_deref())? {
        tickler.start_nag(Some(nag));
    }
    if request.no_nag {
        (tickler.nag, tickler.nag_fire_count) = (None, 0);
    }
    let moves = details.due.is_some() || details.tz.is_some();
    if moves || request.no_recur || details.recur != RecurDetails::default() {
        ensure_reopenable(&before, transaction.document())?;
        reschedule(&mut tickler, request, &mut scheduler)?;
    }
    scheduler.bound(&mut tickler, details)?;
    if tickler.key.is_none() || details.due.is_some() {
        tickler.due_as_typed = tickler.key.as_ref().and(schedule::typed_due(details));
    }
    let takes_key = details.key.is_some() || details.project.is_some();
    let holder = transaction.document().ticklers.iter().find(|other| tickler.shares_key_with(other));
    if let Some(holder) = holder.filter(|_| takes_key) {
        let problem = format!("{} ({}) has that key already; pick another", quote(&holder.title), holder.id);
        return Err(Error::input("key", problem));
    }

    if tickler == before {
        scheduler.notes.push("It was like that already; nothing changed.".to_owned());
    } else if tickler.is_pending() {
        scheduler.review_series(&tickler);
    } else {
        scheduler.notes.push("It is done, and stays done.".to_owned());
    }
    let ticklers = advance_if_spent(&mut transaction, tickler, clock, &mut scheduler.notes);
    let faults = transaction.commit()?.faults;
    Ok(Reply::new(clock, Outcome::Edited, ticklers).with_notes(scheduler.notes).with_faults(faults))
}

fn reschedule(tickler: &mut Tickler, request: &Edit, scheduler: &mut Scheduler) -> Result<()> {
    let (details, was_pending) = (&request.details, tickler.is_pending());
    if request.no_recur {
        tickler.series = None;
    }
    let present = tickler.series.as_ref().map(|series| series.rule.clone());
    let rule = scheduler.rule(details, present.as_ref())?;
    match (scheduler.due(details, rule.as_ref())?, rule) {
        (Some(first), rule) => {
            scheduler.anchor(tickler, &first, rule)?;
            scheduler.review_due(tickler, &first);
        }
        (None, None) if details.tz.is_some() => {
            return Err(Error::input(
                "tz",
                "alone it changes nothing in a one-off; give a due or a rule too",
            ));
        }
        (None, Some(rule)) if Some(&rule) != present.as_ref() => {
            change_rule(tickler, rule, details.recur.pattern.is_some(), scheduler)?;
        }
        (None, _) => return Ok(()),
    }
    // Whoever gives a new time wants to hear of it then.
    if tickler.is_exhausted() {
        tickler.nag_fire_count = 0;
    }
    if !was_pending {
        scheduler.notes.push(REOPENED.to_owned());
    }
    Ok(())
}

/// With no new due, the series starts again from this occurrence's slot. A snooze is not the series'
/// time of day, but it still holds for this occurrence.
fn change_rule(
    tickler: &mut Tickler,
    mut rule: Rule,
    names_days: bool,
    scheduler: &mut Scheduler,
) -> Result<()> {
    let (mut wall, mut snoozed_to) = (None, None);
    if let Some(series) = &tickler.series {
        wall = When::from_wall(series.slot_wall(), &rule.zone);
        snoozed_to =
            Some(tickler.due).filter(|&due| series.rule.zone.instant(series.slot_wall()) != Some(due));
        if !names_days {
            rule.pattern = series.pattern_from_slot();
        }
    }
    let first = wall.unwrap_or_else(|| When::exactly(tickler.due, &rule.zone));
    scheduler.anchor(tickler, &first, Some(rule))?;
    tickler.due = snoozed_to.map_or(tickler.due, |due| due.max(tickler.due));
    Ok(())
}
