//! Calls the command that a sentence has been found to ask for.

use jiff::Timestamp;
use jiff::civil::Date;

use super::binding::occurrences_in;
use super::decision::Order;
use super::said::{Kind, Said};
use super::turn::Turn;
use super::{moves, words};
use crate::commands::{
    self, Changes, Complete, Context, Delay, Delete, Edit, NagChanges, Patch, PauseRequest,
    Selection, Targets, Undo,
};
use crate::features::runs::{Decision, questions};
use crate::language::{Direction, Instruction, PauseEnd, Phrase, Sentence, Span, When};
use crate::model::{Outcome, Reference, Tickler, Via};
use crate::render::Reply;
use crate::util::error::{Field, Result};
use crate::util::text::quote;

pub fn changed<T>(reply: Reply<T>, words: impl FnOnce(&Reply<T>) -> String) -> Reply<Said> {
    let text = words(&reply);
    Said::from_reply(reply, Kind::Changed, text)
}

pub fn targets(ticklers: &[&Tickler]) -> Result<Targets> {
    Targets::new(
        ticklers
            .iter()
            .map(|tickler| tickler.id.to_string())
            .collect(),
    )
}

/// Takes back the last change that came the same way as this request.
pub fn undo(context: &Context) -> Result<Reply<Said>> {
    let request = match context.via {
        Via::Phone => Undo::LastOfPhone,
        Via::Mcp => Undo::LastOfConnection,
        Via::Cli | Via::Desktop | Via::Sync | Via::Tickler => Undo::Last,
    };
    Ok(changed(commands::undo(context, request)?, words::undone))
}

/// Carries out an order, as one change.
pub fn apply(
    turn: &Turn,
    Order {
        instruction,
        ticklers,
        span,
        note,
    }: &Order,
) -> Result<Reply<Said>> {
    let context = &turn.context;
    let each = |act: &dyn Fn(&Tickler) -> Result<Reply<Said>>| {
        turn.in_one_change(ticklers.iter().copied(), act)
    };
    match (instruction, span) {
        (Instruction::MoveTo { time, scope }, _) => each(&|tickler| {
            moves::move_to(turn, tickler, time, *scope, span.as_ref(), note.clone())
        }),
        (Instruction::MoveBy(length, direction), _) => each(&|tickler| {
            moves::shift(
                turn,
                tickler,
                length,
                *direction == Direction::Earlier,
                span.as_ref(),
                note.clone(),
            )
        }),
        // `cancel gym tomorrow` is about that day, and leaves the series.
        (Instruction::Delete { .. } | Instruction::Skip, Some(span)) => {
            each(&|tickler| match (tickler.series(), instruction) {
                (Some(_), _) => leave_out(turn, tickler, span),
                (None, Instruction::Skip) => {
                    finish(context, &[tickler], Outcome::Skipped, None, None)
                }
                (None, _) => delete(context, &[tickler]),
            })
        }
        (Instruction::Delete { .. }, None) => delete(context, ticklers),
        (Instruction::Skip, None) => {
            finish(context, ticklers, Outcome::Skipped, None, note.clone())
        }
        (Instruction::Complete { at, .. }, _) => {
            finish(context, ticklers, Outcome::Done, *at, note.clone())
        }
        (Instruction::Pause(end), _) => pause(context, ticklers, end, span.as_ref()),
        (Instruction::Resume, _) => Ok(changed(
            commands::resume(context, &Selection::Named(targets(ticklers)?))?,
            |reply| format!("Resumed {}.", words::names(&reply.ticklers)),
        )),
        (Instruction::Restore, _) => each(&|tickler| {
            Ok(changed(
                commands::restore(context, &[tickler.id.to_string()])?,
                |reply| format!("Restored {}.", words::names(&reply.ticklers)),
            ))
        }),
        (Instruction::Rename(title), _) => each(&|tickler| {
            let title = Sentence::parse_without_time(title, &context.clock, &|_| false)
                .map_or_else(|_| title.clone(), |read| read.title);
            let text = format!("Renamed {} to {}.", tickler.label(), quote(&title));
            edit(
                turn,
                tickler,
                Changes {
                    title: Some(title),
                    ..Changes::default()
                },
                Some(text),
            )
        }),
        (Instruction::Note(text), _) => each(&|tickler| {
            edit(
                turn,
                tickler,
                Changes {
                    note: Some(text.clone()),
                    ..Changes::default()
                },
                Some(format!("Added the note to {}.", tickler.label())),
            )
        }),
        (Instruction::Warn(ahead), _) => each(&|tickler| {
            let others = tickler.timing.warn.iter().filter(|other| *other != ahead);
            edit(
                turn,
                tickler,
                Changes {
                    warn: Patch::Set(others.chain([ahead]).cloned().collect()),
                    ..Changes::default()
                },
                None,
            )
        }),
        (Instruction::Nag(every), _) => each(&|tickler| {
            edit(
                turn,
                tickler,
                Changes {
                    nag: Patch::Set(NagChanges {
                        every: Some(every.clone()),
                        max: None,
                    }),
                    ..Changes::default()
                },
                None,
            )
        }),
        (Instruction::StopNagging, _) => each(&|tickler| match tickler.delivery.nag() {
            Some(_) => Ok(changed(
                commands::stop_nagging(context, &tickler.id)?,
                |_| {
                    format!(
                        "{} stays open, and will not nag again this time.",
                        tickler.label()
                    )
                },
            )),
            None => Ok(turn.answer(
                Kind::InDoubt,
                format!(
                    "{} does not nag. Say \"done\", \"skip\" or \"delete it\".{}",
                    tickler.label(),
                    words::NOTHING_CHANGED
                ),
            )),
        }),
        (Instruction::Unclear, _) => Ok(turn.answer(Kind::InDoubt, words::UNCLEAR)),
    }
}

