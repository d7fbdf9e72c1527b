//! When each inbox is listened to. Whatever becomes of an inbox, sending goes on.

use std::collections::BTreeMap;
use std::time::Duration;

use super::protocol::{Effect, Mode, Plan, Situation};
use crate::features::delivery::channels::ChannelErrorKind;
use crate::features::delivery::state::DeliveryState;
use crate::util::backoff::Backoff;
use crate::util::warning::Warning;

/// How long a watcher's first messages wait for the answers that came while it was away.
const HEAD_START: Duration = Duration::from_secs(1);

/// A server that does not hold a poll open is not asked more often than this.
const MIN_POLL_INTERVAL: Duration = Duration::from_secs(1);

/// An inbox that stays broken costs at most two requests a minute.
const RETRY_BACKOFF: Backoff = Backoff {
    first: Duration::from_secs(2),
    longest: Duration::from_secs(35),
};
const MAX_PAUSE: Duration = Duration::from_secs(3600);

/// The inboxes that have been listened to, by their keys. All times here are uptimes.
#[derive(Default)]
pub struct Inboxes(BTreeMap<String, Listener>);

#[derive(Default)]
struct Listener {
    is_listening: bool,
    next_start: Duration,
    failures: u32,
}

impl Inboxes {
    /// Starts a listener at each inbox that is due one.
    pub fn poll(
        &mut self,
        situation: &Situation,
        state: &DeliveryState,
        mode: Mode,
        plan: &mut Plan,
    ) {
        let mut inboxes = BTreeMap::new();
        for (channel, capabilities) in situation.channels {
            if let Some(inbox) = &capabilities.inbox {
                inboxes.entry(inbox).or_insert(channel);
            }
        }
        for (inbox, channel) in inboxes {
            plan.warnings
                .extend(state.inbox_errors.get(inbox).cloned().map(Warning::new));
            let listener = self.0.entry(inbox.clone()).or_default();
            if listener.is_listening || situation.uptime < listener.next_start {
                continue;
            }
            listener.is_listening = true;
            listener.next_start = match mode {
                Mode::Once => Duration::MAX,
                Mode::Watch => situation.uptime + MIN_POLL_INTERVAL,
            };
            plan.effects.push(Effect::Listen {
                channel: channel.clone(),
                inbox: inbox.clone(),
                cursor: state.cursors.get(inbox).cloned(),
            });
        }
    }

    /// Whether sending must wait, so that nothing is sent that a person has dealt with already.
    pub fn hold_up_sending(&self, mode: Mode, uptime: Duration) -> bool {
        let is_listening = self.0.values().any(|listener| listener.is_listening);
        is_listening && (mode == Mode::Once || uptime < HEAD_START)
    }

    pub fn end(&mut self, inbox: &str, failure: Option<ChannelErrorKind>, uptime: Duration) {
        let Some(listener) = self.0.get_mut(inbox) else {
            return;
        };
        listener.is_listening = false;
        listener.failures = if failure.is_some() {
            listener.failures.saturating_add(1)
        } else {
            0
        };
        let pause = match failure {
            Some(ChannelErrorKind::Pause(length)) => length.unsigned_abs().min(MAX_PAUSE),
            _ => Duration::ZERO,
        };
        let wait = RETRY_BACKOFF.after(listener.failures).max(pause);
        listener.next_start = listener.next_start.max(uptime + wait);
    }
}
