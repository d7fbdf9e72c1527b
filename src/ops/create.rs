//! `create`: a new tickler, or an update of the pending one that has the same key.

use super::complete::advance_if_spent;
use super::labels::{add_note, known_channel, relabel, set_condition};
use super::request::Details;
use super::schedule::{self, Scheduler};
use super::{Context, Outcome, Reply, claim, conditions};
use crate::model::change::Via;
use crate::model::channel::Channel;
use crate::model::tickler::{Origin, Tickler};
use crate::support::digest::new_id;
use crate::support::error::{Error, Result};
use crate::support::text::quote;
use crate::time::Stamp;

pub fn create(context: &Context, details: &Details) -> Result<Reply> {
    create_as(context, details, new_id())
}

/// With an `id` that stands for the request, the same request made again changes nothing.
pub(super) fn create_as(context: &Context, details: &Details, id: String) -> Result<Reply> {
    let mut scheduler = Scheduler::new(&context.clock);
    let fresh = draft(context, details, id, &mut scheduler)?;

    let mut transaction = context.begin()?;
    let document = transaction.document();
    if transaction.get(&fresh.id).is_some() || document.deleted.time_of(&fresh.id).is_some() {
        return Err(Error::Refused("that was added already".to_owned()));
    }
    let mut tickler = match document.ticklers.iter().find(|other| fresh.shares_key_with(other)) {
        Some(present) => update(present, fresh, details, context, &mut scheduler)?,
        None => fresh,
    };
    scheduler.notes.extend(add_note(&mut tickler, details.note.as_deref(), context)?);
    scheduler.review_series(&tickler);
    scheduler.notes.extend(claim::unserved_note(context, &tickler, document));
    scheduler.notes.extend(conditions::untested_note(context, &tickler));
    let ticklers = advance_if_spent(&mut transaction, tickler, &context.clock, &mut scheduler.notes);
    let outcome = Outcome::Created { store: context.store.path().to_owned() };
    let reply = context.commit(transaction, "create", outcome, ticklers)?;
    // A mistake in [times] changes what "morning" means.
    Ok(reply.with_notes(scheduler.notes).with_faults(context.config.faults()))
}

/// Needs no store, so that bad input touches nothing.
fn draft(context: &Context, details: &Details, id: String, scheduler: &mut Scheduler) -> Result<Tickler> {
    let missing = |field| {
        Error::input(field, "it is missing; a tickler needs a title, and a due time such as \"in 3 days\"")
    };
    let title = details.title.clone().ok_or_else(|| missing("title"))?;
    let mut tickler = Tickler::new(id, title, context.clock.now);
    tickler.creator =
        if context.via == Via::Mcp { "unknown".to_owned() } else { context.via.name().to_lowercase() };
    tickler.created_at = Some(Stamp::of(context.clock.now));
    tickler.origin = origin(context);
    relabel(&mut tickler, details, context)?;
    // Most likely a script's variable that is not set.
    for (field, given) in [("project", &details.project), ("key", &details.key), ("when", &details.when)] {
        if given.as_ref().is_some_and(|text| text.trim().is_empty()) {
            return Err(Error::input(field, "it is blank; give a value, or leave it out"));
        }
    }
    tickler.notify = details
        .notify
        .as_deref()
        .map_or(Ok(Channel::Agent), |name| known_channel(context, "notify", name))?;
    tickler.nag = schedule::nag(details, None)?;
    tickler.due_as_typed = tickler.key.as_ref().and(schedule::typed_due(details));

    let rule = scheduler.rule(details, None)?;
    let first = scheduler.due(details, rule.as_ref())?.ok_or_else(|| missing("due"))?;
    scheduler.anchor(&mut tickler, &first, rule)?;
    scheduler.set_end_and_advance(&mut tickler, details)?;
    set_condition(&mut tickler, details, context)?;
    scheduler.review_due(&tickler);
    Ok(tickler)
}

fn origin(context: &Context) -> Option<Box<Origin>> {
    let session = context.surroundings.session.clone().filter(|_| context.via != Via::Phone)?;
    Some(Box::new(Origin { session, cwd: context.project_folder().ok()?.to_string_lossy().into_owned() }))
}

/// Text that was left out stays. The schedule and the channel are what this request says.
fn update(
    present: &Tickler,
    fresh: Tickler,
    details: &Details,
    context: &Context,
    scheduler: &mut Scheduler,
) -> Result<Tickler> {
    let mut tickler = present.clone();
    relabel(&mut tickler, details, context)?;
    tickler.redirect(fresh.notify.clone());
    let key = quote(fresh.key.as_deref().unwrap_or_default());
    let change = if has_same_schedule(present, &fresh) {
        // They speak of a due that is not being used.
        scheduler.notes.clear();
        if let (Some(series), Some(asked)) = (&mut tickler.series, &fresh.series) {
            (series.ends, series.auto_advance) = (asked.ends, asked.auto_advance);
        }
        scheduler.set_end_and_advance(&mut tickler, &Details::default())?;
        scheduler.notes.extend(silence_note(&tickler, context));
        "its schedule is as it was"
    } else {
        match (fresh.series, fresh.slot) {
            (Some(series), Some(slot)) => tickler.start_series(*series, slot),
            _ => tickler.end_series(),
        }
        tickler.start_nag(fresh.nag);
        (tickler.due_as_typed, tickler.all_day) = (fresh.due_as_typed, fresh.all_day);
        (tickler.when, tickler.when_folder, tickler.when_met_at) = (fresh.when, fresh.when_folder, None);
        tickler.origin = fresh.origin.or(tickler.origin);
        tickler.postpone(fresh.due);
        "its schedule starts anew"
    };
    scheduler
        .notes
        .insert(0, format!("Updated the pending tickler with the key {key}, and made no copy; {change}."));
    Ok(tickler)
}

fn has_same_schedule(present: &Tickler, fresh: &Tickler) -> bool {
    let rule = |tickler: &Tickler| tickler.series.as_ref().map(|series| series.rule.clone());
    let has_same_nag = match (&present.nag, &fresh.nag) {
        (Some(ours), Some(theirs)) => ours.asks_the_same_as(theirs),
        (ours, theirs) => ours.is_none() && theirs.is_none(),
    };
    has_same_nag
        && (&present.due_as_typed, rule(present), &present.when)
            == (&fresh.due_as_typed, rule(fresh), &fresh.when)
}

/// Whoever repeats a create may expect a reminder that is still to come.
fn silence_note(tickler: &Tickler, context: &Context) -> Option<String> {
    let states = [
        (tickler.is_exhausted(), "Its nag is exhausted, so it stays silent"),
        (tickler.is_spent(), "It was already sent, and will not be sent again"),
        (tickler.due <= context.clock.now, "It is already overdue"),
    ];
    let (_, state) = states.into_iter().find(|&(applies, _)| applies)?;
    Some(format!("{state}. To arm it again, edit {} with a new due.", tickler.short_id()))
}
