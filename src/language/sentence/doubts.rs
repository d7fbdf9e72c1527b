//! Names whatever in a sentence may have been misread, so that none is half-read in silence.

use std::ops::Range;

use super::Doubt;
use super::choice::Choice;
use super::confidence::Confidence;
use super::pieces::{Found, Piece};
use crate::language::grammar::Form;
use crate::language::lexicon::Meaning;
use crate::language::parts::{ClockTime, Day, Part, ShiftBase};
use crate::language::tokens::{Cursor, Token, tokenize_where};
use crate::time::Language;

/// A shorter word of another language is more likely an abbreviation of something else.
const MIN_FOREIGN_WORD_BYTES: usize = 5;
const MAX_DOUBTS: usize = 5;

/// Lists the doubts about `choice`, which was read in `language`.
pub fn list(found: &Found, choice: &Choice, language: Language) -> Vec<Doubt> {
    let taken: Vec<&Piece> = choice
        .taken
        .iter()
        .map(|&index| &found.pieces[index])
        .collect();
    let is_in_title = |span: &Range<usize>| {
        let read = taken
            .iter()
            .copied()
            .chain(choice.purposes.iter().map(|&index| &found.pieces[index]));
        let mut others = read.map(|piece| &piece.span).chain(&found.quotations);
        !others.any(|other| other.contains(&span.start))
    };
    let pieces = found
        .pieces
        .iter()
        .filter(|piece| may_be_meant(piece, found, choice))
        .map(|piece| piece.span.clone());
    let words = (0..found.tokens.len())
        .filter(|&index| {
            !found.is_in_frame(index)
                && (is_time_word(found, index, &taken, choice)
                    || touches_time(found, index, &taken))
        })
        .map(|index| found.tokens[index].span.clone());
    let mut left: Vec<Range<usize>> = pieces
        .chain(words)
        .chain(foreign_days(found, language, is_in_title))
        .filter(is_in_title)
        .collect();
    left.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    left.dedup_by(|later, earlier| earlier.contains(&later.start));

    let doubted = choice
        .doubted
        .iter()
        .map(|&index| Doubt::Taken(found.words_of(&[index])));
    let left = left
        .into_iter()
        .map(|span| Doubt::LeftInTitle(found.text[span].to_owned()));
    // `see if it works` is a thing to do, but `if it failed, tell me` is a condition.
    let is_condition = |&index: &usize| {
        let opens_clause = index == 0
            || found.tokens[index - 1].is_symbol()
            || found.is_in_frame(index - 1)
            || taken.iter().any(|piece| piece.tokens.end == index);
        opens_clause && found.starts_word(index) && found.cursor_at(index).is_before(&[Meaning::If])
    };
    let condition = (0..found.tokens.len())
        .find(is_condition)
        .map(|index| Doubt::Condition(found.tokens[index].text.clone()));
    let enclosed = taken
        .iter()
        .filter(|piece| is_enclosed(found, piece))
        .map(|piece| Doubt::Taken(found.text[piece.span.clone()].to_owned()));
    let is_yearly = matches!(choice.parts.day, Some(Day::InYear { .. }))
        && Cursor::new(found.tokens).has_later(Meaning::YearlyEvent);
    doubted
        .chain(enclosed.filter(|_| choice.doubted.is_empty()))
        .chain(left)
        .chain(condition)
        .take(MAX_DOUBTS)
        .chain(is_yearly.then_some(Doubt::MayRepeat))
        .collect()
}

/// Whether the title needs the piece, since it follows a preposition or describes a noun: `friends I
/// have not talked with in six months`, `the evening program`.
fn is_enclosed(found: &Found, piece: &Piece) -> bool {
    let (start, end) = (piece.tokens.start, piece.tokens.end);
    let is_title_word = |index: usize| {
        found
            .tokens
            .get(index)
            .is_some_and(|token| !token.is_symbol())
            && !found.is_in_frame(index)
            && !found
                .pieces
                .iter()
                .any(|other| other.confidence == Confidence::Clear && other.tokens.contains(&index))
    };
    let follows_preposition = start > 1
        && is_title_word(start - 1)
        && ["with", "to", "of"].contains(&found.tokens[start - 1].text.as_str());
    let describes_noun = found.tokens[start..end]
        .iter()
        .any(|token| token.text == "the")
        && matches!(piece.parts.as_deref(), Ok([Part::DayPart(_)]))
        && !found.cursor_at(start).is_before(&[Meaning::InThe])
        && is_title_word(end)
        && !found.cursor_at(end).is_before(&[Meaning::Connective]);
    follows_preposition || describes_noun
}

