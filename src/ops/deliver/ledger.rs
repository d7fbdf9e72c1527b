//! What `deliver` remembers between runs. It holds hashes, never a tickler's text, and its loss costs a
//! repeat at worst.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::channels::buttons::{self, Signer};
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::store::{SideFile, Store};
use crate::support::digest::random_hex;
use crate::support::error::Result;
use crate::support::mutex::locked;
use crate::time::later;

const SUFFIX: &str = ".deliver.json";
/// Anything longer is a wrong clock or a wrong server, and must not silence a channel.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(24);
const LONGEST_DOUBT: SignedDuration = SignedDuration::from_mins(15);

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Ledger {
    /// By channel.
    pub waits: BTreeMap<String, Timestamp>,
    /// By parcel, so that a failure is forgotten with the fire that it belongs to.
    pub failures: BTreeMap<String, Failure>,
    /// By a button's reference: the messages that a server keeps, and the arrivals that were answered.
    pub posted: BTreeMap<String, Posted>,
    pub answered: BTreeMap<String, Timestamp>,
    /// By inbox: how far it was read, and why it cannot be.
    pub cursors: BTreeMap<String, String>,
    pub deafness: BTreeMap<String, String>,
    /// The channels whose server turned out not to take a message back, and when.
    pub too_old: BTreeMap<String, Timestamp>,
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Failure {
    pub at: Timestamp,
    pub error: String,
    pub attempts: u32,
    /// How many times running it may have arrived.
    pub unconfirmed: u32,
}

impl Failure {
    /// A message that may have arrived waits a minute, then twice as long, so as not to flood a phone.
    pub fn holds_back(&self, now: Timestamp) -> bool {
        let wait =
            self.unconfirmed.checked_sub(1).map(|repeats| SignedDuration::from_mins(1 << repeats.min(4)));
        wait.is_some_and(|wait| (self.at..later(self.at, wait.min(LONGEST_DOUBT))).contains(&now))
    }
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Posted {
    pub channel: Channel,
    /// When it rings, or rang.
    pub at: Timestamp,
    /// Of what the server is known to have been handed ahead, until that is claimed.
    pub digest: Option<String>,
}

impl Ledger {
    pub fn load(store: &Store) -> Self {
        store.side_file(SUFFIX).load().unwrap_or_default()
    }

    pub fn wait_for(&self, channel: &Channel, now: Timestamp) -> Option<Timestamp> {
        let until = *self.waits.get(channel.name())?;
        (until > now && until.duration_since(now) <= LONGEST_WAIT).then_some(until)
    }

    pub fn start_wait(&mut self, channel: &Channel, now: Timestamp, length: SignedDuration) {
        self.waits.insert(channel.name().to_owned(), later(now, length.min(LONGEST_WAIT)));
    }

    pub fn has_handed(&self, tickler: &Tickler) -> bool {
        let is_it = |posted: &Posted| posted.digest.is_some() && posted.channel == tickler.notify;
        !self.posted.is_empty() && self.posted.get(&buttons::reference(tickler)).is_some_and(is_it)
    }
}

/// The ledger of the one `deliver` that holds the lock, for all its threads.
#[derive(Clone)]
pub struct Shared {
    ledger: Arc<Mutex<Ledger>>,
    file: SideFile,
}

impl Shared {
    pub fn open(store: &Store) -> Self {
        Self { ledger: Arc::new(Mutex::new(Ledger::load(store))), file: store.side_file(SUFFIX) }
    }

    pub fn read(&self) -> MutexGuard<'_, Ledger> {
        locked(&self.ledger)
    }

    pub fn update(&self, change: impl FnOnce(&mut Ledger)) -> Result<()> {
        let mut ledger = locked(&self.ledger);
        let before = ledger.clone();
        change(&mut ledger);
        if *ledger == before { Ok(()) } else { self.file.save(&*ledger) }
    }
}

/// Its key is made when the first button is, and never leaves this machine.
pub fn signer(store: &Store) -> Result<Signer> {
    static MAKING: Mutex<()> = Mutex::new(());
    let (file, _making) = (store.side_file(".buttons.key"), locked(&MAKING));
    let key =
        file.load().map_or_else(|| Ok(random_hex()).and_then(|key| file.save(&key).map(|()| key)), Ok)?;
    Ok(Signer::new(&key))
}
