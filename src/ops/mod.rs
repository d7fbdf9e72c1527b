//! One function for each operation, shared by the CLI, the server, the hook and `deliver`. Requests
//! arrive as they were typed, and each is answered with a [`Reply`].

mod agenda;
mod arrivals;
mod check;
mod claim;
mod complete;
mod create;
mod delete;
mod details;
mod doctor;
mod edit;
mod filter;
mod list;
#[cfg(test)]
mod model_tests;
mod page;
mod reply;
mod schedule;
mod snooze;
mod transfer;

use std::path::PathBuf;

use crate::settings;
use crate::store::node_database::Fingerprint;
use crate::store::{Snapshot, Store};
use crate::support::error::Result;
use crate::support::text::shell_word;
use crate::time::Clock;
pub use agenda::agenda;
pub use arrivals::{Told, arrivals, briefing};
pub use check::{Check, check, dry_check, poll};
pub use claim::{claim, claim_sent};
pub use complete::complete;
pub use create::create;
pub use delete::delete;
pub use details::{Details, NagDetails, RecurDetails};
pub use doctor::doctor;
pub use edit::{Edit, edit};
pub use filter::Filter;
pub use list::{List, list};
pub use page::Page;
pub use reply::{Outcome, Reply, Verdict};
pub use snooze::{Snooze, snooze};
pub use transfer::{export, import};

/// The world as one request sees it.
pub struct Context {
    pub store: Store,
    pub clock: Clock,
    node_database: Option<PathBuf>,
}

impl Context {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            store: Store::at(&settings::store_path()?)?,
            clock: settings::clock()?,
            node_database: settings::node_database(),
        })
    }

    /// Why a reading of `snapshot` may not be the whole truth.
    pub fn faults(&self, snapshot: &Snapshot) -> Vec<String> {
        let is_news = |path: &&PathBuf| {
            Fingerprint::of(path).is_some_and(|state| !state.is_recorded_in(&snapshot.document))
        };
        let unimported = self.node_database.iter().filter(is_news).map(|path| {
            format!(
                "The Node program's database may hold reminders that are not here. Run `tickler import {}`.",
                shell_word(&path.to_string_lossy())
            )
        });
        unimported.chain(snapshot.faults.iter().cloned()).collect()
    }
}
