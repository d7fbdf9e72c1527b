//! Gives a tickler a new time, and keeps what the request left unsaid.

use jiff::ToSpan;
use jiff::civil::{DateTime, Time};

use super::binding::{occurrences_in, wall_time};
use super::effects::{changed, targets};
use super::said::{Kind, Said};
use super::turn::Turn;
use super::words;
use crate::commands::{self, Changes, Delay, DueChange, Edit, Selection, Snooze, SnoozeOptions};
use crate::language::{Duration, Phrase, Scope, Span};
use crate::model::Tickler;
use crate::render::Reply;
use crate::time::Clock;
use crate::util::error::{Field, Result, WithField};

/// Nobody means an hour before this one without saying so, unless the reminder is as early.
const END_OF_SMALL_HOURS: i8 = 7;

/// Moves a tickler, one occurrence of its series, or the whole series.
pub fn move_to(
    turn: &Turn,
    tickler: &Tickler,
    time: &Phrase,
    scope: Scope,
    span: Option<&Span>,
    note: Option<String>,
) -> Result<Reply<Said>> {
    let clock = turn.clock();
    let is_whole = time.repeats()
        || scope == Scope::Series
        || (scope == Scope::Correction && turn.has_just_scheduled(tickler));
    let occurrence = meant_occurrence(tickler, span.filter(|_| !is_whole), clock);
    let Some(wall) = wall_time(&occurrence, clock) else {
        return set_due(turn, tickler, time.clone(), is_whole, note);
    };
    let own_time = (!occurrence.timing.is_all_day(clock)).then(|| wall.time());
    let mut time = match (time.open_hours(), own_time) {
        (Some(hours), Some(_)) => time.clone().at_hour(nearer_hour(
            hours,
            wall,
            time.is_time_of_day_alone() && !is_whole,
            clock,
        )),
        _ => time.clone(),
    };
    let is_later_one = occurrence.slot_time() != tickler.slot_time();
    if scope == Scope::Series && tickler.series().is_some() {
        time = time.weekly();
    }
    if let Some((weekday, is_next)) = time.weekday_alone().filter(|_| !time.repeats()) {
        let in_its_week = wall.date().saturating_add(
            (weekday.to_monday_zero_offset() - wall.weekday().to_monday_zero_offset()).days(),
        );
        if is_next
            && weekday == wall.weekday()
            && time
                .resolve(&clock.local, clock)
                .is_ok_and(|when| when.date() == wall.date())
        {
            time = time.on_day(wall.date().saturating_add(1.week()));
        } else if !is_next
            && span.is_some()
            && tickler.series().is_some()
            && in_its_week >= clock.today()
        {
            time = time.on_day(in_its_week);
        }
    }
    if is_later_one {
        let time = if time.is_time_of_day_alone() {
            time.on_day(wall.date())
        } else {
            time
        };
        let when = time.resolve(&clock.local, clock).with_field(Field::Due)?;
        let at = own_time
            .filter(|_| when.is_all_day())
            .and_then(|own| clock.local.instant(when.date().to_datetime(own)));
        return move_later_one(turn, tickler, &occurrence, at.unwrap_or(when.at));
    }
    // A dose that was taken today is not due again today.
    let was_done_today = turn.finished.iter().any(|done| {
        done.shares_series_with(tickler)
            && wall_time(done, clock).is_some_and(|wall| wall.date() == clock.today())
    });
    let earliest = clock
        .today()
        .tomorrow()
        .ok()
        .filter(|_| was_done_today && wall.date() > clock.today());
    set_due(
        turn,
        tickler,
        time.keeping(own_time, Some(wall.date().max(clock.today())), earliest),
        is_whole,
        note,
    )
}

