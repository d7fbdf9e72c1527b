//! What a command works with.

use std::path::Path;
use std::sync::Arc;

use super::{Features, Proposal};
use crate::config::{Config, Environment, EnvironmentError, Settings, project};
use crate::model::{Channel, Due, Label, Origin, Project, Provenance, Tickler, Via};
use crate::render::Reply;
use crate::store::change_log::{Connection, Operation};
use crate::store::{Committed, Fingerprint, Snapshot, Store, Transaction};
use crate::time::Clock;
use crate::util::error::{Error, Result};
use crate::util::notice::Notice;
use crate::util::text::shell_path;
use crate::util::warning::Warning;

/// The store, the time and the settings of one request. A front end makes it, and nothing below
/// asks the environment again.
#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub clock: Clock,
    pub config: Arc<Config>,
    pub environment: Environment,
    pub features: Features,
    pub via: Via,
    /// The MCP connection that the request came through.
    pub connection: Option<Connection>,
}

/// Creates a fresh context, for a process that runs for long.
pub type ContextFactory = fn() -> Result<Context>;

impl Context {
    /// Finds the store that `settings` name.
    pub fn new(settings: Settings, features: Features, via: Via) -> Result<Self> {
        let hooks = features.iter().filter_map(|feature| feature.read_hook());
        let config = &settings.config;
        let elsewhere = config
            .channels
            .keys()
            .filter(|channel| config.is_elsewhere(channel));
        let store = Store::at(&settings.store)?
            .with_read_hooks(hooks.collect())
            .with_channels_elsewhere(elsewhere.cloned().collect());
        Ok(Self {
            clock: super::travel::with_travel_zone(settings.clock, &store),
            store,
            features,
            config: settings.config,
            environment: settings.environment,
            via,
            connection: None,
        })
    }

    /// Whether this machine sends the messages of `channel`, by itself or through a poller.
    pub fn sends(&self, channel: &Channel) -> bool {
        match self.config.channels.get(channel) {
            Some(_) => !self.config.is_elsewhere(channel),
            None => *channel == Channel::poller() && super::mark_sent::has_poller_run(self),
        }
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

    /// Returns the same context, with times read and shown where the person is.
    pub fn for_chat(&self) -> Self {
        Self {
            clock: self.clock.for_chat(),
            ..self.clone()
        }
    }

    /// Returns the directory that this process runs in.
    pub fn working_dir(&self) -> Result<&Path> {
        self.environment
            .working_dir
            .as_deref()
            .ok_or(Error::refused(EnvironmentError::WorkingDirGone))
    }

    /// Returns the directory of the project that this process works for.
    pub fn project_dir(&self) -> Result<&Path> {
        match &self.environment.project_dir {
            Some(dir) => Ok(dir),
            None => self.working_dir(),
        }
    }

    /// Returns the project that this process works for.
    pub fn current_project(&self) -> Result<Project> {
        Ok(project::at(self.project_dir()?))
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
            cwd: self.project_dir().ok()?.to_string_lossy().into_owned(),
            is_codex: self.environment.is_codex,
            is_own_work: false,
        }))
    }

    pub fn provenance(&self, creator: &str) -> Provenance {
        Provenance {
            creator: creator.to_owned(),
            created_at: Some(self.clock.now),
            origin: self.origin(),
            ..Provenance::default()
        }
    }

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
        self.before_commit(&mut transaction)?;
        transaction.set_subjects(&ticklers);
        let committed = transaction.commit(self.via, operation)?;
        for tickler in &mut ticklers {
            if let Some(stored) = committed.stored(&tickler.id) {
                tickler.clone_from(stored);
            }
        }
        Ok(self.reply_to(committed, result, ticklers))
    }

    /// Lets each feature inspect `transaction`. [`Self::commit`] calls this itself.
    pub fn before_commit(&self, transaction: &mut Transaction) -> Result<()> {
        self.features
            .iter()
            .try_for_each(|feature| feature.before_commit(self, transaction))
    }

    /// Lets each feature inspect a tickler that is about to be stored, and collects their notices.
    pub(super) fn review(&self, change: Proposal) -> Result<Vec<Notice>> {
        self.features
            .iter()
            .filter_map(|feature| feature.review(self, change).transpose())
            .collect()
    }

    /// Whether every feature allows this request to change when `tickler` is due.
    pub(super) fn may_schedule(&self, tickler: &Tickler) -> bool {
        self.features
            .iter()
            .all(|feature| feature.ensure_may_schedule(self, tickler).is_ok())
    }

    /// Builds the reply to a request that committed its own transaction.
    pub fn reply_to<T>(&self, committed: Committed, result: T, ticklers: Vec<Tickler>) -> Reply<T> {
        Reply {
            has_changed: committed.has_changed,
            change: committed.change,
            warnings: committed.snapshot.warnings(),
            notices: committed.notices,
            ..Reply::new(&self.clock, result, ticklers).with_awaited(committed.snapshot.ticklers())
        }
    }

    /// Returns every reason why `snapshot` may not be the whole truth.
    pub fn warnings(&self, snapshot: &Snapshot) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if let Some(path) = &self.environment.node_database
            && let Some(database) = Fingerprint::of(path)
            && !snapshot.document.has_imported(&database)
        {
            warnings.push(Warning::new(format!(
                "The Node program's database may hold reminders that are not here. Run `tickler \
             import {}`.",
                shell_path(path)
            )));
        }
        warnings.extend(snapshot.warnings());
        warnings.extend(Warning::wrong_clock(
            &snapshot.time_effects.corrected,
            &self.clock,
        ));
        warnings.extend(self.config.warnings());
        warnings.extend(
            self.features
                .iter()
                .flat_map(|feature| feature.warnings(self, snapshot)),
        );
        warnings
    }
}

impl Warning {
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
}
