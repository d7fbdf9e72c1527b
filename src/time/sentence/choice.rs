//! Chooses the pieces of a sentence that together make its time.

use std::cmp::Reverse;

use super::SentenceError;
use super::confidence::Confidence;
use super::pieces::{Found, opens_repeat};
use crate::time::clock::Clock;
use crate::time::error::TimeErrorKind;
use crate::time::grammar::{self, Form};
use crate::time::lexicon::Meaning;
use crate::time::parts::{Day, Part, Parts, Shift, ShiftBase};
use crate::time::phrase::not_a_time;
use crate::time::resolve;
use crate::time::tokens::Cursor;

/// The pieces that were taken, by their indices.
#[derive(Clone, Default)]
pub struct Choice {
    pub parts: Parts,
    pub taken: Vec<usize>,
    /// Those of the taken pieces that may belong to the title.
    pub doubted: Vec<usize>,
}

/// Takes the likeliest run of pieces, and then whatever else fits it.
pub fn choose(found: &Found, clock: &Clock) -> Result<Choice, SentenceError> {
    let refuse =
        |indices: &[usize], cause| SentenceError::Time(not_a_time(&found.words_of(indices), cause));
    let mut choice = Choice::default();
    for run in clear_runs(found, clock) {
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
            match choice.with(&[index], found, clock) {
                Ok(longer) if !counts_from_another(&longer.parts) => {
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

fn counts_from_another(parts: &Parts) -> bool {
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
