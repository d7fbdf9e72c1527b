//! The arguments of `complete` and `delete`.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::values::parse_phrase;
use crate::commands;
use crate::commands::{Complete, Context, Targets};
use crate::language::past_time;
use crate::model::Outcome;
use crate::render::Reply;
use crate::util::error::{Error, Field, InputError, Result, WithField};

// The ticklers that a command is about.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TargetArgs {
    /// Id or its start, key, or title words
    #[arg(skip)]
    pub id: Option<String>,
    #[arg(
        value_name = "ID",
        help = "Ids or their first four characters or more, keys, or words of a title"
    )]
    pub ids: Vec<String>,
}

// The arguments of `complete`.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CompleteArgs {
    #[serde(flatten)]
    #[command(flatten)]
    pub targets: TargetArgs,
    /// Skipped, not done
    #[arg(long)]
    pub skip: bool,
    /// When it was done, if earlier: "yesterday 6pm"
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
    /// Skip only this later day of a series
    #[arg(long, value_name = "DAY", requires = "skip")]
    pub on: Option<String>,
    /// Add a line to its log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
}

impl TargetArgs {
    /// Parses the arguments, which must name at least one tickler.
    pub fn parse(&self) -> Result<Targets> {
        Targets::new(self.id.iter().chain(&self.ids).cloned().collect())
    }
}

impl CompleteArgs {
    /// Runs the command that the arguments choose: that which leaves out a day, or else `complete`.
    pub fn run(&self, context: &Context) -> Result<Box<Reply>> {
        let clock = &context.clock;
        let targets = self.targets.parse()?;
        match (
            parse_phrase(self.on.as_deref(), Field::On, clock)?,
            &self.at,
        ) {
            (Some(_), Some(_)) => Err(Error::input(Field::At, InputError::NotWith(Field::On))),
            (Some(day), None) => {
                commands::skip_day(context, &targets, &day, self.note.as_deref()).map(Reply::boxed)
            }
            (None, at) => {
                let at = at
                    .as_deref()
                    .map(|text| past_time(text, clock))
                    .transpose()
                    .with_field(Field::At)?;
                let outcome = if self.skip {
                    Outcome::Skipped
                } else {
                    Outcome::Done
                };
                commands::complete(
                    context,
                    &Complete {
                        targets,
                        outcome,
                        at,
                        note: self.note.clone(),
                    },
                )
                .map(Reply::boxed)
            }
        }
    }
}
