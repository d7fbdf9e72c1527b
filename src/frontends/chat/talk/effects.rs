//! Calls the command that a sentence has been found to ask for.

use jiff::civil::Date;

use super::act::{Say, answer};
use super::intent::{Direction, Instruction};
use super::mention::{Mention, occurrences_in};
use super::said::{Kind, Said};
use super::words;
use crate::commands::{
    self, ChangeError, Changes, Complete, Context, Create, Delay, Delete, DueChange, Edit,
    NagChanges, Patch, PauseRequest, Selection, Snooze, SnoozeOptions, Targets, Undo,
};
use crate::frontends::arguments::sentence::create_from_sentence;
use crate::language::{Duration, Phrase, Sentence, SentenceError, Span};
use crate::model::{Outcome, SOMEDAY, Tickler, Via};
use crate::render::Reply;
use crate::time::Clock;
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::notice::Notice;
use crate::util::text::quote;

fn changed<T>(reply: Reply<T>, words: impl FnOnce(&Reply<T>) -> String) -> Reply<Said> {
    let text = words(&reply);
    Said::from_reply(reply, Kind::Changed, text)
}

fn targets(ticklers: &[&Tickler]) -> Result<Targets> {
    Targets::new(
        ticklers
            .iter()
            .map(|tickler| tickler.id.to_string())
            .collect(),
    )
}

fn phrase(text: &str, clock: &Clock) -> Result<Phrase> {
    Phrase::parse(text, clock).with_field(Field::Due)
}

/// Adds the tickler that a sentence describes. One with no time is kept for someday.
pub fn add(context: &Context, request: &Say) -> Result<Reply<Said>> {
    let from = |changes: Changes| create_from_sentence(request.sentence, changes, context);
    let has_no_time = |error: &Error| {
        matches!(
            error.cause().downcast_ref(),
            Some(ChangeError::Sentence(_, SentenceError::NoTime))
        )
    };
    let create = match from(request.changes.clone()) {
        Err(error) if has_no_time(&error) => from(Changes {
            due: Some(phrase(SOMEDAY, &context.clock)?),
            ..request.changes.clone()
        })?,
        create => create?,
    };
    let reply = commands::create(
        context,
        &Create {
            id: request.new_id.clone(),
            ..create
        },
    )?;
    Ok(changed(reply, |reply| {
        reply
            .ticklers
            .first()
            .map(|tickler| words::added(tickler, &reply.clock))
            .unwrap_or_default()
    }))
}

/// Takes back the last change that came the same way as this request.
pub fn undo(context: &Context) -> Result<Reply<Said>> {
    let request = match context.via {
        Via::Phone => Undo::LastOfPhone,
        Via::Mcp => Undo::LastOfConnection,
        Via::Cli | Via::Sync | Via::Tickler => Undo::Last,
    };
    Ok(changed(commands::undo(context, request)?, words::undone))
}

/// Moves one tickler. Of a series, that is its pending occurrence unless the move `is_whole`.
pub fn move_to(
    context: &Context,
    tickler: &Tickler,
    time: Phrase,
    is_whole: bool,
) -> Result<Reply<Said>> {
    let due_change = if is_whole {
        DueChange::Move
    } else {
        DueChange::MoveOccurrence
    };
    let mut reply = commands::edit(
        context,
        &Edit {
            target: tickler.id.to_string(),
            changes: Changes {
                due: Some(time),
                ..Changes::default()
            },
            due_change,
        },
    )?;
    // The answer itself says how much of a series has moved.
    reply.notices.retain(|notice| !notice.is_about_arguments);
    Ok(changed(reply, |reply| moved(reply, is_whole)))
}

