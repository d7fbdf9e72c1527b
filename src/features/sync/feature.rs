//! What sync registers with the core.

use super::deletions::Reader;
use super::{SyncConfig, config, deletions, status};
use crate::commands::{CheckReport, Context, Feature};
use crate::config::TableReader;
use crate::model::{Tickler, TicklerId};
use crate::store::Snapshot;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

pub struct Syncing;

impl Feature for Syncing {
    fn config_tables(&self) -> &'static [TableReader] {
        &[config::READER]
    }

    fn warnings(&self, context: &Context, _snapshot: &Snapshot) -> Vec<Warning> {
        Vec::from_iter(match SyncConfig::of(&context.config) {
            Some(Ok(_)) => status::warning(&context.store, &context.clock),
            Some(Err(error)) => Some(Warning::new(format!("{error}. Nothing is synced."))),
            None => None,
        })
    }

    fn check_report(&self, context: &Context, _snapshot: &Snapshot, is_paged: bool) -> CheckReport {
        let unread = deletions::unread(context, Reader::Check, is_paged);
        CheckReport {
            notices: unread.notices().collect(),
            warnings: Vec::new(),
            acknowledge: Some(Box::new(move |store| {
                deletions::mark_read(store, Reader::Check, &unread.named)
            })),
        }
    }

    fn forget(&self, context: &Context, _deleted: &[Tickler], ids: &[TicklerId]) -> Option<Notice> {
        deletions::forget(&context.store, ids);
        SyncConfig::of(&context.config).map(|_| {
            Notice::new(
                "The next sync removes the text from the shared list and from this machine's copy.",
            )
        })
    }
}
