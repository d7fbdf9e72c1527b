//! ntfy. Messages go as JSON, which keeps their text out of the headers. A button posts to a second
//! topic, which we read, so the computer needs no open port.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::FailureKind::{ChannelDown, Failed};
use super::{
    Answer, Board, Failure, Inbox, Message, Respond, Said, Sender, Service, USUAL_TIMEOUT, buttons, web,
};
use crate::http::Client;
use crate::settings::section::{clean_token, web_address};
use crate::settings::{Secret, Section};
use crate::support::error::Parsed;
use crate::support::text::{one_line, shorten};
use crate::time::Clock;

pub const PUBLIC_SERVER: &str = "https://ntfy.sh";
/// ntfy turns a message of 4,096 bytes into an attachment, and refuses a body of 8,192. Counting bytes
/// as JSON has them keeps under both.
const LONGEST_MESSAGE: usize = 4000;
const LONGEST_TITLE: usize = 900;
const LONGEST_EVENT: u64 = 1 << 16;
/// The server sends a keepalive every 45 s.
const STREAM_PATIENCE: Duration = Duration::from_secs(120);

struct Ntfy {
    server: String,
    topic: String,
    token: Option<Secret>,
    reply_url: Option<String>,
    priority: Option<i64>,
    is_ahead: bool,
    timeout: Duration,
}

pub fn read(section: &Section) -> Parsed<Box<dyn Service>> {
    section.allow_only(&["url", "token", "token_env", "reply_url", "priority", "ahead", "timeout"])?;
    let expected = "a topic's address, such as \"https://ntfy.sh/my-topic\"";
    let address = |value: &toml_edit::Value| {
        let url = web_address(value.as_str()?)?;
        let (server, topic) = url.rsplit_once('/').filter(|(server, _)| !server.ends_with('/'))?;
        let is_topic =
            topic.len() <= 64 && topic.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        is_topic.then(|| (format!("{server}/"), topic.to_owned()))
    };
    let (server, topic) = section.required("url", expected, address)?;
    Ok(Box::new(Ntfy {
        server,
        topic,
        token: section.secret("token", clean_token)?,
        reply_url: section.optional("reply_url", expected, address)?.map(|(server, topic)| server + &topic),
        priority: section
            .optional("priority", "1 to 5", |value| value.as_integer().filter(|it| (1..=5).contains(it)))?,
        is_ahead: section.flag("ahead")? == Some(true),
        timeout: section.timeout()?.unwrap_or(USUAL_TIMEOUT),
    }))
}

fn json_bytes(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => c.len_utf8(),
    }
}

impl Ntfy {
    fn authorization(&self) -> Option<String> {
        Some(format!("Bearer {}", self.token.as_ref()?.reveal().ok()?))
    }

    fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value, Failure> {
        let answer = web::call(
            method,
            &format!("{}{path}", self.server),
            self.authorization().as_deref(),
            body,
            self.timeout,
        )?;
        let reason = answer.body["error"].as_str().unwrap_or("it gave no reason");
        match answer.status {
            200..300 => Ok(answer.body),
            status @ (401 | 403) => Err(ChannelDown
                .because(format!("HTTP {status}: {reason}. Check the token, and its access to the topic"))),
            status => Err(answer.kind().because(format!("HTTP {status}: {reason}"))),
        }
    }

