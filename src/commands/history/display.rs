//! The entries of the change log, a line each.

use std::fmt;
use std::fmt::Formatter;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{History, HistoryEntry};
use crate::model::{Due, Via};
use crate::render::text::write_lines;
use crate::render::{CommandResult, Text};
use crate::store::StoredInstant;
use crate::store::fields::{self, FieldKind};
use crate::time::{Clock, DATE_AND_TIME_FORMAT, parse_instant};
use crate::util::json::{self, JsonObject};
use crate::util::text::{one_line, quote, shorten_chars};

const MAX_VALUE_CHARS: usize = 80;

impl CommandResult for History {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "No changes are recorded.");
        }
        write_lines(out, &self.0, |entry| line(entry, &text.reply.clock))
    }

    fn json(&self, clock: &Clock) -> Value {
        let views: Vec<Value> = self.0.iter().map(|entry| view(entry, clock)).collect();
        json!({ "history": views })
    }
}

fn view(entry: &HistoryEntry, clock: &Clock) -> Value {
    let mut view = json!({
        "at": StoredInstant::from(entry.at),
        "via": entry.via,
        "action": entry.action,
        "id": entry.change.id,
        "title": entry.change.title,
        "summary": summary(entry, clock),
        "undone": entry.change.undone,
    });
    if let Some(client) = &entry.client {
        view["client"] = json!(client);
    }
    view
}

fn line(entry: &HistoryEntry, clock: &Clock) -> String {
    let at = clock.local.wall(entry.at).strftime(DATE_AND_TIME_FORMAT);
    let via = match (entry.via, &entry.client) {
        (Via::Cli, _) => "CLI".to_owned(),
        (Via::Mcp, None) => "MCP".to_owned(),
        (Via::Mcp, Some(client)) => format!("MCP ({})", one_line(client)),
        (Via::Phone, _) => "phone".to_owned(),
        (Via::Desktop, _) => "desktop".to_owned(),
        (Via::Sync, _) => "sync".to_owned(),
        (Via::Tickler, _) => "tickler".to_owned(),
    };
    let action = entry.action.to_string();
    let undone = if entry.change.undone { " (undone)" } else { "" };
    format!(
        "{at}  {via:7}  {action:9}  {}{undone}",
        summary(entry, clock)
    )
}

/// Says whose change something was, as the end of a sentence.
pub fn origin(via: Via, client: Option<&str>) -> String {
    match (via, client) {
        (Via::Cli, _) => "was made on the command line (CLI)".to_owned(),
        (Via::Mcp, None) => "an agent made over MCP".to_owned(),
        (Via::Mcp, Some(client)) => format!("the agent in {} made over MCP", quote(client)),
        (Via::Phone, _) => "was made from the phone".to_owned(),
        (Via::Desktop, _) => "was made from a desktop notification".to_owned(),
        (Via::Sync, _) => "came by a sync".to_owned(),
        (Via::Tickler, _) => "tickler made by itself".to_owned(),
    }
}

/// Says what an undo undid: `snooze of "Pay rent" (407b66c5): …`.
pub fn undone(entry: &HistoryEntry, clock: &Clock) -> String {
    format!("{} of {}", entry.action, summary(entry, clock))
}

/// Says what changed: `"Pay rent" (407b66c5): title "Rent" → "Pay rent"`.
fn summary(entry: &HistoryEntry, clock: &Clock) -> String {
    let change = &entry.change;
    if change.is_forgotten() {
        return "a tickler was deleted for good".to_owned();
    }
    let what = match (&change.before, &change.after) {
        (Some(before), Some(after)) => changed_fields(&before.parse(), &after.parse(), clock),
        (Some(_), None) => "removed".to_owned(),
        (None, _) => "made".to_owned(),
    };
    format!("{}: {what}", change.label())
}

fn changed_fields(before: &JsonObject, after: &JsonObject, clock: &Clock) -> String {
    let changes = before
        .names_with(after)
        .filter(|name| fields::is_shown_in_history(name))
        .map(|name| {
            if FieldKind::of(name) == FieldKind::Log {
                return "notes".to_owned();
            }
            let old = value(before.raw(name), clock);
            let new = value(after.raw(name), clock);
            format!("{} {old} → {new}", one_line(name))
        });
    changes.collect::<Vec<_>>().join("; ")
}

fn value(raw: Option<&RawValue>, clock: &Clock) -> String {
    let Some(raw) = raw else {
        return "none".to_owned();
    };
    let Some(text) = json::lossy_string(raw) else {
        return one_line(&shorten_chars(raw.get(), MAX_VALUE_CHARS)).into_owned();
    };
    match parse_instant(&text) {
        Some(at) => Due::from(StoredInstant::from(at)).show(&clock.local),
        None => quote(&text),
    }
}
