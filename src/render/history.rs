//! The entries of the change log, a line each.

use serde_json::value::RawValue;

use super::tickler::name;
use crate::commands::HistoryEntry;
use crate::model::Via;
use crate::store::fields::{self, FieldKind};
use crate::support::json::{self, JsonObject};
use crate::support::text::{one_line, quote, shorten_chars};
use crate::time::{Clock, DATE_AND_TIME_FORMAT, SOMEDAY, parse_instant};

const MAX_VALUE_CHARS: usize = 80;

/// Returns a line of `history`.
pub fn line(entry: &HistoryEntry, clock: &Clock) -> String {
    let at = clock.local.wall(entry.at).strftime(DATE_AND_TIME_FORMAT);
    let via = match (entry.via, &entry.client) {
        (Via::Cli, _) => "CLI".to_owned(),
        (Via::Mcp, None) => "MCP".to_owned(),
        (Via::Mcp, Some(client)) => format!("MCP ({})", one_line(client)),
        (Via::Phone, _) => "phone".to_owned(),
        (Via::Sync, _) => "sync".to_owned(),
        (Via::Tickler, _) => "tickler".to_owned(),
    };
    let action = one_line(&entry.action);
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
        (Via::Sync, _) => "came by a sync".to_owned(),
        (Via::Tickler, _) => "tickler made by itself".to_owned(),
    }
}

/// Says what an undo took back: `snooze of "Pay rent" (407b66c5): …`.
pub fn undone(entry: &HistoryEntry, clock: &Clock) -> String {
    format!("{} of {}", one_line(&entry.action), summary(entry, clock))
}

/// Says what changed: `"Pay rent" (407b66c5): title "Rent" → "Pay rent"`.
pub fn summary(entry: &HistoryEntry, clock: &Clock) -> String {
    let change = &entry.change;
    if change.is_forgotten() {
        return "a tickler was deleted for good".to_owned();
    }
    let what = match (&change.before, &change.after) {
        (Some(before), Some(after)) => changed_fields(before, after, clock),
        (Some(_), None) => "removed".to_owned(),
        (None, _) => "made".to_owned(),
    };
    format!("{}: {what}", name(&change.label()))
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
        Some(at) if at == SOMEDAY => "someday".to_owned(),
        Some(at) => clock.local.show(at),
        None => quote(&text),
    }
}
