//! For listeners that did not ask, and so are told each thing once: the hook and `watch`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::deliver::is_late;
use super::filter::{Selection, counted};
use super::page::{Room, with_last_notes};
use super::request::Scope;
use super::{Context, Outcome, Page, Reply, conditions};
use crate::model::tickler::{self, Tickler};
use crate::store::Snapshot;
use crate::support::error::Result;
use crate::support::novelty::Novelty;

/// What one listener has heard, of the things that still hold.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Heard {
    pub(super) arrivals: BTreeSet<String>,
    faults: Novelty,
}

/// The overdue agent ticklers and the faults that are not in `heard`, which is brought up to date. What
/// the page has no room for stays news. Nothing is marked, and a nag counts even if a check took its fire.
pub fn arrivals(
    context: &Context,
    snapshot: &Snapshot,
    scope: &Scope,
    page: Option<&dyn Page>,
    notes: Vec<String>,
    heard: &mut Heard,
) -> Result<Reply> {
    let (clock, all) = (&context.clock, &snapshot.document.ticklers);
    let selection = Selection::within(scope, context)?;
    let awaiting = all.iter().filter(|tickler| tickler.awaits_agent(clock.now));
    let (known, mut news): (Vec<&Tickler>, Vec<&Tickler>) =
        awaiting.partition(|tickler| heard.arrivals.contains(&tickler.arrival()));
    news.retain(|tickler| selection.holds(tickler));
    let faults = heard.faults.news([context.faults(snapshot), conditions::faults(context, all)].concat());
    let reply = Reply::new(clock, Outcome::Checked { doubt: false }, Vec::new())
        .with_notes(notes)
        .with_faults(faults);

    let total = news.len();
    if page.is_some() {
        news.sort_by_key(|tickler| Reverse(tickler.due));
        news.truncate(Room::on(page, &reply).take(news.iter().copied()));
    }
    heard.arrivals = known.iter().chain(&news).map(|tickler| tickler.arrival()).collect();
    let left_out = page
        .filter(|_| total > news.len())
        .map(|page| format!("{} more are due and were left out. {}", total - news.len(), page.advice()));
    let mut ticklers: Vec<Tickler> = news.into_iter().map(with_last_notes).collect();
    tickler::sort(&mut ticklers);
    Ok(Reply { total, ticklers, ..reply }.with_notes(left_out))
}

/// Counts of what would otherwise stay silent, for the start of a conversation.
pub fn briefing(context: &Context, snapshot: &Snapshot, scope: &Scope) -> Result<Vec<String>> {
    let (clock, all) = (&context.clock, &snapshot.document.ticklers);
    let selection = Selection::within(scope, context)?;
    let is_unanswered = |tickler: &Tickler| {
        let is_old =
            tickler.last_fired_at.is_some_and(|sent| clock.since(sent.at()) > SignedDuration::from_hours(24));
        is_old && tickler.is_pending() && tickler.notify.is_push() && tickler.series.is_none()
    };
    let is_stranded = |tickler: &Tickler| is_late(tickler, context, SignedDuration::from_hours(1));
    let counts = [
        selection.exhausted_note(all, clock.now),
        counted(
            all,
            is_stranded,
            "pushed tickler(s) are still unsent an hour after their time. `tickler doctor` says why.",
        ),
        counted(
            all,
            Tickler::stalls_its_series,
            "pushed series were sent, and go no further until that occurrence is completed.",
        ),
        counted(all, is_unanswered, "pushed tickler(s) were sent over a day ago, and are still pending."),
    ];
    Ok(selection.notes(all, clock.now).into_iter().chain(counts.into_iter().flatten()).collect())
}
