//! `doctor`: looks for every way in which a reminder could be failing to arrive.

use std::fs;
use std::path::Path;

use jiff::SignedDuration;

use crate::commands::{
    Context, Finding, Reply, ReplyKind, RunChannelState, TicklerCounts, late_runs, waiting_reports,
};
use crate::delivery::{self, DeliveryState, Routes};
use crate::fault::{Fault, UnsentReason};
use crate::model::{self, Channel, Tickler};
use crate::notice::Notice;
use crate::settings::environment::text_variable;
use crate::store::{Snapshot, condition_state, runs};
use crate::support::process::find_program;

/// This is longer than any useful interval between two runs from cron.
const LATE: SignedDuration = SignedDuration::from_mins(20);

/// A channel's last failure is looked for among this many runs.
const RUNS_SEARCHED: usize = 200;

/// Examines the store, the config and delivery. The reply's ticklers are those that should have
/// been sent.
pub fn doctor(context: &Context) -> Reply {
    let mut examination = Examination {
        context,
        routes: Routes::new(&context.config),
        state: DeliveryState::load(&context.store),
        findings: Vec::new(),
        problems: Vec::new(),
    };
    let ticklers = examination.store().document.ticklers;
    examination.config();
    examination.conditions(&ticklers);
    examination.report(delivery::obstacles(context, &examination.routes, &ticklers));
    examination.inboxes();
    examination.runs(&ticklers);
    let unsent = examination.pushes(ticklers);
    Reply::new(
        &context.clock,
        ReplyKind::Examined(examination.findings),
        unsent,
    )
    .with_notices(examination.problems)
}

/// Says how each `run:` channel of this machine is doing.
pub fn run_channels(context: &Context) -> Vec<RunChannelState> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let state = |channel: &Channel| {
        let recent = runs::history(store, None, RUNS_SEARCHED, clock.now);
        RunChannelState {
            channel: channel.clone(),
            report: config.report_channel(channel),
            has_starter: runs::has_starter(store, clock.now),
            last_failure: recent
                .into_iter()
                .find(|run| run.channel == *channel && run.outcome.is_failure())
                .map(Box::new),
        }
    };
    config
        .run_channels()
        .map(|(channel, _)| state(channel))
        .collect()
}

struct Examination<'a> {
    context: &'a Context,
    routes: Routes,
    state: DeliveryState,
    findings: Vec<Finding>,
    problems: Vec<Notice>,
}

