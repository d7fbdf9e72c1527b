//! The `[desktop]` table, and whether there is a desktop to ring on.

use serde::Deserialize;

use super::service::Service;
use crate::commands::{Context, Feature};
use crate::config::values::Flag;
use crate::config::{Config, TableKind, TableReader};
use crate::store::Snapshot;
use crate::util::env::variable;
use crate::util::warning::Warning;

const NAME: &str = "desktop";

/// The variable that keeps a test or a script away from the real desktop.
const OFF_VARIABLE: &str = "TICKLER_NO_DESKTOP";

#[derive(Default, Deserialize)]
#[serde(default)]
struct DesktopConfig {
    notify: Option<Flag>,
}

/// What desktop notifications register with the core.
pub struct Desktop;

impl Feature for Desktop {
    fn config_tables(&self) -> &'static [TableReader] {
        &[TableReader {
            kind: TableKind::Top(NAME),
            help: &[("notify", "true or false")],
            read: |table, _| Ok(Box::new(table.deserialize::<DesktopConfig>()?)),
        }]
    }

    fn warnings(&self, context: &Context, _snapshot: &Snapshot) -> Vec<Warning> {
        Vec::from_iter(context.config.table_warning(NAME))
    }
}

/// Whether notifications are turned on, and there may be a service to show them.
pub fn may_ring(config: &Config) -> bool {
    let notify = config
        .table::<DesktopConfig>(NAME)
        .and_then(|table| table.ok()?.notify);
    notify.is_none_or(|notify| notify.0) && variable(OFF_VARIABLE).is_none() && Service::may_exist()
}

/// Whether the person who started this process would see a notification.
pub fn is_in_sight(config: &Config) -> bool {
    may_ring(config) && super::is_graphical_session()
}
