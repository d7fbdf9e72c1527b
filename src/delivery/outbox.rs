//! What is to be sent now: pushed ticklers at their time and at their heads-ups, and agents'
//! ticklers that nobody has dealt with.

use jiff::Timestamp;

use super::channels::{Message, MessageKind, words};
use crate::model::{Action, ActionKind, Channel, Run, RunOutcome, Tickler};
use crate::runs;
use crate::support::digest::hash;
use crate::time::Clock;

/// More escalations than this go as one digest.
const MAX_SINGLE_ESCALATIONS: usize = 5;

/// A message that is due, and what is recorded once it has been sent.
#[derive(Clone, Debug)]
pub struct OutgoingMessage {
    /// This tells the message from every other, and stays the same across restarts.
    pub key: String,
    pub channel: Channel,
    pub content: Message,
    pub subject: Subject,
}

/// The ticklers that a message is about.
#[derive(Clone, Debug)]
pub enum Subject {
    Pushed(Box<Tickler>),
    /// The tickler as it is to be recorded, with the time of its heads-up.
    HeadsUp(Box<Tickler>),
    Escalated(Vec<Tickler>),
    Report(Box<Run>),
}

/// Subjects of one kind can be recorded in one write.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum SubjectKind {
    Escalated,
    Pushed,
    HeadsUp,
    Report,
}

impl Subject {
    /// Returns which kind of subject this is.
    pub fn kind(&self) -> SubjectKind {
        match self {
            Self::Escalated(_) => SubjectKind::Escalated,
            Self::Pushed(_) => SubjectKind::Pushed,
            Self::HeadsUp(_) => SubjectKind::HeadsUp,
            Self::Report(_) => SubjectKind::Report,
        }
    }

    /// Iterates over what keeps the message from being sent twice at once: the ids of its ticklers,
    /// or the key of its run.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let run = match self {
            Self::Report(run) => Some(&*run.key),
            _ => None,
        };
        self.ticklers()
            .iter()
            .map(|tickler| &*tickler.id)
            .chain(run)
    }

    /// Returns the ticklers as they were when the message was made.
    pub fn ticklers(&self) -> &[Tickler] {
        match self {
            Self::Pushed(tickler) | Self::HeadsUp(tickler) => std::slice::from_ref(tickler),
            Self::Escalated(ticklers) => ticklers,
            Self::Report(_) => &[],
        }
    }
}

/// Whether a channel must not be given the text of `tickler`.
pub fn is_untrusted(tickler: &Tickler, takes_foreign_text: bool) -> bool {
    !takes_foreign_text && tickler.bookkeeping.source.is_some()
}

/// Makes the messages for ticklers that are due on `channel`, by priority and then the oldest
/// first.
pub fn messages(
    channel: &Channel,
    mut due: Vec<(&Tickler, Action)>,
    clock: &Clock,
) -> Vec<OutgoingMessage> {
    due.sort_by_key(|(tickler, _)| (tickler.priority, tickler.due()));
    let mut messages = Vec::new();
    let mut escalated = Vec::new();
    for (tickler, action) in due {
        match action.kind {
            ActionKind::Send => messages.push(reminder(channel, tickler.clone())),
            ActionKind::Warn => {
                messages.push(heads_up(channel, tickler.clone(), action.since, clock))
            }
            ActionKind::Escalate => escalated.push(tickler.clone()),
            ActionKind::Show | ActionKind::Run | ActionKind::Expire => {}
        }
    }
    if escalated.len() > MAX_SINGLE_ESCALATIONS {
        messages.push(escalation(channel, escalated, clock));
    } else {
        messages.extend(
            escalated
                .into_iter()
                .map(|tickler| escalation(channel, vec![tickler], clock)),
        );
    }
    messages
}

fn heads_up(
    channel: &Channel,
    mut tickler: Tickler,
    at: Timestamp,
    clock: &Clock,
) -> OutgoingMessage {
    let key = tickler.heads_up_key(at);
    tickler.fires.warned_at = Some(at);
    OutgoingMessage {
        content: Message::heads_up(&tickler, key.clone().into(), clock),
        key,
        channel: channel.clone(),
        subject: Subject::HeadsUp(Box::new(tickler)),
    }
}

fn reminder(channel: &Channel, tickler: Tickler) -> OutgoingMessage {
    OutgoingMessage {
        key: tickler.fire_key(),
        channel: channel.clone(),
        content: Message::reminder(tickler.clone()),
        subject: Subject::Pushed(Box::new(tickler)),
    }
}

/// Makes the message that tells how `run` ended.
pub fn report(channel: &Channel, run: &Run, clock: &Clock) -> OutgoingMessage {
    let key = hash(&format!("report of {} {}", run.key, run.outcome.name()));
    let kind = if run.outcome == RunOutcome::Waiting {
        MessageKind::Question {
            can_be_allowed: runs::words::can_be_allowed_from_a_phone(run),
        }
    } else {
        MessageKind::Announcement
    };
    let content = Message {
        reference: run.reference(),
        kind,
        ..Message::announcement(runs::words::message(run, clock))
    };
    OutgoingMessage {
        key,
        channel: channel.clone(),
        content,
        subject: Subject::Report(Box::new(run.clone())),
    }
}

fn escalation(channel: &Channel, ticklers: Vec<Tickler>, clock: &Clock) -> OutgoingMessage {
    let arrivals: String = ticklers
        .iter()
        .map(|tickler| tickler.arrival().to_string())
        .collect();
    let content = match ticklers.as_slice() {
        [only] => Message::reminder(only.clone()),
        several => Message::announcement(words::digest(several, clock)),
    };
    OutgoingMessage {
        key: hash(&arrivals),
        channel: channel.clone(),
        content,
        subject: Subject::Escalated(ticklers),
    }
}
