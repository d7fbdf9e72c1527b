//! What a command works with.

use std::path::Path;
use std::sync::Arc;

use super::reply::{Reply, ReplyKind};
use crate::error::{Error, Refusal, Result};
use crate::fault::Fault;
use crate::model::{Tickler, Via};
use crate::settings::{Config, Environment, Settings, project};
use crate::store::change_log::Operation;
use crate::store::{Committed, Fingerprint, Snapshot, Store, Transaction, sync_status};
use crate::time::Clock;

/// The store, the time and the settings of one request. A front end makes it, and nothing below
/// asks the environment again.
#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub clock: Clock,
    pub config: Arc<Config>,
    pub environment: Environment,
    pub via: Via,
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
        })
    }

    /// Returns the same context, for changes that are made through something else.
    pub fn with_via(&self, via: Via) -> Self {
        Self {
            via,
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
        transaction: Transaction,
        operation: Operation,
        kind: ReplyKind,
        mut ticklers: Vec<Tickler>,
    ) -> Result<Reply> {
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
        faults.extend(self.config.faults());
        match &self.config.sync {
            Some(Ok(_)) => faults.extend(sync_status::fault(&self.store, &self.clock)),
            Some(Err(mistake)) => faults.push(Fault::SyncMisconfigured(mistake.clone())),
            None => {}
        }
        faults
    }
}
