//! Instants, zones, durations and times in words. The present is always an argument.
//!
//! Text becomes a time in four steps: a [`lexicon`] gives words their meanings, [`tokens`] splits
//! the text and looks each word up, [`grammar`] turns tokens into [`parts`], and [`resolve`] turns
//! the parts into an instant. [`Phrase`] is the way in, and [`Sentence`] finds one among other
//! words.

mod clock;
mod day_parts;
mod duration;
mod error;
mod grammar;
mod guess_words;
mod instant;
mod length;
mod lexicon;
mod look_back;
mod parts;
mod phrase;
mod quiet_hours;
mod repeat;
mod resolve;
mod sentence;
mod span;
#[cfg(test)]
mod tests;
mod tokens;
mod when;
mod zone;

pub use clock::Clock;
pub use day_parts::DayParts;
pub use duration::Duration;
pub use error::{TimeError, TimeErrorKind, UnknownZone};
pub use instant::{
    format_instant, just_after, just_before, parse_instant, saturating_add, system_time,
    whole_milliseconds,
};
pub use length::Unit;
pub use lexicon::Language;
pub use look_back::{look_back, past_time};
pub use phrase::Phrase;
pub use quiet_hours::QuietHours;
pub use repeat::{Cycle, Recurrence, RepeatDays};
pub use resolve::DAYS_SEARCHED;
pub use sentence::{Awaited, Doubt, MAX_SENTENCE_CHARS, Sentence, SentenceError};
pub use span::Span;
pub use tokens::MAX_PHRASE_CHARS;
pub use when::{Guess, Precision, When};
pub use zone::{DATE_AND_TIME_FORMAT, DATE_FORMAT, HostRules, Zone, Zones, nearest_zone_names};
