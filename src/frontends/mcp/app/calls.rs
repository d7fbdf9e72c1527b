//! The calls that the page makes. Each has the argument `view`, and is answered for a person.

use jiff::Timestamp;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::commands::Context;
use crate::model::Tickler;
use crate::render::page::{MAX_NAME, MCP};
use crate::render::paging::Page;
use crate::render::{self, Form, Medium, Reply, confirmation, repeat};
use crate::store::change_log::{Change, Connection, Operation};
use crate::time::Clock;
use crate::util::error::{Error, ErrorKind, inline_hints};
use crate::util::text::shorten_chars;

/// The argument that tells a call of the page from one of the model.
pub const ARGUMENT: &str = "view";

/// What the page says of itself in a call.
#[derive(Deserialize)]
pub struct ViewCall {
    /// A random id of this page, which tells its changes from the model's.
    id: String,
    /// The most rows that a list, or a section of one, is to have.
    pub rows: usize,
    /// Whether the call is to bring its `id` back from the bin, which no tool offers.
    #[serde(default)]
    pub restores: bool,
}

impl ViewCall {
    /// Returns the page's own connection, through the client of `server`.
    pub fn connection(&self, server: Connection) -> Connection {
        Connection {
            id: format!("view {}", shorten_chars(&self.id, MAX_NAME)),
            ..server
        }
    }
}

impl Page for ViewCall {
    fn room(&self, _reply: &Reply) -> usize {
        self.rows
    }

    fn size(&self, _tickler: &Tickler, _clock: &Clock) -> usize {
        1
    }
}

/// Returns `reply` as the page shows it. It names the page's changes that can be undone, and its last
/// change, by which the page learns what became of a call whose reply was lost.
pub fn success(mut reply: Box<Reply>, context: &Context) -> CallToolResult {
    let form = reply.result.form();
    for tickler in reply.ticklers.iter_mut().filter(|_| form != Form::Whole) {
        MCP.cut_tickler(tickler);
    }
    reply.notices.retain(|notice| !notice.is_about_arguments);

    let mut result = json!(render::json::reply(&reply));
    result["notes"] = json!(reply.notes_and_warnings(Medium::Terminal));
    let views = result["ticklers"].as_array_mut().into_iter().flatten();
    for (view, tickler) in views.zip(&reply.ticklers) {
        add_words(view, tickler, &reply);
    }
    // If the log cannot be read, the page is told nothing about its changes.
    if let Ok(mut steps) = context.store.change_log().read(&context.clock) {
        steps.retain(|step| step.connection == context.connection && step.unchanged.is_none());
        let undoable = steps.iter().filter(|step| {
            !step.is(Operation::Undo) && step.changes.iter().any(Change::is_undoable)
        });
        result["undoable"] = json!(
            undoable
                .filter_map(|step| step.id.as_ref())
                .collect::<Vec<_>>()
        );
        result["lastChange"] = json!(steps.last().and_then(|step| step.id.as_ref()));
    }
    CallToolResult::structured(result)
}

/// Adds what the page shows in words. It cannot work these out, since the browser's zone may not
/// be the user's.
fn add_words(view: &mut Value, tickler: &Tickler, reply: &Reply) {
    let clock = &reply.clock;
    let local = |at: Timestamp, format: &str| clock.local.wall(at).strftime(format).to_string();
    view["repeats"] = json!(repeat::repeats_for_person(tickler, clock));
    view["isOutstanding"] = json!(tickler.is_outstanding());
    view["words"] = json!({
        "heldBack": confirmation::held_back(tickler, clock),
        "pause": tickler.next_pause(clock.now).map(|pause| render::tickler::pause(pause, clock)),
        "awaited": tickler.open_wait().map(|wait| confirmation::awaited(wait, &reply.awaited)),
        "ringsAt": tickler.ringing_time(clock).map(|at| local(at, "%H:%M")),
        "noteDays": tickler.progress.log.iter().map(|note| local(note.at, "%-d %b")).collect::<Vec<_>>(),
    });
}

/// Returns `error` with no argument's name. Only a `refusal` is sure to have changed nothing.
pub fn failure(error: &Error) -> CallToolResult {
    let text = MCP.fit_message(&inline_hints(&error.cause().to_string()));
    let mut result = CallToolResult::error(vec![ContentBlock::text(&text)]);
    if !matches!(error.kind, ErrorKind::Broken | ErrorKind::Outside) {
        result.structured_content = Some(json!({ "refusal": text }));
    }
    result
}
