//! `doctor`: looks for every way that a reminder could be failing to arrive.

use std::fs;

use super::{Context, Outcome, Reply};
use crate::model::tickler::{self, Tickler};
use crate::settings::Config;
use crate::store::{SendLog, Snapshot};
use crate::support::error::Result;
use crate::support::text::quote;

#[derive(Default)]
struct Report {
    findings: Vec<(&'static str, String)>,
    problems: Vec<String>,
}

pub fn doctor(context: &Context) -> Result<Reply> {
    let clock = &context.clock;
    let mut report = Report::default();
    report.find("Version", env!("CARGO_PKG_VERSION"));
    report.find("Time", clock.local.show(clock.now));
    report.find("Zone rules", clock.zones.source());
    let snapshot = report.examine_store(context);
    let config = report.examine_config(context);
    let unsent = report.examine_pushes(context, snapshot.document.ticklers, config.as_ref());
    let outcome = Outcome::Examined { findings: report.findings };
    Ok(Reply::new(clock, outcome, unsent).with_notes(report.problems))
}

impl Report {
    fn find(&mut self, label: &'static str, finding: impl Into<String>) {
        self.findings.push((label, finding.into()));
    }

    fn or_problem<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.problems.push(error.to_string())).ok()
    }

    fn examine_store(&mut self, context: &Context) -> Snapshot {
        let Context { store, clock, .. } = context;
        for (label, path) in
            [("Store", store.path()), ("Archive", &store.archive_path()), ("Backup", &store.backup_path())]
        {
            let size = fs::metadata(path).map_or("none".to_owned(), |file| format!("{} bytes", file.len()));
            self.find(label, format!("{} ({size})", path.display()));
        }
        self.or_problem(store.check_writable());
        let Some(snapshot) = self.or_problem(store.read_with_history(clock, |_| true)) else {
            return Snapshot::default();
        };
        let all = &snapshot.document.ticklers;
        let count =
            |applies: &dyn Fn(&Tickler) -> bool| all.iter().filter(|tickler| applies(tickler)).count();
        let counts = format!(
            "{} pending ({} overdue, {} nag-exhausted), {} done, {} unusable",
            count(&Tickler::is_pending),
            count(&|tickler| tickler.is_overdue(clock.now)),
            count(&|tickler| tickler.is_pending() && tickler.is_exhausted()),
            count(&|tickler| !tickler.is_pending()),
            snapshot.document.unusable.len(),
        );
        self.find("Ticklers", counts);
        self.problems.extend(context.faults(&snapshot));
        snapshot
    }

    fn examine_config(&mut self, context: &Context) -> Option<Config> {
        let config = self.or_problem(Config::load(context.store.path()))?;
        self.find("Config", format!("{} ({} channel(s))", config.path.display(), config.channels.len()));
        for (channel, destination) in config.senders() {
            let state = self.or_problem(destination).map_or("cannot send", |_| "configured");
            self.find("Channel", format!("{channel}, {state}"));
        }
        Some(config)
    }

    /// Returns the pushed ticklers that should have been sent.
    fn examine_pushes(
        &mut self,
        context: &Context,
        mut ticklers: Vec<Tickler>,
        config: Option<&Config>,
    ) -> Vec<Tickler> {
        let (clock, log) = (&context.clock, SendLog::load(&context.store));
        ticklers.retain(|tickler| tickler.is_pending() && tickler.notify.is_push());
        tickler::sort(&mut ticklers);
        ticklers.retain(|tickler| {
            let (channel, failure) = (&tickler.notify, log.failure_of(tickler));
            let name = format!("{} ({}) for {channel}", quote(&tickler.title), tickler.id);
            let is_configured = config.is_some_and(|config| config.channels.contains_key(channel));
            let is_unsent = tickler.is_stranded(clock) || failure.is_some();
            if is_unsent {
                let cause = match (failure, log.wait_for(channel, clock.now)) {
                    (Some(failure), _) => {
                        format!("Its last error, on {}: {}", clock.local.show(failure.at), failure.error)
                    }
                    (None, Some(until)) => {
                        format!("The service asked for a pause until {}", clock.local.show(until))
                    }
                    (None, None) if is_configured => {
                        "No send of it was tried; see that `tickler deliver` runs".to_owned()
                    }
                    (None, None) => {
                        "The channel is not configured; configure it, or see that its poller runs".to_owned()
                    }
                };
                self.problems.push(format!(
                    "{name} is unsent, and was due {}. {cause}.",
                    clock.local.show(tickler.due)
                ));
            } else if tickler.stalls_its_series() {
                self.problems
                    .push(format!("{name} was sent, and its series goes no further until it is completed."));
            } else if config.is_some() && !is_configured && !channel.is_built_in() && !tickler.is_spent() {
                self.problems.push(format!(
                    "{name} will reach nobody unless it has a poller: the config has no such channel."
                ));
            }
            is_unsent
        });
        ticklers
    }
}
