//! Reads the input a line at a time, in bounded memory whatever a line holds.

use std::io::{self, BufRead, Read};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId};
use serde::Deserialize;
use serde_json::Value;

use super::coercion::unwrap_json;
use crate::util::{files, json};

/// The longest body, escaped in the costliest way, takes 1.2 MB.
const MAX_LINE_BYTES: usize = 4 << 20;
/// How much of each end of an unusable line is searched for its id.
const END_BYTES: usize = 200;
const SKIP_CHUNK_BYTES: u64 = 1 << 20;

/// One message of the input.
pub enum Incoming {
    Valid(Box<ClientJsonRpcMessage>),
    /// The error to answer with. It has the request's id if that can be found, or the client would
    /// wait forever.
    Invalid(ErrorData, Option<RequestId>),
}

pub enum Line {
    Single(Incoming),
    Batch(Vec<Incoming>),
    /// A blank line or a malformed notification, which gets no answer.
    Ignored,
}

/// Reads the next line. Returns `None` at the end of the input.
pub fn next(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    if input
        .take(MAX_LINE_BYTES as u64 + 1)
        .read_until(b'\n', &mut line)?
        == 0
    {
        return Ok(None);
    }
    if line.len() <= MAX_LINE_BYTES || line.ends_with(b"\n") {
        return Ok(Some(parse(&line)));
    }

    let mut end = last_bytes(&line).to_vec();
    while !end.ends_with(b"\n") && input.take(SKIP_CHUNK_BYTES).read_until(b'\n', &mut end)? > 0 {
        end = last_bytes(&end).to_vec();
    }
    let error = invalid(&format!(
        "it is longer than the limit of {} MiB",
        MAX_LINE_BYTES >> 20
    ));
    Ok(Some(Line::Single(Incoming::Invalid(
        error,
        find_id(&line, &end),
    ))))
}

fn last_bytes(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(END_BYTES)..]
}

fn invalid(cause: &str) -> ErrorData {
    ErrorData::invalid_request(format!("cannot use this line: {cause}"), None)
}

fn not_json(cause: &str) -> ErrorData {
    ErrorData::parse_error(format!("this line is not valid JSON: {cause}"), None)
}

fn parse(line: &[u8]) -> Line {
    match parse_json(line) {
        Ok(None) => Line::Ignored,
        Ok(Some(Value::Array(batch))) if !batch.is_empty() => {
            Line::Batch(batch.into_iter().filter_map(to_message).collect())
        }
        Ok(Some(single)) => to_message(single).map_or(Line::Ignored, Line::Single),
        Err(error) => Line::Single(Incoming::Invalid(error, find_id(line, last_bytes(line)))),
    }
}

/// Returns `None` for a blank line.
fn parse_json(line: &[u8]) -> Result<Option<Value>, ErrorData> {
    let text = files::decode(line).map_err(|_| not_json("it is not UTF-8"))?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    if json::is_too_deep(&text) {
        return Err(invalid(&format!(
            "it nests deeper than the limit of {} levels",
            json::MAX_DEPTH
        )));
    }
    serde_json::from_str(&text)
        .map_err(|error| not_json(&error.to_string()))
        .map(Some)
}

/// Returns `None` for a malformed notification.
fn to_message(mut value: Value) -> Option<Incoming> {
    if let Some(arguments) = value.pointer_mut("/params/arguments") {
        unwrap_json(arguments);
    }
    let is_notification = value["method"].is_string() && value.get("id").is_none();
    let id = RequestId::deserialize(&value["id"]).ok();
    match serde_json::from_value(value) {
        Ok(message) => Some(Incoming::Valid(message)),
        Err(_) if is_notification => None,
        Err(_) => Some(Incoming::Invalid(
            invalid("it is not one JSON-RPC 2.0 message"),
            id,
        )),
    }
}

/// Finds the id of a request that cannot be parsed. Clients write it before the params or after
/// them, so it counts if no bracket lies between it and one end of the line.
fn find_id(start: &[u8], end: &[u8]) -> Option<RequestId> {
    let start = String::from_utf8_lossy(&start[..start.len().min(END_BYTES)]);
    let end = String::from_utf8_lossy(end);
    let first_members = start.split(['{', '[']).nth(1);
    let last_members = end.rsplit(['}', ']']).nth(1);
    first_members
        .and_then(id_among)
        .or_else(|| id_among(last_members?))
}

fn id_among(members: &str) -> Option<RequestId> {
    let (_, after_name) = members.split_once("\"id\"")?;
    let after_colon = after_name.trim_start().strip_prefix(':')?;
    let value = after_colon.split([',', '}']).next()?;
    serde_json::from_str(value).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::testing::seeded;

    const LINE: &str = r#"([\[\]{},:é7]|"id"|"method"|"ping"){0,12}"#;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn each_line_is_taken_whatever_it_holds(lines in prop::collection::vec(LINE, 0..4)) {
            let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
            let mut input = input.as_bytes();
            let taken = std::iter::from_fn(|| super::next(&mut input).unwrap()).count();
            prop_assert_eq!(taken, lines.len());
        }
    }
}
