//! Keeps a reply within what a model's client will take. Long text is cut, and what remains is
//! measured as it will be sent.

use std::borrow::Cow;

use serde::Serialize;

use super::entry::Entry;
use super::json;
use super::view::View;
use super::worded::{Worded, faults_of, notes_of};
use crate::commands::{NOTES_SHOWN, Page, Pager, Reply, ReplyKind};
use crate::model::{Channel, Tickler};
use crate::support::text::{is_unsafe, shorten};
use crate::time::Clock;

/// The limits of one kind of reply, in bytes of JSON.
pub struct PageLimits {
    whole: usize,
    faults: usize,
    title: usize,
    body: usize,
    tags: usize,
    /// Whether ticklers are sent as JSON objects, beside the text.
    has_json: bool,
}

/// The limits of an MCP tool's result.
pub const MCP: PageLimits = PageLimits {
    whole: 24_000,
    faults: 2_400,
    title: 2_000,
    body: 1_500,
    tags: 4_000,
    has_json: true,
};

/// The limits of what a hook adds to a conversation.
pub const HOOK: PageLimits = PageLimits {
    whole: 10_000,
    faults: 1_200,
    title: 1_000,
    body: 500,
    tags: 300,
    has_json: false,
};

/// The limit on an id, a creator, a channel, a project, a key or a note of a log.
const MAX_NAME: usize = 300;
/// The limit on one notice or fault.
const MAX_NOTE: usize = 800;
/// The room for a reply's first line, a hook's line of titles, and the notes on what was cut.
const FRAME: usize = 1_200;
/// The room for what stands around each item of a list, such as quotes or a label.
const ITEM_OVERHEAD: usize = 10;
const MAX_DELETED_NAMED: usize = 20;
const MAX_UNDONE_NAMED: usize = 10;

impl Page for PageLimits {
    fn room(&self, reply: &Reply) -> usize {
        let mut notes = notes_of(reply);
        let mut faults = faults_of(reply);
        self.cut_notes(&mut notes, &mut faults);
        let used = FRAME
            + json::extra_size(reply)
            + json_size(&notes)
            + json_size(&faults)
            + ITEM_OVERHEAD * (notes.len() + faults.len());
        self.whole.saturating_sub(used)
    }

    fn size(&self, tickler: &Tickler, clock: &Clock) -> usize {
        let mut shown = tickler.clone();
        self.cut_tickler(&mut shown);
        let as_text = json_size(&Entry::piped(&shown, clock).to_string());
        if !self.has_json {
            return as_text;
        }
        let mut view = View::new(&shown, clock);
        // An agenda may add this field.
        view.projected = true;
        as_text.max(json_size(&view) + ",".len())
    }
}

impl PageLimits {
    /// Words `reply`, cuts it to the sizes that it was paged by, and says so. A change to many
    /// ticklers is shown in part.
    pub fn fit(&self, mut reply: Reply) -> Worded {
        let is_change = matches!(
            reply.kind,
            ReplyKind::Completed
                | ReplyKind::Snoozed
                | ReplyKind::Deleted(_)
                | ReplyKind::Undone(_)
                | ReplyKind::Redone
                | ReplyKind::Paused(_)
                | ReplyKind::Resumed
        );
        if is_change {
            let mut pager = Pager::new(Some(self), &reply);
            // The text names each changed tickler too.
            if reply.total > 2 {
                pager.reserve(self.whole / 3);
            }
            pager.keep_fitting(&mut reply.ticklers);
        }
        let mut was_cut = false;
        for tickler in reply.ticklers.iter_mut().chain(&mut reply.upcoming) {
            was_cut |= self.cut_tickler(tickler);
        }
        match &mut reply.kind {
            ReplyKind::Deleted(labels) => {
                labels.truncate(MAX_DELETED_NAMED);
                for label in labels {
                    cut(&mut label.id, MAX_NAME);
                    cut(&mut label.title, MAX_NAME);
                }
                // What was cut from a deleted tickler cannot be asked for.
                was_cut = false;
            }
            ReplyKind::Undone(entries) => entries.truncate(MAX_UNDONE_NAMED),
            _ => {}
        }

        let total = reply.total;
        let shown = reply.ticklers.len();
        let mut worded = Worded::new(reply);
        if is_change && shown < total {
            worded.notes.insert(
                0,
                format!("All {total} were changed; only {shown} are shown."),
            );
        }
        self.cut_notes(&mut worded.notes, &mut worded.faults);
        if was_cut {
            worded.notes.push(
                "Long text and older notes were cut; tickler_list with an id gives all.".to_owned(),
            );
        }
        worded
    }

