//! What can be wrong with any argument.

use super::{Error, Field, Result, Source};
use crate::util::text::quote;

/// Turns the error of a parser into an error about one input.
pub trait WithField<T> {
    /// Names the input that the parsed value came from.
    fn with_field(self, field: Field) -> Result<T>;
}

impl<T, E: Source> WithField<T> for Result<T, E> {
    fn with_field(self, field: Field) -> Result<T> {
        self.map_err(|error| Error::input(field, error))
    }
}

/// What is wrong with an input, whatever it is for.
#[derive(Clone, Debug, thiserror::Error)]
pub enum InputError {
    #[error("it is missing\nhint: {0}")]
    Missing(&'static str),
    #[error("it is blank\nhint: {0}")]
    Blank(&'static str),
    #[error(
        "{} has {} characters, and the limit is {limit}\nhint: shorten it",
        quote(.text), .text.chars().count()
    )]
    TooLong { text: String, limit: usize },
    #[error("there are {count}, and the limit is {limit}\nhint: give fewer")]
    TooMany { count: usize, limit: usize },
    #[error("{value} is out of range\nhint: give 0 to {max}")]
    OutOfRange { value: i64, max: i64 },
    #[error("{} is not {what}\nhint: use {}", quote(.given), .choices.join(" or "))]
    NotOneOf {
        given: String,
        what: &'static str,
        choices: &'static [&'static str],
    },
    #[error("cannot be used with {}\nhint: give one or the other", .0.argument())]
    NotWith(Field),
    #[error("requires {}\nhint: give that too", .0.argument())]
    Needs(Field),
}

impl InputError {
    /// A value that may be left out is blank.
    pub const BLANK: Self = Self::Blank("give a value, or leave it out");

    /// A new tickler lacks its title or its due.
    pub const NO_TITLE_OR_DUE: Self =
        Self::Missing("a tickler needs a title, and a due time such as \"in 3 days\"");
}
