//! Who is told when a tickler comes due.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::json;

/// The one chat that the Node program's poller serves. It needs no config.
const POLLER: &str = "telegram:dave";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    /// Whoever calls `check`.
    #[default]
    Agent,
    /// `deliver`, or an outside poller. The name is in lower case.
    Push(String),
}

impl Channel {
    /// Whether the channel exists is the config's business, and is asked only of new input.
    pub fn named(name: &str) -> Self {
        match name.trim() {
            name if name.is_empty() || name.eq_ignore_ascii_case("agent") => Self::Agent,
            name => Self::Push(name.to_lowercase()),
        }
    }

    pub fn poller() -> Self {
        Self::Push(POLLER.to_owned())
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Agent => "agent",
            Self::Push(name) => name,
        }
    }

    pub fn is_push(&self) -> bool {
        *self != Self::Agent
    }

    pub fn is_built_in(&self) -> bool {
        !self.is_push() || self.name() == POLLER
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
        json::from_text(deserializer, |name| Ok(Self::named(name)))
    }
}
