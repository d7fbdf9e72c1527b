//! What `deliver` remembers between runs. It holds hashes and never a tickler's text, and its loss
//! costs a repeated message at worst.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::allowance::DayCount;
use super::channels::ChannelErrorKind;
use super::routes::RedactedError;
use crate::model::{Channel, Reference, Tickler};
use crate::store::Store;
use crate::time::saturating_add;
use crate::util::backoff::Backoff;
use crate::util::error::Result;

const FILE: &str = ".deliver.json";

/// A longer pause comes from a wrong clock or a wrong server, and must not silence a channel.
const MAX_PAUSE: SignedDuration = SignedDuration::from_hours(24);

/// A message that may have arrived is repeated slowly, so as not to flood a phone.
const UNCONFIRMED_BACKOFF: Backoff = Backoff {
    first: Duration::from_secs(60),
    longest: Duration::from_secs(15 * 60),
};

/// A message that keeps failing by itself waits from its third failure on, under cron too.
const REJECTIONS_WITHOUT_WAIT: u32 = 2;
const REJECTION_BACKOFF: Backoff = Backoff {
    first: Duration::from_secs(15),
    longest: Duration::from_hours(1),
};
const RECEIPTS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
const ANSWERS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The content of `<store>.deliver.json`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct DeliveryState {
    /// The end of each pause that a service asked for.
    #[serde(rename = "waits")]
    pauses: BTreeMap<Channel, Timestamp>,
    /// How many messages each channel with a daily limit has had.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    counts: BTreeMap<Channel, DayCount>,
    /// The last failure of each unsent message, by the message's key.
    pub failures: BTreeMap<String, FailedSend>,
    /// The messages that servers keep, by their references.
    #[serde(rename = "posted")]
    pub(super) on_servers: BTreeMap<Reference, ServerMessage>,
    /// When each arrival was answered, by its reference.
    pub(super) answered: BTreeMap<Reference, Timestamp>,
    /// When each answer was applied, by its key. An inbox may give an answer again, long after it
    /// was undone.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) handled: BTreeMap<String, Timestamp>,
    /// How far each inbox has been read, by the inbox's key.
    pub(super) cursors: BTreeMap<String, String>,
    /// Why an inbox cannot be read, by the inbox's key.
    #[serde(rename = "deafness")]
    pub inbox_errors: BTreeMap<String, String>,
    /// When a channel's server turned out to be unable to cancel a message.
    #[serde(rename = "too_old")]
    pub(super) cannot_cancel: BTreeMap<Channel, Timestamp>,
    /// The last day that has had its digest, or needed none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) digest_day: Option<Date>,
    /// The arrival that each recent message is about, and when it was sent, by the service's name
    /// for the message.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) receipts: BTreeMap<String, (Reference, Timestamp)>,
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
    /// How many attempts were rejected or timed out.
    rejections: u32,
    /// Whether the channel has taken another message since this failure.
    has_channel_worked: bool,
}

/// Why a message that has failed must wait.
pub(super) enum Hold {
    MayHaveArrived,
    KeepsFailing { until: Timestamp },
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ServerMessage {
    pub channel: Channel,
    /// When the message is sent, or was.
    pub at: Timestamp,
    /// The hash of the text that the server has agreed to send. It is `None` until the server has
    /// agreed, and again once the send is recorded.
    #[serde(rename = "digest")]
    pub scheduled_text: Option<String>,
    /// The arrival that the message repeats, unless it is the first of its arrival.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Reference>,
}

impl DeliveryState {
    /// Reads the state. A file that is missing or damaged gives an empty one.
    pub fn load(store: &Store) -> Self {
        store.side_file(FILE).load().unwrap_or_default()
    }

    pub(super) fn save(&self, store: &Store) -> Result<()> {
        store.side_file(FILE).save(self)
    }

    pub fn paused_until(&self, channel: &Channel, now: Timestamp) -> Option<Timestamp> {
        let until = *self.pauses.get(channel)?;
        (until > now && until.duration_since(now) <= MAX_PAUSE).then_some(until)
    }

