//! Why a file, or one of its items, cannot be imported.

use crate::store::DocumentError;
use crate::util::text::quote;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ImportError {
    #[error("it is empty. {NOTHING_IMPORTED}")]
    Empty,
    #[error("the format is not recognized. {NOTHING_IMPORTED}")]
    UnknownFormat,
    #[error("{0}. {NOTHING_IMPORTED}")]
    Document(#[from] DocumentError),
    #[error("it is not iCalendar: {0}. {NOTHING_IMPORTED}")]
    NotCalendar(String),
    #[error("it nests deeper than {limit} levels. {NOTHING_IMPORTED}")]
    CalendarTooDeep { limit: usize },
    #[error("it ends before its END:VCALENDAR, so it may be cut short. {NOTHING_IMPORTED}")]
    CalendarCutShort,
    #[error("it is not a complete Taskwarrior export: {0}. {NOTHING_IMPORTED}")]
    NotTaskwarrior(String),
    #[error("it is not the Node program's database: {0}")]
    NotNodeDatabase(String),
    #[error("a database must be given as a file")]
    DatabaseOnStdin,
    #[error("it keeps changing\nhint: stop the Node program and try again")]
    DatabaseKeepsChanging,
}

const NOTHING_IMPORTED: &str = "Nothing was imported; give a JSON store, an iCalendar file, \
                                Taskwarrior's export or the Node program's database";

/// Why one item of another app is left out of an import or a sync. The words follow a count.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, thiserror::Error)]
pub enum SkipReason {
    #[error("cancelled events")]
    CancelledEvent,
    #[error("deleted tasks")]
    DeletedTask,
    #[error("neither tasks nor events")]
    NotTaskOrEvent,
    #[error("past events")]
    PastEvent,
    #[error("repeated in the file")]
    Repeated,
    #[error("series that have ended")]
    EndedSeries,
    #[error("that are not tasks")]
    NotATask,
    #[error("second files for one task")]
    SecondFileOfTask,
    #[error("that are not whole iCalendar files")]
    NotCalendar,
    #[error("in the unknown zone {}", quote(.0))]
    UnknownZone(String),
    #[error("with a {0} that is no date")]
    NotADate(String),
    #[error("with a date that cannot be read")]
    UnreadableDate,
    #[error("with a date out of range")]
    DateOutOfRange,
    #[error("with a rule that repeats within a minute, or is not valid")]
    UnsupportedRule,
    #[error("with an alarm that cannot be read")]
    UnreadableAlarm,
    #[error("with no description, or a field that cannot be read: the task {}", quote(.0))]
    UnusableTask(String),
    #[error("with no date")]
    Undated,
    #[error("with the period {}", quote(.0))]
    UnknownPeriod(String),
}
