//! The store as it was at one moment.

use std::path::PathBuf;

use super::unusable::UnusableRecord;
use super::{Document, Fingerprint, lenient};
use crate::model::Tickler;
use crate::model::time_effects::TimeEffects;
use crate::util::text::shell_path;
use crate::util::warning::Warning;

const MAX_IGNORED_NAMED: usize = 5;

#[derive(Debug, Default)]
pub struct Snapshot {
    pub document: Document,
    pub time_effects: TimeEffects,
    pub(super) path: PathBuf,
    /// The copies that a file-syncing program has left beside the store, merged or not.
    pub(super) conflict_copies: Vec<(PathBuf, Fingerprint)>,
    /// What was wrong with the archive, or went wrong after a write.
    pub(super) other_warnings: Vec<Warning>,
    /// False for a missing or blank file, which must not displace a backup.
    pub(super) has_content: bool,
}

impl Snapshot {
    pub fn ticklers(&self) -> &[Tickler] {
        &self.document.ticklers
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.document.unusable_warnings(&self.path, false);
        warnings.extend(self.unmerged_copies().map(|copy| {
            Warning::new(format!(
                "A conflict copy of the store may hold reminders that are not here. Run `tickler \
             import {} --merge`.",
                shell_path(copy)
            ))
        }));
        let ignored = self.ticklers().iter().filter_map(|tickler| {
let names = lenient::ignored_fields(tickler);
(!names.is_empty()).then(|| Warning::new(format!("{} has a value for {} that cannot be used, and is ignored. Fix or remove it in {}.", tickler.label(), names.join(" and "), self.path.display()))) });
        warnings.extend(ignored.take(MAX_IGNORED_NAMED));
        warnings.extend_from_slice(&self.other_warnings);
        warnings
    }

    /// Returns what went wrong after the write that made this snapshot.
    pub fn write_warnings(self) -> Vec<Warning> {
        self.other_warnings
    }

    /// Whether "nothing is due" could be untrue.
    pub fn may_hide_a_reminder(&self) -> bool {
        self.unmerged_copies().next().is_some()
            || self
                .document
                .unusable
                .iter()
                .any(UnusableRecord::may_be_pending)
    }

    fn unmerged_copies(&self) -> impl Iterator<Item = &PathBuf> {
        self.conflict_copies
            .iter()
            .filter(|(_, fingerprint)| !self.document.has_imported(fingerprint))
            .map(|(path, _)| path)
    }
}
