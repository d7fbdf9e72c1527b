//! What can be asked for. Each struct gives the flags of a command, the arguments of a tool and that
//! tool's schema. A field's doc comment is what a model reads, and users pay for each word of it in every
//! conversation; `help` is what a person reads. Values stay as they were typed.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default)]
pub struct Details {
    #[arg(skip)]
    pub title: Option<String>,
    /// As said: "in 3 days", "friday afternoon", "next week", "Jan 5 17:00"
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    #[arg(help = "When: \"in 3 days\", \"friday afternoon\", \"Jan 5\", 2027-01-05T09:00")]
    pub due: Option<String>,
    /// All that a reader with no memory of this conversation needs
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = "What a reader will need by then")]
    pub body: Option<String>,
    #[arg(long, value_name = "A,B", value_delimiter = ',', help = "Labels, with commas between them")]
    pub tags: Option<Vec<String>>,
    #[arg(long, value_name = "NAME", help = "Who it is from")]
    pub creator: Option<String>,
    /// Show it only in this project; "." is the current one
    #[arg(long, value_name = "NAME", help = "Its project; . is the present git repository or folder")]
    pub project: Option<String>,
    /// Update the pending tickler with this key, if any, instead of adding one
    #[arg(long, help = "A name by which a later create updates this tickler and makes no copy")]
    pub key: Option<String>,
    /// IANA zone to read due in, or "local"
    #[arg(
        long,
        value_name = "ZONE",
        help = "The IANA zone, or local, that --due is read in and a series keeps"
    )]
    pub tz: Option<String>,
    /// Repeat; due is the first occurrence
    #[command(flatten)]
    pub recur: Recur,
    /// Once due, come up this often instead of at every check
    #[command(flatten)]
    pub nag: Nag,
    /// agent (default), or push to reach the user's phone
    #[arg(long, value_name = "CHANNEL", help = "agent (the default), push, or a channel from config.toml")]
    pub notify: Option<String>,
    /// Come due as soon as this holds, with due as the deadline: file:PATH exists, pr:NUMBER is merged or closed
    #[arg(
        long,
        value_name = "NAME:ARG",
        help = "Come due as soon as this holds: file:PATH, pr:NUMBER, or your own"
    )]
    pub when: Option<String>,
    /// Add a line to its log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
}

#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Recur {
    /// hourly, daily, weekdays, weekly[:MO,WE], monthly[:15|last|2TU|-1FR], yearly or RRULE:...
    #[serde(skip)]
    #[arg(long = "recur", value_name = "RULE")]
    pub shorthand: Option<String>,
    #[schemars(extend("enum" = ["hourly", "daily", "weekdays", "weekly", "monthly", "yearly", "rrule"]))]
    #[arg(skip)]
    pub freq: Option<String>,
    /// Required here or beside due: "local", or an IANA zone
    #[arg(skip)]
    pub tz: Option<String>,
    /// 2 is every other
    #[schemars(range(min = 1))]
    #[arg(
        long,
        value_name = "N",
        allow_negative_numbers = true,
        help = "Recur every N hours, days, weeks..."
    )]
    pub interval: Option<i64>,
    /// MO..SU; for weekly, or monthly with nth
    #[arg(skip)]
    pub by_weekday: Option<Vec<String>>,
    /// For monthly; 31 is the last day
    #[schemars(range(min = 1))]
    #[arg(skip)]
    pub by_month_day: Option<i64>,
    /// 2 is the second byWeekday of the month, -1 the last
    #[schemars(range(min = -5))]
    #[arg(skip)]
    pub nth: Option<i64>,
    /// RFC 5545, for freq rrule
    #[arg(skip)]
    pub rrule: Option<String>,
    /// Last date, inclusive
    #[arg(long, value_name = "DATE", help = "The series' last day, or never")]
    pub ends: Option<String>,
    /// Count the interval from each completion
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub after_done: Option<bool>,
    /// Come due this long before each occurrence: 1w
    #[arg(long, value_name = "DURATION")]
    pub lead: Option<String>,
    /// Pushed series only: go on without being completed
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub auto_advance: Option<bool>,
}

#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default)]
pub struct Nag {
    /// A duration: 4h, 1d
    #[arg(long = "nag", value_name = "DURATION", allow_hyphen_values = true)]
    #[arg(help = "Once it is due, speak up only this often: 4h, 1d")]
    pub every: Option<String>,
    /// Fall silent after this many fires
    #[schemars(range(min = 1))]
    #[arg(long = "nag-max", value_name = "N", allow_negative_numbers = true)]
    pub max: Option<i64>,
}

