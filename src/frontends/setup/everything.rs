//! `tickler setup` and `tickler setup --remove`, which set up everything at once and take it all back.

use super::clients::Client;
use super::error::SetupError;
use super::program::Program;
use super::record::Record;
use super::service::{self, Manager};
use super::{Mode, Reporter, prompt};
use crate::commands::Context;
use crate::config::Settings;
use crate::features::desktop::{self, TestRing};
use crate::store::presence;
use crate::util::error::{Error, Field, Result};
use crate::util::text::count_of;

/// Whether `setup` asks before it acts.
#[derive(Clone, Copy, PartialEq)]
pub enum Consent {
    Ask,
    Given,
    /// The plan is shown, and nothing is done.
    DryRun,
}

/// Reports the failures of steps, and lets the other steps go on.
struct Failures<'a> {
    report: Reporter<'a>,
    count: usize,
}

impl Failures<'_> {
    fn check<T>(&mut self, name: &str, result: Result<T>) -> Option<T> {
        let report = |error: &Error| {
            for line in format!("{name}: {}", error.display_with(Field::flag)).lines() {
                (self.report)(line);
            }
            self.count += 1;
        };
        result.inspect_err(report).ok()
    }

    fn into_result(self) -> Result<()> {
        match self.count {
            0 => Ok(()),
            count => Err(SetupError::Incomplete(count).into()),
        }
    }
}

/// Sets up each client that is installed, and the service. Then it rings a test.
pub fn set_up(
    consent: Consent,
    settings: &Settings,
    context: &Context,
    report: Reporter,
) -> Result<()> {
    let program = Program::current(settings)?;
    let mut failures = Failures { report, count: 0 };
    let mut steps = Vec::new();
    let mut clients = Vec::new();
    for client in Client::ALL
        .into_iter()
        .filter(|client| client.is_installed())
    {
        match failures.check(client.name(), client.files_to_change(&program)) {
            Some(files) if files.is_empty() => {
                report(&format!("{} is set up already.", client.name()))
            }
            Some(files) => {
                steps.push(format!(
                    "add tickler to {}, in {}",
                    client.name(),
                    files.join(" and ")
                ));
                clients.push(client);
            }
            None => {}
        }
    }
    let manager = Manager::available();
    match manager {
        Some(manager) => steps.push(format!(
            "run `tickler deliver --watch` now and at each login, by {}",
            manager.file()?.display()
        )),
        None => report(
            "There is no systemd and no desktop here. To have reminders sent, let cron run `tickler deliver` each minute.",
        ),
    }
    if steps.is_empty() {
        report("There is nothing to set up.");
        return failures.into_result();
    }
    report("tickler setup would:");
    for step in &steps {
        report(&format!("  - {step}"));
    }
    report("`tickler setup --remove` takes all of it back.");
    if consent == Consent::DryRun
        || (consent == Consent::Ask && !prompt::agrees("Go ahead? [Y/n]", report))
    {
        report("Nothing was changed.");
        return failures.into_result();
    }

    for client in clients {
        failures.check(
            client.name(),
            client.set_up(Mode::default(), settings, report),
        );
    }
    let has_service = manager.is_some_and(|manager| {
        failures
            .check(
                "service",
                service::install(manager, false, settings, report),
            )
            .is_some()
    });
    match failures.check("desktop", desktop::ring_test(context, has_service)) {
        Some(TestRing::Rung) => report(
            "A test notification is on your desktop. Try: tickler add take a break in 1 minute",
        ),
        Some(TestRing::RungWithoutService) => report(
            "A test notification is on your desktop, but the service did not show it. If reminders do not ring, see `tickler doctor`.",
        ),
        Some(TestRing::NoDesktop) => {
            report("There is no desktop to ring on. To reach your phone, run `tickler setup ntfy`.")
        }
        None => {}
    }
    failures.into_result()
}

/// Takes back what any `setup` has written outside tickler's directory, and ends the processes that wait.
pub fn remove(dry_run: bool, context: &Context, report: Reporter) -> Result<()> {
    let mut failures = Failures { report, count: 0 };
    // The service comes first, or its manager would start it again.
    failures.check("service", service::remove(dry_run, report));
    for client in Client::ALL {
        if failures.check(client.name(), client.remove(dry_run, report)) == Some(true) && !dry_run {
            report(&format!(
                "Restart {} to end its tickler server.",
                client.name()
            ));
        }
        if client.has_plugin() {
            report(
                "The plugin was not installed by setup, and stays. To remove it: claude plugin uninstall tickler-mcp",
            );
        }
    }
    if !dry_run {
        failures.check("setup", Record::remove_leftovers());
        let ended = failures.check("setup", presence::dismiss(&context.store, None));
        if let Some(count) = ended.filter(|&count| count > 0) {
            report(&format!(
                "Ended {}.",
                count_of(count, "waiting [process|processes]")
            ));
        }
    }
    let pending = context
        .store
        .read(&context.clock)
        .map(|snapshot| snapshot.document.ticklers)
        .unwrap_or_default();
    for tickler in pending
        .iter()
        .filter(|tickler| tickler.open_wait().is_some_and(|wait| wait.job().is_some()))
    {
        report(&format!(
            "The job {} is yours, and goes on. To end it: tickler after --stop {}",
            tickler.label(),
            tickler.id.as_argument()
        ));
    }
    report(&format!(
        "Your reminders are still in {}.",
        context.store.path().display()
    ));
    failures.into_result()
}
