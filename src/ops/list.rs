//! `list`: whatever matches, history included. It changes nothing.

use super::filter::Selection;
use super::page::Room;
use super::request::List;
use super::{Context, Outcome, Page, Reply};
use crate::model::tickler::{self, Status};
use crate::store::{Snapshot, Target};
use crate::support::error::Result;

pub fn list(context: &Context, request: &List, page: Option<&dyn Page>) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let selection = Selection::of(request, context)?;
    if let Some(id) = &request.id {
        let reply =
            answer(context, request, &selection, None, store.read_one(clock, Target::IdOrName(id))?, 0);
        return Ok(Reply { outcome: Outcome::Shown, ..reply });
    }
    let answer =
        |snapshot: Snapshot, unread: usize| answer(context, request, &selection, page, snapshot, unread);
    if selection.status == Some(Status::Pending) {
        return Ok(answer(store.read(clock)?, 0));
    }
    // The pending come first, so a page that ends among them needs of the history only its size.
    if page.is_some()
        && selection.is_open()
        && let (snapshot, Some(archived)) = store.read_and_count_history(clock)?
    {
        let pending = snapshot.document.ticklers.iter().filter(|tickler| tickler.is_pending()).count();
        let reply = answer(snapshot, archived);
        if archived == 0 || request.offset.saturating_add(reply.ticklers.len()) < pending {
            return Ok(reply);
        }
    }
    Ok(answer(store.read_with_history(clock, |tickler| selection.holds(tickler))?, 0))
}

/// `unread` more match than `snapshot` holds.
fn answer(
    context: &Context,
    request: &List,
    selection: &Selection,
    page: Option<&dyn Page>,
    snapshot: Snapshot,
    unread: usize,
) -> Reply {
    let mut reply = Reply::new(&context.clock, Outcome::Listed, Vec::new())
        .with_notes(selection.notes(&snapshot.document.ticklers, context.clock.now))
        .with_faults(context.faults(&snapshot));
    let mut ticklers = snapshot.document.ticklers;
    ticklers.retain(|tickler| selection.holds(tickler));
    tickler::sort(&mut ticklers);

    let total = ticklers.len() + unread;
    ticklers.drain(..request.offset.min(ticklers.len()));
    ticklers.truncate(request.limit.unwrap_or(total));
    ticklers.truncate(Room::on(page, &reply).take(&ticklers));
    let next = request.offset.saturating_add(ticklers.len());
    if next < total {
        reply.notes.push(format!(
            "{} more were left out. To get them, list again with offset {next}.",
            total - next
        ));
    } else if ticklers.is_empty() && total > 0 {
        reply
            .notes
            .push(format!("The offset {} is past the last of {total}; give a smaller one.", request.offset));
    }
    Reply { total, ticklers, ..reply }
}
