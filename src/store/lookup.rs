//! Which record an id, the start of an id, a key or some words of a title stand for.

use super::unusable::{RecordLabel, UnusableRecord};
use super::{Document, RecordError};
use crate::model::{Label, Tickler};
use crate::util::error::{Error, Field, InputError, Result, Source};
use crate::util::text::{fold_case, quote};

/// The shortest start of an id that stands for the id.
pub const MIN_PREFIX_CHARS: usize = 4;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// An id, or its start.
    Id(&'a str),
    /// An id or its start, or else a pending tickler's key or words of its title.
    IdOrName(&'a str),
}

/// The record that a target stands for.
#[derive(Clone)]
pub enum Found {
    Tickler(Box<Tickler>),
    Unusable(UnusableRecord),
}

impl Found {
    /// Returns the tickler, or an error that says why the record is not one.
    pub fn into_tickler(self) -> Result<Tickler> {
        match self {
            Self::Tickler(tickler) => Ok(*tickler),
            Self::Unusable(record) => Err(invalid_id(LookupError::UnusableRecord(
                record.label(),
                (*record.error).clone(),
            ))),
        }
    }

    /// Returns the record's id and title. An unusable record may lack either.
    pub fn label(&self) -> Label {
        match self {
            Self::Tickler(tickler) => tickler.label(),
            Self::Unusable(record) => {
                let label = record.label();
                Label {
                    id: label.id.unwrap_or_default(),
                    title: label.title.unwrap_or_default(),
                }
            }
        }
    }

    fn may_be_pending(&self) -> bool {
        match self {
            Self::Tickler(tickler) => tickler.is_pending(),
            Self::Unusable(record) => record.may_be_pending(),
        }
    }
}

impl From<Tickler> for Found {
    fn from(tickler: Tickler) -> Self {
        Self::Tickler(Box::new(tickler))
    }
}

/// Finds the record that `target` stands for. A whole id wins, then the start of a pending
/// tickler's id, then the start of a finished one's, and then a name.
///
/// `search_archive` returns the archived ticklers whose ids pass a test. It is called only when the
/// live file does not settle the matter, and is also given the text.
pub fn find(
    live: &Document,
    target: Target,
    search_archive: impl FnOnce(&str, &dyn Fn(&str) -> bool) -> Result<Vec<Tickler>>,
) -> Result<Found> {
    let (text, may_be_name) = match target {
        Target::Id(text) => (text.trim(), false),
        Target::IdOrName(text) => (text.trim(), could_be_name(text.trim())),
    };
    if text.is_empty() {
        return Err(invalid_id(InputError::Blank(
            "give a tickler's id, or its first four characters or more",
        )));
    }
    let is_too_short = text.chars().count() < MIN_PREFIX_CHARS;
    let prefix_counts = !(may_be_name && is_too_short);
    let matches = |id: &str| id == text || (prefix_counts && starts_id(text, id));
    let is_exact = |found: &Found| *found.label().id == *text;

    let ticklers = live.ticklers.iter().filter(|tickler| matches(&tickler.id));
    let unusable = live
        .unusable
        .iter()
        .filter(|record| record.id().is_some_and(|id| matches(&id)));
    let mut candidates: Vec<Found> = ticklers.cloned().map(Found::from).collect();
    candidates.extend(unusable.cloned().map(Found::Unusable));
    if !candidates.iter().any(is_exact) {
        if candidates.iter().any(Found::may_be_pending) {
            candidates.retain(Found::may_be_pending);
        } else {
            let archived = search_archive(text, &matches)?;
            candidates.extend(archived.into_iter().map(Found::from));
        }
    }
    if let Some(index) = candidates.iter().position(is_exact) {
        return Ok(candidates.swap_remove(index));
    }

    let text = text.to_owned();
    match candidates.len() {
        0 if may_be_name => find_by_name(live, text),
        0 => Err(Error::not_found(LookupError::NoSuchId(text))),
        _ if is_too_short => Err(invalid_id(LookupError::IdTooShort(text))),
        1 => Ok(candidates.swap_remove(0)),
        _ => Err(invalid_id(LookupError::AmbiguousPrefix {
            text,
            candidates: candidates.iter().map(Found::label).collect(),
        })),
    }
}

/// Finds the one of `ticklers` that an id, its start, a key or words of a title stand for, whether
/// or not it is pending.
pub fn find_among(ticklers: &[Tickler], text: &str) -> Result<Option<Tickler>> {
    let text = text.trim();
    let by_id: Vec<&Tickler> = ticklers
        .iter()
        .filter(|tickler| is_id_or_prefix(text, &tickler.id))
        .collect();
    if by_id.is_empty() && could_be_name(text) {
        return only_one(named(ticklers.iter(), text), text);
    }
    only_one(by_id, text)
}

fn find_by_name(live: &Document, text: String) -> Result<Found> {
    let pending = live.ticklers.iter().filter(|tickler| tickler.is_pending());
    let found = only_one(named(pending, &text), &text)?;
    found
        .map(Found::from)
        .ok_or_else(|| Error::not_found(LookupError::NoSuchName(text)))
}

/// Returns those that have `text` as their key, or else those that have its words in their title.
fn named<'a>(ticklers: impl Iterator<Item = &'a Tickler> + Clone, text: &str) -> Vec<&'a Tickler> {
    let by_key: Vec<&Tickler> = ticklers
        .clone()
        .filter(|tickler| tickler.content.key_name() == Some(text))
        .collect();
    if by_key.is_empty() {
        ticklers
            .filter(|tickler| has_words(&tickler.content.title, text))
            .collect()
    } else {
        by_key
    }
}

