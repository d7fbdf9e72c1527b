//! Which of tickler's processes are there for a store. `setup --remove` ends them, and a reply
//! says when there is none that could ring.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Lock, SideFile, Store, TICK};
use crate::util::digest::random_hex;
use crate::util::error::{Error, ErrorKind, Result};

/// How long dismissed processes get to end.
const DISMISSAL_TIMEOUT: Duration = Duration::from_secs(5);

/// This is longer than any useful interval between two passes from cron.
const MAX_PASS_INTERVAL: SignedDuration = SignedDuration::from_mins(20);

/// Passes that are closer than this count as one.
const MIN_PASS_INTERVAL: SignedDuration = SignedDuration::from_secs(50);

/// Why a process stays.
#[derive(Clone, Copy)]
pub enum Role {
    /// It is `deliver --watch`.
    Delivery,
    /// It waits to wake a conversation.
    Conversation,
    /// It waits for a press on a desktop notification.
    Notification,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Delivery => "delivery",
            Self::Conversation => "conversation",
            Self::Notification => "notification",
        }
    }
}

/// A locked file that tells others of this process. Unlike a process id, a lock cannot come to
/// stand for another process.
pub struct Presence {
    file: SideFile,
    dismissal: SideFile,
    lock: Option<Lock>,
}

impl Presence {
    /// Announces this process. If that fails, it works all the same, but cannot be seen or dismissed.
    pub fn announce(store: &Store, role: Role) -> Self {
        let name = format!("{}-{}", role.name(), random_hex());
        let file = file(store, &name);
        file.expire_siblings(DISMISSAL_TIMEOUT * 2);
        Self {
            lock: file.lock(TICK).ok().flatten(),
            file,
            dismissal: dismissal(store, &name),
        }
    }

    /// Whether this process has been asked to end.
    pub fn is_dismissed(&self) -> bool {
        self.dismissal.path().exists()
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.lock = None;
        self.file.remove();
        self.dismissal.remove();
    }
}

/// Whether a process with this role is running.
pub fn exists(store: &Store, role: Role) -> bool {
    !living(store, Some(role)).is_empty()
}

/// Whether `deliver` is running, or has run recently.
pub fn has_delivery(store: &Store, now: Timestamp) -> bool {
    Passes::load(store).are_recent(now) || exists(store, Role::Delivery)
}

/// Asks the processes with `role`, or all, to end, and waits for that. Returns how many there were.
pub fn dismiss(store: &Store, role: Option<Role>) -> Result<usize> {
    let names = living(store, role);
    for name in &names {
        dismissal(store, name).touch()?;
    }
    let started = Instant::now();
    while names
        .iter()
        .any(|name| Lock::is_held(file(store, name).path()))
    {
        if started.elapsed() > DISMISSAL_TIMEOUT {
            return Err(Error::new(ErrorKind::Outside, StillRunning));
        }
        std::thread::sleep(TICK / 10);
    }
    Ok(names.len())
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a tickler process was asked to end, and is still running\nhint: it ends once its current request does"
)]
struct StillRunning;

fn living(store: &Store, role: Option<Role>) -> Vec<String> {
    let held = file(store, "any")
        .siblings()
        .filter(|file| Lock::is_held(file.path()))
        .collect::<Vec<_>>();
    let names = held
        .iter()
        .filter_map(|file| file.path().file_stem()?.to_str());
    names
        .filter(|name| role.is_none_or(|role| name.starts_with(role.name())))
        .map(str::to_owned)
        .collect()
}

fn file(store: &Store, name: &str) -> SideFile {
    store.side_file(&format!(".processes/{name}.flock"))
}

fn dismissal(store: &Store, name: &str) -> SideFile {
    store.side_file(&format!(".processes/{name}.dismissed"))
}

/// The times of the last two passes of `deliver`.
#[derive(Default, Deserialize, Serialize)]
pub struct Passes {
    last: Option<Timestamp>,
    before_last: Option<Timestamp>,
}

impl Passes {
    pub fn load(store: &Store) -> Self {
        store.side_file(".passes.json").load().unwrap_or_default()
    }

    /// Records a pass. A failure only costs a needless notice.
    pub fn record(store: &Store, now: Timestamp) {
        let Self { last, .. } = Self::load(store);
        if last.is_none_or(|last| now.duration_since(last).abs() >= MIN_PASS_INTERVAL) {
            let _ = store.side_file(".passes.json").overwrite(&Self {
                last: Some(now),
                before_last: last,
            });
        }
    }

    /// Whether there has been a pass recently.
    fn are_recent(&self, now: Timestamp) -> bool {
        self.last
            .is_some_and(|last| now.duration_since(last).abs() < MAX_PASS_INTERVAL)
    }

    /// Whether another pass can be expected, as from cron. One that was started by hand is no sign of that.
    pub fn are_regular(&self, now: Timestamp) -> bool {
        self.are_recent(now)
            && self
                .last
                .zip(self.before_last)
                .is_some_and(|(last, before)| last.duration_since(before).abs() < MAX_PASS_INTERVAL)
    }
}
