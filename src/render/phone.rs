//! What is said back to a person who answers from their phone.

use super::errors::{Audience, error};
use super::notices::notice;
use super::tickler::name;
use super::worded::faults_of;
use crate::commands::Reply;
use crate::error::Error;
use crate::model::{Tickler, short_id};
use crate::notice::Notice;
use crate::support::text::{one_line, shorten_chars};
use crate::time::Clock;

/// What a person can send.
pub const HELP: &str = "Reply to a reminder with done, skip, a duration such as 2h, or a time \
                        such as monday 9am. /add call the dentist tomorrow morning makes one; \
                        /due and /agenda list them.";
/// The answer to an answer that came too late.
pub const STALE: &str =
    "That reminder was dealt with, or has changed, since this message. Nothing was changed.";
/// The answer to **Done** on an occurrence that has advanced by itself.
pub const DONE: &str = "Done.";
const MAX_LISTED: usize = 40;
const MAX_TITLE_CHARS: usize = 60;

/// Confirms a completion or a skip.
pub fn completed(reply: &Reply) -> String {
    let is_skipped = reply
        .ticklers
        .first()
        .is_some_and(|tickler| tickler.state.is_skipped());
    let verb = if is_skipped { "Skipped." } else { DONE };
    match reply.ticklers.get(1) {
        Some(next) => format!(
            "{verb} The next is due {}.",
            reply.clock.local.show(next.due())
        ),
        None => verb.to_owned(),
    }
}

/// Confirms a snooze.
pub fn snoozed(reply: &Reply) -> String {
    confirmation(reply, |_, time| format!("Snoozed until {time}."))
}

/// Confirms a new tickler.
pub fn added(reply: &Reply) -> String {
    confirmation(reply, |tickler, time| {
        format!("Added {} for {time}.", name(&tickler.label()))
    })
}

/// `headline` is given each tickler, and the time at which the phone will ring for it.
fn confirmation(reply: &Reply, headline: fn(&Tickler, String) -> String) -> String {
    let clock = &reply.clock;
    let headlines = reply
        .ticklers
        .iter()
        .map(|tickler| headline(tickler, clock.local.show(tickler.ringing_time(clock))));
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
        let due = clock.local.wall(tickler.due()).strftime("%a %-d %b %H:%M");
        let title = one_line(&tickler.title);
        text += &format!(
            "{due}  {} ({})\n",
            shorten_chars(&title, MAX_TITLE_CHARS),
            short_id(&tickler.id)
        );
    }
    if ticklers.len() > MAX_LISTED {
        text += &format!("and {} more", ticklers.len() - MAX_LISTED);
    }
    text
}

fn with_faults(text: String, reply: &Reply) -> String {
    [vec![text], faults_of(reply)].concat().join("\n")
}
