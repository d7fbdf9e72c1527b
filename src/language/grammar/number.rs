//! Numbers, in digits or in words.

use crate::language::lexicon::Meaning;
use crate::language::tokens::Cursor;

/// Parses `seven`, `twenty-two`.
pub fn spelled(cursor: &mut Cursor) -> Option<i8> {
    cardinal_word(cursor).or_else(|| {
        cursor.attempt(|cursor| {
            let tens = tens(cursor)?;
            // `twenty second` is a day of the month, not a count of seconds.
            if cursor.would_match(|cursor| units(cursor, ordinal_word)) {
                return None;
            }
            Some(tens + units(cursor, cardinal_word).unwrap_or(0))
        })
    })
}

/// Parses `7`, `seven`.
pub fn cardinal(cursor: &mut Cursor) -> Option<i8> {
    cursor.number(1..=2).or_else(|| spelled(cursor))
}

/// Parses `3rd`, `third`, `twenty-first`.
pub fn ordinal(cursor: &mut Cursor) -> Option<i8> {
    cursor
        .attempt(ordinal_in_digits)
        .or_else(|| ordinal_word(cursor))
        .or_else(|| cursor.attempt(|cursor| Some(tens(cursor)? + units(cursor, ordinal_word)?)))
}

/// Parses an amount of some unit: `3`, `1.5`, `3/4`, `twenty-five`, `half an`, `a couple of`.
pub fn amount(cursor: &mut Cursor) -> Option<f64> {
    cursor
        .attempt(fraction)
        .or_else(|| cursor.attempt(decimal))
        .or_else(|| amount_word(cursor))
        .or_else(|| spelled(cursor).map(f64::from))
}

fn fraction(cursor: &mut Cursor) -> Option<f64> {
    let numerator: f64 = cursor.number(1..=1)?;
    cursor.joined_literal("/")?;
    let denominator: f64 = cursor.joined()?.number(1..=1)?;
    cursor.take(Meaning::OfOne);
    (numerator < denominator).then_some(numerator / denominator)
}

fn decimal(cursor: &mut Cursor) -> Option<f64> {
    let mut text = cursor.take_run(|c| c.is_ascii_digit() || c == '.');
    let fraction = cursor.attempt(|cursor| {
        cursor.joined()?.require(Meaning::DecimalComma)?;
        cursor.joined()?.digits(1..=2)
    });
    if let Some(fraction) = fraction {
        text = format!("{text}.{fraction}");
    }
    parse_decimal(&text)
}

/// Parses `3`, `1.5` or `.5`.
pub fn parse_decimal(text: &str) -> Option<f64> {
    let is_decimal = text.chars().all(|c| c.is_ascii_digit() || c == '.') && !text.ends_with('.');
    text.parse().ok().filter(|_| is_decimal)
}

fn ordinal_in_digits(cursor: &mut Cursor) -> Option<i8> {
    let number = cursor.number(1..=2)?;
    cursor.joined()?.require(Meaning::OrdinalSuffix)?;
    // The dot of German `9.30` makes no ordinal.
    if cursor.is_joined() && cursor.would_match(|cursor| cursor.digits(1..=4)) {
        return None;
    }
    Some(number)
}

/// Parses the number from one to nine that follows a multiple of ten.
fn units(cursor: &mut Cursor, read: fn(&mut Cursor) -> Option<i8>) -> Option<i8> {
    cursor.attempt(|cursor| {
        cursor.skip_symbols("-");
        cursor.take(Meaning::TensJoiner);
        read(cursor).filter(|&number| number < 10)
    })
}

fn cardinal_word(cursor: &mut Cursor) -> Option<i8> {
    cursor.take_value(|meaning| match meaning {
        Meaning::Cardinal(number) => Some(number),
        _ => None,
    })
}

fn ordinal_word(cursor: &mut Cursor) -> Option<i8> {
    cursor.take_value(|meaning| match meaning {
        Meaning::Ordinal(number) => Some(number),
        _ => None,
    })
}

fn tens(cursor: &mut Cursor) -> Option<i8> {
    cursor.take_value(|meaning| match meaning {
        Meaning::Tens(number) => Some(number),
        _ => None,
    })
}

fn amount_word(cursor: &mut Cursor) -> Option<f64> {
    cursor.take_value(|meaning| match meaning {
        Meaning::Amount(amount) => Some(amount),
        _ => None,
    })
}
