//! Chooses the pieces of a sentence that together make its time.

use std::cmp::Reverse;

use super::confidence::Confidence;
use super::pieces::{Found, Piece, opens_repeat};
use super::{Range, SentenceError};
use crate::language::error::TimeErrorKind;
use crate::language::grammar::{self, Form};
use crate::language::lexicon::Meaning;
use crate::language::parts::{Day, Part, Parts, Shift, ShiftBase};
use crate::language::phrase::not_a_time;
use crate::language::resolve;
use crate::language::tokens::Cursor;
use crate::time::Clock;

/// The longest name in `remind my mother`, with the verb.
const MAX_NAME_TOKENS: usize = 3;

/// The pieces that were taken, by their indices.
#[derive(Clone, Default)]
pub struct Choice {
    pub parts: Parts,
    pub taken: Vec<usize>,
    /// Those of the taken pieces that may belong to the title.
    pub doubted: Vec<usize>,
    /// Pieces that the thing to do is for, as in `pack for saturday`. They stay in the title, and
    /// are no cause for doubt.
    pub purposes: Vec<usize>,
}

/// Takes the likeliest run of pieces, and then whatever else fits it.
pub fn choose(found: &Found, clock: &Clock) -> Result<Choice, SentenceError> {
    let refuse =
        |indices: &[usize], cause| SentenceError::Time(not_a_time(&found.words_of(indices), cause));
    let mut choice = Choice::default();
    choice.parts.likely_day_part = (0..found.tokens.len()).find_map(|index| {
        found.cursor_at(index).take_value(|meaning| match meaning {
            Meaning::Suggests(part) => Some(part),
            _ => None,
        })
    });
    for run in clear_runs(found, clock) {
        if choice.leaves_to_title(&run, found, clock) {
            choice.purposes.extend(
                run.iter()
                    .filter(|_| is_purpose(&found.pieces[run[0]], found)),
            );
            continue;
        }
        match choice.with(&run, found, clock) {
            Ok(longer) => choice = longer,
            Err(cause) if is_mistake(&cause, &run, found, clock) => {
                return Err(refuse(&run, cause));
            }
            Err(_) => {
                for index in run {
                    choice = choice.with(&[index], found, clock).unwrap_or(choice);
                }
            }
        }
    }
    let mut first_error = None;
    for confidence in [Confidence::Doubtful, Confidence::LastResort] {
        for index in (0..found.pieces.len())
            .rev()
            .filter(|&index| found.pieces[index].confidence == confidence)
        {
            if confidence == Confidence::LastResort && check(&choice.parts, clock).is_ok() {
                break;
            }
            if choice.leaves_to_title(&[index], found, clock) {
                continue;
            }
            match choice.with(&[index], found, clock) {
                Ok(longer)
                    if counts_from_another(&longer.parts) == counts_from_another(&choice.parts) =>
                {
                    choice = longer;
                    choice.doubted.push(index);
                }
                Ok(_) => {}
                Err(cause) => first_error = first_error.or(Some(refuse(&[index], cause))),
            }
        }
    }
    choice.taken.sort_unstable();
    if choice.taken.is_empty() {
        return Err(first_error.unwrap_or(SentenceError::NoTime));
    }
    let explained = grammar::explain_lone_number(&mut choice.parts);
    explained
        .and_then(|()| check_explained(&choice.parts, clock))
        .map_err(|cause| refuse(&choice.taken, cause))?;
    if let Some(word) = shared_zone_name(found, &choice) {
        return Err(refuse(&choice.taken, TimeErrorKind::AmbiguousZone(word)));
    }
    Ok(choice)
}

impl Choice {
    /// Whether a run belongs to the thing to do, because the time to be reminded stands beside the
    /// frame.
    fn leaves_to_title(&self, run: &[usize], found: &Found, clock: &Clock) -> bool {
        let first = &found.pieces[run[0]];
        let frame = self
            .taken
            .iter()
            .find_map(|&index| found.frame_before(found.pieces[index].tokens.start));
        let Some(frame) =
            frame.filter(|frame| frame.end < first.tokens.start && frame.link.is_some())
        else {
            return false;
        };
        if found.form == Form::Repeating || check(&self.parts, clock).is_err() {
            return false;
        }
        let has = |is_wanted: fn(&Part) -> bool| {
            run.iter().any(|&index| found.pieces[index].has(is_wanted))
        };
        // `remind me at five to call her tomorrow` is one time.
        let is_near_day = has(|part| matches!(part, Part::Day(Day::FromToday(_))))
            && frame.link == Some(Meaning::Infinitive);
        is_purpose(first, found)
            || (has(|part| {
                matches!(
                    part,
                    Part::Day(_) | Part::Weekday(..) | Part::WeeksFromThis(_)
                )
            }) && !is_near_day)
    }

    /// Returns this choice with some more pieces, unless they contradict it.
    fn with(&self, indices: &[usize], found: &Found, clock: &Clock) -> Result<Self, TimeErrorKind> {
        let mut longer = self.clone();
        for &index in indices {
            for part in found.pieces[index].parts.clone()? {
                longer.parts.add(part)?;
            }
            longer.taken.push(index);
        }
        match check(&longer.parts, clock) {
            // A piece further on may complete the time.
            Ok(()) | Err(TimeErrorKind::NoDayOrTime | TimeErrorKind::ThisWeekWithoutWeekday) => {
                Ok(longer)
            }
            Err(cause) => Err(cause),
        }
    }
}

