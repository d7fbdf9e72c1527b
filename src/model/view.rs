//! A tickler as replies and `command` channels show it. Programs rely on these fields.

use std::borrow::Cow;
use std::ops::Not;

use serde::Serialize;

use super::tickler::{Origin, Tickler};
use crate::recur::{Nag, Series};
use crate::support::json::Members;
use crate::support::text::without_tags;
use crate::time::{Clock, Stamp, stamp};

type Text<'a> = Cow<'a, str>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View<'a> {
    id: &'a str,
    title: Text<'a>,
    body: Text<'a>,
    due: String,
    due_local: String,
    tags: Vec<Text<'a>>,
    creator: Text<'a>,
    notify: Text<'a>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_at: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    completed_at: Option<Stamp>,
    #[serde(skip_serializing_if = "Not::not")]
    all_day: bool,
    #[serde(skip_serializing_if = "Not::not")]
    skipped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    recur: Option<Series>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    /// What it is a reminder of, when a lead makes it come due sooner.
    #[serde(skip_serializing_if = "Option::is_none")]
    slot_local: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nag: Option<Nag>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nag_state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_fired_at: Option<Stamp>,
    nag_fire_count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    log: Vec<NoteView<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'a Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resume: Option<String>,
    /// A future occurrence in an agenda, which is not stored yet.
    #[serde(skip_serializing_if = "Not::not")]
    pub projected: bool,
}

#[derive(Serialize)]
struct NoteView<'a> {
    at: String,
    text: Text<'a>,
}

impl Tickler {
    pub fn view(&self, clock: &Clock) -> View<'_> {
        let series = self.series.as_deref();
        // A calendar's exceptions can be many, and tell a reader little.
        let plain = |series: &Series| Series {
            unknown: Members::default(),
            except: Vec::new(),
            extra: Vec::new(),
            ..series.clone()
        };
        View {
            id: &self.id,
            title: without_tags(&self.title),
            body: without_tags(&self.body),
            due: stamp(self.due),
            due_local: clock.local.show(self.due),
            tags: self.tags.iter().map(|tag| without_tags(tag)).collect(),
            creator: without_tags(&self.creator),
            notify: without_tags(self.notify.name()),
            status: self.status.name(),
            created_at: self.created_at,
            updated_at: self.updated_at,
            completed_at: self.completed_at,
            all_day: self.is_all_day(clock),
            skipped: self.skipped && !self.is_pending(),
            recur: series.map(plain),
            rule: series.map(|series| series.describe(None)),
            slot_local: self.led_slot(clock),
            nag: self.nag.as_deref().map(|nag| Nag { unknown: Members::default(), ..nag.clone() }),
            nag_state: self.nag_state(),
            last_fired_at: self.last_fired_at,
            nag_fire_count: self.nag_fire_count,
            project: self.project.as_deref().map(without_tags),
            key: self.key.as_deref().map(without_tags),
            when: self.when.as_deref().map(without_tags),
            log: self
                .log
                .iter()
                .map(|note| NoteView { at: stamp(note.at), text: without_tags(&note.text) })
                .collect(),
            origin: self.own_origin(),
            resume: self.own_origin().map(Origin::resume_command),
            projected: false,
        }
    }

    /// The slot in words, for a series with a lead.
    pub fn led_slot(&self, clock: &Clock) -> Option<String> {
        self.series.as_ref()?.rule.lead.as_ref()?;
        Some(clock.local.show(self.slot_instant()?))
    }
}
