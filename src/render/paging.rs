//! Choosing which ticklers fit in a reply of limited size.

use std::borrow::{Borrow, Cow};

use super::Reply;
use crate::model::Tickler;
use crate::time::Clock;
use crate::util::notice::Notice;

/// How many of a tickler's notes a reminder shows.
pub const NOTES_SHOWN: usize = 3;

/// A limit on the size of a reply. The front end implements this, since only it knows how large
/// each item is.
pub trait Page {
    /// Returns the room that the notices and warnings of `reply` leave for ticklers.
    fn room(&self, reply: &Reply) -> usize;
    /// Returns the room that `tickler` takes, as it will be shown.
    fn size(&self, tickler: &Tickler, clock: &Clock) -> usize;
}

/// The part of a list that a request asks for.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub offset: usize,
    pub limit: Option<usize>,
}

impl Window {
    pub fn apply<T>(self, items: &mut Vec<T>) {
        items.drain(..self.offset.min(items.len()));
        items.truncate(self.limit.unwrap_or(usize::MAX));
    }

    /// Says how to get the rest, if only `shown` of `total` are in the reply.
    pub fn notice(self, shown: usize, total: usize) -> Option<Notice> {
        let next_offset = self.offset.saturating_add(shown);
        if next_offset < total {
            let left_out = total - next_offset;
            return Some(Notice::about_arguments(format!(
                "{left_out} more were left out. To get them, list again with offset {next_offset}."
            )));
        }
        let text = format!(
            "The offset {} is past the last of {total}; give a smaller one.",
            self.offset
        );
        (shown == 0 && total > 0).then(|| Notice::new(text))
    }
}

/// Fills a page with ticklers. With no page, everything fits.
pub struct Pager<'a> {
    page: Option<&'a dyn Page>,
    clock: Clock,
    room: usize,
}

impl<'a> Pager<'a> {
    /// Starts a page that has the notices and warnings of `reply` on it.
    pub fn new(page: Option<&'a dyn Page>, reply: &Reply) -> Self {
        Self {
            page,
            clock: reply.clock.clone(),
            room: page.map_or(usize::MAX, |page| page.room(reply)),
        }
    }

    /// Sets room aside for something other than ticklers.
    pub fn reserve(&mut self, room: usize) {
        self.room = self.room.saturating_sub(room);
    }

    /// Keeps as many of `ticklers` as fit, from the first on.
    pub fn keep_fitting(&mut self, ticklers: &mut Vec<impl Borrow<Tickler>>) {
        let count = self.fill(ticklers, 0);
        ticklers.truncate(count);
    }

    /// Like [`Self::keep_fitting`], for ticklers that are read one at a time.
    pub fn take_fitting<'t>(
        &mut self,
        ticklers: impl Iterator<Item = Cow<'t, Tickler>>,
    ) -> Vec<Tickler> {
        ticklers
            .take_while(|tickler| self.fill(&[&**tickler], 0) == 1)
            .map(Cow::into_owned)
            .collect()
    }

    /// Keeps what fits of two lists. `favoured` gets at least its first tickler and one part in
    /// `parts` of the room. `others` get the rest, and what they leave goes back to `favoured`.
    pub fn keep_fitting_of_both(
        &mut self,
        favoured: &mut Vec<&Tickler>,
        parts: usize,
        others: &mut Vec<&Tickler>,
    ) {
        let mut count = self.fill(favoured, self.room - self.room / parts);
        // One more may reach beyond the share, so that a large tickler is not left out forever.
        count += self.fill(favoured.get(count..=count).unwrap_or_default(), 0);
        self.keep_fitting(others);
        count += self.fill(&favoured[count..], 0);
        favoured.truncate(count);
    }

    /// Uses up room for ticklers as long as `spare` is left, and returns how many fitted.
    fn fill(&mut self, ticklers: &[impl Borrow<Tickler>], spare: usize) -> usize {
        let Some(page) = self.page else {
            return ticklers.len();
        };
        for (count, tickler) in ticklers.iter().enumerate() {
            match self
                .room
                .checked_sub(page.size(tickler.borrow(), &self.clock))
            {
                Some(room) if room >= spare => self.room = room,
                _ => return count,
            }
        }
        ticklers.len()
    }
}

/// Returns `tickler` as a reminder shows it, with only its last notes.
pub fn with_last_notes(tickler: &Tickler) -> Tickler {
    let mut shown = tickler.clone();
    shown.progress.keep_last_notes(NOTES_SHOWN);
    shown
}
