//! What goes into the engine, and what comes out of it.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use crate::config::DeliveryConfig;
use crate::features::delivery::channels::Message;
use crate::features::delivery::digest::DueDigest;
use crate::features::delivery::outbox::{OutgoingMessage, Subject};
use crate::features::delivery::routes::{Capabilities, RedactedError};
use crate::features::runs::scheduler::{RunSituation, RunStep};
use crate::model::{Channel, Reference, RunKey, Tickler};
use crate::time::Clock;
use crate::util::warning::Warning;

/// How long delivery goes on.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Each message and each inbox gets one try.
    Once,
    /// Failures are retried indefinitely.
    Watch,
}

/// The current time, by two clocks.
#[derive(Clone, Copy)]
pub struct Now {
    pub wall: Timestamp,
    /// The time since the engine was made. Short waits are measured by this, since the wall clock
    /// can jump.
    pub uptime: Duration,
}

/// Everything outside the engine that its decisions depend on.
pub struct Situation<'a> {
    pub ticklers: &'a [Tickler],
    pub clock: &'a Clock,
    pub uptime: Duration,
    pub config: &'a DeliveryConfig,
    /// The channels that can send.
    pub channels: &'a BTreeMap<Channel, Capabilities>,
    /// Whether the first sync is still running.
    pub is_syncing: bool,
    /// The ids of the ticklers that other processes are sending.
    pub sent_by_others: &'a HashSet<String>,
    pub runs: &'a RunSituation,
    pub digest: Option<&'a DueDigest>,
}

#[derive(Default)]
pub struct Plan {
    /// Each of these is to be carried out once, and answered with an [`Event`].
    pub effects: Vec<Effect>,
    /// What is wrong now.
    pub warnings: Vec<Warning>,
    /// How many ticklers are due on a usable channel, and are neither sent nor being sent.
    pub unsent: usize,
    /// Whether there is more to do without waiting for a retry or a due.
    pub is_busy: bool,
    /// Whether nothing can happen until a slow send ends.
    pub is_stalled: bool,
}

/// Something for the driver to do.
pub enum Effect {
    /// These messages of one channel are to be sent in turn, until one fails or the time for a
    /// batch is up.
    Send(Channel, Vec<OutgoingMessage>),
    /// The store is to record these sends. It must be read again before the next poll.
    Record(Vec<Sent>),
    /// The store and the runs' files must be read again after this.
    Run(Box<RunStep>),
    UpdateServer(Channel, ServerTask),
    Listen {
        channel: Channel,
        inbox: String,
        cursor: Option<String>,
    },
}

#[derive(Clone)]
pub struct Sent {
    pub key: String,
    pub channel: Channel,
    pub subject: Subject,
    /// When a server sent the message, if it had been scheduled there.
    pub by_server_at: Option<Timestamp>,
    /// Whether the store has failed to record this send before.
    pub was_tried: bool,
}

/// One request that brings a server's messages into step with the store.
#[derive(Clone)]
pub enum ServerTask {
    /// Ask which messages the server has. `at` is the time of asking.
    List {
        at: Timestamp,
    },
    Schedule {
        message: Box<Message>,
        at: Timestamp,
    },
    Cancel {
        reference: Reference,
    },
    Clear {
        reference: Reference,
    },
}

/// How a server's task ended, if it did not fail.
#[derive(Clone, PartialEq)]
pub enum TaskOutcome {
    /// The references of the server's messages, unless it will not say.
    Listed(Option<HashSet<Reference>>),
    Done,
    /// The message is scheduled, but this server cannot cancel one.
    CannotCancel,
}

/// How an [`Effect`] ended, or what a person did in the meantime.
pub enum Event {
    SendEnded {
        channel: Channel,
        key: String,
        result: Result<(), RedactedError>,
    },
    /// The service has named the message about the arrival that has this reference.
    Received {
        receipt: String,
        reference: Reference,
    },
    /// A message of a batch was not tried.
    SendPutBack {
        channel: Channel,
        key: String,
    },
    RecordEnded {
        key: String,
        is_stored: bool,
    },
    ServerTaskEnded {
        channel: Channel,
        result: Result<TaskOutcome, RedactedError>,
    },
    ListeningEnded {
        channel: Channel,
        inbox: String,
        cursor: Option<String>,
        failure: Option<RedactedError>,
    },
    /// A step about the run with this key could not be carried out.
    RunStepFailed {
        key: RunKey,
    },
    /// The answer with this key was applied, and dealt with the arrival that has this reference.
    Answered {
        key: String,
        reference: Option<Reference>,
    },
}
