//! The arguments of `create`, `add` and `edit`.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::clear;
use super::error::ArgumentError;
use super::recur::RecurArgs;
use super::values::{
    duration_patch, non_blank, parse_phrase, parse_project, parse_zone, text_patch,
};
use crate::commands::{
    Changes, Context, DueChange, Edit, NagChanges, NamedZone, Patch, RunOptions, choose_notify,
};
use crate::features::conditions::request::{parse_condition, parse_precondition};
use crate::language::Duration;
use crate::model::Priority;
use crate::recur::Nag;
use crate::util::error::{Error, Field, InputError, Result, WithField};

const FILING: &str = "Filing";
const TIMING: &str = "Before and after it is due";
const WAITING: &str = "Waiting for something";

// The fields of a tickler, as `create`, `add` and `edit` take them.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default)]
pub struct DetailArgs {
    #[arg(skip)]
    pub title: Option<String>,
    /// As said: "in 3 days", "friday afternoon", "every weekday at 9am", "someday"
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    #[arg(
        help = "When: \"in 3 days\", \"friday afternoon\", 2027-01-05T09:00, \"every monday 9am\""
    )]
    pub due: Option<String>,
    /// All that a reader with no memory of this conversation needs
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        help = "What a reader will need by then"
    )]
    pub body: Option<String>,
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        help = "Labels, with commas between them"
    )]
    pub tags: Option<Vec<String>>,
    /// Tags to add
    #[arg(
        long,
        value_name = "TAG",
        value_delimiter = ',',
        help = "Add a label to those that it has"
    )]
    pub tag: Vec<String>,
    #[schemars(extend("enum" = ["none", "high", "normal", "low"]))]
    #[arg(
        long,
        value_name = "LEVEL",
        help = "high, normal or low; a check shows the high ones first"
    )]
    pub priority: Option<String>,
    /// Leave out for the user's reminders; agent for your own follow-ups; push; both
    #[arg(
        long,
        value_name = "CHANNEL",
        help = "agent (the default), push, both, or a channel from config.toml"
    )]
    pub notify: Option<String>,
    /// Add a line to its log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
    #[arg(long, value_name = "NAME", help = "Who it is from", help_heading = FILING)]
    pub creator: Option<String>,
    /// Show it only in this project; "." is the current one
    #[arg(long, value_name = "NAME", help_heading = FILING)]
    #[arg(help = "Its project; . is the current git repository or directory")]
    pub project: Option<String>,
    /// Updates the pending tickler with this key, if any
    #[arg(long, help_heading = FILING)]
    #[arg(help = "A name by which a later create updates this tickler and makes no copy")]
    pub key: Option<String>,
    /// IANA zone to read due in, or "local"
    #[arg(
        long,
        value_name = "ZONE",
        help = "The zone that --due is read in and a series keeps: an IANA name, local or floating"
    )]
    pub tz: Option<String>,
    /// Repeat; due is the first occurrence
    #[command(flatten)]
    pub recur: RecurArgs,
    /// Once due, come up this often instead of at every check
    #[command(flatten)]
    pub nag: NagArgs,
    /// Heads-ups this long before due: 1w, 1d
    #[arg(long, value_name = "1w,1d", value_delimiter = ',', help_heading = TIMING)]
    #[arg(help = "Give a heads-up this long before it is due")]
    pub warn: Option<Vec<String>>,
    /// This long after due it is missed: 2h
    #[arg(long, value_name = "DURATION", help_heading = TIMING)]
    pub expires: Option<String>,
    /// Come due when this holds; due is an optional deadline: done:ID, file:GLOB, pr:N[=merged],
    /// checks:N|BRANCH[=passed], review:N[=approved], issue:N, release:OWNER/REPO, ci:RUN, exit:PID,
    /// command:git push and edit:GLOB (just before you do so), branch:NAME, session (the next one)
    #[arg(long, value_name = "NAME:ARG", help_heading = WAITING)]
    #[arg(
        help = "Come due as soon as this holds: done:TICKLER, file:GLOB, pr:NUMBER, ci:RUN, \
                checks:NUMBER, review:NUMBER, issue:NUMBER, release:OWNER/REPO, \
                exit:PID, command:WORDS, edit:GLOB, branch:NAME, session, or your own"
    )]
    pub when: Option<String>,
    /// Wait this long after when holds
    #[arg(long, value_name = "DURATION", help_heading = WAITING)]
    #[arg(help = "Wait this long after the condition is met")]
    pub delay: Option<String>,
    /// For notify run:NAME: skip the run unless this holds
    #[serde(rename = "if")]
    #[arg(long = "if", value_name = "NAME:ARG", help_heading = WAITING)]
    #[arg(help = "For a run: skip it unless this holds")]
    pub precondition: Option<String>,
    /// For a run: work in a git worktree of its own, and leave a branch
    #[serde(skip)]
    #[arg(long, help_heading = WAITING)]
    pub worktree: bool,
}

// The fields of a nag.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[command(next_help_heading = TIMING)]
#[serde(default)]
pub struct NagArgs {
    /// A duration: 4h, 1d
    #[arg(long = "nag", value_name = "DURATION", allow_hyphen_values = true)]
    #[arg(help = "Once it is due, speak up only this often: 4h, 1d")]
    pub every: Option<String>,
    /// Fall silent after this many fires
    #[schemars(range(min = 1))]
    #[arg(long = "nag-max", value_name = "N", allow_negative_numbers = true)]
    pub max: Option<i64>,
}

