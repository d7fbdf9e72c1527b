//! The object that `--json` prints and that MCP tools return as `structuredContent`.

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Form, Medium, Reply, View};
use crate::model::{ChangeId, Tickler};
use crate::store::StoredInstant;

#[derive(Serialize)]
pub struct ReplyView<'a> {
    now: StoredInstant,
    #[serde(serialize_with = "serialize_ticklers")]
    ticklers: &'a Reply,
    total: usize,
    notes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<&'a ChangeId>,
    #[serde(flatten)]
    result: Value,
}

/// Returns a reply in the form that programs read.
pub fn reply(reply: &Reply) -> ReplyView<'_> {
    ReplyView {
        now: reply.clock.now.into(),
        ticklers: reply,
        total: reply.total,
        change: reply.change.as_ref(),
        notes: reply.notes_and_warnings(Medium::Pipe),
        result: reply.result.json(&reply.clock),
    }
}

/// Serializes the ticklers one at a time, so that a long list is not held twice.
fn serialize_ticklers<S: Serializer>(reply: &&Reply, serializer: S) -> Result<S::Ok, S::Error> {
    let form = reply.result.form();
    let mut views = serializer.serialize_seq(None)?;
    for tickler in reply.shown() {
        let mut view = View::new(&tickler, &reply.clock);
        if form == Form::Saved {
            view.explain_series(&tickler);
        }
        views.serialize_element(&view)?;
    }
    views.end()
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
            title: &tickler.content.title,
            body: &tickler.content.body,
            due: tickler.due().into(),
            last_fired_at: tickler.progress.fires.last_at.map(Into::into),
        }
    }
}
