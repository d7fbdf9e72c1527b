//! What `deliver` remembers between runs. It holds hashes and never a tickler's text, and its loss
//! costs a repeated message at worst.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::channels::FailureKind;
use super::routes::Failure;
use crate::error::Result;
use crate::model::{Channel, Tickler};
use crate::store::Store;
use crate::support::backoff::Backoff;
use crate::time::saturating_add;

const FILE: &str = ".deliver.json";
/// A longer pause comes from a wrong clock or a wrong server, and must not silence a channel.
const MAX_PAUSE: SignedDuration = SignedDuration::from_hours(24);
/// A message that may have arrived is repeated slowly, so as not to flood a phone.
const UNCONFIRMED_BACKOFF: Backoff = Backoff {
    first: Duration::from_secs(60),
    longest: Duration::from_secs(15 * 60),
};
const ANSWERS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The content of `<store>.deliver.json`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct DeliveryState {
    /// The end of each pause that a service asked for.
    #[serde(rename = "waits")]
    pauses: BTreeMap<Channel, Timestamp>,
    /// The last failure of each unsent message, by the message's key.
    pub failures: BTreeMap<String, FailedSend>,
    /// The messages that servers keep, by their references.
    #[serde(rename = "posted")]
    pub(super) on_servers: BTreeMap<String, ServerMessage>,
    /// When each arrival was answered, by its reference.
    pub(super) answered: BTreeMap<String, Timestamp>,
    /// How far each inbox has been read, by the inbox's key.
    pub(super) cursors: BTreeMap<String, String>,
    /// Why an inbox cannot be read, by the inbox's key.
    #[serde(rename = "deafness")]
    pub inbox_errors: BTreeMap<String, String>,
    /// When a channel's server turned out to be unable to cancel a message.
    #[serde(rename = "too_old")]
    pub(super) cannot_cancel: BTreeMap<Channel, Timestamp>,
}

/// The last failure of one message.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct FailedSend {
    pub at: Timestamp,
    pub error: String,
    attempts: u32,
    /// How many of the last attempts in a row may have arrived.
    unconfirmed: u32,
}

/// A message that a server keeps.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ServerMessage {
    pub channel: Channel,
    /// When the message is sent, or was.
    pub at: Timestamp,
    /// The hash of the text that the server has agreed to send. It is `None` until the server has
    /// agreed, and again once the send is recorded.
    #[serde(rename = "digest")]
    pub scheduled_text: Option<String>,
}

impl DeliveryState {
    /// Reads the state. A file that is missing or damaged gives an empty one.
    pub fn load(store: &Store) -> Self {
        store.side_file(FILE).load().unwrap_or_default()
    }

    pub(super) fn save(&self, store: &Store) -> Result<()> {
        store.side_file(FILE).save(self)
    }

    /// Returns the end of the pause that `channel` is in, if it is in one.
    pub fn paused_until(&self, channel: &Channel, now: Timestamp) -> Option<Timestamp> {
        let until = *self.pauses.get(channel)?;
        (until > now && until.duration_since(now) <= MAX_PAUSE).then_some(until)
    }

    /// Whether a server has agreed to send the tickler's next message.
    pub fn is_scheduled(&self, tickler: &Tickler) -> bool {
        self.on_servers
            .get(&tickler.reference())
            .is_some_and(|message| {
                message.scheduled_text.is_some() && message.channel == tickler.channel
            })
    }

    /// Returns how often the message with this key has failed.
    pub(super) fn attempts(&self, key: &str) -> u32 {
        self.failures.get(key).map_or(0, |failure| failure.attempts)
    }

    /// Whether the message with this key may have arrived, and must not be repeated yet.
    pub(super) fn is_held_back(&self, key: &str, now: Timestamp) -> bool {
        self.failures.get(key).is_some_and(|failure| {
            let elapsed = Duration::try_from(now.duration_since(failure.at));
            elapsed.is_ok_and(|elapsed| elapsed < UNCONFIRMED_BACKOFF.after(failure.unconfirmed))
        })
    }

    pub(super) fn record_failure(
        &mut self,
        key: &str,
        channel: &Channel,
        failure: &Failure,
        now: Timestamp,
    ) {
        if let FailureKind::Pause(length) = failure.kind {
            self.pauses
                .insert(channel.clone(), saturating_add(now, length.min(MAX_PAUSE)));
        }
        let record = self.failures.entry(key.to_owned()).or_default();
        record.at = now;
        record.error.clone_from(&failure.cause);
        record.attempts = record.attempts.saturating_add(1);
        record.unconfirmed = match failure.kind {
            FailureKind::Unconfirmed => record.unconfirmed.saturating_add(1),
            _ => 0,
        };
    }

    pub(super) fn record_answer(&mut self, reference: String, now: Timestamp) {
        self.answered
            .retain(|_, at| now.duration_since(*at) < ANSWERS_KEPT_FOR);
        self.answered.insert(reference, now);
    }
}