    fn publish(&self, message: &Message, at: Option<Timestamp>, clock: &Clock) -> Result<Value, Failure> {
        let mut body = json!({
            "topic": self.topic,
            "title": shorten(&one_line(&message.tickler.title), LONGEST_TITLE, json_bytes),
            "message": message.compose("", clock, LONGEST_MESSAGE, json_bytes),
        });
        let action = |(label, data): &(&str, String)| json!({ "action": "http", "label": label, "url": self.reply_url, "body": data, "clear": true });
        let extras = [
            ("actions", (!message.buttons.is_empty()).then(|| message.buttons.iter().map(action).collect())),
            ("sequence_id", self.board().map(|_| buttons::reference(&message.tickler).into())),
            ("priority", self.priority.map(Value::from)),
            ("delay", at.map(|at| at.as_second().to_string().into())),
        ];
        extras
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| body[name] = value);
        let answer = self.call("POST", "", &body)?;
        // A captive portal, or the wrong site, says 200 too.
        if !answer["id"].is_string() || answer["event"] != "message" {
            return Err(ChannelDown.because(
                "something else answered, not ntfy; check url, and any sign-in page of the network",
            ));
        }
        Ok(answer)
    }
}

impl Service for Ntfy {
    fn send(&self, message: &Message, clock: &Clock) -> Result<(), Failure> {
        self.publish(message, None, clock).map(drop)
    }

    fn secret(&self) -> Option<&Secret> {
        self.token.as_ref()
    }

    fn inbox(&self) -> Option<&dyn Inbox> {
        self.reply_url.as_ref().map(|_| self as &dyn Inbox)
    }

    fn board(&self) -> Option<&dyn Board> {
        (self.is_ahead || self.reply_url.is_some()).then_some(self)
    }
}

impl Board for Ntfy {
    fn takes_ahead(&self) -> bool {
        self.is_ahead
    }

    fn hand(&self, message: &Message, at: Timestamp, clock: &Clock) -> Result<bool, Failure> {
        Ok(self.publish(message, Some(at), clock)?["sequence_id"].is_string())
    }

    fn cancel(&self, reference: &str) -> Result<(), Failure> {
        self.call("DELETE", &format!("{}/{reference}", self.topic), &json!({})).map(drop)
    }

    fn clear(&self, reference: &str) -> Result<(), Failure> {
        self.call("PUT", &format!("{}/{reference}/clear", self.topic), &json!({})).map(drop)
    }
}

impl Inbox for Ntfy {
    fn source(&self) -> String {
        self.reply_url.clone().unwrap_or_default()
    }

    fn listen(&self, cursor: &mut Option<String>, wait: bool, respond: &mut Respond) -> Result<(), Failure> {
        let (since, poll) = (cursor.as_deref().unwrap_or("all"), if wait { "" } else { "&poll=1" });
        let url = format!("{}/json?since={since}{poll}", self.source());
        let client = if wait {
            Client::for_stream(&url, STREAM_PATIENCE)
        } else {
            Client::for_url(&url, self.timeout)
        }?;
        // The token is for its own server alone.
        let authorization = self.authorization().filter(|_| url.starts_with(&self.server));
        let headers: Vec<(&str, &str)> =
            authorization.iter().map(|value| ("Authorization", value.as_str())).collect();
        let response = client.open("GET", &url, &headers, "")?;
        if response.status() != 200 {
            return Err(ChannelDown.because(format!(
                "HTTP {}; check reply_url, and access to that topic",
                response.status().as_u16()
            )));
        }
        let (mut events, mut line) = (BufReader::new(response.into_body().into_reader()), Vec::new());
        while (&mut events)
            .take(LONGEST_EVENT)
            .read_until(b'\n', &mut line)
            .map_err(|error| Failed.because(error.to_string()))?
            > 0
        {
            let event: Value = serde_json::from_slice(&std::mem::take(&mut line)).unwrap_or_default();
            let (Some("message"), Some(id), Some(body)) =
                (event["event"].as_str(), event["id"].as_str(), event["message"].as_str())
            else {
                continue;
            };
            let said_at = event["time"].as_i64().and_then(|second| Timestamp::from_second(second).ok());
            respond(&Answer { sender: Sender::default(), said_at, said: Said::Press(body.to_owned()) })
                .map_err(|cause| Failed.because(cause))?;
            *cursor = Some(id.chars().filter(char::is_ascii_alphanumeric).collect());
        }
        Ok(())
    }
}
