//! One JSON file, shared by many processes. Readers take no lock, since every version of the file
//! appears whole, by a rename. Writers go through a [`Transaction`].

mod absence;
mod archive;
mod archive_index;
pub mod change_log;
mod deletions;
pub mod disk;
mod document;
pub mod fingerprint;
mod follower;
mod lock;
mod lookup;
mod outline;
mod places;
pub mod record;
mod side_file;
mod transaction;
mod writing;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::model::passage::{self, Effects};
use crate::model::tickler::Tickler;
use crate::platform;
use crate::support::error::{Error, Result};
use crate::support::files::{self, Revision};
use crate::support::text::shell_path;
use crate::time::Clock;
pub use deletions::Deletions;
pub use document::Document;
use document::Refusal;
pub use fingerprint::Fingerprint;
pub use follower::{Follower, TICK};
pub use lock::Lock;
pub use lookup::{Found, Target, has_words};
pub use side_file::SideFile;
pub use transaction::{Committed, Transaction};

#[derive(Clone, Debug)]
pub struct Store {
    /// With symbolic links followed, so that every route to a store takes the same lock.
    path: PathBuf,
    /// As the user gave it.
    named: PathBuf,
}

/// The store at one moment.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub document: Document,
    /// What is wrong with it, in words for the user.
    pub faults: Vec<String>,
    pub passage: Effects,
    has_rival: bool,
    /// False for a missing or blank file, which must not displace a backup.
    has_content: bool,
    /// Of the file that a transaction began with.
    revision: Option<Revision>,
}

impl Snapshot {
    /// Whether "nothing is due" could be untrue.
    pub fn may_hide_a_reminder(&self) -> bool {
        self.has_rival || self.document.unusable.iter().any(record::Unusable::may_be_pending)
    }
}

