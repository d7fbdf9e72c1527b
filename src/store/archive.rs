//! Finished ticklers, one to a line, where they cost a check nothing.
//!
//! A crash can leave an id both here and in the live file, where the live record wins, or twice here,
//! where the later line wins.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::disk::{self, Draft};
use super::record::{self, Record};
use super::tidy_record::TidyRecord;
use crate::model::tickler::Tickler;
use crate::support::error::{Error, Parsed, Result};
use crate::support::files;
use crate::support::json::{self, Fields};
use crate::time::Clock;

#[derive(Default)]
pub struct History {
    pub ticklers: Vec<Tickler>,
    pub faults: Vec<String>,
}

/// Calls `visit` with each line, its line break included.
fn each_line(file: &File, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, file), Vec::new());
    reader.rewind()?;
    while reader.read_until(b'\n', &mut line)? > 0 {
        visit(&line)?;
        line.clear();
    }
    Ok(())
}

fn fields_of(line: &[u8]) -> Parsed<Fields<'_>> {
    json::check_depth(line)?;
    let text = str::from_utf8(files::without_bom(line)).ok();
    text.and_then(|text| serde_json::from_str(text).ok())
        .ok_or_else(|| "it is not a JSON object in UTF-8".to_owned())
}

fn tickler_of(line: &[u8], clock: &Clock) -> Parsed<Tickler> {
    let tidy = serde_json::from_slice::<TidyRecord>(line).ok().and_then(|record| record.read(clock));
    tidy.map_or_else(|| record::read(fields_of(line)?, clock), Ok)
}

/// Whether `fragment` is the start of a line that a move was writing for one of the `live` records,
/// which therefore loses nothing by being ignored.
fn is_interrupted_move<'a>(fragment: &[u8], live: impl IntoIterator<Item = &'a Tickler>) -> bool {
    let mut openings = live.into_iter().map(|tickler| format!("{{\"id\":{}", serde_json::json!(tickler.id)));
    !fragment.ends_with(b"\n")
        && openings.any(|opening| opening.bytes().zip(fragment).all(|(ours, &its)| ours == its))
}

/// The archived ticklers that `live` does not supersede and that are `wanted`.
pub fn read(
    file: &File,
    path: &Path,
    live: &[Tickler],
    clock: &Clock,
    wanted: impl Fn(&Tickler) -> bool,
) -> Result<History> {
    let live_ids: HashSet<&str> = live.iter().map(|tickler| tickler.id.as_str()).collect();
    let (mut found, mut places) = (Vec::<Option<Tickler>>::new(), HashMap::<String, usize>::new());
    let (mut faults, mut number) = (Vec::new(), 0);
    let visit = |line: &[u8]| {
        number += 1;
        match tickler_of(line, clock) {
            Ok(tickler) if live_ids.contains(tickler.id.as_str()) => {}
            Ok(tickler) => {
                if tickler.is_pending() {
                    let place = format!("Line {number} of {}", path.display());
                    faults.push(format!(
                        "{place} is pending, but no check looks there. Snooze {} to bring it back.",
                        tickler.id
                    ));
                }
                if let Some(earlier) = places.remove(&tickler.id) {
                    found[earlier] = None;
                }
                if wanted(&tickler) {
                    places.insert(tickler.id.clone(), found.len());
                    found.push(Some(tickler));
                }
            }
            Err(_) if line.trim_ascii().is_empty() || is_interrupted_move(line, live) => {}
            Err(problem) => faults.push(format!(
                "Line {number} of {} cannot be used, and is kept as it is: {problem}.",
                path.display()
            )),
        }
        Ok(())
    };
    each_line(file, visit).map_err(Error::io("read", path))?;
    #[expect(clippy::filter_map_identity, reason = "unlike flatten, it reuses the allocation")]
    Ok(History { ticklers: found.into_iter().filter_map(|tickler| tickler).collect(), faults })
}

/// Adds `batch`, which is still in the live file, and syncs it.
pub fn append(path: &Path, store: &Path, batch: &[&Tickler], live: &[Tickler]) -> Result<()> {
    let write = || {
        let mut file = disk::private().create(true).truncate(false).open(path)?;
        let mut end = file.metadata()?.len();
        if end == 0 {
            disk::imitate(&file, store)?;
        }
        let mut tail = unfinished_line(&file, end)?;
        if !tail.is_empty() && fields_of(&tail).is_err() && is_interrupted_move(&tail, live) {
            end -= std::mem::take(&mut tail).len() as u64;
            file.set_len(end)?;
        }
        file.seek(SeekFrom::Start(end))?;
        let written = write_lines(&file, !tail.is_empty(), batch).and_then(|()| file.sync_all());
        // On a full disk, give the room back for the live file.
        written.inspect_err(|_| drop(file.set_len(end)))
    };
    write().map_err(Error::io("write", path))?;
    disk::sync_entry(path)
}

fn write_lines(file: &File, finish_last_line: bool, batch: &[&Tickler]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    if finish_last_line {
        out.write_all(b"\n")?;
    }
    for &tickler in batch {
        serde_json::to_writer(&mut out, &Record::from(tickler))?;
        out.write_all(b"\n")?;
    }
    out.flush()
}

/// What follows the last line break, found without reading the rest.
fn unfinished_line(file: &File, end: u64) -> io::Result<Vec<u8>> {
    let mut window = 1;
    loop {
        let mut tail = vec![0; window.min(end) as usize];
        file.read_exact_at(&mut tail, end.saturating_sub(window))?;
        match tail.iter().rposition(|&byte| byte == b'\n') {
            Some(line_break) => return Ok(tail.split_off(line_break + 1)),
            None if window >= end => return Ok(tail),
            None => window *= 64,
        }
    }
}

/// Rewrites the archive without `id`, if it holds that id. Every other line is kept to the byte.
pub fn purge(path: &Path, id: &str) -> Result<()> {
    let Some(file) = files::open_if_present(path)? else { return Ok(()) };
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_target = |line: &[u8]| {
        let may_be = !is_plain || str::from_utf8(line).is_ok_and(|line| line.contains(id));
        may_be
            && fields_of(line)
                .and_then(|mut fields| fields.text("id"))
                .is_ok_and(|its| its.as_deref() == Some(id))
    };
    let mut present = false;
    let look = |line: &[u8]| {
        present |= is_target(line);
        Ok(())
    };
    each_line(&file, look).map_err(Error::io("read", path))?;
    if !present {
        return Ok(());
    }
    let copy = |out: &mut dyn Write| {
        each_line(&file, |line| if is_target(line) { Ok(()) } else { out.write_all(line) })
    };
    Draft::write(path, path, copy)?.publish()?;
    disk::sync_entry(path)
}
