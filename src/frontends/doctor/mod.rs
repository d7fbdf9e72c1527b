//! `doctor`: looks for every way in which a reminder could be failing to arrive.

mod findings;

use std::cell::Cell;
use std::path::Path;

use jiff::SignedDuration;

use self::findings::Finding;
use crate::commands::{Context, Filter, missed_notice, missed_series, other_stores};
use crate::features::conditions::state::conditions_untested_notice;
use crate::features::delivery::{self, DeliveryState, Routes, access};
use crate::features::desktop;
use crate::features::runs::RunChannels;
use crate::features::runs::approval::nothing_starts_runs_notice;
use crate::features::runs::health::{RunChannelState, channel_states};
use crate::features::runs::listing::{late_runs, waiting_reports};
use crate::features::runs::report::report_line;
use crate::frontends::doctor::findings::Examined;
use crate::frontends::setup;
use crate::frontends::setup::run_arguments::agent_with_inherited_rules;
use crate::model::{self, Channel, Tickler, Via};
use crate::render::Reply;
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::store::presence::{self, Role};
use crate::util::env::text_variable;
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::process::find_program;
use crate::util::text::quote;
use crate::util::warning::Warning;

/// This is longer than any useful interval between two runs from cron.
const LATE: SignedDuration = SignedDuration::from_mins(20);

/// Examines the store, the config and delivery. The reply's ticklers are those that should have
/// been sent.
pub fn doctor(context: &Context) -> Reply<Examined> {
    let clock = &context.clock;
    let mut examination = Examination {
        context,
        routes: Routes::new(&context.config),
        state: DeliveryState::load(&context.store),
        can_write: true,
        findings: vec![
            Finding::new("Version", env!("CARGO_PKG_VERSION").to_owned()),
            Finding::new("Time", clock.local.show(clock.now)),
            Finding::new("Zone rules", clock.zones.source()),
        ],
        warnings: Vec::new(),
    };
    let ticklers = examination.store().document.ticklers;
    examination.config();
    examination.conditions(&ticklers);
    examination.report(delivery::config_warnings(
        context,
        &examination.routes,
        &ticklers,
    ));
    examination.service();
    examination.inboxes();
    examination.runs(&ticklers);
    let unsent = examination.pushes(ticklers);
    Reply::new(&context.clock, Examined(examination.findings), unsent)
        .with_notices(examination.warnings)
}

pub fn forget_archive(context: &Context) -> Result<()> {
    let mut transaction = context.begin()?;
    transaction.forget_archive();
    transaction.commit(Via::Tickler, Operation::Fire).map(drop)
}

struct Examination<'a> {
    context: &'a Context,
    routes: Routes,
    state: DeliveryState,
    can_write: bool,
    findings: Vec<Finding>,
    warnings: Vec<Notice>,
}

