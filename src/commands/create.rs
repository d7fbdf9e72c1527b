//! `create` and `add`: a new tickler, or an update of the pending one that has the same key.

use jiff::Timestamp;

use super::approval::{ApprovalScope, approve};
use super::changes::{Changes, add_note};
use super::claim::poller_notice;
use super::conditions::check_target;
use super::context::Context;
use super::reply::{Reply, ReplyKind};
use super::scheduling::{Scheduler, check_end_and_advance, check_run_options};
use super::{Patch, choose_channel, series};
use crate::error::{Error, Field, InputError, Refusal, Result, WithField};
use crate::model::{Origin, Tickler, Via};
use crate::notice::{Notice, Silence};
use crate::store::change_log::Operation;
use crate::store::{Transaction, condition_state};
use crate::support::digest::new_id;

/// A request for a new tickler. Its changes must give a title and a due.
#[derive(Debug)]
pub struct Create {
    /// The new tickler's id. If it is derived from the request, the same request made again is
    /// refused.
    pub id: String,
    pub changes: Changes,
}

impl Create {
    /// Asks for a tickler with a random id.
    pub fn new(changes: Changes) -> Self {
        Self {
            id: new_id(),
            changes,
        }
    }

    /// Asks for the tickler that `sentence` describes. Unless `changes` name a channel, it gets the
    /// one that the config sets for sentences.
    pub fn from_sentence(sentence: &str, mut changes: Changes, context: &Context) -> Result<Self> {
        if let Some(name) = context
            .config
            .add
            .notify
            .as_ref()
            .filter(|_| changes.channel.is_keep())
        {
            changes.channel = Patch::Set(choose_channel(name, Field::AddNotify, context)?);
        }
        Ok(Self::new(changes.with_sentence(sentence, &context.clock)?))
    }
}

/// Adds a tickler, or updates the pending one that has its key.
pub fn create(context: &Context, request: &Create) -> Result<Reply> {
    create_all(context, std::slice::from_ref(request))
}

/// Like [`create`] for each request, as one change: all of them are stored, or none.
pub fn create_all(context: &Context, requests: &[Create]) -> Result<Reply> {
    // The ticklers are built before the store is locked, so that bad input touches nothing.
    let built = build_all(context, requests)?;
    let mut transaction = context.begin()?;
    let mut ticklers = Vec::new();
    let mut notices = Vec::new();
    for (request, (new, mut scheduler)) in requests.iter().zip(built) {
        ticklers.extend(put(
            context,
            &mut transaction,
            request,
            new,
            &mut scheduler,
        )?);
        notices.extend(scheduler.notices);
    }
    let kind = ReplyKind::Created {
        store: context.store.path().to_owned(),
    };
    let reply = context.commit(transaction, Operation::Create, kind, ticklers)?;
    // The config's faults are shown here too, since a mistake under [times] changes what "morning"
    // means.
    Ok(reply
        .with_notices(notices)
        .with_faults(context.config.faults()))
}

/// Shows how the requests are read, and stores nothing.
pub fn preview(context: &Context, requests: &[Create]) -> Result<Reply> {
    let (ticklers, schedulers): (Vec<Tickler>, Vec<Scheduler>) =
        build_all(context, requests)?.into_iter().unzip();
    let notices = schedulers
        .into_iter()
        .flat_map(|scheduler| scheduler.notices);
    Ok(Reply::new(&context.clock, ReplyKind::Previewed, ticklers)
        .with_notices(notices)
        .with_faults(context.config.faults()))
}

fn build_all<'a>(
    context: &'a Context,
    requests: &[Create],
) -> Result<Vec<(Tickler, Scheduler<'a>)>> {
    let mut built = Vec::new();
    for request in requests {
        let mut scheduler = Scheduler::new(&context.clock);
        built.push((build(context, request, &mut scheduler)?, scheduler));
    }
    Ok(built)
}

/// Puts one new tickler into the transaction, and returns it with any successor.
fn put(
    context: &Context,
    transaction: &mut Transaction,
    request: &Create,
    new: Tickler,
    scheduler: &mut Scheduler,
) -> Result<Vec<Tickler>> {
    let Context { store, clock, .. } = context;
    let document = transaction.document();
    if transaction.get(&new.id).is_some() || document.deleted.contains(&new.id) {
        return Err(Error::Refused(Refusal::AlreadyAdded));
    }
    let present = document
        .ticklers
        .iter()
        .find(|other| new.shares_key_with(other));
    let mut tickler = match present {
        Some(present) => update(
            present.clone(),
            new,
            &request.changes,
            &mut scheduler.notices,
            clock.now,
        )?,
        None => new,
    };
    scheduler.notices.extend(add_note(
        &mut tickler,
        request.changes.note.as_deref(),
        clock.now,
    )?);
    scheduler.review_series(&tickler);
    let notices = &mut scheduler.notices;
    notices.extend(poller_notice(context, &tickler, &document.ticklers));
    if condition_state::is_untested(store, &tickler, clock) {
        notices.push(Notice::ConditionsUntested(tickler.label()));
    }
    notices.extend(arrival_notice(context, &tickler));
    notices.extend(approve(context, present, &tickler, ApprovalScope::Whole)?);
    check_target(&tickler, transaction)?;
    Ok(series::save_and_advance(transaction, tickler, notices))
}

/// Says where a new tickler will arrive. With no channel in the config there is only one place, and
/// on the phone it is plain to see.
fn arrival_notice(context: &Context, tickler: &Tickler) -> Option<Notice> {
    let has_choice = !context.config.channels.is_empty() && context.via != Via::Phone;
    (has_choice && !(tickler.is_undated() && tickler.condition.is_none()))
        .then(|| Notice::ArrivesOn(tickler.channel.clone()))
}

