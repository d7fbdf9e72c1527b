//! The side file that holds the list as it was last seen, which is also what was last agreed.
//! Losing it loses no tickler.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::error::SyncError;
use super::list::List;
use crate::features::formats::ical::task_uid;
use crate::model::Tickler;
use crate::store::{SideFile, Store, StoredAlone, upgrade};
use crate::time::Clock;
use crate::util::digest::hash;
use crate::util::error::Result;

const MAX_PAST_ETAGS: usize = 10;

/// Ticklers by the UIDs of their tasks.
pub type ByUid = BTreeMap<String, Tickler>;

/// What this machine knows of the list.
pub struct SyncState {
    pub list: SeenList,
    /// What each task said when the store last took it in.
    pub agreed: ByUid,
    /// The uploads that may or may not have arrived.
    pub sent: ByUid,
    file: SideFile,
    /// A hash of what the file holds, so that it is not written again unchanged.
    saved_hash: String,
}

/// The list as it was last seen.
#[derive(Default, Deserialize, Serialize)]
pub struct SeenList {
    url: String,
    /// Whether the list has existed. If it is then missing, it is not made again unasked.
    has_list: bool,
    /// The files by their names.
    pub files: BTreeMap<String, SeenFile>,
    /// The UIDs of finished ticklers that have left the list, and must not be uploaded again.
    pub retired: BTreeSet<String>,
    /// The UIDs of the ticklers that the guard has kept from being deleted here.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub held_back: BTreeSet<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct SeenFile {
    pub etag: String,
    pub text: String,
    /// The UID of the task in the file. It stays when the file becomes unreadable, so that this is
    /// not taken for a deletion.
    pub uid: Option<String>,
    /// Why the file is left alone, in words. Such a file is read again at every sync.
    pub flaw: Option<String>,
    /// Whether the record that is embedded in the task is gone or out of date.
    pub needs_rewrite: bool,
    /// The ETags that the file had before, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    past_etags: Vec<String>,
}

impl SeenFile {
    /// Whether the file has an ETag that it has had before.
    pub fn has_past_etag(&self) -> bool {
        self.past_etags.contains(&self.etag)
    }

    fn set_etag(&mut self, etag: String) {
        let old = std::mem::replace(&mut self.etag, etag);
        if !old.is_empty() {
            self.past_etags.push(old);
        }
        self.past_etags
            .drain(..self.past_etags.len().saturating_sub(MAX_PAST_ETAGS));
    }
}

/// The side file. Its records are read in a second step, which takes a clock.
#[derive(Default, Deserialize, Serialize)]
struct StateFile<L, R> {
    list: L,
    sent: Vec<R>,
    agreed: Vec<R>,
}

impl SyncState {
    /// Reads the state. If it is missing, damaged or about another list, it starts empty.
    pub fn load(store: &Store, url: &str, clock: &Clock) -> Self {
        let file = store.side_file(".sync.json");
        let stored = file
            .load::<StateFile<SeenList, Box<RawValue>>>()
            .filter(|stored| stored.list.url == url)
            .unwrap_or_default();
        let parse = |records: Vec<Box<RawValue>>| {
            by_uid(
                records
                    .iter()
                    .filter_map(|raw| upgrade::read_alone(raw.get(), clock).ok()),
            )
        };
        let mut state = Self {
            list: SeenList {
                url: url.to_owned(),
                ..stored.list
            },
            agreed: parse(stored.agreed),
            sent: parse(stored.sent),
            file,
            saved_hash: String::new(),
        };
        state.saved_hash = state.hash();
        state
    }

    /// Writes the state, if it has changed.
    pub fn save(&mut self) -> Result<()> {
        let hash = self.hash();
        if hash != self.saved_hash {
            self.file.save(&self.as_file())?;
            self.saved_hash = hash;
        }
        Ok(())
    }

