//! The list as it was last seen, which is also what was last agreed. Losing it loses nothing.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::caldav::List;
use crate::formats::Tallies;
use crate::formats::ical::synced::Task;
use crate::model::tickler::Tickler;
use crate::ops::Context;
use crate::store::record::{self, Record};
use crate::support::digest::hash;
use crate::support::error::{Parsed, Result};
use crate::time::Clock;

#[derive(Default, Deserialize, Serialize)]
pub struct State {
    url: String,
    has_list: bool,
    /// By name.
    pub files: BTreeMap<String, File>,
    /// Writes that may or may not have arrived, by UID.
    #[serde(skip)]
    pub sent: BTreeMap<String, Tickler>,
    /// What each UID's file said when it was last settled.
    #[serde(skip)]
    pub agreed: BTreeMap<String, Tickler>,
    /// Finished ticklers that have left the list, and must not go back.
    pub retired: BTreeSet<String>,
    #[serde(skip)]
    saved: String,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct File {
    pub etag: String,
    pub text: String,
    /// Of the task in it. It stays when the file becomes unreadable, so that this is not taken for a deletion.
    pub uid: Option<String>,
    /// Why it is left alone.
    pub flaw: Option<String>,
    pub needs_rewrite: bool,
}

/// The records are read as the store's are, which takes a clock.
#[derive(Deserialize, Serialize)]
struct Stored<S, R> {
    list: S,
    sent: Vec<R>,
    agreed: Vec<R>,
}

impl State {
    pub fn load(context: &Context, url: &str) -> Self {
        context.clock.zones.lend_to_reader();
        let stored: Option<Stored<Self, Box<RawValue>>> = context.store.side_file(".sync.json").load();
        let Some(Stored { list, sent, agreed }) = stored.filter(|stored| stored.list.url == url) else {
            return Self { url: url.to_owned(), ..Self::default() };
        };
        let by_uid = |records: Vec<Box<RawValue>>| {
            let records = records.into_iter().filter_map(|raw| record::read(raw.get(), &context.clock).ok());
            records.map(|it| (it.task_uid().to_owned(), it)).collect()
        };
        let state = Self { sent: by_uid(sent), agreed: by_uid(agreed), ..list };
        Self { saved: state.digest(), ..state }
    }

    fn stored(&self) -> Stored<&Self, Record<'_>> {
        let [sent, agreed] = [&self.sent, &self.agreed].map(|records| records.values().map(Record).collect());
        Stored { list: self, sent, agreed }
    }

    fn digest(&self) -> String {
        hash(&serde_json::to_string(&self.stored()).unwrap_or_default())
    }

    pub fn save(&mut self, context: &Context) -> Result<()> {
        let digest = self.digest();
        if digest != self.saved {
            context.store.side_file(".sync.json").save(&self.stored())?;
            self.saved = digest;
        }
        Ok(())
    }

    /// Brings `files` up to date. Returns the earlier text of each that changed, which is empty for a new one.
    pub fn refresh(
        &mut self,
        context: &Context,
        list: &dyn List,
        dry_run: bool,
    ) -> Parsed<BTreeMap<String, String>> {
        let versions = match list.versions()? {
            Some(versions) => versions,
            None if self.has_list => {
                let state = context.store.side_file(".sync.json");
                return Err(format!(
                    "the list is gone from the server. To make it anew, remove {}",
                    state.path().display()
                ));
            }
            None if dry_run => BTreeMap::new(),
            // Another machine may be making it at this moment.
            None => {
                list.create().map(|()| BTreeMap::new()).or_else(|problem| list.versions()?.ok_or(problem))?
            }
        };
        self.has_list = true;
        let is_changed = |(name, etag): &(&String, &String)| {
            etag.is_empty() || self.files.get(*name).is_none_or(|file| file.etag != **etag)
        };
        let changed: Vec<&str> = versions.iter().filter(is_changed).map(|(name, _)| name.as_str()).collect();
        let mut texts = if changed.is_empty() { Default::default() } else { list.fetch(&changed)? };
        self.files.retain(|name, _| versions.contains_key(name));
        let mut before = BTreeMap::new();
        for name in changed {
            let Some(text) = texts.remove(name) else {
                self.files.remove(name);
                continue;
            };
            let file = self.files.entry(name.to_owned()).or_default();
            file.etag = if text.is_empty() { String::new() } else { versions[name].clone() };
            before.insert(name.to_owned(), std::mem::replace(&mut file.text, text));
        }
        Ok(before)
    }

    pub fn text_for(&self, name: &str, record: &Tickler, clock: &Clock) -> String {
        let present = self.files.get(name).and_then(|file| Task::parse(&file.text, clock).ok());
        Task::write(record, present.as_ref(), clock)
    }

    pub fn wrote(&mut self, name: String, content: Option<(Tickler, String)>, etag: Option<String>) {
        let Some((record, text)) = content else {
            let uid = self.files.remove(&name).and_then(|file| file.uid);
            uid.iter().for_each(|uid| _ = self.agreed.remove(uid));
            return;
        };
        let uid = record.task_uid().to_owned();
        self.sent.remove(&uid);
        self.retired.remove(&uid);
        self.agreed.insert(uid.clone(), record);
        self.files
            .insert(name, File { etag: etag.unwrap_or_default(), text, uid: Some(uid), ..File::default() });
    }

    pub fn left_alone(&self) -> Vec<String> {
        let mut tallies = Tallies::default();
        let flaws = self.files.values().filter_map(|file| file.flaw.as_deref());
        flaws.for_each(|flaw| tallies.leave_out(flaw.replace(crate::formats::UNDATED, "with no date")));
        tallies.notes().into_iter().map(|note| format!("{note} They stay on the server.")).collect()
    }
}
