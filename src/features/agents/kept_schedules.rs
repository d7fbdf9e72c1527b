//! The side file that says which ticklers stand in for the one-offs of Claude Code's own scheduler.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::TicklerId;
use crate::store::Store;
use crate::util::error::Result;

const FILE: &str = ".schedules.json";

/// One job that a conversation has scheduled.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KeptSchedule {
    pub tickler_id: TicklerId,
    /// A hash of the id of the conversation that has the job. It is `None` once that has ended and
    /// another may take the job over.
    pub session: Option<String>,
    pub project: String,
    pub prompt: String,
    pub fires_at: Timestamp,
    /// Whether the conversation has listed the job since it was last started or resumed.
    pub is_listed: bool,
    /// When the user left the conversation, which removed the tickler.
    pub exited_at: Option<Timestamp>,
}

/// Reads the file. If it is lost, the ticklers simply come due.
pub fn load(store: &Store) -> Vec<KeptSchedule> {
    store.side_file(FILE).load().unwrap_or_default()
}

/// Writes the file. The caller must hold the store's lock.
pub fn save(store: &Store, schedules: &[KeptSchedule]) -> Result<()> {
    let file = store.side_file(FILE);
    if schedules.is_empty() {
        file.remove();
        return Ok(());
    }
    file.save(&schedules)
}

pub fn forget(store: &Store, ids: &[TicklerId]) {
    store.side_file(FILE).remove_if_it_names(ids);
}
