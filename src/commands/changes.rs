//! What a create or an edit asks for, and the limits on its text.

use std::num::NonZeroU32;

use jiff::Timestamp;

use super::{DueChange, Patch, Scheduler};
use crate::language::{Doubt, Duration, Phrase, SentenceError};
use crate::model::{
    Condition, Delivery, Key, Label, MAX_NOTE_CHARS, MAX_NOTES, MAX_TITLE_CHARS, Notify, Priority,
    Project, Tickler, Wait,
};
use crate::recur::{Days, Nag, OnMiss, Pattern};
use crate::time::Zone;
use crate::util::error::{Error, Field, InputError, Result, WithField};
use crate::util::notice::Notice;
use crate::util::text::{fold_case, quote, same_name};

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
    pub project: Patch<Project>,
    pub key: Patch<String>,
    pub channel: Patch<Notify>,
    pub condition: Patch<Box<Wait>>,
    pub delay: Patch<Duration>,
    pub precondition: Patch<Condition>,
    pub run_options: super::RunOptions,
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

/// The parts of a series that a request gives. The rest comes from the current series.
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
    /// New days for the current frequency.
    Days(Days),
}

/// The parts of a nag that a request gives. The rest comes from the current nag.
#[derive(Clone, Debug)]
pub struct NagChanges {
    pub every: Option<Duration>,
    pub max: Option<NonZeroU32>,
}

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    New,
    /// It has the key of a create, which would otherwise have made `new`.
    Keyed {
        new: &'a Tickler,
    },
    Edited(DueChange),
}

impl Changes {
    /// Whether the due names a day, and so says where a series starts.
    pub(super) fn names_a_day(&self) -> bool {
        self.due.as_ref().is_some_and(|due| {
            due.names_its_start() || !(due.repeats() || due.is_time_of_day_alone())
        })
    }

    /// Makes every change except for the note, to a new tickler or to a stored one.
    pub(super) fn apply(
        &self,
        tickler: &mut Tickler,
        subject: Subject,
        scheduler: &mut Scheduler,
    ) -> Result<()> {
        self.apply_text(tickler)?;
        // A create describes all of a tickler's timing, so what it leaves out is taken away.
        let is_create = !matches!(subject, Subject::Edited(_));
        self.apply_delivery(tickler, subject)?;
        match subject {
            Subject::Keyed { new } => scheduler.repeat_create(tickler, new, self)?,
            Subject::New => {
                self.apply_nag(tickler)?;
                scheduler.schedule_new(tickler, self)?;
                self.apply_rest_of_schedule(tickler, scheduler)?;
            }
            Subject::Edited(due_change) => {
                self.apply_nag(tickler)?;
                if self.moves() {
                    scheduler.reschedule(tickler, self, due_change)?;
                }
                self.apply_rest_of_schedule(tickler, scheduler)?;
            }
        }
        self.warn
            .or_clear(is_create)
            .apply_or_default(&mut tickler.timing.warn);
        self.expires
            .or_clear(is_create)
            .apply(&mut tickler.timing.expires);

        self.check_warn_and_expiry(tickler)?;
        check_run_options(tickler)
    }

    /// Whether the due, its zone or the rule is given.
    pub(super) fn moves(&self) -> bool {
        self.due.is_some() || self.zone.is_some() || !self.recur.is_keep()
    }

    /// Sets what must fit the due and the rule, and so comes after them.
    fn apply_rest_of_schedule(
        &self,
        tickler: &mut Tickler,
        scheduler: &mut Scheduler,
    ) -> Result<()> {
        scheduler.set_end_and_advance(tickler, self)?;
        self.remember_typed_due(tickler);
        self.apply_condition(tickler)
    }

    /// Sets who is reminded. The nag is set later, because that depends on `subject`.
    fn apply_delivery(&self, tickler: &mut Tickler, subject: Subject) -> Result<()> {
        let is_create = !matches!(subject, Subject::Edited(_));
        let mut notify = tickler.delivery.notify();
        self.channel
            .or_clear(is_create)
            .apply_or_default(&mut notify);
        let mut precondition = tickler.delivery.precondition().cloned();
        self.precondition
            .or_clear(is_create)
            .apply(&mut precondition);
        let keeps_nag = !is_create && self.nag.is_keep() && tickler.delivery.nag().is_some();
        if notify.channel.is_run() && (keeps_nag || self.nag.value().is_some()) {
            return Err(Error::input(Field::NagEvery, ChangeError::NotForRuns));
        }
        if !notify.channel.is_run() && precondition.is_some() {
            return Err(Error::input(Field::If, ChangeError::OnlyForRuns));
        }
        tickler.set_notify(notify.clone());
        tickler.delivery = Delivery::new(notify, tickler.delivery.nag().cloned(), precondition);
        Ok(())
    }

    fn apply_text(&self, tickler: &mut Tickler) -> Result<()> {
        self.check_limits()?;
        if let Some(title) = &self.title {
            tickler.content.title.clone_from(title);
        }
        if let Some(creator) = &self.creator {
            tickler.provenance.creator.clone_from(creator);
        }
        self.body.apply_or_default(&mut tickler.content.body);
        self.apply_tags(tickler)?;
        if let Some(priority) = self.priority {
            tickler.content.priority = priority;
            tickler.provenance.has_apps_priority = false;
        }
        self.project.apply(&mut tickler.content.project);
        match &self.key {
            Patch::Keep => {}
            Patch::Clear => tickler.content.key = None,
            Patch::Set(name) => {
                let due_as_typed = tickler.content.key.take().and_then(|key| key.due_as_typed);
                tickler.content.key = Some(Box::new(Key {
                    name: name.clone(),
                    due_as_typed,
                }));
            }
        }
        Ok(())
    }