impl Examination<'_> {
    fn report(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        self.warnings.extend(warnings.into_iter().map(Notice::from));
    }

    fn store(&mut self) -> Snapshot {
        let Context { store, clock, .. } = self.context;
        self.findings.extend([
            Finding::file("Store", store.path()),
            Finding::file("Archive", &store.archive_path()),
            Finding::file("Backup", &store.backup_path()),
        ]);
        let unwritable = store.check_writable().err().map(Warning::from);
        self.can_write = unwritable.is_none();
        self.report(unwritable);
        // Of the archive, only the last day's ticklers are held.
        let is_recent =
            |tickler: &Tickler| clock.since(tickler.finished_at()) < SignedDuration::from_hours(24);
        let older = Cell::new(0);
        let is_held = |tickler: &Tickler| {
            let is_held = is_recent(tickler) || tickler.is_pending();
            older.update(|count| count + usize::from(!is_held));
            is_held
        };
        let snapshot = match store.read_with_archive(clock, is_held) {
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
        let overdue = pending
            .iter()
            .filter(|tickler| tickler.is_overdue(clock.now))
            .count();
        let exhausted = pending
            .iter()
            .filter(|tickler| tickler.is_exhausted())
            .count();
        self.findings.push(Finding::new(
            "Ticklers",
            format!(
                "{} pending ({overdue} overdue, {exhausted} nag-exhausted), {} done, {} unusable",
                pending.len(),
                finished.len() + older.get(),
                snapshot.document.unusable.len()
            ),
        ));
        self.report(self.context.warnings(&snapshot));
        self.report(store.bin().ticklers(&[], clock).err().map(Warning::from));
        self.report(other_stores::warnings(self.context));
        let never_sent = snapshot.ticklers().iter().filter(|tickler| {
            !tickler.channel().is_agent() && tickler.timing.expires.is_none() && is_recent(tickler)
        });
        self.warnings.extend(
            missed_series(never_sent, &Filter::default())
                .iter()
                .filter_map(|series| missed_notice(series, clock)),
        );
        snapshot
    }

    fn config(&mut self) {
        let config = &self.context.config;
        self.findings.push(Finding::new(
            "Config",
            format!(
                "{} ({} channel(s))",
                config.path.display(),
                config.channels.len()
            ),
        ));
        for channel in config
            .channels
            .keys()
            .filter(|channel| config.run_channel(channel).is_none())
        {
            let state = if matches!(self.routes.get(channel), Some(Err(_))) {
                "cannot send".to_owned()
            } else if let Some(limit) = self.daily_limit(channel) {
                format!(
                    "configured; {} of its {limit} messages today",
                    self.state.count(channel).today(self.context.clock.now)
                )
            } else {
                "configured".to_owned()
            };
            self.findings
                .push(Finding::new("Channel", format!("{channel}, {state}")));
        }
        self.report(config.warnings());
        self.report(self.routes.mistakes());
    }

    fn daily_limit(&self, channel: &Channel) -> Option<u32> {
        self.routes
            .get(channel)?
            .as_ref()
            .ok()?
            .service
            .daily_limit()
    }

    fn conditions(&mut self, ticklers: &[Tickler]) {
        let Context { store, clock, .. } = self.context;
        self.report(crate::features::conditions::state::warnings(
            store, ticklers, clock,
        ));
        let untested = ticklers
            .iter()
            .find(|tickler| crate::features::conditions::state::is_untested(store, tickler, clock));
        self.warnings
            .extend(untested.map(|tickler| conditions_untested_notice(tickler.label())));
    }

    fn runs(&mut self, ticklers: &[Tickler]) {
        let context = self.context;
        for (channel, config) in context.config.run_channels() {
            self.report(agent_with_inherited_rules(&config.argv).map(|agent| {
                Warning::new(format!(
                    "A run on {channel} may do whatever your own settings of {agent} allow, with \
                     nobody watching. `tickler setup run {agent}` fixes the argv of run:{agent}."
                ))
            }));
            let program = &config.argv[0];
            let path = config
                .path
                .clone()
                .or_else(|| text_variable("PATH"))
                .unwrap_or_default();
            if find_program(program, &path).is_none() {
                self.report([Warning::new(format!(
            "Every run on {channel} will fail: there is no program {}. Give its full path in argv.",
            quote(program)
        ))]);
            }
        }
        let states = channel_states(context);
        let has_work = |state: &RunChannelState| {
            ticklers
                .iter()
                .any(|tickler| tickler.is_pending() && *tickler.channel() == state.channel)
        };
        if states
            .iter()
            .any(|state| !state.has_starter && has_work(state))
        {
            self.warnings.push(nothing_starts_runs_notice());
        }
        self.findings.extend(
            states
                .iter()
                .map(|state| Finding::new("Channel", state.summary(&context.clock))),
        );
        self.report(late_runs(context, ticklers));
        let unreported = waiting_reports(context)
            .into_iter()
            .filter(|run| run.outcome().is_failure());
        self.report(unreported.map(|run| Warning::new(report_line(&run, &context.clock))));
    }

    fn service(&mut self) {
        let store = &self.context.store;
        let is_running = presence::exists(store, Role::Delivery);
        let state = match setup::installed_service() {
            _ if is_running => "running".to_owned(),
            Some(file) => format!(
                "set up in {}, but not running for this store",
                file.display()
            ),
            None => "not set up".to_owned(),
        };
        self.findings.push(Finding::new("Service", state));
        let desktop = if desktop::may_ring(&self.context.config) {
            "notifications are on"
        } else {
            "there is none, or notifications are off"
        };
        self.findings
            .push(Finding::new("Desktop", desktop.to_owned()));
        self.report(access::denials(store));
        // A service that may not read the store cannot leave a note beside it either.
        let may_be_denied =
            cfg!(target_os = "macos") && !is_running && setup::installed_service().is_some();
        self.report(access::permission_for(store.path()).filter(|_| may_be_denied).map(|permission| {
            Warning::new(format!("The service is not running, and the store is in a guarded directory. Give tickler access to {permission}."))
        }));
    }

    fn inboxes(&mut self) {
        let errors: Vec<String> = self
            .routes
            .usable()
            .filter_map(|(_, route)| self.state.inbox_errors.get(&route.inbox_key()?).cloned())
            .collect();
        self.report(errors.into_iter().map(Warning::new));
    }

    /// Examines the pushed ticklers, and returns those that should have been sent.
    fn pushes(&mut self, mut ticklers: Vec<Tickler>) -> Vec<Tickler> {
        ticklers.retain(|tickler| tickler.is_pending() && !tickler.channel().is_agent());
        model::sort(&mut ticklers);
        let mut unsent = Vec::new();
        for tickler in ticklers {
            let label = tickler.label();
            let channel = tickler.channel().clone();
            if let Some(reason) = self
                .why_unsent(&tickler)
                .filter(|_| self.context.config.run_channel(&channel).is_none())
            {
                let due = tickler.due().show(&self.context.clock.local);
                self.report([Warning::new(format!(
                    "{} for {channel} is unsent, and was due {due}. {reason}.",
                    label.in_full()
                ))]);
                unsent.push(tickler);
            } else if self.will_reach_nobody(&tickler) {
                self.report([Warning::new(format!(
            "{} for {channel} will reach nobody unless it has a poller: the config has no such \
             channel.",
            label.in_full()
        ))]);
            }
        }
        unsent
    }

    /// Returns `None` unless the tickler should have been sent by now.
    fn why_unsent(&self, tickler: &Tickler) -> Option<String> {
        let clock = &self.context.clock;
        if let Some(failure) = self.state.failures.get(&tickler.fire_key()) {
            return Some(format!(
                "Its last error, on {}: {}",
                clock.local.show(failure.at),
                failure.error
            ));
        }
        let is_slowed_down = tickler.is_repeating_nag()
            && !self
                .state
                .count(tickler.channel())
                .has_room_for_upkeep(self.daily_limit(tickler.channel()), clock.now);
        if !tickler.is_unsent_for(LATE, clock) || self.state.is_scheduled(tickler) || is_slowed_down
        {
            return None;
        }
        Some(
            match self.state.paused_until(tickler.channel(), clock.now) {
                Some(until) => format!(
                    "The service asked for a pause until {}",
                    clock.local.show(until)
                ),
                None if !self.can_write => {
                    "No send can be recorded, since the store cannot be written".into()
                }
                None if self.routes.get(tickler.channel()).is_some() => {
                    "No send of it was tried; see that `tickler deliver` runs".into()
                }
                None if self.routes.knows(tickler.channel()) => "Another machine sends to that \
                                                            channel; see that `tickler deliver` \
                                                            runs there, and that both sync"
                    .into(),
                None => "The channel is not configured; configure it, or see that its poller runs"
                    .into(),
            },
        )
    }

    fn will_reach_nobody(&self, tickler: &Tickler) -> bool {
        let is_unknown = self
            .context
            .config
            .readable()
            .is_ok_and(|config| !config.channels.contains_key(tickler.channel()));
        is_unknown && !tickler.channel().is_built_in() && !tickler.has_had_last_fire()
    }
}