// The arguments of `edit`. Without an id, they are those of the tool that creates.
#[derive(Args, Debug, Default, Deserialize, JsonSchema)]
#[group(skip)]
#[serde(default)]
pub struct EditArgs {
    /// Edit this tickler: only what is given changes
    #[arg(
        required = true,
        help = "An id, its first four characters or more, a key, or words of a title"
    )]
    pub id: Option<String>,
    /// In an edit: move just this occurrence to due
    #[arg(long, help = "Move just this occurrence of a series to --due")]
    pub only: bool,
    #[arg(
        long,
        value_name = "TAG",
        value_delimiter = ',',
        help = "Take a label away"
    )]
    pub untag: Vec<String>,
    /// Fields to take away in an edit, such as body, recur, nag, when, warn, ends
    #[schemars(description = "Fields to remove in an edit: body, recur, nag, when, warn, ends")]
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    pub clear: Vec<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub details: DetailArgs,
}

impl DetailArgs {
    /// Parses the arguments of a new tickler.
    pub fn parse_for_create(&self, context: &Context) -> Result<Changes> {
        // In an edit, a blank value clears its field. Here it is most likely a script's unset
        // variable.
        for (field, text) in [
            (Field::Project, &self.project),
            (Field::Key, &self.key),
            (Field::When, &self.when),
            (Field::If, &self.precondition),
            (Field::Delay, &self.delay),
            (Field::Expires, &self.expires),
        ] {
            if matches!(text_patch(text.as_deref()), Patch::Clear) {
                return Err(Error::input(field, InputError::BLANK));
            }
        }
        self.parse(context)
    }

    /// Whether a due is given, and nothing else but its zone and a note.
    fn gives_only_a_time(&self) -> bool {
        self.due.is_some()
            && Self {
                due: None,
                tz: None,
                note: None,
                ..self.clone()
            } == Self::default()
    }

    fn parse(&self, context: &Context) -> Result<Changes> {
        let clock = &context.clock;
        let zone = parse_zone(self.tz.as_deref(), Field::Zone, clock)?;
        Ok(Changes {
            title: self.title.clone(),
            body: self.body.clone().into(),
            tags: self.tags.clone().into(),
            added_tags: self.tag.clone(),
            removed_tags: Vec::new(),
            priority: self.priority.as_deref().map(parse_priority).transpose()?,
            creator: self.creator.as_deref().and_then(non_blank),
            project: text_patch(self.project.as_deref())
                .try_map(|name| parse_project(name, context))?,
            key: text_patch(self.key.as_deref()),
            channel: Patch::from(self.notify.as_deref())
                .try_map(|name| choose_notify(name, Field::Notify, context))?,
            nag: self.nag.parse()?.into(),
            recur: self.recur.parse(clock)?.into(),
            zone: zone
                .zip(self.tz.clone())
                .map(|(zone, as_typed)| NamedZone { zone, as_typed }),
            due: parse_phrase(self.due.as_deref(), Field::Due, clock)?,
            condition: text_patch(self.when.as_deref())
                .try_map(|text| parse_condition(&text, context))?,
            delay: duration_patch(self.delay.as_deref(), Field::Delay)?,
            run_options: RunOptions {
                has_worktree: self.worktree.then_some(true),
                clears_allowed: false,
            },
            precondition: text_patch(self.precondition.as_deref())
                .try_map(|text| parse_precondition(&text, context))?,
            warn: Patch::from(self.warn.as_deref()).try_map(parse_warn)?,
            expires: duration_patch(self.expires.as_deref(), Field::Expires)?
                .try_map(|length| Ok::<_, Error>(Box::new(length)))?,
            note: self.note.clone(),
            doubts: Vec::new(),
        })
    }
}

impl EditArgs {
    /// Parses the arguments of an edit.
    pub fn parse(&self, context: &Context) -> Result<Edit> {
        if self.details == DetailArgs::default() && self.clear.is_empty() && self.untag.is_empty() {
            return Err(Error::input(Field::Edit, ArgumentError::NothingToChange));
        }
        if self.only
            && !(self.details.gives_only_a_time() && self.clear.is_empty() && self.untag.is_empty())
        {
            return Err(Error::input(Field::Only, ArgumentError::OnlyTakesADue));
        }
        let mut changes = self.details.parse(context)?;
        changes.removed_tags.clone_from(&self.untag);
        clear::apply(&self.clear, &mut changes)?;
        Ok(Edit {
            target: self.id.clone().unwrap_or_default(),
            changes,
            due_change: if self.only {
                DueChange::MoveOccurrence
            } else {
                DueChange::Move
            },
        })
    }
}

impl NagArgs {
    /// Returns `None` if nothing was given.
    fn parse(&self) -> Result<Option<NagChanges>> {
        if *self == Self::default() {
            return Ok(None);
        }
        Ok(Some(NagChanges {
            every: self
                .every
                .as_deref()
                .map(Duration::parse)
                .transpose()
                .with_field(Field::NagEvery)?,
            max: self.max.map(Nag::check_max).transpose()?,
        }))
    }
}

fn parse_priority(text: &str) -> Result<Priority> {
    let error = || InputError::NotOneOf {
        given: text.to_owned(),
        what: "a priority",
        choices: &["high", "normal", "low"],
    };
    Priority::parse(text)
        .ok_or_else(error)
        .with_field(Field::Priority)
}

/// Reads the times of the heads-ups. A blank list takes them away.
fn parse_warn(items: &[String]) -> Result<Vec<Duration>> {
    let texts = items
        .iter()
        .flat_map(|item| item.split(','))
        .filter_map(non_blank);
    texts
        .map(|text| Duration::parse(&text).with_field(Field::Warn))
        .collect()
}
