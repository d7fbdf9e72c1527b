//! The older finished ticklers, one to a line, where they cost a check nothing.
//!
//! A crash can leave an id both here and in the live file, where the live record wins. It can also
//! leave an id here twice, where the later line wins.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::disk::{self, TempFile};
use super::upgrade::Unlinked;
use super::{Packed, RecordError, Store, StoredAlone, upgrade};
use crate::model::{Tickler, TicklerId};
use crate::time::Clock;
use crate::util::error::Result;
use crate::util::files::{self, FileError, FileOperation};
use crate::util::json::{self, JsonObject};
use crate::util::platform;
use crate::util::stdio::{buffered, json_line};
use crate::util::warning::Warning;

/// An archive that is shorter than this has been emptied by somebody else. One whose last record
/// tickler removes is left with as many blank lines.
pub const MIN_BYTES: usize = 8;

pub struct Archived<T = Tickler> {
    /// What was kept of each tickler.
    pub ticklers: Vec<T>,
    pub unlinked: Unlinked,
    pub warnings: Vec<Warning>,
    /// The ids that the live file has too, and that are therefore not among `ticklers`.
    pub shadowed: Vec<TicklerId>,
}

/// The start of a line: how many bytes and how many lines come before it.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Position {
    pub offset: u64,
    pub line: usize,
}

#[derive(Clone, Copy)]
pub struct Line {
    offset: u64,
    length: usize,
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
        visit(end, parse_line(line, &mut Unlinked::default(), clock).ok());
        Ok(())
    })
}

/// Reads the archived ticklers from `start` on that are `wanted` and are not in `live`.
pub fn read(
    start: Position,
    file: &File,
    path: &Path,
    live: &[Tickler],
    clock: &Clock,
    wanted: impl Fn(&Tickler) -> bool,
) -> Result<Archived> {
    let mut archived = read_as(|tickler, _| tickler, start, file, path, live, clock, wanted)?;
    archived.unlinked.link(&mut archived.ticklers, live);
    Ok(archived)
}

/// Like [`read`], but keeps of each tickler only what `keep` makes of it.
pub fn read_as<T>(
    keep: impl Fn(Tickler, Line) -> T,
    start: Position,
    file: &File,
    path: &Path,
    live: &[Tickler],
    clock: &Clock,
    wanted: impl Fn(&Tickler) -> bool,
) -> Result<Archived<T>> {
    let live_ids = live
        .iter()
        .map(|tickler| &tickler.id)
        .collect::<HashSet<_>>();
    let mut positions = HashMap::new();
    let (mut kept, mut warnings, mut shadowed) = (Vec::new(), Vec::new(), Vec::new());
    let mut unlinked = Unlinked::default();
    let mut line_number = start.line;
    let mut offset = start.offset;
    for_each_line(file, start.offset, |line| {
        line_number += 1;
        let place = Line {
            offset,
            length: line.len(),
        };
        offset += line.len() as u64;
        match parse_line(line, &mut unlinked, clock) {
            Ok(tickler) if live_ids.contains(&tickler.id) => shadowed.push(tickler.id),
            Ok(tickler) => {
                if tickler.is_pending() {
                    warnings.push(Warning::new(format!(
            "Line {line} of {} is pending, but no check looks there. Snooze {} to bring it back.",
            path.display(),
            tickler.id.as_argument(), line = line_number)));
                }
                if let Some(&earlier) = positions.get(&tickler.id) {
                    kept[earlier] = wanted(&tickler).then(|| keep(tickler, place));
                } else if wanted(&tickler) {
                    positions.insert(tickler.id.clone(), kept.len());
                    kept.push(Some(keep(tickler, place)));
                }
            }
            Err(_) if line.trim_ascii().is_empty() || is_interrupted_append(line, live) => {}
            Err(error) => warnings.push(Warning::new(format!(
                "Line {line} of {} cannot be used, and is kept as it is: {error}.",
                path.display(),
                line = line_number
            ))),
        }
        Ok(())
    })
    .map_err(FileError::io(FileOperation::Read, path))?;
    drop(positions);
    let ticklers = kept.into_iter().flatten().collect();
    Ok(Archived {
        ticklers,
        unlinked,
        warnings,
        shadowed,
    })
}

