//! What jobs register with the core.

use super::files::{self, JobFiles};
use super::stop::RunningJob;
use crate::commands::{Context, Feature};
use crate::model::{Tickler, TicklerId};
use crate::render::CommandResult;
use crate::store::ReadHook;
use crate::util::notice::Notice;

pub struct Jobs;

impl Feature for Jobs {
    fn read_hook(&self) -> Option<ReadHook> {
        Some(files::release_lost_jobs)
    }

    fn details(&self, context: &Context, tickler: &Tickler) -> Option<Box<dyn CommandResult>> {
        Some(Box::new(RunningJob::of(tickler, context)?))
    }

    fn forget(&self, context: &Context, deleted: &[Tickler], _ids: &[TicklerId]) -> Option<Notice> {
        for job in deleted
            .iter()
            .filter_map(|tickler| tickler.timing.wait.as_ref()?.job())
        {
            JobFiles::of(&context.store, job).output.remove();
        }
        None
    }
}
