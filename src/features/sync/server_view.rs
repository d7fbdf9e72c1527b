//! What the files of the list say, as ticklers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::state::{ByUid, SeenFile, SyncState};
use crate::features::formats::SkipReason;
use crate::features::formats::ical::Task;
use crate::model::{Tickler, TicklerId};
use crate::time::Clock;
use crate::util::notice::Notice;

#[derive(Default)]
pub struct ServerView {
    pub ticklers: ByUid,
    /// The name of each UID's file.
    pub file_names: HashMap<String, String>,
    /// The UIDs whose files hold an outdated record of ours.
    pub needs_rewrite: BTreeSet<String>,
    /// The UIDs that cannot be read on one side, and so are left alone on both.
    pub unreadable: BTreeSet<String>,
    /// The ids of the ticklers that an app has finished since the last sync.
    pub finished_by_app: Vec<TicklerId>,
    /// The ids of those that an app has reopened.
    pub reopened_by_app: Vec<TicklerId>,
    /// The earlier versions that tasks have gone back to, without what an app has changed in them
    /// since.
    pub rolled_back: ByUid,
    /// Whether the server shows signs of having been restored from a backup.
    pub was_restored: bool,
    /// What the files that have changed say beyond what a tickler can hold.
    pub simplified: Vec<Notice>,
    /// How many files are left alone, by the reason.
    pub skipped: BTreeMap<SkipReason, usize>,
}

impl ServerView {
    /// Reads the files in `state`. A file is parsed only if it is among `earlier_texts`, which has
    /// those that changed, or if it could not be used last time.
    pub fn read(
        state: &mut SyncState,
        earlier_texts: &BTreeMap<String, String>,
        ours: &ByUid,
        clock: &Clock,
    ) -> Self {
        let mut view = Self::default();
        for (name, file) in &mut state.list.files {
            let earlier_text = earlier_texts.get(name);
            let agreed = file.uid.as_ref().and_then(|uid| state.agreed.get(uid));
            let tickler = match agreed {
                Some(agreed) if earlier_text.is_none() && file.flaw.is_none() => Ok(agreed.clone()),
                _ => view.parse_file(
                    file,
                    earlier_text,
                    |uid| state.agreed.get(uid).or(ours.get(uid)),
                    clock,
                ),
            };
            view.add(name, file, tickler);
        }
        // A machine that has agreed on nothing has nothing that a restore could take from it.
        view.was_restored &= !state.agreed.is_empty();
        view
    }

    /// Parses one file of the list. `known` looks up our record of a task by its UID.
    fn parse_file<'a>(
        &mut self,
        file: &mut SeenFile,
        earlier_text: Option<&String>,
        known: impl Fn(&str) -> Option<&'a Tickler>,
        clock: &Clock,
    ) -> Result<Tickler, SkipReason> {
        let task = Task::parse(&file.text, clock)?;
        if self.file_names.contains_key(&task.uid) {
            return Err(SkipReason::SecondFileOfTask);
        }
        let earlier = earlier_text.and_then(|text| Task::parse(text, clock).ok());
        let reading = task.read(known(&task.uid), earlier.as_ref(), clock);
        if reading.was_finished_by_app {
            self.finished_by_app.push(reading.tickler.id.clone());
        }
        if reading.was_reopened_by_app {
            self.reopened_by_app.push(reading.tickler.id.clone());
        }
        if let Some(earlier) = &earlier
            && let Some(version) = task.rolled_back_from(earlier, file.has_past_etag(), clock)
        {
            self.rolled_back.insert(
                task.uid.clone(),
                version.unwrap_or_else(|| reading.tickler.clone()),
            );
            self.was_restored = true;
        }
        // Another machine may have fixed all that would have shown the restore to this one.
        self.was_restored |= task.has_new_restore_mark(earlier.as_ref());
        self.simplified.extend(task.simplified.iter().cloned());
        file.uid = Some(task.uid);
        file.needs_rewrite = reading.needs_rewrite;
        Ok(reading.tickler)
    }

    fn add(&mut self, name: &str, file: &mut SeenFile, tickler: Result<Tickler, SkipReason>) {
        file.flaw = tickler.as_ref().err().map(SkipReason::to_string);
        match (tickler, file.uid.clone()) {
            (Ok(tickler), Some(uid)) => {
                if file.needs_rewrite {
                    self.needs_rewrite.insert(uid.clone());
                }
                self.file_names.insert(uid.clone(), name.to_owned());
                self.ticklers.insert(uid, tickler);
            }
            (Ok(_), None) => {}
            (Err(reason), uid) => {
                *self.skipped.entry(reason).or_default() += 1;
                self.unreadable
                    .extend(uid.filter(|uid| !self.file_names.contains_key(uid)));
            }
        }
    }
}
