//! A shared list as sync sees it: files with names and versions.

use std::collections::{BTreeMap, HashMap};

use super::caldav::CaldavError;

pub type ListResult<T> = Result<T, CaldavError>;

pub enum WriteOutcome {
    /// It was done. This holds the file's new ETag, if the server gave one.
    Done(Option<String>),
    /// Someone else changed the file first.
    LostRace,
    /// This file was refused, though others may not be.
    Refused(CaldavError),
}

/// A list of files. It knows nothing of what they say.
pub trait List {
    /// Returns each file's ETag by its name, or `None` if there is no such list.
    fn versions(&self) -> ListResult<Option<BTreeMap<String, String>>>;
    fn create(&self) -> ListResult<()>;
    /// Returns the text of each of `names` that is still there. The text is empty for a file that
    /// cannot be read.
    fn fetch(&self, names: &[&str]) -> ListResult<HashMap<String, String>>;
    /// Replaces the file that has `etag`. With no `etag` the file must be new, and with no `text`
    /// it is deleted.
    fn write(&self, name: &str, text: Option<&str>, etag: Option<&str>)
    -> ListResult<WriteOutcome>;
}
