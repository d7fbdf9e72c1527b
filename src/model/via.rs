//! Through what a change was made.

use serde::{Deserialize, Serialize};

/// Through what a change was made. The change log records it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Cli,
    Mcp,
    Phone,
    /// A button of a desktop notification was pressed.
    Desktop,
    Sync,
    /// tickler acted by itself, as when a series advances or a condition is met.
    Tickler,
}

impl Via {
    /// Whether somebody asked for the change on this machine or from their phone.
    pub fn is_person_or_agent(self) -> bool {
        matches!(self, Self::Cli | Self::Mcp | Self::Phone | Self::Desktop)
    }
}
