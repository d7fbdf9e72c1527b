//! Records the outcome of a run in the store. Settling a run twice does no harm, since a crash may
//! come before its record says so.

use super::assignments::{Assignment, LastResult};
use super::{assignments, confinement, records};
use crate::commands::{Context, successors};
use crate::config::project;
use crate::features::runs::{Run, RunOutcome};
use crate::model::{Note, Outcome, Pause, Tickler, Via};
use crate::render::Reply;
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::util::error::Result;
use crate::util::text::count_of;

/// This many failed occurrences in a row pause a series.
pub const FAILURES_THAT_PAUSE: usize = 3;

/// Settles a run that has ended, and closes it unless it is to be reported. The reply holds the run
/// as it then is, unless it had been settled before.
pub fn settle(context: &Context, mut run: Run) -> Result<Reply<Option<Run>>> {
    let context = &context.with_via(Via::Tickler);
    let store = &context.store;
    if !run.is_settled() && run.outcome() != RunOutcome::Skipped {
        run.changes = confinement::changes(store, &run.key, &context.clock);
    }
    if run.outcome() != RunOutcome::Waiting {
        run.close_worktree();
    }
    let mut transaction = context.begin()?;
    let mut pauses_series = false;
    if let Some(tickler) = transaction
        .get(&run.tickler_id)
        .cloned()
        .filter(|_| !run.is_manual)
    {
        pauses_series = remember(&run, &tickler, context)?;
        apply(&run, tickler, pauses_series, &mut transaction);
        assignments::expire(store, transaction.snapshot().ticklers());
    }
    let mut reply = context.commit(transaction, Operation::Run, None, Vec::new())?;
    // A run that is settled again, as after an undo, has had its report.
    let was_settled = run.is_settled();
    run.mark_settled(pauses_series);
    if (run.needs_report() && !was_settled) || run.outcome() == RunOutcome::Waiting {
        records::save(store, &run)?;
    } else {
        records::close(store, &run)?;
    }
    reply.result = (!was_settled).then_some(run);
    Ok(reply)
}

/// Keeps a series' result for its next run, and counts its failures. Returns whether the series is
/// to be paused.
fn remember(run: &Run, tickler: &Tickler, context: &Context) -> Result<bool> {
    if tickler.series().is_none()
        || run.retry_at().is_some()
        || matches!(run.outcome(), RunOutcome::Skipped | RunOutcome::Waiting)
        || run.is_settled()
    {
        return Ok(false);
    }
    let mut assignment = Assignment::load(&context.store, &run.assignment);
    if run.outcome() == RunOutcome::Done {
        assignment.failures.clear();
        let is_bare =
            |text: &&String| run.has_nothing_to_report() && text.trim().lines().count() == 1;
        let result = run.result.as_ref().filter(|text| !is_bare(text));
        assignment.last_result = result
            .map(|text| LastResult {
                at: run.started_at,
                text: text.clone(),
            })
            .or(assignment.last_result);
    } else if !assignment.failures.contains(&run.key) {
        // A series that was resumed gets as many tries as a new one.
        if assignment.failures.len() >= FAILURES_THAT_PAUSE {
            assignment.failures.clear();
        }
        assignment.failures.push(run.key.clone());
    }
    assignment.save(&context.store, &run.assignment)?;
    Ok(assignment.failures.len() >= FAILURES_THAT_PAUSE)
}

fn apply(run: &Run, mut tickler: Tickler, pauses_series: bool, transaction: &mut Transaction) {
    let now = transaction.clock().now;
    let ended_at = run.ended_at().unwrap_or(now);
    for text in notes(run) {
        if !tickler.progress.log.contains(&Note::new(ended_at, &text)) {
            tickler.progress.add_note(ended_at, &text);
        }
    }
    let outcome = match run.outcome() {
        RunOutcome::Done => Outcome::Done,
        RunOutcome::Skipped => Outcome::Skipped,
        RunOutcome::Waiting => return transaction.put(tickler),
        RunOutcome::Running | RunOutcome::Failed | RunOutcome::Unknown | RunOutcome::Answered => {
            Outcome::Failed
        }
    };
    // A tickler that was moved in the meantime is to run again at its new time.
    let is_for_this_run = tickler.timing.schedule.due() == run.due
        && *tickler.channel() == run.channel
        && run.retry_at().is_none();
    match tickler.progress.state.outcome() {
        None if is_for_this_run
            && (outcome == Outcome::Failed || run.prevention().is_some())
            && tickler.series().is_none() =>
        {
            tickler.fire(now)
        }
        None if is_for_this_run => {
            let finished = successors::finish(transaction, tickler, outcome, now, &mut Vec::new());
            if let Some(mut next) = finished.into_iter().nth(1).filter(|_| pauses_series) {
                next.pause(
                    Pause {
                        from: now,
                        until: None,
                    },
                    now,
                );
                next.progress.add_note(
                    now,
                    &format!("Paused, since {FAILURES_THAT_PAUSE} runs in a row have failed."),
                );
                transaction.put(next);
            }
            return;
        }
        // It expired while it was running.
        Some(Outcome::Missed) if is_for_this_run => tickler.finish(outcome, now),
        _ => {}
    }
    transaction.put(tickler);
}

fn notes(run: &Run) -> Vec<String> {
    let cause = run.cause().unwrap_or_default();
    let outcome = match run.outcome() {
        RunOutcome::Done if run.has_nothing_to_report() => None,
        RunOutcome::Done => Some(format!(
            "Result: {}",
            run.result.as_deref().unwrap_or("none")
        )),
        RunOutcome::Skipped => Some(format!("The run was skipped: {cause}")),
        RunOutcome::Failed => Some(format!("The run failed: {cause}")),
        RunOutcome::Waiting | RunOutcome::Answered => run
            .question()
            .map(|question| format!("The run asked: {}", question.text)),
        RunOutcome::Running | RunOutcome::Unknown => {
            Some("The run was cut off, and its outcome is unknown.".to_owned())
        }
    };
    let passed = (run.passed_slots > 0).then(|| {
        format!(
            "This run also stands for {}, which passed before it started.",
            count_of(run.passed_slots, "later slot(s)")
        )
    });
    passed
        .into_iter()
        .chain(run.moved_to.as_deref().map(project::note_of_move))
        .chain(
            run.branch
                .as_ref()
                .map(|branch| format!("Its work is on the branch {}.", branch.name)),
        )
        .chain(outcome)
        .collect()
}
