//! Answers to a reminder that has rung, on a phone or on the desktop. An answer is about one
//! arrival, so a stale button changes nothing.

use jiff::Timestamp;

use super::{Completed, Context, Delay, SnoozeOptions, Snoozed, complete_found, snooze_found};
use crate::model::{Outcome, Tickler, TicklerId};
use crate::render::Reply;
use crate::store::Transaction;
use crate::util::error::Result;

/// A reminder that can still be answered. The store is locked until it is answered or dropped.
pub struct Answerable<'a> {
    context: &'a Context,
    transaction: Transaction<'a>,
    pub tickler: Tickler,
}

impl<'a> Answerable<'a> {
    /// Finds the tickler that `is_meant`, unless it has been answered. With `is_snooze`, the
    /// archive is searched too, since a reminder that is asked for again must not be lost.
    pub fn find(
        context: &'a Context,
        is_snooze: bool,
        is_meant: impl Fn(&Tickler) -> bool,
    ) -> Result<Option<Self>> {
        let mut transaction = context.begin()?;
        let is_meant = |tickler: &Tickler| tickler.progress.can_be_answered() && is_meant(tickler);
        let mut found = transaction
            .document()
            .ticklers
            .iter()
            .find(|tickler| is_meant(tickler))
            .cloned();
        if found.is_none() && is_snooze {
            let archived = transaction.load_archived(is_meant)?;
            found = archived.last().and_then(|id| transaction.get(id)).cloned();
        }
        let is_back =
            |tickler: &Tickler| is_snooze && transaction.get(&id_when_back(tickler)).is_some();
        Ok(found
            .filter(|tickler| !is_back(tickler))
            .map(|tickler| Self {
                context,
                transaction,
                tickler,
            }))
    }

    pub fn finish(self, outcome: Outcome, note: Option<&str>) -> Result<Reply<Completed>> {
        let now = self.context.clock.now;
        complete_found(
            self.context,
            self.transaction,
            vec![self.tickler],
            outcome,
            now,
            note,
        )
    }

    /// Has the reminder ring again after `delay`, which counts from `said_at` if that is given.
    pub fn snooze(
        self,
        delay: Delay,
        said_at: Option<Timestamp>,
        note: Option<String>,
    ) -> Result<Reply<Snoozed>> {
        let Self {
            context,
            mut transaction,
            mut tickler,
        } = self;
        if !tickler.is_pending() {
            // Its series has gone on by itself, so it comes back as a one-off.
            let id = id_when_back(&tickler);
            tickler = tickler.into_one_off(id);
            transaction.put(tickler.clone());
        }
        // A snooze must ring again, so an exhausted nag gets one fire back.
        if let Some(max) = tickler.delivery.nag_max() {
            tickler.progress.fires.nag_count = tickler.progress.fires.nag_count.min(max - 1);
        }
        snooze_found(
            context,
            transaction,
            vec![tickler],
            &SnoozeOptions {
                delay,
                said_at,
                zone: None,
                note,
            },
        )
    }
}

/// Returns the id of the one-off that a snooze makes of a finished tickler.
fn id_when_back(tickler: &Tickler) -> TicklerId {
    TicklerId::derived(&format!("again {}", tickler.reference()))
}
