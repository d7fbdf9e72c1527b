//! What is said back in a conversation. Each answer names what was done.

use crate::commands::{Completed, NOTHING_UNDONE, Undone};
use crate::language::{Direction, Instruction, Mention};
use crate::model::{Condition, Tickler};
use crate::render::chat::ListForm;
use crate::render::confirmation::{repeating, ringing_time, schedule};
use crate::render::{self, Reply, chat};
use crate::time::Clock;
use crate::util::text::quote;

/// What a person can say.
pub const HELP: &str = "Say what to remember and when, such as \"call the vet monday 9am\". Then \
                        \"move the vet to friday\", \"cancel the vet\", \"done with the vet\", \
                        \"what do I have tomorrow?\" or \"undo\".";
pub(super) const NO_OFFER: &str = "That choice is not open any more. Nothing was changed.";
pub(super) const NOTHING_CHANGED: &str = " Nothing was changed.";
pub(super) const WELCOME: &str = "You are welcome.";
pub(super) const ONLY_A_TIME: &str = "That is only a time. Say what to do then, or \"make that\" \
                                      and the time to change the last reminder.";
pub(super) const UNCLEAR: &str = "It is not clear what to change, so nothing was. Say \"move the \
                                  vet to friday 10am\", \"rename the vet to call Dr Lee\" or \
                                  \"cancel the vet\".";
pub(super) const WHICH: &str = "Nothing was changed yet. Which do you mean?";
pub(super) const MAY_ASK: &str = "That reads as a question, so nothing was added.";

/// Names a tickler with all that says when it comes up.
fn with_schedule(tickler: &Tickler, reply: &Reply<impl ?Sized>) -> String {
    format!(
        "{} for {}",
        tickler.label(),
        schedule(tickler, &ringing_time(tickler, &reply.clock), reply)
    )
}

/// Confirms a new tickler.
pub(super) fn added(tickler: &Tickler, reply: &Reply<impl ?Sized>) -> String {
    if tickler.timing.is_undated() && tickler.open_wait().is_none() {
        return format!(
            "Kept {} for someday, with no time, so it will not ring. Say a time to give it one.",
            tickler.label()
        );
    }
    format!("Added {}.", with_schedule(tickler, reply))
}

/// Confirms an edit.
pub fn changed(tickler: &Tickler, reply: &Reply<impl ?Sized>) -> String {
    format!("Changed to {}.", with_schedule(tickler, reply))
}

pub(super) fn moved(tickler: &Tickler, is_whole: bool, clock: &Clock) -> String {
    let scope = match tickler.series() {
        Some(_) if !is_whole => ", this time only".to_owned(),
        _ => repeating(tickler, clock),
    };
    format!(
        "Moved {} to {}{scope}.",
        tickler.label(),
        ringing_time(tickler, clock)
    )
}

/// Confirms one completion or skip, without naming its tickler.
pub fn finished(ticklers: &[Tickler], clock: &Clock) -> String {
    let is_skipped = ticklers
        .first()
        .is_some_and(|tickler| tickler.progress.state.is_skipped());
    let verb = if is_skipped { "Skipped." } else { "Done." };
    match ticklers.get(1) {
        Some(next) => format!(
            "{verb} The next is due {}.",
            render::tickler::due_for_person(next, clock)
        ),
        None => verb.to_owned(),
    }
}

/// Like [`finished`], for each tickler of a reply and with its name.
pub fn completed(reply: &Reply<Completed>) -> String {
    let groups = reply.ticklers.chunk_by(|_, next| next.is_pending());
    groups
        .map(|group| format!("{}: {}", group[0].label(), finished(group, &reply.clock)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Opens the answer to an undo, whose notices say what it took back.
pub fn undone(reply: &Reply<Undone>) -> String {
    match reply.result {
        Undone::Nothing => NOTHING_UNDONE.to_owned(),
        _ => "Undone.".to_owned(),
    }
}

/// Names one tickler, or counts several.
pub(super) fn names(ticklers: &[Tickler]) -> String {
    match ticklers {
        [only] => only.label().to_string(),
        several => format!("{} reminders", several.len()),
    }
}

/// Says that no tickler is what `mention` speaks of.
pub(super) fn none_found(mention: &Mention) -> String {
    match (mention.has_name(), mention.span()) {
        (true, _) => format!("No reminder matches {}.", quote(&mention.text)),
        (false, Some(_)) => "Nothing is due in that time.".to_owned(),
        (false, None) => {
            "It is not clear which reminder is meant; name it, as in \"move the vet to friday\"."
                .to_owned()
        }
    }
}

/// Says why a sentence was not added.
pub(super) fn speaks_of(tickler: &Tickler) -> String {
    format!(
        "That may be about {}, so nothing was added or changed.",
        tickler.label()
    )
}

/// Says when a tickler that waits for another one is due.
pub(super) fn awaited(tickler: &Tickler, pending: &[Tickler]) -> Option<String> {
    let wait = tickler.open_wait()?;
    let Condition::Done(id) = &wait.condition else {
        return None;
    };
    let other = pending.iter().find(|other| other.id == *id)?;
    let delay = wait
        .delay
        .as_ref()
        .map_or("right", |delay| delay.as_typed());
    Some(format!(
        "It is due {delay} after {} is done.",
        other.label()
    ))
}

/// Lists ticklers with the numbers by which the next request can name them.
pub fn numbered(ticklers: &[Tickler], form: ListForm, clock: &Clock) -> String {
    let list = chat::list(ticklers, form, clock);
    if !(2..=chat::MAX_LISTED).contains(&ticklers.len()) {
        return list;
    }
    list.split_inclusive('\n')
        .zip(1..)
        .map(|(line, number): (_, usize)| format!("{number}. {line}"))
        .collect()
}

/// Returns the verb of a choice.
fn verb(action: &Instruction) -> &'static str {
    match action {
        Instruction::MoveBy(_, Direction::Earlier) => "Bring forward",
        Instruction::MoveBy(..) => "Put off",
        Instruction::MoveTo { .. } | Instruction::Unclear => "Move",
        Instruction::Restore => "Restore",
        Instruction::StopNagging => "Stop nagging about",
        Instruction::Delete { .. } => "Delete",
        Instruction::Complete { .. } => "Done:",
        Instruction::Skip => "Skip",
        Instruction::Pause { .. } => "Pause",
        Instruction::Resume => "Resume",
        Instruction::Rename(_) => "Rename",
        Instruction::Note(_) => "Add the note to",
        Instruction::Warn(_) => "Warn before",
        Instruction::Nag(_) => "Nag about",
    }
}

/// Returns the label of the choice to do something to `ticklers`, or with `has_span` to some days of them.
pub(super) fn choice(
    action: &Instruction,
    ticklers: &[&Tickler],
    has_span: bool,
    clock: &Clock,
) -> String {
    match (action, ticklers) {
        (Instruction::Delete { .. } | Instruction::Skip, [only])
            if has_span && only.series().is_some() =>
        {
            format!("Skip {} then", chat::title(only))
        }
        (_, [only]) => format!(
            "{} {} ({})",
            verb(action),
            chat::title(only),
            chat::due(only, clock)
        ),
        _ => format!("{} all {}", verb(action), ticklers.len()),
    }
}
