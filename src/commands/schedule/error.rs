//! Why a tickler cannot have the due or the series that a request gives.

use jiff::civil::Date;

use crate::util::text::quote;

/// Why a tickler cannot have the due or the series that a request gives.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ScheduleError {
    #[error("it ends after the year 9999; give a shorter one")]
    AfterYear9999,
    #[error("alone it changes nothing in a one-off; give a due or a rule too")]
    ZoneAlone,
    #[error("it needs a series; give a recur rule too")]
    NeedsSeries,
    #[error("a series cannot be undated; pause it, or take its rule away")]
    SomedayInSeries,
    #[error(
        "a series that counts from each completion passes over nothing; leave one of the two out"
    )]
    CatchUpAfterDone,
    #[error(
        "a series needs a zone to keep its hours in; give its name, or local for your own ({local})"
    )]
    SeriesNeedsZone { local: String },
    #[error("the local zone, {local}, has no IANA name; give one such as Europe/Berlin")]
    LocalZoneHasNoName { local: String },
    #[error("no day from then on fits the rule; give an earlier one, or another rule")]
    NoSlotFromThen,
    #[error(
        "{} is not whole days, and the slot has no time of day; give days, or a time",
        quote(.0)
    )]
    LeadNotWholeDays(String),
    #[error("{} is not shorter than the gap between two slots; give a shorter lead", quote(.0))]
    LeadTooLong(String),
    #[error("{ends} is before the occurrence on {occurrence}; give a later day")]
    EndsBeforeOccurrence { ends: Date, occurrence: Date },
    #[error("{} has a time of day; give the last day alone, as in 2027-06-30", quote(.0))]
    EndsWithTimeOfDay(String),
    #[error("an agent's tickler waits to be completed; push it, or turn this off")]
    AutoAdvanceForAgent,
    #[error("an endless nag has no last fire; give the nag a max, or turn this off")]
    AutoAdvanceWithEndlessNag,
}
