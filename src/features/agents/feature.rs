//! What the support for agents' clients registers with the core.

use super::config::{self, AgentsConfig};
use super::{kept_schedules, sessions};
use crate::commands::{Context, Feature};
use crate::config::{ConfigError, TableReader};
use crate::model::{Tickler, TicklerId};
use crate::store::Snapshot;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

pub struct Agents;

impl Feature for Agents {
    fn config_tables(&self) -> &'static [TableReader] {
        &[config::READER]
    }

    fn warnings(&self, context: &Context, _snapshot: &Snapshot) -> Vec<Warning> {
        let error = context
            .config
            .table::<AgentsConfig>(config::NAME)
            .and_then(Result::err);
        Vec::from_iter(error.cloned().map(ConfigError::into_table_ignored))
    }

    fn forget(&self, context: &Context, _deleted: &[Tickler], ids: &[TicklerId]) -> Option<Notice> {
        kept_schedules::forget(&context.store, ids);
        sessions::forget(&context.store, ids);
        None
    }
}
