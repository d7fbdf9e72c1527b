//! Parses words into typed times, durations and requests.
//!
//! Text becomes a time in four steps: a [`lexicon`] gives words their meanings, [`tokens`] splits
//! the text and looks each word up, [`grammar`] turns tokens into [`parts`], and [`resolve`] turns
//! the parts into an instant. [`Phrase`] is the entry point, and [`Sentence`] finds a phrase among
//! other words.

mod duration;
mod error;
mod grammar;
mod guess_notices;
mod lexicon;
mod look_back;
mod parts;
mod phrase;
mod repeat;
mod request;
mod resolve;
mod sentence;
mod slips;
mod span;
#[cfg(test)]
mod tests;
mod tokens;
mod when;

pub use duration::Duration;
pub use error::{TimeError, TimeErrorKind};
pub use look_back::{look_back, past_time};
pub use phrase::Phrase;
pub use repeat::{Cycle, Recurrence, RepeatDays};
pub use request::{
    Change, Direction, Form, Instruction, Mention, Opening, PauseEnd, Question, Request, Scope,
    Title, clauses,
};
pub use resolve::DAYS_SEARCHED;
pub use sentence::{Awaited, Doubt, MAX_SENTENCE_CHARS, Sentence, SentenceError};
pub use span::Span;
pub use tokens::MAX_PHRASE_CHARS;
pub use when::{Guess, Precision, When};
