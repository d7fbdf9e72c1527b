//! The command line: it parses the arguments, runs a command, and prints the reply.

mod dispatch;
mod grammar;
mod output;
mod overview;
mod ringing;
mod sentences;
mod watch;

use std::process::ExitCode;

use clap::error::ContextKind;
use clap::{CommandFactory, Parser};
use grammar::Cli;

use crate::render::ExitStatus;
use crate::util::error::{Error, ErrorKind};
use crate::util::stdio;
use crate::util::text::{one_line, quote, shell_word};

/// Runs tickler with this process's arguments and environment, and returns its exit code.
pub fn run() -> ExitCode {
    if overview::is_asked_for() {
        // As with all help, a reader that has gone is not an error.
        let _ = overview::command().print_long_help();
        return ExitCode::SUCCESS;
    }

    let exit_status = match Cli::try_parse() {
        Ok(cli) => dispatch::run(cli).unwrap_or_else(|error| report_error(&error)),
        Err(usage) => report_usage(&usage),
    };
    ExitCode::from(exit_status as u8)
}

fn report_error(error: &Error) -> ExitStatus {
    stdio::report(error);
    if matches!(error.kind, ErrorKind::NotFound | ErrorKind::Outside) {
        ExitStatus::Attention
    } else {
        ExitStatus::Error
    }
}

/// Prints a command's help, the version, or what is wrong with the arguments.
fn report_usage(usage: &clap::Error) -> ExitStatus {
    let words: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| shell_word(&one_line(&word.to_string_lossy())).into_owned())
        .collect();
    let is_sentence = usage.kind() == clap::error::ErrorKind::InvalidSubcommand
        && words.len() > 1
        && Cli::command().find_subcommand(&words[0]).is_none()
        && !words.iter().any(|word| word.starts_with('-'));
    if is_sentence {
        let similar = usage
            .get(ContextKind::SuggestedSubcommand)
            .map(|names| format!("\nhint: a similar command exists: {names}"));
        stdio::warn(&format!(
            "there is no command {}\nhint: for a request in plain words, run: tickler say {}{}",
            quote(&words[0]),
            words.join(" "),
            similar.unwrap_or_default()
        ));
        return ExitStatus::Error;
    }
    let _ = usage.print();
    // Claude Code takes a hook's exit code 2 as an order to block the prompt.
    let is_hook = std::env::args_os()
        .nth(1)
        .is_some_and(|command| command == "hook");
    if usage.use_stderr() && !is_hook {
        ExitStatus::Error
    } else {
        ExitStatus::Success
    }
}