/// Whether a weekday that was read is one of a list, whose others would be left in the title.
pub fn is_one_of_several_days(found: &Found, choice: &Choice) -> bool {
    let is_taken = |index: usize| {
        choice
            .taken
            .iter()
            .any(|&piece| found.pieces[piece].tokens.contains(&index))
    };
    let is_weekday = |index: usize| {
        found
            .cursor_at(index)
            .take_if(|meaning| matches!(meaning, Meaning::Weekday(_)))
            && !found
                .quotations
                .iter()
                .any(|span| span.contains(&found.tokens[index].span.start))
    };
    let is_separator = |index: usize| {
        [",", "/", "&", "+"].contains(&found.tokens[index].text.as_str())
            || found.cursor_at(index).take(Meaning::And)
    };
    let words: Vec<usize> = (0..found.tokens.len())
        .filter(|&index| !is_separator(index))
        .collect();
    words.windows(2).any(|pair| {
        is_weekday(pair[0]) && is_weekday(pair[1]) && is_taken(pair[0]) != is_taken(pair[1])
    })
}

/// Whether a piece, if it is left in the title, could have been meant as part of the time.
fn may_be_meant(piece: &Piece, found: &Found, choice: &Choice) -> bool {
    let has_day = choice.parts.names_a_day() || choice.parts.shift.is_some();
    let is_ordinary = Cursor::new(&found.tokens[piece.tokens.clone()]).has_later(Meaning::Ordinary);
    match piece.confidence {
        Confidence::Clear | Confidence::Doubtful => true,
        Confidence::Never => false,
        Confidence::LastResort if piece.parts.is_err() => true,
        Confidence::LastResort => piece.has(|part| match part {
            Part::Shift(shift) => shift.from == ShiftBase::RestOfPhrase,
            Part::Time(_) => !is_ordinary,
            Part::DayPart(_) => choice.parts.time.is_none(),
            Part::Weekday(..) => !has_day || !is_ordinary,
            Part::Now => false,
            _ => true,
        }),
    }
}

/// Whether the token at `index` says something about a time that no piece holds.
fn is_time_word(found: &Found, index: usize, taken: &[&Piece], choice: &Choice) -> bool {
    let token = &found.tokens[index];
    let is_repeat = found.form == Form::Repeating;
    let is_before_time = taken.iter().any(|piece| piece.tokens.start == index + 1);
    let is_after_time = taken.iter().any(|piece| piece.tokens.end == index);
    let is_in_capitals = !found.text[token.span.clone()].contains(char::is_lowercase);
    let is_in_word = !found.starts_word(index)
        || found
            .tokens
            .get(index + 1)
            .is_some_and(|next| next.is_joined && !next.is_symbol());
    let has = |is_wanted: &dyn Fn(Meaning) -> bool| found.cursor_at(index).take_if(is_wanted);
    let is_ordinary = has(&|meaning| meaning == Meaning::Ordinary);
    let is_number_after_time = is_after_time && token.text.starts_with(char::is_numeric);
    // `3pm London time` names a zone in a way that no rule reads.
    let names_place = is_after_time
        && (1..=2).any(|ahead| {
            found
                .cursor_at(index + ahead)
                .is_before(&[Meaning::TimeNoun])
        });
    // The last two are words, so they are not corrected to `every`.
    let is_exception =
        is_before_time && ["but", "except", "not", "very", "ever"].contains(&token.text.as_str());
    is_number_after_time
        || names_place
        || is_exception
        || has(&|meaning| match meaning {
            _ if is_in_word => false,
            Meaning::Every
            | Meaning::OncePer
            | Meaning::Cadence(..)
            | Meaning::UnclearCadence
            | Meaning::Alternate
            | Meaning::EachWeekday(_)
            | Meaning::EachWorkday
            | Meaning::EachWeekend
            | Meaning::EachDayPart(_)
            | Meaning::Utc => true,
            Meaning::Weekday(_) | Meaning::Month(_) | Meaning::DaysFromToday(_) => !is_ordinary,
            Meaning::ZoneName(_) | Meaning::SharedZoneName => is_in_capitals,
            // `repeat prescription` says nothing about a time.
            Meaning::Repeating => is_before_time || is_after_time || is_known(found, index + 1),
            Meaning::Holiday => {
                is_before_time
                    || (index > 0
                        && found.cursor_at(index - 1).is_before(&[
                            Meaning::Qualifier,
                            Meaning::Until,
                            Meaning::Deadline,
                            Meaning::On,
                            Meaning::At,
                        ])
                        && token.text != "for"
                        && found.tokens[index - 1].text != "for"
                        && found.tokens[index - 1].text != "to")
            }
            Meaning::Qualifier => {
                is_before_time
                    || (is_after_time
                        && !is_ordinary
                        && choice.parts.time.is_none()
                        && choice.parts.shift.is_none())
            }
            Meaning::Other | Meaning::Next => is_before_time,
            Meaning::AtMost => is_after_time,
            Meaning::Ago | Meaning::Cardinal(_) | Meaning::Tens(_) => is_after_time,
            Meaning::DayPart(_) => {
                matches!(choice.parts.time, Some(ClockTime::Plain(_)))
                    && choice.parts.day_part.is_none()
            }
            Meaning::Except | Meaning::Twice => is_repeat,
            Meaning::Times => is_repeat && index > 0,
            Meaning::Until | Meaning::Starting | Meaning::Through => {
                is_after_time
                    && !has(&|meaning| meaning == Meaning::Connective)
                    && !token.is_symbol()
            }
            Meaning::At
            | Meaning::On
            | Meaning::In
            | Meaning::Of
            | Meaning::And
            | Meaning::Lasting
            | Meaning::The
            | Meaning::Unit(_) => is_repeat && is_after_time && is_known(found, index + 1),
            _ => false,
        })
}

