//! The arguments of `create`, `add` and `edit`.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::clear;
use super::values::{non_blank, parse_phrase, parse_project, parse_zone};
use crate::commands::{
    Changes, Context, DueChange, Edit, NagChanges, NamedZone, Patch, PatternChange, RecurChanges,
    choose_channel, parse_condition, parse_precondition,
};
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::model::Priority;
use crate::recur::{
    Days, DaysField, Frequency, Nag, Pattern, Rrule, RuleError, parse_cron, parse_weekdays,
};
use crate::time::{Clock, Duration, Phrase};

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
    #[schemars(extend("enum" = ["high", "normal", "low"]))]
    #[arg(
        long,
        value_name = "LEVEL",
        help = "high, normal or low; a check shows the high ones first"
    )]
    pub priority: Option<String>,
    /// agent (default), or push to reach the user's phone
    #[arg(
        long,
        value_name = "CHANNEL",
        help = "agent (the default), push, or a channel from config.toml"
    )]
    pub notify: Option<String>,
    /// Add a line to its log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
    #[arg(long, value_name = "NAME", help = "Who it is from", help_heading = FILING)]
    pub creator: Option<String>,
    /// Show it only in this project; "." is the current one
    #[arg(
        long,
        value_name = "NAME",
        help = "Its project; . is the present git repository or folder", help_heading = FILING
    )]
    pub project: Option<String>,
    /// Update the pending tickler with this key, if any, instead of adding one
    #[arg(
        long,
        help = "A name by which a later create updates this tickler and makes no copy", help_heading = FILING
    )]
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
    pub recur: RecurArgs,
    /// Once due, come up this often instead of at every check
    #[command(flatten)]
    pub nag: NagArgs,
    /// Heads-ups this long before due: 1w, 1d
    #[arg(long, value_name = "1w,1d", value_delimiter = ',', help = "Give a heads-up this long before it is due", help_heading = TIMING)]
    pub warn: Option<Vec<String>>,
    /// This long after due it is missed: 2h
    #[arg(long, value_name = "DURATION", help_heading = TIMING)]
    pub expires: Option<String>,
    /// Come due as soon as this holds, with due as the deadline: done:ID, file:GLOB, pr:NUMBER
    /// ends, ci:RUN ends
    #[arg(long, value_name = "NAME:ARG", help = "Come due as soon as this holds: done:TICKLER, file:GLOB, pr:NUMBER, ci:RUN, or your own", help_heading = WAITING)]
    pub when: Option<String>,
    /// Wait this long after when holds
    #[arg(long, value_name = "DURATION", help = "Wait this long after the condition is met", help_heading = WAITING)]
    pub delay: Option<String>,
    /// For notify run:NAME: skip the run unless this holds
    #[serde(rename = "if")]
    #[arg(long = "if", value_name = "NAME:ARG", help = "For a run: skip it unless this holds", help_heading = WAITING)]
    pub precondition: Option<String>,
}

// The fields of a series.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[command(next_help_heading = "Repeating")]
#[serde(default, rename_all = "camelCase")]
pub struct RecurArgs {
    /// hourly, daily, weekdays, weekly[:MO,WE], monthly[:15|last|2TU|-1FR], yearly, cron:... or
    /// RRULE:...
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
    /// Five crontab fields
    #[arg(skip)]
    pub cron: Option<String>,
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
    /// A late completion passes over no occurrence
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub catch_up: Option<bool>,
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
                return Err(Error::input(field, InputError::Blank));
            }
        }
        self.parse(context)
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
                .try_map(|name| choose_channel(name, Field::Notify, context))?,
            nag: self.nag.parse()?.into(),
            recur: self.recur.parse(clock)?.into(),
            zone: zone
                .zip(self.tz.clone())
                .map(|(zone, as_typed)| NamedZone { zone, as_typed }),
            due: parse_phrase(self.due.as_deref(), Field::Due, clock)?,
            condition: text_patch(self.when.as_deref())
                .try_map(|text| parse_condition(&text, context))?,
            delay: duration_patch(self.delay.as_deref(), Field::Delay)?,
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
            return Err(Error::input(Field::Edit, InputError::NothingToChange));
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

impl RecurArgs {
    /// Returns `None` if nothing was given.
    fn parse(&self, clock: &Clock) -> Result<Option<RecurChanges>> {
        if *self == Self::default() {
            return Ok(None);
        }
        // A duration may have commas, so `1w,1d` would be read as eight days.
        if let Some(lead) = self.lead.as_ref().filter(|lead| lead.contains(',')) {
            return Err(Error::input(
                Field::Lead,
                InputError::LeadIsAList(lead.clone()),
            ));
        }
        let ends = match self.ends.as_deref() {
            Some(text) if text.trim().eq_ignore_ascii_case("never") => Patch::Clear,
            text => Patch::from(text)
                .try_map(|text| Phrase::parse(text, clock))
                .with_field(Field::Ends)?,
        };
        Ok(Some(RecurChanges {
            pattern: self.pattern()?,
            zone: parse_zone(self.tz.as_deref(), Field::SeriesZone, clock)?,
            interval: self.interval,
            ends,
            lead: duration_patch(self.lead.as_deref(), Field::Lead)?,
            after_done: self.after_done,
            auto_advance: self.auto_advance,
            catch_up: self.catch_up,
        }))
    }

    fn pattern(&self) -> Result<Option<PatternChange>, RuleError> {
        if let Some(text) = &self.shorthand {
            return Ok(Some(PatternChange::Whole(Pattern::parse(text)?)));
        }
        let days = Days {
            weekdays: self.by_weekday.as_ref().map(parse_weekdays).transpose()?,
            month_day: self.by_month_day,
            nth: self.nth,
            rrule: match (self.rrule.as_deref(), self.cron.as_deref()) {
                (Some(_), Some(_)) => {
                    return Err(RuleError::DoesNotFit {
                        field: DaysField::Rrule,
                        frequency: "cron",
                    });
                }
                (Some(text), None) => Some(Box::new(Rrule::parse(text)?)),
                (None, Some(line)) => Some(Box::new(parse_cron(line)?)),
                (None, None) => None,
            },
        };
        let frequency = match &self.freq {
            Some(name) if self.cron.is_some() && name.eq_ignore_ascii_case("cron") => {
                Frequency::Rrule
            }
            Some(name) => Frequency::parse(name)?,
            None if days.rrule.is_some() => Frequency::Rrule,
            None if days == Days::default() => return Ok(None),
            None => return Ok(Some(PatternChange::Days(days))),
        };
        Ok(Some(PatternChange::Whole(Pattern::new(frequency, days)?)))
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
    let problem = || InputError::NotOneOf {
        given: text.to_owned(),
        choices: &["high", "normal", "low"],
    };
    Priority::parse(text)
        .ok_or_else(problem)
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

fn duration_patch(text: Option<&str>, field: Field) -> Result<Patch<Duration>> {
    text_patch(text)
        .try_map(|text| Duration::parse(&text))
        .with_field(field)
}

/// A blank text clears its field.
fn text_patch(text: Option<&str>) -> Patch<String> {
    match text {
        None => Patch::Keep,
        Some(text) => non_blank(text).map_or(Patch::Clear, Patch::Set),
    }
}
