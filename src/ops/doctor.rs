//! `doctor`: looks for every way that a reminder could be failing to arrive.

use std::fs;

use jiff::SignedDuration;

use super::deliver::{self, Ledger, is_late};
use super::{Context, Outcome, Reply, conditions};
use crate::channels::Routes;
use crate::model::tickler::{self, Tickler};
use crate::store::Snapshot;
use crate::support::error::Result;
use crate::support::text::quote;

/// Longer than any pause between two runs from cron that is worth having.
const LATE: SignedDuration = SignedDuration::from_mins(20);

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
    let (routes, all) = (report.examine_config(context), snapshot.document.ticklers);
    report.problems.extend(conditions::faults(context, &all));
    report.problems.extend(all.iter().find_map(|tickler| conditions::untested_note(context, tickler)));
    report.problems.extend(deliver::obstacles(context, &routes, &all));
    let unsent = report.examine_pushes(context, all, &routes);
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

    fn examine_config(&mut self, context: &Context) -> Routes {
        let (config, routes) = (&context.config, Routes::of(&context.config));
        self.find("Config", format!("{} ({} channel(s))", config.path.display(), routes.channels().count()));
        self.problems.extend(config.faults());
        for (channel, route) in routes.senders() {
            let state = self.or_problem(route).map_or("cannot send", |_| "configured");
            self.find("Channel", format!("{channel}, {state}"));
        }
        routes
    }

    /// Returns the pushed ticklers that should have been sent.
    fn examine_pushes(
        &mut self,
        context: &Context,
        mut ticklers: Vec<Tickler>,
        routes: &Routes,
    ) -> Vec<Tickler> {
        let (clock, log) = (&context.clock, Ledger::load(&context.store));
        self.problems
            .extend(routes.usable().filter_map(|route| log.deafness.get(&route.inbox_key()?).cloned()));
        ticklers.retain(|tickler| tickler.is_pending() && tickler.notify.is_push());
        tickler::sort(&mut ticklers);
        ticklers.retain(|tickler| {
            let (channel, failure) = (&tickler.notify, log.failures.get(&tickler.fire_key()));
            let name = format!("{} ({}) for {channel}", quote(&tickler.title), tickler.id);
            let is_configured = routes.get(channel).is_some();
            let is_unsent =
                (is_late(tickler, context, LATE) && !log.has_handed(tickler)) || failure.is_some();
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
            } else if context.config.readable().is_ok()
                && !is_configured
                && !channel.is_built_in()
                && !tickler.is_spent()
            {
                self.problems.push(format!(
                    "{name} will reach nobody unless it has a poller: the config has no such channel."
                ));
            }
            is_unsent
        });
        ticklers
    }
}
