//! The command line's grammar. The comments on the commands and their fields are the help.

use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use crate::commands::DEFAULT_RECAP;
use crate::features::agents::waiter::WakingClient;
use crate::frontends::arguments::{
    AgendaArgs, CheckArgs, CompleteArgs, DetailArgs, EditArgs, ImportArgs, ListArgs, PauseArgs,
    PauseScopeArgs, ScopeArgs, SnoozeArgs, TargetArgs,
};

macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:" $(, "\n  ", $line)+) };
}

/// Reminders that outlive an agent's conversation.
///
/// With no command, tickler is an MCP server on stdio. Exit 0 is success, 1 is an answer (something
/// is due, a claim was lost, no such id) and 2 is an error.
#[derive(Parser)]
#[command(
    name = "tickler",
    bin_name = "tickler",
    version,
    args_override_self = true,
    max_term_width = 110
)]
#[command(after_help = examples!(
    "tickler add chase invoice 1042 in 3 days",
    "tickler check",
    "tickler done invoice"
))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print the reply as one JSON object
    #[arg(long, global = true, display_order = 100, help_heading = None::<&str>)]
    pub json: bool,
}

/// Every command.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Keep a reminder, from a sentence that says what and when
    #[command(after_help = examples!(
        "tickler add call the dentist tomorrow morning",
        "tickler add call mum every sunday at 6pm",
        "tickler add in 3 days chase the invoice --nag 1d"
    ))]
    Add {
        /// What to do, and when; - reads a sentence from each line of stdin
        #[arg(required = true)]
        sentence: Vec<String>,
        /// Show how it is read, and store nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        details: Box<DetailArgs>,
    },
    /// Add, move, cancel, complete or ask, in plain words
    #[command(after_help = examples!(
        "tickler say move the vet to friday 10am",
        "tickler say done with the laundry",
        "tickler say \"what do I have tomorrow?\""
    ))]
    Say {
        /// What you would say to a person, or the number of a choice that was offered
        #[arg(required = true)]
        sentence: Vec<String>,
    },
    /// Show what the morning's message would say
    #[command(after_help = examples!("tickler digest"))]
    Digest,

    /// Keep a reminder until it is due
    #[command(override_usage = "tickler create [OPTIONS] --due <TIME> <TITLE>")]
    #[command(after_help = examples!(
        "tickler create \"Chase invoice 1042\" --due \"in 3 days\" --body \"Ask accounts\"",
        "tickler create \"Renew passport\" --due \"Jan 5 9am\" --nag 1d --nag-max 5",
        "tickler create \"Book court\" --due \"sun 7am\" --recur weekly --tz America/Phoenix"
    ))]
    Create {
        /// What to do, in a few words
        title: String,
        #[command(flatten)]
        details: Box<DetailArgs>,
    },
    /// Show what is due now; exit 1 if anything is
    #[command(after_help = examples!(
        "tickler check",
        "tickler check --project . --no-mark-fired",
        "tickler check --notify-due --channel ntfy:phone"
    ))]
    Check {
        #[command(flatten)]
        request: CheckArgs,
        /// For a poller: print the due pushed ticklers as a JSON array
        #[arg(long, conflicts_with_all = ["claim", "limit"])]
        notify_due: bool,
        /// The poller's channel [default: telegram:dave]
        #[arg(long, value_name = "NAME", requires = "notify_due")]
        channel: Option<String>,
    },
    /// List ticklers, the pending ones first
    #[command(after_help = examples!(
        "tickler list --status pending",
        "tickler list --query \"invoice acme\" --before \"next monday\"",
        "tickler list --id 3f2a"
    ))]
    #[command(visible_alias = "ls")]
    List(ListArgs),

    /// Find ticklers by words of their title, body, notes or tags
    #[command(after_help = examples!("tickler search invoice acme"))]
    Search {
        /// Words that must all be there
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        scope: ScopeArgs,
    },

    /// Show what is overdue, and the rest of today
    #[command(after_help = examples!("tickler today", "tickler today --tag work"))]
    Today(ScopeArgs),

    /// Go through what is overdue, the week and someday, with a key for each thing to do
    #[command(after_help = examples!("tickler review", "tickler review --tag work"))]
    Review(ScopeArgs),

    /// Show what was finished lately, and what is stuck
    #[command(after_help = examples!(
        "tickler recap",
        "tickler recap --since \"last month\" --tag work"
    ))]
    Recap {
        /// How far to look back: monday, "this month", "3 days"
        #[arg(long, value_name = "TIME", default_value = DEFAULT_RECAP)]
        since: String,
        #[command(flatten)]
        scope: ScopeArgs,
    },
    /// Show one tickler in full, with its notes
    #[command(after_help = examples!("tickler show 3f2a", "tickler show rent"))]
    Show {
        /// An id, its first four characters or more, a key, or words of a title
        #[arg(required = true)]
        id: Vec<String>,
    },
    /// Show what is overdue and the coming week, or any day, week or month
    #[command(after_help = examples!(
        "tickler agenda",
        "tickler agenda next week",
        "tickler agenda friday --tag work"
    ))]
    Agenda(AgendaArgs),
    /// Finish ticklers; a series goes on to its next occurrence
    #[command(after_help = examples!(
        "tickler complete 3f2a 9c1e",
        "tickler done rent",
        "tickler complete bins --skip"
    ))]
    #[command(visible_alias = "done")]
    Complete(CompleteArgs),

    /// Finish ticklers as skipped; a series goes on to its next occurrence
    #[command(after_help = examples!("tickler skip bins", "tickler skip yoga --on sunday"))]
    Skip {
        #[command(flatten)]
        targets: TargetArgs,
        /// Leave out this later day of a series, and nothing else
        #[arg(long, value_name = "DAY")]
        on: Option<String>,
        /// Add a line to its log, such as why
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Put ticklers off: by a duration, or until a time
    #[command(override_usage = "tickler snooze [OPTIONS] <ID>... <DURATION or TIME>")]
    #[command(after_help = examples!(
        "tickler snooze 3f2a 2h --note \"no answer yet\"",
        "tickler snooze rent monday morning",
        "tickler snooze --before now tomorrow"
    ))]
    Snooze(SnoozeArgs),

    /// Keep ticklers from coming due for a while, as on a holiday
    #[command(after_help = examples!(
        "tickler pause --tag work --from \"Feb 6\" --until \"Feb 15\"",
        "tickler pause standup"
    ))]
    Pause(PauseArgs),

    /// End a pause now, or cancel one that is to come
    #[command(after_help = examples!("tickler resume --all", "tickler resume standup"))]
    Resume(PauseScopeArgs),
    /// Add a line to a tickler's log
    #[command(after_help = examples!("tickler note 3f2a left a message"))]
    Note {
        /// An id, its first four characters or more, a key, or a word of a title
        id: String,
        /// What happened
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Take back the last change; again goes further back
    #[command(after_help = examples!("tickler undo", "tickler undo 3f2a"))]
    Undo {
        /// Take back the last change to this tickler, whoever made it
        id: Option<String>,
        /// Take back the change that a reply's JSON named, and no other
        #[arg(long, value_name = "ID", conflicts_with = "id")]
        change: Option<String>,
    },
    /// Take back the last undo
    #[command(after_help = examples!("tickler redo"))]
    Redo,

    /// Show what was changed, when and through what, newest first
    #[command(after_help = examples!("tickler history", "tickler history 3f2a"))]
    History {
        /// Only this tickler's changes
        id: Option<String>,
    },
    /// Change a tickler
    #[command(after_help = examples!(
        "tickler edit 3f2a --due \"friday 17:00\" --title \"Chase invoice 1043\"",
        "tickler edit 3f2a --no-nag --project \"\""
    ))]
    Edit(Box<EditFlags>),
    /// Move ticklers to the bin for 30 days; for a pending occurrence, that ends the series
    #[command(after_help = examples!("tickler delete 3f2a"))]
    #[command(visible_alias = "rm")]
    Delete {
        #[command(flatten)]
        targets: TargetArgs,
        /// Leave its text in no file: no bin, no undo, and no other occurrence of its series
        #[arg(long)]
        forever: bool,
    },
    /// Bring ticklers back from the bin
    #[command(after_help = examples!("tickler list --status deleted", "tickler restore passport"))]
    Restore {
        /// An id, its first four characters or more, a key, or words of a title
        #[arg(required = true)]
        id: Vec<String>,
    },
    /// Print a line as each tickler comes due, until stopped
    #[command(after_help = examples!("tickler watch", "tickler watch --project . --json"))]
    Watch {
        /// For a client's monitor: announce only new arrivals, each to one conversation
        #[arg(long)]
        wake: bool,
        #[command(flatten)]
        scope: ScopeArgs,
    },
    /// Ring what is due on the desktop, send it through its channel, and start the due runs
    #[command(after_help = examples!(
        "tickler deliver --test ntfy:phone",
        "tickler deliver",
        "tickler deliver --watch"
    ))]
    Deliver {
        /// Keep running, and send each as it comes due
        #[arg(long)]
        watch: bool,
        /// Send a test message to this channel, and nothing else
        #[arg(long, value_name = "CHANNEL", conflicts_with = "watch")]
        test: Option<String>,
    },
    /// Show the runs of agents' programs and their results, newest first
    #[command(after_help = examples!("tickler runs", "tickler runs \"pull requests\""))]
    Runs {
        /// Only this tickler's and its series', with each result in full
        id: Vec<String>,
    },

    /// Run a tickler on its run: channel now, and move nothing
    #[command(after_help = examples!("tickler run 3f2a"))]
    Run {
        /// An id, its first four characters or more, a key, or words of a title
        #[arg(required = true)]
        id: Vec<String>,
    },

    /// For a poller: record that a pushed tickler was sent
    #[command(after_help = examples!(
        "tickler notify-mark-fired 3f2a --prev-fired-at none",
        "tickler notify-mark-fired 3f2a --prev-fired-at 2027-01-05T09:00:07.123Z"
    ))]
    NotifyMarkFired {
        /// The id that check --notify-due gave
        id: String,
        /// The lastFiredAt that it gave, or none
        #[arg(long, value_name = "TOKEN")]
        prev_fired_at: String,
    },
    /// Add ticklers from a store, iCalendar, Taskwarrior or the Node database
    #[command(after_help = examples!(
        "tickler import ~/obsidian/data/ticklers.db --dry-run",
        "tickler import backup.json"
    ))]
    Import(ImportArgs),
    /// Print everything as one JSON store, or what is pending as iCalendar
    #[command(after_help = examples!(
        "tickler export > backup.json",
        "tickler export --format ics --events > due.ics"
    ))]
    Export {
        /// json or ics
        #[arg(long, default_value = "json")]
        format: String,
        /// With ics: write events, for calendars that show no tasks
        #[arg(long)]
        events: bool,
    },
    /// Bring the store and the shared CalDAV list into agreement
    #[command(after_help = examples!("tickler sync --dry-run", "tickler sync"))]
    Sync {
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Go on although many ticklers would be deleted
        #[arg(long)]
        force: bool,
        /// How a change or a hook starts one
        #[arg(long, hide = true)]
        background: bool,
    },
    /// Set up your clients and the desktop, or one client, phone or service
    ///
    /// With no command, at a terminal, it shows what it would do for each client that is installed
    /// and for the service, and asks once. In a pipe, it only reports what is set up.
    #[command(args_conflicts_with_subcommands = true)]
    #[command(after_help = examples!("tickler setup", "tickler setup --remove", "tickler setup codex --dry-run", "tickler setup ntfy"))]
    Setup {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        mode: crate::frontends::setup::Mode,
        #[command(subcommand)]
        target: Option<crate::frontends::setup::Target>,
    },
    /// Start a command in the background, and come due when it ends
    #[command(after_help = examples!(
        "tickler after -- cargo test",
        "tickler after --title deploy --notify both -- sh -c 'make && make deploy'"
    ))]
    After {
        /// What to call it [default: the command]
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        details: Box<DetailArgs>,
        /// The program and its arguments, which run with no shell
        #[arg(last = true, required_unless_present = "stop")]
        command: Vec<String>,
        /// End the running job of this tickler instead
        #[arg(long, value_name = "ID", conflicts_with_all = ["command", "title"])]
        stop: Option<String>,
    },
    /// What shows a desktop notification, and waits for its buttons
    #[command(hide = true)]
    Ring,
    /// Print one line for a prompt or a status bar, or nothing
    #[command(after_help = examples!("tickler status", "tickler status --tag work"))]
    Status(ScopeArgs),
    /// What `after` starts
    #[command(hide = true)]
    WatchJob {
        name: String,
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Answer the question of a run that waits
    #[command(after_help = examples!("tickler answer deploy staging, please"))]
    Answer {
        /// The tickler's id, its key, or a word of its title
        id: String,
        /// The answer
        #[arg(required = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Let a run that waits make the one call that it asks for
    #[command(after_help = examples!("tickler runs", "tickler allow deploy"))]
    Allow {
        /// The tickler's id, its key, or words of its title
        #[arg(required = true)]
        id: Vec<String>,
        /// Allow exactly this call in every later run of the series too
        #[arg(long)]
        always: bool,
    },
    /// Let a run that waits go on without what it asks for
    #[command(after_help = examples!("tickler deny deploy"))]
    Deny {
        /// The tickler's id, its key, or words of its title
        #[arg(required = true)]
        id: Vec<String>,
    },
    /// Look for anything that keeps reminders from arriving; exit 1 if there is any
    #[command(after_help = examples!("tickler doctor"))]
    Doctor {
        /// Stop missing an archive that is gone for good
        #[arg(long)]
        forget_archive: bool,
    },
    /// For an agent's client: read a hook's JSON on stdin, and print what is due as context
    #[command(after_help = examples!(
        "echo '{\"hook_event_name\":\"SessionStart\"}' | tickler hook"
    ))]
    Hook {
        /// Count a prompt's news as told only when a Stop event follows
        #[arg(long)]
        until_stop: bool,
        /// Stay until a tickler comes due, and then wake this client's conversation
        #[arg(long, value_name = "CLIENT")]
        wait: Option<WakingClient>,
    },
    /// Print a shell's completion script
    #[command(after_help = examples!(
        "tickler completions bash > ~/.local/share/bash-completion/completions/tickler",
        "tickler completions fish > ~/.config/fish/completions/tickler.fish"
    ))]
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
}

