//! What can be wrong with an argument or an environment variable.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;

use super::{ConditionError, Error, RecordError, RecordLabel, Result};
use crate::model::{Channel, Label};
use crate::recur::RuleError;
use crate::time::{SentenceError, TimeError, UnknownZone, Zone};

/// An input that an error is about. Each front end has its own spelling of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Id,
    Title,
    Body,
    Tags,
    Creator,
    Project,
    Key,
    Note,
    Due,
    Zone,
    Notify,
    When,
    Delay,
    If,
    Warn,
    Expires,
    Priority,
    Untag,
    Only,
    Sentence,
    /// The `notify` key of the config's `[add]` table.
    AddNotify,
    Clear,
    /// The edit as a whole.
    Edit,
    Recur,
    Frequency,
    ByWeekday,
    ByMonthDay,
    Nth,
    Rrule,
    Interval,
    SeriesZone,
    Ends,
    Lead,
    AfterDone,
    AutoAdvance,
    CatchUp,
    NagEvery,
    NagMax,
    Status,
    Before,
    After,
    Days,
    Duration,
    Until,
    From,
    Pause,
    Since,
    Claim,
    Lease,
    Channel,
    PrevFiredAt,
    Test,
    Format,
    Undated,
    Server,
    ApiUrl,
    /// An argument of an MCP tool, by its path.
    Argument(String),
    /// A name that a client gave for an argument which no tool has.
    UnknownArgument(String),
    Variable(&'static str),
}

/// What is wrong with an input.
#[derive(Clone, Debug)]
pub enum InputError {
    // Any value.
    Missing,
    Blank,
    TooLong {
        text: String,
        limit: usize,
    },
    TooMany {
        count: usize,
        limit: usize,
    },
    OutOfRange {
        value: i64,
        max: i64,
    },
    NotOneOf {
        given: String,
        choices: &'static [&'static str],
    },
    NotAnInstant(String),
    NotAnAddress(String),

    // Ids.
    IdTooShort(String),
    AmbiguousPrefix {
        text: String,
        candidates: Vec<Label>,
    },
    AmbiguousName {
        text: String,
        candidates: Vec<Label>,
    },
    AmbiguousInHistory {
        text: String,
        count: usize,
    },
    UnusableRecord(RecordLabel, RecordError),
    /// A finished occurrence cannot be reopened, or its series would have two pending ones.
    FinishedOccurrence {
        id: String,
        pending_id: Option<String>,
    },

    NotPending(Label),
    /// The tickler's channel is no `run:` channel of this machine.
    NotARun(Label),
    NoSuchTag {
        tag: String,
        present: Vec<String>,
    },

    // Times.
    NeedsDate,
    PauseEndsBeforeStart {
        from: Timestamp,
        until: Timestamp,
        zone: Zone,
    },
    Time(TimeError),
    Zone(UnknownZone),
    Sentence {
        text: String,
        problem: SentenceError,
    },
    /// The text was taken for a duration, though a time would do as well.
    NeitherDurationNorTime(TimeError),
    NotInTheFuture {
        text: String,
        at: Timestamp,
        zone: Zone,
        now: Timestamp,
        local: Zone,
    },
    AfterYear9999,
    ZoneAlone,

    // Series and nags.
    Rule(RuleError),
    NeedsSeries,
    NeedsNag,
    SomedayInSeries,
    CatchUpAfterDone,
    LeadIsAList(String),
    OnlyTakesADue,
    SeriesNeedsZone {
        local: String,
    },
    LocalZoneHasNoName {
        local: String,
    },
    NoSlotFromThen,
    LeadNotWholeDays(String),
    LeadTooLong(String),
    EndsBeforeOccurrence {
        ends: Date,
        occurrence: Date,
    },
    EndsWithTimeOfDay(String),
    AutoAdvanceForAgent,
    AutoAdvanceWithEndlessNag,

    // Channels and conditions.
    UnknownChannel {
        name: String,
        known: Vec<Channel>,
        config: PathBuf,
    },
    NotConfigured {
        name: String,
        config: PathBuf,
    },
    NoPushChannel,
    AmbiguousPush {
        channels: Vec<Channel>,
        config: PathBuf,
    },
    AgentIsNotPushed,
    Condition(ConditionError),
    ConditionOnSeries,
    NoSuchTarget(String),
    Circle,
    NeedsCondition,
    ConditionAlreadyMet,
    DoneAsPrecondition,
    OnlyForRuns,
    NotForRuns,

    // Arguments that do not go together.
    NothingToChange,
    KeyTaken(Label),
    CannotClear(String),
    SetAndCleared(String),
    ClearWithoutId,
    /// The argument has no meaning beside this other one.
    NotWith(Field),
    /// The argument has no meaning without this other one.
    Needs(Field),
    NoOneSelection,
    BeforeWithIds,
    UntilWithDuration,
    EventsNeedIcs,

    // The arguments of an MCP tool.
    UnknownArgument {
        known: Vec<String>,
    },
    WrongType {
        given: String,
        expected: JsonType,
    },
    /// The JSON library refused the arguments, with this message.
    Malformed(String),

    // The environment.
    NoHomeFolder,
    UnexpandedVariable(String),
}

/// The type that a JSON value should have had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JsonType {
    Object,
    List,
    ListOfStrings,
    Text,
    Boolean,
    Integer,
    IntegerFrom(i64),
}

impl From<TimeError> for InputError {
    fn from(error: TimeError) -> Self {
        Self::Time(error)
    }
}

impl From<UnknownZone> for InputError {
    fn from(error: UnknownZone) -> Self {
        Self::Zone(error)
    }
}

impl From<ConditionError> for InputError {
    fn from(error: ConditionError) -> Self {
        Self::Condition(error)
    }
}

/// Turns the error of a parser into an error about one input.
pub trait WithField<T> {
    /// Names the input that the parsed value came from.
    fn with_field(self, field: Field) -> Result<T>;
}

impl<T, E: Into<InputError>> WithField<T> for Result<T, E> {
    fn with_field(self, field: Field) -> Result<T> {
        self.map_err(|problem| Error::input(field, problem.into()))
    }
}
