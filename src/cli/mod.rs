//! The commands: each turns its flags into a request, and prints the reply.

mod arguments;
mod output;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::ops::{self, Check, Context, Edit, Filter, List, Snooze, Verdict};
use crate::store::Follower;
use crate::support::error::{Error, Result};
use crate::support::stdio;
use crate::{deliver, hook, mcp};
use arguments::{Cli, Command};
use output::Output;

/// Runs tickler with this process's arguments and environment, and returns its exit code.
pub fn run() -> ExitCode {
    let verdict = match Cli::try_parse() {
        Ok(cli) => dispatch(cli).unwrap_or_else(report),
        Err(usage) => {
            let _ = usage.print();
            // Claude Code takes a hook's exit 2 as an order to block the prompt.
            let is_hook = std::env::args_os().nth(1).is_some_and(|command| command == "hook");
            if usage.use_stderr() && !is_hook { Verdict::Error } else { Verdict::Success }
        }
    };
    ExitCode::from(verdict as u8)
}

fn report(error: Error) -> Verdict {
    match &error {
        Error::Input { field, problem } => stdio::warn(&format!("{}: {problem}", arguments::spelling(field))),
        other => stdio::warn(&other.to_string()),
    }
    if matches!(error, Error::NoSuchId(_)) { Verdict::Answer } else { Verdict::Error }
}

fn dispatch(Cli { command, json }: Cli) -> Result<Verdict> {
    let success = |()| Verdict::Success;
    let Some(command) = command else { return mcp::serve().map(success) };
    let context = Context::from_environment;
    let mut output = if json { Output::Json } else { Output::Table };
    let reply = match command {
        Command::Create { title, details } => {
            ops::create(&context()?, &details.into_details(Some(title))?, "cli")
        }
        Command::Check { notify_due: true, channel, scope, .. } => {
            output = Output::Poller;
            ops::poll(&context()?, &scope.into(), channel.as_deref())
        }
        Command::Check { no_mark_fired, scope, .. } => {
            let request = Check { filter: scope.into(), mark_fired: !no_mark_fired, page: None };
            ops::check(&context()?, &mut Follower::default(), &request)
        }
        Command::List { status, query, before, id, scope } => {
            if id.is_some() && !json {
                output = Output::Text;
            }
            let filter = Filter { status, query, before, ..scope.into() };
            ops::list(&context()?, &List { filter, id, ..List::default() })
        }
        Command::Agenda { scope } => ops::agenda(&context()?, &scope.into()),
        Command::Complete { id } => ops::complete(&context()?, &id),
        Command::Snooze { id, duration, until, tz } => {
            let duration = (!duration.is_empty()).then(|| duration.join(" "));
            ops::snooze(&context()?, &Snooze { id, duration, until, tz })
        }
        Command::Edit { id, title, details, no_recur, no_nag, no_auto_advance } => {
            let mut details = details.into_details(title)?;
            details.recur.auto_advance = details.recur.auto_advance.or(no_auto_advance.then_some(false));
            ops::edit(&context()?, &id, &Edit { details, no_recur, no_nag })
        }
        Command::Delete { id } => ops::delete(&context()?, &id),
        Command::NotifyMarkFired { id, prev_fired_at } => ops::claim(&context()?, &id, &prev_fired_at),
        Command::Import { file, dry_run } => ops::import(&context()?, &file, dry_run),
        Command::Doctor => ops::doctor(&context()?),
        Command::Deliver { test: Some(channel), .. } => deliver::test(&context()?, &channel),
        Command::Deliver { watch: false, .. } => deliver::once(&context()?),
        Command::Deliver { watch: true, .. } => deliver::watch(&context()?, |reply| output.log(reply)),
        Command::Watch { scope } => return watch::run(&scope.into(), output).map(success),
        Command::Export => {
            let snapshot = ops::export(&context()?)?;
            snapshot.faults.iter().for_each(|fault| stdio::warn(fault));
            return stdio::print(|out| snapshot.document.write(out)).map(|_| Verdict::Success);
        }
        Command::Hook => {
            hook::run();
            return Ok(Verdict::Success);
        }
        Command::Completions { shell } => {
            // clap_complete panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tickler", &mut script);
            return stdio::print(|out| out.write_all(&script)).map(|_| Verdict::Success);
        }
    }?;
    output.show(&reply)?;
    Ok(reply.verdict())
}
