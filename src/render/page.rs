//! Keeps a reply within what a model's client will take: long text is cut, and what remains is measured
//! as it will be sent.

use std::borrow::Cow;

use super::text::Entry;
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::ops::{self, NOTES_SHOWN, Outcome, Reply};
use crate::support::text::{is_unsafe, shorten};
use crate::time::Clock;

/// Limits, in bytes of JSON.
pub struct Page {
    whole: usize,
    faults: usize,
    title: usize,
    body: usize,
    tags: usize,
    has_json: bool,
    advice: &'static str,
}

pub const MCP: Page = Page {
    whole: 24_000,
    faults: 2_400,
    title: 2_000,
    body: 1_500,
    tags: 4_000,
    has_json: true,
    advice: "Check again after dealing with these, or page through tickler_list with status \"pending\".",
};

pub const HOOK: Page = Page {
    whole: 10_000,
    faults: 1_200,
    title: 1_000,
    body: 500,
    tags: 300,
    has_json: false,
    advice: "They follow at the next prompts, and tickler_list with status \"pending\" gives them now.",
};

/// For an id, a creator, a channel, a project, a key or a line of a log.
const NAME: usize = 300;
const NOTE: usize = 800;
/// For the opening, a hook's line of titles, and the notes on what was cut.
const FRAME: usize = 1_200;
const MOST_NAMED: usize = 20;

/// The most that `c` takes in any form of a reply, once that is escaped as JSON.
fn cost(c: char) -> usize {
    match c {
        '"' | '\\' => 2,
        c if is_unsafe(c) => 10,
        c => c.len_utf8(),
    }
}

/// Whether it had to be cut.
fn cut(text: &mut (impl AsRef<str> + From<String>), limit: usize) -> bool {
    let Cow::Owned(short) = shorten(text.as_ref(), limit, cost) else { return false };
    *text = short.into();
    true
}

/// Keeps as many as fit in `room`, each cut to `limit`. Returns how many were dropped.
fn keep_within(texts: &mut Vec<String>, limit: usize, room: usize) -> usize {
    let mut used = 0;
    let fits = |text: &mut String| {
        cut(text, limit);
        used += text.chars().map(cost).sum::<usize>() + 10;
        used <= room
    };
    let kept = texts.iter_mut().map(fits).take_while(|&fits| fits).count();
    texts.split_off(kept).len()
}

fn json_size(value: &impl serde::Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}

impl ops::Page for Page {
    fn room(&self, reply: &Reply) -> usize {
        let (mut notes, mut faults) = (reply.notes.clone(), reply.faults.clone());
        self.abridge_notes(&mut notes, &mut faults);
        self.whole.saturating_sub(FRAME + json_size(&(&notes, &faults)) + 8 * (notes.len() + faults.len()))
    }

    fn size(&self, tickler: &Tickler, clock: &Clock) -> usize {
        let mut shown = tickler.clone();
        self.abridge_one(&mut shown);
        let as_text = json_size(&Entry(&shown, clock).to_string());
        // An agenda adds `"projected":true`.
        if self.has_json { as_text.max(json_size(&shown.view(clock)) + 18) } else { as_text }
    }

    fn advice(&self) -> &'static str {
        self.advice
    }
}

impl Page {
    /// Cuts `reply` to the sizes that it was paged by, and says so. A change to many is shown in part.
    pub fn abridge(&self, mut reply: Reply) -> Reply {
        let is_change = matches!(
            reply.outcome,
            Outcome::Completed | Outcome::Snoozed | Outcome::Deleted(_) | Outcome::Undone(_)
        );
        if is_change {
            let mut room = ops::Page::room(self, &reply).saturating_sub(if reply.total > 2 {
                self.whole / 3
            } else {
                0
            });
            let fits = |tickler: &&Tickler| {
                room.checked_sub(ops::Page::size(self, tickler, &reply.clock))
                    .map(|left| room = left)
                    .is_some()
            };
            reply.ticklers.truncate(reply.ticklers.iter().take_while(fits).count());
            let (total, shown) = (reply.total, reply.ticklers.len());
            reply.notes.splice(
                ..0,
                (shown < total).then(|| format!("All {total} were changed; only {shown} are shown.")),
            );
        }
        let mut was_cut = false;
        reply.ticklers.iter_mut().for_each(|tickler| was_cut |= self.abridge_one(tickler));
        match &mut reply.outcome {
            Outcome::Deleted(gone) => {
                gone.truncate(MOST_NAMED);
                gone.iter_mut().flat_map(|(id, title)| [id, title]).for_each(|text| _ = cut(text, NAME));
                was_cut = false;
            }
            Outcome::Undone(events) => events.truncate(MOST_NAMED / 2),
            _ => {}
        }
        self.abridge_notes(&mut reply.notes, &mut reply.faults);
        reply.with_notes(
            was_cut
                .then(|| "Long text and older notes were cut; tickler_list with an id gives all.".to_owned()),
        )
    }

    fn abridge_notes(&self, notes: &mut Vec<String>, faults: &mut Vec<String>) {
        let more = keep_within(notes, NOTE, self.faults + NOTE);
        notes.extend((more > 0).then(|| format!("There are {more} more notes.")));
        let more = keep_within(faults, NOTE, self.faults);
        faults.extend(
            (more > 0).then(|| format!("There are {more} more faults; `tickler doctor` lists them all.")),
        );
    }

    fn abridge_one(&self, tickler: &mut Tickler) -> bool {
        let mut was_cut = cut(&mut tickler.title, self.title) | cut(&mut tickler.body, self.body);
        was_cut |= tickler.log.drain(..tickler.log.len().saturating_sub(NOTES_SHOWN)).count() > 0;
        tickler.origin.take_if(|origin| origin.session.len() + origin.cwd.len() > NAME);
        let channel = match &mut tickler.notify {
            Channel::Push(name) => Some(name),
            Channel::Agent => None,
        };
        for name in [&mut tickler.project, &mut tickler.key, &mut tickler.when].into_iter().flatten() {
            was_cut |= cut(name, NAME);
        }
        for name in [&mut tickler.id, &mut tickler.creator]
            .into_iter()
            .chain(channel)
            .chain(tickler.log.iter_mut().map(|note| &mut note.text))
        {
            was_cut |= cut(name, NAME);
        }
        if keep_within(&mut tickler.tags, usize::MAX, self.tags) > 0 {
            tickler.tags.push("…".to_owned());
            was_cut = true;
        }
        was_cut
    }

    /// An error's message, within the page.
    pub fn abridge_message(&self, message: &str) -> String {
        shorten(message, self.whole / 3, cost).into_owned()
    }
}