    /// Brings the files up to date with the server. Returns the earlier text of each file that has
    /// changed, which is empty for a new one.
    pub fn refresh(
        &mut self,
        list: &dyn List,
        may_create: bool,
    ) -> Result<BTreeMap<String, String>> {
        let versions = self.versions(list, may_create)?;
        self.list.has_list = true;
        let files = &mut self.list.files;
        let changed: Vec<&str> = versions
            .iter()
            .filter(|&(name, etag)| {
                etag.is_empty() || files.get(name).is_none_or(|file| file.etag != *etag)
            })
            .map(|(name, _)| name.as_str())
            .collect();
        let mut texts = list.fetch(&changed)?;
        files.retain(|name, _| versions.contains_key(name));
        let mut earlier_texts = BTreeMap::new();
        for name in changed {
            let Some(text) = texts.remove(name) else {
                files.remove(name);
                continue;
            };
            let file = files.entry(name.to_owned()).or_default();
            // A file that could not be read keeps no ETag, so that it is fetched again.
            let etag = if text.is_empty() { "" } else { &versions[name] };
            file.set_etag(etag.to_owned());
            earlier_texts.insert(name.to_owned(), std::mem::replace(&mut file.text, text));
        }
        Ok(earlier_texts)
    }

    pub fn record_upload(
        &mut self,
        name: String,
        tickler: Tickler,
        text: String,
        etag: Option<String>,
    ) {
        let uid = task_uid(&tickler).to_owned();
        self.sent.remove(&uid);
        self.list.retired.remove(&uid);
        self.agreed.insert(uid.clone(), tickler);
        let file = self.list.files.entry(name).or_default();
        file.set_etag(etag.unwrap_or_default());
        file.text = text;
        file.uid = Some(uid);
        file.flaw = None;
        file.needs_rewrite = false;
    }

    /// Returns the file of the latest occurrence before `tickler` in its series.
    pub fn file_before(&self, tickler: &Tickler) -> Option<&SeenFile> {
        let series = tickler.series_id()?;
        let (uid, _) = self
            .agreed
            .iter()
            .filter(|(_, other)| other.series_id() == Some(series) && other.id != tickler.id)
            .max_by_key(|(_, other)| other.slot_time())?;
        self.list
            .files
            .values()
            .find(|file| file.uid.as_ref() == Some(uid))
    }

    pub fn record_deletion(&mut self, name: &str) {
        if let Some(uid) = self.list.files.remove(name).and_then(|file| file.uid) {
            self.agreed.remove(&uid);
        }
    }

    fn versions(&self, list: &dyn List, may_create: bool) -> Result<BTreeMap<String, String>> {
        if let Some(versions) = list.versions()? {
            return Ok(versions);
        }
        if self.list.has_list {
            return Err(SyncError::ListGone {
                state: self.file.path().to_owned(),
            }
            .into());
        }
        if may_create && let Err(error) = list.create() {
            // Another machine may have made the list at the same moment.
            return Ok(list.versions()?.ok_or(error)?);
        }
        Ok(BTreeMap::new())
    }

    fn as_file(&self) -> StateFile<&SeenList, StoredAlone<'_>> {
        StateFile {
            list: &self.list,
            sent: self.sent.values().map(StoredAlone).collect(),
            agreed: self.agreed.values().map(StoredAlone).collect(),
        }
    }

    fn hash(&self) -> String {
        hash(&serde_json::to_string(&self.as_file()).unwrap_or_default())
    }
}

/// Indexes ticklers by their tasks. A series that an app made is one task, which stands for its
/// pending occurrence, or else for its last.
pub fn by_uid(ticklers: impl IntoIterator<Item = Tickler>) -> ByUid {
    let rank = |tickler: &Tickler| (tickler.is_pending(), tickler.slot_time());
    let mut by_uid = ByUid::new();
    for tickler in ticklers {
        let uid = task_uid(&tickler);
        if by_uid
            .get(uid)
            .is_none_or(|other| rank(other) < rank(&tickler))
        {
            by_uid.insert(uid.to_owned(), tickler);
        }
    }
    by_uid
}
