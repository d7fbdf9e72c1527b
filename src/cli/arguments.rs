//! The command line's grammar and its help. Values stay as they were typed; `ops` reads them.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use crate::ops::{Details, Filter, NagDetails, RecurDetails};
use crate::recur::PatternSpec;
use crate::support::error::{Blame, Result};

macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:" $(, "\n  ", $line)+) };
}

/// Reminders that outlive an agent's conversation.
///
/// With no command, tickler is an MCP server on stdio. Exit 0 is success, 1 is an answer (something is
/// due, a claim was lost, no such id) and 2 is an error.
#[derive(Parser)]
#[command(name = "tickler", bin_name = "tickler", version, args_override_self = true, max_term_width = 110)]
#[command(after_help = examples!(
    "tickler create \"Chase invoice 1042\" --due \"in 3 days\"",
    "tickler check",
    "tickler complete 3f2a"
))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print the reply as one JSON object
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Keep a reminder until it is due
    #[command(override_usage = "tickler create [OPTIONS] --due <TIME> <TITLE>", after_help = examples!(
        "tickler create \"Chase invoice 1042\" --due \"in 3 days\" --body \"Ask accounts\"",
        "tickler create \"Renew passport\" --due \"Jan 5 9am\" --nag 1d --nag-max 5",
        "tickler create \"Book court\" --due \"sun 7am\" --recur weekly --tz America/Phoenix"
    ))]
    Create {
        /// What to do, in a few words
        title: String,
        #[command(flatten)]
        details: Box<DetailFlags>,
    },
    /// Show what is due now; exit 1 if anything is
    #[command(after_help = examples!(
        "tickler check",
        "tickler check --project . --no-mark-fired",
        "tickler check --notify-due --channel ntfy:phone"
    ))]
    Check {
        /// Only look: use up no nag's fire
        #[arg(long)]
        no_mark_fired: bool,
        /// For a poller: print the due pushed ticklers as a JSON array
        #[arg(long)]
        notify_due: bool,
        /// The poller's channel [default: telegram:dave]
        #[arg(long, value_name = "NAME", requires = "notify_due")]
        channel: Option<String>,
        #[command(flatten)]
        scope: ScopeFlags,
    },
    /// List ticklers, the pending ones first
    #[command(after_help = examples!(
        "tickler list --status pending",
        "tickler list --query \"invoice acme\" --before \"next monday\"",
        "tickler list --id 3f2a"
    ))]
    List {
        /// pending or done
        #[arg(long)]
        status: Option<String>,
        /// Words that must all be in the title or the body
        #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
        query: Option<String>,
        /// Only what is due before this time
        #[arg(long, value_name = "TIME")]
        before: Option<String>,
        /// Show one tickler in full
        #[arg(long)]
        id: Option<String>,
        #[command(flatten)]
        scope: ScopeFlags,
    },
    /// Show what is overdue, and the coming week by day
    #[command(after_help = examples!("tickler agenda", "tickler agenda --tag work"))]
    Agenda {
        #[command(flatten)]
        scope: ScopeFlags,
    },
    /// Finish a tickler; a series goes on to its next occurrence
    #[command(after_help = examples!("tickler complete 3f2a"))]
    Complete {
        /// An id, or its first four characters or more
        id: String,
    },
    /// Put a tickler off
    #[command(after_help = examples!("tickler snooze 3f2a 2h", "tickler snooze 3f2a --until \"monday 9am\""))]
    Snooze {
        /// An id, or its first four characters or more
        id: String,
        /// Added to the due time, or to now if that has passed: 30m, 1h30m, 3 days
        duration: Vec<String>,
        /// A time in the future, in place of a duration
        #[arg(long, value_name = "TIME")]
        until: Option<String>,
        /// The IANA zone to read it in [default: the series' zone, else the local one]
        #[arg(long, value_name = "ZONE")]
        tz: Option<String>,
    },
    /// Change a tickler
    #[command(after_help = examples!(
        "tickler edit 3f2a --due \"friday 17:00\" --title \"Chase invoice 1043\"",
        "tickler edit 3f2a --no-nag --project \"\""
    ))]
    Edit {
        /// An id, or its first four characters or more
        id: String,
        /// A new title
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        details: Box<DetailFlags>,
        /// Make it a one-off
        #[arg(long, conflicts_with_all = ["recur", "interval", "ends", "auto_advance"])]
        no_recur: bool,
        /// Take its nag away
        #[arg(long, conflicts_with_all = ["nag", "nag_max"])]
        no_nag: bool,
        /// Make its series wait to be completed again
        #[arg(long, conflicts_with = "auto_advance")]
        no_auto_advance: bool,
    },
    /// Remove a tickler for good; for a pending occurrence, that ends the series
    #[command(after_help = examples!("tickler delete 3f2a"))]
    Delete {
        /// An id, or its first four characters or more
        id: String,
    },
    /// Print a line as each tickler comes due, until stopped
    #[command(after_help = examples!("tickler watch", "tickler watch --project . --json"))]
    Watch {
        #[command(flatten)]
        scope: ScopeFlags,
    },
    /// Send the due pushed ticklers through the channels in config.toml
    #[command(after_help = examples!("tickler deliver --test ntfy:phone", "tickler deliver", "tickler deliver --watch"))]
    Deliver {
        /// Keep running, and send each as it comes due
        #[arg(long)]
        watch: bool,
        /// Send a test message to this channel, and nothing else
        #[arg(long, value_name = "CHANNEL", conflicts_with = "watch")]
        test: Option<String>,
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
    /// Add the ticklers of a JSON store or of the Node program's SQLite database
    #[command(after_help = examples!("tickler import ~/obsidian/data/ticklers.db --dry-run", "tickler import backup.json"))]
    Import {
        /// The store or the database; it is not changed
        file: PathBuf,
        /// Say what would be imported, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Print everything, history included, as one JSON store
    #[command(after_help = examples!("tickler export > backup.json"))]
    Export,
    /// Look for anything that keeps reminders from arriving; exit 1 if there is any
    #[command(after_help = examples!("tickler doctor"))]
    Doctor,
    /// For Claude Code: read a hook's JSON on stdin, and print what is due as context
    #[command(after_help = examples!("echo '{\"hook_event_name\":\"SessionStart\"}' | tickler hook"))]
    Hook,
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

#[derive(Args)]
pub struct DetailFlags {
    /// When: "in 3 days", "tomorrow 9am", "fri 17:00", "Jan 5", 2027-01-05T09:00
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    due: Option<String>,
    /// What a reader will need to know by then
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Labels, with commas between them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// Who it is from
    #[arg(long, value_name = "NAME")]
    creator: Option<String>,
    /// The project that it belongs to; . is the present git repository or folder
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// A name by which a later create updates this tickler and makes no copy
    #[arg(long)]
    key: Option<String>,
    /// The IANA zone that --due is read in and that a series keeps; --recur needs it
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// daily, weekdays, weekly[:MO,WE], monthly[:15|last|2TU|-1FR] or yearly
    #[arg(long, value_name = "RULE")]
    recur: Option<String>,
    /// Recur every N days, weeks, months or years
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    interval: Option<i64>,
    /// The series' last day, or never
    #[arg(long, value_name = "DATE")]
    ends: Option<String>,
    /// Let a pushed series go on by itself once an occurrence is sent
    #[arg(long)]
    auto_advance: bool,
    /// Once it is due, speak up only this often: 4h, 1d
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    nag: Option<String>,
    /// Fall silent after this many fires
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    nag_max: Option<i64>,
    /// agent (the default), telegram:dave, or a channel from config.toml
    #[arg(long, value_name = "CHANNEL")]
    notify: Option<String>,
}

impl DetailFlags {
    pub fn into_details(self, title: Option<String>) -> Result<Details> {
        let pattern = self.recur.as_deref().map(PatternSpec::from_shorthand).transpose().blame("recur")?;
        let auto_advance = self.auto_advance.then_some(true);
        let Self { due, body, tags, creator, tz, notify, project, key, interval, ends, .. } = self;
        let recur = RecurDetails { pattern, interval, tz: None, ends, auto_advance };
        let nag = NagDetails { every: self.nag, max: self.nag_max };
        Ok(Details { title, due, body, tags, creator, tz, notify, project, key, recur, nag })
    }
}

#[derive(Args)]
pub struct ScopeFlags {
    /// Only ticklers with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only ticklers from this creator
    #[arg(long, value_name = "NAME")]
    creator: Option<String>,
    /// Only this project's ticklers and those with none; . is the present git repository or folder
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
}

impl From<ScopeFlags> for Filter {
    fn from(ScopeFlags { tag, creator, project }: ScopeFlags) -> Self {
        Self { tag, creator, project, ..Self::default() }
    }
}

/// How the command line spells an input that an error names.
pub fn spelling(field: &str) -> String {
    let flag = match field {
        "recur.freq" | "recur.byWeekday" | "recur.byMonthDay" | "recur.nth" => "recur",
        "recur.autoAdvance" => "auto-advance",
        "nag.every" => "nag",
        "nag.max" => "nag-max",
        "title" | "id" | "duration" | "edit" => return field.to_owned(),
        variable if variable.starts_with(char::is_uppercase) => return field.to_owned(),
        other => other.trim_start_matches("recur."),
    };
    format!("--{flag}")
}
