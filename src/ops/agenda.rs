//! `agenda`: what is overdue, and the coming week with every occurrence that it holds.

use jiff::{Timestamp, ToSpan};

use super::{Context, Filter, Outcome, Reply};
use crate::model::tickler::{self, Tickler};
use crate::support::error::Result;

pub fn agenda(context: &Context, filter: &Filter) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let selection = filter.read(clock)?;
    let snapshot = store.read(clock)?;
    let last_day = clock.today().saturating_add(7.days());
    let is_in_sight = |at: Timestamp| clock.local.wall(at).date() <= last_day;

    let all = &snapshot.document.ticklers;
    let mut entries: Vec<Tickler> = Vec::new();
    for tickler in all.iter().filter(|t| t.is_pending() && is_in_sight(t.due) && selection.holds(t)) {
        let slots = tickler.series.iter().flat_map(|series| series.slots_after(tickler.due.max(clock.now)));
        entries.push(tickler.clone());
        entries.extend(slots.take_while(|&(_, at)| is_in_sight(at)).map(|slot| tickler.occurrence(slot)));
    }
    tickler::sort(&mut entries);
    Ok(Reply::new(clock, Outcome::Agenda, entries)
        .with_notes(selection.notes(all, clock.now))
        .with_faults(context.faults(&snapshot)))
}
