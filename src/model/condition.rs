//! Something that makes a tickler due before its deadline.

use jiff::Timestamp;

use super::Tickler;
use crate::time::{Clock, Duration};

/// What opens the text of a condition that waits for another tickler.
const AFTER_TICKLER: &str = "done:";

/// Something that makes a tickler due as soon as it holds. Until then, the schedule is a deadline.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The condition as `NAME:ARG`.
    pub text: String,
    /// Where the condition is tested. Only a condition that was set on this machine, and that
    /// needs a test, has a folder.
    pub folder: Option<String>,
    /// How long after the condition is met the tickler comes due.
    pub delay: Option<Duration>,
    pub met_at: Option<Timestamp>,
}

impl Condition {
    /// Makes a condition that is not met yet, and has no delay.
    pub fn new(text: String, folder: Option<String>) -> Self {
        Self {
            text,
            folder,
            delay: None,
            met_at: None,
        }
    }

    /// Makes the condition that holds once the tickler with this id is finished.
    pub fn after_tickler(id: &str) -> Self {
        Self::new(format!("{AFTER_TICKLER}{id}"), None)
    }

    /// Returns the id of the tickler that the condition waits for, if it waits for one. A condition
    /// with a folder is the config's own, whatever its name.
    pub fn target(&self) -> Option<&str> {
        self.text
            .strip_prefix(AFTER_TICKLER)
            .filter(|_| self.folder.is_none())
    }

    /// Returns when the delay ends, if the condition has been met.
    fn end_of_delay(&self, clock: &Clock) -> Option<Timestamp> {
        let met_at = self.met_at?;
        match &self.delay {
            Some(delay) => delay.after(met_at, &clock.local),
            None => Some(met_at),
        }
    }
}

impl Tickler {
    /// Returns the condition that the tickler is pending on, unless it has been met.
    pub fn open_condition(&self) -> Option<&Condition> {
        self.condition
            .as_deref()
            .filter(|condition| self.is_pending() && condition.met_at.is_none())
    }

    /// Returns when the tickler comes due if its open condition never holds.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.open_condition().map(|_| self.due())
    }

    /// Returns the text of the tickler's condition, met or not.
    pub fn condition_text(&self) -> Option<&str> {
        self.condition
            .as_ref()
            .map(|condition| condition.text.as_str())
    }

    /// Records that the condition was met at `at`, and why. The tickler comes due when the delay
    /// ends, or at its deadline if that is sooner.
    pub fn meet_condition(&mut self, at: Timestamp, note: &str, clock: &Clock) {
        let Some(condition) = &mut self.condition else {
            return;
        };
        condition.met_at = Some(at);
        if let Some(due) = condition
            .end_of_delay(clock)
            .filter(|&due| due < self.schedule.due())
        {
            self.postpone(due);
        }
        self.add_note(at, note);
    }

    /// Whether the tickler's due follows from when its condition was met, and so is a time that
    /// nobody chose.
    pub fn is_timed_by_condition(&self, clock: &Clock) -> bool {
        self.condition
            .as_ref()
            .is_some_and(|condition| condition.end_of_delay(clock) == Some(self.schedule.due()))
    }
}
