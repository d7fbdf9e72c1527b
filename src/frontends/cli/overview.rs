//! `tickler --help`, which lists the commands in groups. clap has no such groups.

use clap::{Command, CommandFactory};

use super::grammar::Cli;

const GROUPS: [Group; 5] = [
    Group::Described(
        "Everyday commands",
        &[
            "add", "say", "today", "agenda", "complete", "snooze", "undo", "check",
        ],
    ),
    Group::Described(
        "Looking back and planning",
        &["review", "recap", "pause", "search", "edit", "create"],
    ),
    Group::Named(
        "More for one tickler",
        &[
            "show", "note", "skip", "delete", "restore", "resume", "redo", "list", "history",
        ],
    ),
    Group::Named(
        "Setting up and moving",
        &["setup", "doctor", "sync", "import", "export", "completions"],
    ),
    Group::Named(
        "For agents and services",
        &[
            "status",
            "digest",
            "runs",
            "run",
            "answer",
            "allow",
            "deny",
            "after",
            "deliver",
            "watch",
            "hook",
            "notify-mark-fired",
        ],
    ),
];

/// A heading, and the commands under it.
enum Group {
    /// Each command gets a line, with its summary.
    Described(&'static str, &'static [&'static str]),
    /// The commands are only named, which keeps the help to one screen.
    Named(&'static str, &'static [&'static str]),
}

/// Whether the command line asks for help and nothing else.
pub fn is_asked_for() -> bool {
    let mut arguments = std::env::args_os().skip(1);
    arguments.len() == 1
        && arguments.any(|argument| argument == "--help" || argument == "-h" || argument == "help")
}

/// Returns the program's grammar, with the groups in its help.
pub fn command() -> Command {
    let program = Cli::command();
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n\n".to_owned();
    for group in GROUPS {
        match group {
            Group::Described(heading, names) => {
                template += &format!("{heading}:\n");
                for command in names
                    .iter()
                    .filter_map(|name| program.find_subcommand(name))
                {
                    let name = command.get_name_and_visible_aliases().join(", ");
                    let about = command
                        .get_about()
                        .map(ToString::to_string)
                        .unwrap_or_default();
                    template += &format!("  {name:<15} {about}\n");
                }
                template += "\n";
            }
            Group::Named(heading, names) => {
                template += &format!("{heading}:\n  {}\n", names.join(", "))
            }
        }
    }
    template += "\n`tickler COMMAND --help` says more of each.\n\n";
    program.help_template(template + "Options:\n{options}{after-help}")
}

#[test]
fn every_command_is_in_a_group() {
    let is_grouped = |name: &str| {
        GROUPS
            .iter()
            .any(|(Group::Described(_, names) | Group::Named(_, names))| names.contains(&name))
    };
    assert!(
        Cli::command()
            .get_subcommands()
            .all(|command| command.is_hide_set() || is_grouped(command.get_name()))
    );
}