// The arguments of `edit`, with the flags that stand for what a tool calls `title` and `clear`.
#[derive(Args)]
#[group(skip)]
pub struct EditFlags {
    /// A new title
    #[arg(long)]
    title: Option<String>,
    /// Make it a one-off
    #[arg(long, conflicts_with_all = ["shorthand", "interval", "ends", "auto_advance"])]
    no_recur: bool,
    /// Take its nag away
    #[arg(long, conflicts_with_all = ["every", "max"])]
    no_nag: bool,
    /// Make its series wait to be completed again
    #[arg(long, conflicts_with = "auto_advance")]
    no_auto_advance: bool,
    #[command(flatten)]
    arguments: EditArgs,
}

impl From<EditFlags> for EditArgs {
    fn from(flags: EditFlags) -> Self {
        let mut arguments = flags.arguments;
        arguments.details.title = flags.title;
        for (field, is_cleared) in [
            ("recur", flags.no_recur),
            ("nag", flags.no_nag),
            ("autoAdvance", flags.no_auto_advance),
        ] {
            if is_cleared {
                arguments.clear.push(field.to_owned());
            }
        }
        arguments
    }
}

#[test]
fn every_command_is_well_formed() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}

#[test]
fn no_comment_on_a_struct_replaces_a_commands_summary() {
    let summaries = |program: &clap::Command| -> Vec<String> {
        program
            .get_subcommands()
            .filter(|command| command.get_name() != "help")
            .filter_map(|command| Some(command.get_about()?.to_string()))
            .collect()
    };
    let mut program = <Cli as clap::CommandFactory>::command();
    let written = summaries(&program);
    program.build();
    assert_eq!(summaries(&program), written);
}
