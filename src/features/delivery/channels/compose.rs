//! The text of the messages that a person reads on their phone.

use crate::model::{Channel, Reference, Tickler, TicklerId};
use crate::render::chat;
use crate::render::chat::ListForm;
use crate::render::relative::relative_due;
use crate::render::tickler::{due_for_person, slot_after_lead};
use crate::time::Clock;
use crate::util::text::{prefix, reveal_hidden, shorten};

const QUESTION_ID_CHARS: usize = 12;
const PARAGRAPH_BREAK: &str = "\n\n";

/// The most that a service takes in one message, and what each character counts for.
#[derive(Clone, Copy)]
pub struct SizeLimit {
    pub max: usize,
    pub size_of: fn(char) -> usize,
}

/// Returns the last line of a reminder. It has the short id that `complete` and `snooze` need.
pub fn footer(tickler: &Tickler, clock: &Clock) -> String {
    let mut parts = vec![due_part(tickler, clock)];
    parts.extend(slot_after_lead(tickler, clock).map(|slot| format!("for {slot}")));
    if !tickler.channel().is_agent()
        && let Some(max) = tickler.delivery.nag_max()
    {
        parts.push(format!(
            "{} of {max}",
            max.min(tickler.progress.fires.nag_count + 1)
        ));
    }
    if tickler.progress.unanswered_before > 0 {
        parts.push(format!(
            "{} before it went unanswered",
            tickler.progress.unanswered_before
        ));
    }
    let owed = if tickler.timing.is_owed() {
        tickler.timing.count_slots_passed_by(clock.now)
    } else {
        0
    };
    if owed > 0 {
        parts.push(format!("{owed} more owed"));
    }
    parts.push(id_part(tickler));
    parts.join(" · ")
}

/// Whether `text` is that of a reminder of `tickler` at its current due. A service gives back only
/// the text of a message that has lost its buttons.
pub fn is_reminder_of(text: &str, tickler: &Tickler, clock: &Clock) -> bool {
    let last_line = text.lines().last().unwrap_or_default();
    last_line.ends_with(&format!(" · {}", id_part(tickler)))
        && last_line.starts_with(&due_part(tickler, clock))
}

pub fn is_a_reminder(text: &str) -> bool {
    text.lines()
        .any(|line| line.starts_with("Due ") && line.contains(" · id "))
}

/// Returns the last line of a run's question, by which a reply finds the run.
pub fn question_footer(reference: &Reference) -> String {
    format!("Question {}", prefix(reference, QUESTION_ID_CHARS, |_| 1))
}

fn due_part(tickler: &Tickler, clock: &Clock) -> String {
    format!("Due {}", due_for_person(tickler, clock))
}

fn id_part(tickler: &Tickler) -> String {
    format!("id {}", tickler.id.short())
}

/// Joins a heading, the tickler's body, its last note and a footer, leaving out those that are
/// blank. The footer is never cut.
pub fn compose(heading: &str, tickler: &Tickler, footer: &str, limit: SizeLimit) -> String {
    let last_note = tickler.progress.log.last().map_or("", |note| &note.text);
    let reserved: usize = footer
        .chars()
        .chain(PARAGRAPH_BREAK.chars())
        .map(limit.size_of)
        .sum();
    let text = paragraphs(&[heading, &tickler.content.body, last_note]);
    let text = reveal_hidden(&text);
    paragraphs(&[
        &shorten(&text, limit.max.saturating_sub(reserved), limit.size_of),
        footer,
    ])
}

fn paragraphs(texts: &[&str]) -> String {
    texts
        .iter()
        .copied()
        .filter(|text| !text.trim().is_empty())
        .collect::<Vec<_>>()
        .join(PARAGRAPH_BREAK)
}

/// Creates the tickler that stands for many overdue ones in one message. It is never stored.
pub fn overdue_list(ticklers: &[Tickler], form: ListForm, clock: &Clock) -> Tickler {
    let title = format!("{} reminders are overdue", ticklers.len());
    let lines = ticklers
        .iter()
        .map(|tickler| chat::line(tickler, form, clock) + "\n");
    let mut list =
        Tickler::new(TicklerId::random(), title, clock.now.into()).with_body(lines.collect());
    list.content.priority = ticklers
        .iter()
        .map(Tickler::loudness)
        .min()
        .unwrap_or_default();
    list
}

/// Builds the tickler that a heads-up shows. It has the id of the real one, and is never stored.
pub fn heads_up(tickler: &Tickler, clock: &Clock) -> Tickler {
    let mut heads_up = tickler.clone();
    heads_up.content.title = format!(
        "Coming {}: {}",
        relative_due(tickler, clock),
        tickler.content.title
    );
    heads_up
}

/// Builds the tickler that a test of `channel` sends. It is never stored.
pub fn test(channel: &Channel, clock: &Clock) -> Tickler {
    Tickler::new(
        TicklerId::random(),
        "A test from tickler".to_owned(),
        clock.now.into(),
    )
    .with_body(format!(
        "Reminders for {channel} will arrive like this one."
    ))
    .with_channel(channel.clone())
}
