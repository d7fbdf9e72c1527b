//! The older finished ticklers, one to a line, where they cost a check nothing.
//!
//! A crash can leave an id both here and in the live file, where the live record wins. It can also
//! leave an id here twice, where the later line wins.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::disk::{self, Draft};
use super::id_index::IdIndex;
use super::lenient;
use super::location::Store;
use super::record::Stored;
use crate::error::{RecordError, Result};
use crate::fault::Fault;
use crate::model::Tickler;
use crate::platform;
use crate::support::files::{self, Action, FileError};
use crate::support::json::{self, JsonObject};
use crate::support::stdio::{buffered, json_line};
use crate::time::Clock;

/// What was read from the archive.
#[derive(Default)]
pub struct Archived {
    pub ticklers: Vec<Tickler>,
    pub faults: Vec<Fault>,
    /// The ids that the live file has too, and that are therefore not among `ticklers`.
    pub shadowed: Vec<String>,
}

/// The start of a line: how many bytes and how many lines come before it.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Position {
    pub offset: u64,
    pub line: usize,
}

/// Calls `visit` with the end of each line, and with its tickler if it has one.
pub fn scan(
    file: &File,
    clock: &Clock,
    mut visit: impl FnMut(Position, Option<Tickler>),
) -> io::Result<()> {
    let mut end = Position::default();
    for_each_line(file, 0, |line| {
        end.offset += line.len() as u64;
        end.line += 1;
        visit(end, parse_line(line, clock).ok());
        Ok(())
    })
}

/// Reads the archived ticklers that are `wanted` and are not in `live`.
pub fn read(
    file: &File,
    path: &Path,
    live: &[Tickler],
    clock: &Clock,
    wanted: impl Fn(&Tickler) -> bool,
) -> Result<Archived> {
    read_from(Position::default(), file, path, live, clock, wanted)
}

/// Like [`read`], for the lines from `start` on.
pub fn read_from(
    start: Position,
    file: &File,
    path: &Path,
    live: &[Tickler],
    clock: &Clock,
    wanted: impl Fn(&Tickler) -> bool,
) -> Result<Archived> {
    let live_ids = IdIndex::of(live);
    let mut found_ids = IdIndex::default();
    let mut archived = Archived::default();
    let mut has_replaced = false;
    let mut line_number = start.line;
    for_each_line(file, start.offset, |line| {
        line_number += 1;
        match parse_line(line, clock) {
            Ok(tickler) if live_ids.find(live, &tickler.id).is_some() => {
                archived.shadowed.push(tickler.id)
            }
            Ok(tickler) => {
                if tickler.is_pending() {
                    archived.faults.push(Fault::PendingInArchive {
                        path: path.to_owned(),
                        line: line_number,
                        id: tickler.id.clone(),
                    });
                }
                if let Some(earlier) = found_ids.find(&archived.ticklers, &tickler.id) {
                    archived.ticklers[earlier] = tickler;
                    has_replaced = true;
                } else if wanted(&tickler) {
                    found_ids.push(&mut archived.ticklers, tickler);
                }
            }
            Err(_) if line.trim_ascii().is_empty() || is_interrupted_append(line, live) => {}
            Err(problem) => archived.faults.push(Fault::UnusableArchiveLine {
                path: path.to_owned(),
                line: line_number,
                problem,
            }),
        }
        Ok(())
    })
    .map_err(FileError::io(Action::Read, path))?;
    if has_replaced {
        archived.ticklers.retain(&wanted);
    }
    Ok(archived)
}

/// Appends `batch` and syncs it. Its ticklers must still be among those that are `live`.
pub fn append(store: &Store, batch: &[&Tickler], live: &[Tickler]) -> Result<()> {
    let path = store.archive_path();
    append_lines(store, &path, batch, live).map_err(FileError::io(Action::Write, &path))?;
    Ok(disk::sync_entry(&path)?)
}

