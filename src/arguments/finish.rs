//! The arguments of `complete` and `delete`.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::commands::{Complete, Targets};
use crate::error::Result;
use crate::model::Outcome;

// The ticklers that a command is about.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TargetArgs {
    /// An id, or its first 4+ characters
    #[arg(skip)]
    pub id: Option<String>,
    /// Several at once
    #[arg(
        value_name = "ID",
        help = "Ids, or the first four characters or more of each"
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
    /// This occurrence is skipped, not done
    #[arg(long)]
    pub skip: bool,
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
    /// Parses the arguments.
    pub fn parse(&self) -> Result<Complete> {
        Ok(Complete {
            targets: self.targets.parse()?,
            outcome: if self.skip {
                Outcome::Skipped
            } else {
                Outcome::Done
            },
            note: self.note.clone(),
        })
    }
}