/// Edits a tickler, and answers with `text` or else with its schedule.
pub fn edit(
    turn: &Turn,
    tickler: &Tickler,
    changes: Changes,
    text: Option<String>,
) -> Result<Reply<Said>> {
    let reply = commands::edit(&turn.context, &Edit::new(tickler.id.to_string(), changes))?;
    let reply = changed(reply, |reply| {
        text.unwrap_or_else(|| {
            reply
                .ticklers
                .iter()
                .map(|tickler| words::changed(tickler, reply))
                .collect()
        })
    });
    turn.remember(&reply, false);
    Ok(reply)
}

fn finish(
    context: &Context,
    ticklers: &[&Tickler],
    outcome: Outcome,
    at: Option<Timestamp>,
    note: Option<String>,
) -> Result<Reply<Said>> {
    let at = at.map(|at| When::exactly(at, &context.clock.local));
    let request = Complete {
        targets: targets(ticklers)?.found_by_name(),
        outcome,
        at,
        note,
    };
    Ok(changed(
        commands::complete(context, &request)?,
        words::completed,
    ))
}

fn delete(context: &Context, ticklers: &[&Tickler]) -> Result<Reply<Said>> {
    let reply = commands::delete(
        context,
        &Delete {
            targets: targets(ticklers)?,
            is_forever: false,
        },
    )?;
    Ok(changed(reply, |reply| {
        format!(
            "Deleted {}. The bin keeps what is deleted for 30 days.",
            words::names(&reply.ticklers)
        )
    }))
}

/// Takes the occurrences that fall in `span` out of a series.
fn leave_out(turn: &Turn, tickler: &Tickler, span: &Span) -> Result<Reply<Said>> {
    let mut occurrences = occurrences_in(tickler, span, turn.clock());
    // An hour with no day names the next such occurrence.
    if span.is_any_day {
        occurrences.truncate(1);
    }
    match &occurrences[..] {
        [] => Ok(turn.answer(
            Kind::NotFound,
            format!(
                "{} is not due then.{}",
                tickler.label(),
                words::NOTHING_CHANGED
            ),
        )),
        [only] if only.slot_time() == tickler.slot_time() => {
            finish(&turn.context, &[tickler], Outcome::Skipped, None, None)
        }
        _ => Ok(changed(
            commands::skip_occurrences(&turn.context, &tickler.id, &occurrences)?,
            |reply| reply.result.0.join(".\n") + ".",
        )),
    }
}

fn pause(
    context: &Context,
    ticklers: &[&Tickler],
    end: &PauseEnd,
    span: Option<&Span>,
) -> Result<Reply<Said>> {
    let clock = &context.clock;
    let day = |date: Date| Phrase::exactly(date, None, &clock.local);
    let until = |phrase: Phrase| Delay::Until {
        phrase: Box::new(phrase),
        field: Field::Until,
    };
    let span = if let PauseEnd::Days(days) = end {
        Some(&**days)
    } else {
        span
    };
    let request = PauseRequest {
        is_sweeping: ticklers.len() > 1,
        selection: Selection::Named(targets(ticklers)?),
        from: span
            .map(|span| span.start.date())
            .filter(|&date| date > clock.today())
            .map(day),
        until: match end {
            PauseEnd::At(time) => Some(until((**time).clone())),
            PauseEnd::After(length) => Some(Delay::By(length.clone())),
            PauseEnd::Open | PauseEnd::Days(_) => span
                .and_then(|span| span.last_day().tomorrow().ok())
                .map(day)
                .map(until),
        },
        zone: None,
        note: None,
    };
    Ok(changed(commands::pause(context, &request)?, |reply| {
        format!(
            "Paused {} {}.",
            words::names(&reply.ticklers),
            crate::render::tickler::pause(reply.result.0, &reply.clock)
        )
    }))
}

pub fn answer_run(turn: &Turn, run: &Reference, text: &str) -> Result<Reply<Said>> {
    let Some(run) = questions::unanswered(&turn.context)
        .into_iter()
        .find(|waiting| waiting.reference() == *run)
    else {
        return Ok(turn.answer(Kind::NotFound, words::NO_OFFER));
    };
    Ok(changed(
        questions::answer_run(&turn.context, run, Decision::Text(text.to_owned()))?,
        |reply| reply.result.words(),
    ))
}
