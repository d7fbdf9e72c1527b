//! What a person's answer does. It goes through the same commands as any other request. Each answer
//! can be applied twice without harm, since a crash before it is acknowledged brings it back.

use jiff::SignedDuration;

use super::buttons::Signer;
use super::channels::{Answer, AnswerKind};
use super::routes::Routes;
use super::state::DeliveryState;
use crate::commands::{
    self, Agenda, Changes, Context, Create, DEFAULT_AGENDA_DAYS, Delay, List, Patch, Reply,
    SnoozeOptions,
};
use crate::error::Result;
use crate::model::{Channel, Outcome, Tickler, Via};
use crate::render::{message, phone};
use crate::store::Transaction;
use crate::support::digest::{derived_id, hash};
use crate::time::{Clock, When, saturating_add};

/// An answer that is older than this is read as if it had been given now.
const MAX_ANSWER_AGE: SignedDuration = SignedDuration::from_hours(36);

/// What came of an answer.
#[derive(Default)]
pub struct Applied {
    /// What to say back. A stranger or a forged press gets nothing.
    pub response: Option<String>,
    /// The reference of the arrival that was dealt with.
    pub answered: Option<String>,
    /// The key by which the answer is known if it is read again.
    pub key: Option<String>,
    pub has_changed: bool,
}

impl Applied {
    fn unchanged(response: impl Into<String>) -> Self {
        Self {
            response: Some(response.into()),
            ..Self::default()
        }
    }

    fn from_reply(reply: &Reply, words: fn(&Reply) -> String) -> Self {
        Self {
            response: Some(words(reply)),
            answered: None,
            key: None,
            has_changed: reply.has_changed,
        }
    }
}

/// What a reply to a reminder asks for.
enum Request {
    Finish(Outcome),
    Snooze(Delay),
}

/// How an answer names the reminder that it is about.
enum Reminder<'a> {
    Reference(String),
    /// The text of a message that has lost its buttons.
    Text(&'a str),
}

impl Reminder<'_> {
    fn is_about(&self, tickler: &Tickler, clock: &Clock) -> bool {
        match self {
            Self::Reference(reference) => *reference == tickler.reference(),
            Self::Text(text) => message::is_reminder_of(text, tickler, clock),
        }
    }
}

/// Applies an answer that was read from `inbox`. An error means that the store could not take it.
pub fn apply(
    context: &Context,
    routes: &Routes,
    state: &DeliveryState,
    inbox: &str,
    answer: &Answer,
) -> Result<Applied> {
    context.config.readable()?;
    let addressee = routes.usable().find(|(_, route)| {
        route.inbox_key().as_deref() == Some(inbox)
            && route
                .service
                .inbox()
                .is_some_and(|inbox| inbox.accepts(&answer.sender))
    });
    let Some((channel, _)) = addressee else {
        return Ok(Applied::default());
    };

    let key = hash(&format!("{inbox} {}", answer.id));
    if state.handled.contains_key(&key) {
        return Ok(Applied::default());
    }

    let context = context.with_via(Via::Phone);
    // "Tomorrow" counts from when it was said, which may have been before this computer woke.
    let given_at = answer
        .given_at
        .filter(|&at| (SignedDuration::ZERO..MAX_ANSWER_AGE).contains(&context.clock.since(at)));
    let when_given = context.at(given_at.unwrap_or(context.clock.now));
    let handler = Handler {
        now: context,
        when_given,
        state,
        channel,
    };
    let applied = handler
        .handle(answer, inbox)
        .or_else(|error| phone::refusal(&error).map(Applied::unchanged).ok_or(error))?;
    // A forged press is not remembered, or anyone could fill the file.
    Ok(Applied {
        key: applied.response.is_some().then_some(key),
        ..applied
    })
}

struct Handler<'a> {
    now: Context,
    when_given: Context,
    state: &'a DeliveryState,
    channel: &'a Channel,
}