fn moved(reply: &Reply, is_whole: bool) -> String {
    reply
        .ticklers
        .iter()
        .map(|tickler| words::moved(tickler, is_whole, &reply.clock))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Does `action` to some ticklers, as one change.
pub fn apply(
    context: &Context,
    action: &Instruction,
    mention: &Mention,
    ticklers: &[&Tickler],
) -> Result<Reply<Said>> {
    let selection = || targets(ticklers).map(Selection::Named);
    let snooze = |delay: Delay| -> Result<Reply<Said>> {
        let options = SnoozeOptions {
            delay,
            zone: None,
            said_at: None,
            note: None,
        };
        Ok(changed(
            commands::snooze(
                context,
                &Snooze {
                    selection: selection()?,
                    options,
                },
            )?,
            |reply| moved(reply, false),
        ))
    };
    let has_series = ticklers.iter().any(|tickler| tickler.series().is_some());
    match (action, ticklers, &mention.span) {
        (Instruction::MoveTo(time), ..) => snooze(Delay::Until {
            phrase: Box::new(time.clone()),
            field: Field::Due,
        }),
        (Instruction::MoveBy(duration, Direction::Later), ..) => {
            snooze(Delay::By(duration.clone()))
        }
        (Instruction::MoveBy(duration, _), [only], _) => bring_forward(context, only, duration),
        // `cancel gym tomorrow` is about that day, and leaves the series.
        (Instruction::Delete | Instruction::Skip, [only], Some(span)) if has_series => {
            leave_out(context, only, span)
        }
        (Instruction::Delete, _, Some(_)) if has_series => delete_one_offs(context, ticklers),
        (Instruction::Delete, ..) => delete(context, ticklers),
        (Instruction::Complete | Instruction::Skip, ..) => finish(
            context,
            ticklers,
            if matches!(action, Instruction::Skip) {
                Outcome::Skipped
            } else {
                Outcome::Done
            },
        ),
        (Instruction::Pause { until }, _, span) => {
            let selection = if mention.is_all && !mention.has_words() {
                Selection::Matching(Box::default())
            } else {
                selection()?
            };
            pause(context, selection, span.as_ref(), until.clone())
        }
        (Instruction::Resume, ..) => Ok(changed(
            commands::resume(context, &selection()?)?,
            |reply| format!("Resumed {}.", words::names(&reply.ticklers)),
        )),
        (Instruction::Rename(title), [only], _) => {
            let title = Sentence::parse_without_time(title, &context.clock, &|_| false)
                .map_or_else(|_| title.clone(), |read| read.title);
            let reply = commands::edit(
                context,
                &Edit::new(
                    only.id.to_string(),
                    Changes {
                        title: Some(title),
                        ..Changes::default()
                    },
                ),
            )?;
            Ok(changed(reply, |reply| {
                format!(
                    "Renamed {} to {}.",
                    quote(&only.content.title),
                    words::names(&reply.ticklers)
                )
            }))
        }
        (Instruction::Note(text), [only], _) => {
            let changes = Changes {
                note: Some(text.clone()),
                ..Changes::default()
            };
            let reply = commands::edit(context, &Edit::new(only.id.to_string(), changes))?;
            Ok(changed(reply, |_| {
                format!("Added the note to {}.", only.label())
            }))
        }
        (Instruction::Warn(ahead), [only], _) => {
            let others = only.timing.warn.iter().filter(|other| *other != ahead);
            let warn = Patch::Set(others.chain([ahead]).cloned().collect());
            edit(
                context,
                only,
                Changes {
                    warn,
                    ..Changes::default()
                },
            )
        }
        (Instruction::Nag(every), [only], _) => {
            let nag = Patch::Set(NagChanges {
                every: Some(every.clone()),
                max: None,
            });
            edit(
                context,
                only,
                Changes {
                    nag,
                    ..Changes::default()
                },
            )
        }
        (
            Instruction::MoveBy(..)
            | Instruction::Rename(_)
            | Instruction::Note(_)
            | Instruction::Warn(_)
            | Instruction::Nag(_)
            | Instruction::Unclear,
            ..,
        ) => Ok(answer(context, Kind::InDoubt, words::UNCLEAR)),
    }
}

fn edit(context: &Context, tickler: &Tickler, changes: Changes) -> Result<Reply<Said>> {
    let reply = commands::edit(context, &Edit::new(tickler.id.to_string(), changes))?;
    Ok(changed(reply, |reply| {
        reply
            .ticklers
            .iter()
            .map(|tickler| words::changed(tickler, &reply.clock))
            .collect()
    }))
}

fn bring_forward(context: &Context, tickler: &Tickler, duration: &Duration) -> Result<Reply<Said>> {
    let clock = &context.clock;
    let Some(at) = tickler
        .timing
        .shown_due(clock)
        .instant()
        .and_then(|due| duration.before(due, &clock.local))
    else {
        return Ok(answer(context, Kind::InDoubt, words::UNCLEAR));
    };
    let wall = clock.local.wall(at);
    let time = if tickler.timing.is_all_day(clock) && duration.is_whole_days() {
        wall.date().to_string()
    } else {
        wall.to_string()
    };
    move_to(context, tickler, phrase(&time, clock)?, false)
}

fn finish(context: &Context, ticklers: &[&Tickler], outcome: Outcome) -> Result<Reply<Said>> {
    let request = Complete {
        targets: targets(ticklers)?.found_by_name(),
        outcome,
        at: None,
        note: None,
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

/// Deleting all that falls on a day must not end a series.
fn delete_one_offs(context: &Context, ticklers: &[&Tickler]) -> Result<Reply<Said>> {
    let (series, one_offs): (Vec<&Tickler>, Vec<&Tickler>) = ticklers
        .iter()
        .partition(|tickler| tickler.series().is_some());
    let reply = if one_offs.is_empty() {
        answer(context, Kind::InDoubt, "Nothing was changed.")
    } else {
        delete(context, &one_offs)?
    };
    Ok(reply.with_notices(series.iter().map(|tickler| {
        Notice::new(format!(
            "{} repeats, and stays; to leave out a day, say \"skip\" with its name and the day.",
            tickler.label()
        ))
    })))
}

/// Takes the occurrences that fall in `span` out of a series.
fn leave_out(context: &Context, tickler: &Tickler, span: &Span) -> Result<Reply<Said>> {
    let clock = &context.clock;
    let occurrences = occurrences_in(tickler, span, clock);
    let day = match &occurrences[..] {
        [only] if only.slot_time() == tickler.slot_time() => {
            let request = Complete {
                targets: targets(&[tickler])?,
                outcome: Outcome::Skipped,
                at: None,
                note: None,
            };
            return Ok(changed(
                commands::complete(context, &request)?,
                words::completed,
            ));
        }
        [only] if !only.timing.is_all_day(clock) => only.slot_time().map(|at| at.to_string()),
        [only] => only
            .occurrence()
            .map(|occurrence| occurrence.date().to_string()),
        _ if span.days > 1 => {
            return pause(
                context,
                Selection::Named(targets(&[tickler])?),
                Some(span),
                None,
            );
        }
        _ => None,
    };
    let day = phrase(&day.unwrap_or_else(|| span.start.date().to_string()), clock)?;
    Ok(changed(
        commands::skip_day(context, &targets(&[tickler])?, &day, None)?,
        |reply| reply.result.0.join(".\n") + ".",
    ))
}

/// Pauses until a time, or else for the days of `span`.
fn pause(
    context: &Context,
    selection: Selection,
    span: Option<&Span>,
    until: Option<Delay>,
) -> Result<Reply<Said>> {
    let clock = &context.clock;
    let day = |date: Date| phrase(&date.to_string(), clock);
    let from = span
        .map(|span| span.start.date())
        .filter(|&date| date > clock.today())
        .map(day)
        .transpose()?;
    let end = span
        .and_then(|span| span.last_day().tomorrow().ok())
        .map(day)
        .transpose()?;
    let until = until.or(end.map(|end| Delay::Until {
        phrase: Box::new(end),
        field: Field::Until,
    }));
    let reply = commands::pause(
        context,
        &PauseRequest {
            selection,
            from,
            until,
            zone: None,
            note: None,
        },
    )?;
    Ok(changed(reply, |reply| {
        format!(
            "Paused {} {}.",
            words::names(&reply.ticklers),
            crate::render::tickler::pause(reply.result.0, &reply.clock)
        )
    }))
}
