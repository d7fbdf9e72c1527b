//! Which record an id, the start of one, a key or some words of a title stand for.

use super::Document;
use super::record::Unusable;
use crate::model::tickler::Tickler;
use crate::support::error::{Error, Result};
use crate::support::text::{fold, quote};

const SHORTEST_PREFIX: usize = 4;
const CANDIDATES_SHOWN: usize = 10;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Id(&'a str),
    /// If it is no id, a pending tickler's key or words of its title.
    IdOrName(&'a str),
}

#[derive(Clone)]
pub enum Found {
    Tickler(Box<Tickler>),
    Unusable(Unusable),
}

impl Found {
    pub fn usable(self) -> Result<Tickler> {
        match self {
            Self::Tickler(tickler) => Ok(*tickler),
            Self::Unusable(record) => {
                let (name, problem) = (record.name(), record.problem);
                Err(Error::input(
                    "id",
                    format!("{name} cannot be used: {problem}. Mend it in the store, or delete it"),
                ))
            }
        }
    }

    pub fn id(&self) -> String {
        match self {
            Self::Tickler(tickler) => tickler.id.clone(),
            Self::Unusable(record) => record.id().unwrap_or_default(),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Tickler(tickler) => tickler.title.clone(),
            Self::Unusable(record) => record.title().unwrap_or_default(),
        }
    }

    fn may_be_pending(&self) -> bool {
        match self {
            Self::Tickler(tickler) => tickler.is_pending(),
            Self::Unusable(record) => record.may_be_pending(),
        }
    }
}

fn found(tickler: Tickler) -> Found {
    Found::Tickler(Box::new(tickler))
}

/// A whole id wins, then a pending tickler's prefix, then a finished one's, then a name. `archived` is
/// asked for the ticklers that pass a test, and only when the live file does not settle it.
pub fn find(
    live: &Document,
    target: Target,
    archived: impl FnOnce(&dyn Fn(&Tickler) -> bool) -> Result<Vec<Tickler>>,
) -> Result<Found> {
    let (Target::Id(wanted) | Target::IdOrName(wanted)) = target;
    let wanted = wanted.trim();
    if wanted.is_empty() {
        return Err(Error::input(
            "id",
            "it is empty; give a tickler's id, or its first four characters or more",
        ));
    }
    let may_be_name = matches!(target, Target::IdOrName(_))
        && wanted.contains(|c: char| !c.is_ascii_hexdigit() && c != '-');
    let is_too_short = wanted.chars().count() < SHORTEST_PREFIX;
    let fits = |id: &str| {
        id == wanted
            || (!(may_be_name && is_too_short)
                && id.get(..wanted.len()).is_some_and(|start| start.eq_ignore_ascii_case(wanted)))
    };
    let unusable = live.unusable.iter().filter(|record| record.id().is_some_and(|id| fits(&id)));
    let ticklers = live.ticklers.iter().filter(|tickler| fits(&tickler.id));
    let mut candidates: Vec<Found> =
        ticklers.cloned().map(found).chain(unusable.cloned().map(Found::Unusable)).collect();

    if !candidates.iter().any(|candidate| candidate.id() == wanted) {
        if candidates.iter().any(Found::may_be_pending) {
            candidates.retain(Found::may_be_pending);
        } else {
            candidates.extend(archived(&|tickler| fits(&tickler.id))?.into_iter().map(found));
        }
    }
    if let Some(whole) = candidates.iter().position(|candidate| candidate.id() == wanted) {
        return Ok(candidates.swap_remove(whole));
    }
    let shown = quote(wanted);
    match candidates.len() {
        0 if may_be_name => by_name(live, wanted),
        0 => {
            Err(Error::NotFound(format!("no tickler has the id {shown}; list the ticklers to see their ids")))
        }
        _ if is_too_short => Err(Error::input(
            "id",
            format!("{shown} is too short; give {SHORTEST_PREFIX} characters or more"),
        )),
        1 => Ok(candidates.swap_remove(0)),
        count => Err(Error::input(
            "id",
            format!("{shown} starts {count} ids; give more of one: {}", listing(&candidates)),
        )),
    }
}

fn by_name(live: &Document, wanted: &str) -> Result<Found> {
    let those = |fits: &dyn Fn(&Tickler) -> bool| -> Vec<Found> {
        live.ticklers
            .iter()
            .filter(|tickler| tickler.is_pending() && fits(tickler))
            .cloned()
            .map(found)
            .collect()
    };
    let mut candidates = those(&|tickler| tickler.key.as_deref() == Some(wanted));
    if candidates.is_empty() {
        candidates = those(&|tickler| has_words(&tickler.title, wanted));
    }
    let shown = quote(wanted);
    match candidates.len() {
        0 => Err(Error::NotFound(format!(
            "no tickler has the id {shown}, and no pending one has that key or those words in its title; list the ticklers to see them"
        ))),
        1 => Ok(candidates.swap_remove(0)),
        count => Err(Error::input(
            "id",
            format!("{shown} fits {count} ticklers; give an id or more words: {}", listing(&candidates)),
        )),
    }
}

/// Whether each word of `wanted` is a whole word of `title`, in any letter case.
pub fn has_words(title: &str, wanted: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(fold).collect()
    };
    let (title, wanted) = (words(title), words(wanted));
    !wanted.is_empty() && wanted.iter().all(|word| title.contains(word))
}

fn listing(candidates: &[Found]) -> String {
    let shown = candidates.iter().take(CANDIDATES_SHOWN);
    let names: Vec<String> =
        shown.map(|found| format!("{} ({})", quote(&found.id()), quote(&found.title()))).collect();
    names.join(", ") + if candidates.len() > CANDIDATES_SHOWN { ", and more" } else { "" }
}
