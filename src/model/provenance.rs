//! Where a tickler came from.

use std::ops::Not;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::AssignmentKey;
use super::dormancy::USAGE_LIMIT_CREATOR;
use crate::time::just_after;

/// Who created a tickler, and how this version of it reached this machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    /// The number of the Telegram message whose photo or file it came with.
    pub attachment: Option<u32>,
    pub creator: String,
    pub created_at: Option<Timestamp>,
    pub origin: Option<Box<Origin>>,
    /// The assignment whose run created the tickler, and may therefore change it.
    pub made_by_run: Option<AssignmentKey>,
    /// The UID of the calendar task for this tickler, if another app created that task.
    pub calendar_uid: Option<String>,
    /// Whether an app chose the priority. Some make every task low, so that never silences a message.
    pub has_apps_priority: bool,
    /// The time of the last change. A fire is not a change.
    pub updated_at: Option<Timestamp>,
    /// For a finished occurrence or a missed one-off, the time of its last change while it was
    /// pending. A merge tells by this whether another copy has edited it since.
    pub edited_at: Option<Timestamp>,
    pub imported_at: Option<Timestamp>,
    /// How the text came, if it was not written on this machine.
    pub source: Option<Source>,
    /// Whether this is a later occurrence, which is computed for a reply and is not stored yet.
    pub is_projected: bool,
}

/// The conversation that made a tickler.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    pub session: String,
    pub cwd: String,
    /// Whether the conversation is one of Codex, and not of Claude Code.
    #[serde(default, rename = "codex", skip_serializing_if = "Not::not")]
    pub is_codex: bool,
    /// Whether the tickler is the conversation's own work, which wakes no other.
    #[serde(default, rename = "own", skip_serializing_if = "Not::not")]
    pub is_own_work: bool,
}

/// How text from elsewhere reached this machine. The later variant is the less trusted.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Import,
    Sync,
}

impl Provenance {
    /// Returns the conversation that made the tickler, if it can be resumed on this machine. Text
    /// from elsewhere, or text that could be mistaken for an option, is never put in a command.
    pub fn local_origin(&self) -> Option<&Origin> {
        let origin = self.origin.as_deref()?;
        (self.source.is_none() && !origin.session.starts_with('-')).then_some(origin)
    }

    pub fn is_own_work(&self) -> bool {
        self.local_origin().is_some_and(|origin| origin.is_own_work)
    }

    /// Records a change at `now`. The time never falls behind `previous`, or a slow clock would
    /// make this version look like an older one.
    pub fn mark_updated(&mut self, now: Timestamp, previous: Option<Timestamp>) {
        self.updated_at = Some(match previous {
            Some(previous) if previous > now => just_after(previous),
            _ => now,
        });
    }

    /// Whether the tickler is kept until a usage limit resets.
    pub fn is_for_usage_limit(&self) -> bool {
        self.creator == USAGE_LIMIT_CREATOR
    }
}
