//! What a create or an edit asks for, and the limits on its text.

use std::num::NonZeroU32;

use jiff::Timestamp;

use super::patch::Patch;
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::model::{
    Channel, Condition, Key, MAX_NOTE_CHARS, MAX_NOTES, MAX_TITLE_CHARS, Priority, Tickler,
};
use crate::notice::Notice;
use crate::recur::{Days, Nag, Pattern};
use crate::support::text::{fold_case, same_name};
use crate::time::{Clock, Doubt, Duration, Phrase, Sentence, Zone};

const MAX_BODY_CHARS: usize = 100_000;
const MAX_TAG_CHARS: usize = 100;
const MAX_TAGS: usize = 50;
/// The limit on a creator, a project or a key.
const MAX_NAME_CHARS: usize = 500;
const MAX_HEADS_UPS: usize = 10;

/// The fields that a create or an edit gives. A field that every tickler has is an `Option`, and
/// one that can be taken away is a [`Patch`].
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub title: Option<String>,
    pub body: Patch<String>,
    pub tags: Patch<Vec<String>>,
    /// The tags to add to those that the tickler has, or is given.
    pub added_tags: Vec<String>,
    pub removed_tags: Vec<String>,
    pub priority: Option<Priority>,
    pub creator: Option<String>,
    pub project: Patch<String>,
    pub key: Patch<String>,
    pub channel: Patch<Channel>,
    pub condition: Patch<Box<Condition>>,
    pub delay: Patch<Duration>,
    pub precondition: Patch<String>,
    pub warn: Patch<Vec<Duration>>,
    pub expires: Patch<Box<Duration>>,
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
    pub catch_up: Option<bool>,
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
        self.apply_tags(tickler)?;
        tickler.priority = self.priority.unwrap_or(tickler.priority);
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

    fn apply_tags(&self, tickler: &mut Tickler) -> Result<()> {
        if !self.tags.is_keep() || !self.added_tags.is_empty() {
            self.tags.apply_or_default(&mut tickler.tags);
            tickler.tags = distinct_tags([&tickler.tags[..], &self.added_tags].concat())?;
        }
        for removed in self.removed_tags.iter().map(|tag| tag.trim()) {
            if !tickler.tags.iter().any(|tag| same_name(tag, removed)) {
                return Err(Error::input(
                    Field::Untag,
                    InputError::NoSuchTag {
                        tag: removed.to_owned(),
                        present: tickler.tags.clone(),
                    },
                ));
            }
            tickler.tags.retain(|tag| !same_name(tag, removed));
        }
        Ok(())
    }

    /// Sets the heads-ups and the expiry that were given. This comes after the schedule and the
    /// condition, since both count from a due.
    pub(super) fn apply_warn_and_expiry(&self, tickler: &mut Tickler) -> Result<()> {
        self.warn.apply_or_default(&mut tickler.warn);
        self.expires.apply(&mut tickler.expires);
        if tickler.warn.len() > MAX_HEADS_UPS {
            return Err(Error::input(
                Field::Warn,
                InputError::TooMany {
                    count: tickler.warn.len(),
                    limit: MAX_HEADS_UPS,
                },
            ));
        }
        if tickler.is_undated() && self.warn.value().is_some() {
            return Err(Error::input(Field::Warn, InputError::NeedsDate));
        }
        if tickler.is_undated() && self.expires.value().is_some() && tickler.condition.is_none() {
            return Err(Error::input(Field::Expires, InputError::NeedsDate));
        }
        Ok(())
    }

    /// Whether nothing is given but a time, its zone and a note.
    pub(super) fn gives_only_a_time(&self) -> bool {
        let patches = [
            self.body.is_keep(),
            self.tags.is_keep(),
            self.project.is_keep(),
            self.key.is_keep(),
            self.channel.is_keep(),
            self.condition.is_keep(),
            self.delay.is_keep(),
            self.precondition.is_keep(),
            self.warn.is_keep(),
            self.expires.is_keep(),
            self.recur.is_keep(),
            self.nag.is_keep(),
        ];
        let has_text = self.title.is_some() || self.creator.is_some() || self.priority.is_some();
        !patches.contains(&false)
            && !has_text
            && self.added_tags.is_empty()
            && self.removed_tags.is_empty()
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

/// Refuses text of more than `limit` characters.
pub(super) fn check_length(text: &str, limit: usize) -> Result<(), InputError> {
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
