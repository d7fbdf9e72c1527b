//! What the interpreter remembers of each chat. Its loss costs no reminder: `make that 5pm` would
//! only have to name its tickler.

use std::collections::BTreeMap;

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::language::Duration;
use crate::model::{Reference, TicklerId};
use crate::store::{SideFile, Store};
use crate::util::digest::hash;

/// A choice can be taken for this long.
const OFFERS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);
const LAST_KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const MAX_OFFERS: usize = 20;
const MAX_TEXTS: usize = 500;

/// The content of `<store>.conversation.json`.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Memory {
    /// What each chat made or moved last.
    pub(super) last: BTreeMap<String, Last>,
    /// The choices that are open, the latest last.
    offers: Vec<Offer>,
    /// The hash of the text of each recent message, beside the id that a tickler from it has.
    texts: Vec<(TicklerId, String)>,
}

/// What a chat was shown last.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Last {
    /// The tickler, if there was just one.
    pub id: Option<TicklerId>,
    pub at: Timestamp,
    /// Whether the chat gave the whole of its schedule, and not one occurrence's time.
    pub is_whole: bool,
    /// The chat's latest numbered list.
    #[serde(default)]
    pub listed: Vec<TicklerId>,
}

/// The choices that were given in answer to one sentence.
#[derive(Clone, Deserialize, Serialize)]
pub struct Offer {
    pub id: String,
    pub chat: String,
    pub said_at: Timestamp,
    #[serde(default)]
    pub sentence: String,
    /// Whether nothing was done about the sentence.
    #[serde(default)]
    pub is_question: bool,
    /// Whether a newer request has come. The digest still names such a question.
    #[serde(default)]
    pub is_closed: bool,
    pub choices: Vec<Choice>,
}

/// One thing that a sentence may have meant.
#[derive(Clone, Deserialize, Serialize)]
#[serde(from = "StoredChoice")]
pub struct Choice {
    pub label: String,
    pub(super) plan: Plan,
}

/// A choice as it is stored, or as format 2 first stored it.
#[derive(Deserialize)]
#[serde(untagged)]
enum StoredChoice {
    Planned {
        label: String,
        plan: Plan,
    },
    Worded {
        label: String,
        sentence: String,
        reading: StoredReading,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum StoredReading {
    New,
    About(Vec<TicklerId>),
}

impl From<StoredChoice> for Choice {
    fn from(stored: StoredChoice) -> Self {
        match stored {
            StoredChoice::Planned { label, plan } => Self { label, plan },
            StoredChoice::Worded {
                label,
                sentence,
                reading: StoredReading::New,
            } => Self {
                label,
                plan: Plan::Add(sentence),
            },
            StoredChoice::Worded {
                label,
                sentence,
                reading: StoredReading::About(ids),
            } => Self {
                label,
                plan: Plan::Change {
                    sentence,
                    reading: None,
                    ids,
                },
            },
        }
    }
}

/// What a choice does.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Plan {
    Add(String),
    /// Applies one of the readings of a sentence, counted from 0, to these ticklers. With no number, it
    /// is the first that fits them.
    Change {
        sentence: String,
        reading: Option<usize>,
        ids: Vec<TicklerId>,
    },
    Move {
        id: TicklerId,
        date: Date,
        time: Option<Time>,
    },
    Shift {
        id: TicklerId,
        length: Duration,
        is_earlier: bool,
    },
    /// Makes these series follow the person's zone.
    Float(Vec<TicklerId>),
    AnswerRun {
        run: Reference,
        text: String,
    },
}

impl Choice {
    pub(super) fn as_new(sentence: &str) -> Self {
        Self {
            label: "Add it as a new reminder".to_owned(),
            plan: Plan::Add(sentence.to_owned()),
        }
    }
}

impl Memory {
    /// Returns the file. An open choice in it quotes a sentence, which need not name any id.
    pub fn file(store: &Store) -> SideFile {
        store.side_file(".conversation.json")
    }

    /// Reads the file. One that is missing or damaged gives an empty memory.
    pub fn load(store: &Store) -> Self {
        Self::file(store).load().unwrap_or_default()
    }

    /// Lets `change` alter the file. A failure is ignored, since the change to the store stands.
    pub fn update<R>(store: &Store, change: impl FnOnce(&mut Self) -> R) -> R {
        Self::file(store).update(change)
    }

    /// Takes note of what `chat` has made or moved. Each MCP connection is a chat of its own, so
    /// old ones are forgotten.
    pub(super) fn set_last(&mut self, chat: &str, last: Last) {
        self.last
            .retain(|_, earlier| last.at.duration_since(earlier.at) < LAST_KEPT_FOR);
        self.last.insert(chat.to_owned(), last);
    }

    pub(super) fn add_offer(&mut self, offer: Offer) {
        self.offers
            .retain(|earlier| earlier.is_recent(offer.said_at));
        self.close_offers(&offer.chat);
        self.offers.push(offer);
        self.offers
            .drain(..self.offers.len().saturating_sub(MAX_OFFERS));
    }

    /// Returns the chat's latest offer, if it is open and any `id` that is given is its own.
    pub(super) fn open_offer(
        &self,
        chat: &str,
        id: Option<&str>,
        now: Timestamp,
    ) -> Option<&Offer> {
        self.offers
            .iter()
            .rfind(|offer| offer.chat == chat)
            .filter(|offer| {
                !offer.is_closed && offer.is_recent(now) && id.is_none_or(|id| offer.id == id)
            })
    }

    /// Returns the sentences of the last day about which nothing was done, for want of an answer.
    pub fn unanswered(&self, now: Timestamp) -> Vec<String> {
        self.offers
            .iter()
            .filter(|offer| offer.is_question && offer.is_recent(now))
            .map(|offer| offer.sentence.clone())
            .collect()
    }

    pub(super) fn close_offers(&mut self, chat: &str) {
        self.offers
            .iter_mut()
            .filter(|offer| offer.chat == chat)
            .for_each(|offer| offer.is_closed = true);
    }

    /// Removes an offer, and returns whether it was still there.
    pub(super) fn remove_offer(&mut self, id: &str) -> bool {
        self.offers.extract_if(.., |offer| offer.id == id).count() > 0
    }

    /// Whether the message that has this id had `text` when it was read last. Returns `None` if
    /// that is not known.
    pub fn had_text(&self, message: &TicklerId, text: &str) -> Option<bool> {
        self.texts
            .iter()
            .find(|(id, _)| id == message)
            .map(|(_, known)| *known == hash(text))
    }

    /// Takes note of a message's text.
    pub fn set_text(&mut self, message: &TicklerId, text: &str) {
        self.texts.retain(|(id, _)| id != message);
        self.texts.push((message.clone(), hash(text)));
        self.texts
            .drain(..self.texts.len().saturating_sub(MAX_TEXTS));
    }
}

impl Offer {
    /// Whether `yes` can only mean the first choice.
    pub(super) fn has_one_change(&self) -> bool {
        matches!(
            &self.choices[1..],
            [] | [Choice {
                plan: Plan::Add(_),
                ..
            }]
        )
    }

    fn is_recent(&self, now: Timestamp) -> bool {
        now.duration_since(self.said_at).abs() < OFFERS_KEPT_FOR
    }
}
