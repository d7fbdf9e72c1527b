//! The Node program's SQLite database.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use serde_json::{Map, Value, json};

use super::ImportError;
use super::imported::ImportedFile;
use crate::store::{DATABASE_SUFFIXES, Document, Fingerprint};
use crate::time::Clock;
use crate::util::error::{Error, Result};
use crate::util::files::{self, FileError, FileOperation, if_present, with_suffix};

/// The first bytes of every SQLite database.
pub const MAGIC: &[u8] = b"SQLite format 3\0";
const COPY_ATTEMPTS: usize = 5;

/// Reads the database. It works on a copy, since even a read-only connection writes files beside a
/// database in WAL mode.
pub fn read(path: &Path, clock: &Clock) -> Result<ImportedFile> {
    let refuse = |error| Error::in_file(path, error);
    let dir = tempfile::tempdir().map_err(FileError::io(FileOperation::Copy, path))?;
    let copy = dir.path().join("copy.db");
    let fingerprint = copy_while_unchanged(path, &copy)?;
    let rows = read_rows(&copy)
        .map_err(|error| refuse(ImportError::NotNodeDatabase(error.to_string())))?;
    // The rows go through the store's reader, so that one set of rules judges both.
    let document = Document::parse(&json!({ "ticklers": rows }).to_string(), clock)
        .map_err(|error| refuse(error.into()))?;
    Ok(ImportedFile {
        document,
        fingerprint: Some(fingerprint),
        notices: Vec::new(),
    })
}

fn copy_while_unchanged(path: &Path, copy: &Path) -> Result<Fingerprint> {
    let refuse = |error| Error::in_file(path, error);
    for _ in 0..COPY_ATTEMPTS {
        let before = Fingerprint::of(path).ok_or_else(|| refuse(ImportError::DatabaseOnStdin))?;
        for suffix in DATABASE_SUFFIXES {
            copy_file(
                &with_suffix(Path::new(&before.path), suffix),
                &with_suffix(copy, suffix),
            )?;
        }
        if Fingerprint::of(path).as_ref() == Some(&before) {
            return Ok(before);
        }
    }
    Err(refuse(ImportError::DatabaseKeepsChanging))
}

/// Makes `target` a copy of `source`, or removes it if there is no `source`.
fn copy_file(source: &Path, target: &Path) -> Result<(), FileError> {
    if_present(fs::remove_file(target)).map_err(FileError::io(FileOperation::Remove, target))?;
    let Some(mut file) = files::open_if_present(source)? else {
        return Ok(());
    };
    if file
        .metadata()
        .is_ok_and(|metadata| metadata.len() > files::MAX_BYTES)
    {
        return Err(FileError::TooLarge(source.to_owned()));
    }
    File::create(target)
        .and_then(|mut copy| io::copy(&mut file, &mut copy))
        .map_err(FileError::io(FileOperation::Copy, source))?;
    Ok(())
}

/// Returns each row as a record of the JSON store.
fn read_rows(path: &Path) -> rusqlite::Result<Vec<Value>> {
    let connection = Connection::open(path)?;
    // Views are turned off because, unlike a table, one could run forever.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    // This fails unless the table has the columns that every record needs.
    connection.prepare("SELECT id, title, due FROM ticklers")?;
    let mut statement = connection.prepare("SELECT * FROM ticklers")?;
    let columns: Vec<String> = statement.column_names().map(str::to_lowercase).collect();
    let mut rows = statement.query([])?;
    let mut records = Vec::new();
    while let Some(row) = rows.next()? {
        let mut record = Map::new();
        for (index, column) in columns.iter().enumerate() {
            if let Some(value) = to_json(row.get_ref(index)?) {
                set_field(&mut record, column, value);
            }
        }
        // A nag's limit means nothing without its interval.
        record.retain(|name, value| name != "nag" || value.get("every").is_some());
        records.push(record.into());
    }
    Ok(records)
}

fn to_json(value: ValueRef) -> Option<Value> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.into()),
        ValueRef::Real(number) => Some(number.into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Some(String::from_utf8_lossy(bytes).into())
        }
    }
}

fn set_field(record: &mut Map<String, Value>, column: &str, value: Value) {
    let (name, value) = match column {
        // A snooze has moved the due already.
        "snoozed_until" => return,
        "id" | "title" | "due" => (column, value),
        _ if value == "" => return,
        "tags" | "recur" => {
            let parsed = value
                .as_str()
                .and_then(|text| serde_json::from_str(text).ok());
            (column, parsed.unwrap_or(value))
        }
        "nag_every" | "nag_max" => {
            let nag = record.entry("nag").or_insert_with(|| json!({}));
            nag[column.trim_start_matches("nag_")] = value;
            return;
        }
        "created_at" => ("createdAt", value),
        "completed_at" => ("completedAt", value),
        "last_fired_at" => ("lastFiredAt", value),
        "nag_fire_count" => ("nagFireCount", value),
        _ => (column, value),
    };
    record.insert(name.to_owned(), value);
}
