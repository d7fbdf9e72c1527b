//! A machine of its own, for the model tests.

use std::path::Path;

use proptest::prelude::*;

use super::request::{Complete, Details, Edit, Import, Recur, Snooze, Targets};
use super::*;
use crate::model::change::Via;
use crate::model::tickler::Tickler;
use crate::settings::Settings;
use crate::testing::{NOW, clock};

pub struct Machine {
    pub context: Context,
    _folder: tempfile::TempDir,
}

pub fn targets(id: &str) -> Targets {
    Targets { id: Some(id.to_owned()), ..Targets::default() }
}

pub fn finishing(id: &str) -> Complete {
    Complete { targets: targets(id), ..Complete::default() }
}

/// What a person does. Each number picks one of the machine's ticklers.
#[derive(Clone, Copy, Debug)]
pub enum Act {
    Create { is_daily: bool, key: Option<u8> },
    Rename(usize, u8),
    SetKey(usize, u8),
    Note(usize),
    Complete(usize),
    Snooze(usize),
    Delete(usize),
    Undo,
}

pub fn any_act() -> impl Strategy<Value = Act> {
    let which = || 0..60_usize;
    prop_oneof![
        3 => (any::<bool>(), prop::option::of(0..2_u8)).prop_map(|(is_daily, key)| Act::Create { is_daily, key }),
        2 => (which(), 0..9_u8).prop_map(|(which, title)| Act::Rename(which, title)),
        1 => (which(), 0..2_u8).prop_map(|(which, key)| Act::SetKey(which, key)),
        1 => which().prop_map(Act::Note),
        4 => which().prop_map(Act::Complete),
        2 => which().prop_map(Act::Snooze),
        1 => which().prop_map(Act::Delete),
        1 => Just(Act::Undo),
    ]
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (store, clock) = (folder.path().join("ticklers.json"), clock(NOW, "UTC"));
        let settings =
            Settings { store, clock, config: Default::default(), surroundings: Default::default() };
        Self { context: Context::new(settings, Via::Cli).unwrap(), _folder: folder }
    }

    pub fn all(&self) -> Vec<Tickler> {
        export(&self.context, "json", false).unwrap().0.document.ticklers
    }

    pub fn contents(&self, wanted: fn(&Tickler) -> bool) -> Vec<String> {
        let mut contents: Vec<String> =
            self.all().iter().filter(|it| wanted(it)).map(|it| it.content().to_json()).collect();
        contents.sort();
        contents
    }

    pub fn import(&self, bytes: Vec<u8>, merge: bool) {
        import(&self.context, Path::new("-"), bytes, &Import { merge, ..Import::default() }).unwrap();
    }

    pub fn exported(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let document = export(&self.context, "json", false).unwrap().0.document;
        crate::support::stdio::buffered(&mut bytes, |out| document.write(out)).unwrap();
        bytes
    }

    /// Returns whether it was accepted and changed anything.
    pub fn act(&self, act: Act) -> bool {
        let (context, all) = (&self.context, self.all());
        // The newest, which are the likeliest to be pending.
        let id = |which: usize| all.iter().rev().take(6).cycle().nth(which).map_or("none", |it| &it.id);
        let change = |which: usize, details: Details| {
            edit(context, &Edit { id: Some(id(which).to_owned()), details, clear: Vec::new() })
        };
        let (text, none) = (|text: &dyn ToString| Some(text.to_string()), Details::default());
        let reply = match act {
            Act::Create { is_daily, key } => {
                let recur = Recur { shorthand: text(&"daily").filter(|_| is_daily), ..Recur::default() };
                let (title, key) = (text(&context.clock.now), key.and_then(|key| text(&key)));
                create(context, &Details { title, due: text(&"2h"), tz: text(&"UTC"), key, recur, ..none })
            }
            Act::Rename(which, title) => change(which, Details { title: text(&title), ..none }),
            Act::SetKey(which, key) => change(which, Details { key: text(&key), ..none }),
            Act::Note(which) => change(which, Details { note: text(&"called"), ..none }),
            Act::Complete(which) => complete(context, &finishing(id(which))),
            Act::Snooze(which) => snooze(
                context,
                &Snooze { targets: targets(id(which)), duration: text(&"3h"), ..Snooze::default() },
            ),
            Act::Delete(which) => delete(context, &targets(id(which))),
            Act::Undo => undo(context, None),
        };
        reply.is_ok_and(|reply| reply.has_changed)
    }

    pub fn assert_invariants(&self) {
        let pending: Vec<Tickler> = self.all().into_iter().filter(Tickler::is_pending).collect();
        for (a, b) in pending.iter().flat_map(|a| pending.iter().map(move |b| (a, b))) {
            assert!(!a.shares_key_with(b) && !a.shares_series_with(b), "{a:?}\n{b:?}");
        }
    }
}
