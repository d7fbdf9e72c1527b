//! How a tickler reaches whoever acts on it.

use super::{Channel, Condition, Notify};
use crate::recur::Nag;

/// What happens when a tickler comes due. Each kind holds only the options that apply to it.
#[derive(Clone, Debug, PartialEq)]
pub enum Delivery {
    /// Checks and hooks show the tickler.
    Agent { nag: Option<Box<Nag>> },
    /// The tickler is sent as a message.
    Push {
        channel: PushChannel,
        nag: Option<Box<Nag>>,
        /// Whether checks and hooks show it too.
        is_both: bool,
    },
    /// An agent's program is started with the tickler as its prompt.
    Run {
        channel: RunChannel,
        /// The condition that must hold for the run to start.
        precondition: Option<Box<Condition>>,
    },
}

/// A channel that is known to send messages.
#[derive(Clone, Debug, PartialEq)]
pub struct PushChannel(Channel);

/// A channel that is known to start runs.
#[derive(Clone, Debug, PartialEq)]
pub struct RunChannel(Channel);

impl Default for Delivery {
    fn default() -> Self {
        Self::Agent { nag: None }
    }
}

impl Delivery {
    /// Builds the kind that `notify` calls for, and drops any option that does not apply to it.
    pub fn new(notify: Notify, nag: Option<Nag>, precondition: Option<Condition>) -> Self {
        let Notify { channel, is_both } = notify;
        let nag = nag.map(Box::new);
        match channel {
            Channel::Agent => Self::Agent { nag },
            Channel::Push(_) | Channel::Command(_) => Self::Push {
                channel: PushChannel(channel),
                nag,
                is_both,
            },
            Channel::Run(_) => Self::Run {
                channel: RunChannel(channel),
                precondition: precondition.map(Box::new),
            },
        }
    }

    pub fn channel(&self) -> &Channel {
        match self {
            Self::Agent { .. } => &Channel::Agent,
            Self::Push {
                channel: PushChannel(channel),
                ..
            }
            | Self::Run {
                channel: RunChannel(channel),
                ..
            } => channel,
        }
    }

    pub fn notify(&self) -> Notify {
        Notify {
            channel: self.channel().clone(),
            is_both: self.is_both(),
        }
    }

    /// Whether the tickler is pushed, and also shown by checks.
    pub fn is_both(&self) -> bool {
        matches!(self, Self::Push { is_both: true, .. })
    }

    pub fn nag(&self) -> Option<&Nag> {
        match self {
            Self::Agent { nag } | Self::Push { nag, .. } => nag.as_deref(),
            Self::Run { .. } => None,
        }
    }

    /// Returns how often the nag may fire, if there is a nag with a limit.
    pub fn nag_max(&self) -> Option<u32> {
        Some(self.nag()?.max?.get())
    }

    /// Replaces the nag. This does nothing for a run.
    pub fn set_nag(&mut self, new: Option<Nag>) {
        if let Self::Agent { nag } | Self::Push { nag, .. } = self {
            *nag = new.map(Box::new);
        }
    }

    pub fn precondition(&self) -> Option<&Condition> {
        match self {
            Self::Run { precondition, .. } => precondition.as_deref(),
            Self::Agent { .. } | Self::Push { .. } => None,
        }
    }
}
