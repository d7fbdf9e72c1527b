//! What conditions register with the core.

use super::memo::Memo;
use super::{config, state};
use crate::commands::{Context, Feature, Proposal};
use crate::config::TableReader;
use crate::features::conditions::state::conditions_untested_notice;
use crate::model::{Condition, Tickler, TicklerId};
use crate::util::error::Result;
use crate::util::notice::Notice;

pub struct Conditions;

impl Feature for Conditions {
    fn config_tables(&self) -> &'static [TableReader] {
        &[config::READER]
    }

    fn forget(&self, context: &Context, deleted: &[Tickler], _ids: &[TicklerId]) -> Option<Notice> {
        for tickler in deleted {
            Memo::of_wait(tickler, &context.store).remove();
            if let Some(condition) = tickler.delivery.precondition() {
                Memo::of_precondition(tickler, condition, &context.store).remove();
            }
        }
        None
    }

    fn review(&self, context: &Context, change: Proposal) -> Result<Option<Notice>> {
        let is_new = change.names_channel
            || change.before.and_then(Tickler::open_wait) != change.after.open_wait();
        let is_new_condition = change
            .before
            .and_then(Tickler::open_wait)
            .map(|wait| &wait.condition)
            != change.after.condition();
        let compares = matches!(
            change.after.condition(),
            Some(Condition::Review(_) | Condition::Release(_) | Condition::Configured { .. })
        );
        if is_new_condition && compares && change.after.open_wait().is_some() {
            Memo::of_wait(change.after, &context.store).begin(context.clock.now)?;
        }
        let is_untested =
            is_new && state::is_untested(&context.store, change.after, &context.clock);
        Ok(is_untested.then(|| conditions_untested_notice(change.after.label())))
    }
}