/// Calls `visit` with each archived tickler whose id `is_wanted`. No other line is parsed. An id may
/// come twice, and may be in the live file too.
pub fn visit_by_id(
    file: &File,
    path: &Path,
    clock: &Clock,
    is_wanted: impl Fn(&str) -> bool,
    mut visit: impl FnMut(Tickler),
) -> Result<Unlinked> {
    let mut unlinked = Unlinked::default();
    for_each_line(file, 0, |line| {
        if id_of(line).is_some_and(|id| is_wanted(&id))
            && let Ok(tickler) = parse_line(line, &mut unlinked, clock)
        {
            visit(tickler);
        }
        Ok(())
    })
    .map_err(FileError::io(FileOperation::Read, path))?;
    Ok(unlinked)
}

/// Reads the archived ticklers whose ids are wanted and are not in `live`.
pub fn with_ids(
    file: &File,
    path: &Path,
    live: &[Tickler],
    clock: &Clock,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Tickler>> {
    let mut by_id = IndexMap::new();
    let unlinked = visit_by_id(file, path, clock, is_wanted, |tickler| {
        drop(by_id.insert(tickler.id.clone(), tickler))
    })?;
    let live_ids: HashSet<&TicklerId> = live.iter().map(|tickler| &tickler.id).collect();
    let mut ticklers: Vec<Tickler> = by_id
        .into_values()
        .filter(|tickler| !live_ids.contains(&tickler.id))
        .collect();
    unlinked.link(&mut ticklers, live);
    Ok(ticklers)
}

pub fn read_line(mut file: &File, line: Line, clock: &Clock) -> io::Result<Tickler> {
    let mut bytes = vec![0; line.length];
    file.seek(SeekFrom::Start(line.offset))?;
    file.read_exact(&mut bytes)?;
    parse_line(&bytes, &mut Unlinked::default(), clock)
        .map_err(|_| io::Error::other("it has been changed meanwhile"))
}

/// Appends `packed` and `batch`, and syncs them. The latter must still be among those that are `live`.
pub fn append(
    store: &Store,
    packed: &[Packed],
    batch: &[&Tickler],
    live: &[Tickler],
) -> Result<()> {
    let path = store.archive_path();
    append_lines(store, &path, packed, batch, live)
        .map_err(FileError::io(FileOperation::Write, &path))?;
    Ok(disk::sync_entry(&path)?)
}

fn append_lines(
    store: &Store,
    path: &Path,
    packed: &[Packed],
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
        packed
            .iter()
            .try_for_each(|packed| writeln!(out, "{}", packed.line()))?;
        batch
            .iter()
            .try_for_each(|tickler| json_line(out, &StoredAlone(tickler)))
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
pub fn remove(store: &Store, ids: &HashSet<Cow<str>>) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let path = store.archive_path();
    let Some(file) = files::open_if_present(&path)? else {
        return Ok(());
    };

    let is_removed = |line: &[u8]| id_of(line).is_some_and(|id| ids.contains(&*id));
    let mut holds_any = false;
    for_each_line(&file, 0, |line| {
        holds_any |= is_removed(line);
        Ok(())
    })
    .map_err(FileError::io(FileOperation::Read, &path))?;
    if !holds_any {
        return Ok(());
    }
    // The closure takes the file and closes it, since Windows cannot replace a file that is open.
    let temp_file = TempFile::write(&path, Some(&path), move |out| {
        let mut is_empty = true;
        for_each_line(&file, 0, |line| {
            if is_removed(line) {
                return Ok(());
            }
            is_empty = false;
            out.write_all(line)
        })?;
        out.write_all(if is_empty { &[b'\n'; MIN_BYTES] } else { &[] })
    })?;
    temp_file.publish()?;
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

fn parse_line(line: &[u8], unlinked: &mut Unlinked, clock: &Clock) -> Result<Tickler, RecordError> {
    let text = files::decode(line).map_err(|_| RecordError::NotAnObject)?;
    upgrade::read_record(&text, None, unlinked, clock)
}

fn fields_of(line: &[u8]) -> Option<JsonObject> {
    JsonObject::parse(&files::decode(line).ok()?)
}

pub(super) fn id_of(line: &[u8]) -> Option<Cow<'_, str>> {
    // Our own lines start with the id, which saves parsing the rest.
    let leading = line
        .strip_prefix(b"{\"id\":\"")
        .and_then(|rest| rest.split(|&byte| byte == b'"').next());
    if let Some(id) = leading
        && !id.contains(&b'\\')
        && line.trim_ascii_end().ends_with(b"}")
    {
        return str::from_utf8(id).ok().map(Cow::Borrowed);
    }
    let fields = fields_of(line)?;
    let (_, id) = fields
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("id"))?;
    json::lossy_string(id).map(Cow::Owned)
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
