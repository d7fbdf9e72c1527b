//! What is wrong with the store, a record or a file to import, in words.

use std::path::Path;

use super::rule::rule_error;
use super::system::{not_text, too_large};
use super::time::{time_error, unknown_zone};
use crate::error::{
    DocumentError, ImportError, JsonType, RecordError, RecordLabel, SkipReason, StoreError,
};
use crate::store::FORMAT_VERSION;
use crate::support::json::MAX_DEPTH;
use crate::support::text::{quote, shell_path};

/// Words the problem. The caller puts `path` before it.
pub fn store_error(path: &Path, problem: &StoreError) -> String {
    let how_to_restore = |backup: &Path| {
        format!(
            "To restore the version before the last write, run `cp {} {}`.",
            shell_path(backup),
            shell_path(path)
        )
    };
    match problem {
        StoreError::NotAFile => "it is a folder, a device or a pipe, and a store is an ordinary \
                                 file, such as ~/.tickler/ticklers.json; check TICKLER_PATH"
            .into(),
        StoreError::Damaged { problem, backup } => {
            let mut sentences = vec![format!(
                "{}. Nothing was changed; mend the file, or move it away.",
                document_error(problem)
            )];
            sentences.extend(backup.as_deref().map(how_to_restore));
            sentences.join(" ")
        }
        StoreError::NewerFormat(version) => newer_format(*version),
        StoreError::Vanished {
            backup,
            is_empty_file,
            migrated,
        } => {
            let mut sentences = vec!["the store has vanished.".to_owned()];
            if *is_empty_file {
                sentences.push("The file is empty, but was not before.".to_owned());
            } else if let Some(migrated) = migrated {
                sentences.push(format!(
                    "The Node program renames it to {}: stop that program, and import its \
                     database.",
                    migrated.display()
                ));
            }
            sentences.push(how_to_restore(backup));
            sentences.push(format!("To start afresh, run `rm {}`.", shell_path(backup)));
            sentences.join(" ")
        }
        StoreError::DanglingLink(target) => format!(
            "it is a link to {}, which is not there; connect its drive, or remove the link to \
             start afresh",
            target.display()
        ),
        StoreError::Locked(seconds) => format!(
            "another process has held this lock for {seconds} s; try again, or end that process"
        ),
        StoreError::WouldBeTooLarge => format!(
            "with this change {}; delete some ticklers first",
            too_large()
        ),
        StoreError::ChangedDuringWrite => {
            "another program changed it during this write. Nothing was changed; try again".into()
        }
    }
}

fn document_error(problem: &DocumentError) -> String {
    match problem {
        DocumentError::NotText(problem) => not_text(*problem),
        DocumentError::InvalidJson(message) => format!("it is not valid JSON: {message}"),
        DocumentError::NotOneObject => {
            "it is not a tickler store: one {\"ticklers\": [...]} was expected".into()
        }
        DocumentError::NoTicklerList => {
            "it is not a tickler store: it has no \"ticklers\" list".into()
        }
        DocumentError::Version(problem) => format!("version: {}", record_error(problem)),
        DocumentError::NewerFormat(version) => newer_format(*version),
        DocumentError::TooDeep {
            record: Some(number),
        } => format!("record {number}: {}", too_deep()),
        DocumentError::TooDeep { record: None } => too_deep(),
    }
}

fn newer_format(version: i64) -> String {
    format!(
        "its format is version {version}, and this tickler knows only {FORMAT_VERSION}; upgrade \
         tickler"
    )
}

fn too_deep() -> String {
    format!("it nests deeper than the limit of {MAX_DEPTH} levels")
}

/// Words the problem of one record.
pub fn record_error(problem: &RecordError) -> String {
    match problem {
        RecordError::NotAnObject => "it is not a JSON object".into(),
        RecordError::TooDeep => too_deep(),
        RecordError::Missing(name) => format!("it has no {name}"),
        RecordError::RepeatedField(name) => format!(
            "it has {} twice, as when a merge fuses two records",
            quote(name)
        ),
        RecordError::RepeatedId => "an earlier record has the same id".into(),
        RecordError::Restored => "it was restored as it was".into(),
        RecordError::InField(name, problem) => format!("{name}: {}", record_error(problem)),
        RecordError::WrongType { given, expected } => {
            format!("{} is not {}", quote(given), json_type(*expected))
        }
        RecordError::OutOfRange(number) => format!("{number} is out of range"),
        RecordError::Status(name) => {
            format!("{} is not a status; use pending or done", quote(name))
        }
        RecordError::Time(error) => time_error(error),
        RecordError::Zone(error) => unknown_zone(error),
        RecordError::Rule(error) => rule_error(error),
        RecordError::Other(message) => message.clone(),
    }
}

