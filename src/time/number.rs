//! Numbers in words.

use super::scanner::Scanner;

const SMALL: [&str; 19] = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const SMALL_ORDINALS: [&str; 19] = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// The place of the next word among `words`, from 1.
fn place_in(s: &mut Scanner, words: &[&str]) -> Option<i8> {
    s.word(|word| (1..).zip(words).find(|(_, its)| **its == word).map(|(place, _)| place))
}

fn tens(s: &mut Scanner) -> Option<i8> {
    place_in(s, &TENS).map(|place| (place + 1) * 10)
}

fn units_after_tens(s: &mut Scanner, words: &[&str]) -> Option<i8> {
    s.attempt(|s| s.eat_any(" -").then(|| place_in(s, &words[..9]))?)
}

/// `seven`, `twenty-two`.
pub fn spelt(s: &mut Scanner) -> Option<i8> {
    place_in(s, &SMALL).or_else(|| {
        s.attempt(|s| {
            let tens = tens(s)?;
            // `twenty second` is a day, and no count of seconds.
            if s.clone().attempt(|s| units_after_tens(s, &SMALL_ORDINALS)).is_some() {
                return None;
            }
            Some(tens + units_after_tens(s, &SMALL).unwrap_or(0))
        })
    })
}

/// `7` or `seven`.
pub fn cardinal(s: &mut Scanner) -> Option<i8> {
    s.number(1..=2).or_else(|| spelt(s))
}

/// `3rd`, `third`, `twenty-first`.
pub fn ordinal(s: &mut Scanner) -> Option<i8> {
    s.attempt(|s| s.number(1..=2).filter(|_| s.keyword(&["st", "nd", "rd", "th"])))
        .or_else(|| place_in(s, &SMALL_ORDINALS))
        .or_else(|| place_in(s, &["twentieth", "thirtieth"]).map(|place| (place + 1) * 10))
        .or_else(|| s.attempt(|s| Some(tens(s)? + units_after_tens(s, &SMALL_ORDINALS)?)))
}
