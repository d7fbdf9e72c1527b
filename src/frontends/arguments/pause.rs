//! The arguments of `pause` and `resume`.

use clap::Args;

use super::ScopeArgs;
use super::error::ArgumentError;
use super::values::{parse_phrase, parse_zone};
use crate::commands::{Context, Delay, PauseRequest, Selection, Targets};
use crate::util::error::{Error, Field, Result};

// The ticklers that `pause` and `resume` are about.
#[derive(Args)]
pub struct PauseScopeArgs {
    /// Ids, keys, or words of a title
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Every pending tickler with this tag
    #[arg(long)]
    pub tag: Vec<String>,
    /// Every pending tickler of this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    /// Every pending tickler
    #[arg(long)]
    pub all: bool,
}

// The arguments of `pause`.
#[derive(Args)]
pub struct PauseArgs {
    #[command(flatten)]
    scope: PauseScopeArgs,
    /// When the pause starts [default: now]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// When it ends; a day means its start [default: when it is resumed]
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// The zone to read both in [default: the local one]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// Add a line to each log, such as why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

impl PauseScopeArgs {
    /// Parses the arguments. Only `all` selects everything, so that an unset variable in a script
    /// silences nothing.
    pub fn parse(&self, context: &Context) -> Result<Selection> {
        let scope = ScopeArgs {
            tag: self.tag.clone(),
            project: self.project.clone(),
            creator: None,
        };
        let filter = scope.parse(context)?;
        match (self.ids.is_empty(), filter.is_empty(), self.all) {
            (false, true, false) => Ok(Selection::Named(Targets::new(self.ids.clone())?)),
            (true, false, _) | (true, true, true) => Ok(Selection::Matching(Box::new(filter))),
            _ => Err(Error::input(Field::Id, ArgumentError::NoOneSelection)),
        }
    }
}

impl PauseArgs {
    /// Parses the arguments.
    pub fn parse(&self, context: &Context) -> Result<PauseRequest> {
        let clock = &context.clock;
        let until = parse_phrase(self.until.as_deref(), Field::Until, clock)?;
        Ok(PauseRequest {
            is_sweeping: false,
            selection: self.scope.parse(context)?,
            from: parse_phrase(self.from.as_deref(), Field::From, clock)?,
            until: until.map(|phrase| Delay::Until {
                phrase: Box::new(phrase),
                field: Field::Until,
            }),
            zone: parse_zone(self.tz.as_deref(), Field::Zone, clock)?,
            note: self.note.clone(),
        })
    }
}
