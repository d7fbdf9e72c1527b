//! What has rung on this machine. The file holds no tickler's text, and its loss costs a repeat.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{ActionKind, Arrival, Recipient, Rings, Tickler};
use crate::store::{Lock, SideFile, Store};
use crate::time::Clock;
use crate::util::digest::hash;
use crate::util::error::Result;
use crate::util::platform;

/// How often each arrival has rung.
#[derive(Default, Deserialize, Serialize)]
pub struct Ledger(BTreeMap<Arrival, Rings>);

impl Ledger {
    pub fn load(store: &Store) -> Self {
        file(store, "json").load().unwrap_or_default()
    }

    /// Takes the lock that is held from loading the ledger, through ringing, to saving it.
    pub fn lock(store: &Store, timeout: Duration) -> Result<Option<Lock>> {
        file(store, "flock").lock(timeout)
    }

    /// Saves the ledger, without the arrivals that `ticklers` no longer have.
    pub fn save(&mut self, store: &Store, ticklers: &[Tickler]) -> Result<()> {
        let open = ticklers
            .iter()
            .filter(|tickler| tickler.progress.awaits_answer());
        let open: HashSet<Arrival> = open.map(Tickler::arrival).collect();
        self.0.retain(|arrival, _| open.contains(arrival));
        file(store, "json").save(self)
    }

    /// Returns the ticklers that are to ring now.
    pub fn owed<'a>(&self, ticklers: &'a [Tickler], clock: &Clock) -> Vec<&'a Tickler> {
        let is_owed = |tickler: &&Tickler| {
            let recipient = Recipient::Desktop(self.0.get(&tickler.arrival()).copied());
            tickler.is_due_to(ActionKind::Ring, recipient, clock)
        };
        ticklers
            .iter()
            .filter(|tickler| tickler.due() <= clock.now)
            .filter(is_owed)
            .collect()
    }

    /// Returns how often `arrival` has rung.
    pub fn count(&self, arrival: &Arrival) -> u32 {
        self.0.get(arrival).map_or(0, |rings| rings.count)
    }

    /// Records that `tickler` has rung, and returns how often it has by now.
    pub fn record(&mut self, tickler: &Tickler, clock: &Clock) -> u32 {
        let arrival = tickler.arrival();
        let count = self.count(&arrival).saturating_add(1);
        self.0.insert(
            arrival,
            Rings {
                count,
                last_at: clock.now,
            },
        );
        count
    }
}

/// The file is named after the machine, because the store's directory may be shared.
fn file(store: &Store, extension: &str) -> SideFile {
    store.side_file(&format!(
        ".desktop/{}.{extension}",
        hash(&platform::machine_name())
    ))
}
