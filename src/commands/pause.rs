//! `pause` and `resume`: keeps ticklers from coming due for a while.

use jiff::Timestamp;

use super::changes::add_note;
use super::scheduling::Scheduler;
use super::snooze::in_future;
use super::{Context, Delay, Reply, ReplyKind, Selection};
use crate::error::{Error, Field, InputError, NotFound, Result, WithField};
use crate::model::{Pause, Tickler};
use crate::notice::Notice;
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::time::{Phrase, Zone};

/// A request to pause ticklers.
#[derive(Debug)]
pub struct PauseRequest {
    pub selection: Selection,
    /// The start, if it is not now.
    pub from: Option<Phrase>,
    /// The end, or the length. Without it, the pause lasts until it is resumed.
    pub until: Option<Delay>,
    /// The zone to read the times in, if not the local one.
    pub zone: Option<Zone>,
    pub note: Option<String>,
}

/// Pauses the ticklers that the request selects.
pub fn pause(context: &Context, request: &PauseRequest) -> Result<Reply> {
    let now = context.clock.now;
    let mut scheduler = Scheduler::new(&context.clock);
    let pause = resolve(request, &mut scheduler)?;
    let mut transaction = context.begin()?;
    let mut ticklers = find_pending(&request.selection, &mut transaction)?;
    for tickler in &mut ticklers {
        let replaced = tickler.pauses.iter().filter(|other| {
            other.overlaps(pause) && !other.is_over(now) && other.until != pause.until
        });
        scheduler
            .notices
            .extend(replaced.copied().map(Notice::PauseReplaced));
        tickler.pause(pause, now);
        scheduler
            .notices
            .extend(add_note(tickler, request.note.as_deref(), now)?);
        transaction.put(tickler.clone());
    }
    let reply = context.commit(
        transaction,
        Operation::Pause,
        ReplyKind::Paused(pause),
        ticklers,
    )?;
    Ok(reply.with_notices(scheduler.notices))
}

/// Ends the present pause of the selected ticklers. Only if none of them is paused at present does
/// it cancel the pauses that are to come, so that an early return from one holiday leaves the next.
pub fn resume(context: &Context, selection: &Selection) -> Result<Reply> {
    let now = context.clock.now;
    let mut transaction = context.begin()?;
    let mut ticklers = find_pending(selection, &mut transaction)?;
    let is_any_paused = ticklers.iter().any(|tickler| tickler.is_paused(now));
    let is_ended = |pause: Pause| pause.covers(now) || !is_any_paused;
    let mut notices = Vec::new();
    ticklers.retain_mut(|tickler| {
        let has_one_to_end = tickler.next_pause(now).is_some_and(is_ended);
        tickler.end_pauses(is_ended, now);
        notices.extend(tickler.next_pause(now).map(Notice::LaterPauseStays));
        has_one_to_end
    });
    for tickler in &ticklers {
        transaction.put(tickler.clone());
    }
    let reply = context.commit(transaction, Operation::Resume, ReplyKind::Resumed, ticklers)?;
    Ok(reply.with_notices(notices))
}

/// A filter that selects nothing is most likely misspelt, and must not pass for a pause.
fn find_pending(selection: &Selection, transaction: &mut Transaction) -> Result<Vec<Tickler>> {
    let ticklers = selection.find(transaction)?;
    match ticklers.iter().find(|tickler| !tickler.is_pending()) {
        Some(finished) => Err(Error::input(
            Field::Id,
            InputError::NotPending(finished.label()),
        )),
        None if ticklers.is_empty() => Err(Error::NotFound(NotFound::NothingMatches)),
        None => Ok(ticklers),
    }
}

fn resolve(request: &PauseRequest, scheduler: &mut Scheduler) -> Result<Pause> {
    let clock = scheduler.clock;
    let zone = request.zone.as_ref().unwrap_or(&clock.local);
    let from = match &request.from {
        Some(phrase) => scheduler.resolve(phrase, zone, Field::From)?.at,
        None => clock.now,
    };
    let until: Option<Timestamp> = match &request.until {
        None => None,
        Some(Delay::By(length)) => length.after(from, zone),
        Some(Delay::UntilResolved { when, .. }) => Some(when.at),
        Some(Delay::Until { phrase, field }) => {
            let when = scheduler.resolve(phrase, zone, field.clone())?;
            let when = in_future(when, phrase.text(), clock).with_field(field.clone())?;
            (!when.is_someday()).then_some(when.at)
        }
    };
    match until {
        _ if from == crate::time::SOMEDAY => Err(Error::input(Field::From, InputError::NeedsDate)),
        Some(until) if until <= from => Err(Error::input(
            Field::Until,
            InputError::PauseEndsBeforeStart {
                from,
                until,
                zone: zone.clone(),
            },
        )),
        _ => Ok(Pause { from, until }),
    }
}
