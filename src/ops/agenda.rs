//! `agenda`: what is overdue, and the coming days with every occurrence that they hold.

use jiff::{Timestamp, ToSpan};

use super::filter::Selection;
use super::page::Room;
use super::request::List;
use super::{Context, Outcome, Page, Reply};
use crate::model::tickler::{self, Tickler};
use crate::support::error::{Error, Result};

const MOST_DAYS: u16 = 366;
const MOST_OF_A_SERIES: usize = 10_000;

pub fn agenda(context: &Context, request: &List, page: Option<&dyn Page>) -> Result<Reply> {
    let (Context { store, clock, .. }, days) = (context, request.days.unwrap_or(7));
    let out_of_range = || Error::input("days", format!("{days} is out of range; give 0 to {MOST_DAYS}"));
    let days = u16::try_from(days).ok().filter(|&days| days <= MOST_DAYS).ok_or_else(out_of_range)?;
    let selection = Selection::of(request, context)?;
    let snapshot = store.read(clock)?;
    let last_day = clock.today().saturating_add(i32::from(days).days());
    let is_in_sight = |at: Timestamp| clock.local.wall(at).date() <= last_day;

    let all = &snapshot.document.ticklers;
    let mut entries: Vec<Tickler> = Vec::new();
    for tickler in all.iter().filter(|tickler| tickler.is_pending() && is_in_sight(tickler.due)) {
        let slots = tickler
            .place()
            .into_iter()
            .flat_map(|(series, slot)| series.slots_following(slot, tickler.due.max(clock.now)));
        let coming = slots
            .take(MOST_OF_A_SERIES)
            .map_while(|slot| tickler.occurrence(slot))
            .take_while(|next| is_in_sight(next.due));
        entries.extend([tickler.clone()].into_iter().chain(coming).filter(|entry| selection.holds(entry)));
    }
    tickler::sort(&mut entries);
    let reply = Reply::new(clock, Outcome::Agenda { days }, Vec::new())
        .with_notes(selection.notes(all, clock.now))
        .with_faults(context.faults(&snapshot));

    let asked = entries.iter().skip(request.offset).take(request.limit.unwrap_or(usize::MAX));
    let (mut overdue, mut coming): (Vec<&Tickler>, Vec<&Tickler>) =
        asked.partition(|entry| entry.due <= clock.now);
    let (all_overdue, all_coming) = (overdue.len(), coming.len());
    // What came due last is what the reader is least likely to know.
    overdue.reverse();
    Room::on(page, &reply).share(&mut coming, 2, &mut overdue);
    let (shown, unseen) = (overdue.len(), all_coming - coming.len());
    let cuts = [
        (shown < all_overdue)
            .then(|| format!("{all_overdue} are overdue, and only the last {shown} are shown.")),
        (unseen > 0).then(|| format!("{unseen} more are coming and were left out; ask again with after.")),
    ];
    let ticklers = overdue.into_iter().rev().chain(coming).cloned().collect();
    Ok(Reply { total: entries.len(), ticklers, ..reply }.with_notes(cuts.into_iter().flatten()))
}
