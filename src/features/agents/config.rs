//! The `[agents]` table.

use serde::Deserialize;

use crate::config::values::Flag;
use crate::config::{Config, TableKind, TableReader};

pub(super) const NAME: &str = "agents";

pub(super) const READER: TableReader = TableReader {
    kind: TableKind::Top(NAME),
    help: &[("wake keep_schedules resume_after_limit", "true or false")],
    read: |table, _| Ok(Box::new(table.deserialize::<AgentsConfig>()?)),
};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct AgentsConfig {
    wake: Option<Flag>,
    keep_schedules: Option<Flag>,
    resume_after_limit: Flag,
}

impl AgentsConfig {
    /// Returns the table in `config`, or the defaults if it is missing or invalid.
    pub fn of(config: &Config) -> Self {
        config
            .table(NAME)
            .and_then(Result::ok)
            .copied()
            .unwrap_or_default()
    }

    /// Whether an idle conversation is woken when a tickler comes due.
    pub fn wakes(&self) -> bool {
        self.wake.is_none_or(|wake| wake.0)
    }

    /// Whether a conversation that a usage limit has stopped is woken at the reset.
    pub fn resumes_after_limit(&self) -> bool {
        self.resume_after_limit.0
    }

    /// Whether the one-offs in Claude Code's own scheduler are kept as ticklers.
    pub fn keeps_schedules(&self) -> bool {
        self.keep_schedules.is_none_or(|keep| keep.0)
    }
}
