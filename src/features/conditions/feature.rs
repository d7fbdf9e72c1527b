//! What conditions register with the core.

use super::{config, state};
use crate::commands::{Context, Feature, Proposal};
use crate::config::TableReader;
use crate::features::conditions::state::conditions_untested_notice;
use crate::model::Tickler;
use crate::util::error::Result;
use crate::util::notice::Notice;

pub struct Conditions;

impl Feature for Conditions {
    fn config_tables(&self) -> &'static [TableReader] {
        &[config::READER]
    }

    fn review(&self, context: &Context, change: Proposal) -> Result<Option<Notice>> {
        let is_new = change.names_channel
            || change.before.and_then(Tickler::open_wait) != change.after.open_wait();
        let is_untested =
            is_new && state::is_untested(&context.store, change.after, &context.clock);
        Ok(is_untested.then(|| conditions_untested_notice(change.after.label())))
    }
}
