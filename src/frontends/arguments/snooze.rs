//! The arguments of `snooze`, through which a tool pauses and resumes too.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::error::ArgumentError;
use super::query::{ScopeArgs, with_range};
use super::values::{one_as_list, parse_phrase, parse_zone};
use super::{PauseScopeArgs, TargetArgs};
use crate::commands;
use crate::commands::{Context, Delay, PauseRequest, Selection, Snooze, SnoozeOptions};
use crate::language::{Duration, Phrase};
use crate::render::Reply;
use crate::time::Clock;
use crate::util::error::{Error, Field, InputError, Result, WithField};

// The arguments of `snooze`.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SnoozeArgs {
    #[serde(flatten)]
    #[command(flatten)]
    pub targets: TargetArgs,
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
    #[schemars(description = "Add a line to its log")]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
    /// In place of ids: every pending tickler due before this time. "now" is all the overdue
    #[schemars(
        description = "Instead of ids: all due before this time, narrowed by after, tag, project"
    )]
    #[arg(long, value_name = "TIME")]
    pub before: Option<String>,
    /// Narrows before to those due from this time on
    #[schemars(description = "Start of the range or pause")]
    #[arg(long, value_name = "TIME")]
    pub after: Option<String>,
    /// Narrows before to those with this tag
    #[schemars(description = "")]
    #[schemars(with = "Option<String>")]
    #[serde(deserialize_with = "one_as_list")]
    #[arg(long)]
    pub tag: Vec<String>,
    /// Narrows before to those with this project
    #[schemars(description = "")]
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    /// true: nothing of id, ids, tag, project or all is due from after to until, as on a holiday.
    /// false: resume
    #[arg(skip)]
    pub pause: Option<bool>,
    #[arg(skip)]
    pub all: bool,
}

impl SnoozeArgs {
    /// Runs the command that the arguments choose: `pause`, `resume` or `snooze`.
    pub fn run(&self, context: &Context) -> Result<Box<Reply>> {
        let scope = PauseScopeArgs {
            ids: self
                .targets
                .id
                .iter()
                .chain(&self.targets.ids)
                .cloned()
                .collect(),
            tag: self.tag.clone(),
            project: self.project.clone(),
            all: self.all,
        };
        // Some clients fill in `false` for every flag, so with a time that is still a snooze.
        let has_time = self.duration.is_some() || self.until.is_some();
        match self.pause {
            Some(true) if self.before.is_some() => Err(Error::input(
                Field::Before,
                InputError::NotWith(Field::Pause),
            )),
            Some(true) => {
                let request = PauseRequest {
                    is_sweeping: false,
                    selection: scope.parse(context)?,
                    from: parse_phrase(self.after.as_deref(), Field::From, &context.clock)?,
                    until: has_time.then(|| self.delay(&context.clock)).transpose()?,
                    zone: parse_zone(self.tz.as_deref(), Field::Zone, &context.clock)?,
                    note: self.note.clone(),
                };
                commands::pause(context, &request).map(Reply::boxed)
            }
            Some(false) if !has_time => {
                commands::resume(context, &scope.parse(context)?).map(Reply::boxed)
            }
            _ if self.all && self.before.is_none() => Err(Error::input(
                Field::Named("all".to_owned()),
                InputError::Needs(Field::Pause),
            )),
            _ => commands::snooze(context, &self.parse(context)?).map(Reply::boxed),
        }
    }

    fn parse(&self, context: &Context) -> Result<Snooze> {
        let options = SnoozeOptions {
            said_at: None,
            delay: self.delay(&context.clock)?,
            zone: parse_zone(self.tz.as_deref(), Field::Zone, &context.clock)?,
            note: self.note.clone(),
        };
        Ok(Snooze {
            selection: self.selection(context)?,
            options,
        })
    }

    /// Moves the duration or the time from the end of the ids, where a command line has it. The
    /// longest one that can be read is taken.
    pub fn split_off_delay(&mut self, clock: &Clock) {
        let words = &mut self.targets.ids;
        // Without `--before`, the first word is an id whatever it looks like.
        let earliest_start = usize::from(self.before.is_none());
        let readable_start = (earliest_start..words.len()).find(|&start| {
            let text = words[start..].join(" ");
            match self.until {
                Some(_) => Duration::parse(&text).is_ok(),
                None => Delay::parse(&text, clock).is_ok(),
            }
        });
        // If nothing can be read, all that follows the id is taken, so that the error says why.
        let needs_delay = self.until.is_none() && earliest_start < words.len();
        let start = readable_start.or(needs_delay.then_some(earliest_start));
        self.duration = start.map(|start| words.split_off(start).join(" "));
    }

    fn delay(&self, clock: &Clock) -> Result<Delay> {
        match (&self.duration, &self.until) {
            (Some(text), None) => Delay::parse(text, clock),
            (None, Some(text)) => Ok(Delay::Until {
                phrase: Box::new(Phrase::parse(text, clock).with_field(Field::Until)?),
                field: Field::Until,
            }),
            (Some(_), Some(_)) => Err(Error::input(Field::Until, ArgumentError::UntilWithDuration)),
            (None, None) => Err(Error::input(
                Field::Duration,
                InputError::Missing("give one such as 3d, or a time"),
            )),
        }
    }

    fn selection(&self, context: &Context) -> Result<Selection> {
        if self.before.is_none() {
            if self.after.is_some() || !self.tag.is_empty() || self.project.is_some() {
                return Err(Error::input(
                    Field::Before,
                    InputError::Missing("after, tag and project only narrow it"),
                ));
            }
            return Ok(Selection::Named(self.targets.parse()?));
        }
        if self.targets.id.is_some() || !self.targets.ids.is_empty() {
            return Err(Error::input(Field::Before, ArgumentError::BeforeWithIds));
        }
        let scope = ScopeArgs {
            tag: self.tag.clone(),
            project: self.project.clone(),
            creator: None,
        };
        let filter = with_range(
            scope.parse(context)?,
            self.after.as_deref(),
            self.before.as_deref(),
            &context.clock,
        )?;
        Ok(Selection::Matching(Box::new(filter)))
    }
}
