//! Hints in error messages. An error says what failed. Any advice follows on a line of its own that
//! starts with `hint: `.

use crate::util::text::one_line;

const SEPARATOR: &str = "\nhint: ";

/// Formats `message` for a terminal or a model: the error on one line, and each hint on another.
pub fn with_hint_lines(message: &str) -> String {
    message
        .split(SEPARATOR)
        .map(one_line)
        .collect::<Vec<_>>()
        .join(SEPARATOR)
}

/// Joins an error and its hints into one sentence, for use inside a warning or a log.
pub fn inline_hints(message: &str) -> String {
    message.replace(SEPARATOR, "; ")
}
