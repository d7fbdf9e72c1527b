//! `list` and `show`: whatever matches, the archive included.

use std::fmt;
use std::fmt::Formatter;

use serde_json::Value;

use super::{Context, Filter, look_ahead};
use crate::model::{self, Status, Tickler};
use crate::render::page::PageLimits;
use crate::render::paging::{Page, Pager, Window};
use crate::render::{AwaitedTitles, CommandResult, Form, Reply, Text};
use crate::store::{Catalog, Snapshot, Target};
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::notice::Notice;

/// A request for the ticklers that match a filter.
#[derive(Default)]
pub struct List {
    pub filter: Filter,
    pub window: Window,
}

/// Returns the ticklers that match, the pending ones first.
pub fn list(context: &Context, request: &List, page: Option<&dyn Page>) -> Result<Reply<Listed>> {
    let Context { store, clock, .. } = context;
    if request.filter.status == Some(Status::Pending) {
        return Ok(reply_from(
            context,
            request,
            page,
            store.read(clock)?,
            0,
            Listed::default(),
        ));
    }
    if page.is_some()
        && request.filter.is_empty()
        && let Some(reply) = page_without_archive(context, request, page)?
    {
        return Ok(reply);
    }
    let (snapshot, mut catalog) =
        store.read_with_catalog(clock, |tickler| request.filter.matches(tickler))?;
    let mut reply = matching(context, &request.filter, snapshot, Listed::default());
    catalog.extend(std::mem::take(&mut reply.ticklers));
    catalog.sort();
    reply.total = catalog.count();
    catalog.narrow(request.window.offset, request.window.limit);
    let mut shown = catalog.count();
    if page.is_some() {
        reply.ticklers = Pager::new(page, &reply).take_fitting(catalog.iter());
        shown = reply.ticklers.len();
        catalog.ensure_complete()?;
    } else {
        reply.result.catalog = Some(catalog);
    }
    reply
        .notices
        .extend(request.window.notice(shown, reply.total));
    Ok(reply)
}

/// Returns the pending ticklers that match, and counts the finished ones in a notice.
pub fn list_pending(context: &Context, request: &List) -> Result<Reply<Listed>> {
    let Context { store, clock, .. } = context;
    let filter = &request.filter;
    let counted = filter
        .is_empty()
        .then(|| store.read_and_count_archive(clock))
        .transpose()?;
    let (mut snapshot, archived) = match counted {
        Some((snapshot, Some(count))) => (snapshot, count),
        _ => {
            let (snapshot, catalog) =
                store.read_with_catalog(clock, |tickler| filter.matches(tickler))?;
            (snapshot, catalog.count())
        }
    };
    let finished = snapshot
        .document
        .ticklers
        .extract_if(.., |tickler| !tickler.is_outstanding());
    let finished = archived + finished.filter(|tickler| filter.matches(tickler)).count();
    Ok(
        reply_from(context, request, None, snapshot, 0, Listed::default()).with_notices(
            Notice::counted(
                finished,
                "finished [one is|ones are] not shown; add `--status done` to see [it|them].",
            ),
        ),
    )
}

/// Returns the one tickler that `target` stands for, if it matches the request.
pub fn show(context: &Context, target: &str, request: &List) -> Result<Reply<Shown>> {
    let mut snapshot = context.store.read(&context.clock)?;
    let tickler = context
        .store
        .find(&snapshot, Target::IdOrName(target), &context.clock)?;
    let details = context
        .features
        .iter()
        .filter_map(|feature| feature.details(context, &tickler))
        .collect();
    let all = std::mem::replace(&mut snapshot.document.ticklers, vec![tickler]);
    Ok(reply_from(context, request, None, snapshot, 0, Shown { details }).with_awaited(&all))
}

