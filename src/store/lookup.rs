//! Which record an id, or the start of one, stands for.

use super::Document;
use super::record::Unusable;
use crate::model::tickler::Tickler;
use crate::support::error::{Error, Result};
use crate::support::text::quote;

const SHORTEST_PREFIX: usize = 4;
const CANDIDATES_SHOWN: usize = 10;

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
                let problem = format!(
                    "{} cannot be used: {}. Mend it in the store, or delete it",
                    record.name(),
                    record.problem
                );
                Err(Error::input("id", problem))
            }
        }
    }

    pub fn id(&self) -> &str {
        match self {
            Self::Tickler(tickler) => &tickler.id,
            Self::Unusable(record) => record.id.as_deref().unwrap_or_default(),
        }
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Tickler(tickler) => &tickler.title,
            Self::Unusable(record) => record.title.as_deref().unwrap_or_default(),
        }
    }

    fn may_be_pending(&self) -> bool {
        match self {
            Self::Tickler(tickler) => tickler.is_pending(),
            Self::Unusable(record) => record.may_be_pending,
        }
    }
}

/// A whole id wins, then a pending tickler's prefix, then a finished one's. `archived` is asked for the
/// ticklers that pass a test, and only when the live file does not settle it.
pub fn find(
    live: &Document,
    id: &str,
    archived: impl FnOnce(&dyn Fn(&Tickler) -> bool) -> Result<Vec<Tickler>>,
) -> Result<Found> {
    let wanted = id.trim();
    if wanted.is_empty() {
        return Err(Error::input(
            "id",
            "it is empty; give a tickler's id, or its first four characters or more",
        ));
    }
    let fits = |id: &str| id.get(..wanted.len()).is_some_and(|start| start.eq_ignore_ascii_case(wanted));
    let found = |tickler: Tickler| Found::Tickler(Box::new(tickler));
    let unusable = live.unusable.iter().filter(|record| record.id.as_deref().is_some_and(fits));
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
    match candidates.len() {
        0 => Err(Error::NoSuchId(quote(wanted))),
        _ if wanted.chars().count() < SHORTEST_PREFIX => Err(Error::input(
            "id",
            format!("{} is too short; give {SHORTEST_PREFIX} characters or more", quote(wanted)),
        )),
        1 => Ok(candidates.swap_remove(0)),
        count => {
            let shown = candidates.iter().take(CANDIDATES_SHOWN);
            let names: Vec<String> =
                shown.map(|found| format!("{} ({})", quote(found.id()), quote(found.title()))).collect();
            let more = if count > CANDIDATES_SHOWN { ", and more" } else { "" };
            Err(Error::input(
                "id",
                format!("{} starts {count} ids; give more of one: {}{more}", quote(wanted), names.join(", ")),
            ))
        }
    }
}
