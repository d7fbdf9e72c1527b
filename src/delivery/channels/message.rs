//! A message on its way to a service.

use crate::model::Tickler;
use crate::render::message::{self, SizeLimit};
use crate::time::Clock;

/// A message, before any service has given it a form.
#[derive(Clone, Debug)]
pub struct Message {
    pub tickler: Tickler,
    /// What names this message to a server, and to its own buttons.
    pub reference: String,
    pub buttons: Vec<Button>,
    /// False for a test or a digest, whose tickler is in no store.
    pub is_reminder: bool,
}

/// A button under a message.
#[derive(Clone, Debug)]
pub struct Button {
    pub label: &'static str,
    /// What a press sends back.
    pub data: String,
}

impl Message {
    /// Makes the reminder of a stored tickler.
    pub fn reminder(tickler: Tickler) -> Self {
        Self {
            reference: tickler.reference(),
            tickler,
            buttons: Vec::new(),
            is_reminder: true,
        }
    }

    /// Makes a message with the title and body of a tickler that is in no store.
    pub fn announcement(tickler: Tickler) -> Self {
        Self {
            is_reminder: false,
            ..Self::reminder(tickler)
        }
    }

    /// Returns the message's text, under `heading` unless that is empty.
    pub(super) fn text(&self, heading: &str, limit: SizeLimit, clock: &Clock) -> String {
        let footer = if self.is_reminder {
            message::footer(&self.tickler, clock)
        } else {
            String::new()
        };
        message::compose(heading, &self.tickler, &footer, limit)
    }
}
