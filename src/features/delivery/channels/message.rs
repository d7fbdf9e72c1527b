//! A message on its way to a service.

use super::compose;
use super::compose::SizeLimit;
use crate::model::{Reference, Tickler};
use crate::time::Clock;

/// A message, before any service has given it a form.
#[derive(Clone, Debug)]
pub struct Message {
    pub tickler: Tickler,
    /// What names this message to a server, and to its own buttons.
    pub reference: Reference,
    pub buttons: Vec<Button>,
    pub kind: MessageKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MessageKind {
    /// A stored tickler is due. Only this kind is kept up to date on a server.
    Reminder,
    /// A stored tickler will be due.
    HeadsUp,
    /// A run waits for an answer.
    Question { can_be_allowed: bool },
    /// The message lists reminders that are late.
    Backlog,
    /// The message's tickler is in no store, as with a test or a digest.
    Announcement,
}

#[derive(Clone, Debug)]
pub struct Button {
    pub label: String,
    /// What a press sends back.
    pub data: String,
}

impl Message {
    /// Creates a reminder. Each repeat has a reference of its own, since ntfy's Android app alerts only
    /// once for one.
    pub fn reminder(tickler: Tickler) -> Self {
        let reference = match tickler.progress.fires.last_at {
            None => tickler.reference(),
            Some(_) => tickler.fire_key().into(),
        };
        Self {
            reference,
            tickler,
            buttons: Vec::new(),
            kind: MessageKind::Reminder,
        }
    }

    /// Creates a message with the title and body of a tickler that is in no store.
    pub fn announcement(tickler: Tickler) -> Self {
        Self {
            kind: MessageKind::Announcement,
            ..Self::reminder(tickler)
        }
    }

    /// Creates a heads-up. It has a `reference` of its own, or a server would let it replace the
    /// reminder.
    pub fn heads_up(tickler: &Tickler, reference: Reference, clock: &Clock) -> Self {
        Self {
            tickler: compose::heads_up(tickler, clock),
            reference,
            buttons: Vec::new(),
            kind: MessageKind::HeadsUp,
        }
    }

    /// Whether the message says that a stored tickler is due.
    pub fn is_reminder(&self) -> bool {
        self.kind == MessageKind::Reminder
    }

    /// Returns what an answer to the message is about. For a repeat or a heads-up, that is the arrival.
    pub fn answered_reference(&self) -> Reference {
        match self.kind {
            MessageKind::Reminder | MessageKind::HeadsUp => self.tickler.reference(),
            _ => self.reference.clone(),
        }
    }

    /// Returns the message's text, under `heading` unless that is empty.
    pub(super) fn text(&self, heading: &str, limit: SizeLimit, clock: &Clock) -> String {
        let footer = match self.kind {
            MessageKind::Reminder | MessageKind::HeadsUp => compose::footer(&self.tickler, clock),
            MessageKind::Question { .. } => compose::question_footer(&self.reference),
            MessageKind::Backlog | MessageKind::Announcement => String::new(),
        };
        compose::compose(heading, &self.tickler, &footer, limit)
    }
}
