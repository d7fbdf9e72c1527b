//! A store in a directory of its own, and random things for a person to do to it.

use std::borrow::Cow;

use jiff::SignedDuration;
use proptest::prelude::*;

use super::{NOW, at, clock};
use crate::commands;
use crate::commands::{
    Complete, Context, Create, Delay, Delete, Selection, Snooze, SnoozeOptions, Targets,
};
use crate::config::Settings;
use crate::features::formats;
use crate::features::formats::Import;
use crate::frontends::arguments::{DetailArgs, EditArgs};
use crate::frontends::registry::FEATURES;
use crate::model::{Outcome, Tickler, Via};
use crate::render::Reply;
use crate::util::error::Result;

/// How many of the newest ticklers an action picks from. They are the likeliest to be pending.
const CANDIDATES: usize = 6;

/// One user's computer.
pub struct Machine {
    pub context: Context,
    _dir: tempfile::TempDir,
}

/// Something that a person does. Each `usize` picks one of the machine's ticklers.
#[derive(Clone, Copy, Debug)]
pub enum UserAction {
    Create { is_daily: bool, key: Option<u8> },
    Rename(usize, u8),
    SetKey(usize, u8),
    Note(usize),
    Complete(usize),
    Snooze(usize),
    Delete(usize),
    Undo,
}

pub fn any_action() -> impl Strategy<Value = UserAction> {
    let index = || 0..60_usize;
    let create = (any::<bool>(), prop::option::of(0..2_u8));
    prop_oneof![
        3 => create.prop_map(|(is_daily, key)| UserAction::Create { is_daily, key }),
        2 => (index(), 0..9_u8).prop_map(|(index, title)| UserAction::Rename(index, title)),
        1 => (index(), 0..2_u8).prop_map(|(index, key)| UserAction::SetKey(index, key)),
        1 => index().prop_map(UserAction::Note),
        4 => index().prop_map(UserAction::Complete),
        2 => index().prop_map(UserAction::Snooze),
        1 => index().prop_map(UserAction::Delete),
        1 => Just(UserAction::Undo),
    ]
}

fn targets(id: &str) -> Targets {
    Targets::new(vec![id.to_owned()]).unwrap()
}

impl Machine {
    /// Creates a machine with no store and no config, in UTC.
    pub fn new() -> Self {
        Self::with("UTC", "")
    }

    /// Creates a machine in `zone`, with this text as its config.
    pub fn with(zone: &str, config: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let settings = Settings {
            store: dir.path().join("ticklers.json"),
            clock: clock(NOW, zone),
            config: super::config(config).into(),
            environment: Default::default(),
        };
        Self {
            context: Context::new(settings, FEATURES, Via::Cli).unwrap(),
            _dir: dir,
        }
    }

    /// Sets the clock to so many minutes after [`NOW`].
    pub fn set_minute(&mut self, minute: i64) {
        self.context.clock.now = at(NOW) + SignedDuration::from_mins(minute);
    }

    /// Returns every tickler, the archive included.
    pub fn all(&self) -> Vec<Tickler> {
        let export = formats::export(&self.context, formats::ExportFormat::Json).unwrap();
        export.ticklers.iter().map(Cow::into_owned).collect()
    }

    /// Returns what the `wanted` ticklers say, in an order that is the same on every machine.
    pub fn contents(&self, wanted: fn(&Tickler) -> bool) -> Vec<Tickler> {
        let mut contents: Vec<Tickler> = self
            .all()
            .iter()
            .filter(|tickler| wanted(tickler))
            .map(Tickler::without_metadata)
            .collect();
        contents.sort_by(|a, b| a.id.cmp(&b.id));
        contents
    }

    pub fn import(&self, content: Vec<u8>, merge: bool) {
        let request = Import {
            path: "-".into(),
            merge,
            ..Import::default()
        };
        formats::import(&self.context, &request, content).unwrap();
    }

    pub fn export(&self) -> Vec<u8> {
        let export = formats::export(&self.context, formats::ExportFormat::Json).unwrap();
        let mut content = Vec::new();
        export
            .document
            .write_with(export.ticklers.iter(), &mut content)
            .unwrap();
        content
    }

    pub fn create(&self, details: &DetailArgs) -> Result<Box<Reply>> {
        let changes = details.parse_for_create(&self.context)?;
        commands::create(&self.context, &Create::new(changes, &self.context)?).map(Reply::boxed)
    }

    pub fn complete(&self, id: &str) -> Result<Box<Reply>> {
        commands::complete(
            &self.context,
            &Complete {
                targets: targets(id),
                outcome: Outcome::Done,
                at: None,
                note: None,
            },
        )
        .map(Reply::boxed)
    }

    pub fn snooze(&self, id: &str, delay: &str) -> Result<Box<Reply>> {
        let options = SnoozeOptions {
            delay: Delay::parse(delay, &self.context.clock)?,
            zone: None,
            said_at: None,
            note: None,
        };
        let selection = Selection::Named(targets(id));
        commands::snooze(&self.context, &Snooze { selection, options }).map(Reply::boxed)
    }

    pub fn delete(&self, id: &str) -> Result<Box<Reply>> {
        commands::delete(
            &self.context,
            &Delete {
                targets: targets(id),
                is_forever: false,
            },
        )
        .map(Reply::boxed)
    }

    /// Does `action`, and returns whether it was accepted and changed anything.
    pub fn perform(&self, action: UserAction) -> bool {
        let mut details = DetailArgs::default();
        let reply = match action {
            UserAction::Create { is_daily, key } => {
                details.title = Some(self.context.clock.now.to_string());
                details.due = Some("2h".to_owned());
                details.tz = Some("UTC".to_owned());
                details.key = key.map(|key| key.to_string());
                details.recur.shorthand = is_daily.then(|| "daily".to_owned());
                self.create(&details)
            }
            UserAction::Rename(index, title) => {
                details.title = Some(title.to_string());
                self.edit(self.pick(index), details)
            }
            UserAction::SetKey(index, key) => {
                details.key = Some(key.to_string());
                self.edit(self.pick(index), details)
            }
            UserAction::Note(index) => {
                details.note = Some("called".to_owned());
                self.edit(self.pick(index), details)
            }
            UserAction::Complete(index) => self.complete(&self.pick(index)),
            UserAction::Snooze(index) => self.snooze(&self.pick(index), "3h"),
            UserAction::Delete(index) => self.delete(&self.pick(index)),
            UserAction::Undo => {
                commands::undo(&self.context, commands::Undo::Last).map(Reply::boxed)
            }
        };
        reply.is_ok_and(|reply| reply.has_changed)
    }

    /// Asserts that no two pending ticklers share a key or a series.
    pub fn assert_invariants(&self) {
        let pending = self.contents(Tickler::is_pending);
        for a in &pending {
            for b in &pending {
                assert!(!a.shares_key_with(b), "{a:?}\n{b:?}");
                assert!(!a.shares_series_with(b), "{a:?}\n{b:?}");
            }
        }
    }

    pub fn edit(&self, id: String, details: DetailArgs) -> Result<Box<Reply>> {
        let arguments = EditArgs {
            id: Some(id),
            details,
            ..EditArgs::default()
        };
        commands::edit(&self.context, &arguments.parse(&self.context)?).map(Reply::boxed)
    }

    fn pick(&self, index: usize) -> String {
        let all = self.all();
        let picked = all.iter().rev().take(CANDIDATES).cycle().nth(index);
        picked.map_or("none", |tickler| &tickler.id).to_owned()
    }
}
