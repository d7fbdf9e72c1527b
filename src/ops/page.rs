//! Keeps a reply within what a model's client will take. Sizes are worked out from the records, and
//! err on the large side, so that a page can be chosen under the lock without rendering it.

use std::borrow::Cow;

use super::{Outcome, Reply};
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::support::text::{is_unsafe, prefix, shorten};

/// Room, in the units of [`cost`].
#[derive(Clone, Copy)]
pub struct Page {
    ticklers: usize,
    faults: usize,
    title: usize,
    body: usize,
    tags: usize,
}

/// For an id, a creator, a channel, a project or a key.
const NAME: usize = 300;
const NOTE: usize = 800;
/// Field names, instants and punctuation.
const RECORD_FRAME: usize = 400;
const SERIES_FRAME: usize = 450;
const NAG_FRAME: usize = 150;
const TAG_FRAME: usize = 4;

/// The most that `c` takes in any form of a reply, once that is escaped as JSON.
fn cost(c: char) -> usize {
    match c {
        '"' | '\\' => 2,
        c if is_unsafe(c) => 9,
        c => c.len_utf8(),
    }
}

fn size(text: &str, limit: usize) -> usize {
    match prefix(text, limit, cost) {
        whole if whole.len() == text.len() => whole.chars().map(cost).sum(),
        _ => limit,
    }
}

/// Whether it had to be cut.
fn cut(text: &mut String, limit: usize) -> bool {
    let Cow::Owned(short) = shorten(text, limit, cost) else { return false };
    *text = short;
    true
}

/// How many of `sizes` fit in `room`.
fn count_within(room: usize, sizes: impl Iterator<Item = usize>) -> usize {
    let mut used = 0;
    sizes
        .take_while(|size| {
            used += size;
            used <= room
        })
        .count()
}

impl Page {
    /// Under 24,000 characters, even for the two largest ticklers that `complete` can return.
    pub const MCP: Self = Self { ticklers: 18_000, faults: 2_400, title: 2_000, body: 1_500, tags: 4_000 };
    /// Under 10,000 characters.
    pub const HOOK: Self = Self { ticklers: 6_800, faults: 1_200, title: 1_000, body: 500, tags: 300 };

    /// How many of `ticklers` fit, from the first on. One always does.
    pub(super) fn holds<'a>(self, ticklers: impl IntoIterator<Item = &'a Tickler>) -> usize {
        count_within(self.ticklers, ticklers.into_iter().map(|tickler| self.size_of(tickler)))
    }

    fn size_of(self, tickler: &Tickler) -> usize {
        let names = [&tickler.id, &tickler.creator].into_iter().chain(&tickler.project).chain(&tickler.key);
        let names = names.map(String::as_str).chain([tickler.notify.name()]);
        let tags: usize = tickler.tags.iter().map(|tag| size(tag, self.tags) + TAG_FRAME).sum();
        RECORD_FRAME
            + size(&tickler.title, self.title)
            + size(&tickler.body, self.body)
            + tags.min(self.tags)
            + names.map(|name| size(name, NAME)).sum::<usize>()
            + tickler.series.as_ref().map_or(0, |_| SERIES_FRAME)
            + tickler.nag.as_ref().map_or(0, |nag| NAG_FRAME + 2 * size(nag.every.as_typed(), usize::MAX))
    }

    /// Cuts the long text in `reply` to the sizes that [`Self::holds`] counted on, and says so.
    pub fn abridge(self, mut reply: Reply) -> Reply {
        let mut was_cut = false;
        for tickler in &mut reply.ticklers {
            was_cut |= self.abridge_one(tickler);
        }
        if let Outcome::Deleted { id, title } = &mut reply.outcome {
            cut(id, NAME);
            cut(title, self.title);
        } else if was_cut {
            reply
                .notes
                .push("Long text was cut, and ends in …; tickler_list with an id gives it whole.".to_owned());
        }
        for note in reply.notes.iter_mut().chain(&mut reply.faults) {
            cut(note, NOTE);
        }
        let shown = count_within(self.faults, reply.faults.iter().map(|fault| size(fault, NOTE) + 10));
        let more = reply.faults.split_off(shown).len();
        reply.with_faults(
            (more > 0).then(|| format!("There are {more} more faults; `tickler doctor` lists them all.")),
        )
    }

    fn abridge_one(self, tickler: &mut Tickler) -> bool {
        let mut was_cut = cut(&mut tickler.title, self.title) | cut(&mut tickler.body, self.body);
        let names = [&mut tickler.id, &mut tickler.creator].into_iter();
        let channel = match &mut tickler.notify {
            Channel::Push(name) => Some(name),
            Channel::Agent => None,
        };
        for name in names.chain(&mut tickler.project).chain(&mut tickler.key).chain(channel) {
            was_cut |= cut(name, NAME);
        }
        let sizes = tickler.tags.iter().map(|tag| size(tag, self.tags) + TAG_FRAME);
        let shown = count_within(self.tags, sizes);
        if shown < tickler.tags.len() {
            tickler.tags.truncate(shown);
            tickler.tags.push("…".to_owned());
            was_cut = true;
        }
        was_cut
    }

    /// An error's message, within the page.
    pub fn abridge_message(self, message: &str) -> String {
        shorten(message, self.ticklers, cost).into_owned()
    }
}