/// Names a record that is not a tickler: `record 3 (id "8bb9…", title "Pay rent")`.
pub fn record_name(record: &RecordLabel) -> String {
    let mut known = Vec::new();
    known.extend(record.id.as_ref().map(|id| format!("id {}", quote(id))));
    known.extend(
        record
            .title
            .as_ref()
            .map(|title| format!("title {}", quote(title))),
    );
    if known.is_empty() {
        format!("record {}", record.number)
    } else {
        format!("record {} ({})", record.number, known.join(", "))
    }
}

/// Names a type, to follow "is not".
pub fn json_type(expected: JsonType) -> String {
    match expected {
        JsonType::Object => "an object".into(),
        JsonType::List => "a list".into(),
        JsonType::ListOfStrings => "a list of strings, such as [\"a\", \"b\"]".into(),
        JsonType::Text => "a string".into(),
        JsonType::Boolean => "true or false".into(),
        JsonType::Integer => "a whole number".into(),
        JsonType::IntegerFrom(least) => format!("a whole number from {least} up"),
    }
}

/// Words the problem. The caller puts the file's path before it.
pub fn import_error(problem: &ImportError) -> String {
    let cause = match problem {
        ImportError::NotNodeDatabase(message) => {
            return format!("it is not the Node program's database: {message}");
        }
        ImportError::DatabaseOnStdin => return "a database must be given as a file".into(),
        ImportError::DatabaseKeepsChanging => {
            return "it keeps changing; stop the Node program and try again".into();
        }
        ImportError::Empty => "it is empty".into(),
        ImportError::UnknownFormat => "it is in no format that tickler knows".into(),
        ImportError::Document(problem) => document_error(problem),
        ImportError::NotCalendar(message) => format!("it is not iCalendar: {message}"),
        ImportError::CalendarTooDeep { limit } => format!("it nests deeper than {limit} levels"),
        ImportError::CalendarCutShort => {
            "it ends before its END:VCALENDAR, so it may be cut short".into()
        }
        ImportError::NotTaskwarrior(message) => {
            format!("it is not a whole export of Taskwarrior's: {message}")
        }
    };
    format!(
        "{cause}. Nothing was imported; give a JSON store, an iCalendar file, Taskwarrior's \
         export or the Node program's database"
    )
}

/// Describes the items that are left out, to follow their count.
pub fn skip_reason(reason: &SkipReason) -> String {
    match reason {
        SkipReason::CancelledEvent => "cancelled events".into(),
        SkipReason::DeletedTask => "deleted tasks".into(),
        SkipReason::NotTaskOrEvent => "neither tasks nor events".into(),
        SkipReason::PastEvent => "past events".into(),
        SkipReason::Repeated => "repeated in the file".into(),
        SkipReason::EndedSeries => "series that have ended".into(),
        SkipReason::NotATask => "that are not tasks".into(),
        SkipReason::SecondFileOfTask => "second files for one task".into(),
        SkipReason::NotCalendar => "that are not whole iCalendar files".into(),
        SkipReason::UnknownZone(name) => format!("in the unknown zone {}", quote(name)),
        SkipReason::NotADate(property) => format!("with a {property} that is no date"),
        SkipReason::UnreadableDate => "with a date that cannot be read".into(),
        SkipReason::DateOutOfRange => "with a date out of range".into(),
        SkipReason::UnsupportedRule => {
            "with a rule that repeats within a minute, or is not valid".into()
        }
        SkipReason::UnreadableAlarm => "with an alarm that cannot be read".into(),
        SkipReason::Undated => "with no date".into(),
        SkipReason::UnknownPeriod(period) => format!("with the period {}", quote(period)),
    }
}
