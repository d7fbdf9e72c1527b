//! What an answer to a reminder does: a press of its button, a reply, or a thumbs-up.

use std::collections::HashSet;

use jiff::SignedDuration;

use super::answers::Handler;
use super::reminder_answer::ReminderAnswer;
use super::responses;
use crate::commands::{Answerable, Changes, Delete, Edit, Targets};
use crate::features::delivery::buttons::Signer;
use crate::features::delivery::channels::compose::is_reminder_of;
use crate::features::delivery::channels::{Message, Response};
use crate::features::delivery::{Applied, buttons};
use crate::model::{Reference, Tickler};
use crate::time::Clock;
use crate::util::error::Result;
use crate::{commands, model};

/// A reminder that was sent later than this after an answer was given cannot be what it answers.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_secs(5);

/// **Show each** sends no more than this at a press, since a service limits its requests.
const MAX_SHOWN_AGAIN: usize = 30;

/// How an answer names the reminder that it is about.
pub enum Reminder<'a> {
    Reference(Reference),
    /// The text of a message that has lost its buttons.
    Text(&'a str),
}

impl Reminder<'_> {
    /// Whether this is the reminder of `tickler` at its current due.
    pub fn is_about(&self, tickler: &Tickler, clock: &Clock) -> bool {
        match self {
            Self::Reference(reference) => *reference == tickler.reference(),
            Self::Text(text) => is_reminder_of(text, tickler, clock),
        }
    }
}

impl Handler<'_> {
    /// Returns the reminders that this channel has sent and that are still open, the latest first.
    pub(super) fn open_reminders(&self) -> Result<Vec<Tickler>> {
        let given_at = self.when_given.clock.now;
        let mut open = self.now.store.read(&self.now.clock)?.document.ticklers;
        open.retain(|tickler| {
            tickler.channel() == self.conversation.channel
                && tickler.progress.awaits_answer()
                && tickler.progress.fires.last_at.is_some_and(|sent_at| {
                    tickler.due() <= sent_at && sent_at.duration_since(given_at) < CLOCK_TOLERANCE
                })
                && !self
                    .conversation
                    .answered
                    .contains_key(&tickler.reference())
        });
        open.sort_by_key(|tickler| (tickler.progress.fires.last_at, tickler.due()));
        open.reverse();
        Ok(open)
    }

    /// Applies `request` to the reminder that this channel sent last, of those that are still open.
    pub(super) fn answer_latest(&self, request: ReminderAnswer) -> Result<Applied> {
        let open = self.open_reminders()?;
        let Some(latest) = open.first() else {
            return Ok(Applied::unchanged(responses::NOTHING_OPEN));
        };
        self.named_reply(request, &latest.reference())
    }

    /// Like [`Self::reply`], for a response that stands apart from the reminder and so must name
    /// it.
    pub(super) fn named_reply(
        &self,
        request: ReminderAnswer,
        reference: &Reference,
    ) -> Result<Applied> {
        let snapshot = self.now.store.read(&self.now.clock)?;
        let label = snapshot
            .ticklers()
            .iter()
            .find(|tickler| tickler.reference() == *reference)
            .map(Tickler::label);
        let mut applied = self.reply(request, &Reminder::Reference(reference.clone()))?;
        if let (Some(response), Some(label)) = (&mut applied.response, label) {
            response.text = format!("{label}: {}", response.text);
        }
        Ok(applied)
    }

    /// Sends the next open reminders, each by itself and with its own buttons. `list` names the message
    /// whose button was pressed.
    pub(super) fn show_each(&self, list: &Reference) -> Result<Applied> {
        let mut open = self.open_reminders()?;
        open.retain(Tickler::is_pending);
        self.send_again(open, ("each", list), &|tickler| {
            buttons::words_for(tickler, &self.now)
        })
    }

    /// Like [`Self::show_each`], for the reminders that the digest lists as ignored.
    pub(super) fn show_each_ignored(&self, list: &Reference) -> Result<Applied> {
        let ignored = self.conversation.ignored(&self.now.clock)?;
        self.send_again(ignored, ("each ignored", list), &|_| {
            buttons::FOR_IGNORED.to_vec()
        })
    }

    /// Sends the next of `open`. `pressed` is the button that asks for more.
    fn send_again<'a>(
        &self,
        mut open: Vec<Tickler>,
        pressed: (&str, &Reference),
        words_for: &dyn Fn(&Tickler) -> Vec<&'a str>,
    ) -> Result<Applied> {
        if open.is_empty() {
            return Ok(Applied::unchanged(responses::NOTHING_OPEN));
        }
        model::sort(&mut open);
        let signer = Signer::for_store(&self.now.store)?;
        let message = |tickler: Tickler| Message {
            buttons: signer.buttons(&words_for(&tickler), &tickler.reference()),
            reference: tickler.reference(),
            ..Message::reminder(tickler)
        };
        let file = self.now.store.side_file(".shown-again.json");
        let mut shown: HashSet<Reference> = file.load().unwrap_or_default();
        let all: HashSet<Reference> = open.iter().map(Tickler::reference).collect();
        shown.retain(|reference| all.contains(reference));
        if shown == all {
            shown.clear();
        }
        open.retain(|tickler| !shown.contains(&tickler.reference()));
        open.truncate(MAX_SHOWN_AGAIN);
        shown.extend(open.iter().map(Tickler::reference));
        // If this cannot be saved, the next press shows the same reminders.
        let _ = file.save(&shown);
        Ok(Applied {
            response: Some(Response {
                text: format!("Sent {} of the {} that are open.", shown.len(), all.len()),
                buttons: Vec::from_iter(
                    (shown != all).then(|| signer.buttons(&[pressed.0], pressed.1)),
                ),
                reminders: open.into_iter().map(message).collect(),
            }),
            ..Applied::default()
        })
    }

    pub(super) fn reply(&self, request: ReminderAnswer, reminder: &Reminder) -> Result<Applied> {
        let is_snooze = matches!(request, ReminderAnswer::Snooze { .. });
        let is_meant = |tickler: &Tickler| {
            reminder.is_about(tickler, &self.now.clock)
                && !self
                    .conversation
                    .answered
                    .contains_key(&tickler.reference())
        };
        let Some(found) = Answerable::find(&self.now, is_snooze, is_meant)? else {
            return Ok(Applied::unchanged(responses::STALE));
        };
        let (id, reference) = (found.tickler.id.to_string(), found.tickler.reference());
        let applied = match request {
            ReminderAnswer::Note(note) => {
                drop(found);
                let changes = Changes {
                    note: Some(note),
                    ..Changes::default()
                };
                let reply = commands::edit(&self.now, &Edit::new(id, changes))?;
                // A note leaves the reminder open.
                return Ok(self.confirm(&reply, responses::noted));
            }
            ReminderAnswer::Delete => {
                drop(found);
                let request = Delete {
                    targets: Targets::new(vec![id])?,
                    is_forever: false,
                };
                self.confirm(&commands::delete(&self.now, &request)?, responses::deleted)
            }
            ReminderAnswer::Finish { outcome, note } => self.confirm(
                &found.finish(outcome, note.as_deref())?,
                responses::completed,
            ),
            ReminderAnswer::Snooze { delay, note } => self.confirm(
                &found.snooze(delay, Some(self.when_given.clock.now), note)?,
                responses::snoozed,
            ),
        };
        Ok(Applied {
            answered: Some(reference),
            ..applied
        })
    }
}
