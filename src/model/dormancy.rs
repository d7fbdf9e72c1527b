//! Which ticklers a check or a hook need not read, and for how long.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::{Fires, Tickler, TicklerId};
use crate::model::Recipient;
use crate::time::Clock;

/// The creator of a tickler that is kept until a usage limit resets.
pub const USAGE_LIMIT_CREATOR: &str = "usage-limit";

/// Returns for each of `ticklers` the time until which it is dormant: from now until then, it adds
/// nothing to any check or hook, and time changes nothing in it or through it.
pub fn dormant_until(ticklers: &[&Tickler], clock: &Clock) -> Vec<Option<Timestamp>> {
    let awaited: HashSet<&TicklerId> = ticklers
        .iter()
        .filter_map(|tickler| tickler.awaited_id())
        .collect();
    // What becomes of an occurrence depends on the others of its series, so they wake together.
    let mut by_series: HashMap<&TicklerId, Option<Timestamp>> = HashMap::new();
    for tickler in ticklers {
        let own = tickler
            .dormant_until(clock)
            .filter(|_| !awaited.contains(&tickler.id));
        let earliest = by_series.entry(tickler.series_or_own_id()).or_insert(own);
        *earliest = own.min(*earliest);
    }
    ticklers
        .iter()
        .map(|tickler| by_series[tickler.series_or_own_id()])
        .collect()
}

impl Tickler {
    fn dormant_until(&self, clock: &Clock) -> Option<Timestamp> {
        if self.provenance.created_at > Some(clock.now) {
            return None;
        }
        if !self.is_pending() {
            let is_settled = self.finished_at() <= clock.now
                && !self.progress.is_unreported_miss()
                && !self.is_still_open();
            return is_settled.then_some(Timestamp::MAX);
        }
        // Checks and hooks report on these ticklers even before their next action.
        if self.open_wait().is_some()
            || !self.timing.pauses.is_empty()
            || self.progress.fires != Fires::default()
            || self.channel().is_run()
            || self.provenance.is_for_usage_limit()
        {
            return None;
        }
        let recipients = [Recipient::Agenda, Recipient::Check, Recipient::Sender(None)];
        let actions = recipients
            .into_iter()
            .filter_map(|recipient| self.next_action(recipient, clock));
        Some(
            actions
                .map(|action| action.since)
                .fold(Timestamp::MAX, Timestamp::min),
        )
    }
}
