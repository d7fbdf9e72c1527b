//! The Node program's SQLite database, read for import.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Map, Value, json};

use super::{Incoming, Source};
use crate::store::fingerprint::PARTS;
use crate::store::{Document, Fingerprint};
use crate::support::error::{Error, Result};
use crate::support::files::{self, beside, if_present};

pub const MAGIC: &[u8] = b"SQLite format 3\0";

/// Works on a copy: even a read-only connection writes files beside a database in WAL mode.
pub fn read(source: &Source) -> Result<Incoming> {
    let path = source.path;
    let scratch = tempfile::tempdir().map_err(Error::io("make a temporary folder to read", path))?;
    let copy = scratch.path().join("copy.db");
    let fingerprint = copy_at_rest(path, &copy)?;
    let rows = read_rows(&copy)
        .map_err(|cause| Error::file(path, format!("it is not the Node program's database: {cause}")))?;
    let text = json!({ "ticklers": rows }).to_string();
    let document =
        Document::parse(&text, source.clock).map_err(|refusal| Error::file(path, refusal.to_string()))?;
    Ok(Incoming { document, fingerprint: Some(fingerprint), notes: Vec::new() })
}

fn copy_at_rest(path: &Path, copy: &Path) -> Result<Fingerprint> {
    for _ in 0..5 {
        let before =
            Fingerprint::of(path).ok_or_else(|| Error::file(path, "a database must be given as a file"))?;
        for suffix in PARTS {
            let (source, target) = (beside(Path::new(&before.path), suffix), beside(copy, suffix));
            if_present(fs::remove_file(&target)).map_err(Error::io("remove", &target))?;
            let Some(mut part) = files::open_if_present(&source)? else { continue };
            if part.metadata().is_ok_and(|metadata| metadata.len() > files::LARGEST) {
                return Err(Error::file(&source, files::too_large()));
            }
            File::create(&target)
                .and_then(|mut out| io::copy(&mut part, &mut out))
                .map_err(Error::io("copy", &source))?;
        }
        if Fingerprint::of(path).as_ref() == Some(&before) {
            return Ok(before);
        }
    }
    Err(Error::file(path, "it keeps changing; stop the Node program and try again"))
}

/// Each row as a record of the JSON store, so that one reader judges both.
fn read_rows(path: &Path) -> std::result::Result<Vec<Value>, Box<dyn std::error::Error>> {
    let connection = Connection::open(path)?;
    // Unlike a table, a view could run for ever.
    connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.prepare("SELECT id, title, due FROM ticklers")?;
    let mut statement = connection.prepare("SELECT * FROM ticklers")?;
    let columns: Vec<String> = statement.column_names().map(str::to_lowercase).collect();
    let (mut rows, mut records) = (statement.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        let mut record = Map::new();
        for (index, column) in columns.iter().enumerate() {
            if let Some(value) = cell(row.get_ref(index)?) {
                place(&mut record, column, value);
            }
        }
        // A limit on no nag means nothing.
        record.retain(|name, value| name != "nag" || value.get("every").is_some());
        records.push(record.into());
    }
    Ok(records)
}

fn cell(value: ValueRef) -> Option<Value> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(json!(number)),
        ValueRef::Real(number) => Some(json!(number)),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(json!(String::from_utf8_lossy(bytes))),
    }
}

fn place(record: &mut Map<String, Value>, column: &str, value: Value) {
    let is_blank = value.as_str().is_some_and(str::is_empty);
    let (name, value) = match column {
        "snoozed_until" => return,
        "id" | "title" | "due" => (column, value),
        _ if is_blank => return,
        "tags" | "recur" => {
            (column, value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value))
        }
        "nag_every" | "nag_max" => {
            record.entry("nag").or_insert_with(|| json!({}))[column.trim_start_matches("nag_")] = value;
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
