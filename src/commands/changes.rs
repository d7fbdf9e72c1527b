//! What a create or an edit asks for, and the limits on its text.

use std::num::NonZeroU32;

use jiff::Timestamp;

use super::context::Context;
use super::patch::Patch;
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::model::{Channel, Condition, Key, MAX_NOTE_CHARS, MAX_NOTES, Tickler};
use crate::notice::Notice;
use crate::recur::{Days, Nag, Pattern};
use crate::support::text::{fold_case, same_name};
use crate::time::{Clock, Doubt, Duration, Phrase, Sentence, Zone};

const MAX_TITLE_CHARS: usize = 500;
const MAX_BODY_CHARS: usize = 100_000;
const MAX_TAG_CHARS: usize = 100;
const MAX_TAGS: usize = 50;
/// The limit on a creator, a project or a key.
const MAX_NAME_CHARS: usize = 500;
const MAX_CONDITION_CHARS: usize = 1000;

/// The fields that a create or an edit gives. A field that every tickler has is an `Option`, and
/// one that can be taken away is a [`Patch`].
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub title: Option<String>,
    pub body: Patch<String>,
    pub tags: Patch<Vec<String>>,
    pub creator: Option<String>,
    pub project: Patch<String>,
    pub key: Patch<String>,
    pub channel: Patch<Channel>,
    pub condition: Patch<Box<Condition>>,
    pub due: Option<Phrase>,
    /// What may have been misread, if the title and the due were taken from a sentence.
    pub doubts: Vec<Doubt>,
    /// The zone that the due is read in, and that a series keeps unless it names its own.
    pub zone: Option<NamedZone>,
    pub recur: Patch<RecurChanges>,
    pub nag: Patch<NagChanges>,
    /// A note to add to the log.
    pub note: Option<String>,
}

/// A zone, and the name that it was asked for by, which may be `local`.
#[derive(Clone, Debug)]
pub struct NamedZone {
    pub zone: Zone,
    pub as_typed: String,
}

/// The parts of a series that a request gives. The rest comes from the present series.
#[derive(Clone, Debug, Default)]
pub struct RecurChanges {
    pub pattern: Option<PatternChange>,
    pub zone: Option<Zone>,
    pub interval: Option<i64>,
    pub ends: Patch<Phrase>,
    pub lead: Patch<Duration>,
    pub after_done: Option<bool>,
    pub auto_advance: Option<bool>,
}

/// A new pattern for a series.
#[derive(Clone, Debug)]
pub enum PatternChange {
    Whole(Pattern),
    /// New days for the present frequency.
    Days(Days),
}

/// The parts of a nag that a request gives. The rest comes from the present nag.
#[derive(Clone, Debug)]
pub struct NagChanges {
    pub every: Option<Duration>,
    pub max: Option<NonZeroU32>,
}

impl Changes {
    /// Takes the title and any tags from `sentence`, and the due too unless there is one.
    pub fn with_sentence(mut self, sentence: &str, clock: &Clock) -> Result<Self> {
        let read = match self.due {
            Some(_) => Sentence::parse_without_time(sentence, clock),
            None => Sentence::parse(sentence, clock),
        };
        let read = read
            .map_err(|problem| InputError::Sentence {
                text: sentence.to_owned(),
                problem,
            })
            .with_field(Field::Title)?;
        self.title = Some(read.title);
        self.due = self.due.or(read.due);
        self.doubts = read.doubts;
        if !read.tags.is_empty() {
            let given = self.tags.value().cloned().unwrap_or_default();
            self.tags = Patch::Set([given, read.tags].concat());
        }
        Ok(self)
    }

    /// Sets the text and the labels that were given.
    pub(super) fn apply_text(&self, tickler: &mut Tickler) -> Result<()> {
        self.check_limits()?;
        if let Some(title) = &self.title {
            tickler.title.clone_from(title);
        }
        if let Some(creator) = &self.creator {
            tickler.creator.clone_from(creator);
        }
        self.body.apply_or_default(&mut tickler.body);
        self.tags
            .clone()
            .try_map(distinct_tags)?
            .apply_or_default(&mut tickler.tags);
        self.project.apply(&mut tickler.project);
        match &self.key {
            Patch::Keep => {}
            Patch::Clear => tickler.key = None,
            Patch::Set(name) => {
                let due_as_typed = tickler.key.take().and_then(|key| key.due_as_typed);
                tickler.key = Some(Box::new(Key {
                    name: name.clone(),
                    due_as_typed,
                }));
            }
        }
        Ok(())
    }

