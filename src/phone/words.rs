//! What is said back to a person who answers from their phone.

use crate::commands::{Completed, Created, Days, Edited, Listed, NOTHING_UNDONE, Snoozed, Undone};
use crate::error::{Error, ErrorKind};
use crate::model::{Due, Priority, SOMEDAY, Tickler};
use crate::render;
use crate::render::Reply;
use crate::support::text::{one_line, shorten_chars};
use crate::time::Clock;

/// What a person can send.
pub const HELP: &str = "Reply to a reminder with done, skip, a duration such as 2h, or a time \
                        such as monday 9am. /add call the dentist tomorrow morning makes one, and \
                        in a private chat the sentence alone does. /due, /agenda and /list show \
                        them; /done WORDS completes one, and /undo takes back the last change.";

/// The answer to `done` or `snooze` when there is no reminder that it could be about.
pub const NOTHING_OPEN: &str = "No reminder is waiting for an answer. Nothing was changed.";

/// The answer to an edit of a command or of an answer.
pub const EDIT_IGNORED: &str = "Nothing was changed by that edit. Send it as a new message.";

/// The answer to an answer that came too late.
pub const STALE: &str =
    "That reminder was dealt with, or has changed, since this message. Nothing was changed.";

const MAX_LISTED: usize = 40;
const MAX_TITLE_CHARS: usize = 60;

/// Confirms a completion or a skip.
pub fn completed(reply: &Reply<Completed>) -> String {
    let is_skipped = reply
        .ticklers
        .first()
        .is_some_and(|tickler| tickler.state.is_skipped());
    let verb = if is_skipped { "Skipped." } else { "Done." };
    let clock = &reply.clock;
    let outcome = match reply.ticklers.get(1) {
        Some(next) => format!(
            "{verb} The next is due {}.",
            render::tickler::due_for_person(next, clock)
        ),
        None => verb.to_owned(),
    };
    with_notes(vec![outcome], reply)
}

/// Like [`completed`], for a request that was no reply to the tickler's message.
pub fn completed_by_name(reply: &Reply<Completed>) -> String {
    let outcome = completed(reply);
    reply
        .ticklers
        .first()
        .map_or(outcome.clone(), |tickler| about(tickler, &outcome))
}

/// Says which tickler `outcome` is about.
pub fn about(tickler: &Tickler, outcome: &str) -> String {
    format!("{}: {outcome}", tickler.label())
}

/// Confirms a note, so that nobody takes it for a snooze.
pub fn noted(reply: &Reply<Edited>) -> String {
    confirmation(reply, |_, time| {
        format!("Kept that as a note. Nothing moved: it is still due {time}.")
    })
}

/// Confirms an edit.
pub fn changed(reply: &Reply<Edited>) -> String {
    confirmation(reply, |tickler, time| {
        format!(
            "Changed to {} for {time}{}.",
            tickler.label(),
            repeating(tickler)
        )
    })
}

/// Says what an undo took back.
pub fn undone(reply: &Reply<Undone>) -> String {
    match reply.result.lines(&reply.clock) {
        lines if lines.is_empty() => NOTHING_UNDONE.to_owned(),
        lines => lines.join("\n"),
    }
}

/// Lists the pending ticklers.
pub fn pending(reply: &Reply<Listed>) -> String {
    with_faults(
        listing(&reply.ticklers, "Nothing is pending.", &reply.clock),
        reply,
    )
}

fn repeating(tickler: &Tickler) -> String {
    render::repeat::repeats(tickler).map_or_else(String::new, |words| format!(", {words}"))
}

/// Confirms a snooze.
pub fn snoozed(reply: &Reply<Snoozed>) -> String {
    confirmation(reply, |_, time| format!("Snoozed until {time}."))
}

/// Confirms a new tickler.
pub fn added(reply: &Reply<Created>) -> String {
    confirmation(reply, |tickler, time| {
        format!(
            "Added {} for {time}{}.",
            tickler.label(),
            repeating(tickler)
        )
    })
}