fn append_lines(
    store: &Store,
    path: &Path,
    batch: &[&Tickler],
    live: &[Tickler],
) -> io::Result<()> {
    let mut file = platform::private_file()
        .create(true)
        .truncate(false)
        .open(path)?;
    let mut end = file.metadata()?.len();
    if end == 0 {
        disk::copy_permissions(store.path(), &file)?;
    }
    let mut last_line = unfinished_line(&file, end)?;
    if !last_line.is_empty()
        && fields_of(&last_line).is_none()
        && is_interrupted_append(&last_line, live)
    {
        end -= last_line.len() as u64;
        last_line.clear();
        file.set_len(end)?;
    }
    file.seek(SeekFrom::Start(end))?;
    let written = buffered(&mut file, |out| {
        if !last_line.is_empty() {
            out.write_all(b"\n")?;
        }
        batch
            .iter()
            .try_for_each(|tickler| json_line(out, &Stored(tickler)))
    });
    let synced = written.and_then(|()| platform::sync_file(&file));
    if synced.is_err() {
        // On a full disk, the room is given back for the live file.
        let _ = file.set_len(end);
    }
    synced
}

/// Rewrites the archive without `ids`, if it holds any of them. Every other line is kept to the
/// byte.
pub fn remove(store: &Store, ids: &[&str]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let path = store.archive_path();
    let Some(file) = files::open_if_present(&path)? else {
        return Ok(());
    };
    let ids: HashSet<&str> = ids.iter().copied().collect();
    let is_removed = |line: &[u8]| id_of(line).is_some_and(|id| ids.contains(id.as_str()));
    let mut holds_any = false;
    for_each_line(&file, 0, |line| {
        holds_any |= is_removed(line);
        Ok(())
    })
    .map_err(FileError::io(Action::Read, &path))?;
    if !holds_any {
        return Ok(());
    }
    // The closure takes the file and closes it, since Windows cannot replace a file that is open.
    let draft = Draft::write(&path, Some(&path), move |out| {
        for_each_line(&file, 0, |line| {
            if is_removed(line) {
                Ok(())
            } else {
                out.write_all(line)
            }
        })
    })?;
    draft.publish()?;
    Ok(disk::sync_entry(&path)?)
}

/// Calls `visit` with each line from `offset` on, its line break included.
fn for_each_line(
    file: &File,
    offset: u64,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(1 << 16, file);
    reader.seek(SeekFrom::Start(offset))?;
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 {
        visit(&line)?;
        line.clear();
    }
    Ok(())
}

fn parse_line(line: &[u8], clock: &Clock) -> Result<Tickler, RecordError> {
    let text = files::decode(line).map_err(|_| RecordError::NotAnObject)?;
    lenient::parse_record(&text, clock)
}

fn fields_of(line: &[u8]) -> Option<JsonObject> {
    JsonObject::parse(&files::decode(line).ok()?)
}

fn id_of(line: &[u8]) -> Option<String> {
    // Our own lines start with the id, which spares parsing the rest.
    let leading = line
        .strip_prefix(b"{\"id\":\"")
        .and_then(|rest| rest.split(|&byte| byte == b'"').next());
    if let Some(id) = leading
        && !id.contains(&b'\\')
        && line.trim_ascii_end().ends_with(b"}")
    {
        return String::from_utf8(id.to_vec()).ok();
    }
    let fields = fields_of(line)?;
    let (_, id) = fields
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("id"))?;
    json::lossy_string(id)
}

/// Whether `fragment` is the start of a line that was being written for one of the `live` ticklers
/// when a crash came. Nothing is lost by ignoring such a line.
fn is_interrupted_append(fragment: &[u8], live: &[Tickler]) -> bool {
    !fragment.ends_with(b"\n")
        && live.iter().any(|tickler| {
            let opening = format!("{{\"id\":{}", serde_json::json!(tickler.id));
            fragment.starts_with(opening.as_bytes()) || opening.as_bytes().starts_with(fragment)
        })
}

/// Returns what follows the file's last line break, without reading the rest of the file.
fn unfinished_line(mut file: &File, end: u64) -> io::Result<Vec<u8>> {
    let mut window = 1;
    loop {
        let mut tail = vec![0; window.min(end) as usize];
        file.seek(SeekFrom::Start(end.saturating_sub(window)))?;
        file.read_exact(&mut tail)?;
        match tail.iter().rposition(|&byte| byte == b'\n') {
            Some(line_break) => return Ok(tail.split_off(line_break + 1)),
            None if window >= end => return Ok(tail),
            None => window *= 64,
        }
    }
}
