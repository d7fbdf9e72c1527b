//! A change to one record, and the record as the fields that changes, undo and merges work on.

use serde::{Deserialize, Serialize};

use super::tickler::{Passage, Tickler};
use crate::support::json::Members;

/// What a check or a send records. Changing only these is no change to the tickler.
pub const FIRE_FIELDS: [&str; 3] = ["lastFiredAt", "nagFireCount", "escalatedFor"];
/// When and how a record got here, as opposed to what it says.
pub const BOOKKEEPING: [&str; 4] = ["updatedAt", "importedAt", "cameBy", "whenFolder"];

/// Through what a change was made.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Cli,
    Mcp,
    Phone,
    Sync,
    /// tickler's own doing: a series that advanced, a condition that was met.
    Tickler,
}

impl Via {
    pub fn is_person_or_agent(self) -> bool {
        matches!(self, Self::Cli | Self::Mcp | Self::Phone)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cli => "CLI",
            Self::Mcp => "MCP",
            Self::Phone => "phone",
            Self::Sync => "sync",
            Self::Tickler => "tickler",
        }
    }
}

impl Tickler {
    pub fn fields(&self) -> Members {
        let mut fields = Members::default();
        // Of two members with one name the first is ours, and the other is kept under a name of its own.
        for (name, value) in Members::of(self).iter() {
            match fields.get(name) {
                None => fields.put(name, Some(value)),
                Some(_) => fields.put(&format!("{name}~"), Some(value)),
            }
        }
        fields
    }

    /// What it says, whenever it was written and however often it has fired.
    pub fn content(&self) -> Members {
        let mut fields = self.fields();
        fields.retain(|name| !FIRE_FIELDS.contains(&name) && !BOOKKEEPING.contains(&name));
        fields
    }

    pub fn differs_only_by_fires_from(&self, other: &Self) -> bool {
        let Self { last_fired_at, nag_fire_count, ref escalated_for, .. } = *other;
        Self { last_fired_at, nag_fire_count, escalated_for: escalated_for.clone(), ..self.clone() } == *other
    }

    /// Marks a version that came from outside. If it says what `known` says, which is this machine's
    /// version or another occurrence, it is trusted as far as that one was.
    pub fn arrive(&mut self, by: Passage, known: Option<&Self>) {
        let words =
            |its: &Self| (its.title.clone(), its.body.clone(), its.notify.clone(), its.origin.clone());
        self.came_by = match known {
            Some(known) if words(known) == words(self) => known.came_by,
            _ => self.came_by.max(Some(by)),
        };
        self.when_folder =
            known.filter(|known| known.when == self.when).and_then(|known| known.when_folder.clone());
    }
}
