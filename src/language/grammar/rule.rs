//! What a rule of the grammar is given, and what it returns.

use crate::language::error::TimeErrorKind;
use crate::language::parts::{Part, Parts};
use crate::language::tokens::Cursor;
use crate::time::Clock;

/// `None` if the tokens do not have the rule's form, and an error if they have its form but no
/// possible value, as in `25:00`.
pub type Matched<T> = Option<Result<T, TimeErrorKind>>;

/// Reads one or more parts at the cursor.
pub type Rule = fn(&mut Cursor, &Context) -> Matched<Vec<Part>>;

/// What stands before the tokens that a rule reads.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The parts that have been read so far.
    pub earlier: &'a Parts,
    /// A word such as `at` came directly before, and promises a time of day.
    pub expects_time: bool,
    /// A word such as `on` or `the` came directly before, and promises a day.
    pub expects_day: bool,
    pub clock: &'a Clock,
}

/// Wraps the result of a rule that read a single part.
pub fn one(part: Part) -> Matched<Vec<Part>> {
    Some(Ok(vec![part]))
}