fn build(context: &Context, request: &Create, scheduler: &mut Scheduler) -> Result<Tickler> {
    let changes = &request.changes;
    if changes.title.is_none() {
        return Err(Error::input(Field::Title, InputError::Missing));
    }
    let mut tickler = Tickler {
        id: request.id.clone(),
        creator: default_creator(context.via).to_owned(),
        created_at: Some(context.clock.now),
        origin: origin(context),
        ..Tickler::default()
    };
    changes.apply_text(&mut tickler)?;
    changes.channel.apply_or_default(&mut tickler.channel);
    changes.apply_nag(&mut tickler)?;
    changes.remember_typed_due(&mut tickler);
    scheduler
        .notices
        .extend(changes.doubts.iter().cloned().map(Notice::Doubt));
    if !scheduler.schedule_repeat(&mut tickler, changes)? {
        let rule = scheduler.rule(changes, None)?;
        let first = scheduler
            .due(changes, rule.as_ref())?
            .ok_or(InputError::Missing)
            .with_field(Field::Due)?;
        scheduler.schedule(&mut tickler, &first, rule)?;
    }
    scheduler.set_end_and_advance(&mut tickler, changes)?;
    changes.apply_condition(&mut tickler)?;
    changes.apply_warn_and_expiry(&mut tickler)?;
    changes.precondition.apply(&mut tickler.precondition);
    check_run_options(&tickler)?;
    scheduler.review_due(&tickler);
    Ok(tickler)
}

fn default_creator(via: Via) -> &'static str {
    match via {
        Via::Cli => "cli",
        Via::Phone => "phone",
        Via::Mcp | Via::Sync | Via::Tickler => "unknown",
    }
}

fn origin(context: &Context) -> Option<Box<Origin>> {
    // A message from the phone has nothing to do with a conversation that `deliver` was started in.
    if context.via == Via::Phone {
        return None;
    }
    Some(Box::new(Origin {
        session: context.environment.session.clone()?,
        cwd: context
            .project_folder()
            .ok()?
            .to_string_lossy()
            .into_owned(),
    }))
}

/// Updates the tickler that holds the key. Text that the request leaves out stays, but the schedule
/// and the channel become those of `new`.
fn update(
    mut tickler: Tickler,
    new: Tickler,
    changes: &Changes,
    notices: &mut Vec<Notice>,
    now: Timestamp,
) -> Result<Tickler> {
    let key = new.key_name().unwrap_or_default().to_owned();
    let is_rescheduled = !asks_for_same_schedule(&tickler, &new);
    changes.apply_text(&mut tickler)?;
    tickler.set_channel(new.channel.clone());
    tickler.warn.clone_from(&new.warn);
    tickler.expires.clone_from(&new.expires);
    tickler.precondition.clone_from(&new.precondition);
    if is_rescheduled {
        take_schedule(&mut tickler, new);
    } else {
        if let (Some(occurrence), Some(asked)) = (tickler.occurrence_mut(), new.series()) {
            occurrence.set_last_day(asked.ends);
            occurrence.set_auto_advance(asked.auto_advance);
            occurrence.set_catch_up(asked.catch_up);
        }
        check_end_and_advance(&tickler)?;
        // The notices so far are about a due that is not being used.
        notices.clear();
        notices.extend(
            silence(&tickler, now).map(|reason| Notice::NoReminderToCome {
                id: tickler.id.clone(),
                reason,
            }),
        );
    }
    notices.insert(
        0,
        Notice::UpdatedByKey {
            key,
            is_rescheduled,
        },
    );
    Ok(tickler)
}

fn asks_for_same_schedule(present: &Tickler, new: &Tickler) -> bool {
    let has_same_nag = match (&present.nag, &new.nag) {
        (Some(present), Some(new)) => present.is_equivalent_to(new),
        (None, None) => true,
        _ => false,
    };
    let has_same_rule =
        present.series().map(|series| &series.rule) == new.series().map(|series| &series.rule);
    let delay = |tickler: &Tickler| {
        tickler
            .condition
            .as_ref()
            .map(|condition| condition.delay.clone())
    };
    // A key holds the due as it was typed.
    delay(present) == delay(new)
        && has_same_nag
        && has_same_rule
        && present.key == new.key
        && present.condition_text() == new.condition_text()
}

fn take_schedule(tickler: &mut Tickler, new: Tickler) {
    match new.occurrence() {
        Some(occurrence) => {
            tickler.start_series(occurrence.series().clone(), occurrence.slot(), new.due());
            tickler
                .schedule
                .set_all_day(occurrence.all_day, &occurrence.series().rule.zone);
        }
        None => tickler.schedule.clone_from(&new.schedule),
    }
    tickler.postpone(new.due());
    tickler.snoozes = None;
    tickler.skip_paused_slots();
    tickler.start_nag(new.nag);
    tickler.key = new.key;
    tickler.condition = new.condition;
    tickler.origin = new.origin.or(tickler.origin.take());
}

/// Whoever repeats a create may expect a reminder that is still to come. This says why there is
/// none.
fn silence(tickler: &Tickler, now: Timestamp) -> Option<Silence> {
    if tickler.is_exhausted() {
        Some(Silence::Exhausted)
    } else if tickler.has_had_last_fire() {
        Some(Silence::AlreadySent)
    } else {
        tickler.is_overdue(now).then_some(Silence::AlreadyOverdue)
    }
}