/// Moves a tickler, or the occurrence that `span` names, by a length of time.
pub fn shift(
    turn: &Turn,
    tickler: &Tickler,
    length: &Duration,
    is_earlier: bool,
    span: Option<&Span>,
    note: Option<String>,
) -> Result<Reply<Said>> {
    let clock = turn.clock();
    let occurrence = meant_occurrence(tickler, span, clock);
    let is_later_one = occurrence.slot_time() != tickler.slot_time();
    if !is_earlier && !is_later_one {
        let options = SnoozeOptions {
            delay: Delay::By(length.clone()),
            zone: None,
            said_at: None,
            note,
        };
        let reply = commands::snooze(
            &turn.context,
            &Snooze {
                selection: Selection::Named(targets(&[tickler])?),
                options,
            },
        )?;
        return Ok(moved(turn, reply, false));
    }
    let due = occurrence.timing.shown_due(clock).instant();
    let Some(at) = due.and_then(|due| {
        if is_earlier {
            length.before(due, &clock.local)
        } else {
            length.after(due, &clock.local)
        }
    }) else {
        return Ok(turn.answer(Kind::InDoubt, words::UNCLEAR));
    };
    if is_later_one {
        return move_later_one(turn, tickler, &occurrence, at);
    }
    let wall = clock.local.wall(at);
    let time = (!(tickler.timing.is_all_day(clock) && length.is_whole_days())).then(|| wall.time());
    set_due(
        turn,
        tickler,
        Phrase::exactly(wall.date(), time, &clock.local),
        false,
        note,
    )
}

/// Gives a tickler a due. Of a series, that moves the pending occurrence unless the move `is_whole`.
pub fn set_due(
    turn: &Turn,
    tickler: &Tickler,
    time: Phrase,
    is_whole: bool,
    note: Option<String>,
) -> Result<Reply<Said>> {
    let due_change = if is_whole {
        DueChange::Move
    } else {
        DueChange::MoveOccurrence
    };
    let changes = Changes {
        due: Some(time),
        note,
        ..Changes::default()
    };
    let mut reply = commands::edit(
        &turn.context,
        &Edit {
            target: tickler.id.to_string(),
            changes,
            due_change,
        },
    )?;
    // The answer itself says how much of a series has moved.
    reply.notices.retain(|notice| !notice.is_about_arguments);
    Ok(moved(turn, reply, is_whole))
}

fn move_later_one(
    turn: &Turn,
    tickler: &Tickler,
    occurrence: &Tickler,
    to: jiff::Timestamp,
) -> Result<Reply<Said>> {
    let reply = commands::move_occurrence(&turn.context, &tickler.id, occurrence, to)?;
    let mut reply = moved(turn, reply, false);
    reply.result.text += " The other days stay.";
    Ok(reply)
}

fn moved<T>(turn: &Turn, reply: Reply<T>, is_whole: bool) -> Reply<Said> {
    let lines: Vec<String> = reply
        .ticklers
        .iter()
        .map(|tickler| words::moved(tickler, is_whole, &reply.clock))
        .collect();
    let reply = changed(reply, |_| lines.join("\n"));
    turn.remember(&reply, is_whole);
    reply
}

fn meant_occurrence(tickler: &Tickler, span: Option<&Span>, clock: &Clock) -> Tickler {
    span.and_then(|span| occurrences_in(tickler, span, clock).into_iter().next())
        .unwrap_or_else(|| tickler.clone())
}

/// Picks the reading of an hour that is nearer to `own`. With `keeps_day`, it must be still to come.
fn nearer_hour(hours: [Time; 2], own: DateTime, keeps_day: bool, clock: &Clock) -> Time {
    let now = clock.local.wall(clock.now);
    let rank = |time: Time| {
        let has_passed = keeps_day && own.date().max(now.date()).to_datetime(time) <= now;
        let is_too_early = time.hour() < END_OF_SMALL_HOURS && own.hour() > END_OF_SMALL_HOURS;
        (
            has_passed,
            is_too_early,
            time.duration_since(own.time()).abs(),
        )
    };
    std::cmp::min_by_key(hours[0], hours[1], |&time| rank(time))
}
