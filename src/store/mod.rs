//! One JSON file, shared by many processes. Readers take no lock, since every version of the file
//! appears whole, by a rename. Writers go through a [`Transaction`].

mod archive;
mod disk;
mod document;
mod follower;
mod lookup;
pub mod node_database;
mod outline;
mod record;
mod send_log;
mod side_file;
mod tidy_record;
mod transaction;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::model::tickler::Tickler;
use crate::support::error::{Error, Result};
use crate::support::files::{self, Revision};
use crate::support::text::shell_word;
use crate::time::Clock;
pub use disk::Lock;
pub use document::Document;
use document::Refusal;
pub use follower::{Follower, TICK};
use lookup::Found;
pub use record::{NagRecord, RecurRecord};
pub use send_log::SendLog;
pub use side_file::SideFile;
pub use transaction::Transaction;

#[derive(Clone, Debug)]
pub struct Store {
    /// With symbolic links followed, so that every route to a store takes the same lock.
    path: PathBuf,
}

/// The store at one moment.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub document: Document,
    /// What is wrong with it, in words for the user.
    pub faults: Vec<String>,
    /// False for a missing or blank file, which must not displace a backup.
    has_content: bool,
}

impl Store {
    pub fn at(path: &Path) -> Result<Self> {
        let path = disk::resolve(path)?;
        // A device would read as an empty store, and the first write would rename a file over it.
        if fs::metadata(&path).is_ok_and(|found| !found.is_file()) {
            let mend = "a store is an ordinary file, such as ~/.tickler/ticklers.json; check TICKLER_PATH";
            return Err(Error::file(&path, format!("it is a folder, a device or a pipe, and {mend}")));
        }
        Ok(Self { path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn backup_path(&self) -> PathBuf {
        files::beside(&self.path, ".bak")
    }

    pub fn archive_path(&self) -> PathBuf {
        files::beside(&self.path, ".archive.jsonl")
    }

    /// Every pending tickler, and those finished lately.
    pub fn read(&self, clock: &Clock) -> Result<Snapshot> {
        self.load(self.open()?.as_ref(), clock)
    }

    /// Adds the archived ticklers that are `wanted`.
    pub fn read_with_history(&self, clock: &Clock, wanted: impl Fn(&Tickler) -> bool) -> Result<Snapshot> {
        let archive_path = self.archive_path();
        // A record that is reopened between the two opens would be in neither, so they must not
        // straddle a write.
        let (live, archive) = loop {
            let before = Revision::of(&self.path);
            let opened = (self.open()?, files::open_if_present(&archive_path)?);
            if Revision::of(&self.path) == before {
                break opened;
            }
        };
        let mut snapshot = self.load(live.as_ref(), clock)?;
        if let Some(archive) = archive {
            let mut history =
                archive::read(&archive, &archive_path, &snapshot.document.ticklers, clock, wanted)?;
            history.ticklers.append(&mut snapshot.document.ticklers);
            snapshot.document.ticklers = history.ticklers;
            snapshot.faults.extend(history.faults);
        }
        Ok(snapshot)
    }

    /// Only the tickler that `id`, or that start of an id, stands for.
    pub fn read_one(&self, clock: &Clock, id: &str) -> Result<Snapshot> {
        let mut snapshot = self.read(clock)?;
        let live = &snapshot.document;
        let found = lookup::find(live, id, |wanted| {
            // With no lock, it may have left the archive since the first read.
            let mut all = self.read_with_history(clock, wanted)?.document.ticklers;
            all.retain(|tickler| wanted(tickler) && !live.ticklers.iter().any(|seen| seen.id == tickler.id));
            Ok(all)
        })?;
        snapshot.document.ticklers = vec![found.usable()?];
        Ok(snapshot)
    }

    /// The `wanted` ticklers of the archive that `live` does not supersede.
    pub fn archived(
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
        let lock = self.lock()?;
        Ok(Transaction::new(self, clock, lock, self.read(clock)?))
    }

    pub fn begin_even_if_vanished<'a>(&'a self, clock: &'a Clock) -> Result<Transaction<'a>> {
        let lock = self.lock()?;
        Ok(Transaction::new(self, clock, lock, self.read_even_if_vanished(clock)?))
    }

    /// Takes a store that has vanished for an empty one.
    pub fn read_even_if_vanished(&self, clock: &Clock) -> Result<Snapshot> {
        self.load(files::open_if_present(&self.path)?.as_ref(), clock)
    }

    pub fn has_vanished(&self) -> bool {
        // In this order: the backup appears only after the store does.
        self.backup_path().exists() && !self.path.exists()
    }

    /// Whether a write would be allowed, found without making one.
    pub fn check_writable(&self) -> Result<()> {
        let Some(folder) = self.path.ancestors().skip(1).find(|folder| folder.exists()) else {
            return Ok(());
        };
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)
            .map_err(|errno| Error::io("write in", folder)(errno.into()))
    }

    /// The lock that keeps two `deliver` runs apart. `None` if another has it.
    pub fn try_delivery_lock(&self) -> Result<Option<Lock>> {
        Lock::try_take(&files::beside(&self.path, ".deliver.flock"), &self.path)
    }

    /// Not `<store>.lock`, which the Node program deletes.
    fn lock(&self) -> Result<Lock> {
        Lock::take(&files::beside(&self.path, ".flock"), &self.path)
    }

    fn open(&self) -> Result<Option<File>> {
        let file = files::open_if_present(&self.path)?;
        if file.is_none() && self.has_vanished() {
            let migrated = files::beside(&self.path, ".migrated");
            let cause = match migrated.exists() {
                true => format!(
                    " The Node program renames it to {}: stop that program, and import its database.",
                    migrated.display()
                ),
                false => String::new(),
            };
            let afresh =
                format!("To start afresh, run `rm {}`.", shell_word(&self.backup_path().to_string_lossy()));
            return Err(Error::file(
                &self.path,
                format!("the store has vanished.{cause} {} {afresh}", self.how_to_restore()),
            ));
        }
        Ok(file)
    }

    fn load(&self, file: Option<&File>, clock: &Clock) -> Result<Snapshot> {
        self.interpret(self.text_of(file)?.as_deref(), clock)
    }

    fn text_of(&self, file: Option<&File>) -> Result<Option<String>> {
        let read = |file| {
            files::decode(files::read_bounded(file, &self.path)?).map_err(|problem| self.damaged(&problem))
        };
        file.map(read).transpose()
    }

    fn interpret(&self, text: Option<&str>, clock: &Clock) -> Result<Snapshot> {
        let Some(text) = text else { return Ok(Snapshot::default()) };
        if text.trim().is_empty() {
            let emptied = self.backup_path().exists().then(|| {
                format!("{} is empty, but was not before. {}", self.path.display(), self.how_to_restore())
            });
            return Ok(Snapshot { faults: emptied.into_iter().collect(), ..Snapshot::default() });
        }
        let document = Document::parse(text, clock).map_err(|refusal| match refusal {
            Refusal::Damaged(problem) => self.damaged(&problem),
            Refusal::Newer(_) => Error::file(&self.path, refusal.to_string()),
        })?;
        let describe = |record: &record::Unusable| {
            let (path, name, problem) = (self.path.display(), record.name(), &record.problem);
            format!(
                "In {path}, {name} cannot be used: {problem}. It is kept as it is; mend it there, or delete it."
            )
        };
        Ok(Snapshot { faults: document.unusable.iter().map(describe).collect(), document, has_content: true })
    }

    fn damaged(&self, problem: &str) -> Error {
        let restore = if self.backup_path().exists() { self.how_to_restore() } else { String::new() };
        Error::file(
            &self.path,
            format!("{problem}. Nothing was changed; mend the file, or move it away. {restore}").trim_end(),
        )
    }

    fn how_to_restore(&self) -> String {
        let (backup, store) = (self.backup_path(), self.path.to_string_lossy());
        format!(
            "To restore the version before the last write, run `cp {} {}`.",
            shell_word(&backup.to_string_lossy()),
            shell_word(&store)
        )
    }
}
