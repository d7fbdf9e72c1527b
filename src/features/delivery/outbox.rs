//! What is to be sent now: pushed ticklers at their time and at their heads-ups, and agents'
//! ticklers that nobody has dealt with.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};

use super::channels::{Message, MessageKind, compose};
use crate::features::runs;
use crate::features::runs::{Run, RunOutcome};
use crate::model::{Action, ActionKind, Channel, Tickler};
use crate::render::chat;
use crate::render::chat::ListForm;
use crate::time::Clock;
use crate::util::digest::hash;

/// More escalations than this go as one list, and so do more late reminders for a phone.
const MAX_SINGLE_MESSAGES: usize = 5;
const LATE_AFTER: SignedDuration = SignedDuration::from_hours(1);

/// Every service takes a list of this size whole. A longer one goes in several messages.
const MAX_LIST_BYTES: usize = 3500;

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
    /// Pushed ticklers that are late, and share a message.
    Backlog(Vec<Tickler>),
    Escalated(Vec<Tickler>),
    Report(Box<Run>),
    Digest(Date),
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
    pub fn kind(&self) -> SubjectKind {
        match self {
            Self::Escalated(_) => SubjectKind::Escalated,
            Self::Pushed(_) | Self::Backlog(_) => SubjectKind::Pushed,
            Self::HeadsUp(_) => SubjectKind::HeadsUp,
            Self::Report(_) | Self::Digest(_) => SubjectKind::Report,
        }
    }

    /// Iterates over what keeps the message from being sent twice at once: the ids of its ticklers,
    /// or the key of its run.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let run = match self {
            Self::Report(run) => Some(&*run.key),
            Self::Digest(_) => Some("digest"),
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
            Self::Backlog(ticklers) | Self::Escalated(ticklers) => ticklers,
            Self::Report(_) | Self::Digest(_) => &[],
        }
    }
}

/// Whether a channel must not be given the text of `tickler`.
pub fn is_untrusted(tickler: &Tickler, takes_foreign_text: bool) -> bool {
    !takes_foreign_text && tickler.provenance.source.is_some()
}

/// Creates the messages for ticklers that are due on `channel`, by priority and then the oldest
/// first.
pub fn messages(
    channel: &Channel,
    mut due: Vec<(&Tickler, Action)>,
    list_form: Option<ListForm>,
    clock: &Clock,
) -> Vec<OutgoingMessage> {
    due.sort_by_key(|(tickler, _)| (tickler.content.priority, tickler.due()));
    let is_late =
        |action: &Action| action.kind == ActionKind::Send && clock.since(action.at) > LATE_AFTER;
    let backlog_form = list_form
        .filter(|_| due.iter().filter(|(_, action)| is_late(action)).count() > MAX_SINGLE_MESSAGES);
    let (mut messages, mut late, mut escalated) = (Vec::new(), Vec::new(), Vec::new());
    for (tickler, action) in due {
        match action.kind {
            ActionKind::Send if backlog_form.is_some() && is_late(&action) => {
                late.push(tickler.clone())
            }
            ActionKind::Send => messages.push(reminder(channel, tickler.clone())),
            ActionKind::Warn => {
                messages.push(heads_up(channel, tickler.clone(), action.since, clock))
            }
            ActionKind::Escalate => escalated.push(tickler.clone()),
            ActionKind::Show | ActionKind::Ring | ActionKind::Run | ActionKind::Expire => {}
        }
    }
    let form = list_form.unwrap_or(ListForm::Plain);
    messages.extend(
        lists(late, form, clock)
            .into_iter()
            .map(|list| backlog(channel, list, form, clock)),
    );
    let groups = if escalated.len() > MAX_SINGLE_MESSAGES {
        lists(escalated, form, clock)
    } else {
        escalated.into_iter().map(|tickler| vec![tickler]).collect()
    };
    messages.extend(
        groups
            .into_iter()
            .map(|group| escalation(channel, group, form, clock)),
    );
    messages
}

/// Splits ticklers into lists that each fit a message, since all in a list count as sent.
fn lists(ticklers: Vec<Tickler>, form: ListForm, clock: &Clock) -> Vec<Vec<Tickler>> {
    let mut lists: Vec<Vec<Tickler>> = Vec::new();
    let mut room: usize = 0;
    for tickler in ticklers {
        let size = serde_json::json!(chat::line(&tickler, form, clock))
            .to_string()
            .len();
        if size > room {
            lists.push(Vec::new());
            room = MAX_LIST_BYTES;
        }
        room = room.saturating_sub(size);
        if let Some(list) = lists.last_mut() {
            list.push(tickler);
        }
    }
    lists
}

fn backlog(
    channel: &Channel,
    ticklers: Vec<Tickler>,
    form: ListForm,
    clock: &Clock,
) -> OutgoingMessage {
    let key = hash(&ticklers.iter().map(Tickler::fire_key).collect::<String>());
    let content = Message {
        kind: MessageKind::Backlog,
        ..Message::announcement(compose::overdue_list(&ticklers, form, clock))
    };
    OutgoingMessage {
        key,
        channel: channel.clone(),
        content,
        subject: Subject::Backlog(ticklers),
    }
}

/// Creates the message that sums up `day`.
pub fn digest(channel: &Channel, day: Date, content: Message) -> OutgoingMessage {
    OutgoingMessage {
        key: hash(&format!("digest of {day}")),
        channel: channel.clone(),
        content,
        subject: Subject::Digest(day),
    }
}

fn heads_up(
    channel: &Channel,
    mut tickler: Tickler,
    at: Timestamp,
    clock: &Clock,
) -> OutgoingMessage {
    let key = tickler.heads_up_key(at);
    tickler.progress.fires.warned_at = Some(at);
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

/// Creates the message that tells how `run` ended.
pub fn report(channel: &Channel, run: &Run, clock: &Clock) -> OutgoingMessage {
    let key = hash(&format!("report of {} {}", run.key, run.outcome().name()));
    let kind = if run.outcome() == RunOutcome::Waiting {
        MessageKind::Question {
            can_be_allowed: runs::report::can_be_allowed_from_a_phone(run),
        }
    } else {
        MessageKind::Announcement
    };
    let content = Message {
        reference: run.reference(),
        kind,
        ..Message::announcement(runs::report::message(run, clock))
    };
    OutgoingMessage {
        key,
        channel: channel.clone(),
        content,
        subject: Subject::Report(Box::new(run.clone())),
    }
}

fn escalation(
    channel: &Channel,
    ticklers: Vec<Tickler>,
    form: ListForm,
    clock: &Clock,
) -> OutgoingMessage {
    let arrivals: String = ticklers
        .iter()
        .map(|tickler| tickler.arrival().to_string())
        .collect();
    let content = match ticklers.as_slice() {
        [only] => Message::reminder(only.clone()),
        several => Message::announcement(compose::overdue_list(several, form, clock)),
    };
    OutgoingMessage {
        key: hash(&arrivals),
        channel: channel.clone(),
        content,
        subject: Subject::Escalated(ticklers),
    }
}
