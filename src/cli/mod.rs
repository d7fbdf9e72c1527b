//! The command line: it parses the arguments, runs a command, and prints the reply.

mod dispatch;
mod grammar;
mod output;
mod overview;
mod sentences;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use grammar::{Cli, Command};

use crate::arguments::CheckArgs;
use crate::commands::Verdict;
use crate::error::Error;
use crate::render::{self, Audience};
use crate::support::stdio;

/// Runs tickler with this process's arguments and environment, and returns its exit code.
pub fn run() -> ExitCode {
    if overview::is_asked_for() {
        // As with all help, a reader that has gone is no error.
        let _ = overview::command().print_long_help();
        return ExitCode::SUCCESS;
    }
    let verdict = match parse() {
        Ok(cli) => dispatch::run(cli).unwrap_or_else(|error| report_error(&error)),
        Err(usage) => report_usage(&usage),
    };
    ExitCode::from(verdict as u8)
}

/// The server, a plain check and the hook are started all day, and so are recognised without the
/// grammar. Building it for them makes the benchmark more than 5% slower.
fn parse() -> Result<Cli, clap::Error> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let words: Option<Vec<&str>> = arguments.iter().map(|word| word.to_str()).collect();
    let command = match words.as_deref() {
        Some([]) => None,
        Some(["check"]) => Some(Command::Check {
            request: CheckArgs::default(),
            notify_due: false,
            channel: None,
        }),
        Some(["hook"]) => Some(Command::Hook { until_stop: false }),
        Some(["hook", "--until-stop"]) => Some(Command::Hook { until_stop: true }),
        _ => return Cli::try_parse(),
    };
    Ok(Cli {
        command,
        json: false,
    })
}

fn report_error(error: &Error) -> Verdict {
    stdio::warn(&render::error(error, Audience::Cli));
    if error.is_answer() {
        Verdict::Answer
    } else {
        Verdict::Error
    }
}

/// Prints a command's help, the version, or what is wrong with the arguments.
fn report_usage(usage: &clap::Error) -> Verdict {
    let _ = usage.print();
    // Claude Code takes a hook's exit code 2 as an order to block the prompt.
    let is_hook = std::env::args_os()
        .nth(1)
        .is_some_and(|command| command == "hook");
    if usage.use_stderr() && !is_hook {
        Verdict::Error
    } else {
        Verdict::Success
    }
}
