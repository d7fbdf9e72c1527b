//! `create` and `add`: a new tickler, or an update of the pending one that has the same key.

use std::fmt;
use std::fmt::Formatter;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::changes::{Changes, Subject, add_note};
use super::channel_choice::default_notify;
use super::mark_sent::poller_notice;
use super::wait::check_target;
use super::{ChangeError, Context, Patch, Scheduler, successors};
use crate::commands::Proposal;
use crate::config::project::Repository;
use crate::language::Phrase;
use crate::model::{Notify, Provenance, SOMEDAY, Tickler, TicklerId, Via};
use crate::render::text::write_lines;
use crate::render::{CommandResult, Form, Medium, Reply, Text, confirmation, repeat};
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::time::Clock;
use crate::util::error::{Error, Field, InputError, Result, WithField};
use crate::util::notice::Notice;
use crate::util::text::{one_line, quote};

const DEFAULT_DEADLINE: &str = "in 14 days";

/// A request for a new tickler. Its changes must give a title and a due.
#[derive(Debug)]
pub struct Create {
    /// The message whose photo or file the tickler is about.
    pub attachment: Option<u32>,
    /// Whether a conversation asks for it in order to carry on with its work.
    pub is_own_work: bool,
    /// The new tickler's id. If it is derived from the request, the same request made again is
    /// refused.
    pub id: TicklerId,
    pub changes: Changes,
}

impl Create {
    /// Asks for a tickler with a random id. Unless `changes` say who is reminded, the config does.
    pub fn new(changes: Changes, context: &Context) -> Result<Self> {
        Self::with_default_notify(changes, false, context)
    }

    /// Like [`Self::new`]. With `is_sentence`, `[add] notify` provides the default channel.
    pub fn with_default_notify(
        mut changes: Changes,
        is_sentence: bool,
        context: &Context,
    ) -> Result<Self> {
        let names_agent =
            context.via == Via::Mcp && changes.channel.value() == Some(&Notify::default());
        let waits = changes
            .condition
            .value()
            .is_some_and(|wait| wait.cue().is_none());
        let is_own_work = (names_agent || waits) && context.origin().is_some();
        if is_own_work && changes.project.is_keep() {
            changes.project = Patch::Set(context.current_project()?);
        }
        if changes.channel.is_keep() {
            changes.channel = Patch::Set(default_notify(is_sentence, context)?);
        }
        if let Some(wait) = changes.condition.value() {
            // A cue is about the repository where it was given.
            let is_in_repository = context
                .project_dir()
                .is_ok_and(|dir| Repository::around(dir).is_some());
            if wait.cue().is_some() && changes.project.is_keep() && is_in_repository {
                changes.project = Patch::Set(context.current_project()?);
            }
            if changes.due.is_none() {
                // What this machine tests from outside may never happen, so such a wait has an end.
                let deadline = if wait.dir.is_some() && wait.job().is_none() {
                    DEFAULT_DEADLINE
                } else {
                    SOMEDAY
                };
                changes.due = Some(Phrase::parse(deadline, &context.clock).with_field(Field::Due)?);
            }
        }
        Ok(Self {
            id: TicklerId::random(),
            attachment: None,
            is_own_work,
            changes,
        })
    }
}

/// Adds a tickler, or updates the pending one that has its key.
pub fn create(context: &Context, request: &Create) -> Result<Reply<Created>> {
    create_all(context, std::slice::from_ref(request))
}

/// Like [`create`] for each request, as one change: all of them are stored, or none.
pub fn create_all(context: &Context, requests: &[Create]) -> Result<Reply<Created>> {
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
    let result = Created {
        adds: requests
            .iter()
            .any(|request| transaction.get(&request.id).is_some()),
        store: context.store.path().to_owned(),
    };
    let reply = context.commit(transaction, Operation::Create, result, ticklers)?;
    // The config's warnings are shown here too, since a mistake under [times] changes what
    // "morning" means.
    Ok(reply
        .with_notices(notices)
        .with_warnings(context.config.warnings()))
}