/// Whether the token at `index` touches the time, and may be a part of it that no rule has read: a
/// number, a word for a part of an hour or a day, or a word between two of its pieces.
fn touches_time(found: &Found, index: usize, taken: &[&Piece]) -> bool {
    let token = &found.tokens[index];
    let is_before = taken.iter().any(|piece| piece.tokens.start == index + 1);
    let is_after = taken.iter().any(|piece| piece.tokens.end == index);
    let is_whole_word = found.starts_word(index) && !token.is_symbol();
    let has = |is_wanted: fn(Meaning) -> bool| found.cursor_at(index).take_if(is_wanted);
    let is_number = |index: usize| {
        found
            .tokens
            .get(index)
            .is_some_and(|token| token.text.parse::<u8>().is_ok_and(|number| number < 60))
            || found.cursor_at(index).take_if(|meaning| {
                matches!(
                    meaning,
                    Meaning::Cardinal(2..) | Meaning::Tens(_) | Meaning::Quarter | Meaning::Half
                )
            })
    };
    let is_fraction = has(|meaning| {
        matches!(
            meaning,
            Meaning::ShortOfHour(_)
                | Meaning::HalfAfter
                | Meaning::AndFraction(_)
                | Meaning::StartOf
                | Meaning::MiddleOf
                | Meaning::EndOf
        )
    });
    // In `morgen kurz acht` and `in two hours and ten`, one word parts a number from the time.
    let ends_with_number =
        is_number(index + 1) && found.tokens[index + 2..].iter().all(Token::is_symbol);
    let is_whole_title = taken.iter().map(|piece| piece.tokens.len()).sum::<usize>() + 1
        == (0..found.tokens.len())
            .filter(|&index| !found.is_in_frame(index))
            .count();
    let is_minutes =
        is_before && token.is_joined && found.tokens[index - 1].text == "." && is_number(index);
    is_minutes
        || (is_whole_word
            && (((is_before || is_after) && (is_number(index) || is_fraction))
                || (is_after
                    && !is_whole_title
                    && !has(|meaning| meaning == Meaning::Determiner)
                    && (is_before || ends_with_number))))
}

/// Whether the word at `index`, or the one after its article, is a number or a word for a time.
fn is_known(found: &Found, index: usize) -> bool {
    let mut cursor = found.cursor_at(index);
    cursor.take(Meaning::The);
    cursor
        .rest()
        .first()
        .is_some_and(|token| !token.is_unknown_word() && !token.is_symbol())
}

/// Finds in the title the weekdays, and the words for tomorrow, of the languages that the sentence
/// was not read in.
fn foreign_days(
    found: &Found,
    language: Language,
    is_in_title: impl Fn(&Range<usize>) -> bool,
) -> Vec<Range<usize>> {
    let is_candidate =
        |token: &Token| token.text.len() >= MIN_FOREIGN_WORD_BYTES && is_in_title(&token.span);
    let mut spans = Vec::new();
    for other in Language::all().filter(|&other| other != language) {
        let tokens = tokenize_where(found.text, other, is_candidate);
        for (index, token) in tokens.iter().enumerate() {
            let is_day = Cursor::new(&tokens[index..]).take_if(|meaning| {
                matches!(
                    meaning,
                    Meaning::Weekday(_)
                        | Meaning::EachWeekday(_)
                        | Meaning::DaysFromToday(0..)
                        | Meaning::Tonight
                )
            });
            if is_day {
                spans.push(token.span.clone());
            }
        }
    }
    spans
}
