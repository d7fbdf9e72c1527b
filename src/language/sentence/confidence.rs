//! How likely a piece is to be meant as a time. `sat`, `400m` and `21st` are also ordinary words.

use super::pieces::{Found, Piece};
use crate::language::error::TimeErrorKind;
use crate::language::lexicon::Meaning;
use crate::language::parts::{Day, Part, Shift, ShiftBase};
use crate::language::repeat::Clause;
use crate::language::tokens::Cursor;
use crate::time::LengthError;

/// When a piece is taken for part of the time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Confidence {
    Clear,
    /// It is taken if it fits, and the user is told.
    Doubtful,
    /// It is taken only if there is no other time, and the user is told.
    LastResort,
    Never,
}

/// What a piece needs in order to be clear.
enum Verdict {
    Is(Confidence),
    /// It is clear next to a clear piece, and otherwise has this confidence.
    ClearBeside(Confidence),
    /// It is clear directly after a clear piece, and otherwise has this confidence.
    ClearBehind(Confidence),
}

use Confidence::{Clear, Doubtful, LastResort, Never};
use Verdict::{ClearBehind, ClearBeside, Is};

/// Sets the confidence of every piece.
pub fn judge_all(found: &mut Found) {
    let verdicts: Vec<Verdict> = (0..found.pieces.len())
        .map(|index| Subject { found, index }.judge())
        .collect();
    let pieces = &mut found.pieces;
    for (piece, verdict) in pieces.iter_mut().zip(&verdicts) {
        let (Is(alone) | ClearBeside(alone) | ClearBehind(alone)) = verdict;
        piece.confidence = *alone;
    }
    for index in 1..pieces.len() {
        if pieces[index].follows_piece
            && pieces[index - 1].confidence == Clear
            && !matches!(verdicts[index], Is(_))
        {
            pieces[index].confidence = Clear;
        }
    }
    for index in (1..pieces.len()).rev() {
        if pieces[index].follows_piece
            && pieces[index].confidence == Clear
            && matches!(verdicts[index - 1], ClearBeside(_))
        {
            pieces[index - 1].confidence = Clear;
        }
    }
}

/// The piece that is being judged.
struct Subject<'a> {
    found: &'a Found<'a>,
    index: usize,
}

