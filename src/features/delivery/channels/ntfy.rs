//! The ntfy channel. Messages go as JSON, which keeps their text out of the headers. A button posts
//! to a second topic that tickler reads, so the computer needs no open port.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_with::skip_serializing_none;

use super::compose::SizeLimit;
use super::web::JsonRequest;
use super::{
    Answer, AnswerHandler, AnswerKind, ChannelError, ChannelErrorKind, Inbox, Message,
    MessageServer, SendError, Sender, ServerLimits, Service,
};
use crate::features::delivery::channels::Extras;
use crate::features::delivery::config::{NtfyConfig, TopicUrl};
use crate::model::{Priority, Reference};
use crate::render::chat::ListForm;
use crate::time::Clock;
use crate::util::http::{Client, HttpError, HttpRequest};
use crate::util::text::{one_line, shorten};

/// ntfy turns a message of 4,096 bytes into an attachment, and refuses a body of 8,192. Counting
/// bytes as JSON has them keeps under both.
const MESSAGE_LIMIT: SizeLimit = SizeLimit {
    max: 4000,
    size_of: bytes_in_json,
};
const MAX_TITLE_BYTES: usize = 900;
const MAX_EVENT_BYTES: u64 = 1 << 16;

/// The server sends a keepalive every 45 s.
const STREAM_TIMEOUT: Duration = Duration::from_secs(120);

/// ntfy schedules from 10 s to 3 days ahead. The margins allow for two clocks that differ.
const AHEAD: RangeInclusive<SignedDuration> =
    SignedDuration::from_secs(20)..=SignedDuration::from_mins(3 * 24 * 60 - 5);
/// ntfy allows 60 requests and then one in 5 s, and sends need their share.
const BATCH_SIZE: usize = 40;
const PAUSE_AFTER_BATCH: Duration = Duration::from_secs(300);

#[skip_serializing_none]
#[derive(Serialize)]
struct Publication<'a> {
    topic: &'a str,
    title: &'a str,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    actions: Vec<HttpAction<'a>>,
    sequence_id: Option<&'a str>,
    priority: Option<i64>,
    /// The time to send at, in Unix seconds.
    delay: Option<String>,
}

#[derive(Serialize)]
struct HttpAction<'a> {
    action: &'static str,
    label: &'a str,
    url: String,
    body: &'a str,
    clear: bool,
}

/// The server's response to a request, or one line of a topic's stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    id: Option<String>,
    event: String,
    time: Option<i64>,
    message: Option<String>,
    sequence_id: Option<Reference>,
    error: Option<String>,
}

fn bytes_in_json(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => character.len_utf8(),
    }
}

/// Maps a priority to ntfy's scale of 1 to 5, where 3 is the default. A high tickler is never
/// quieter than its channel, and a low one never louder.
fn priority(config: &NtfyConfig, priority: Priority) -> Option<i64> {
    match priority {
        Priority::High => config.priority.max(Some(4)),
        Priority::Normal => config.priority,
        Priority::Low => Some(config.priority.map_or(2, |own| own.min(2))),
    }
}

fn authorization(config: &NtfyConfig) -> Option<String> {
    let token = config.token.as_ref()?.reveal().ok()?;
    Some(format!("Bearer {token}"))
}

fn call(
    config: &NtfyConfig,
    method: &str,
    path: &str,
    body: &impl Serialize,
) -> Result<Event, ChannelError> {
    let url = format!("{}{path}", config.topic.server);
    let authorization = authorization(config);
    let request = JsonRequest {
        method,
        url: &url,
        authorization: authorization.as_deref(),
        timeout: config.timeout,
    };
    let response = request.send::<Event>(body)?;
    let kind = match response.status {
        200..300 => return Ok(response.body),
        401 | 403 => ChannelErrorKind::ChannelDown,
        _ => response.failure_kind(),
    };
    Err(kind.because(SendError::Ntfy {
        status: response.status,
        reason: response.body.error,
    }))
}

fn publish(
    config: &NtfyConfig,
    message: &Message,
    at: Option<Timestamp>,
    clock: &Clock,
) -> Result<Event, ChannelError> {
    let title = one_line(&message.tickler.content.title);
    let actions = message.buttons.iter().map(|button| HttpAction {
        action: "http",
        label: &button.label,
        url: config.address(),
        body: &button.data,
        clear: true,
    });
    let publication = Publication {
        topic: &config.topic.name,
        title: &shorten(&title, MAX_TITLE_BYTES, bytes_in_json),
        message: message.text("", MESSAGE_LIMIT, clock),
        actions: actions.collect(),
        sequence_id: config.server().is_some().then_some(&*message.reference),
        priority: priority(config, message.tickler.loudness()),
        delay: at.map(|at| at.as_second().to_string()),
    };
    let event = call(config, "POST", "", &publication)?;
    // A captive portal, or the wrong site, answers 200 too.
    if event.id.is_none() || event.event != "message" {
        return Err(ChannelErrorKind::ChannelDown.because(SendError::NotNtfy));
    }
    Ok(event)
}