/// `headline` is given each tickler, and the time at which the phone will ring for it.
fn confirmation(reply: &Reply, headline: fn(&Tickler, String) -> String) -> String {
    let clock = &reply.clock;
    let headlines = reply.ticklers.iter().map(|tickler| {
        headline(
            tickler,
            tickler
                .ringing_time(clock)
                .map_or(Due::Someday, Due::At)
                .show(&clock.local),
        )
    });
    with_notes(headlines.collect(), reply)
}

/// Leaves out the notices about how delivery is set up. A person who is reading this can see that
/// it works.
fn with_notes(mut lines: Vec<String>, reply: &Reply) -> String {
    lines.extend(
        reply
            .notices
            .iter()
            .filter(|notice| !notice.is_about_setup)
            .map(|notice| notice.for_person().to_owned()),
    );
    lines.join("\n")
}

/// Lists what is overdue in an agenda.
pub fn due(agenda: &Reply<Days>) -> String {
    let (overdue, _) = split_overdue(agenda);
    with_faults(listing(overdue, "Nothing is due.", &agenda.clock), agenda)
}

/// Lists an agenda. A backlog takes at most half of the list, so that there is room for what is
/// coming.
pub fn agenda(agenda: &Reply<Days>) -> String {
    let (overdue, _) = split_overdue(agenda);
    let left_out = overdue.len().saturating_sub(MAX_LISTED / 2);
    let mut text = listing(
        &agenda.ticklers[left_out..],
        "Nothing is due in the coming week.",
        &agenda.clock,
    );
    if left_out > 0 {
        text = format!("{left_out} more are overdue.\n{text}");
    }
    with_faults(text, agenda)
}

/// Says why an answer changed nothing. Returns `None` for an error that is not about the answer,
/// such as a full disk.
pub fn refusal(cause: &Error) -> Option<String> {
    let text = cause.cause();
    match cause.kind {
        ErrorKind::Input(_) => Some(format!(
            "Not understood, so nothing was changed: {text}.\n\n{HELP}"
        )),
        ErrorKind::Refused | ErrorKind::NotFound => Some(format!("Nothing was changed: {text}.")),
        ErrorKind::Outside | ErrorKind::Broken => None,
    }
}

fn split_overdue(agenda: &Reply) -> (&[Tickler], &[Tickler]) {
    agenda.ticklers.split_at(
        agenda
            .ticklers
            .partition_point(|tickler| tickler.due() <= agenda.clock.now),
    )
}

fn listing(ticklers: &[Tickler], if_empty: &str, clock: &Clock) -> String {
    if ticklers.is_empty() {
        return if_empty.to_owned();
    }
    let mut text = String::new();
    for tickler in ticklers.iter().take(MAX_LISTED) {
        let due = match (tickler.due(), tickler.whole_day(clock)) {
            (Due::Someday, _) => SOMEDAY.to_owned(),
            _ if tickler.is_paused_when_due(clock.now) => "paused".to_owned(),
            (_, Some(day)) => day.strftime("%a %-d %b").to_string(),
            (Due::At(due), None) => clock
                .local
                .wall(due)
                .strftime("%a %-d %b %H:%M")
                .to_string(),
        };
        let title = one_line(&tickler.title);
        text += &format!(
            "{due} {} ({})",
            shorten_chars(&title, MAX_TITLE_CHARS),
            tickler.id.short()
        );
        if tickler.priority == Priority::High {
            text += " !high";
        }
        if tickler.is_overdue(clock.now)
            && tickler
                .id
                .short()
                .chars()
                .all(|c| c.is_ascii_alphanumeric())
        {
            text += &format!(" /done_{}", tickler.id.short());
        }
        text.push('\n');
    }
    if ticklers.len() > MAX_LISTED {
        text += &format!("and {} more", ticklers.len() - MAX_LISTED);
    }
    text
}

fn with_faults(text: String, reply: &Reply) -> String {
    reply
        .faults
        .iter()
        .fold(text, |text, fault| format!("{text}\n{}", fault.text))
}
