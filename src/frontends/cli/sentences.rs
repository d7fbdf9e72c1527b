//! The sentences that `add` is given, on its command line or on stdin.

use crate::commands::{Context, Create};
use crate::frontends::arguments::DetailArgs;
use crate::frontends::arguments::sentence::create_from_sentence;
use crate::util::error::{Error, Field, InputError, Result};
use crate::util::files;

const MAX_LINES: usize = 1000;

/// Returns a request for the sentence that `words` make, or with `-`, for each line of stdin.
pub fn requests(words: &[String], details: &DetailArgs, context: &Context) -> Result<Vec<Create>> {
    let changes = details.parse_for_create(context)?;
    let request = |sentence: &str| create_from_sentence(sentence, changes.clone(), context);
    if words != ["-"] {
        return Ok(vec![request(&words.join(" "))?]);
    }
    let text = files::read_stdin_text()?;
    let lines: Vec<&str> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    match lines.len() {
        0 => Err(Error::input(Field::Title, InputError::NO_TITLE_OR_DUE)),
        1..=MAX_LINES => lines.into_iter().map(request).collect(),
        count => Err(Error::input(
            Field::Title,
            InputError::TooMany {
                count,
                limit: MAX_LINES,
            },
        )),
    }
}
