//! Keeps a reply within what a model's client will take. Long text is cut, and what remains is
//! measured as it will be sent.

use std::borrow::Cow;

use serde::Serialize;

use super::entry::Entry;
use super::paging::{NOTES_SHOWN, Page, Pager};
use super::{Form, Medium, Reply, View};
use crate::model::{Channel, Condition, Delivery, Notify, Tickler, TicklerId};
use crate::time::Clock;
use crate::util::notice::Notice;
use crate::util::text::{is_unsafe, shorten};
use crate::util::warning::Warning;

/// The limits of one kind of reply, in bytes of JSON.
pub struct PageLimits {
    whole: usize,
    warnings: usize,
    title: usize,
    body: usize,
    tags: usize,
    /// Whether ticklers are sent as JSON objects, beside the text.
    has_json: bool,
}

pub const MCP: PageLimits = PageLimits {
    whole: 24_000,
    warnings: 2_400,
    title: 2_000,
    body: 1_500,
    tags: 4_000,
    has_json: true,
};

/// The limits of a tool's result for Codex, which cuts out the middle of one that is over 10,000
/// bytes.
pub const CODEX: PageLimits = PageLimits {
    whole: 10_000,
    warnings: 1_200,
    title: 1_000,
    body: 1_000,
    tags: 1_000,
    has_json: true,
};

pub const HOOK: PageLimits = PageLimits {
    whole: 10_000,
    warnings: 1_200,
    title: 1_000,
    body: 500,
    tags: 300,
    has_json: false,
};

/// The limit on an id, a creator, a channel, a project, a key or a note of a log.
pub const MAX_NAME: usize = 300;

/// The limit on one notice or warning.
const MAX_NOTE: usize = 800;

/// The room for a reply's first line, a hook's line of titles, and the notes on what was cut.
const FRAME: usize = 1_200;

/// The room for what stands around each item of a list, such as quotes or a label.
const ITEM_OVERHEAD: usize = 10;

impl Page for PageLimits {
    fn room(&self, reply: &Reply) -> usize {
        let (notes, warnings) = self.cut_notes(reply);
        let used = FRAME
            + json_size(&reply.result.json(&reply.clock))
            + json_size(&notes)
            + json_size(&warnings)
            + ITEM_OVERHEAD * (notes.len() + warnings.len());
        self.whole.saturating_sub(used)
    }

    fn size(&self, tickler: &Tickler, clock: &Clock) -> usize {
        let mut shown = tickler.clone();
        self.cut_tickler(&mut shown);
        // A check fires a nag after it has measured it.
        if shown.delivery.nag().is_some() {
            shown.fire(clock.now);
        }
        let as_text = json_size(&Entry::piped(&shown, clock).to_string());
        if !self.has_json {
            return as_text;
        }
        as_text.max(json_size(&View::new(&shown, clock)) + ",".len())
    }
}

impl PageLimits {
    /// Cuts `reply` to the sizes that it was paged by, and says so. A change to many ticklers is
    /// shown in part.
    pub fn fit(&self, reply: &mut Reply) {
        let form = reply.result.form();
        let rest = reply.result.cut_to(self);
        reply.notices.extend(rest);
        if form == Form::Whole {
            return;
        }
        if matches!(form, Form::Changed | Form::Deleted) {
            self.keep_first_changed(reply);
        }
        let mut was_cut = false;
        for tickler in &mut reply.ticklers {
            was_cut |= self.cut_tickler(tickler);
        }
        let (notes, warnings) = self.cut_notes(reply);
        reply.notices = notes.into_iter().map(Notice::new).collect();
        reply.warnings = warnings.into_iter().map(Warning::new).collect();
        // What was cut from a deleted tickler cannot be asked for.
        reply
            .notices
            .extend((was_cut && form != Form::Deleted).then(text_was_cut_notice));
    }

