//! `edit` and `note`: changes what was named, and leaves the rest.

use std::fmt;
use std::fmt::Formatter;

use super::changes::{Changes, Subject, add_note};
use super::wait::check_target;
use super::{ChangeError, Context, RunOptions, Scheduler, successors};
use crate::commands::Proposal;
use crate::commands::schedule::already_expired_notice;
use crate::model::Tickler;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::change_log::Operation;
use crate::store::{Document, Target};
use crate::util::error::{Error, Field, Result};
use crate::util::notice::Notice;
use crate::util::text::one_line;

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

pub fn edit(context: &Context, request: &Edit) -> Result<Reply<Edited>> {
    let clock = &context.clock;
    let changes = &request.changes;
    let mut scheduler = Scheduler::new(clock);
    let mut transaction = context.begin()?;
    let before = transaction
        .find(Target::IdOrName(&request.target))?
        .into_tickler()?;

    let mut tickler = before.clone();
    if changes.moves() {
        successors::ensure_can_reopen(&before, transaction.document())?;
    }
    changes.apply(
        &mut tickler,
        Subject::Edited(request.due_change),
        &mut scheduler,
    )?;
    check_target(&tickler, &mut transaction)?;
    // Choosing the channel on this machine vouches for the tickler's text, but not for the
    // conversation that it names.
    if !changes.channel.is_keep() && tickler.provenance.source.take().is_some() {
        tickler.provenance.origin = None;
    }
    if !changes.expires.is_keep()
        && tickler
            .expiry(clock)
            .is_some_and(|expiry| expiry <= clock.now)
    {
        scheduler.notices.push(already_expired_notice());
    }
    scheduler
        .notices
        .extend(add_note(&mut tickler, changes.note.as_deref(), clock.now)?);
    if !changes.key.is_keep() || !changes.project.is_keep() {
        ensure_key_is_free(&tickler, transaction.document())?;
    }

    let names_channel = !changes.channel.is_keep();
    scheduler.notices.extend(context.review(Proposal {
        before: Some(&before),
        after: &tickler,
        names_channel,
        run_options: changes.run_options,
    })?);
    if tickler == before && names_channel && tickler.channel().is_run() {
        scheduler.notices.push(Notice::new(format!(
            "`tickler deliver` will start it on {}.",
            one_line(tickler.channel().name())
        )));
    } else if tickler == before && changes.run_options == RunOptions::default() {
        scheduler
            .notices
            .push(Notice::new("It was like that already; nothing changed."));
    } else if !tickler.is_pending() {
        scheduler
            .notices
            .push(Notice::new("It is done, and stays done."));
    }
    let ticklers = successors::save_and_advance(&mut transaction, tickler, &mut scheduler.notices);
    let reply = context.commit(transaction, Operation::Edit, Edited, ticklers)?;
    Ok(reply.with_notices(scheduler.notices))
}

fn ensure_key_is_free(tickler: &Tickler, document: &Document) -> Result<()> {
    match document
        .ticklers
        .iter()
        .find(|other| tickler.shares_key_with(other))
    {
        Some(holder) => Err(Error::input(
            Field::Key,
            ChangeError::KeyTaken(holder.label()),
        )),
        None => Ok(()),
    }
}

pub struct Edited;

impl CommandResult for Edited {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        text.write_saved(
            out,
            if text.is_for_person() {
                "Saved"
            } else {
                "Edited"
            },
        )
    }

    fn form(&self) -> Form {
        Form::Saved
    }
}
