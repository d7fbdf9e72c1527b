//! How much a tickler matters beside the others.

use serde::{Deserialize, Serialize};

/// How much a tickler matters. The order is that of a check, which shows the high ones first.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    High,
    #[default]
    Normal,
    Low,
}

impl Priority {
    /// Reads a priority by its name, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        [Self::High, Self::Normal, Self::Low]
            .into_iter()
            .find(|priority| priority.name().eq_ignore_ascii_case(text.trim()))
    }

    /// Returns the name that files and replies use.
    pub fn name(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Normal => "normal",
            Self::Low => "low",
        }
    }

    /// Whether this is the priority of a tickler that was given none.
    pub fn is_normal(&self) -> bool {
        *self == Self::Normal
    }
}
