//! Lengths of time: `90m`, `1h30m`, `3 days`, `half an hour`, `P3D`.

use super::number;
use super::rule::Matched;
use crate::language::lexicon::Meaning;
use crate::language::tokens::Cursor;
use crate::time::{Length, Term, Unit};

const ISO_DATE_UNITS: &[(char, Unit)] = &[
    ('y', Unit::Year),
    ('m', Unit::Month),
    ('w', Unit::Week),
    ('d', Unit::Day),
];
const ISO_TIME_UNITS: &[(char, Unit)] =
    &[('h', Unit::Hour), ('m', Unit::Minute), ('s', Unit::Second)];

/// Reads a length in words or in ISO 8601.
pub fn length(cursor: &mut Cursor) -> Matched<Length> {
    let terms = cursor
        .attempt(iso_terms)
        .or_else(|| cursor.attempt(spelled_terms))?;
    Some(Length::sum(&terms).map_err(Into::into))
}

fn spelled_terms(cursor: &mut Cursor) -> Option<Vec<Term>> {
    let mut terms = vec![term(cursor)?];
    while let Some(next) = cursor.attempt(further_term) {
        terms.push(next);
    }
    cursor.boundary()?;
    Some(terms)
}

fn further_term(cursor: &mut Cursor) -> Option<Term> {
    cursor.skip_symbols(",");
    cursor.take(Meaning::And);
    term(cursor)
}

/// Parses `2h`, `two and a half hours`, `an hour and a half`, `3 more days`.
pub fn term(cursor: &mut Cursor) -> Option<Term> {
    let amount = number::amount(cursor)? + added_fraction(cursor);
    cursor.take(Meaning::More);
    if cursor.take(Meaning::Fortnight) {
        return Some(Term {
            amount: amount * 2.0,
            unit: Unit::Week,
        });
    }
    if cursor.take(Meaning::QuarterHour) {
        return Some(Term {
            amount: amount * 15.0,
            unit: Unit::Minute,
        });
    }
    let unit = cursor.take_value(|meaning| match meaning {
        Meaning::Unit(unit) => Some(unit),
        _ => None,
    })?;
    Some(Term {
        amount: amount + added_fraction(cursor),
        unit,
    })
}

fn added_fraction(cursor: &mut Cursor) -> f64 {
    let fraction = cursor.take_value(|meaning| match meaning {
        Meaning::AndFraction(fraction) => Some(fraction),
        _ => None,
    });
    fraction.unwrap_or(0.0)
}

/// Parses an ISO 8601 duration, in which `M` is months before the `T` and minutes after it.
fn iso_terms(cursor: &mut Cursor) -> Option<Vec<Term>> {
    let run = cursor.take_run(|c| c.is_ascii_alphanumeric() || c == '.');
    cursor.boundary()?;
    let text = run.strip_prefix('p')?.trim_end_matches('.');
    let terms = match text.split_once('t') {
        None => iso_section(text, ISO_DATE_UNITS)?,
        Some((_, "")) => return None,
        Some((date, time)) => [
            iso_section(date, ISO_DATE_UNITS)?,
            iso_section(time, ISO_TIME_UNITS)?,
        ]
        .concat(),
    };
    (!terms.is_empty()).then_some(terms)
}

fn iso_section(mut text: &str, units: &[(char, Unit)]) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    for &(letter, unit) in units {
        if let Some((amount, rest)) = text.split_once(letter) {
            terms.push(Term {
                amount: number::parse_decimal(amount)?,
                unit,
            });
            text = rest;
        }
    }
    text.is_empty().then_some(terms)
}