impl Store {
    pub fn at(path: &Path) -> Result<Self> {
        let named = std::path::absolute(path).map_err(Error::io("find", path))?;
        let path = disk::resolve(&named)?;
        // A device would read as an empty store, and the first write would rename a file over it.
        if fs::metadata(&path).is_ok_and(|found| !found.is_file()) {
            let mend = "a store is an ordinary file, such as ~/.tickler/ticklers.json; check TICKLER_PATH";
            return Err(Error::file(&path, format!("it is a folder, a device or a pipe, and {mend}")));
        }
        Ok(Self { path, named })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_folder(&self) -> bool {
        self.path.parent().is_some_and(Path::exists)
    }

    pub fn backup_path(&self) -> PathBuf {
        files::beside(&self.path, ".bak")
    }

    pub fn archive_path(&self) -> PathBuf {
        files::beside(&self.path, ".archive.jsonl")
    }

    /// Every pending tickler, and those finished lately.
    pub fn read(&self, clock: &Clock) -> Result<Snapshot> {
        self.load(files::open_if_present(&self.path)?.as_ref(), clock)
    }

    /// The live file and the archive of one moment. A record that is reopened between two opens would
    /// be in neither, so they must not straddle a write.
    fn read_with_archive(&self, clock: &Clock) -> Result<(Snapshot, Option<File>)> {
        loop {
            let before = Revision::of(&self.path);
            let (live, archive) =
                (files::open_if_present(&self.path)?, files::open_if_present(&self.archive_path())?);
            if Revision::of(&self.path) == before {
                return Ok((self.load(live.as_ref(), clock)?, archive));
            }
        }
    }

    /// Adds the archived ticklers that are `wanted`.
    pub fn read_with_history(&self, clock: &Clock, wanted: impl Fn(&Tickler) -> bool) -> Result<Snapshot> {
        let (mut snapshot, archive) = self.read_with_archive(clock)?;
        if let Some(archive) = archive {
            let mut history =
                archive::read(&archive, &self.archive_path(), &snapshot.document.ticklers, clock, wanted)?;
            history.ticklers.append(&mut snapshot.document.ticklers);
            snapshot.document.ticklers = history.ticklers;
            snapshot.faults.extend(history.faults);
        }
        Ok(snapshot)
    }

    /// The live file, and how many more ticklers the archive holds, if that is known without reading it.
    pub fn read_and_count_history(&self, clock: &Clock) -> Result<(Snapshot, Option<usize>)> {
        let (snapshot, archive) = self.read_with_archive(clock)?;
        let count = archive.map_or(Some(0), |archive| {
            archive_index::count(self, &archive, &snapshot.document.ticklers, clock)
        });
        Ok((snapshot, count))
    }

    /// Only the tickler that `target` stands for.
    pub fn read_one(&self, clock: &Clock, target: Target) -> Result<Snapshot> {
        let mut snapshot = self.read(clock)?;
        let live = &snapshot.document;
        let found = lookup::find(live, target, |wanted| {
            // With no lock, it may have left the archive since the first read.
            let mut all = self.read_with_history(clock, wanted)?.document.ticklers;
            all.retain(|tickler| wanted(tickler) && !live.ticklers.iter().any(|seen| seen.id == tickler.id));
            Ok(all)
        })?;
        snapshot.document.ticklers = vec![found.usable()?];
        Ok(snapshot)
    }

    /// The `wanted` ticklers of the archive that `live` does not supersede.
    fn archived(
        &self,
        live: &Document,
        clock: &Clock,
        wanted: impl Fn(&Tickler) -> bool,
    ) -> Result<Vec<Tickler>> {
        let path = self.archive_path();
        let Some(file) = files::open_if_present(&path)? else { return Ok(Vec::new()) };
        Ok(archive::read(&file, &path, &live.ticklers, clock, wanted)?.ticklers)
    }

    /// Locks and reads the store. Nothing is written until the transaction is committed.
    pub fn begin<'a>(&'a self, clock: &'a Clock) -> Result<Transaction<'a>> {
        self.begin_with(clock, true, true)
    }

    /// Takes a store that has vanished for an empty one.
    pub fn begin_even_if_vanished<'a>(&'a self, clock: &'a Clock) -> Result<Transaction<'a>> {
        self.begin_with(clock, true, false)
    }

    /// For a dry run: it takes no lock and makes no file, and must not be committed.
    pub fn rehearse<'a>(&'a self, clock: &'a Clock) -> Result<Transaction<'a>> {
        self.begin_with(clock, false, false)
    }

    fn begin_with<'a>(
        &'a self,
        clock: &'a Clock,
        is_locked: bool,
        must_exist: bool,
    ) -> Result<Transaction<'a>> {
        if !self.path.exists() {
            self.ensure_not_away(true)?;
        }
        // Not `<store>.lock`, which the Node program deletes.
        let lock = is_locked
            .then(|| Lock::take_with_folder(&files::beside(&self.path, ".flock"), &self.path))
            .transpose()?;
        let revision = Revision::of(&self.path);
        let text = self.text_of(files::open_if_present(&self.path)?.as_ref())?;
        if text.is_none() && must_exist {
            self.ensure_not_vanished(clock)?;
        }
        Ok(Transaction::new(
            self,
            clock,
            lock,
            Snapshot { revision, ..self.interpret(text.as_deref(), clock)? },
        ))
    }

    /// Whether a write would be allowed, found without making one.
    pub fn check_writable(&self) -> Result<()> {
        let folder = self.path.ancestors().skip(1).find(|folder| folder.exists());
        folder
            .map_or(Ok(()), |folder| platform::check_writable(folder).map_err(Error::io("write in", folder)))
    }

    fn load(&self, file: Option<&File>, clock: &Clock) -> Result<Snapshot> {
        self.interpret(self.text_to_read(file, clock)?.as_deref(), clock)
    }

    fn text_to_read(&self, file: Option<&File>, clock: &Clock) -> Result<Option<String>> {
        let text = self.text_of(file)?;
        if text.is_none() {
            self.ensure_not_vanished(clock)?;
            self.ensure_not_away(false)?;
        }
        Ok(text)
    }

    /// `None` for a blank file too.
    fn text_of(&self, file: Option<&File>) -> Result<Option<String>> {
        let read = |file| {
            files::decode(files::read_bounded(file, &self.path)?).map_err(|problem| self.damaged(&problem))
        };
        Ok(file.map(read).transpose()?.filter(|text| !text.trim().is_empty()))
    }

    fn interpret(&self, text: Option<&str>, clock: &Clock) -> Result<Snapshot> {
        let parsed = text.map(|text| Document::parse(text, clock)).transpose();
        let document = parsed.map_err(|refusal| match refusal {
            Refusal::Damaged(problem) => self.damaged(&problem),
            Refusal::Newer(_) => Error::file(&self.path, refusal.to_string()),
        })?;
        let (has_content, mut document) = (document.is_some(), document.unwrap_or_default());
        let mut faults =
            document.describe_unusable(&self.path, "It is kept as it is; mend it there, or delete it.");
        let is_unmerged =
            |copy: &PathBuf| Fingerprint::of(copy).is_some_and(|state| !state.is_recorded_in(&document));
        let rivals: Vec<PathBuf> = self.conflict_copies().into_iter().filter(is_unmerged).collect();
        faults.extend(rivals.iter().map(|copy| {
            format!("A conflict copy of the store may hold reminders that are not here. Run `tickler import {} --merge`.", shell_path(copy))
        }));
        let passage = passage::apply(&mut document.ticklers, clock);
        Ok(Snapshot { document, faults, passage, has_rival: !rivals.is_empty(), has_content, revision: None })
    }

    fn damaged(&self, problem: &str) -> Error {
        let restore = if self.backup_path().exists() { self.how_to_restore() } else { String::new() };
        Error::file(
            &self.path,
            format!("{problem}. Nothing was changed; mend the file, or move it away. {restore}").trim_end(),
        )
    }
}
