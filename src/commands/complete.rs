//! `complete`: finishes ticklers, and adds the next occurrence of each series.

use jiff::{SignedDuration, Timestamp};

use super::changes::add_note;
use super::context::Context;
use super::reply::{Reply, ReplyKind};
use super::series;
use super::targets::Targets;
use crate::error::{Error, Refusal, Result};
use crate::model::{Outcome, Tickler};
use crate::notice::Notice;
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::time::Clock;

/// A second completion of a series by its name within this time is taken for a repeat of the first.
const REPEATED_WITHIN: SignedDuration = SignedDuration::from_hours(1);

/// A request to finish ticklers.
#[derive(Debug)]
pub struct Complete {
    pub targets: Targets,
    pub outcome: Outcome,
    pub note: Option<String>,
}

/// Finishes the ticklers that the request names.
pub fn complete(context: &Context, request: &Complete) -> Result<Reply> {
    let mut transaction = context.begin()?;
    let mut ticklers = request.targets.find(&mut transaction)?;
    for tickler in ticklers
        .iter_mut()
        .filter(|tickler| !request.targets.has_id_of(tickler))
    {
        if let Some(earlier) =
            meant_by_name(tickler, transaction.snapshot().ticklers(), &context.clock)?
        {
            *tickler = earlier.clone();
        }
    }
    complete_found(
        context,
        transaction,
        ticklers,
        request.outcome,
        request.note.as_deref(),
    )
}

/// A name finds a series' pending occurrence. If that is on a later day, the person most likely
/// means the one before it.
///
/// This returns that one if it is today's and still open to an answer. It refuses if that one has
/// just been completed, since a second `done pill` would take tomorrow's.
fn meant_by_name<'a>(
    pending: &Tickler,
    all: &'a [Tickler],
    clock: &Clock,
) -> Result<Option<&'a Tickler>> {
    let day_of = |at: Timestamp| pending.zone(clock).wall(at).date();
    let finished = all
        .iter()
        .filter(|other| !other.is_pending() && pending.shares_series_with(other));
    let Some(last) = finished
        .max_by_key(|other| other.finished_at())
        .filter(|_| day_of(pending.due()) > day_of(clock.now))
    else {
        return Ok(None);
    };
    let is_recent = clock.since(last.finished_at()).abs() <= REPEATED_WITHIN;
    if last.can_be_answered() {
        return Ok((is_recent || day_of(last.due()) == day_of(clock.now)).then_some(last));
    }
    if is_recent {
        return Err(Error::Refused(Refusal::JustCompleted {
            next: pending.label(),
            day: day_of(pending.due()),
        }));
    }
    Ok(None)
}

/// Like [`complete`], for ticklers that the caller has found in `transaction`.
pub fn complete_found(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    outcome: Outcome,
    note: Option<&str>,
) -> Result<Reply> {
    let is_about_several = ticklers.len() > 1;
    let mut shown = Vec::new();
    let mut notices = Vec::new();
    for mut tickler in ticklers {
        // A request that is repeated must not repeat its note.
        let last_note = tickler.log.last().map(|note| note.text.as_str());
        if tickler.is_pending() || last_note != note.map(str::trim) {
            notices.extend(add_note(&mut tickler, note, context.clock.now)?);
        }
        if tickler.is_pending() {
            shown.extend(series::finish(
                &mut transaction,
                tickler,
                outcome,
                &mut notices,
            ));
        } else if let Some(earlier) = tickler
            .state
            .outcome()
            .filter(|_| tickler.can_be_answered())
        {
            notices.push(Notice::AnsweredLate {
                tickler: tickler.label(),
                due: tickler.due(),
                earlier,
            });
            notices.extend(series::continuation_notice(
                &tickler,
                transaction.document(),
            ));
            tickler.finish(outcome, context.clock.now);
            transaction.put(tickler.clone());
            shown.push(tickler);
        } else {
            notices.push(Notice::AlreadyComplete {
                tickler: is_about_several.then(|| tickler.label()),
                has_new_note: note.is_some(),
            });
            notices.extend(series::continuation_notice(
                &tickler,
                transaction.document(),
            ));
            transaction.put(tickler.clone());
            shown.push(tickler);
        }
    }
    let operation = if outcome == Outcome::Skipped {
        Operation::Skip
    } else {
        Operation::Complete
    };
    let reply = context.commit(transaction, operation, ReplyKind::Completed, shown)?;
    Ok(reply.with_notices(notices))
}
