//! The ways to reach a person. Each kind has a file, which knows that service's requests and
//! limits.

mod answer;
mod command;
pub mod compose;
mod error;
mod message;
mod ntfy;
pub mod telegram;
mod web;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

pub use answer::{Answer, AnswerKind, Extras, Response, Sender};
pub use error::{ChannelError, ChannelErrorKind, SendError, TelegramError};
use jiff::{SignedDuration, Timestamp};
pub use message::{Button, Message, MessageKind};

use crate::features::delivery::config::ServiceConfig;
use crate::model::Reference;
use crate::render::chat::ListForm;
use crate::time::Clock;

pub fn service(config: &ServiceConfig) -> Arc<dyn Service> {
    match config {
        ServiceConfig::Telegram(config) => Arc::new(telegram::Telegram::new(config)),
        ServiceConfig::Ntfy(config) => Arc::new(config.clone()),
        ServiceConfig::Command(config) => Arc::new(config.clone()),
    }
}

/// Something that takes messages to a person.
pub trait Service: Send + Sync {
    /// Sends one message, and waits until the service has taken it. Returns its receipt, if an
    /// answer may name the message by one.
    fn send(&self, message: &Message, clock: &Clock) -> Result<Option<String>, ChannelError>;

    /// Returns how a list of ticklers is written, if the service shows messages to a person. A
    /// program is given each tickler by itself.
    fn list_form(&self) -> Option<ListForm> {
        None
    }

    /// Returns how far apart sends must be.
    fn pace(&self) -> Pace {
        Pace::default()
    }

    /// Whether the service may be given text that came by a sync or an import.
    fn takes_foreign_text(&self) -> bool {
        true
    }

    /// Returns how many messages the service takes in a day, if it has a limit.
    fn daily_limit(&self) -> Option<u32> {
        None
    }

    /// Whether an answer from this service may allow a run's call, or answer its question.
    fn takes_approvals(&self) -> bool {
        false
    }

    /// Returns where answers come in, if they are turned on.
    fn inbox(&self) -> Option<&dyn Inbox> {
        None
    }

    /// Returns the server that keeps the messages, if they are to be kept up to date there.
    fn server(&self) -> Option<&dyn MessageServer> {
        None
    }
}

/// The least time between one send and the next.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub after_success: Duration,
    pub after_failure: Duration,
}

/// Where a person's answers come in.
pub trait Inbox {
    /// Returns the inbox's address, which may hold a secret. Channels with the same address share
    /// one listener.
    fn address(&self) -> String;

    /// Whether an answer from `sender` is meant for this channel, and allowed.
    fn accepts(&self, _sender: &Sender) -> bool {
        true
    }

    /// Whether the config allows no sender at all.
    fn accepts_nobody(&self) -> bool {
        false
    }

    /// Gives each answer after `cursor` to `handler`, and acknowledges it only afterwards. If it
    /// `waits`, it stays for new answers as long as the service allows.
    fn listen(
        &self,
        cursor: &mut Option<String>,
        waits: bool,
        handler: &AnswerHandler,
    ) -> Result<(), ChannelError>;
}

/// Applies an answer, and returns what to say back, if anything. After an error, the answer is read
/// again later.
pub type AnswerHandler<'a> = dyn Fn(Answer) -> Result<Option<Response>, SendError> + 'a;

/// A service that keeps messages, and can schedule, cancel or clear one.
pub trait MessageServer {
    fn limits(&self) -> ServerLimits;

    /// Has the server send `message` at the time `at`. Returns whether the server will be able to
    /// cancel it.
    fn schedule(
        &self,
        message: &Message,
        at: Timestamp,
        clock: &Clock,
    ) -> Result<bool, ChannelError>;

    /// Returns the references of the messages that the server has scheduled or has recently sent.
    /// Returns `None` if it is there but will not say.
    fn list(&self) -> Result<Option<HashSet<Reference>>, ChannelError>;

    fn cancel(&self, reference: &str) -> Result<(), ChannelError>;

    /// Takes a message that has arrived off the phone's screen.
    fn clear(&self, reference: &str) -> Result<(), ChannelError>;
}

/// What a [`MessageServer`] allows.
#[derive(Clone)]
pub struct ServerLimits {
    /// How far ahead a message may be scheduled. `None` if none is to be scheduled.
    pub ahead: Option<RangeInclusive<SignedDuration>>,
    /// Whether a message that was dealt with is taken off the phone's screen.
    pub clears: bool,
    /// How many requests may be made in a row.
    pub batch_size: usize,
    pub pause_after_batch: Duration,
}
