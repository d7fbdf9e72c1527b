//! The object that `--json` prints and that MCP tools return as `structuredContent`.

use std::collections::HashSet;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::history;
use crate::model::tickler::Tickler;
use crate::ops::{Event, Outcome, Reply};
use crate::time::{Stamp, stamp};

#[derive(Serialize)]
pub struct ReplyView<'a> {
    now: String,
    #[serde(serialize_with = "ticklers")]
    ticklers: &'a Reply,
    total: usize,
    notes: Vec<&'a str>,
    /// What only some outcomes have.
    #[serde(flatten)]
    particulars: Value,
}

pub fn reply(reply: &Reply) -> ReplyView<'_> {
    let event = |event: &Event| {
        let Event { at, via, action, id, title, is_undone, .. } = event;
        let summary = history::summary(event, &reply.clock);
        json!({ "at": stamp(*at), "via": via, "action": action, "id": id, "title": title, "summary": summary, "undone": is_undone })
    };
    let particulars = match &reply.outcome {
        Outcome::Examined { findings } => {
            json!({ "findings": findings.iter().map(|(label, text)| json!({ "label": label, "text": text })).collect::<Value>() })
        }
        Outcome::Created { store } => json!({ "store": store.to_string_lossy() }),
        Outcome::History(events) => json!({ "history": events.iter().map(event).collect::<Value>() }),
        Outcome::Undone(events) => {
            json!({ "undone": events.iter().map(|it| format!("{} of {}", it.action, history::summary(it, &reply.clock))).collect::<Value>() })
        }
        _ => json!({}),
    };
    ReplyView {
        now: stamp(reply.clock.now),
        ticklers: reply,
        total: reply.total,
        notes: reply.all_notes().collect(),
        particulars,
    }
}

/// One at a time, so that a long history is not held twice.
fn ticklers<S: Serializer>(reply: &&Reply, serializer: S) -> Result<S::Ok, S::Error> {
    let mut seen = HashSet::new();
    serializer.collect_seq(reply.ticklers.iter().map(|each| {
        let mut view = each.view(&reply.clock);
        view.projected = matches!(reply.outcome, Outcome::Agenda { .. }) && !seen.insert(&each.id);
        view
    }))
}

/// Pollers in the field expect exactly these five fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PollItem<'a> {
    id: &'a str,
    title: &'a str,
    body: &'a str,
    due: String,
    last_fired_at: Option<Stamp>,
}

pub fn poll_item(tickler: &Tickler) -> PollItem<'_> {
    PollItem {
        id: &tickler.id,
        title: &tickler.title,
        body: &tickler.body,
        due: stamp(tickler.due),
        last_fired_at: tickler.last_fired_at,
    }
}