/// Builds the page from the live file and the archive's count. Returns `None` if the page extends
/// past the pending ticklers.
fn page_without_archive(
    context: &Context,
    request: &List,
    page: Option<&dyn Page>,
) -> Result<Option<Reply<Listed>>> {
    let (snapshot, Some(archived)) = context.store.read_and_count_archive(&context.clock)? else {
        return Ok(None);
    };
    let pending = snapshot
        .ticklers()
        .iter()
        .filter(|tickler| tickler.is_pending())
        .count();
    let reply = reply_from(
        context,
        request,
        page,
        snapshot,
        archived,
        Listed::default(),
    );
    let page_end = request.window.offset.saturating_add(reply.ticklers.len());
    Ok((archived == 0 || page_end < pending).then_some(reply))
}

/// Builds one page of a list. `unread` is the number of matching ticklers that are not in
/// `snapshot`.
pub(super) fn reply_from<T: CommandResult + 'static>(
    context: &Context,
    request: &List,
    page: Option<&dyn Page>,
    snapshot: Snapshot,
    unread: usize,
    result: T,
) -> Reply<T> {
    let mut reply = matching(context, &request.filter, snapshot, result);
    let mut ticklers = std::mem::take(&mut reply.ticklers);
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

fn matching<T: CommandResult>(
    context: &Context,
    filter: &Filter,
    snapshot: Snapshot,
    result: T,
) -> Reply<T> {
    let mut reply = Reply::new(&context.clock, result, Vec::new())
        .with_notices(filter.notices(snapshot.ticklers(), &context.clock))
        .with_warnings(context.warnings(&snapshot));
    let mut ticklers = snapshot.document.ticklers;
    reply.awaited = AwaitedTitles::of(&ticklers, &ticklers);
    let later = later_occurrences(&ticklers, filter, &mut reply);
    ticklers.retain(|tickler| filter.matches(tickler));
    ticklers.extend(later);
    Reply { ticklers, ..reply }
}

/// Returns the occurrences in the filter's range that are not stored yet. If the range has no end,
/// each series is there once.
fn later_occurrences<T: CommandResult>(
    stored: &[Tickler],
    filter: &Filter,
    reply: &mut Reply<T>,
) -> Vec<Tickler> {
    let Some(from) = filter
        .due_from
        .as_ref()
        .filter(|_| reply.result.form() == Form::Listed)
    else {
        return Vec::new();
    };
    let pending = stored.iter().filter(|tickler| tickler.is_pending());
    if filter.due_before.is_some() {
        return pending
            .flat_map(|tickler| {
                look_ahead::projected(tickler, filter, |_| true, &mut reply.notices, &reply.clock)
            })
            .collect();
    }
    pending
        .filter(|tickler| tickler.due() < from.at)
        .filter_map(|tickler| tickler.occurrences_from(from.at, reply.clock.now).next())
        .filter(|later| filter.matches(later))
        .collect()
}

#[derive(Default)]
pub struct Listed {
    /// The ticklers, if they may include the archive and no page limits them.
    catalog: Option<Catalog>,
}

impl CommandResult for Listed {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        match text.reply.total {
            0 => writeln!(out, "No ticklers found."),
            total => {
                writeln!(out, "{}:", text.counted(total, "tickler(s)"))?;
                for tickler in text.reply.shown() {
                    write!(out, "{}", text.entry(&tickler))?;
                }
                writeln!(out)
            }
        }
    }

    fn catalog(&self) -> Option<&Catalog> {
        self.catalog.as_ref()
    }

    fn form(&self) -> Form {
        Form::Listed
    }
}

pub struct Shown {
    /// What features add below the tickler.
    details: Vec<Box<dyn CommandResult>>,
}

impl CommandResult for Shown {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        Listed::default().write(out, text)?;
        self.details
            .iter()
            .try_for_each(|detail| detail.write(out, text))
    }

    fn form(&self) -> Form {
        Form::Whole
    }

    fn json(&self, clock: &Clock) -> Value {
        let objects = self
            .details
            .iter()
            .filter_map(|detail| detail.json(clock).as_object().cloned());
        Value::Object(objects.flatten().collect())
    }

    fn cut_to(&mut self, limits: &PageLimits) -> Option<Notice> {
        self.details
            .iter_mut()
            .map(|detail| detail.cut_to(limits))
            .fold(None, Option::or)
    }
}
