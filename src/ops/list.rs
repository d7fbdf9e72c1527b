//! `list`: whatever matches, history included. It changes nothing.

use super::{Context, Filter, Outcome, Page, Reply};
use crate::model::tickler::{self, Status};
use crate::support::error::Result;

#[derive(Default)]
pub struct List {
    pub filter: Filter,
    pub id: Option<String>,
    pub offset: usize,
    pub limit: Option<usize>,
    pub page: Option<Page>,
}

pub fn list(context: &Context, request: &List) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let selection = request.filter.read(clock)?;
    let snapshot = match (&request.id, selection.status) {
        (Some(id), _) => store.read_one(clock, id)?,
        (None, Some(Status::Pending)) => store.read(clock)?,
        (None, _) => store.read_with_history(clock, |tickler| selection.holds(tickler))?,
    };
    let (mut notes, faults) =
        (selection.notes(&snapshot.document.ticklers, clock.now), context.faults(&snapshot));
    let mut ticklers = snapshot.document.ticklers;
    ticklers.retain(|tickler| selection.holds(tickler));
    tickler::sort(&mut ticklers);

    let total = ticklers.len();
    ticklers.drain(..request.offset.min(total));
    ticklers.truncate(request.limit.unwrap_or(total));
    if let Some(page) = request.page {
        ticklers.truncate(page.holds(&ticklers));
    }
    let next = request.offset.saturating_add(ticklers.len());
    if next < total {
        notes.push(format!(
            "{} more were left out. To get them, list again with offset {next}.",
            total - next
        ));
    } else if ticklers.is_empty() && total > 0 {
        notes.push(format!("The offset {} is past the last of {total}; give a smaller one.", request.offset));
    }
    Ok(Reply { total, ..Reply::new(clock, Outcome::Listed, ticklers) }.with_notes(notes).with_faults(faults))
}