    /// Returns how many messages `channel` has had recently.
    pub fn count(&self, channel: &Channel) -> DayCount {
        self.counts.get(channel).copied().unwrap_or_default()
    }

    /// Records that the server of `channel` has been given something that a phone gets at the time
    /// `at`.
    ///
    /// A phone that has been offline asks for what was handed over after the last thing that it
    /// got. So each message that is scheduled for later must be handed over again.
    pub(super) fn record_publication(&mut self, channel: &Channel, at: Timestamp, now: Timestamp) {
        self.counts.entry(channel.clone()).or_default().add(now);
        for message in self
            .on_servers
            .values_mut()
            .filter(|message| message.channel == *channel && message.at > at)
        {
            message.scheduled_text = None;
        }
    }

    /// Whether a server has agreed to send the tickler's next message.
    pub fn is_scheduled(&self, tickler: &Tickler) -> bool {
        self.on_servers
            .get(&tickler.reference())
            .is_some_and(|message| {
                message.scheduled_text.is_some() && message.channel == *tickler.channel()
            })
    }

    /// Returns how often the message with this key has failed.
    pub(super) fn attempts(&self, key: &str) -> u32 {
        self.failures.get(key).map_or(0, |failure| failure.attempts)
    }

    /// Returns why the message with this key must not be tried yet, if it must not.
    pub(super) fn hold(&self, key: &str, now: Timestamp) -> Option<Hold> {
        let failure = self.failures.get(key).filter(|failure| failure.at <= now)?;
        let end_of = |wait: Duration| {
            saturating_add(failure.at, wait.try_into().unwrap_or(SignedDuration::MAX))
        };
        if now < end_of(UNCONFIRMED_BACKOFF.after(failure.unconfirmed)) {
            return Some(Hold::MayHaveArrived);
        }
        let until = end_of(
            REJECTION_BACKOFF.after(failure.rejections.saturating_sub(REJECTIONS_WITHOUT_WAIT)),
        );
        (now < until && !failure.has_channel_worked).then_some(Hold::KeepsFailing { until })
    }

    /// Lets the message with this key be tried at once, because its channel has taken another.
    pub(super) fn release(&mut self, key: &str) {
        if let Some(failure) = self.failures.get_mut(key) {
            failure.has_channel_worked = true;
        }
    }

    pub(super) fn record_failure(
        &mut self,
        key: &str,
        channel: &Channel,
        failure: &RedactedError,
        now: Timestamp,
    ) {
        if let ChannelErrorKind::Pause(length) = failure.kind {
            self.pauses
                .insert(channel.clone(), saturating_add(now, length.min(MAX_PAUSE)));
        }
        let record = self.failures.entry(key.to_owned()).or_default();
        record.at = now;
        record.error.clone_from(&failure.cause);
        record.attempts = record.attempts.saturating_add(1);
        record.has_channel_worked = false;
        if matches!(
            failure.kind,
            ChannelErrorKind::Rejected | ChannelErrorKind::Unconfirmed
        ) {
            record.rejections = record.rejections.saturating_add(1);
        }
        record.unconfirmed = match failure.kind {
            ChannelErrorKind::Unconfirmed => record.unconfirmed.saturating_add(1),
            _ => 0,
        };
    }

    pub(super) fn record_receipt(&mut self, receipt: String, reference: Reference, now: Timestamp) {
        self.receipts
            .retain(|_, (_, at)| now.duration_since(*at) < RECEIPTS_KEPT_FOR);
        self.receipts.insert(receipt, (reference, now));
    }

    pub(super) fn record_answer(
        &mut self,
        key: String,
        reference: Option<Reference>,
        now: Timestamp,
    ) {
        let is_recent = |at: &Timestamp| now.duration_since(*at) < ANSWERS_KEPT_FOR;
        self.answered.retain(|_, at| is_recent(at));
        self.handled.retain(|_, at| is_recent(at));
        self.handled.insert(key, now);
        self.answered
            .extend(reference.map(|reference| (reference, now)));
    }
}
