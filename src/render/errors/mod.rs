//! Errors in words. Each gives the value, the cause and the mend, and starts in lower case so that
//! it can follow a colon.

mod config;
mod field;
mod input;
mod network;
mod rule;
mod setup;
mod store;
mod system;
mod time;

pub use config::{condition_error, config_error};
pub use network::{caldav_error, send_error};
pub use store::{record_error, record_name, skip_reason};
pub use system::program_error;

use super::tickler::name;
use crate::error::{Error, HookInputError, NotFound, Refusal, UndoObstacle};
use crate::support::text::quote;
use crate::time::DATE_FORMAT;

/// Who reads an error. They know an argument by different names.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Cli,
    Mcp,
    /// A person who answered a message, and gave no named argument.
    Phone,
}

/// Words any error.
pub fn error(error: &Error, audience: Audience) -> String {
    match error {
        Error::Input(field, problem) => {
            let problem = input::input_error(field, problem);
            match audience {
                Audience::Cli => format!("{}: {problem}", field::on_command_line(field)),
                Audience::Mcp => format!("{}: {problem}", field::in_tool(field)),
                Audience::Phone => problem,
            }
        }
        Error::NotFound(missing) => not_found(missing),
        Error::Refused(cause) => refusal(cause),
        Error::File(cause) => system::file_error(cause),
        Error::Store(path, problem) => {
            format!("{}: {}", path.display(), store::store_error(path, problem))
        }
        Error::Import(path, problem) => {
            format!("{}: {}", path.display(), store::import_error(problem))
        }
        Error::Config(mistake) => config_error(mistake),
        Error::Sync(cause) => network::sync_error(cause),
        Error::Setup(cause) => setup::setup_error(cause),
        Error::HookInput(cause) => format!(
            "cannot read the hook's input: {}. It takes a client's JSON on stdin",
            hook_input(cause)
        ),

        Error::Panic => "tickler failed, which is a bug".into(),
    }
}

fn not_found(missing: &NotFound) -> String {
    match missing {
        NotFound::Id(id) => format!(
            "no tickler has the id {}; list the ticklers to see their ids",
            quote(id)
        ),
        NotFound::Name(text) => format!(
            "no tickler has the id {}, and no pending one has that key or those words in its \
             title; list the ticklers to see them",
            quote(text)
        ),
        NotFound::NothingOfOursToUndo => "this server has made no change that can be undone; give \
                                          an id to undo the last change to that tickler"
            .into(),
        NotFound::NothingToRedo => {
            "there is nothing to redo; an undo can be taken back only until the next change".into()
        }
        NotFound::NothingMatches => {
            "no pending tickler matches; list the ticklers to see their tags and projects".into()
        }
        NotFound::NothingToUndo => {
            "there is nothing to undo; a deletion can be undone only until the next change".into()
        }
    }
}

fn refusal(cause: &Refusal) -> String {
    match cause {
        Refusal::AlreadyAdded => "that was added already".into(),
        Refusal::WorkingFolderGone => {
            "the working folder is gone; change to one that exists".into()
        }
        Refusal::JustCompleted { next, day } => format!(
            "{} was finished within the hour, and is next due on {}; to finish that one too, give \
             its id, {}",
            quote(&next.title),
            day.strftime(DATE_FORMAT),
            super::tickler::id_argument(&next.id)
        ),
        Refusal::RunFromRun(tickler) => format!(
            "{} is a run, and no run may make, change or start one; say in the result what should \
             change",
            quote(&tickler.title)
        ),
        Refusal::RunByAgent { tickler, channel } => format!(
            "{} would run on {channel}, which takes no text or time from an agent; ask the user \
             to do this on the command line, or to set allow_agents = true for the channel",
            quote(&tickler.title)
        ),
        Refusal::RunNotApproved { tickler, channel } => super::runs::not_approved(tickler, channel),
        Refusal::AlreadyRunning(tickler) => format!(
            "{} is running already; `tickler runs` shows since when",
            name(tickler)
        ),
        Refusal::NoTerminal => {
            "a review needs a terminal; in a pipe or a script, use `tickler agenda`".into()
        }
        Refusal::Cancelled => "the request was cancelled".into(),
        Refusal::CannotUndo(tickler, obstacle) => format!(
            "cannot undo the change to {}: {}. Nothing was changed; edit it by hand",
            name(tickler),
            undo_obstacle(obstacle)
        ),
    }
}

fn undo_obstacle(obstacle: &UndoObstacle) -> String {
    match obstacle {
        UndoObstacle::Gone => "it is no longer there".into(),
        UndoObstacle::IdInUse => "a tickler with its id is there again".into(),
        UndoObstacle::ChangedSinceCreation => "it has changed since it was made".into(),
        UndoObstacle::FieldChanged(name) => format!("its {name} has changed since"),
        UndoObstacle::Unreadable(problem) => record_error(problem),
    }
}

fn hook_input(cause: &HookInputError) -> String {
    match cause {
        HookInputError::Terminal => "stdin is a terminal".into(),
        HookInputError::Unreadable(message) => message.clone(),
        HookInputError::UnknownEvent(name) => format!(
            "{} is not a conversation's start, a prompt or a conversation's end",
            quote(name)
        ),
    }
}
