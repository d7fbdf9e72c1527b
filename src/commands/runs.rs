//! `runs`, and what checks and conversations are told of runs.

use jiff::SignedDuration;

use super::{Context, Reply, ReplyKind};
use crate::error::Result;
use crate::fault::Fault;
use crate::model::{Run, Tickler};
use crate::notice::Notice;
use crate::settings::channels::ChannelConfig;
use crate::store::{Target, jobs, runs};

/// This is longer than any useful interval between two passes from cron.
const LATE: SignedDuration = SignedDuration::from_mins(20);
/// A report that its channel has not taken for this long is shown by a check instead.
const REPORT_IS_STUCK: SignedDuration = SignedDuration::from_hours(1);
/// How many runs a lookup of one tickler shows.
pub(super) const RUNS_IN_A_LOOKUP: usize = 3;

/// Returns the runs that are on record, the newest first. With a `target`, it returns only those of
/// that tickler and its series.
pub fn list_runs(context: &Context, target: Option<&str>) -> Result<Reply> {
    let Context { store, clock, .. } = context;
    let snapshot = store.read(clock)?;
    let found = target
        .map(|target| store.find(&snapshot, Target::IdOrName(target), clock))
        .transpose()?;
    let job = found.as_ref().map(Tickler::job);
    let runs = runs::history(store, job.as_deref(), usize::MAX, clock.now);
    let reply = Reply::new(
        clock,
        ReplyKind::Runs {
            in_full: job.is_some(),
        },
        Vec::new(),
    );
    Ok(Reply {
        total: runs.len(),
        runs,
        ..reply
    }
    .with_faults(unapproved_runs(context, snapshot.ticklers())))
}

/// Names the ticklers that this machine would run, but will not.
pub fn unapproved_runs(context: &Context, all: &[Tickler]) -> Vec<Fault> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    if config.run_channels().next().is_none() {
        return Vec::new();
    }
    let ours = all
        .iter()
        .filter(|tickler| tickler.is_pending() && config.run_channel(&tickler.channel).is_some());
    let unapproved = ours.filter(|tickler| !jobs::is_approved(store, tickler, clock));
    unapproved
        .map(|tickler| Fault::RunNotApproved {
            tickler: tickler.label(),
            channel: tickler.channel.clone(),
        })
        .collect()
}

/// Names the runs that should have started long ago, or whose process has died with nothing there
/// to notice.
pub fn late_runs(context: &Context, all: &[Tickler]) -> Vec<Fault> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let is_elsewhere = |tickler: &Tickler| {
        matches!(
            config.channels.get(&tickler.channel),
            Some(Ok(ChannelConfig::Elsewhere))
        )
    };
    let mut late: Vec<&Tickler> = all
        .iter()
        .filter(|tickler| {
            tickler.channel.is_run() && tickler.is_unsent_for(LATE, clock) && !is_elsewhere(tickler)
        })
        .collect();
    if late.is_empty() {
        return Vec::new();
    }
    let open = runs::open(store);
    late.retain(|tickler| {
        let is_running = open
            .iter()
            .any(|open| open.is_alive && open.run.job == tickler.job());
        let retry_at = runs::last_attempt(store, tickler, clock.now).and_then(|run| run.retry_at);
        !is_running && retry_at.is_none_or(|at| clock.since(at) >= LATE)
    });
    late.into_iter()
        .map(|tickler| Fault::RunIsLate {
            tickler: tickler.label(),
            due: tickler.due(),
        })
        .collect()
}

/// Returns the runs whose report waits for a check: it has no channel, or is stuck there.
pub fn waiting_reports(context: &Context) -> Vec<Run> {
    let is_for_a_check = |run: &Run| {
        let is_stuck = run
            .ended_at
            .is_some_and(|at| context.clock.since(at) >= REPORT_IS_STUCK);
        run.is_settled
            && run.needs_report()
            && (is_stuck || context.config.report_channel(&run.channel).is_none())
    };
    runs::open(&context.store)
        .into_iter()
        .map(|open| open.run)
        .filter(is_for_a_check)
        .collect()
}

impl Reply {
    /// Adds the reports of runs. A failure is a fault, so that cron cannot miss it.
    pub fn with_reports(mut self, reports: impl IntoIterator<Item = Run>) -> Self {
        for run in reports.into_iter().map(Box::new) {
            if run.outcome.is_failure() {
                self.faults.insert(0, Fault::RunFailed(run));
            } else {
                self.notices.insert(0, Notice::RunResult(run));
            }
        }
        self
    }

    /// Closes the runs that this reply reports. If that fails, they are reported again.
    pub(super) fn close_reported_runs(&self, context: &Context) {
        let results = self.notices.iter().filter_map(|notice| match notice {
            Notice::RunResult(run) => Some(run),
            _ => None,
        });
        let failures = self.faults.iter().filter_map(|fault| match fault {
            Fault::RunFailed(run) => Some(run),
            _ => None,
        });
        for run in results.chain(failures) {
            let _ = runs::close(&context.store, run);
        }
    }
}
