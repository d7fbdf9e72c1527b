//! What a person reads on their phone.

use crate::model::tickler::Tickler;
use crate::support::text::{shorten, without_tags};
use crate::time::Clock;

#[derive(Clone)]
pub struct Message {
    pub tickler: Tickler,
    /// Each label, and the data that a press sends.
    pub buttons: Vec<(&'static str, String)>,
    /// False for a test or a digest, which has no due and no id to show.
    pub is_stored: bool,
}

impl Message {
    pub fn of(tickler: Tickler) -> Self {
        Self { tickler, buttons: Vec::new(), is_stored: true }
    }

    pub fn notice(title: String, body: String, clock: &Clock) -> Self {
        let tickler = Tickler { body, ..Tickler::new(crate::support::digest::new_id(), title, clock.now) };
        Self { is_stored: false, ..Self::of(tickler) }
    }

    /// `head`, if there is one, and the body, above a line that no cut may take: it has the short id that
    /// `complete` and `snooze` need. Together they cost no more than `budget`.
    pub fn compose(&self, head: &str, clock: &Clock, budget: usize, cost: fn(char) -> usize) -> String {
        let tickler = &self.tickler;
        let count = tickler
            .nag_max()
            .filter(|_| tickler.notify.is_push())
            .map(|max| format!(" · {} of {max}", tickler.nag_fire_count + 1));
        let slot = tickler.led_slot(clock).map(|slot| format!(" · for {slot}"));
        let (due, id) = (clock.local.show(tickler.due), tickler.short_id());
        let foot = format!("Due {due}{}{} · id {id}", slot.unwrap_or_default(), count.unwrap_or_default());
        let foot = if self.is_stored { foot } else { String::new() };
        let room = budget.saturating_sub([&foot, "\n\n"].concat().chars().map(cost).sum());
        let last_note = tickler.log.last().map_or("", |note| &note.text);
        let parts: Vec<&str> =
            [head, &tickler.body, last_note].into_iter().filter(|part| !part.trim().is_empty()).collect();
        let text = shorten(&without_tags(&parts.join("\n\n")), room, cost).into_owned();
        if text.is_empty() || foot.is_empty() { text + &foot } else { format!("{text}\n\n{foot}") }
    }

    /// Whether `text` is that of a message about `tickler` at its present due.
    pub fn is_about(text: &str, tickler: &Tickler, clock: &Clock) -> bool {
        let foot = text.lines().last().unwrap_or_default();
        foot.ends_with(&format!(" · id {}", tickler.short_id()))
            && foot.starts_with(&format!("Due {}", clock.local.show(tickler.due)))
    }
}
