//! For listeners that did not ask, and so are told each thing once: the hook and `watch`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::filter::counted;
use super::{Context, Filter, Outcome, Page, Reply};
use crate::model::tickler::{self, Tickler};
use crate::store::Snapshot;
use crate::support::error::Result;

/// What one listener has heard, of the things that still hold.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Told {
    arrivals: BTreeSet<String>,
    faults: BTreeSet<String>,
}

/// The overdue agent ticklers and the faults that are not in `told`, which is brought up to date.
/// Nothing is marked, and a nag counts even if a check took its fire.
pub fn arrivals(
    context: &Context,
    snapshot: &Snapshot,
    filter: &Filter,
    page: Option<Page>,
    told: &mut Told,
) -> Result<Reply> {
    let clock = &context.clock;
    let selection = filter.read(clock)?;
    let heard = std::mem::take(told);
    let mut news: Vec<&Tickler> = Vec::new();
    for tickler in snapshot.document.ticklers.iter().filter(|tickler| tickler.awaits_agent(clock.now)) {
        let arrival = tickler.arrival();
        if !heard.arrivals.contains(&arrival) {
            if !selection.holds(tickler) {
                continue;
            }
            news.push(tickler);
        }
        told.arrivals.insert(arrival);
    }
    let mut faults = context.faults(snapshot);
    told.faults = faults.iter().cloned().collect();
    faults.retain(|fault| !heard.faults.contains(fault));

    let total = news.len();
    if let Some(page) = page {
        news.sort_by_key(|tickler| Reverse(tickler.due));
        news.truncate(page.holds(news.iter().copied()));
    }
    let left_out = (total > news.len()).then(|| {
        format!(
            "{} more are due and were left out; tickler_list with status \"pending\" gives them.",
            total - news.len()
        )
    });
    let mut ticklers: Vec<Tickler> = news.into_iter().cloned().collect();
    tickler::sort(&mut ticklers);
    let reply = Reply { total, ..Reply::new(clock, Outcome::Checked { doubt: false }, ticklers) };
    Ok(reply.with_notes(left_out).with_faults(faults))
}

/// Counts of what would otherwise stay silent, for the start of a conversation.
pub fn briefing(context: &Context, snapshot: &Snapshot, filter: &Filter) -> Result<Vec<String>> {
    let (clock, all) = (&context.clock, &snapshot.document.ticklers);
    let selection = filter.read(clock)?;
    let stranded = counted(
        all,
        |tickler| tickler.is_stranded(clock),
        "pushed tickler(s) are still unsent an hour after their time. `tickler doctor` says why.",
    );
    let stalled = counted(
        all,
        Tickler::stalls_its_series,
        "pushed series were sent, and go no further until that occurrence is completed.",
    );
    let counts = [selection.exhausted_note(all, clock.now), stranded, stalled];
    Ok(selection.notes(all, clock.now).into_iter().chain(counts.into_iter().flatten()).collect())
}