fn only_one(candidates: Vec<&Tickler>, text: &str) -> Result<Option<Tickler>> {
    match candidates[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.clone())),
        _ => Err(invalid_id(LookupError::AmbiguousName {
            text: text.to_owned(),
            candidates: candidates.into_iter().map(Tickler::label).collect(),
        })),
    }
}

/// Whether `text` is the whole of `id`, or enough of its start.
pub fn is_id_or_prefix(text: &str, id: &str) -> bool {
    text == id || (text.len() >= MIN_PREFIX_CHARS && starts_id(text, id))
}

fn starts_id(text: &str, id: &str) -> bool {
    id.get(..text.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(text))
}

/// Whether `text` may be mistaken for a name. Text that looks like a UUID never is, so that a
/// mistyped id cannot select another tickler.
pub fn could_be_name(text: &str) -> bool {
    text.contains(|c: char| !c.is_ascii_hexdigit() && c != '-')
}

/// Whether each word of `wanted` is a whole word of `title`, in any letter case.
pub fn has_words(title: &str, wanted: &str) -> bool {
    let title = words(title);
    let wanted = words(wanted);
    !wanted.is_empty() && wanted.iter().all(|word| title.contains(word))
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(fold_case)
        .collect()
}

fn invalid_id(error: impl Source) -> Error {
    Error::input(Field::Id, error)
}

/// Why a text stands for no single tickler.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LookupError {
    #[error("no tickler has the id {}\nhint: list the ticklers to see their ids", quote(.0))]
    NoSuchId(String),
    #[error(
        "no tickler has the id {}, and no pending one has that key or those words in its title\n\
         hint: list the ticklers to see them",
        quote(.0)
    )]
    NoSuchName(String),
    #[error("{} is too short\nhint: give {MIN_PREFIX_CHARS} characters or more", quote(.0))]
    IdTooShort(String),
    #[error(
        "{} matches {} ids\nhint: give more characters of one: {}",
        quote(.text), .candidates.len(), listing(.candidates)
    )]
    AmbiguousPrefix {
        text: String,
        candidates: Vec<Label>,
    },
    #[error(
        "{} matches {} ticklers\nhint: give an id or more words: {}",
        quote(.text), .candidates.len(), listing(.candidates)
    )]
    AmbiguousName {
        text: String,
        candidates: Vec<Label>,
    },
    #[error("{0} cannot be used: {1}\nhint: fix it in the store, or delete it")]
    UnusableRecord(RecordLabel, RecordError),
    #[error("it is missing\nhint: give a tickler's id, or its first four characters or more")]
    Missing,
}

const MAX_CANDIDATES: usize = 10;

fn listing(candidates: &[Label]) -> String {
    let mut names: Vec<String> = candidates
        .iter()
        .take(MAX_CANDIDATES)
        .map(|label| format!("{} ({})", quote(&label.id), quote(&label.title)))
        .collect();
    if candidates.len() > MAX_CANDIDATES {
        names.push("and more".to_owned());
    }
    names.join(", ")
}
