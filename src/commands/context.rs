//! What a command works with.

use std::path::Path;
use std::sync::Arc;

use super::reply::{Reply, ReplyKind};
use crate::error::{Error, Refusal, Result};
use crate::fault::Fault;
use crate::model::{Label, Tickler, Via};
use crate::notice::Notice;
use crate::settings::{Config, Environment, Settings, project};
use crate::store::change_log::{Connection, Operation};
use crate::store::sync_deletions::{self, Reader};
use crate::store::{Committed, Fingerprint, Snapshot, Store, Transaction, sync_status};
use crate::time::Clock;

const DELETIONS_ON_A_PAGE: usize = 10;

/// The store, the time and the settings of one request. A front end makes it, and nothing below
/// asks the environment again.
#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub clock: Clock,
    pub config: Arc<Config>,
    pub environment: Environment,
    pub via: Via,
    /// The MCP connection that the request came through.
    pub connection: Option<Connection>,
}

/// Makes a fresh context, for a process that runs for long.
pub type ContextFactory = fn() -> Result<Context>;

impl Context {
    /// Finds the store that `settings` name.
    pub fn new(settings: Settings, via: Via) -> Result<Self> {
        Ok(Self {
            store: Store::at(&settings.store)?,
            clock: settings.clock,
            config: settings.config,
            environment: settings.environment,
            via,
            connection: None,
        })
    }

    /// Returns the same context, for changes that are made through something else.
    pub fn with_via(&self, via: Via) -> Self {
        Self {
            via,
            connection: None,
            ..self.clone()
        }
    }

    /// Returns the same context, with its clock set to `now`.
    pub fn at(&self, now: jiff::Timestamp) -> Self {
        Self {
            clock: self.clock.at(now),
            ..self.clone()
        }
    }

    /// Returns the folder that this process runs in.
    pub fn working_folder(&self) -> Result<&Path> {
        self.environment
            .working_folder
            .as_deref()
            .ok_or(Error::Refused(Refusal::WorkingFolderGone))
    }

    /// Returns the folder of the project that this process works for.
    pub fn project_folder(&self) -> Result<&Path> {
        match &self.environment.project_folder {
            Some(folder) => Ok(folder),
            None => self.working_folder(),
        }
    }

    /// Returns the name of the project that this process works for.
    pub fn present_project(&self) -> Result<String> {
        Ok(project::name_at(self.project_folder()?))
    }

    /// Locks and reads the store.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        self.store.begin(&self.clock)
    }

    /// Commits `transaction`, and replies with `ticklers` as they were stored.
    pub fn commit(
        &self,
        mut transaction: Transaction,
        operation: Operation,
        kind: ReplyKind,
        mut ticklers: Vec<Tickler>,
    ) -> Result<Reply> {
        super::approval::ensure_no_run_changes_a_run(self, &transaction)?;
        transaction.set_connection(self.connection.clone());
        let committed = transaction.commit(self.via, operation)?;
        for tickler in &mut ticklers {
            if let Some(stored) = committed.stored(&tickler.id) {
                tickler.clone_from(stored);
            }
        }
        Ok(self.reply_to(committed, kind, ticklers))
    }

    pub(super) fn reply_to(
        &self,
        committed: Committed,
        kind: ReplyKind,
        ticklers: Vec<Tickler>,
    ) -> Reply {
        Reply {
            has_changed: committed.has_changed,
            faults: committed.snapshot.faults(),
            notices: committed.notices,
            ..Reply::new(&self.clock, kind, ticklers)
        }
    }

    /// Names the pending ticklers that syncs have deleted, and that `reader` has not shown yet. A
    /// page gets a few at a time.
    pub fn deletion_notices(
        &self,
        snapshot: &Snapshot,
        reader: Reader,
        is_paged: bool,
    ) -> Vec<Notice> {
        if self.config.sync.is_none() {
            return Vec::new();
        }
        let mut deleted = sync_deletions::unread(&self.store, reader, snapshot.ticklers());
        let more = if is_paged {
            deleted.len().saturating_sub(DELETIONS_ON_A_PAGE)
        } else {
            0
        };
        deleted.truncate(deleted.len() - more);
        let named = deleted.into_iter().map(Notice::DeletedBySync);
        named
            .chain((more > 0).then_some(Notice::MoreDeletedBySync(more)))
            .collect()
    }

    /// Records that `reader` has shown the deletions among `notices`.
    pub fn mark_deletions_read(&self, reader: Reader, notices: &[Notice]) {
        let shown: Vec<&Label> = notices
            .iter()
            .filter_map(|notice| match notice {
                Notice::DeletedBySync(label) => Some(label),
                _ => None,
            })
            .collect();
        sync_deletions::mark_read(&self.store, reader, &shown);
    }

    /// Returns every reason why `snapshot` may not be the whole truth.
    pub fn faults(&self, snapshot: &Snapshot) -> Vec<Fault> {
        let mut faults = Vec::new();
        if let Some(path) = &self.environment.node_database
            && let Some(database) = Fingerprint::of(path)
            && !snapshot.document.has_imported(&database)
        {
            faults.push(Fault::NodeDatabaseNotImported(path.clone()));
        }
        faults.extend(snapshot.faults());
        for (tickler, due) in &snapshot.time_effects.corrected {
            faults.push(Fault::WrongClock {
                tickler: tickler.clone(),
                due: *due,
            });
        }
        faults.extend(super::runs::unapproved_runs(self, snapshot.ticklers()));
        faults.extend(self.config.faults());
        match &self.config.sync {
            Some(Ok(_)) => faults.extend(sync_status::fault(&self.store, &self.clock)),
            Some(Err(mistake)) => faults.push(Fault::SyncMisconfigured(mistake.clone())),
            None => {}
        }
        faults
    }
}
