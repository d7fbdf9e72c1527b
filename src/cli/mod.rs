//! The command line: it parses the arguments, runs a command, and prints the reply.

mod dispatch;
mod grammar;
mod output;
mod overview;
mod sentences;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use grammar::Cli;

use crate::error::{Error, ErrorKind, Field};
use crate::render::Verdict;
use crate::support::stdio;

/// Runs tickler with this process's arguments and environment, and returns its exit code.
pub fn run() -> ExitCode {
    if overview::is_asked_for() {
        // As with all help, a reader that has gone is no error.
        let _ = overview::command().print_long_help();
        return ExitCode::SUCCESS;
    }
    // A client waits for the server, which has no arguments to parse.
    let is_server = std::env::args_os().len() == 1;
    let cli = if is_server {
        Ok(Cli {
            command: None,
            json: false,
        })
    } else {
        Cli::try_parse()
    };
    let verdict = match cli {
        Ok(cli) => dispatch::run(cli).unwrap_or_else(|error| report_error(&error)),
        Err(usage) => report_usage(&usage),
    };
    ExitCode::from(verdict as u8)
}

fn report_error(error: &Error) -> Verdict {
    stdio::warn(&error.spelt_with(Field::flag));
    if matches!(error.kind, ErrorKind::NotFound | ErrorKind::Outside) {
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
