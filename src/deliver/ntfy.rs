//! ntfy's JSON publishing, which keeps a reminder's text out of the headers.

use std::time::Duration;

use serde_json::json;

use super::route::{Failure, Reach};
use super::{http, message};
use crate::model::tickler::Tickler;
use crate::support::text::{one_line, shorten};
use crate::time::Clock;

/// ntfy turns a message of 4,096 bytes into an attachment, and refuses a body of 8,192. Counting bytes
/// as JSON has them keeps under both.
const LONGEST_MESSAGE: usize = 4000;
const LONGEST_TITLE: usize = 900;

fn json_bytes(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => c.len_utf8(),
    }
}

pub fn send(
    server: &str,
    topic: &str,
    token: Option<&str>,
    timeout: Duration,
    tickler: &Tickler,
    clock: &Clock,
) -> Result<(), Failure> {
    let body = json!({
        "topic": topic,
        "title": shorten(&one_line(&tickler.title), LONGEST_TITLE, json_bytes),
        "message": message::compose("", tickler, clock, LONGEST_MESSAGE, json_bytes),
    });
    let answer = http::post(server, token, &body, timeout)?;
    let reason = answer.body["error"].as_str().unwrap_or("it gave no reason");
    match answer.status {
        // A captive portal, or the wrong site, says 200 too.
        200..300 if answer.is_web_page => {
            Err(Reach::Channel.because("a web page answered, not ntfy; check url"))
        }
        200..300 => Ok(()),
        status @ (401 | 403) => Err(Reach::Channel
            .because(format!("HTTP {status}: {reason}. Check the token, and its access to the topic"))),
        status => Err(answer.reach().because(format!("HTTP {status}: {reason}"))),
    }
}
