//! The object that `--json` prints and that MCP tools return as `structuredContent`.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use crate::model::tickler::Tickler;
use crate::ops::{Outcome, Reply};
use crate::store::{NagRecord, RecurRecord};
use crate::time::{Zone, stamp};

#[derive(Serialize)]
pub struct ReplyView<'a> {
    now: String,
    #[serde(serialize_with = "ticklers")]
    ticklers: &'a Reply,
    total: usize,
    notes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    label: &'a str,
    text: &'a str,
}

pub fn reply(reply: &Reply) -> ReplyView<'_> {
    let findings = match &reply.outcome {
        Outcome::Examined { findings } => {
            findings.iter().map(|(label, text)| Finding { label, text }).collect()
        }
        _ => Vec::new(),
    };
    let notes = reply.all_notes().collect();
    ReplyView { now: stamp(reply.clock.now), ticklers: reply, total: reply.total, notes, findings }
}

/// One at a time, so that a long history is not held twice.
fn ticklers<S: Serializer>(reply: &&Reply, serializer: S) -> Result<S::Ok, S::Error> {
    let mut seen = HashSet::new();
    serializer.collect_seq(reply.ticklers.iter().map(|each| TicklerView {
        projected: reply.outcome == Outcome::Agenda && !seen.insert(&each.id),
        ..tickler(each, &reply.clock.local)
    }))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TicklerView<'a> {
    id: &'a str,
    title: &'a str,
    body: &'a str,
    due: String,
    due_local: String,
    tags: &'a [String],
    creator: &'a str,
    notify: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    completed_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recur: Option<RecurRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nag: Option<NagRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nag_state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_fired_at: Option<String>,
    nag_fire_count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    /// A future occurrence in an agenda, which is not stored yet.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    projected: bool,
}

pub fn tickler<'a>(tickler: &'a Tickler, local: &Zone) -> TicklerView<'a> {
    let series = tickler.series.as_deref();
    TicklerView {
        id: &tickler.id,
        title: &tickler.title,
        body: &tickler.body,
        due: stamp(tickler.due),
        due_local: local.show(tickler.due),
        tags: &tickler.tags,
        creator: &tickler.creator,
        notify: tickler.notify.name(),
        status: tickler.status.name(),
        created_at: tickler.created_at.map(stamp),
        completed_at: tickler.completed_at.map(stamp),
        recur: series.map(RecurRecord::from),
        rule: series.map(|series| series.describe(None)),
        nag: tickler.nag.as_deref().map(NagRecord::from),
        nag_state: tickler.nag_state(),
        last_fired_at: tickler.last_fired_at.map(stamp),
        nag_fire_count: tickler.nag_fire_count,
        project: tickler.project.as_deref(),
        key: tickler.key.as_deref(),
        projected: false,
    }
}

/// Pollers in the field expect exactly these five fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PollItem<'a> {
    id: &'a str,
    title: &'a str,
    body: &'a str,
    due: String,
    last_fired_at: Option<String>,
}

pub fn poll_item(tickler: &Tickler) -> PollItem<'_> {
    PollItem {
        id: &tickler.id,
        title: &tickler.title,
        body: &tickler.body,
        due: stamp(tickler.due),
        last_fired_at: tickler.last_fired_at.map(stamp),
    }
}
