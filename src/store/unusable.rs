//! Records that cannot be read as ticklers.

use std::fmt;
use std::fmt::Formatter;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::RecordError;
use crate::model::{Status, TicklerId};
use crate::util::json::{self, JsonObject};
use crate::util::text::quote;

/// A record that cannot be read as a tickler. It is kept exactly as it is.
#[derive(Clone, Debug)]
pub struct UnusableRecord {
    /// The record's place among the file's records, from 0.
    pub position: usize,
    pub error: Arc<RecordError>,
    pub raw: Box<RawValue>,
}

impl UnusableRecord {
    pub fn id(&self) -> Option<TicklerId> {
        self.values_of("id").into_iter().next().map(TicklerId::from)
    }

    /// Returns what a message can name the record by.
    pub fn label(&self) -> RecordLabel {
        RecordLabel {
            number: self.position + 1,
            id: self.id(),
            title: self.values_of("title").into_iter().next(),
        }
    }

    /// Whether the record could be a pending tickler. Two records that a merge of text has fused
    /// are finished only if both are.
    pub fn may_be_pending(&self) -> bool {
        let statuses = self.values_of("status");
        let record_count = self.values_of("id").len().max(1);
        statuses.len() < record_count
            || statuses
                .iter()
                .any(|status| Status::parse(status) != Some(Status::Done))
    }

    /// Returns every text that the record has under `name`, in any letter case.
    fn values_of(&self, name: &str) -> Vec<String> {
        JsonObject::parse(self.raw.get())
            .unwrap_or_default()
            .iter()
            .filter(|(given, _)| given.eq_ignore_ascii_case(name))
            .filter_map(|(_, value)| json::lossy_string(value))
            .collect()
    }
}

/// What a message needs to name a record that is not a tickler.
#[derive(Clone, Debug)]
pub struct RecordLabel {
    /// The record's place in its file, from 1.
    pub number: usize,
    pub id: Option<TicklerId>,
    pub title: Option<String>,
}

/// Displays as `record 3 (id "8bb9…", title "Pay rent")`.
impl fmt::Display for RecordLabel {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut known = Vec::new();
        known.extend(self.id.as_ref().map(|id| format!("id {}", quote(id))));
        known.extend(
            self.title
                .as_ref()
                .map(|title| format!("title {}", quote(title))),
        );
        write!(out, "record {}", self.number)?;
        if !known.is_empty() {
            write!(out, " ({})", known.join(", "))?;
        }
        Ok(())
    }
}
