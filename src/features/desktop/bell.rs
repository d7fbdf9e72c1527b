//! Notices that something is to ring, and has another process ring it.

use std::collections::HashSet;
use std::io::Read;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::config::may_ring;
use super::ledger::Ledger;
use crate::commands::Context;
use crate::model::{Arrival, Tickler};
use crate::util::backoff::Backoff;
use crate::util::process::start_self;

/// A desktop that is absent is tried again at these intervals, until something new comes due.
const RETRY: Backoff = Backoff {
    first: Duration::from_secs(2),
    longest: Duration::from_secs(60),
};

/// How long a process that is about to end waits for a slow desktop.
const PATIENCE: Duration = Duration::from_secs(3);

/// Decides when to try ringing. It takes no lock, and reads the ledger only if something may be owed.
#[derive(Default)]
pub struct Bell {
    ledger: Ledger,
    /// What was owed at the last attempt, with how often each had rung.
    tried: HashSet<(Arrival, u32)>,
    /// When that attempt began, and how many there have been for it.
    attempts: Option<(Instant, u32)>,
    /// Each gets a message when a process that was started has rung, or has failed to.
    started: Vec<Receiver<()>>,
}

impl Bell {
    /// Starts `tickler ring` if any of `ticklers` is to ring.
    pub fn ring_for(&mut self, context: &Context, ticklers: &[Tickler]) {
        self.started.retain(|rung| rung.try_recv().is_err());
        if !self.should_try(context, ticklers) {
            return;
        }
        // If the process cannot be started, the ticklers stay owed and are tried again.
        if let Ok(Some(mut output)) = start_self(&["ring"], Stdio::piped()) {
            let (sender, rung) = mpsc::channel();
            std::thread::spawn(move || {
                let _ = output.read(&mut [0]);
                sender.send(())
            });
            self.started.push(rung);
        }
    }

    /// Whether any of `ticklers` is to ring, and has not just been tried. This counts as an attempt.
    pub(super) fn should_try(&mut self, context: &Context, ticklers: &[Tickler]) -> bool {
        let clock = &context.clock;
        if !may_ring(&context.config) || self.ledger.owed(ticklers, clock).is_empty() {
            return false;
        }
        self.ledger = Ledger::load(&context.store);
        let arrivals = self
            .ledger
            .owed(ticklers, clock)
            .into_iter()
            .map(Tickler::arrival);
        let owed: HashSet<(Arrival, u32)> = arrivals
            .map(|arrival| (arrival.clone(), self.ledger.count(&arrival)))
            .collect();
        let earlier = self.attempts.filter(|_| owed.is_subset(&self.tried));
        if owed.is_empty() || earlier.is_some_and(|(at, count)| at.elapsed() < RETRY.after(count)) {
            return false;
        }
        self.attempts = Some((
            Instant::now(),
            earlier.map_or(1, |(_, count)| count.saturating_add(1)),
        ));
        self.tried = owed;
        true
    }
}

impl Drop for Bell {
    /// Waits until the notifications are shown, because a timer may end all that its command has started.
    fn drop(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        for rung in &self.started {
            let _ = rung.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        }
    }
}