fn is_purpose(piece: &Piece, found: &Found) -> bool {
    found
        .cursor_at(piece.tokens.start)
        .is_before(&[Meaning::Purpose])
}

/// Whether a run says when to remind: it follows the frame, or stands between `remind Ann` and what
/// she is to be told.
fn is_announced(tokens: Range<usize>, found: &Found) -> bool {
    let is_before_frame = tokens.start == 0
        && found
            .frames
            .iter()
            .any(|frame| frame.start <= tokens.end + 1);
    let names_someone = (tokens.start.saturating_sub(MAX_NAME_TOKENS)..tokens.start)
        .any(|index| found.cursor_at(index).is_before(&[Meaning::Remind]));
    let is_linked = found.cursor_at(tokens.end).is_before(&[
        Meaning::Infinitive,
        Meaning::That,
        Meaning::Topic,
    ]);
    is_before_frame || found.frame_before(tokens.start).is_some() || (names_someone && is_linked)
}

/// Whether the time counts from another, as in `15 minutes before my 3pm call`.
pub fn counts_from_another(parts: &Parts) -> bool {
    matches!(
        parts.shift,
        Some(Shift {
            from: ShiftBase::RestOfPhrase,
            ..
        })
    )
}

fn check(parts: &Parts, clock: &Clock) -> Result<(), TimeErrorKind> {
    let mut parts = parts.clone();
    grammar::explain_lone_number(&mut parts)?;
    check_explained(&parts, clock)
}

fn check_explained(parts: &Parts, clock: &Clock) -> Result<(), TimeErrorKind> {
    match &parts.repeat {
        Some(repeat) => resolve::repeat::resolve(parts, repeat, &clock.local, clock).map(drop),
        None => match resolve::resolve(parts, &clock.local, clock) {
            Ok(_) | Err(TimeErrorKind::Someday) => Ok(()),
            Err(error) => Err(error),
        },
    }
}

/// Returns the runs of clear pieces that touch each other, the likeliest first.
fn clear_runs(found: &Found, clock: &Clock) -> Vec<Vec<usize>> {
    let mut runs: Vec<Vec<usize>> = Vec::new();
    for (index, piece) in found.pieces.iter().enumerate() {
        match runs.last_mut() {
            _ if piece.confidence != Confidence::Clear => {}
            Some(run) if piece.follows_piece && run.last() == Some(&(index - 1)) => run.push(index),
            _ => runs.push(vec![index]),
        }
    }
    runs.sort_by_cached_key(|run| {
        let start = found.pieces[run[0]].tokens.start;
        let end = found.pieces[run[run.len() - 1]].tokens.end;
        // The second day of `monday to friday`, and that of `last friday`, is not the one that is
        // meant.
        let is_qualified = start > 0
            && Cursor::new(&found.tokens[start - 1..])
                .is_before(&[Meaning::Through, Meaning::Qualifier]);
        let is_at_edge = start == 0 || found.tokens[end..].iter().all(|token| token.is_symbol());
        Reverse((
            opens(run, found, clock),
            is_announced(start..end, found),
            !is_qualified,
            is_at_edge,
            end - start,
            start,
        ))
    });
    runs
}

fn opens(run: &[usize], found: &Found, clock: &Clock) -> bool {
    found.form == Form::Repeating
        && run
            .iter()
            .any(|&index| opens_repeat(found, &found.pieces[index], clock))
}

/// Whether a run is one time with a mistake in it, and not two times that stand side by side.
fn is_mistake(cause: &TimeErrorKind, run: &[usize], found: &Found, clock: &Clock) -> bool {
    let pieces = || run.iter().map(|&index| &found.pieces[index]);
    let names_near_day =
        pieces().any(|piece| piece.has(|part| matches!(part, Part::Day(Day::FromToday(_)))));
    match cause {
        _ if pieces().any(|piece| piece.parts.is_err()) || opens(run, found, clock) => true,
        TimeErrorKind::WrongWeekday { .. } => run.len() > 1 && !names_near_day,
        TimeErrorKind::NoSuchDate { .. }
        | TimeErrorKind::NotInAnyYear { .. }
        | TimeErrorKind::NotInAnyMonth { .. }
        | TimeErrorKind::NoSuchDayInMonth
        | TimeErrorKind::OffsetNotInZone { .. }
        | TimeErrorKind::OutOfRange => true,
        _ => false,
    }
}

/// Returns the abbreviation of several zones, if one follows the time of day.
fn shared_zone_name(found: &Found, choice: &Choice) -> Option<String> {
    let mut pieces = choice.taken.iter().map(|&index| &found.pieces[index]);
    let time = pieces.find(|piece| piece.has(|part| matches!(part, Part::Time(_))))?;
    let mut cursor = found.cursor_at(time.tokens.end);
    cursor.literal("(");
    let is_shared =
        cursor.is_before(&[Meaning::SharedZoneName]) && !cursor.is_before(&[Meaning::NotAZone]);
    cursor.word().filter(|_| is_shared).map(str::to_owned)
}
