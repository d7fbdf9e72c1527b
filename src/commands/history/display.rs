//! The entries of the change log, a line each.

use std::fmt;
use std::fmt::Formatter;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{History, HistoryEntry};
use crate::model::{Condition, Due, Via};
use crate::render::text::write_lines;
use crate::render::{CommandResult, Text};
use crate::store::StoredInstant;
use crate::store::fields::{self, FieldKind};
use crate::time::{Clock, DATE_AND_TIME_FORMAT, parse_instant};
use crate::util::json::{self, JsonObject};
use crate::util::text::{one_line, quote, shorten_chars};

const MAX_VALUE_CHARS: usize = 80;

/// Describes the change of one field, given its name and its values before and after. It returns
/// `None` to leave the field out.
type DescribeField = fn(&str, [Option<&RawValue>; 2], &Clock) -> Option<String>;

impl CommandResult for History {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "No changes are recorded.");
        }
        write_lines(out, &self.0, |entry| line(entry, text))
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
        "summary": summary(entry, field_as_stored, clock),
        "undone": entry.change.undone,
    });
    if let Some(client) = &entry.client {
        view["client"] = json!(client);
    }
    view
}

fn line(entry: &HistoryEntry, text: &Text) -> String {
    let clock = &text.reply.clock;
    let summary = summary(
        entry,
        if text.is_for_person() {
            field_for_person
        } else {
            field_as_stored
        },
        clock,
    );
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
    format!("{at}  {via:7}  {action:9}  {summary}{undone}")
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
    format!(
        "{} of {}",
        entry.action,
        summary(entry, field_as_stored, clock)
    )
}

/// Says what changed: `"Pay rent" (407b66c5): title "Rent" → "Pay rent"`.
fn summary(entry: &HistoryEntry, describe: DescribeField, clock: &Clock) -> String {
    let change = &entry.change;
    if change.is_forgotten() {
        return "a tickler was deleted for good".to_owned();
    }
    let what = match (&change.before, &change.after) {
        (Some(before), Some(after)) => {
            changed_fields(&before.parse(), &after.parse(), describe, clock)
        }
        (Some(_), None) => "removed".to_owned(),
        (None, _) => "made".to_owned(),
    };
    format!("{}: {what}", change.label())
}

fn changed_fields(
    before: &JsonObject,
    after: &JsonObject,
    describe: DescribeField,
    clock: &Clock,
) -> String {
    let changes = before
        .names_with(after)
        .filter(|name| fields::is_shown_in_history(name))
        .filter_map(|name| match FieldKind::of(name) {
            FieldKind::Log => Some("notes".to_owned()),
            _ => describe(name, [before.raw(name), after.raw(name)], clock),
        });
    changes.collect::<Vec<_>>().join("; ")
}

fn field_as_stored(name: &str, values: [Option<&RawValue>; 2], clock: &Clock) -> Option<String> {
    let [old, new] = values.map(|raw| match raw.map(|raw| (raw, json::lossy_string(raw))) {
        None => "none".to_owned(),
        Some((_, Some(text))) => time_or_quoted(&text, clock),
        Some((raw, None)) => one_line(&shorten_chars(raw.get(), MAX_VALUE_CHARS)).into_owned(),
    });
    Some(format!("{} {old} → {new}", one_line(name)))
}

fn field_for_person(name: &str, values: [Option<&RawValue>; 2], clock: &Clock) -> Option<String> {
    match (name, values) {
        // The due and the action say as much.
        ("slot" | "allDay" | "skipped", _) => None,
        ("recur", [None, _]) => Some("now repeats".to_owned()),
        ("recur", [_, None]) => Some("no longer repeats".to_owned()),
        ("recur", _) => Some("its rule changed".to_owned()),
        _ => {
            let [old, new] = values.map(|raw| value_for_person(name, raw, clock));
            Some(format!("{} {old} → {new}", one_line(name)))
        }
    }
}

fn value_for_person(name: &str, raw: Option<&RawValue>, clock: &Clock) -> String {
    let value: Value = raw
        .and_then(|raw| serde_json::from_str(raw.get()).ok())
        .unwrap_or_default();
    if name == "when"
        && let Some(Condition::Done(id)) = value.as_str().map(Condition::parse)
    {
        return format!("{} is done", one_line(id.short()));
    }
    in_words(&value, clock)
}

/// Shows a stored value without the punctuation of JSON, and with its times in the user's zone.
fn in_words(value: &Value, clock: &Clock) -> String {
    match value {
        Value::Array(items) if !items.is_empty() => {
            let items: Vec<String> = items.iter().map(|item| in_words(item, clock)).collect();
            items.join(", ")
        }
        Value::Null | Value::Array(_) => "none".to_owned(),
        Value::Object(fields) => {
            let fields: Vec<String> = fields
                .iter()
                .map(|(name, value)| format!("{} {}", one_line(name), in_words(value, clock)))
                .collect();
            fields.join(" ")
        }
        Value::Bool(is_set) => if *is_set { "yes" } else { "no" }.to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => time_or_quoted(text, clock),
    }
}

fn time_or_quoted(text: &str, clock: &Clock) -> String {
    match parse_instant(text) {
        Some(at) => Due::from(StoredInstant::from(at)).show(&clock.local),
        None => quote(text),
    }
}
