//! What a command works with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::fault::Fault;
use crate::model::{Due, Label, Origin, Project, Tickler, Via};
use crate::render::Reply;
use crate::runs::confinement::confine;
use crate::runs::listing::unapproved_runs;
use crate::settings::{Config, ConfigError, Environment, EnvironmentError, Settings, project};
use crate::store::change_log::{Connection, Operation};
use crate::store::{Committed, Fingerprint, Snapshot, Store, Transaction};
use crate::support::text::shell_path;
use crate::sync::status;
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
            .ok_or(Error::refused(EnvironmentError::WorkingFolderGone))
    }

    /// Returns the folder of the project that this process works for.
    pub fn project_folder(&self) -> Result<&Path> {
        match &self.environment.project_folder {
            Some(folder) => Ok(folder),
            None => self.working_folder(),
        }
    }

    /// Returns the project that this process works for.
    pub fn present_project(&self) -> Result<Project> {
        Ok(project::at(self.project_folder()?))
    }

    /// Returns the conversation that this process belongs to.
    pub fn origin(&self) -> Option<Box<Origin>> {
        // A message from the phone has nothing to do with a conversation that `deliver` was started
        // in.
        if self.via == Via::Phone {
            return None;
        }
        Some(Box::new(Origin {
            session: self.environment.session.clone()?,
            cwd: self.project_folder().ok()?.to_string_lossy().into_owned(),
            is_codex: self.environment.is_codex,
        }))
    }

    /// Locks and reads the store.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        self.store.begin(&self.clock)
    }

    /// Commits `transaction`, and replies with `ticklers` as they were stored.
    pub fn commit<T>(
        &self,
        mut transaction: Transaction,
        operation: Operation,
        result: T,
        mut ticklers: Vec<Tickler>,
    ) -> Result<Reply<T>> {
        transaction.set_connection(self.connection.clone());
        confine(self, &mut transaction)?;
        transaction.set_subjects(&ticklers);
        let committed = transaction.commit(self.via, operation)?;
        for tickler in &mut ticklers {
            if let Some(stored) = committed.stored(&tickler.id) {
                tickler.clone_from(stored);
            }
        }
        Ok(self.reply_to(committed, result, ticklers))
    }

    pub(super) fn reply_to<T>(
        &self,
        committed: Committed,
        result: T,
        ticklers: Vec<Tickler>,
    ) -> Reply<T> {
        Reply {
            has_changed: committed.has_changed,
            change: committed.change,
            faults: committed.snapshot.faults(),
            notices: committed.notices,
            ..Reply::new(&self.clock, result, ticklers)
        }
    }

    /// Returns every reason why `snapshot` may not be the whole truth.
    pub fn faults(&self, snapshot: &Snapshot) -> Vec<Fault> {
        let mut faults = Vec::new();
        if let Some(path) = &self.environment.node_database
            && let Some(database) = Fingerprint::of(path)
            && !snapshot.document.has_imported(&database)
        {
            faults.push(Fault::node_database_not_imported(path.clone()));
        }
        faults.extend(snapshot.faults());
        faults.extend(Fault::wrong_clock(
            &snapshot.time_effects.corrected,
            &self.clock,
        ));
        faults.extend(unapproved_runs(self, snapshot.ticklers()));
        faults.extend(self.config.faults());
        match &self.config.sync {
            Some(Ok(_)) => faults.extend(status::fault(&self.store, &self.clock)),
            Some(Err(mistake)) => faults.push(Fault::sync_misconfigured(mistake.clone())),
            None => {}
        }
        faults
    }
}

impl Fault {
    fn node_database_not_imported(path: PathBuf) -> Self {
        Self::new(format!(
            "The Node program's database may hold reminders that are not here. Run `tickler \
             import {}`.",
            shell_path(&path)
        ))
    }

    fn wrong_clock(corrected: &[(Label, Due)], clock: &Clock) -> Option<Self> {
        let ((tickler, due), others) = corrected.split_first()?;
        let more = match others.len() {
            0 => String::new(),
            count => format!(" So are {count} more."),
        };
        Some(Self::new(format!(
            "The clock was ahead of today's, so {tickler} is armed again, and is due {}.{more}",
            due.show(&clock.local)
        )))
    }

    fn sync_misconfigured(mistake: ConfigError) -> Self {
        Self::new(format!("{mistake}. Nothing is synced."))
    }
}
