//! When a channel may start its next send, and when a message that failed may be tried again.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::channels::FailureKind;

pub const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// Under `--watch`, a new message overtakes a send that has taken this long.
const SLOW: Duration = Duration::from_millis(900);
const MOST_AT_ONCE: usize = 16;

/// One channel's sends.
#[derive(Default)]
pub struct Lane {
    /// When each send that is under way began.
    pub sending: HashMap<String, Instant>,
    pub paced_until: Option<Instant>,
    failures_running: u8,
    /// All that is queued is to wait for its retry.
    pub must_rest: bool,
    /// Its outage has been reported.
    pub is_down: bool,
}

impl Lane {
    pub fn has_room(&self, may_overtake: bool) -> bool {
        let may_overtake = may_overtake && self.sending.len() < MOST_AT_ONCE;
        self.sending.values().all(|began| may_overtake && began.elapsed() >= SLOW)
            && self.paced_until.is_none_or(|until| Instant::now() >= until)
    }

    pub fn begin(&mut self, key: String, pace: Duration) {
        self.sending.insert(key, Instant::now());
        self.paced_until = Some(Instant::now() + pace);
    }

    pub fn end(&mut self, key: &str, pace: Duration, failure: Option<FailureKind>) {
        self.sending.remove(key);
        self.paced_until = Some(Instant::now() + pace);
        let is_unclear = matches!(failure, Some(FailureKind::Failed | FailureKind::Unconfirmed));
        self.failures_running = if is_unclear { self.failures_running.saturating_add(1) } else { 0 };
        match failure {
            Some(kind) => self.must_rest = kind == FailureKind::ChannelDown || self.failures_running >= 2,
            None => self.is_down = false,
        }
    }
}

/// A parcel's place in the queue.
pub struct Waiting {
    pub first_seen: Instant,
    /// When it last failed, and how long it now waits.
    retry: Option<(Instant, Duration)>,
}

impl Waiting {
    pub fn since(first_seen: Instant) -> Self {
        Self { first_seen, retry: None }
    }

    pub fn has_failed(&self) -> bool {
        self.retry.is_some()
    }

    pub fn is_due_a_retry(&self) -> bool {
        self.retry.is_some_and(|(failed, wait)| failed.elapsed() >= wait)
    }

    pub fn defer(&mut self) {
        let wait = self.retry.map_or(FIRST_RETRY, |(_, wait)| (wait * 2).min(LONGEST_RETRY));
        self.retry = Some((Instant::now(), wait));
    }
}
