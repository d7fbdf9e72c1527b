//! What a reply says beside its result, as data. `render` puts it into words.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::{Date, Time};

use crate::error::SkipReason;
use crate::fault::Fault;
use crate::model::invariants::RepairReason;
use crate::model::{Channel, ClaimObstacle, Label, Outcome, Pause, Run, Tickler, Via};
use crate::time::{Doubt, Guess, Zone};

/// Something that the user should know about a result.
#[derive(Clone, Debug)]
pub enum Notice {
    // How a time was read.
    Guess(Guess),
    Doubt(Doubt),
    /// Replies show local time, so a reading in another zone is spelt out.
    ReadInZone {
        text: String,
        at: Timestamp,
        zone: Zone,
    },
    DueFrom {
        at: Timestamp,
        zone: Zone,
    },
    DueBefore {
        at: Timestamp,
        zone: Zone,
    },
    InThePast,
    /// A pushed tickler has no time of day, and will be sent in the morning.
    SentInTheMorning,
    /// An edit gave an hour and no day.
    KeptDay(Date),
    /// An edit gave a day and no hour.
    KeptHour(Time),
    FallsInPause(Label),
    AlreadyExpired,
    FinishedListedByDue,

    // Series.
    WholeSeriesMoved,
    /// One occurrence was moved beyond these later slots.
    MovedPastSlots(Vec<Timestamp>),
    /// An occurrence was finished after these later slots.
    SlotsPassedOver(Label, Vec<Timestamp>),
    SlotsHavePassed {
        tickler: Label,
        count: usize,
        are_owed: bool,
    },
    SnappedToRule {
        given: Timestamp,
        snapped: Timestamp,
        zone: Zone,
    },
    FifthWeekday,
    SeriesWaitsForCompletion,
    SeriesGoesOn {
        id: String,
        due: Timestamp,
    },
    SeriesEnded,
    SeriesEndedByDeletion(Label),

    // Changes.
    Unchanged,
    StaysDone,
    Reopened,
    AlreadyComplete {
        /// `None` if the request was about this tickler alone.
        tickler: Option<Label>,
        has_new_note: bool,
    },
    UpdatedByKey {
        key: String,
        is_rescheduled: bool,
    },
    /// A repeated create left a tickler that will not remind anyone later.
    NoReminderToCome {
        id: String,
        reason: Silence,
    },
    /// A finished tickler was given an outcome in place of the `earlier` one, which nobody had
    /// chosen.
    AnsweredLate {
        tickler: Label,
        due: Timestamp,
        earlier: Outcome,
    },
    /// A tickler has stopped waiting for another, and is due at this time.
    Released(Label, Timestamp),
    PauseReplaced(Pause),
    LaterPauseStays(Pause),
    TookBack {
        action: String,
        via: Via,
        client: Option<String>,
        at: Timestamp,
    },
    IsNow(Box<Tickler>),
    IsGone(Label),
    DueLaterAlready(Label),
    NagExhausted(Label),
    LogWasFull,
    Repaired(Label, RepairReason),
    DeletionCanBeUndone,
    UndoWentPastDeletion,
    NotClaimed(ClaimObstacle),

    // What a list or a check does not show.
    /// The ticklers with these `ids` have expired. They are one one-off, or occurrences of one
    /// series.
    Missed {
        last: Label,
        due: Timestamp,
        ids: Vec<String>,
    },
    Counted(usize, Counted),
    LeftOut(LeftOut),
    OffsetPastEnd {
        offset: usize,
        total: usize,
    },

    // Imports and syncs.
    Skipped(BTreeMap<SkipReason, usize>),
    LeftOnServer(BTreeMap<SkipReason, usize>),
    Simplified(usize, Simplification),
    DifferFromFile(usize),
    BackAfterDeletion(Label),
    DeletedInCopy(Label),
    DeletedBySync(Label),
    MoreDeletedBySync(usize),
    ServerWasRestored,
    ConflictCopyMerged,
    BackupMayHoldMore(PathBuf),
    ArchiveNotRead(PathBuf),

    // Delivery.
    ArrivesOn(Channel),
    RunResult(Box<Run>),
    NothingStartsRuns,
    PollerUnserved,
    ConditionsUntested(Label),
    AlreadyDelivering,

    /// A fault that is part of the result, as in `doctor`, and so does not go to stderr.
    Problem(Fault),
}

/// Why a pending tickler will not remind anyone later.
#[derive(Clone, Copy, Debug)]
pub enum Silence {
    Exhausted,
    AlreadySent,
    AlreadyOverdue,
}

/// Ticklers that are only counted.
#[derive(Clone, Debug)]
pub enum Counted {
    /// Due in a project other than this one.
    DueInOtherProjects(String),
    Exhausted,
    UnsentForAnHour,
    StalledSeries,
    UnansweredForADay,
    Claimed,
    PausedWithNoEnd,
    UpcomingLeftOut,
    /// Series that have more occurrences in the range which a snooze has cleared.
    SeriesLeftInRange,
    MoreTakenBack,
    ReportsWaiting,
    /// Runs that a snooze of many left alone, since the request may not move them.
    RunsNotMoved,
}

/// What a reply of limited size had no room for.
#[derive(Clone, Copy, Debug)]
pub enum LeftOut {
    FromCheck(usize),
    FromHook(usize),
    FromRecap(usize),
    FromList { count: usize, next_offset: usize },
    Overdue { total: usize, shown: usize },
    Coming(usize),
}

/// What an import could keep only in part.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Simplification {
    /// A series' alarm rings before the occurrence before, so it is not kept as a lead.
    LeadDropped,
    /// An item has several rules, and only its first is kept.
    RuleDropped,
    /// A change to all later occurrences was applied to the first of them.
    RangeCut,
}

impl Notice {
    /// Returns a notice of how many there are, unless there are none.
    pub fn counted(count: usize, what: Counted) -> Option<Self> {
        (count > 0).then_some(Self::Counted(count, what))
    }
}
