//! The ways to reach a person. Each kind has a file, which owns its config, its pace, its sending and its
//! answers, and a line in [`KINDS`].

pub mod buttons;
mod command;
mod message;
pub mod ntfy;
mod routes;
pub mod telegram;
mod web;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::settings::{Secret, Section};
use crate::support::error::Parsed;
use crate::time::Clock;
pub use message::Message;
pub use routes::{Route, Routes};

type Reader = fn(&Section) -> Parsed<Box<dyn Service>>;

const KINDS: [(&str, Reader); 3] =
    [("telegram", telegram::read), ("ntfy", ntfy::read), ("command", command::read)];

pub const USUAL_TIMEOUT: Duration = Duration::from_secs(15);

pub trait Service: Send + Sync {
    fn send(&self, message: &Message, clock: &Clock) -> Result<(), Failure>;

    fn secret(&self) -> Option<&Secret> {
        None
    }

    /// How long the next send must wait after one that `was_sent`, or was not.
    fn pace(&self, _was_sent: bool) -> Duration {
        Duration::ZERO
    }

    /// Whether it takes text that came by sync.
    fn serves_synced(&self) -> bool {
        true
    }

    /// `None` unless answers are on.
    fn inbox(&self) -> Option<&dyn Inbox> {
        None
    }

    fn board(&self) -> Option<&dyn Board> {
        None
    }
}

/// Where a person's answers come in.
pub trait Inbox {
    /// Channels with the same source share one reading of it. It may hold a secret.
    fn source(&self) -> String;

    fn hears(&self, _sender: &Sender) -> bool {
        true
    }

    /// Why nobody can be heard, if the config has it so.
    fn deafness(&self) -> Option<&'static str> {
        None
    }

    /// Hands each answer after `cursor` to `respond`, and acknowledges it only then. With `wait`, it
    /// stays for new ones as long as the service lets it.
    fn listen(&self, cursor: &mut Option<String>, wait: bool, respond: &mut Respond) -> Result<(), Failure>;
}

/// Returns what to tell the person, if anything. An error leaves the answer to be read again.
pub type Respond<'a> = dyn FnMut(&Answer) -> Parsed<Option<String>> + 'a;

/// A service that keeps messages, and can be told to hold, drop or clear one.
pub trait Board {
    /// Whether it is to be handed messages before their time.
    fn takes_ahead(&self) -> bool;
    /// False if the server will send it, but cannot take it back.
    fn hand(&self, message: &Message, at: Timestamp, clock: &Clock) -> Result<bool, Failure>;
    fn cancel(&self, reference: &str) -> Result<(), Failure>;
    fn clear(&self, reference: &str) -> Result<(), Failure>;
}

#[derive(Default)]
pub struct Sender {
    pub chat: i64,
    pub chat_name: String,
    pub user: i64,
    pub topic: Option<i64>,
}

pub struct Answer {
    pub sender: Sender,
    pub said_at: Option<Timestamp>,
    pub said: Said,
}

pub enum Said {
    /// A button's data.
    Press(String),
    /// Typed in reply to a message, which had this text and perhaps this button.
    Reply { text: String, original: String, button: Option<String> },
    /// `id` is the same each time that it is read.
    Text { text: String, id: String },
}

pub struct Failure {
    pub kind: FailureKind,
    pub cause: String,
}

/// What a failure says about this message and the channel's others.
#[derive(Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// This one was rejected.
    Rejected,
    /// It may be this one, or the service may be down.
    Failed,
    /// They would all fail.
    ChannelDown,
    /// It may have arrived.
    Unconfirmed,
    /// The service wants no more for this long.
    Pause(SignedDuration),
}

impl FailureKind {
    pub fn because(self, cause: impl Into<String>) -> Failure {
        Failure { kind: self, cause: cause.into() }
    }
}
