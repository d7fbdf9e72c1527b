//! `edit` and `note`: changes what was named, and leaves the rest.

use super::approval::{ApprovalScope, approve};
use super::changes::{Changes, add_note};
use super::conditions::check_target;
use super::context::Context;
use super::reply::{Reply, ReplyKind};
use super::scheduling::{Scheduler, check_run_options};
use super::series;
use crate::error::{Error, Field, InputError, Result};
use crate::model::{Channel, Tickler};
use crate::notice::Notice;
use crate::store::change_log::Operation;
use crate::store::{Document, Target, condition_state};

/// A request to change one tickler.
#[derive(Debug)]
pub struct Edit {
    /// An id, a key, or words of a title.
    pub target: String,
    pub changes: Changes,
    pub due_change: DueChange,
}

/// What a new due in an edit is to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DueChange {
    /// It moves the tickler, and all of a series. A day or an hour that it leaves out is kept.
    Move,
    /// Like `Move`, for one occurrence of a series.
    MoveOccurrence,
    /// It is read as it would be for a new tickler.
    Replace,
}

impl Edit {
    /// Asks for the changes to one tickler, and to all of its series.
    pub fn new(target: String, changes: Changes) -> Self {
        Self {
            target,
            changes,
            due_change: DueChange::Move,
        }
    }
}

/// Changes one tickler.
pub fn edit(context: &Context, request: &Edit) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let changes = &request.changes;
    let mut scheduler = Scheduler::new(clock);
    let mut transaction = context.begin()?;
    let before = transaction
        .find(Target::IdOrName(&request.target))?
        .into_tickler()?;

    let mut tickler = before.clone();
    changes.apply_text(&mut tickler)?;
    if !changes.channel.is_keep() {
        set_channel(
            &mut tickler,
            changes.channel.value().cloned().unwrap_or_default(),
        );
    }
    changes.apply_nag(&mut tickler)?;
    if request.due_change == DueChange::MoveOccurrence
        && (changes.due.is_none() || !changes.gives_only_a_time())
    {
        return Err(Error::input(Field::Only, InputError::OnlyTakesADue));
    }
    if changes.due.is_some() || changes.zone.is_some() || !changes.recur.is_keep() {
        series::ensure_can_reopen(&before, transaction.document())?;
        scheduler.reschedule(&mut tickler, changes, request.due_change)?;
    }
    scheduler.set_end_and_advance(&mut tickler, changes)?;
    changes.apply_condition(&mut tickler)?;
    check_target(&tickler, &mut transaction)?;
    changes.apply_warn_and_expiry(&mut tickler)?;
    changes.precondition.apply(&mut tickler.precondition);
    check_run_options(&tickler)?;
    if !changes.expires.is_keep()
        && tickler
            .expiry(clock)
            .is_some_and(|expiry| expiry <= clock.now)
    {
        scheduler.notices.push(Notice::AlreadyExpired);
    }
    scheduler
        .notices
        .extend(add_note(&mut tickler, changes.note.as_deref(), clock.now)?);
    changes.remember_typed_due(&mut tickler);
    if !changes.key.is_keep() || !changes.project.is_keep() {
        ensure_key_is_free(&tickler, transaction.document())?;
    }

    let scope = if changes.channel.is_keep() {
        ApprovalScope::ChangeOnly
    } else {
        ApprovalScope::Whole
    };
    scheduler
        .notices
        .extend(approve(context, Some(&before), &tickler, scope)?);
    if tickler == before && scope == ApprovalScope::Whole && tickler.channel.is_run() {
        scheduler
            .notices
            .push(Notice::ArrivesOn(tickler.channel.clone()));
    } else if tickler == before {
        scheduler.notices.push(Notice::Unchanged);
    } else if tickler.is_pending() {
        scheduler.review_series(&tickler);
        if !changes.condition.is_keep() && condition_state::is_untested(store, &tickler, clock) {
            scheduler
                .notices
                .push(Notice::ConditionsUntested(tickler.label()));
        }
    } else {
        scheduler.notices.push(Notice::StaysDone);
    }
    let ticklers = series::save_and_advance(&mut transaction, tickler, &mut scheduler.notices);
    let reply = context.commit(transaction, Operation::Edit, ReplyKind::Edited, ticklers)?;
    Ok(reply.with_notices(scheduler.notices))
}

/// Whoever picks a tickler's channel on this machine vouches for its text, but not for the
/// conversation that it names.
fn set_channel(tickler: &mut Tickler, channel: Channel) {
    tickler.set_channel(channel);
    if tickler.bookkeeping.source.take().is_some() {
        tickler.origin = None;
    }
}

fn ensure_key_is_free(tickler: &Tickler, document: &Document) -> Result<()> {
    match document
        .ticklers
        .iter()
        .find(|other| tickler.shares_key_with(other))
    {
        Some(holder) => Err(Error::input(
            Field::Key,
            InputError::KeyTaken(holder.label()),
        )),
        None => Ok(()),
    }
}