#[derive(Args, Debug, Default, Deserialize, JsonSchema)]
#[group(skip)]
#[serde(default)]
pub struct Edit {
    /// Edit this tickler: only what is given changes
    #[arg(required = true, help = "An id, its first four characters or more, a key, or words of a title")]
    pub id: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub details: Details,
    /// Fields to take away in an edit: body, tags, project, key, recur, nag, when, ends, lead
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    pub clear: Vec<String>,
}

#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    #[schemars(with = "Option<String>")]
    #[serde(deserialize_with = "one")]
    #[arg(long, help = "Only ticklers with this tag; give it again to ask for both")]
    pub tag: Vec<String>,
    #[arg(long, value_name = "NAME", help = "Only ticklers from this creator")]
    pub creator: Option<String>,
    /// Only this project's and those with none; "." is the current one
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

#[derive(Args, Debug, Default, Deserialize, JsonSchema)]
#[group(skip)]
#[serde(default)]
pub struct Check {
    /// false only looks, and uses up no nag
    #[arg(long = "no-mark-fired", num_args = 0, default_missing_value = "false")]
    #[arg(help = "Only look: use up no nag's fire")]
    pub mark_fired: Option<bool>,
    #[serde(flatten)]
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct List {
    #[schemars(extend("enum" = ["pending", "done"]))]
    #[arg(long, help = "pending or done")]
    pub status: Option<String>,
    /// Get this one whole, with all its notes
    #[arg(long)]
    pub id: Option<String>,
    /// Words that are all in the title, body or notes
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub query: Option<String>,
    /// Due before this time
    #[arg(long, value_name = "TIME")]
    pub before: Option<String>,
    /// Due from this time on
    #[arg(long, value_name = "TIME")]
    pub after: Option<String>,
    /// Give the agenda: the overdue, and every occurrence in this many days. 7 for "this week"
    #[schemars(range(min = 0))]
    #[arg(skip)]
    pub days: Option<i64>,
    #[serde(flatten)]
    #[command(flatten)]
    pub scope: Scope,
    #[schemars(range(min = 1))]
    #[arg(skip)]
    pub limit: Option<usize>,
    #[arg(skip)]
    pub offset: usize,
}

#[derive(Args, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Targets {
    /// An id, or its first 4+ characters
    #[arg(skip)]
    pub id: Option<String>,
    /// Several at once
    #[arg(value_name = "ID", help = "Ids, or the first four characters or more of each")]
    pub ids: Vec<String>,
}

#[derive(Args, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Complete {
    #[serde(flatten)]
    #[command(flatten)]
    pub targets: Targets,
    /// This occurrence is skipped, not done
    #[arg(long)]
    pub skip: bool,
    /// Add a line to its log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
}

#[derive(Args, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Snooze {
    #[serde(flatten)]
    #[command(flatten)]
    pub targets: Targets,
    /// Added to due, or to now if overdue: 30m, 2h, "3 days"
    #[arg(skip)]
    pub duration: Option<String>,
    /// A time as said: "monday morning"
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
    /// IANA zone to read until in
    #[arg(
        long,
        value_name = "ZONE",
        help = "The zone to read it in [default: the series', else the local one]"
    )]
    pub tz: Option<String>,
    /// Add a line to its log, such as why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
    /// In place of ids: every pending tickler due before this time. "now" is all the overdue
    #[arg(long, value_name = "TIME")]
    pub before: Option<String>,
    /// Narrows before to those due from this time on
    #[arg(long, value_name = "TIME")]
    pub after: Option<String>,
    /// Narrows before to those with this tag
    #[schemars(with = "Option<String>")]
    #[serde(deserialize_with = "one")]
    #[arg(long)]
    pub tag: Vec<String>,
    /// Narrows before to those with this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

#[derive(Args, Debug, Default)]
#[group(skip)]
pub struct Import {
    /// Take the later version of each tickler, and follow the file's deletions
    #[arg(long)]
    pub merge: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// The due for items that have no date [default: they are left out]
    #[arg(long, value_name = "TIME")]
    pub undated: Option<String>,
    /// The zone of series and times that name none [default: the local one]
    #[arg(long, value_name = "ZONE")]
    pub tz: Option<String>,
}

fn one<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    String::deserialize(deserializer).map(|item| vec![item])
}

#[derive(Args, Debug, Default)]
#[group(skip)]
pub struct Sync {
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Go on although many ticklers would be deleted
    #[arg(long)]
    pub force: bool,
}
