//! One channel's messages: which goes next, and when one that failed is tried again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use super::protocol::{Mode, Now};
use crate::features::delivery::channels::ChannelErrorKind;
use crate::features::delivery::outbox::OutgoingMessage;
use crate::features::delivery::routes::Capabilities;
use crate::features::delivery::state::DeliveryState;
use crate::util::backoff::Backoff;

const RETRY_BACKOFF: Backoff = Backoff {
    first: Duration::from_secs(1),
    longest: Duration::from_secs(30),
};

/// Under `--watch`, a new message may overtake a send that has taken this long.
const SLOW_SEND: Duration = Duration::from_millis(900);

/// A batch takes one in this many of the ready messages. A backlog then costs few writes of the
/// store, and a crash repeats only a small part of it.
const BATCH_SHARE: usize = 20;

/// Each batch ends in a write of the whole store. So a batch may take one message for every so many
/// stored ticklers, and a message's share of that write does not grow with the store.
const TICKLERS_PER_MESSAGE: usize = 200;
const MAX_SENDS_AT_ONCE: usize = 16;

/// After this many unclear failures in a row, the channel is assumed to be down.
const UNCLEAR_FAILURES_OF_AN_OUTAGE: u32 = 2;

/// The messages of one channel, by their keys. All times here are uptimes.
#[derive(Default)]
pub struct ChannelQueue {
    waiting: BTreeMap<String, Waiting>,
    sending: BTreeMap<String, Sending>,
    capabilities: Capabilities,
    next_send: Duration,
    unclear_failures: u32,
    is_outage_reported: bool,
    has_last_send_failed: bool,
    /// Until this engine's first success, the failures of an earlier one count as the last sends.
    has_succeeded: bool,
}

/// A message that is due. It keeps this entry while it is being sent.
struct Waiting {
    first_seen: Duration,
    /// How often the message has been put off, by a failure of its own or of the channel.
    deferrals: u32,
    next_try: Duration,
}

struct Sending {
    message: OutgoingMessage,
    started: Duration,
}

impl Waiting {
    fn defer(&mut self, uptime: Duration) {
        self.deferrals = self.deferrals.saturating_add(1);
        self.next_try = uptime + RETRY_BACKOFF.after(self.deferrals);
    }
}

impl ChannelQueue {
    /// Records the messages that are due, and forgets those that no longer are.
    pub fn refresh(
        &mut self,
        due: &[OutgoingMessage],
        capabilities: &Capabilities,
        uptime: Duration,
    ) {
        self.capabilities = capabilities.clone();
        let keys: HashSet<&String> = due
            .iter()
            .map(|message| &message.key)
            .chain(self.sending.keys())
            .collect();
        self.waiting.retain(|key, _| keys.contains(key));
        for message in due {
            self.waiting.entry(message.key.clone()).or_insert(Waiting {
                first_seen: uptime,
                deferrals: 0,
                next_try: uptime,
            });
        }
        if self.waiting.is_empty() {
            self.is_outage_reported = false;
        }
    }

    /// Returns what the channel could do at the last refresh.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// Whether the message with this key is due or being sent.
    pub fn contains(&self, key: &str) -> bool {
        self.waiting.contains_key(key)
    }

    /// Whether the message with this key has been put off since the engine was made.
    pub fn was_deferred(&self, key: &str) -> bool {
        self.waiting
            .get(key)
            .is_some_and(|waiting| waiting.deferrals > 0)
    }

    /// Iterates over the messages that are being sent.
    pub fn in_flight(&self) -> impl Iterator<Item = &OutgoingMessage> {
        self.sending.values().map(|sending| &sending.message)
    }

    /// Returns the uptime at which the channel's pace allows the next send.
    pub fn next_send(&self) -> Duration {
        self.next_send
    }

    /// Picks the messages to send next. Neither one that keeps failing nor a backlog may stand
    /// before one that has just come due.
    pub fn pick(
        &self,
        mut due: Vec<OutgoingMessage>,
        stored: usize,
        state: &DeliveryState,
        mode: Mode,
        now: Now,
    ) -> Vec<OutgoingMessage> {
        due.retain(|message| {
            let waiting = &self.waiting[&message.key];
            let may_try = match mode {
                Mode::Once => waiting.deferrals == 0,
                Mode::Watch => waiting.next_try <= now.uptime,
            };
            may_try && state.hold(&message.key, now.wall).is_none()
        });
        due.sort_by_cached_key(|message| {
            (
                state.attempts(&message.key),
                Reverse(self.waiting[&message.key].first_seen),
            )
        });
        let is_paced = !self.capabilities.pace.after_success.is_zero();
        due.truncate(if is_paced {
            1
        } else {
            due.len()
                .div_ceil(BATCH_SHARE)
                .max(stored / TICKLERS_PER_MESSAGE)
        });
        due
    }

    /// Whether something is being sent, and all of it has been under way for long.
    pub fn is_slow(&self, uptime: Duration) -> bool {
        !self.sending.is_empty()
            && self
                .sending
                .values()
                .all(|sending| uptime >= sending.started + SLOW_SEND)
    }

    /// Whether a send may start now.
    pub fn has_room(&self, may_overtake: bool, uptime: Duration) -> bool {
        let batches: HashSet<Duration> = self
            .sending
            .values()
            .map(|sending| sending.started)
            .collect();
        let can_overtake =
            may_overtake && self.is_slow(uptime) && batches.len() < MAX_SENDS_AT_ONCE;
        uptime >= self.next_send && (self.sending.is_empty() || can_overtake)
    }

    pub fn start(&mut self, message: OutgoingMessage, uptime: Duration) {
        self.next_send = uptime + self.capabilities.pace.after_success;
        self.sending.insert(
            message.key.clone(),
            Sending {
                message,
                started: uptime,
            },
        );
    }

    /// Records that a send has ended, and returns its message.
    pub fn end(&mut self, key: &str) -> Option<OutgoingMessage> {
        self.sending.remove(key).map(|sending| sending.message)
    }

    /// Records that the send which has just ended went through. If the one before it failed, the
    /// channel is back, and the messages that were put off follow at once.
    pub fn succeed(&mut self, state: &mut DeliveryState, uptime: Duration) {
        if std::mem::take(&mut self.has_last_send_failed) || !self.has_succeeded {
            for (key, waiting) in &mut self.waiting {
                waiting.next_try = uptime;
                state.release(key);
            }
        }
        self.has_succeeded = true;
        self.next_send = uptime + self.capabilities.pace.after_success;
        self.unclear_failures = 0;
        self.is_outage_reported = false;
    }

    /// Puts off the message that has just failed, or all of them if the channel is down. Returns
    /// whether the failure is to be reported, which a rejection and an outage each are once.
    pub fn fail(&mut self, key: &str, kind: ChannelErrorKind, uptime: Duration) -> bool {
        self.next_send = uptime + self.capabilities.pace.after_failure;
        self.has_last_send_failed = true;
        self.unclear_failures = match kind {
            ChannelErrorKind::Unclear | ChannelErrorKind::Unconfirmed => {
                self.unclear_failures.saturating_add(1)
            }
            _ => 0,
        };
        let is_new = match kind {
            ChannelErrorKind::Rejected => !self.was_deferred(key),
            _ => !std::mem::replace(&mut self.is_outage_reported, true),
        };

        let is_down = kind == ChannelErrorKind::ChannelDown
            || self.unclear_failures >= UNCLEAR_FAILURES_OF_AN_OUTAGE;
        for (other, waiting) in &mut self.waiting {
            if other == key || is_down {
                waiting.defer(uptime);
            }
        }
        is_new
    }
}