impl Handler<'_> {
    fn handle(&self, answer: &Answer, inbox: &str) -> Result<Applied> {
        let verify =
            |data: &str| Signer::for_store(&self.now.store).map(|signer| signer.verify(data));
        match &answer.kind {
            AnswerKind::Press(data) => match verify(data)? {
                Some(press) => self.reply(press.words, &Reminder::Reference(press.reference)),
                None => Ok(Applied::default()),
            },
            AnswerKind::Reply {
                text,
                original_text,
                button_data,
            } => {
                let reminder = match button_data.as_deref().map(verify).transpose()?.flatten() {
                    Some(press) => Reminder::Reference(press.reference),
                    None => Reminder::Text(original_text),
                };
                self.reply(text, &reminder)
            }
            AnswerKind::Text(text) => {
                self.command(text, derived_id(&format!("{inbox} {} {text}", answer.id)))
            }
        }
    }

    /// Carries out `/add`, `/due` or `/agenda`. A new tickler gets `new_id`, so that an answer
    /// which is read twice adds one.
    fn command(&self, text: &str, new_id: String) -> Result<Applied> {
        let text = text.trim();
        let (command, sentence) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // In a group, a command may name its bot, as in `/due@my_bot`.
        let name = command.split('@').next().unwrap_or_default();
        let agenda = |days| {
            commands::agenda(
                &self.now,
                &Agenda {
                    days,
                    list: List::default(),
                },
                None,
            )
        };
        Ok(match name.to_lowercase().as_str() {
            "/add" => {
                let changes = Changes {
                    channel: Patch::Set(self.channel.clone()),
                    ..Changes::default()
                };
                let request = Create {
                    id: new_id,
                    ..Create::from_sentence(sentence, changes, &self.when_given.clock)?
                };
                Applied::from_reply(&commands::create(&self.when_given, &request)?, phone::added)
            }
            "/due" => Applied::from_reply(&agenda(0)?, phone::due),
            "/agenda" => Applied::from_reply(&agenda(DEFAULT_AGENDA_DAYS)?, phone::agenda),
            _ => Applied::unchanged(phone::HELP),
        })
    }

    /// Carries out a reply to a reminder.
    fn reply(&self, text: &str, reminder: &Reminder) -> Result<Applied> {
        let request = parse_request(text, &self.when_given.clock)?;
        let mut transaction = self.now.begin()?;
        let is_meant = |tickler: &Tickler| {
            tickler.can_be_answered() && reminder.is_about(tickler, &self.now.clock)
        };
        let mut found = transaction
            .document()
            .ticklers
            .iter()
            .find(|tickler| is_meant(tickler))
            .cloned();
        if found.is_none() && matches!(request, Request::Snooze(_)) {
            let archived = transaction.load_archived(is_meant)?;
            found = archived.last().and_then(|id| transaction.get(id)).cloned();
        }
        let Some(tickler) =
            found.filter(|tickler| !self.state.answered.contains_key(&tickler.reference()))
        else {
            return Ok(Applied::unchanged(phone::STALE));
        };

        let reference = tickler.reference();
        let applied = match request {
            Request::Finish(_) if !tickler.is_pending() => Applied::unchanged(phone::DONE),
            Request::Finish(outcome) => Applied::from_reply(
                &commands::complete_found(&self.now, transaction, vec![tickler], outcome, None)?,
                phone::completed,
            ),
            Request::Snooze(delay) => self.snooze(transaction, tickler, delay)?,
        };
        Ok(Applied {
            answered: Some(reference),
            ..applied
        })
    }

    fn snooze(
        &self,
        mut transaction: Transaction,
        mut tickler: Tickler,
        mut delay: Delay,
    ) -> Result<Applied> {
        let clock = &self.now.clock;
        if !tickler.is_pending() {
            tickler = as_one_off(tickler);
            if transaction.get(&tickler.id).is_some() {
                return Ok(Applied::unchanged(phone::STALE));
            }
            transaction.put(tickler.clone());
        }
        // Whoever asks to hear of a tickler later must hear of it, so an exhausted nag gets one
        // fire back.
        if let Some(max) = tickler.nag_max() {
            tickler.fires.nag_count = tickler.fires.nag_count.min(max - 1);
        }
        // A time that has passed since the answer was given is taken to be at once.
        if let Delay::UntilResolved { when, .. } = &mut delay
            && tickler.due() < when.at
            && when.at <= clock.now
        {
            *when = When::exactly(
                saturating_add(clock.now, SignedDuration::from_secs(1)),
                &clock.local,
            );
        }
        let options = SnoozeOptions {
            delay,
            zone: None,
            note: None,
        };
        Ok(Applied::from_reply(
            &commands::snooze_found(&self.now, transaction, vec![tickler], &options)?,
            phone::snoozed,
        ))
    }
}

/// Reads a reply. `clock` is set to when the reply was given.
fn parse_request(text: &str, clock: &Clock) -> Result<Request> {
    let words = text.trim().trim_end_matches(['.', '!']).to_lowercase();
    let delay = match words.as_str() {
        "done" | "complete" | "completed" => return Ok(Request::Finish(Outcome::Done)),
        "skip" => return Ok(Request::Finish(Outcome::Skipped)),
        _ => Delay::parse(words.trim_start_matches("snooze "), clock)?,
    };
    if let Delay::Until { phrase, .. } = &delay
        && let Ok(when) = phrase.resolve(&clock.local, clock)
    {
        return Ok(Request::Snooze(Delay::UntilResolved {
            text: phrase.text().to_owned(),
            when,
        }));
    }
    Ok(Request::Snooze(delay))
}

/// Returns the one-off that brings back an occurrence whose series has gone on by itself.
fn as_one_off(occurrence: Tickler) -> Tickler {
    let mut one_off = Tickler {
        id: derived_id(&format!("again {}", occurrence.reference())),
        key: None,
        calendar_uid: None,
        ..occurrence
    };
    one_off.end_series();
    one_off.postpone(one_off.due());
    one_off
}