impl Subject<'_> {
    fn piece(&self) -> &Piece {
        &self.found.pieces[self.index]
    }

    fn next_piece(&self) -> Option<&Piece> {
        self.found
            .pieces
            .get(self.index + 1)
            .filter(|next| next.follows_piece)
    }

    fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.found.tokens[self.piece().tokens.clone()])
    }

    fn holds(&self, meanings: &[Meaning]) -> bool {
        meanings
            .iter()
            .any(|&meaning| self.cursor().has_later(meaning))
    }

    /// Whether nothing follows that the piece could be counting or describing.
    fn is_closed(&self) -> bool {
        let after = Cursor::new(&self.found.tokens[self.piece().tokens.end..]);
        after.rest().first().is_none_or(|token| token.is_symbol())
            || after.is_before(&[Meaning::Connective, Meaning::And])
            || self.next_piece().is_some()
            || self.found.is_in_frame(self.piece().tokens.end)
    }

    /// Whether the piece is the first thing after `remind me`.
    fn follows_frame(&self) -> bool {
        self.found.frame_before(self.piece().tokens.start).is_some()
    }

    fn clear_if_closed(&self, otherwise: Verdict) -> Verdict {
        if self.is_closed() {
            Is(Clear)
        } else {
            otherwise
        }
    }

    fn judge(&self) -> Verdict {
        let parts = match &self.piece().parts {
            Ok(parts) => parts,
            // `and/or` has the form of a zone's name, and `1.2.30` that of a date.
            Err(TimeErrorKind::UnknownZone(_)) => {
                return if self.piece().follows_piece && self.is_capitalized() {
                    Is(Clear)
                } else {
                    Is(Never)
                };
            }
            Err(TimeErrorKind::UnclearRepeat(_)) => return self.clear_if_closed(Is(LastResort)),
            Err(TimeErrorKind::ShortYear | TimeErrorKind::AmbiguousDayAndMonth)
                if self.holds(&[Meaning::On, Meaning::Deadline]) =>
            {
                return Is(Clear);
            }
            Err(TimeErrorKind::ShortYear | TimeErrorKind::AmbiguousDayAndMonth) => {
                return ClearBeside(LastResort);
            }
            Err(
                TimeErrorKind::Length(LengthError::NotPositive)
                | TimeErrorKind::Length(LengthError::UnitsOutOfOrder)
                | TimeErrorKind::Length(LengthError::FractionalMonths)
                | TimeErrorKind::Length(LengthError::LengthTooLarge),
            ) if !self.holds(&[Meaning::Within, Meaning::Times]) => return Is(Never),
            Err(_) => return self.clear_if_closed(Is(LastResort)),
        };
        if self.found.is_possessive(self.piece().tokens.end) {
            // A reminder of `monday's meeting` is for that day, but `read monday's notes` need not
            // be.
            let is_subject = self
                .found
                .frames
                .iter()
                .any(|frame| frame.link == Some(Meaning::Topic));
            return Is(if is_subject { Doubtful } else { Never });
        }
        if let [Part::Shift(shift), Part::DayPart(_)] = parts.as_slice() {
            return self.judge_shift(shift);
        }

        if let Some(verdict) = self.judge_ordinary_word() {
            return verdict;
        }
        match parts.as_slice() {
            [] | [Part::Zone(_) | Part::Offset(_)]
                if !self.holds(&[Meaning::Utc]) && self.piece().tokens.len() < 3 =>
            {
                ClearBehind(Never)
            }
            [Part::Year(_)] => ClearBehind(Never),
            [Part::Someday] => self.judge_someday(),
            [Part::LoneNumber(_)] => self.judge_lone_number(),
            [Part::Shift(shift)] => self.judge_shift(shift),
            [Part::Day(Day::InMonth(_))] => self.judge_day_of_month(),
            [Part::Day(Day::InYear { .. }), Part::NumericDate]
                if !self.holds(&[Meaning::On, Meaning::Deadline]) =>
            {
                ClearBeside(LastResort)
            }
            [Part::Time(_)] => self.judge_time(),
            [Part::Time(_), Part::RangeEnd(_)] | [Part::MinutesFromHour(_), Part::Time(_)]
                if self.is_unmarked() =>
            {
                self.clear_if_closed(ClearBeside(LastResort))
            }
            [Part::Repeat(clause)] => self.judge_clause(clause),
            _ => Is(Clear),
        }
    }

    fn is_capitalized(&self) -> bool {
        self.found.text[self.piece().span.clone()].contains(char::is_uppercase)
    }

    /// Returns `None` unless the piece starts with a word such as `sun`, `lunch` or `may`.
    fn judge_ordinary_word(&self) -> Option<Verdict> {
        let mut cursor = self.cursor();
        cursor.take(Meaning::Deadline);
        let has_article = cursor.take(Meaning::The);
        cursor.require(Meaning::Ordinary)?;
        let piece = self.piece();
        let names_day = |other: &Piece| {
            other.has(|part| {
                matches!(
                    part,
                    Part::Day(Day::FromToday(_)) | Part::Weekday(..) | Part::Shift(_)
                )
            })
        };
        let is_weekday = piece.has(|part| matches!(part, Part::Weekday(..)));
        let is_repeat = piece.has(|part| match part {
            Part::Repeat(clause) => !matches!(clause, Clause::FurtherTime(_)),
            _ => false,
        });

        let is_one_word = cursor.rest().iter().all(|token| token.is_symbol());
        Some(if !is_one_word {
            self.clear_if_closed(Is(Doubtful))
        } else if self.cursor().is_before(&[Meaning::Deadline]) && is_weekday && !has_article {
            Is(Clear)
        } else if matches!(piece.parts.as_deref(), Ok([Part::DayPart(_)])) {
            ClearBehind(if self.is_closed() { LastResort } else { Never })
        } else if is_weekday
            && self
                .found
                .pieces
                .iter()
                .filter(|other| names_day(other))
                .count()
                > 1
            && self.next_piece().is_none_or(names_day)
        {
            Is(LastResort)
        } else if (is_weekday || is_repeat) && !has_article {
            ClearBeside(LastResort)
        } else if piece.has(|part| matches!(part, Part::Zone(_))) {
            ClearBehind(Never)
        } else {
            Is(LastResort)
        })
    }

    /// A date must not be lost to a `someday` that belongs to the title.
    fn judge_someday(&self) -> Verdict {
        let may_be_time = |part: &Part| {
            !matches!(
                part,
                Part::Someday | Part::LoneNumber(_) | Part::Year(_) | Part::Zone(_)
            )
        };
        let has_other_time = self.found.pieces.iter().any(|piece| piece.has(may_be_time));
        Is(if has_other_time { Doubtful } else { Clear })
    }

    /// The number is an hour in `8 tonight` and `tomorrow 9`, and not in `room 5 tomorrow`.
    fn judge_lone_number(&self) -> Verdict {
        if self.cursor().is_before(&[Meaning::Deadline]) {
            Is(Never)
        } else if self
            .next_piece()
            .is_some_and(|next| next.has(|part| matches!(part, Part::DayPart(_))))
        {
            ClearBeside(Never)
        } else if self.is_closed() {
            ClearBehind(Never)
        } else {
            Is(Never)
        }
    }

    fn judge_shift(&self, shift: &Shift) -> Verdict {
        if shift.from == ShiftBase::RestOfPhrase {
            return if self.follows_frame() || self.piece().tokens.start == 0 {
                Is(Clear)
            } else if self.next_piece().is_some() {
                ClearBeside(LastResort)
            } else {
                Is(LastResort)
            };
        }
        if !self.holds(&[Meaning::Within, Meaning::FromNow, Meaning::SameTime]) {
            // `a second round` has no time.
            let is_article = self.cursor().is_before(&[Meaning::One]) && !self.is_closed();
            return Is(if is_article { Never } else { LastResort });
        }
        // In `in 2 hours 5 minute stretch`, the last amount may belong to either side.
        let tokens = self.cursor().rest();
        let is_unit = |index: &usize| {
            Cursor::new(&tokens[*index..]).take_if(|meaning| matches!(meaning, Meaning::Unit(_)))
        };
        let has_several_units = (0..tokens.len()).filter(is_unit).count() > 1;
        if has_several_units && !self.holds(&[Meaning::And]) {
            self.clear_if_closed(Is(Doubtful))
        } else {
            Is(Clear)
        }
    }

    /// `on the 3rd` is a day, but `on the 3rd floor` and `a second round` are none.
    fn judge_day_of_month(&self) -> Verdict {
        let tokens = self.cursor().rest();
        let has_digits = tokens
            .iter()
            .any(|token| token.text.starts_with(char::is_numeric));
        let is_ordinal = !tokens
            .last()
            .is_some_and(|token| token.text.starts_with(char::is_numeric));
        let is_announced = self.holds(&[Meaning::On, Meaning::Deadline])
            || (self.cursor().is_before(&[Meaning::The]) && has_digits);
        match (is_announced, self.is_closed()) {
            (true, true) if is_ordinal => Is(Clear),
            (true, true) => ClearBeside(Doubtful),
            (true, false) if has_digits && is_ordinal && self.holds(&[Meaning::On]) => {
                ClearBehind(LastResort)
            }
            (false, true) if has_digits => ClearBeside(LastResort),
            (_, false) if has_digits && is_ordinal => Is(LastResort),
            _ => Is(Never),
        }
    }

    /// Whether the piece's numbers could as well be amounts: it has no `pm`, colon or word for the
    /// hour.
    fn is_unmarked(&self) -> bool {
        let marks = [
            Meaning::Am,
            Meaning::Pm,
            Meaning::OClock,
            Meaning::HourWord,
            Meaning::HourMark,
            Meaning::Noon,
            Meaning::Midnight,
            Meaning::Ish,
            Meaning::Half,
            Meaning::ShortOfHour(15),
            Meaning::ShortOfHour(30),
            Meaning::ShortOfHour(45),
            Meaning::HalfAfter,
            Meaning::Quarter,
        ];
        !self.holds(&marks) && !self.cursor().rest().iter().any(|token| token.text == ":")
    }

    /// `at 5` is a time, but `look at 3 flats` and `about 5 things` have none.
    fn judge_time(&self) -> Verdict {
        if !self.is_unmarked() {
            Is(Clear)
        } else if self.piece().tokens.start == 0 && self.holds(&[Meaning::At]) {
            Is(Doubtful)
        } else {
            self.clear_if_closed(ClearBehind(if self.holds(&[Meaning::At]) {
                LastResort
            } else {
                Never
            }))
        }
    }

    fn judge_clause(&self, clause: &Clause) -> Verdict {
        let is_explicit = self.holds(&[Meaning::Every, Meaning::OncePer]);
        let is_plural = self.cursor().take_if(Meaning::is_plural_days);
        match clause {
            _ if is_explicit => Is(Clear),
            // `weekly` describes the report in `send the weekly report on friday`.
            Clause::Period(..)
                if self.found.frames.iter().any(|frame| {
                    (frame.start..=frame.end).contains(&self.piece().tokens.start)
                }) =>
            {
                Is(Clear)
            }
            // `from the 3rd` may be where something comes from, but `starting on the 3rd` is a
            // start.
            Clause::Start(_) if !self.cursor().is_before(&[Meaning::From]) && self.is_closed() => {
                Is(Clear)
            }
            Clause::Days(days) if !days.nth_workdays.is_empty() => Is(Clear),
            Clause::Period(..) => self.clear_if_closed(ClearBehind(LastResort)),
            Clause::Days(_) if is_plural => Is(Clear),
            Clause::Days(days) if self.holds(&[Meaning::On]) && days.month_days.is_empty() => {
                Is(Clear)
            }
            Clause::Days(_) if self.holds(&[Meaning::On]) => {
                self.clear_if_closed(ClearBehind(LastResort))
            }
            Clause::Days(_)
                if self.next_piece().is_none()
                    && !self.piece().follows_piece
                    && self.piece().tokens.len() > 3 =>
            {
                self.clear_if_closed(Is(LastResort))
            }
            Clause::Days(_) | Clause::End(_) | Clause::Start(_) if self.is_closed() => {
                ClearBeside(LastResort)
            }
            Clause::Days(_) | Clause::End(_) | Clause::Start(_) => ClearBehind(LastResort),
            _ => Is(Clear),
        }
    }
}