    fn keep_first_changed(&self, reply: &mut Reply) {
        let mut pager = Pager::new(Some(self), reply);
        // The text names each changed tickler too.
        if reply.total > 2 {
            pager.reserve(self.whole / 3);
        }
        pager.keep_fitting(&mut reply.ticklers);
        let (total, shown) = (reply.total, reply.ticklers.len());
        if shown < total {
            reply.notices.insert(
                0,
                Notice::new(format!("All {total} were changed; only {shown} are shown.")),
            );
        }
    }

    /// Cuts the result of a run. Returns whether it was too long.
    pub fn cut_result(&self, result: &mut String) -> bool {
        cut(result, self.whole / 5)
    }

    /// Cuts an error's message to what the page allows.
    pub fn fit_message(&self, message: &str) -> String {
        shorten(message, self.whole / 3, escaped_size).into_owned()
    }

    /// Returns the words of the notices and of the warnings, as far as they fit.
    fn cut_notes(&self, reply: &Reply) -> (Vec<String>, Vec<String>) {
        let mut notes = reply
            .notes(Medium::Tool)
            .into_iter()
            .map(str::to_owned)
            .collect();
        let mut warnings = reply
            .warnings
            .iter()
            .map(|warning| warning.text.clone())
            .collect();
        let dropped = keep_within(&mut notes, MAX_NOTE, self.warnings + MAX_NOTE);
        if dropped > 0 {
            notes.push(format!("There are {dropped} more notes."));
        }
        let dropped = keep_within(&mut warnings, MAX_NOTE, self.warnings);
        if dropped > 0 {
            warnings.push(format!(
                "There are {dropped} more warnings; `tickler doctor` lists them all."
            ));
        }
        (notes, warnings)
    }

    pub fn cut_tickler(&self, tickler: &mut Tickler) -> bool {
        let mut was_cut = cut(&mut tickler.content.title, self.title);
        was_cut |= cut(&mut tickler.content.body, self.body);
        was_cut |= tickler.progress.keep_last_notes(NOTES_SHOWN);
        // A command that was cut would not work, so a long origin is left out whole.
        tickler
            .provenance
            .origin
            .take_if(|origin| origin.session.len() + origin.cwd.len() > MAX_NAME);

        let mut names = vec![&mut tickler.provenance.creator];
        was_cut |= cut_id(&mut tickler.id);
        names.extend(
            tickler
                .content
                .project
                .as_mut()
                .map(|project| &mut project.name),
        );
        names.extend(tickler.content.key.as_mut().map(|key| &mut key.name));
        names.extend(tickler.progress.log.iter_mut().map(|note| &mut note.text));
        let mut channel = tickler.delivery.channel().name().to_owned();
        names.push(&mut channel);
        for name in names {
            was_cut |= cut(name, MAX_NAME);
        }
        let notify = Notify {
            channel: Channel::named(&channel),
            ..tickler.delivery.notify()
        };
        let mut precondition = tickler.delivery.precondition().cloned();
        for condition in tickler
            .timing
            .wait
            .iter_mut()
            .map(|wait| &mut wait.condition)
            .chain(&mut precondition)
        {
            let mut text = condition.to_string();
            was_cut |= cut(&mut text, MAX_NAME);
            *condition = Condition::parse(&text);
        }
        tickler.delivery = Delivery::new(notify, tickler.delivery.nag().cloned(), precondition);

        if keep_within(&mut tickler.content.tags, usize::MAX, self.tags) > 0 {
            tickler.content.tags.push("…".to_owned());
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

/// Returns whether `id`, which another program may have made, had to be cut.
pub fn cut_id(id: &mut TicklerId) -> bool {
    let mut text = id.to_string();
    let was_cut = cut(&mut text, MAX_NAME);
    *id = text.into();
    was_cut
}

pub fn cut(text: &mut String, limit: usize) -> bool {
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

/// Says that a tickler on the page is not whole.
pub fn text_was_cut_notice() -> Notice {
    Notice::new("Long text and older notes were cut; tickler_list with an id gives all.")
}
