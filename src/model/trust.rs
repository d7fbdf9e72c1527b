//! Whether a tickler's text was written on this machine. Text from elsewhere starts no agent's
//! turn, and goes to a program only if the config allows that.

use super::{Source, Tickler, TicklerId};
use crate::model::{Priority, Progress, Timing};

impl Tickler {
    /// Marks a version that came from elsewhere. `known` is this machine's version, or another
    /// occurrence of the series. A version that adds nothing to that one is trusted as far as that
    /// one was.
    pub fn mark_received(&mut self, source: Source, known: Option<&Self>) {
        self.provenance.source = match known {
            Some(known) if self.has_no_new_text(known) && self.has_no_new_run(known) => {
                known.provenance.source
            }
            _ => self.provenance.source.max(Some(source)),
        };
        if let Some(wait) = &mut self.timing.wait {
            let local = known
                .and_then(|known| known.timing.wait.as_deref())
                .filter(|local| local.condition == wait.condition);
            wait.dir = local.and_then(|local| local.dir.clone());
            wait.main_dir = local.and_then(|local| local.main_dir.clone());
        }
    }

    fn has_no_new_text(&self, known: &Self) -> bool {
        let has_known_notes = self
            .progress
            .log
            .iter()
            .all(|note| known.progress.log.contains(note));
        has_known_notes && self.text() == known.text()
    }

    /// Returns the tickler without its notes, and without all that says when it comes due.
    fn text(&self) -> Self {
        let shared = self.without_metadata();
        let mut text = Self {
            id: TicklerId::default(),
            timing: Timing {
                wait: shared.timing.wait,
                ..Timing::default()
            },
            progress: Progress::default(),
            ..shared
        };
        text.content.priority = Priority::default();
        text.provenance.created_at = None;
        text.delivery.set_nag(None);
        if let Some(key) = &mut text.content.key {
            key.due_as_typed = None;
        }
        if let Some(wait) = &mut text.timing.wait {
            wait.met_at = None;
            wait.has_failed = false;
            wait.delay = None;
        }
        text
    }

    /// Whether this version runs a program only when `known` would have. Changing a run's time
    /// needs the same trust as changing its text.
    fn has_no_new_run(&self, known: &Self) -> bool {
        if !self.channel().runs_program() || !self.is_pending() {
            return true;
        }
        let has_same_repeats = self.delivery.nag() == known.delivery.nag()
            && self.timing.warn == known.timing.warn
            && self.series() == known.series();
        if self.id == known.id {
            has_same_repeats
                && known.is_pending()
                && self.due() == known.due()
                && self.progress.fires.last_at >= known.progress.fires.last_at
        } else {
            has_same_repeats && !self.timing.is_snoozed() && self.slot_time() > known.slot_time()
        }
    }
}
