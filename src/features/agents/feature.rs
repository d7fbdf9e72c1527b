//! What the support for agents' clients registers with the core.

use super::{config, kept_schedules, sessions};
use crate::commands::{Context, Feature};
use crate::config::TableReader;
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
        Vec::from_iter(context.config.table_warning(config::NAME))
    }

    fn forget(&self, context: &Context, _deleted: &[Tickler], ids: &[TicklerId]) -> Option<Notice> {
        kept_schedules::forget(&context.store, ids);
        sessions::forget(&context.store, ids);
        None
    }
}
