//! Who is told when a tickler comes due.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::util::json;

const AGENT: &str = "agent";
const POLLER: &str = "telegram:dave";

/// Who is told when a tickler comes due.
#[derive(Clone, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Channel {
    /// The agent or script that calls `check`.
    #[default]
    Agent,
    /// A service or a poller that takes messages to a person. This and the rest hold their whole
    /// name, in lower case.
    Push(String),
    /// A program that is started for each message.
    Command(String),
    /// An agent's program, which is given each tickler as its prompt.
    Run(String),
}

impl Channel {
    /// The name that stands for the default channel, or for the only one.
    pub const DEFAULT_ALIAS: &str = "push";

    /// Returns the channel called `name`. Only new input is checked against the config, since a
    /// stored channel may be served by another machine.
    pub fn named(name: &str) -> Self {
        let name = name.trim().to_lowercase();
        match name.split_once(':') {
            None if name.is_empty() || name == AGENT => Self::Agent,
            Some(("command", _)) => Self::Command(name),
            Some(("run", _)) => Self::Run(name),
            _ => Self::Push(name),
        }
    }

    /// Returns the one chat that the Node program's poller serves.
    pub fn poller() -> Self {
        Self::Push(POLLER.to_owned())
    }

    /// Returns the channel's name, such as `agent` or `ntfy:phone`.
    pub fn name(&self) -> &str {
        match self {
            Self::Agent => AGENT,
            Self::Push(name) | Self::Command(name) | Self::Run(name) => name,
        }
    }

    /// Whether this is the [alias](Self::DEFAULT_ALIAS), which the config must resolve.
    pub fn is_default_alias(&self) -> bool {
        self.name() == Self::DEFAULT_ALIAS
    }

    /// Whether the channel's ticklers are shown by checks, and not sent or run.
    pub fn is_agent(&self) -> bool {
        *self == Self::Agent
    }

    pub fn is_push(&self) -> bool {
        matches!(self, Self::Push(_) | Self::Command(_))
    }

    /// Whether a message on this channel starts a program.
    pub fn runs_program(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Run(_))
    }

    /// Whether the channel's ticklers are prompts for an agent's program, and not messages.
    pub fn is_run(&self) -> bool {
        matches!(self, Self::Run(_))
    }

    /// Whether the channel can be used with no config.
    pub fn is_built_in(&self) -> bool {
        self.is_agent() || self.name() == POLLER
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Serialize for Channel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Channel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::deserialize_text(deserializer, "a channel's name", |name| {
            Some(Self::named(name))
        })
    }
}

/// Whom a request asks to have reminded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notify {
    pub channel: Channel,
    /// Whether the tickler is in checks too, although it is pushed.
    pub is_both: bool,
}

impl Notify {
    /// The name that stands for checks and the default channel together.
    pub const BOTH: &str = "both";
}

impl From<Channel> for Notify {
    fn from(channel: Channel) -> Self {
        Self {
            channel,
            is_both: false,
        }
    }
}
