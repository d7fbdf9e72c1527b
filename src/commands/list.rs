//! `list` and `show`: whatever matches, the archive included.

use super::context::Context;
use super::filter::Filter;
use super::paging::{Page, Pager, Window};
use super::reply::{Reply, ReplyKind};
use super::runs::RUNS_IN_A_LOOKUP;
use crate::error::Result;
use crate::model::{self, Status};
use crate::store::{Snapshot, Target, runs};

/// A request for the ticklers that match a filter.
#[derive(Default)]
pub struct List {
    pub filter: Filter,
    pub window: Window,
}

/// Returns the ticklers that match, the pending ones first.
pub fn list(context: &Context, request: &List, page: Option<&dyn Page>) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    if request.filter.status == Some(Status::Pending) {
        return Ok(reply_from(context, request, page, store.read(clock)?, 0));
    }
    if page.is_some()
        && request.filter.is_empty()
        && let Some(reply) = page_without_archive(context, request, page)?
    {
        return Ok(reply);
    }
    let snapshot = store.read_with_archive(clock, |tickler| request.filter.matches(tickler))?;
    Ok(reply_from(context, request, page, snapshot, 0))
}

/// Returns the one tickler that `target` stands for, if it matches the request.
pub fn show(context: &Context, target: &str, request: &List) -> Result<Reply> {
    let mut snapshot = context.store.read(&context.clock)?;
    let tickler = context
        .store
        .find(&snapshot, Target::IdOrName(target), &context.clock)?;
    let runs = if tickler.channel.is_run() {
        runs::history(
            &context.store,
            Some(&tickler.job()),
            RUNS_IN_A_LOOKUP,
            context.clock.now,
        )
    } else {
        Vec::new()
    };
    snapshot.document.ticklers = vec![tickler];
    Ok(Reply {
        kind: ReplyKind::Shown,
        runs,
        ..reply_from(context, request, None, snapshot, 0)
    })
}

/// Pending ticklers come first, so a page that ends among them needs only the archive's count.
/// Returns `None` if the page reaches further.
fn page_without_archive(
    context: &Context,
    request: &List,
    page: Option<&dyn Page>,
) -> Result<Option<Reply>> {
    let (snapshot, Some(archived)) = context.store.read_and_count_archive(&context.clock)? else {
        return Ok(None);
    };
    let pending = snapshot
        .ticklers()
        .iter()
        .filter(|tickler| tickler.is_pending())
        .count();
    let reply = reply_from(context, request, page, snapshot, archived);
    let page_end = request.window.offset.saturating_add(reply.ticklers.len());
    Ok((archived == 0 || page_end < pending).then_some(reply))
}

/// `unread` is how many more ticklers match than `snapshot` holds.
fn reply_from(
    context: &Context,
    request: &List,
    page: Option<&dyn Page>,
    snapshot: Snapshot,
    unread: usize,
) -> Reply {
    let mut reply = Reply::new(&context.clock, ReplyKind::Listed, Vec::new())
        .with_notices(
            request
                .filter
                .notices(snapshot.ticklers(), context.clock.now),
        )
        .with_faults(context.faults(&snapshot));
    let mut ticklers = snapshot.document.ticklers;
    ticklers.retain(|tickler| request.filter.matches(tickler));
    model::sort(&mut ticklers);
    let total = ticklers.len() + unread;
    request.window.apply(&mut ticklers);
    Pager::new(page, &reply).keep_fitting(&mut ticklers);

    reply
        .notices
        .extend(request.window.notice(ticklers.len(), total));
    Reply {
        total,
        ticklers,
        ..reply
    }
}
