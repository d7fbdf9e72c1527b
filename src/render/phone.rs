//! What is said back to a person who answers from their phone.

use super::errors::{Audience, error};
use super::notices::notice;
use super::tickler::{SOMEDAY, name};
use super::worded::faults_of;
use crate::commands::{Reply, ReplyKind};
use crate::error::Error;
use crate::model::{Priority, Tickler, short_id};
use crate::notice::Notice;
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
pub fn completed(reply: &Reply) -> String {
    let is_skipped = reply
        .ticklers
        .first()
        .is_some_and(|tickler| tickler.state.is_skipped());
    let verb = if is_skipped { "Skipped." } else { "Done." };
    let clock = &reply.clock;
    let outcome = match reply.ticklers.get(1) {
        Some(next) => format!(
            "{verb} The next is due {}.",
            super::tickler::due(next, clock)
        ),
        None => verb.to_owned(),
    };
    let effects = reply
        .notices
        .iter()
        .filter(|each| matches!(each, Notice::SlotsPassedOver(..) | Notice::Released(..)));
    std::iter::once(outcome)
        .chain(effects.map(|each| notice(each, clock)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Like [`completed`], for a request that was no reply to the tickler's message.
pub fn completed_by_name(reply: &Reply) -> String {
    let outcome = completed(reply);
    reply
        .ticklers
        .first()
        .map_or(outcome.clone(), |tickler| about(tickler, &outcome))
}

/// Says which tickler `outcome` is about.
pub fn about(tickler: &Tickler, outcome: &str) -> String {
    format!("{}: {outcome}", name(&tickler.label()))
}

/// Confirms a note, so that nobody takes it for a snooze.
pub fn noted(reply: &Reply) -> String {
    confirmation(reply, |_, time| {
        format!("Kept that as a note. Nothing moved: it is still due {time}.")
    })
}

/// Confirms an edit.
pub fn changed(reply: &Reply) -> String {
    confirmation(reply, |tickler, time| {
        format!(
            "Changed to {} for {time}{}.",
            name(&tickler.label()),
            repeating(tickler)
        )
    })
}

/// Says what an undo took back.
pub fn undone(reply: &Reply) -> String {
    let ReplyKind::Undone(entries) = &reply.kind else {
        return String::new();
    };
    let lines: Vec<String> = entries
        .iter()
        .map(|entry| super::history::undone(entry, &reply.clock))
        .collect();
    lines.join("\n")
}

/// Lists the pending ticklers.
pub fn pending(reply: &Reply) -> String {
    with_faults(
        listing(&reply.ticklers, "Nothing is pending.", &reply.clock),
        reply,
    )
}

fn repeating(tickler: &Tickler) -> String {
    super::repeat::repeats(tickler).map_or_else(String::new, |words| format!(", {words}"))
}

/// Confirms a snooze.
pub fn snoozed(reply: &Reply) -> String {
    confirmation(reply, |_, time| format!("Snoozed until {time}."))
}

/// Confirms a new tickler.
pub fn added(reply: &Reply) -> String {
    confirmation(reply, |tickler, time| {
        format!(
            "Added {} for {time}{}.",
            name(&tickler.label()),
            repeating(tickler)
        )
    })
}

/// `headline` is given each tickler, and the time at which the phone will ring for it.
fn confirmation(reply: &Reply, headline: fn(&Tickler, String) -> String) -> String {
    let clock = &reply.clock;
    let headlines = reply.ticklers.iter().map(|tickler| {
        let time = if tickler.is_undated() {
            SOMEDAY.to_owned()
        } else {
            clock.local.show(tickler.ringing_time(clock))
        };
        headline(tickler, time)
    });
    let notes = reply
        .notices
        .iter()
        .filter(|each| matters_on_a_phone(each))
        .map(|each| notice(each, clock));
    headlines.chain(notes).collect::<Vec<_>>().join("\n")
}

/// Leaves out the notices about how delivery is set up. A person who is reading this can see that
/// it works.
fn matters_on_a_phone(notice: &Notice) -> bool {
    !matches!(
        notice,
        Notice::SentInTheMorning | Notice::PollerUnserved | Notice::ConditionsUntested(_)
    )
}

/// Lists what is overdue in an agenda.
pub fn due(agenda: &Reply) -> String {
    let (overdue, _) = split_overdue(agenda);
    with_faults(listing(overdue, "Nothing is due.", &agenda.clock), agenda)
}

/// Lists an agenda. A backlog takes at most half of the list, so that there is room for what is
/// coming.
pub fn agenda(agenda: &Reply) -> String {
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
    let text = error(cause, Audience::Phone);
    match cause {
        Error::Input(..) => Some(format!(
            "Not understood, so nothing was changed: {text}.\n\n{HELP}"
        )),
        Error::Refused(_) | Error::NotFound(_) => Some(format!("Nothing was changed: {text}.")),
        _ => None,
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
        let due = match tickler.whole_day(clock) {
            _ if tickler.is_undated() => SOMEDAY.to_owned(),
            _ if tickler.is_paused_when_due(clock.now) => "paused".to_owned(),
            Some(day) => day.strftime("%a %-d %b").to_string(),
            None => clock
                .local
                .wall(tickler.due())
                .strftime("%a %-d %b %H:%M")
                .to_string(),
        };
        let title = one_line(&tickler.title);
        text += &format!(
            "{due} {} ({})",
            shorten_chars(&title, MAX_TITLE_CHARS),
            short_id(&tickler.id)
        );
        if tickler.priority == Priority::High {
            text += " !high";
        }
        if tickler.is_overdue(clock.now)
            && short_id(&tickler.id)
                .chars()
                .all(|c| c.is_ascii_alphanumeric())
        {
            text += &format!(" /done_{}", short_id(&tickler.id));
        }
        text.push('\n');
    }
    if ticklers.len() > MAX_LISTED {
        text += &format!("and {} more", ticklers.len() - MAX_LISTED);
    }
    text
}

fn with_faults(text: String, reply: &Reply) -> String {
    [vec![text], faults_of(reply)].concat().join("\n")
}
