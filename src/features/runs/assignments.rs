//! What this machine knows of each assignment: which versions of it were approved here, where it
//! runs, and how its last runs went.
//!
//! None of this is in the store, so no import or sync can bring an approval along.
//! The files are written only under the store's lock.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::ToolCall;
use crate::model::{AssignmentKey, RunKey, Tickler};
use crate::store::{SeriesRecord, SideFile, Store, StoredInstant};
use crate::time::Clock;
use crate::util::digest::hash;
use crate::util::error::Result;

/// An undo may bring back an earlier version, so this many approvals are kept.
const MAX_DIGESTS: usize = 64;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Assignment {
    /// The directory that the program is started in.
    #[serde(rename = "folder")]
    pub dir: PathBuf,
    /// Where it is started if `dir` is in a worktree, and that is removed.
    #[serde(rename = "mainFolder")]
    pub main_dir: Option<PathBuf>,
    /// Whether each run works in a git worktree of its own.
    pub has_worktree: bool,
    /// The calls that the user has allowed for good.
    pub allowed: Vec<ToolCall>,
    digests: Vec<String>,
    pub last_result: Option<LastResult>,
    /// The keys of the runs that have failed since the last success.
    pub failures: Vec<RunKey>,
}

/// What a series' last run found.
#[derive(Deserialize, Serialize)]
pub struct LastResult {
    pub at: Timestamp,
    pub text: String,
}

impl Assignment {
    /// Reads the file of the assignment with this key. A missing or damaged one approves nothing.
    pub fn load(store: &Store, key: &AssignmentKey) -> Self {
        file(store, key).load().unwrap_or_default()
    }

    pub fn save(&self, store: &Store, key: &AssignmentKey) -> Result<()> {
        file(store, key).save_durably(self)
    }

    pub fn approve(&mut self, tickler: &Tickler, clock: &Clock) {
        let new = digests(tickler, clock);
        self.digests.retain(|digest| !new.contains(digest));
        self.digests.extend(new);
        self.digests
            .drain(..self.digests.len().saturating_sub(MAX_DIGESTS));
    }
}

/// Whether the tickler's text and time are as somebody on this machine gave them.
pub fn is_approved(store: &Store, tickler: &Tickler, clock: &Clock) -> bool {
    let approved = Assignment::load(store, &tickler.assignment()).digests;
    tickler.provenance.source.is_none()
        && digests(tickler, clock)
            .iter()
            .all(|digest| approved.contains(digest))
}

/// Returns the digests that must be approved for `tickler` to run. The first covers its text and
/// its rule, and so holds for each occurrence of a series. A second covers a due that follows
/// neither from the rule nor from the condition.
pub fn digests(tickler: &Tickler, clock: &Clock) -> Vec<String> {
    let rule = tickler
        .series()
        .map(|series| (SeriesRecord::for_reply(series), &series.extra));
    let condition = tickler
        .timing
        .wait
        .as_ref()
        .map(|wait| (&wait.condition, &wait.delay));
    let content = hash(
        &json!([
            tickler.content.title,
            tickler.content.body,
            tickler.channel(),
            tickler.delivery.precondition(),
            rule,
            condition
        ])
        .to_string(),
    );
    let has_own_time = (tickler.series().is_none() || tickler.timing.is_snoozed())
        && !tickler.timing.is_timed_by_condition(clock);
    let time = has_own_time.then(|| {
        hash(&format!(
            "{content} {}",
            Timestamp::from(StoredInstant::from(tickler.timing.schedule.due()))
        ))
    });
    std::iter::once(content).chain(time).collect()
}

/// Removes the files of the assignments that have long had no pending tickler.
pub fn expire(store: &Store, all: &[Tickler]) {
    let pending = all
        .iter()
        .filter(|tickler| tickler.is_pending() && tickler.channel().is_run());
    let kept: HashSet<PathBuf> = pending
        .map(|tickler| file(store, &tickler.assignment()).path().to_owned())
        .collect();
    for other in file(store, &AssignmentKey::default()).siblings() {
        if !kept.contains(other.path())
            && other.age() > Some(super::records::KEPT_FOR.unsigned_abs())
        {
            other.remove();
        }
    }
}

fn file(store: &Store, key: &AssignmentKey) -> SideFile {
    store.side_file(&format!(".runs/jobs/{key}.json"))
}