    /// Sets the condition that was given. This comes after the schedule, which it must fit.
    pub(super) fn apply_condition(&self, tickler: &mut Tickler) -> Result<()> {
        self.condition.apply(&mut tickler.condition);
        if tickler.condition.is_some() && tickler.series().is_some() {
            return Err(Error::input(Field::When, InputError::ConditionOnSeries));
        }
        Ok(())
    }

    /// Sets the nag that was given.
    pub(super) fn apply_nag(&self, tickler: &mut Tickler) -> Result<()> {
        match &self.nag {
            Patch::Keep => {}
            Patch::Clear => {
                tickler.nag = None;
                tickler.fires.nag_count = 0;
            }
            Patch::Set(changes) => {
                let present = tickler.nag.as_deref();
                let every = changes
                    .every
                    .as_ref()
                    .or(present.map(|nag| &nag.every))
                    .ok_or(InputError::NeedsNag)
                    .with_field(Field::NagMax)?;
                let nag = Nag::new(
                    every.clone(),
                    changes.max.or(present.and_then(|nag| nag.max)),
                );
                tickler.start_nag(Some(Box::new(nag)));
            }
        }
        Ok(())
    }

    /// Keeps a new due with the tickler's key, as it was typed. Its zone is part of what was typed.
    pub(super) fn remember_typed_due(&self, tickler: &mut Tickler) {
        let (Some(key), Some(due)) = (&mut tickler.key, &self.due) else {
            return;
        };
        let mut typed = fold_case(due.text().trim());
        if let Some(zone) = &self.zone {
            typed += &format!(" [{}]", fold_case(zone.as_typed.trim()));
        }
        key.due_as_typed = Some(typed);
    }

    fn check_limits(&self) -> Result<()> {
        let texts = [
            (Field::Title, self.title.as_ref(), MAX_TITLE_CHARS),
            (Field::Body, self.body.value(), MAX_BODY_CHARS),
            (Field::Creator, self.creator.as_ref(), MAX_NAME_CHARS),
            (Field::Project, self.project.value(), MAX_NAME_CHARS),
            (Field::Key, self.key.value(), MAX_NAME_CHARS),
        ];
        for (field, text, limit) in texts {
            if let Some(text) = text {
                check_length(text, limit).with_field(field)?;
            }
        }
        if self
            .title
            .as_ref()
            .is_some_and(|title| title.trim().is_empty())
        {
            return Err(Error::input(Field::Title, InputError::Blank));
        }
        Ok(())
    }
}

/// Reads a condition, which will be tested in the working folder.
pub fn parse_condition(text: &str, context: &Context) -> Result<Box<Condition>> {
    let folder = context.working_folder()?;
    check_length(text, MAX_CONDITION_CHARS).with_field(Field::When)?;
    let test = context
        .config
        .condition(text, folder)
        .with_field(Field::When)?;
    Ok(Box::new(Condition {
        text: test.text,
        folder: Some(folder.to_string_lossy().into_owned()),
        met_at: None,
    }))
}

/// Adds a note to the tickler's log, if one was given. Returns a notice if the log was full.
pub(super) fn add_note(
    tickler: &mut Tickler,
    text: Option<&str>,
    now: Timestamp,
) -> Result<Option<Notice>> {
    let Some(text) = text.map(str::trim) else {
        return Ok(None);
    };
    if text.is_empty() {
        return Err(Error::input(Field::Note, InputError::Blank));
    }
    check_length(text, MAX_NOTE_CHARS).with_field(Field::Note)?;
    let was_full = tickler.log.len() >= MAX_NOTES;
    tickler.add_note(now, text);
    Ok(was_full.then_some(Notice::LogWasFull))
}

fn check_length(text: &str, limit: usize) -> Result<(), InputError> {
    if text.chars().count() > limit {
        return Err(InputError::TooLong {
            text: text.to_owned(),
            limit,
        });
    }
    Ok(())
}

fn distinct_tags(given: Vec<String>) -> Result<Vec<String>> {
    let mut tags: Vec<String> = Vec::new();
    for tag in given.iter().map(|tag| tag.trim()) {
        if tag.is_empty() || tags.iter().any(|earlier| same_name(earlier, tag)) {
            continue;
        }
        check_length(tag, MAX_TAG_CHARS).with_field(Field::Tags)?;
        if tags.len() == MAX_TAGS {
            return Err(Error::input(
                Field::Tags,
                InputError::TooMany {
                    count: given.len(),
                    limit: MAX_TAGS,
                },
            ));
        }
        tags.push(tag.to_owned());
    }
    Ok(tags)
}
