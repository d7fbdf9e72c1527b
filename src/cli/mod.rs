//! The commands: each turns its flags into a request, and prints the reply.

mod arguments;
mod output;
mod overview;
mod watch;

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::model::change::Via;
use crate::ops::request::{Details, Edit, List};
use crate::ops::{self, Context, Verdict};
use crate::settings::Settings;
use crate::store::Follower;
use crate::support::error::{Error, Result};
use crate::support::{files, stdio};
use crate::{hook, mcp, setup};
use arguments::{Cli, Command};
use output::Output;

/// Runs tickler with this process's arguments and environment, and returns its exit code.
pub fn run() -> ExitCode {
    if overview::is_asked_for() {
        let _ = overview::command().print_long_help();
        return ExitCode::SUCCESS;
    }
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
    if matches!(error, Error::NotFound(_) | Error::Stopped(_)) { Verdict::Answer } else { Verdict::Error }
}

fn context() -> Result<Context> {
    Context::new(Settings::read()?, Via::Cli)
}

fn read_input(path: &Path) -> Result<Vec<u8>> {
    if path == "-" {
        return files::read_to_limit(std::io::stdin(), 0, path);
    }
    files::read_bounded(&std::fs::File::open(path).map_err(Error::io("read", path))?, path)
}

fn dispatch(Cli { command, json }: Cli) -> Result<Verdict> {
    let success = |()| Verdict::Success;
    let Some(command) = command else { return mcp::serve().map(success) };
    // The process is about to end, which frees every record sooner than we could.
    let mut follower = ManuallyDrop::new(Follower::default());
    let mut output = if json { Output::Json } else { Output::Table };
    let reply = match command {
        Command::Add { sentence, details } => ops::add(&context()?, &sentence.join(" "), *details),
        Command::Create { title, details } => {
            ops::create(&context()?, &Details { title: Some(title), ..*details })
        }
        Command::Check { notify_due: true, channel, request } => {
            output = Output::Poller;
            ops::poll(&context()?, &request.scope, channel.as_deref())
        }
        Command::Check { request, .. } => ops::check(&context()?, &mut follower, &request, None),
        Command::List(request) => ops::list(&context()?, &request, None),
        Command::Show { id } => {
            ops::list(&context()?, &List { id: Some(id.join(" ")), ..List::default() }, None)
        }
        Command::Agenda { days, scope } => {
            ops::agenda(&context()?, &List { days, scope, ..List::default() }, None)
        }
        Command::Complete(request) => ops::complete(&context()?, &request),
        Command::Snooze(request) => {
            context().and_then(|context| ops::snooze(&context, &request.with_trailing_time(&context.clock)))
        }
        Command::Note { id, text } => {
            let details = Details { note: Some(text.join(" ")), ..Details::default() };
            ops::edit(&context()?, &Edit { id: Some(id), details, clear: Vec::new() })
        }
        Command::Edit { title, mut request, no_recur, no_nag, no_auto_advance } => {
            let cleared = [("recur", no_recur), ("nag", no_nag), ("autoAdvance", no_auto_advance)];
            request.clear.extend(
                cleared.iter().filter(|(_, is_given)| *is_given).map(|(field, _)| (*field).to_owned()),
            );
            request.details.title = title;
            ops::edit(&context()?, &request)
        }
        Command::Delete(targets) => ops::delete(&context()?, &targets),
        Command::Undo { id } => ops::undo(&context()?, id.as_deref()),
        Command::History { id } => ops::history(&context()?, id.as_deref()),
        Command::NotifyMarkFired { id, prev_fired_at } => ops::claim(&context()?, &id, &prev_fired_at),
        Command::Import { file, request } => ops::import(&context()?, &file, read_input(&file)?, &request),
        Command::Setup { target } => {
            match setup::run(target, &Settings::read()?, &|line| output.say(line))? {
                Some(channel) => ops::deliver::test(&context()?, &channel),
                None => return Ok(Verdict::Success),
            }
        }
        Command::Sync { background: true, .. } => return ops::sync::background::run(context).map(success),
        Command::Sync { request, .. } => ops::sync::sync(&context()?, &request, &output::progress),
        Command::Doctor => ops::doctor(&context()?),
        Command::Deliver { test: Some(channel), .. } => ops::deliver::test(&context()?, &channel),
        Command::Deliver { watch: false, .. } => ops::deliver::once(context),
        Command::Deliver { watch: true, .. } => ops::deliver::watch(context, |reply| output.log(reply)),
        Command::Watch { wake, scope } => return watch::run(context, &scope, wake, output).map(success),
        Command::Export { format, events } => {
            let (export, faults) = ops::export(&context()?, &format, events)?;
            faults.iter().for_each(|fault| stdio::warn(fault));
            return stdio::print(|out| (export.writer)(&export, out)).map(|_| Verdict::Success);
        }
        Command::Hook { until_stop } => {
            hook::run(until_stop);
            return Ok(Verdict::Success);
        }
        Command::Completions { shell } => {
            // clap_complete panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tickler", &mut script);
            return stdio::print(|out| out.write_all(&script)).map(|_| Verdict::Success);
        }
    }?;
    let reply = ManuallyDrop::new(reply);
    output.show(&reply)?;
    Ok(reply.verdict())
}
