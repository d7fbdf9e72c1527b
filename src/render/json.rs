//! The object that `--json` prints and that MCP tools return as `structuredContent`.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::{Serialize, Serializer};

use super::doctor::findings;
use super::history;
use super::recap::RecapView;
use super::runs::RunView;
use super::view::View;
use super::worded::Worded;
use crate::commands::{HistoryEntry, Reply, ReplyKind};
use crate::model::{Tickler, Via};
use crate::store::StoredInstant;
use crate::time::Clock;

/// A reply as JSON.
#[derive(Serialize)]
pub struct ReplyView<'a> {
    now: StoredInstant,
    #[serde(serialize_with = "serialize_ticklers")]
    ticklers: &'a Reply,
    total: usize,
    notes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    upcoming: Vec<View<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    runs: Option<Vec<RunView<'a>>>,
    #[serde(flatten)]
    extra: Option<Extra<'a>>,
}

/// The one further field that some kinds of reply have.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Extra<'a> {
    Store(Cow<'a, str>),
    Findings(Vec<FindingView>),
    History(Vec<HistoryView<'a>>),
    Undone(Vec<String>),
    Recap(RecapView<'a>),
    /// The local date on which an agenda starts.
    Today(jiff::civil::Date),
}

#[derive(Serialize)]
struct FindingView {
    label: &'static str,
    text: String,
}

#[derive(Serialize)]
struct HistoryView<'a> {
    at: StoredInstant,
    via: Via,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<&'a str>,
    action: &'a str,
    id: &'a str,
    title: &'a str,
    summary: String,
    undone: bool,
}

impl<'a> HistoryView<'a> {
    fn new(entry: &'a HistoryEntry, clock: &Clock) -> Self {
        Self {
            at: entry.at.into(),
            via: entry.via,
            client: entry.client.as_deref(),
            action: &entry.action,
            id: &entry.change.id,
            title: &entry.change.title,
            summary: history::summary(entry, clock),
            undone: entry.change.undone,
        }
    }
}

/// Returns a reply in the form that programs read.
pub fn reply(worded: &Worded) -> ReplyView<'_> {
    let reply = &worded.reply;
    let clock = &reply.clock;
    let extra = match &reply.kind {
        ReplyKind::Created { store } => Some(Extra::Store(store.to_string_lossy())),
        ReplyKind::Examined(found) => {
            let views = findings(found, clock)
                .into_iter()
                .map(|(label, text)| FindingView { label, text });
            Some(Extra::Findings(views.collect()))
        }
        ReplyKind::History(entries) => Some(Extra::History(
            entries
                .iter()
                .map(|entry| HistoryView::new(entry, clock))
                .collect(),
        )),
        ReplyKind::Undone(entries) => Some(Extra::Undone(
            entries
                .iter()
                .map(|entry| history::undone(entry, clock))
                .collect(),
        )),
        ReplyKind::Agenda { .. } => Some(Extra::Today(clock.today())),
        ReplyKind::Recap(recap) => Some(Extra::Recap(recap.as_ref().into())),
        _ => None,
    };
    let has_runs = !reply.runs.is_empty() || matches!(reply.kind, ReplyKind::Runs { .. });
    ReplyView {
        runs: has_runs.then(|| reply.runs.iter().map(RunView::from).collect()),
        upcoming: reply
            .upcoming
            .iter()
            .map(|tickler| View::new(tickler, clock))
            .collect(),
        now: clock.now.into(),
        ticklers: reply,
        total: reply.total,
        notes: worded.notes_and_faults().collect(),
        extra,
    }
}

/// Returns the bytes that a recap takes beside its ticklers.
pub(super) fn extra_size(reply: &Reply) -> usize {
    match &reply.kind {
        ReplyKind::Recap(recap) => {
            serde_json::to_string(&RecapView::from(recap.as_ref())).map_or(0, |json| json.len())
        }
        _ => 0,
    }
}

/// Serializes the ticklers one at a time, so that a long list is not held twice.
fn serialize_ticklers<S: Serializer>(reply: &&Reply, serializer: S) -> Result<S::Ok, S::Error> {
    let is_agenda = matches!(reply.kind, ReplyKind::Agenda { .. });
    let mut seen_ids = HashSet::new();
    serializer.collect_seq(reply.ticklers.iter().map(|tickler| {
        let mut view = View::new(tickler, &reply.clock);
        if matches!(
            reply.kind,
            ReplyKind::Created { .. } | ReplyKind::Previewed | ReplyKind::Edited
        ) {
            view.explain_series(tickler);
        }
        view.projected = is_agenda && !seen_ids.insert(&tickler.id);
        view
    }))
}

/// A tickler as `check --notify-due` shows it. Existing pollers expect exactly these five fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PollItem<'a> {
    id: &'a str,
    title: &'a str,
    body: &'a str,
    due: StoredInstant,
    last_fired_at: Option<StoredInstant>,
}

impl<'a> From<&'a Tickler> for PollItem<'a> {
    fn from(tickler: &'a Tickler) -> Self {
        Self {
            id: &tickler.id,
            title: &tickler.title,
            body: &tickler.body,
            due: tickler.due().into(),
            last_fired_at: tickler.fires.last_at.map(Into::into),
        }
    }
}