    /// Words the lookup of one tickler. That is whole, but for the results of its runs.
    pub fn fit_lookup(&self, mut reply: Reply) -> Worded {
        let mut was_cut = false;
        for text in reply.runs.iter_mut().filter_map(|run| run.result.as_mut()) {
            was_cut |= cut(text, self.whole / 5);
        }
        let mut worded = Worded::new(reply);
        worded.notes.extend(
            was_cut.then(|| "A long result was cut; `tickler runs ID` shows all of it.".to_owned()),
        );
        worded
    }

    /// Cuts an error's message to what the page allows.
    pub fn fit_message(&self, message: &str) -> String {
        shorten(message, self.whole / 3, escaped_size).into_owned()
    }

    fn cut_notes(&self, notes: &mut Vec<String>, faults: &mut Vec<String>) {
        let dropped = keep_within(notes, MAX_NOTE, self.faults + MAX_NOTE);
        if dropped > 0 {
            notes.push(format!("There are {dropped} more notes."));
        }
        let dropped = keep_within(faults, MAX_NOTE, self.faults);
        if dropped > 0 {
            faults.push(format!(
                "There are {dropped} more faults; `tickler doctor` lists them all."
            ));
        }
    }

    /// Returns whether anything was cut.
    fn cut_tickler(&self, tickler: &mut Tickler) -> bool {
        let mut was_cut = cut(&mut tickler.title, self.title);
        was_cut |= cut(&mut tickler.body, self.body);
        was_cut |= tickler.keep_last_notes(NOTES_SHOWN);
        // A command that was cut would not work, so a long origin is left out whole.
        tickler
            .origin
            .take_if(|origin| origin.session.len() + origin.cwd.len() > MAX_NAME);

        let mut names = vec![&mut tickler.id, &mut tickler.creator];
        names.extend(&mut tickler.project);
        names.extend(&mut tickler.precondition);
        names.extend(tickler.key.as_mut().map(|key| &mut key.name));
        names.extend(
            tickler
                .condition
                .as_mut()
                .map(|condition| &mut condition.text),
        );
        names.extend(tickler.log.iter_mut().map(|note| &mut note.text));
        if let Channel::Push(name) = &mut tickler.channel {
            names.push(name);
        }
        for name in names {
            was_cut |= cut(name, MAX_NAME);
        }

        if keep_within(&mut tickler.tags, usize::MAX, self.tags) > 0 {
            tickler.tags.push("…".to_owned());
            was_cut = true;
        }
        was_cut
    }
}

/// Returns the most bytes that `character` takes in any form of a reply, once that is escaped as
/// JSON.
fn escaped_size(character: char) -> usize {
    match character {
        '"' | '\\' => 2,
        _ if is_unsafe(character) => 10,
        _ => character.len_utf8(),
    }
}

fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}

/// Returns whether `text` had to be cut.
fn cut(text: &mut String, limit: usize) -> bool {
    let Cow::Owned(short) = shorten(text, limit, escaped_size) else {
        return false;
    };
    *text = short;
    true
}

/// Cuts each text to `limit`, keeps as many as fit in `room`, and returns how many were dropped.
fn keep_within(texts: &mut Vec<String>, limit: usize, room: usize) -> usize {
    let mut used = 0;
    for index in 0..texts.len() {
        cut(&mut texts[index], limit);
        used += texts[index].chars().map(escaped_size).sum::<usize>() + ITEM_OVERHEAD;
        if used > room {
            return texts.drain(index..).count();
        }
    }
    0
}
