//! Finished ticklers, one to a line, where they cost a check nothing.
//!
//! A crash can leave an id both here and in the live file, where the live record wins, or twice here,
//! where the later line wins.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::Store;
use super::disk::{self, Draft};
use super::places::Places;
use super::record::{self, Record};
use crate::model::tickler::Tickler;
use crate::platform;
use crate::support::error::{Error, Parsed, Result};
use crate::support::files;
use crate::support::json::{self, Members};
use crate::support::stdio::{Sink, buffered, json_line};
use crate::time::Clock;

#[derive(Default)]
pub struct History {
    pub ticklers: Vec<Tickler>,
    pub faults: Vec<String>,
    /// The ids that the live file has too.
    pub shadowed: Vec<String>,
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

fn text_of(line: &[u8]) -> Parsed<&str> {
    str::from_utf8(files::without_bom(line)).map_err(|_| "it is not a JSON object in UTF-8".to_owned())
}

fn id_of(line: &[u8]) -> Option<String> {
    // Ours start with the id, which spares parsing the rest.
    let plain = line.strip_prefix(b"{\"id\":\"").and_then(|rest| rest.split(|&byte| byte == b'"').next());
    if let Some(id) = plain.filter(|id| !id.contains(&b'\\') && line.trim_ascii_end().ends_with(b"}")) {
        return String::from_utf8(id.to_vec()).ok();
    }
    let members = Members::parse(text_of(line).ok()?).ok()?;
    members.iter().find(|(name, _)| name.eq_ignore_ascii_case("id")).and_then(|(_, id)| json::text(id).ok())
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
    let live_places = Places::of(live);
    let (mut found, mut places) = (Vec::new(), Places::default());
    let (mut faults, mut shadowed, mut number) = (Vec::new(), Vec::new(), 0);
    clock.zones.lend_to_reader();
    let visit = |line: &[u8]| {
        number += 1;
        match text_of(line).and_then(|text| record::read(text, clock)) {
            Ok(tickler) if live_places.find(live, &tickler.id).is_some() => shadowed.push(tickler.id),
            Ok(tickler) => {
                if tickler.is_pending() {
                    let place = format!("Line {number} of {}", path.display());
                    faults.push(format!(
                        "{place} is pending, but no check looks there. Snooze {} to bring it back.",
                        tickler.id
                    ));
                }
                if let Some(earlier) = places.find(&found, &tickler.id) {
                    found[earlier] = tickler;
                } else if wanted(&tickler) {
                    found.push(tickler);
                    places.add(&found, found.len() - 1);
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
    // A later line may have replaced one that was wanted.
    found.retain(&wanted);
    Ok(History { ticklers: found, faults, shadowed })
}

/// Adds `batch`, which is still in the live file, and syncs it.
pub fn append(store: &Store, batch: &[&Tickler], live: &[Tickler]) -> Result<()> {
    let path = &store.archive_path();
    let write = || {
        let mut file = platform::private_file().create(true).truncate(false).open(path)?;
        let mut end = file.metadata()?.len();
        if end == 0 {
            disk::imitate(&file, store.path())?;
        }
        let mut tail = unfinished_line(&file, end)?;
        if !tail.is_empty()
            && text_of(&tail).and_then(Members::parse).is_err()
            && is_interrupted_move(&tail, live)
        {
            end -= std::mem::take(&mut tail).len() as u64;
            file.set_len(end)?;
        }
        file.seek(SeekFrom::Start(end))?;
        let written = write_lines(&file, !tail.is_empty(), batch).and_then(|()| platform::sync_file(&file));
        // On a full disk, give the room back for the live file.
        written.inspect_err(|_| drop(file.set_len(end)))
    };
    write().map_err(Error::io("write", path))?;
    disk::sync_entry(path)
}

fn write_lines(mut file: &File, finish_last_line: bool, batch: &[&Tickler]) -> io::Result<()> {
    buffered(&mut file, |out| {
        out.write_all(if finish_last_line { b"\n" } else { b"" })?;
        batch.iter().try_for_each(|&tickler| json_line(out, &Record(tickler)))
    })
}

/// What follows the last line break, found without reading the rest.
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

/// Rewrites the archive without `ids`, if it holds any of them. Every other line is kept to the byte.
pub fn purge(store: &Store, ids: &[&str]) -> Result<()> {
    let path = &store.archive_path();
    let file = if ids.is_empty() { None } else { files::open_if_present(path)? };
    let Some(file) = file else { return Ok(()) };
    let ids: HashSet<&str> = ids.iter().copied().collect();
    let is_target = |line: &[u8]| id_of(line).is_some_and(|id| ids.contains(id.as_str()));
    let mut present = false;
    let look = |line: &[u8]| {
        present |= is_target(line);
        Ok(())
    };
    each_line(&file, look).map_err(Error::io("read", path))?;
    if !present {
        return Ok(());
    }
    let copy = move |out: &mut Sink| {
        each_line(&file, |line| if is_target(line) { Ok(()) } else { out.write_all(line) })
    };
    Draft::write(path, path, copy)?.publish()?;
    disk::sync_entry(path)
}
