//! Confirmations for a person, at a terminal, on a phone and in the view.

use std::fmt::{self, Formatter};

use super::relative::relative_due;
use super::text::write_lines;
use super::tickler::{due_for_person, pause, warn};
use super::{Reply, repeat};
use crate::model::{Condition, Cue, Due, Tickler, Wait};
use crate::render::AwaitedTitles;
use crate::time::Clock;
use crate::util::text::{inflect, one_line, quote};

/// Returns the time at which a tickler will ring or be shown.
pub fn ringing_time(tickler: &Tickler, clock: &Clock) -> String {
    tickler
        .ringing_time(clock)
        .map_or(Due::Someday, Due::At)
        .show(&clock.local)
}

/// Returns the due, and how far off that is: `Fri 2026-12-25 12:10 UTC (in 10 min)`.
pub fn due_and_distance(tickler: &Tickler, clock: &Clock) -> String {
    let due = due_for_person(tickler, clock);
    if tickler.timing.is_undated() {
        return due;
    }
    format!("{due} ({})", relative_due(tickler, clock))
}

/// Returns a comma and the tickler's rule, or nothing for a one-off.
pub fn repeating(tickler: &Tickler, clock: &Clock) -> String {
    repeat::repeats_for_person(tickler, clock)
        .map_or_else(String::new, |words| format!(", {words}"))
}

/// Says when a tickler comes up, as what follows "for". `time` is its due in words.
pub fn schedule(tickler: &Tickler, time: &str, reply: &Reply<impl ?Sized>) -> String {
    let mut text = match tickler
        .open_wait()
        .map(|wait| awaited(wait, &reply.awaited))
    {
        Some(event) if tickler.timing.is_undated() => event,
        Some(event) => format!("{event}, or {time} at the latest"),
        None => time.to_owned(),
    };
    text += &repeating(tickler, &reply.clock);
    if let Some(nag) = tickler.delivery.nag() {
        text += &format!(
            ", and again every {} until it is done",
            nag.every.as_typed()
        );
    }
    if let Some(lengths) = warn(tickler) {
        let count = tickler.timing.warn.len();
        text += &format!(
            ", with {} {} before",
            inflect("[a heads-up|heads-ups]", Some(count)),
            lengths.replace(", ", " and ")
        );
    }
    text
}

/// Says what a tickler waits for: `when pull request 12 is merged or closed`.
pub fn awaited(wait: &Wait, titles: &AwaitedTitles) -> String {
    let event = match &wait.condition {
        Condition::Done(id) => format!("{} is done", titles.name(id)),
        Condition::File(path) => format!("{path} exists"),
        Condition::PullRequest(request) => format!("pull request {request} is merged or closed"),
        Condition::WorkflowRun(run) => format!("workflow run {run} ends"),
        Condition::Checks(subject) => format!("the checks of {subject} end"),
        Condition::Review(request) => format!("pull request {request} is reviewed"),
        Condition::Issue(issue) => format!("issue {issue} is closed"),
        Condition::Release(repository) => format!("{repository} has a new release"),
        Condition::Exit(process) => format!(
            "process {} ends",
            process.split('@').next().unwrap_or_default()
        ),
        Condition::Job(_) => "its job ends".to_owned(),
        Condition::Cue(Cue::Command(words)) => format!("an agent is about to run {}", quote(words)),
        Condition::Cue(Cue::Edit(glob)) => format!("an agent is about to edit {glob}"),
        Condition::Cue(Cue::Branch(name)) => format!("an agent works on the branch {name}"),
        Condition::Cue(Cue::Session) => "the next conversation starts".to_owned(),
        Condition::Configured { .. } => format!("{} holds", wait.condition),
    };
    match &wait.delay {
        Some(delay) => format!("{} after {event}", delay.as_typed()),
        None => format!("when {event}"),
    }
}

/// Says that a pause holds the tickler back, and until when. A tickler that is due after the pause
/// is not held back.
pub fn held_back(tickler: &Tickler, clock: &Clock) -> Option<String> {
    Some(format!(
        "paused {}",
        pause(tickler.holding_pause(clock.now)?, clock)
    ))
}

/// Confirms each tickler that was just saved in one line, at a terminal. The line starts with the
/// tickler's `subject`.
pub fn write_saved(
    out: &mut Formatter,
    subject: impl Fn(&Tickler) -> String,
    reply: &Reply,
) -> fmt::Result {
    let clock = &reply.clock;
    for group in reply.ticklers.chunk_by(|earlier, _| !earlier.is_pending()) {
        let tickler = &group[0];
        let state = match tickler.progress.state.outcome() {
            Some(outcome) => format!(", which is {}", outcome.name()),
            None => format!(
                " for {}",
                schedule(tickler, &due_and_distance(tickler, clock), reply)
            ),
        };
        let line = format!("{}{state}{}.", subject(tickler), options(tickler, clock));
        writeln!(out, "{}", one_line(&line))?;
        if let Some(note) = tickler
            .progress
            .log
            .last()
            .filter(|note| note.at == clock.now)
        {
            writeln!(out, "Noted: {}", one_line(&note.text))?;
        }
        write_successors(out, &group[1..], clock)?;
    }
    Ok(())
}

pub(super) fn write_successors(
    out: &mut Formatter,
    successors: &[Tickler],
    clock: &Clock,
) -> fmt::Result {
    write_lines(out, successors, |next| {
        format!("The next is due {}.", due_and_distance(next, clock))
    })
}

/// Lists what a tickler has beside its schedule, each after a comma.
fn options(tickler: &Tickler, clock: &Clock) -> String {
    let Tickler {
        content, timing, ..
    } = tickler;
    let options = [
        tickler
            .channel()
            .is_run()
            .then(|| format!("to be run on {}", tickler.channel())),
        tickler
            .delivery
            .precondition()
            .map(|condition| format!("if {condition} holds")),
        timing
            .slot_time_after_lead()
            .map(|slot| format!("ahead of {}", clock.day_or_time(slot))),
        held_back(tickler, clock),
        timing
            .expires
            .as_ref()
            .map(|length| format!("expiring after {}", length.as_typed())),
        (!content.priority.is_normal())
            .then(|| format!("with {} priority", content.priority.name())),
        content
            .project
            .as_ref()
            .map(|project| format!("in the project {}", project.name)),
        (!content.tags.is_empty()).then(|| format!("tagged #{}", content.tags.join(" #"))),
    ];
    options
        .into_iter()
        .flatten()
        .map(|option| format!(", {option}"))
        .collect()
}