impl Examination<'_> {
    fn report(&mut self, faults: impl IntoIterator<Item = Fault>) {
        self.problems
            .extend(faults.into_iter().map(Notice::Problem));
    }

    fn store(&mut self) -> Snapshot {
        let Context { store, clock, .. } = self.context;
        let file = |finding: fn(_, _) -> Finding, path: &Path| {
            finding(
                path.to_owned(),
                fs::metadata(path).ok().map(|metadata| metadata.len()),
            )
        };
        self.findings.extend([
            file(Finding::Store, store.path()),
            file(Finding::Archive, &store.archive_path()),
            file(Finding::Backup, &store.backup_path()),
        ]);
        self.report(store.check_writable().err().map(Fault::from));
        let snapshot = match store.read_with_archive(clock, |_| true) {
            Ok(snapshot) => snapshot,
            Err(error) => {
                self.report([error.into()]);
                return Snapshot::default();
            }
        };
        let (pending, finished): (Vec<&Tickler>, Vec<&Tickler>) = snapshot
            .ticklers()
            .iter()
            .partition(|tickler| tickler.is_pending());
        self.findings.push(Finding::Ticklers(TicklerCounts {
            pending: pending.len(),
            overdue: pending
                .iter()
                .filter(|tickler| tickler.is_overdue(clock.now))
                .count(),
            exhausted: pending
                .iter()
                .filter(|tickler| tickler.is_exhausted())
                .count(),
            finished: finished.len(),
            unusable: snapshot.document.unusable.len(),
        }));
        self.report(self.context.faults(&snapshot));
        snapshot
    }

    fn config(&mut self) {
        let config = &self.context.config;
        self.findings.push(Finding::Config {
            path: config.path.clone(),
            channels: config.channels.len(),
        });
        for channel in config
            .channels
            .keys()
            .filter(|channel| config.run_channel(channel).is_none())
        {
            let can_send = !matches!(self.routes.get(channel), Some(Err(_)));
            self.findings.push(Finding::Channel {
                channel: channel.clone(),
                can_send,
            });
        }
        self.report(config.faults());
        self.report(self.routes.mistakes());
    }

    fn conditions(&mut self, ticklers: &[Tickler]) {
        let Context { store, clock, .. } = self.context;
        self.report(condition_state::faults(store, ticklers, clock));
        let untested = ticklers
            .iter()
            .find(|tickler| condition_state::is_untested(store, tickler, clock));
        self.problems
            .extend(untested.map(|tickler| Notice::ConditionsUntested(tickler.label())));
    }

    fn runs(&mut self, ticklers: &[Tickler]) {
        let context = self.context;
        for (channel, config) in context.config.run_channels() {
            let program = &config.argv[0];
            let path = config
                .path
                .clone()
                .or_else(|| text_variable("PATH"))
                .unwrap_or_default();
            if find_program(program, &path).is_none() {
                self.report([Fault::RunProgramMissing {
                    channel: channel.clone(),
                    program: program.clone(),
                }]);
            }
        }
        let states = run_channels(context);
        let has_work = |state: &RunChannelState| {
            ticklers
                .iter()
                .any(|tickler| tickler.is_pending() && tickler.channel == state.channel)
        };
        if states
            .iter()
            .any(|state| !state.has_starter && has_work(state))
        {
            self.problems.push(Notice::NothingStartsRuns);
        }
        self.findings
            .extend(states.into_iter().map(Finding::RunChannel));
        self.report(late_runs(context, ticklers));
        let unreported = waiting_reports(context)
            .into_iter()
            .filter(|run| run.outcome.is_failure());
        self.report(unreported.map(|run| Fault::RunFailed(Box::new(run))));
    }

    fn inboxes(&mut self) {
        let errors: Vec<String> = self
            .routes
            .usable()
            .filter_map(|(_, route)| self.state.inbox_errors.get(&route.inbox_key()?).cloned())
            .collect();
        self.report(errors.into_iter().map(Fault::InboxUnreadable));
    }

    /// Examines the pushed ticklers, and returns those that should have been sent.
    fn pushes(&mut self, mut ticklers: Vec<Tickler>) -> Vec<Tickler> {
        ticklers.retain(|tickler| tickler.is_pending() && tickler.channel.is_push());
        model::sort(&mut ticklers);
        let mut unsent = Vec::new();
        for tickler in ticklers {
            let label = tickler.label();
            let channel = tickler.channel.clone();
            if let Some(reason) = self
                .why_unsent(&tickler)
                .filter(|_| self.context.config.run_channel(&channel).is_none())
            {
                self.report([Fault::Unsent {
                    tickler: label,
                    channel,
                    due: tickler.due(),
                    reason,
                }]);
                unsent.push(tickler);
            } else if tickler.stalls_its_series() {
                self.report([Fault::SeriesStalled {
                    tickler: label,
                    channel,
                }]);
            } else if self.will_reach_nobody(&tickler) {
                self.report([Fault::ChannelUnknown {
                    tickler: label,
                    channel,
                }]);
            }
        }
        unsent
    }

    /// Returns `None` unless the tickler should have been sent by now.
    fn why_unsent(&self, tickler: &Tickler) -> Option<UnsentReason> {
        let clock = &self.context.clock;
        if let Some(failure) = self.state.failures.get(&tickler.fire_key()) {
            return Some(UnsentReason::Failed {
                at: failure.at,
                cause: failure.error.clone(),
            });
        }
        if !tickler.is_unsent_for(LATE, clock) || self.state.is_scheduled(tickler) {
            return None;
        }
        Some(match self.state.paused_until(&tickler.channel, clock.now) {
            Some(until) => UnsentReason::PausedUntil(until),
            None if self.routes.get(&tickler.channel).is_some() => UnsentReason::NeverTried,
            None if self.routes.knows(&tickler.channel) => UnsentReason::Elsewhere,
            None => UnsentReason::NotConfigured,
        })
    }

    fn will_reach_nobody(&self, tickler: &Tickler) -> bool {
        let is_unknown = self
            .context
            .config
            .readable()
            .is_ok_and(|config| !config.channels.contains_key(&tickler.channel));
        is_unknown && !tickler.channel.is_built_in() && !tickler.has_had_last_fire()
    }
}
