//! What the words that a person types on their phone ask for.

use crate::commands::Delay;
use crate::model::Outcome;
use crate::time::Clock;

/// What a snooze with no time stands for.
const DEFAULT_SNOOZE: &str = "1h";
const DONE: [&str; 16] = [
    "done",
    "complete",
    "completed",
    "finished",
    "took it",
    "took them",
    "taken",
    "paid",
    "paid it",
    "did it",
    "did that",
    "i did it",
    "all done",
    "👍",
    "✅",
    "✔️",
];
const SKIN_TONES: [char; 5] = ['🏻', '🏼', '🏽', '🏾', '🏿'];
const SNOOZE_OPENINGS: [&str; 4] = ["snooze ", "remind me again ", "remind me ", "again "];

/// What an answer to a reminder asks for.
pub enum Request {
    Finish {
        outcome: Outcome,
        note: Option<String>,
    },
    Snooze(Delay),
    /// The text asks for nothing, and is kept in the tickler's log.
    Note(String),
}

/// Reads a reply to a reminder. `clock` is set to when the reply was given.
pub fn parse_reply(text: &str, clock: &Clock) -> Request {
    parse_answer(text, clock)
        .or_else(|| snooze(&plain(text), clock))
        .unwrap_or_else(|| Request::Note(text.to_owned()))
}

/// Reads a message that is an answer even when it is not a reply: `done`, `snooze`, `remind me in
/// 20 minutes`.
pub fn parse_answer(text: &str, clock: &Clock) -> Option<Request> {
    let (first, note) = text.split_once([',', ':', '\n']).unwrap_or((text, ""));
    let note = Some(note.trim().to_owned()).filter(|note| !note.is_empty());
    match plain(first).as_str() {
        word if DONE.contains(&word.trim_end_matches(SKIN_TONES)) => {
            return Some(Request::Finish {
                outcome: Outcome::Done,
                note,
            });
        }
        "skip" => {
            return Some(Request::Finish {
                outcome: Outcome::Skipped,
                note,
            });
        }
        _ => {}
    }
    let words = plain(text);
    if words == "snooze" {
        return snooze(DEFAULT_SNOOZE, clock);
    }
    snooze(
        SNOOZE_OPENINGS
            .iter()
            .find_map(|opening| words.strip_prefix(opening))?,
        clock,
    )
}

/// Whether a reply to a request for a permission gives it.
pub fn is_consent(text: &str) -> bool {
    ["allow", "yes"].contains(&plain(text).as_str())
}

fn plain(text: &str) -> String {
    text.trim().trim_end_matches(['.', '!']).to_lowercase()
}

fn snooze(words: &str, clock: &Clock) -> Option<Request> {
    Delay::parse(words, clock).ok().map(Request::Snooze)
}
