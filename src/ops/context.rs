//! The world as one request sees it. A front end makes it; nothing below asks the environment again.

use std::path::Path;
use std::sync::Arc;

use super::sync::background;
use super::{Outcome, Reply};
use crate::model::change::Via;
use crate::model::tickler::Tickler;
use crate::settings::{Config, Settings, Surroundings, project};
use crate::store::{Committed, Fingerprint, Snapshot, Store, Transaction};
use crate::support::error::{Error, Result};
use crate::support::text::shell_path;
use crate::time::Clock;

#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub clock: Clock,
    pub config: Arc<Config>,
    pub surroundings: Surroundings,
    pub via: Via,
}

/// How an operation that runs for long gets the present.
pub type World = fn() -> Result<Context>;

impl Context {
    pub fn new(Settings { store, clock, config, surroundings }: Settings, via: Via) -> Result<Self> {
        Ok(Self { store: Store::at(&store)?, clock, config, surroundings, via })
    }

    pub fn through(&self, via: Via) -> Self {
        Self { via, ..self.clone() }
    }

    pub fn working_folder(&self) -> Result<&Path> {
        let gone = || Error::Refused("the working folder is gone; change to one that exists".to_owned());
        self.surroundings.working_folder.as_deref().ok_or_else(gone)
    }

    pub fn project_folder(&self) -> Result<&Path> {
        self.surroundings.project_folder.as_deref().map_or_else(|| self.working_folder(), Ok)
    }

    /// `.` stands for the present project.
    pub(super) fn project_named(&self, text: &str) -> Result<String> {
        Ok(if text.trim() == "." { project::name_at(self.project_folder()?) } else { text.trim().to_owned() })
    }

    pub(super) fn begin(&self) -> Result<Transaction<'_>> {
        self.store.begin(&self.clock)
    }

    /// Ends a write, and answers with `ticklers` as they were stored.
    pub(super) fn commit(
        &self,
        transaction: Transaction,
        action: &str,
        outcome: Outcome,
        mut ticklers: Vec<Tickler>,
    ) -> Result<Reply> {
        let committed = transaction.commit(self.via, action, &mut ticklers)?;
        Ok(self.conclude(committed, outcome, ticklers))
    }

    pub(super) fn conclude(&self, committed: Committed, outcome: Outcome, ticklers: Vec<Tickler>) -> Reply {
        let reply =
            Reply { has_changed: committed.has_changed, ..Reply::new(&self.clock, outcome, ticklers) };
        if reply.has_changed && self.via != Via::Sync {
            background::start(self);
        }
        reply.with_notes(committed.notes).with_faults(committed.snapshot.faults)
    }

    /// Why a reading of `snapshot` may not be the whole truth.
    pub fn faults(&self, snapshot: &Snapshot) -> Vec<String> {
        let is_news = |path: &&Path| {
            Fingerprint::of(path).is_some_and(|state| !state.is_recorded_in(&snapshot.document))
        };
        let unimported = self.surroundings.node_database.as_deref().filter(is_news).map(|path| {
            format!(
                "The Node program's database may hold reminders that are not here. Run `tickler import {}`.",
                shell_path(path)
            )
        });
        let of_store = snapshot.faults.iter().chain(&snapshot.passage.notes).cloned();
        unimported
            .into_iter()
            .chain(of_store)
            .chain(self.config.faults())
            .chain(background::fault(self))
            .collect()
    }
}
