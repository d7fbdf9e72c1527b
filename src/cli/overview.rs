//! `tickler --help`. clap has no groups of commands.

use clap::{Command, CommandFactory};

use super::arguments::Cli;

const GROUPS: [(&str, &[&str]); 4] = [
    ("Everyday commands", &["add", "check", "agenda", "complete", "snooze", "undo"]),
    ("Finding and changing", &["create", "list", "show", "edit", "note", "delete", "history"]),
    ("Setting up and moving", &["setup", "doctor", "sync", "import", "export", "completions"]),
    ("For clients and services", &["deliver", "watch", "hook", "notify-mark-fired"]),
];

pub fn is_asked_for() -> bool {
    let mut arguments = std::env::args_os().skip(1);
    arguments.len() == 1
        && arguments.any(|argument| argument == "--help" || argument == "-h" || argument == "help")
}

pub fn command() -> Command {
    let command = Cli::command();
    let mut groups = String::new();
    for (heading, names) in GROUPS {
        groups += &format!("{heading}:\n");
        for found in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let name = found.get_name_and_visible_aliases().join(", ");
            groups +=
                &format!("  {name:<18} {}\n", found.get_about().map(ToString::to_string).unwrap_or_default());
        }
        groups += "\n";
    }
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{groups}Options:\n{{options}}{{after-help}}"
    ))
}

#[test]
fn every_command_is_in_a_group() {
    let is_grouped = |name: &str| GROUPS.iter().any(|(_, names)| names.contains(&name));
    assert!(Cli::command().get_subcommands().all(|command| is_grouped(command.get_name())));
}
