//! A tickler as JSON replies and `command` channels show it. Programs rely on these fields.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Not;

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::tickler::{nag_state, resume_command, rule, slot_after_lead};
use crate::language::Duration;
use crate::model::{Condition, Origin, Outcome, Priority, Status, Tickler};
use crate::store::{NagRecord, SeriesRecord, StoredInstant};
use crate::time::Clock;
use crate::util::text::reveal_hidden;

type Text<'a> = Cow<'a, str>;

/// A tickler as a program sees it.
#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View<'a> {
    id: &'a str,
    title: Text<'a>,
    body: Text<'a>,
    due: StoredInstant,
    due_local: String,
    tags: Vec<Text<'a>>,
    creator: Text<'a>,
    notify: Text<'a>,
    #[serde(skip_serializing_if = "Not::not")]
    both: bool,
    status: Status,
    outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Not::not")]
    undated: bool,
    #[serde(skip_serializing_if = "Priority::is_normal")]
    priority: Priority,
    created_at: Option<StoredInstant>,
    updated_at: Option<StoredInstant>,
    completed_at: Option<StoredInstant>,
    #[serde(skip_serializing_if = "Not::not")]
    all_day: bool,
    #[serde(skip_serializing_if = "Not::not")]
    skipped: bool,
    recur: Option<SeriesRecord>,
    rule: Option<String>,
    /// The rule in words. Like `next`, it is shown only for a series that was just saved.
    repeats: Option<String>,
    next: Option<Vec<StoredInstant>>,
    /// What the tickler is a reminder of, when a lead makes it come due sooner.
    slot_local: Option<String>,
    nag: Option<NagRecord>,
    nag_state: Option<String>,
    last_fired_at: Option<StoredInstant>,
    nag_fire_count: u32,
    passed_slots: Option<NonZeroU32>,
    unanswered_before: Option<NonZeroU32>,
    project: Option<Text<'a>>,
    key: Option<Text<'a>>,
    when: Option<String>,
    delay: Option<&'a Duration>,
    #[serde(rename = "if")]
    precondition: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warn: &'a [Duration],
    expires: Option<&'a Duration>,
    /// Whether the tickler is paused now.
    #[serde(skip_serializing_if = "Not::not")]
    paused: bool,
    /// The current pause, or else the next.
    pause: Option<PauseView>,
    snooze_count: Option<u32>,
    first_due: Option<StoredInstant>,
    claimed_by: Option<Text<'a>>,
    claimed_until: Option<StoredInstant>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    log: Vec<NoteView<'a>>,
    origin: Option<&'a Origin>,
    resume: Option<String>,
    /// Whether this is a later occurrence, which is not stored yet.
    #[serde(skip_serializing_if = "Not::not")]
    projected: bool,
}

#[derive(Serialize)]
struct PauseView {
    from: StoredInstant,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<StoredInstant>,
}

#[derive(Serialize)]
struct NoteView<'a> {
    at: StoredInstant,
    text: Text<'a>,
}

impl<'a> View<'a> {
    /// Shows `tickler`, with local times in the clock's zone.
    pub fn new(tickler: &'a Tickler, clock: &Clock) -> Self {
        let Tickler {
            id,
            content,
            timing,
            delivery,
            progress,
            provenance,
        } = tickler;
        let notes = progress.log.iter().map(|note| NoteView {
            at: note.at.into(),
            text: reveal_hidden(&note.text),
        });
        let condition = |condition: &Condition| reveal_hidden(&condition.to_string()).into_owned();
        let claim = progress.claim(clock.now);
        Self {
            id,
            title: reveal_hidden(&content.title),
            body: reveal_hidden(&content.body),
            due: tickler.due().into(),
            due_local: super::tickler::due(tickler, clock),
            tags: content.tags.iter().map(|tag| reveal_hidden(tag)).collect(),
            creator: reveal_hidden(&provenance.creator),
            notify: reveal_hidden(tickler.channel().name()),
            both: delivery.is_both(),
            status: progress.state.status(),
            passed_slots: NonZeroU32::new(progress.passed_slots),
            unanswered_before: NonZeroU32::new(progress.unanswered_before),
            outcome: progress.state.outcome(),
            undated: timing.is_undated(),
            priority: content.priority,
            created_at: provenance.created_at.map(Into::into),
            updated_at: provenance.updated_at.map(Into::into),
            completed_at: progress.state.finished_at().map(Into::into),
            all_day: timing.is_all_day(clock),
            skipped: progress.state.is_skipped(),
            recur: tickler.series().map(SeriesRecord::for_reply),
            rule: tickler.series().map(rule),
            repeats: None,
            next: None,
            slot_local: slot_after_lead(tickler, clock),
            nag: delivery.nag().map(NagRecord::for_reply),
            nag_state: nag_state(tickler),
            last_fired_at: progress.fires.last_at.map(Into::into),
            nag_fire_count: progress.fires.nag_count,
            project: content
                .project
                .as_ref()
                .map(|project| reveal_hidden(&project.name)),
            key: content.key_name().map(reveal_hidden),
            when: tickler.condition().map(condition),
            delay: timing.wait.as_ref().and_then(|wait| wait.delay.as_ref()),
            precondition: delivery.precondition().map(condition),
            warn: &timing.warn,
            expires: timing.expires.as_deref(),
            paused: tickler.is_pending() && timing.is_paused(clock.now),
            pause: tickler.next_pause(clock.now).map(|pause| PauseView {
                from: pause.from.into(),
                until: pause.until.map(Into::into),
            }),
            snooze_count: timing.snoozes.as_ref().map(|snoozes| snoozes.count),
            first_due: timing
                .snoozes
                .as_ref()
                .map(|snoozes| snoozes.first_due.into()),
            claimed_by: claim.map(|claim| reveal_hidden(&claim.holder)),
            claimed_until: claim.map(|claim| claim.until.into()),
            log: notes.collect(),
            origin: provenance.local_origin(),
            resume: provenance.local_origin().map(resume_command),
            projected: provenance.is_projected,
        }
    }

    /// Adds the rule in words and the next dues, if `tickler` is in a series.
    pub(super) fn explain_series(&mut self, tickler: &Tickler) {
        self.repeats = super::repeat::repeats(tickler);
        self.next = super::repeat::next_dues(tickler)
            .map(|dues| dues.into_iter().map(Into::into).collect());
    }
}
