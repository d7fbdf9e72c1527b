//! Arguments that do not go together.

use crate::util::text::quote;

/// Why a request cannot be made of its arguments.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("nothing to change was given; add a new due, a title or the like")]
    NothingToChange,
    #[error(
        "{} cannot be taken away; use body, tags, project, key, priority, notify, when, delay, \
         if, warn, expires, nag, recur, ends, lead, afterDone, autoAdvance or catchUp",
        quote(.0)
    )]
    CannotClear(String),
    #[error("{} is both set and taken away; do one or the other", quote(.0))]
    SetAndCleared(String),
    #[error("it is for an edit; give the id too")]
    ClearWithoutId,
    #[error("say which ticklers in one way: by ids, by tag or project, or all")]
    NoOneSelection,
    #[error("ids were given too; give one or the other")]
    BeforeWithIds,
    #[error("a duration was given too; give one or the other")]
    UntilWithDuration,
    #[error(
        "{} is several lengths, and a lead is one; for several heads-ups, give them to --warn \
         (warn)",
        quote(.0)
    )]
    LeadIsAList(String),
    #[error("it moves one occurrence; give a due, and make any other change in an edit of its own")]
    OnlyTakesADue,
    #[error("{} is not an instant; give the lastFiredAt that was read, or none", quote(.0))]
    NotALastFire(String),
}
