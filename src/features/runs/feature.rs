//! What runs register with the core.

use super::{approval, config, confinement, listing, records, report};
use crate::commands::{CheckReport, Context, Feature, Proposal};
use crate::config::TableReader;
use crate::model::{Tickler, TicklerId};
use crate::render::CommandResult;
use crate::store::{Snapshot, Transaction};
use crate::util::digest::hash;
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

const REPORTS_ON_A_PAGE: usize = 2;

pub struct Runs;

impl Feature for Runs {
    fn config_tables(&self) -> &'static [TableReader] {
        &[config::READER]
    }

    fn warnings(&self, context: &Context, snapshot: &Snapshot) -> Vec<Warning> {
        listing::unapproved_runs(context, snapshot.ticklers())
    }

    fn check_report(&self, context: &Context, snapshot: &Snapshot, is_paged: bool) -> CheckReport {
        let mut runs = listing::waiting_reports(context);
        let left_out = if is_paged {
            runs.drain(REPORTS_ON_A_PAGE.min(runs.len())..).count()
        } else {
            0
        };
        let mut check = CheckReport::default();
        for run in runs.iter().rev() {
            let line = report::report_line(run, &context.clock);
            // A failure is a warning, which also goes to stderr, so that cron cannot miss it.
            if run.outcome().is_failure() || run.prevention().is_some() {
                check.warnings.push(Warning::new(line));
            } else {
                check.notices.push(Notice::new(line));
            }
        }
        check
            .warnings
            .extend(listing::late_runs(context, snapshot.ticklers()));
        check.notices.extend(listing::reports_waiting(left_out));
        check.notices.extend(listing::questions_notice(context));
        check.acknowledge = Some(Box::new(move |store| {
            for run in &runs {
                // A run that cannot be closed is reported again.
                let _ = records::mark_reported(store, run);
            }
        }));
        check
    }

    fn details(&self, context: &Context, tickler: &Tickler) -> Option<Box<dyn CommandResult>> {
        Some(Box::new(listing::RecentRuns::of(tickler, context)?))
    }

    fn ensure_may_schedule(&self, context: &Context, tickler: &Tickler) -> Result<()> {
        approval::ensure_may_schedule(context, tickler)
    }

    fn review(&self, context: &Context, change: Proposal) -> Result<Option<Notice>> {
        approval::approve(context, change)
    }

    fn before_commit(&self, context: &Context, transaction: &mut Transaction) -> Result<()> {
        confinement::confine(context, transaction)
    }

    fn forget(&self, context: &Context, _deleted: &[Tickler], ids: &[TicklerId]) -> Option<Notice> {
        for id in ids {
            records::forget(&context.store, &hash(id).into());
        }
        None
    }
}
