//! `create`: a new tickler, or an update of the pending one that has the same key.

use super::complete::advance_if_spent;
use super::schedule::{self, Scheduler};
use super::{Context, Details, Outcome, Reply};
use crate::model::channel::Channel;
use crate::model::tickler::{Tickler, new_id};
use crate::support::error::{Error, Result};
use crate::support::text::quote;

pub fn create(context: &Context, details: &Details, default_creator: &str) -> Result<Reply> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let fresh = draft(context, details, default_creator, &mut scheduler)?;

    let mut transaction = context.store.begin(clock)?;
    let tickler = match transaction.document().ticklers.iter().find(|other| fresh.shares_key_with(other)) {
        Some(present) => update(present, fresh, details, &mut scheduler.notes)?,
        None => fresh,
    };
    scheduler.review_series(&tickler);
    let ticklers = advance_if_spent(&mut transaction, tickler, clock, &mut scheduler.notes);
    let faults = transaction.commit()?.faults;
    let outcome = Outcome::Created { store: context.store.path().to_owned() };
    Ok(Reply::new(clock, outcome, ticklers).with_notes(scheduler.notes).with_faults(faults))
}

/// Needs no store, so that bad input touches nothing.
fn draft(context: &Context, details: &Details, creator: &str, scheduler: &mut Scheduler) -> Result<Tickler> {
    let missing = |field| {
        Error::input(field, "it is missing; a tickler needs a title, and a due time such as \"in 3 days\"")
    };
    let title = details.title.clone().ok_or_else(|| missing("title"))?;
    let mut tickler = Tickler::new(new_id(), title, context.clock.now);
    tickler.creator = creator.to_owned();
    tickler.created_at = Some(context.clock.now);
    details.label(&mut tickler)?;
    // Most likely a script's variable that is not set.
    for (field, given, kept) in
        [("project", &details.project, &tickler.project), ("key", &details.key, &tickler.key)]
    {
        if given.is_some() && kept.is_none() {
            return Err(Error::input(field, "it is blank; give a name, or leave it out"));
        }
    }
    tickler.notify = details.channel(context)?.unwrap_or(Channel::Agent);
    tickler.nag = schedule::nag(details, None)?;
    tickler.due_as_typed = tickler.key.as_ref().and(schedule::typed_due(details));

    let rule = scheduler.rule(details, None)?;
    let first = scheduler.due(details, rule.as_ref())?.ok_or_else(|| missing("due"))?;
    scheduler.anchor(&mut tickler, &first, rule)?;
    scheduler.bound(&mut tickler, details)?;
    scheduler.review_due(&tickler, &first);
    Ok(tickler)
}

/// Text that was left out stays. The schedule and the channel are what this request says.
fn update(present: &Tickler, fresh: Tickler, details: &Details, notes: &mut Vec<String>) -> Result<Tickler> {
    let mut tickler = present.clone();
    details.label(&mut tickler)?;
    let rule = |tickler: &Tickler| tickler.series.as_ref().map(|series| series.rule.clone());
    let is_repeat = (&present.due_as_typed, rule(present), &present.nag)
        == (&fresh.due_as_typed, rule(&fresh), &fresh.nag);
    tickler.redirect(fresh.notify);
    let change = if is_repeat {
        // They speak of a due that is not being used.
        notes.clear();
        if let (Some(series), Some(asked)) = (&mut tickler.series, &fresh.series) {
            (series.ends, series.auto_advance) = (asked.ends, asked.auto_advance);
        }
        "its schedule is as it was"
    } else {
        tickler.start_series(fresh.series);
        tickler.start_nag(fresh.nag);
        tickler.due_as_typed = fresh.due_as_typed;
        tickler.postpone(fresh.due);
        "its schedule starts anew"
    };
    let key = quote(fresh.key.as_deref().unwrap_or_default());
    notes.insert(0, format!("Updated the pending tickler with the key {key}, and made no copy; {change}."));
    Ok(tickler)
}
