//! Reads the input a line at a time, in bounded memory whatever a line holds.

use std::io::{self, BufRead, Read};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId};
use serde_json::Value;

use crate::support::{files, json};

/// The longest body, escaped in the costliest way, takes 1.2 MB.
const LONGEST_LINE: usize = 4 << 20;
/// What is kept of each end of a longer line, to find its id in.
const END_KEPT: usize = 200;

/// A message, or the error to answer it with. That has its id if one can be found, or the client would
/// wait for ever.
pub type Received = Result<ClientJsonRpcMessage, (ErrorData, Option<RequestId>)>;

pub enum Line {
    One(Box<Received>),
    Batch(Vec<Received>),
    /// A blank line, or a malformed notification, which gets no answer.
    Nothing,
}

/// `None` at the end of the input.
pub fn next(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut start = Vec::new();
    if input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut start)? == 0 {
        return Ok(None);
    }
    if start.len() <= LONGEST_LINE || start.ends_with(b"\n") {
        return Ok(Some(parse(files::without_bom(&start))));
    }
    let mut end = start.split_off(start.len() - END_KEPT);
    while !end.ends_with(b"\n") && input.take(1 << 20).read_until(b'\n', &mut end)? > 0 {
        end.drain(..end.len().saturating_sub(END_KEPT));
    }
    let error = invalid(format!("it is longer than the limit of {} MiB", LONGEST_LINE >> 20));
    Ok(Some(Line::One(Box::new(Err((error, id_at_an_end(&start, &end)))))))
}

fn invalid(cause: String) -> ErrorData {
    ErrorData::invalid_request(format!("cannot use this line: {cause}"), None)
}

fn parse(line: &[u8]) -> Line {
    let refuse = |error| {
        Line::One(Box::new(Err((error, id_at_an_end(line, &line[line.len().saturating_sub(END_KEPT)..])))))
    };
    if line.trim_ascii().is_empty() {
        return Line::Nothing;
    }
    match json::check_depth(line).map(|()| serde_json::from_slice(line)) {
        Err(cause) => refuse(invalid(cause)),
        Ok(Err(error)) => {
            refuse(ErrorData::parse_error(format!("this line is not valid JSON: {error}"), None))
        }
        Ok(Ok(Value::Array(batch))) if !batch.is_empty() => {
            Line::Batch(batch.into_iter().filter_map(message).collect())
        }
        Ok(Ok(single)) => message(single).map_or(Line::Nothing, |received| Line::One(Box::new(received))),
    }
}

fn message(mut value: Value) -> Option<Received> {
    if let Some(arguments) = value.pointer_mut("/params/arguments") {
        super::arguments::unwrap_json(arguments);
    }
    let is_notification = value["method"].is_string() && value.get("id").is_none();
    let id = serde_json::from_value(value["id"].clone()).ok();
    match serde_json::from_value(value) {
        Ok(message) => Some(Ok(message)),
        Err(_) if is_notification => None,
        Err(_) => Some(Err((invalid("it is not one JSON-RPC 2.0 message".to_owned()), id))),
    }
}

/// Clients write the id before the params or after them. It counts if no brace lies between it and that
/// end of the line.
fn id_at_an_end(start: &[u8], end: &[u8]) -> Option<RequestId> {
    let (start, end) =
        (String::from_utf8_lossy(&start[..start.len().min(END_KEPT)]), String::from_utf8_lossy(end));
    let outermost = [start.split(['{', '[']).nth(1), end.rsplit(['}', ']']).nth(1)];
    outermost.into_iter().flatten().find_map(|members| {
        let value = members.split_once("\"id\"")?.1.trim_start().strip_prefix(':')?;
        serde_json::from_str(value.split([',', '}']).next()?).ok()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn each_line_is_taken_whatever_it_holds(lines in prop::collection::vec(r#"([\[\]{},:é7]|"id"|"method"|"ping"){0,12}"#, 0..4)) {
            let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
            let mut input = input.as_bytes();
            prop_assert_eq!(std::iter::from_fn(|| super::next(&mut input).unwrap()).count(), lines.len());
        }
    }
}
