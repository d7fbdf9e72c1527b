//! What the interpreter remembers of each chat. Its loss costs no reminder: `make that 5pm` would
//! only have to name its tickler.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::model::TicklerId;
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

/// The tickler that a chat made or moved last.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Last {
    pub id: TicklerId,
    pub at: Timestamp,
    /// Whether the chat gave the whole of its schedule, and not one occurrence's time.
    pub is_whole: bool,
}

/// The choices that were given in answer to one sentence.
#[derive(Clone, Deserialize, Serialize)]
pub struct Offer {
    pub id: String,
    pub chat: String,
    pub said_at: Timestamp,
    pub choices: Vec<Choice>,
}

/// One thing that a sentence may have meant.
#[derive(Clone, Deserialize, Serialize)]
pub struct Choice {
    pub label: String,
    pub(super) sentence: String,
    pub(super) reading: Reading,
}

/// What a choice settles about its sentence.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Reading {
    New,
    /// It is a command about these ticklers.
    About(Vec<TicklerId>),
}

const FILE: &str = ".conversation.json";

impl Memory {
    /// Removes the file. An open choice quotes a sentence, which need not name any id.
    pub fn clear(store: &Store) {
        store.side_file(FILE).remove();
    }

    /// Returns the file, which may quote a sentence.
    pub fn file(store: &Store) -> SideFile {
        store.side_file(FILE)
    }

    /// Reads the file. One that is missing or damaged gives an empty memory.
    pub fn load(store: &Store) -> Self {
        Self::file(store).load().unwrap_or_default()
    }

    /// Lets `change` alter the file. A failure is ignored, since the change to the store stands.
    pub fn update(store: &Store, change: impl FnOnce(&mut Self)) {
        let mut memory = Self::load(store);
        change(&mut memory);
        let _ = Self::file(store).save(&memory);
    }

    /// Takes note of what `chat` has made or moved. Each MCP connection is a chat of its own, so
    /// old ones are forgotten.
    pub(super) fn set_last(&mut self, chat: &str, last: Last) {
        self.last
            .retain(|_, earlier| last.at.duration_since(earlier.at) < LAST_KEPT_FOR);
        self.last.insert(chat.to_owned(), last);
    }

    pub(super) fn add_offer(&mut self, offer: Offer) {
        self.offers.retain(|earlier| earlier.is_open(offer.said_at));
        self.offers.push(offer);
        self.offers
            .drain(..self.offers.len().saturating_sub(MAX_OFFERS));
    }

    /// Returns the offer that has `id`, or without one, the chat's latest.
    pub(super) fn offer(&self, chat: &str, id: Option<&str>, now: Timestamp) -> Option<&Offer> {
        self.offers.iter().rfind(|offer| {
            offer.chat == chat && offer.is_open(now) && id.is_none_or(|id| offer.id == id)
        })
    }

    pub(super) fn close_offer(&mut self, id: &str) {
        self.offers.retain(|offer| offer.id != id);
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
    fn is_open(&self, now: Timestamp) -> bool {
        now.duration_since(self.said_at).abs() < OFFERS_KEPT_FOR
    }
}