/// Shows how the requests are read, and stores nothing.
pub fn preview(context: &Context, requests: &[Create]) -> Result<Reply<Previewed>> {
    let (ticklers, schedulers): (Vec<Tickler>, Vec<Scheduler>) =
        build_all(context, requests)?.into_iter().unzip();
    let notices = schedulers
        .into_iter()
        .flat_map(|scheduler| scheduler.notices);
    Ok(Reply::new(&context.clock, Previewed, ticklers)
        .with_notices(notices)
        .with_warnings(context.config.warnings()))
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
    let clock = &context.clock;
    let document = transaction.document();
    if transaction.get(&new.id).is_some() || document.deleted.contains(&new.id) {
        return Err(Error::refused(ChangeError::AlreadyAdded));
    }
    let current = document
        .ticklers
        .iter()
        .find(|other| new.shares_key_with(other));
    let mut tickler = match current {
        Some(current) => {
            let mut updated = current.clone();
            request
                .changes
                .apply(&mut updated, Subject::Keyed { new: &new }, scheduler)?;
            updated
        }
        None => new,
    };
    scheduler.notices.extend(add_note(
        &mut tickler,
        request.changes.note.as_deref(),
        clock.now,
    )?);
    let notices = &mut scheduler.notices;
    notices.extend(poller_notice(context, &tickler, &document.ticklers));
    notices.extend(context.review(Proposal {
        run_options: request.changes.run_options,
        before: current,
        after: &tickler,
        names_channel: true,
    })?);
    check_target(&tickler, transaction)?;
    Ok(successors::save_and_advance(transaction, tickler, notices))
}

fn build(context: &Context, request: &Create, scheduler: &mut Scheduler) -> Result<Tickler> {
    let changes = &request.changes;
    if changes.title.is_none() {
        return Err(Error::input(Field::Title, InputError::NO_TITLE_OR_DUE));
    }
    let mut tickler = Tickler {
        id: request.id.clone(),
        provenance: Provenance {
            attachment: request.attachment,
            ..context.provenance(default_creator(context.via))
        },
        ..Tickler::default()
    };
    if let Some(origin) = &mut tickler.provenance.origin {
        origin.is_own_work = request.is_own_work;
    }
    scheduler
        .notices
        .extend(changes.doubts.iter().cloned().map(Notice::from));
    changes.apply(&mut tickler, Subject::New, scheduler)?;
    scheduler.review_due(&tickler);
    Ok(tickler)
}

fn default_creator(via: Via) -> &'static str {
    match via {
        Via::Cli => "cli",
        Via::Phone => "phone",
        Via::Mcp | Via::Desktop | Via::Sync | Via::Tickler => "unknown",
    }
}

pub struct Created {
    /// Whether any tickler is new, and not an update of the one with its key.
    adds: bool,
    store: PathBuf,
}

impl CommandResult for Created {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        // The Node program's server and its CLI differ in this word, and programs rely on both.
        text.write_saved(
            out,
            match text.medium {
                Medium::Tool => "Created tickler",
                Medium::Pipe => "Created",
                Medium::Terminal if self.adds => "Added",
                Medium::Terminal => "Saved",
            },
        )
    }

    fn write_notes(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        text.write_notes(out)?;
        if text.is_for_person() {
            return Ok(());
        }
        writeln!(out, "Store: {}", one_line(&self.store.to_string_lossy()))
    }

    fn form(&self) -> Form {
        Form::Saved
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!({ "store": self.store.to_string_lossy() })
    }
}

/// The result of a dry run: what would have been stored.
pub struct Previewed;

impl CommandResult for Previewed {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if !text.is_for_person() {
            return text.write_saved(out, "Would create");
        }
        // The id is left out, since no tickler will ever have it.
        let subject = |tickler: &Tickler| format!("Would add {}", quote(&tickler.content.title));
        confirmation::write_saved(out, subject, text.reply)?;
        let dues = text.reply.ticklers.iter().filter_map(repeat::next_dues);
        write_lines(out, &dues.collect::<Vec<_>>(), |dues| {
            let days: Vec<String> = dues
                .iter()
                .map(|&due| text.reply.clock.day_or_time(due))
                .collect();
            format!("It would be due {}.", days.join(", "))
        })
    }

    fn form(&self) -> Form {
        Form::Saved
    }
}