/// Cancels or clears a message. A server that does not know the request will not know it next time
/// either, so that counts as done.
fn withdraw(config: &NtfyConfig, method: &str, path: &str) -> Result<(), ChannelError> {
    match call(
        config,
        method,
        &format!("{}/{path}", config.topic.name),
        &json!({}),
    ) {
        Ok(_)
        | Err(
            ChannelError {
                kind: ChannelErrorKind::Rejected,
                ..
            }
            | ChannelError {
                cause: SendError::Ntfy { status: 404, .. },
                ..
            },
        ) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Opens a topic's stream of events. `query` selects them.
fn subscribe(
    config: &NtfyConfig,
    topic_url: &str,
    query: &str,
    waits: bool,
) -> Result<impl BufRead + use<>, ChannelError> {
    let mut url = format!("{topic_url}/json?{query}");
    let client = if waits {
        Client::for_stream(&url, STREAM_TIMEOUT)?
    } else {
        url += "&poll=1";
        Client::new(&url, config.timeout)?
    };
    // The token is for its own server alone.
    let authorization = authorization(config).filter(|_| url.starts_with(&config.topic.server));
    let header = authorization
        .as_deref()
        .map(|value| ("Authorization", value));
    let response = client.open(HttpRequest {
        method: "GET",
        url: &url,
        headers: header.as_slice(),
        body: "",
    })?;
    match response.status().as_u16() {
        200 => Ok(BufReader::new(response.into_body().into_reader())),
        status => Err(ChannelErrorKind::ChannelDown.because(SendError::ReplyTopic(status))),
    }
}

/// Reads the next line of a stream. Returns `None` at the stream's end.
fn next_event(stream: &mut impl BufRead) -> Result<Option<Event>, HttpError> {
    let mut line = Vec::new();
    let length = stream
        .take(MAX_EVENT_BYTES)
        .read_until(b'\n', &mut line)
        .map_err(|error| HttpError::CutOff(error.to_string()))?;
    Ok((length > 0).then(|| serde_json::from_slice(&line).unwrap_or_default()))
}

impl Service for NtfyConfig {
    fn send(&self, message: &Message, clock: &Clock) -> Result<Option<String>, ChannelError> {
        publish(self, message, None, clock).map(|_| None)
    }

    fn list_form(&self) -> Option<ListForm> {
        Some(ListForm::Plain)
    }

    fn daily_limit(&self) -> Option<u32> {
        self.daily_limit
    }

    fn takes_approvals(&self) -> bool {
        self.takes_approvals
    }

    fn inbox(&self) -> Option<&dyn Inbox> {
        self.reply_topic.is_some().then_some(self)
    }

    fn server(&self) -> Option<&dyn MessageServer> {
        (self.schedules_ahead || self.reply_topic.is_some()).then_some(self)
    }
}

impl MessageServer for NtfyConfig {
    fn limits(&self) -> ServerLimits {
        ServerLimits {
            ahead: self.schedules_ahead.then_some(AHEAD),
            clears: !self.is_ios,
            batch_size: BATCH_SIZE,
            pause_after_batch: PAUSE_AFTER_BATCH,
        }
    }

    fn schedule(
        &self,
        message: &Message,
        at: Timestamp,
        clock: &Clock,
    ) -> Result<bool, ChannelError> {
        // A server from before version 2.16 ignores the sequence id, and leaves it out of its
        // response.
        Ok(publish(self, message, Some(at), clock)?
            .sequence_id
            .is_some())
    }

    fn list(&self) -> Result<Option<HashSet<Reference>>, ChannelError> {
        let mut stream = match subscribe(self, &self.topic.url(), "since=all&sched=1", false) {
            Err(ChannelError {
                cause: SendError::ReplyTopic(status),
                ..
            }) if status != 429 => return Ok(None),
            opened => opened?,
        };
        let mut references = HashSet::new();
        while let Some(event) = next_event(&mut stream)? {
            if event.event == "message" {
                references.extend(event.sequence_id);
            }
        }
        Ok(Some(references))
    }

    fn cancel(&self, reference: &str) -> Result<(), ChannelError> {
        withdraw(self, "DELETE", reference)
    }

    fn clear(&self, reference: &str) -> Result<(), ChannelError> {
        withdraw(self, "PUT", &format!("{reference}/clear"))
    }
}

impl Inbox for NtfyConfig {
    fn address(&self) -> String {
        self.reply_topic
            .as_ref()
            .map(TopicUrl::url)
            .unwrap_or_default()
    }

    fn listen(
        &self,
        cursor: &mut Option<String>,
        waits: bool,
        handler: &AnswerHandler,
    ) -> Result<(), ChannelError> {
        let query = format!("since={}", cursor.as_deref().unwrap_or("all"));
        let mut stream = subscribe(self, &self.address(), &query, waits)?;
        while let Some(event) = next_event(&mut stream)? {
            if event.event == "message"
                && let Some(id) = event.id
                && let Some(data) = event.message
            {
                let given_at = event
                    .time
                    .and_then(|second| Timestamp::from_second(second).ok());
                let answer = Answer {
                    id: id.clone(),
                    sender: Sender::default(),
                    given_at,
                    extras: Extras::default(),
                    kind: AnswerKind::Press(data),
                };
                handler(answer).map_err(|cause| ChannelErrorKind::Unclear.because(cause))?;
                // The cursor goes into a URL.
                *cursor = Some(id.chars().filter(char::is_ascii_alphanumeric).collect());
            }
        }
        Ok(())
    }
}
