//! Arguments that do not go together.

use crate::util::text::quote;

/// Why a request cannot be made of its arguments.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("nothing to change was given\nhint: add a new due, a title or another option")]
    NothingToChange,
    #[error(
        "{} cannot be cleared\n\
         hint: use body, tags, project, key, priority, notify, when, delay, if, warn, expires, \
         nag, recur, ends, lead, afterDone, autoAdvance, catchUp, worktree or allowed",
        quote(.0)
    )]
    CannotClear(String),
    #[error("{} is both set and cleared\nhint: do one or the other", quote(.0))]
    SetAndCleared(String),
    #[error("applies only to an edit\nhint: also give the id")]
    ClearWithoutId,
    #[error(
        "the ticklers are selected in more than one way, or not at all\n\
         hint: select them by ids, by tag or project, or with all"
    )]
    NoOneSelection,
    #[error("ids were given too\nhint: give one or the other")]
    BeforeWithIds,
    #[error("a duration was given too\nhint: give one or the other")]
    UntilWithDuration,
    #[error(
        "{} is several lengths, and a lead is one\n\
         hint: for several heads-ups, give them to --warn",
        quote(.0)
    )]
    LeadIsAList(String),
    #[error(
        "it moves one occurrence\n\
         hint: give a due, and make any other change in an edit of its own"
    )]
    OnlyTakesADue,
    #[error("{} is not an instant\nhint: give the lastFiredAt that was read, or none", quote(.0))]
    NotALastFire(String),
}
