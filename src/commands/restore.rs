//! The bin: `list --status deleted` and `restore`.

use std::collections::HashSet;
use std::fmt;
use std::fmt::Formatter;

use super::list::reply_from;
use super::{Context, List};
use crate::model::Tickler;
use crate::render::paging::Page;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::change_log::Operation;
use crate::util::error::{Error, Result};
use crate::util::text::quote;

pub fn list_deleted(
    context: &Context,
    request: List,
    page: Option<&dyn Page>,
) -> Result<Reply<InBin>> {
    let mut snapshot = context.store.read(&context.clock)?;
    snapshot.document.ticklers = context
        .store
        .bin()
        .ticklers(snapshot.ticklers(), &context.clock)?;
    Ok(reply_from(context, &request, page, snapshot, 0, InBin))
}

/// Returns the ticklers in the bin.
pub fn deleted_ticklers(context: &Context) -> Result<Vec<Tickler>> {
    Ok(list_deleted(context, List::default(), None)?.ticklers)
}

pub struct InBin;

impl CommandResult for InBin {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        match text.reply.total {
            0 => writeln!(out, "No ticklers found."),
            total => writeln!(
                out,
                "{}; `tickler restore ID` brings one back:\n{}",
                text.counted(total, "deleted tickler(s), as [it was|they were]"),
                text.entries()
            ),
        }
    }
}

/// Brings back deleted ticklers, with their logs and their series. Several words are one name if they
/// fit a title together, and otherwise each names a tickler.
pub fn restore(context: &Context, words: &[String]) -> Result<Reply<Restored>> {
    let mut transaction = context.begin()?;
    let find = |target: &String| {
        transaction
            .find_in_bin(target)?
            .ok_or_else(|| Error::not_found(NotInBin(target.clone())))
    };
    let mut ticklers = match find(&words.join(" ")) {
        Err(error) if error.is_not_found() => words.iter().map(find).collect::<Result<_>>()?,
        found => vec![found?],
    };
    let mut seen = HashSet::new();
    ticklers.retain(|tickler: &Tickler| seen.insert(tickler.id.clone()));
    for tickler in &ticklers {
        transaction.put(tickler.clone());
    }
    context.commit(transaction, Operation::Restore, Restored, ticklers)
}

#[derive(Debug, thiserror::Error)]
#[error(
    "nothing in the bin matches {}\n\
     hint: run `tickler list --status deleted` to see what is there",
    quote(.0)
)]
struct NotInBin(String);

pub struct Restored;

impl CommandResult for Restored {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        text.write_saved(out, "Restored")
    }

    fn form(&self) -> Form {
        Form::Saved
    }
}
