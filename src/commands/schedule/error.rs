//! Why a tickler cannot have the due or the series that a request gives.

use jiff::civil::Date;

use crate::util::text::quote;

/// Why a tickler cannot have the due or the series that a request gives.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ScheduleError {
    #[error("it ends after the year 9999\nhint: give a shorter one")]
    AfterYear9999,
    #[error("has no effect on a one-off by itself\nhint: also give a due or a rule")]
    ZoneAlone,
    #[error("requires a series\nhint: also give a recur rule")]
    NeedsSeries,
    #[error("a series cannot be undated\nhint: pause it, or remove its rule")]
    SomedayInSeries,
    #[error(
        "cannot be combined with a series that counts from each completion\n\
         hint: remove one of the two options"
    )]
    CatchUpAfterDone,
    #[error(
        "a series needs a time zone\nhint: give a zone's name, or local for your own ({local})"
    )]
    SeriesNeedsZone { local: String },
    #[error("the local zone, {local}, has no IANA name\nhint: give one such as Europe/Berlin")]
    LocalZoneHasNoName { local: String },
    #[error(
        "no day on or after that one fits the rule\nhint: give an earlier day, or another rule"
    )]
    NoSlotFromThen,
    #[error(
        "{} is not a whole number of days, but the series has no time of day\n\
         hint: give a lead in days, or add a time",
        quote(.0)
    )]
    LeadNotWholeDays(String),
    #[error("{} is not shorter than the gap between two slots\nhint: give a shorter lead", quote(.0))]
    LeadTooLong(String),
    #[error("{ends} is before the occurrence on {occurrence}\nhint: give a later day")]
    EndsBeforeOccurrence { ends: Date, occurrence: Date },
    #[error("{} has a time of day\nhint: give the last day alone, as in 2027-06-30", quote(.0))]
    EndsWithTimeOfDay(String),
    #[error(
        "requires a push channel, because an agent's tickler waits to be completed\n\
         hint: push the tickler, or turn this off"
    )]
    AutoAdvanceForAgent,
    #[error("requires a nag with a limit\nhint: give the nag a max, or turn this off")]
    AutoAdvanceWithEndlessNag,
}
