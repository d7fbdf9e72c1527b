//! Whether a tickler's text was written on this machine. Text from elsewhere starts no agent's
//! turn, and goes to a program only if the config allows that.

use super::TicklerId;
use super::schedule::Schedule;
use super::state::State;
use super::tickler::{Source, Tickler};

impl Tickler {
    /// Marks a version that came from elsewhere. `known` is this machine's version, or another
    /// occurrence of the series. A version that adds nothing to that one is trusted as far as that
    /// one was.
    pub fn mark_received(&mut self, source: Source, known: Option<&Self>) {
        self.bookkeeping.source = match known {
            Some(known) if self.has_no_new_text(known) && self.has_no_new_run(known) => {
                known.bookkeeping.source
            }
            _ => self.bookkeeping.source.max(Some(source)),
        };
        if let Some(wait) = &mut self.wait {
            let local = known
                .and_then(|known| known.wait.as_deref())
                .filter(|local| local.condition == wait.condition);
            wait.dir = local.and_then(|local| local.dir.clone());
            wait.main_dir = local.and_then(|local| local.main_dir.clone());
        }
    }

    fn has_no_new_text(&self, known: &Self) -> bool {
        let has_known_notes = self.log.iter().all(|note| known.log.contains(note));
        has_known_notes && self.text() == known.text()
    }

    /// Returns the tickler without its notes, and without all that says when it comes due.
    fn text(&self) -> Self {
        let mut text = Self {
            id: TicklerId::default(),
            schedule: Schedule::default(),
            state: State::Pending,
            nag: None,
            log: Vec::new(),
            created_at: None,
            warn: Vec::new(),
            expires: None,
            pauses: Vec::new(),
            priority: Default::default(),
            snoozes: None,
            is_due_counted: false,
            passed_slots: 0,
            unanswered_before: 0,
            ..self.content()
        };
        if let Some(key) = &mut text.key {
            key.due_as_typed = None;
        }
        if let Some(wait) = &mut text.wait {
            wait.met_at = None;
            wait.has_failed = false;
            wait.delay = None;
        }
        text
    }

    /// Whether this version makes a program run only when `known` would have. Whoever chooses the
    /// time of a run has chosen something too.
    fn has_no_new_run(&self, known: &Self) -> bool {
        if !self.channel.runs_program() || !self.is_pending() {
            return true;
        }
        let has_same_repeats =
            self.nag == known.nag && self.warn == known.warn && self.series() == known.series();
        if self.id == known.id {
            has_same_repeats
                && known.is_pending()
                && self.due() == known.due()
                && self.fires.last_at >= known.fires.last_at
        } else {
            has_same_repeats && !self.is_snoozed() && self.slot_time() > known.slot_time()
        }
    }
}
