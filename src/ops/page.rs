//! Choosing what fits in a reply of limited size. Whoever shows the reply says what things measure.

use super::Reply;
use crate::model::tickler::Tickler;
use crate::time::Clock;

/// How many of a tickler's notes a reminder shows.
pub const NOTES_SHOWN: usize = 3;

pub trait Page: Sync {
    /// What the notes of `reply` leave for its ticklers.
    fn room(&self, reply: &Reply) -> usize;
    /// What `tickler` takes, as it will be shown.
    fn size(&self, tickler: &Tickler, clock: &Clock) -> usize;
    /// How this reader gets at what was left out.
    fn advice(&self) -> &'static str;
}

/// The room that is left on a page. With no page, it is endless.
pub(super) struct Room<'a> {
    page: Option<&'a dyn Page>,
    clock: Clock,
    left: usize,
}

impl<'a> Room<'a> {
    pub fn on(page: Option<&'a dyn Page>, reply: &Reply) -> Self {
        Self { page, clock: reply.clock.clone(), left: page.map_or(usize::MAX, |page| page.room(reply)) }
    }

    /// How many of `ticklers` fit, from the first on, if `spared` is kept free.
    fn fill<'t>(&mut self, ticklers: impl IntoIterator<Item = &'t Tickler>, spared: usize) -> usize {
        let fits = |tickler: &&Tickler| {
            let size = self.page.map_or(0, |page| page.size(tickler, &self.clock));
            self.left.checked_sub(size).filter(|&left| left >= spared).map(|left| self.left = left).is_some()
        };
        ticklers.into_iter().take_while(fits).count()
    }

    pub fn take<'t>(&mut self, ticklers: impl IntoIterator<Item = &'t Tickler>) -> usize {
        self.fill(ticklers, 0)
    }

    /// Keeps what fits of both. `assured` gets at least one part in `parts`, and `others` the rest.
    pub fn share<'t>(&mut self, assured: &mut Vec<&'t Tickler>, parts: usize, others: &mut Vec<&'t Tickler>) {
        let first = self.fill(assured.iter().copied(), self.left - self.left / parts);
        let first = first + self.take(assured.get(first).copied());
        others.truncate(self.take(others.iter().copied()));
        assured.truncate(first + self.take(assured[first..].iter().copied()));
    }
}

/// `tickler` as a reminder shows it.
pub(super) fn with_last_notes(tickler: &Tickler) -> Tickler {
    let mut shown = tickler.clone();
    shown.log.drain(..shown.log.len().saturating_sub(NOTES_SHOWN));
    shown
}
