//! `tickler --help`, which lists the commands in groups. clap has no such groups.

use clap::{Command, CommandFactory};

use super::grammar::Cli;

const GROUPS: [(&str, &[&str]); 4] = [
    (
        "Everyday commands",
        &["add", "check", "agenda", "complete", "snooze", "undo"],
    ),
    (
        "Finding and changing",
        &[
            "create", "list", "show", "edit", "note", "delete", "history",
        ],
    ),
    (
        "Setting up and moving",
        &["setup", "doctor", "sync", "import", "export", "completions"],
    ),
    (
        "For clients and services",
        &["deliver", "watch", "hook", "notify-mark-fired"],
    ),
];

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
    for (heading, names) in GROUPS {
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
            template += &format!("  {name:<18} {about}\n");
        }
        template += "\n";
    }
    program.help_template(template + "Options:\n{options}{after-help}")
}

#[test]
fn every_command_is_in_a_group() {
    let is_grouped = |name: &str| GROUPS.iter().any(|(_, names)| names.contains(&name));
    assert!(
        Cli::command()
            .get_subcommands()
            .all(|command| is_grouped(command.get_name()))
    );
}