    fn apply_tags(&self, tickler: &mut Tickler) -> Result<()> {
        if !self.tags.is_keep() || !self.added_tags.is_empty() {
            self.tags.apply_or_default(&mut tickler.content.tags);
            tickler.content.tags =
                distinct_tags([&tickler.content.tags[..], &self.added_tags].concat())?;
        }
        for removed in self.removed_tags.iter().map(|tag| tag.trim()) {
            if tickler.content.tags.is_empty() {
                return Err(Error::input(
                    Field::Untag,
                    ChangeError::NoTags(removed.to_owned()),
                ));
            }
            if !tickler
                .content
                .tags
                .iter()
                .any(|tag| same_name(tag, removed))
            {
                return Err(Error::input(
                    Field::Untag,
                    ChangeError::NoSuchTag {
                        tag: removed.to_owned(),
                        current: tickler.content.tags.clone(),
                    },
                ));
            }
            tickler.content.tags.retain(|tag| !same_name(tag, removed));
        }
        Ok(())
    }

    /// Heads-ups and an expiry both count from a due.
    fn check_warn_and_expiry(&self, tickler: &Tickler) -> Result<()> {
        if tickler.timing.warn.len() > MAX_HEADS_UPS {
            return Err(Error::input(
                Field::Warn,
                InputError::TooMany {
                    count: tickler.timing.warn.len(),
                    limit: MAX_HEADS_UPS,
                },
            ));
        }
        if tickler.timing.is_undated() && self.warn.value().is_some() {
            return Err(Error::input(Field::Warn, ChangeError::NeedsDate));
        }
        if tickler.timing.is_undated()
            && self.expires.value().is_some()
            && tickler.timing.wait.is_none()
        {
            return Err(Error::input(Field::Expires, ChangeError::NeedsDate));
        }
        Ok(())
    }

    fn apply_nag(&self, tickler: &mut Tickler) -> Result<()> {
        match &self.nag {
            Patch::Keep => {}
            Patch::Clear => {
                tickler.delivery.set_nag(None);
                tickler.progress.fires.nag_count = 0;
            }
            Patch::Set(changes) => {
                let current = tickler.delivery.nag();
                let every = changes
                    .every
                    .as_ref()
                    .or(current.map(|nag| &nag.every))
                    .ok_or(ChangeError::NeedsNag)
                    .with_field(Field::NagMax)?;
                let nag = Nag::new(
                    every.clone(),
                    changes.max.or(current.and_then(|nag| nag.max)),
                );
                tickler.start_nag(Some(nag));
            }
        }
        Ok(())
    }

    /// Keeps a new due with the tickler's key, as it was typed. Its zone is part of what was typed.
    fn remember_typed_due(&self, tickler: &mut Tickler) {
        let (Some(key), Some(due)) = (&mut tickler.content.key, &self.due) else {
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
            (
                Field::Project,
                self.project.value().map(|project| &project.name),
                MAX_NAME_CHARS,
            ),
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
            return Err(Error::input(
                Field::Title,
                InputError::Blank("say in a few words what to do"),
            ));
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
        return Err(Error::input(
            Field::Note,
            InputError::Blank("say what happened, or leave it out"),
        ));
    }
    check_length(text, MAX_NOTE_CHARS).with_field(Field::Note)?;
    let was_full = tickler.progress.log.len() >= MAX_NOTES;
    tickler.progress.add_note(now, text);
    let text = format!("A log holds {MAX_NOTES} notes, so the oldest made way.");
    Ok(was_full.then(|| Notice::new(text)))
}

/// Rejects text of more than `limit` characters.
pub fn check_length(text: &str, limit: usize) -> Result<(), InputError> {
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

#[derive(Clone, Debug, thiserror::Error)]
pub enum ChangeError {
    #[error("{} {}", quote(.0), .1)]
    Sentence(String, SentenceError),
    #[error("the tickler has no tag {}\nhint: its tags are {}", quote(.tag), quote(&current.join(", ")))]
    NoSuchTag { tag: String, current: Vec<String> },
    #[error("requires a nag\nhint: say how often to nag, such as every 1d")]
    NeedsNag,
    #[error("{} already has that key\nhint: choose another key", .0.in_full())]
    KeyTaken(Label),
    #[error(
        "requires a run channel\n\
         hint: add --notify run:NAME, or use --when to wait for the condition"
    )]
    OnlyForRuns,
    #[error(
        "cannot be used with a run, which starts only once\n\
         hint: remove it, or choose another channel"
    )]
    NotForRuns,
    #[error("that was already added")]
    AlreadyAdded,
    #[error("the tickler has no tag {}, or any other tag\nhint: remove this option", quote(.0))]
    NoTags(String),
    #[error("requires a due, but the tickler is undated\nhint: add a due")]
    NeedsDate,
}

/// Rejects the options that would make a run repeat.
fn check_run_options(tickler: &Tickler) -> Result<()> {
    if !tickler.channel().is_run() {
        return Ok(());
    }
    let given = [
        (Field::Warn, !tickler.timing.warn.is_empty()),
        (
            Field::CatchUp,
            tickler
                .series()
                .is_some_and(|series| series.on_miss == OnMiss::CatchUp),
        ),
    ];
    match given.into_iter().find(|&(_, is_given)| is_given) {
        Some((field, _)) => Err(Error::input(field, ChangeError::NotForRuns)),
        None => Ok(()),
    }
}
