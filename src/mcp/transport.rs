//! JSON-RPC, a line at a time. rmcp's own stdio transport has no limit on a line, drops a last line that
//! lacks its newline, and stops waiting for replies 5 s after the input ends, when a lock may take 10.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use crate::support::{files, json, stdio};

/// The longest body, escaped in the costliest way, takes 1.2 MB.
const LONGEST_LINE: usize = 4 << 20;

pub struct Stdio {
    input: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
    input_ended: watch::Sender<bool>,
}

impl Stdio {
    /// The second value turns true when the input has ended.
    pub fn start() -> (Self, watch::Receiver<bool>) {
        let ((sender, input), (input_ended, ended)) = (mpsc::unbounded_channel(), watch::channel(false));
        std::thread::spawn(move || read_messages(&mut io::stdin().lock(), &sender));
        (Self { input, unanswered: HashSet::new(), input_ended }, ended)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = crate::support::error::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + 'static {
        match &message {
            JsonRpcMessage::Response(response) => self.unanswered.remove(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref().is_some_and(|id| self.unanswered.remove(id)),
            _ => false,
        };
        std::future::ready(write(&message))
    }

    /// rmcp drops this future whenever it has something to send, and then asks again.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let Some(message) = self.input.recv().await else {
            self.input_ended.send_replace(true);
            return if self.unanswered.is_empty() { None } else { std::future::pending().await };
        };
        match &message {
            JsonRpcMessage::Request(call)
                if !matches!(call.request, ClientRequest::SubscriptionsListenRequest(_)) =>
            {
                self.unanswered.insert(call.id.clone());
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification {
                    self.unanswered.retain(|id| Some(id) != cancelled.params.request_id.as_ref());
                }
            }
            _ => {}
        }
        Some(message)
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

fn write(message: &ServerJsonRpcMessage) -> crate::support::error::Result<()> {
    stdio::print(|out| stdio::json_line(out, message)).map(drop)
}

fn read_messages(
    input: &mut impl BufRead,
    sender: &mpsc::UnboundedSender<ClientJsonRpcMessage>,
) -> io::Result<()> {
    while !input.fill_buf()?.is_empty() {
        let (mut rest, mut start) = (Line { input, has_ended: false }, Vec::new());
        (&mut rest).take(LONGEST_LINE as u64 + 1).read_to_end(&mut start)?;
        let line = files::without_bom(&start);
        if line.trim_ascii().is_empty() && start.len() <= LONGEST_LINE {
            continue;
        }
        let parsed = match start.len() > LONGEST_LINE {
            true => Err(invalid(format!("it is longer than the limit of {} MiB", LONGEST_LINE >> 20))),
            false => parse(line),
        };
        match parsed {
            Ok(message) => drop(sender.send(message)),
            Err(error) => {
                // Under its id if that can be found, or the client would wait for ever.
                let id = id_of(line.chain(&mut rest));
                io::copy(&mut rest, &mut io::sink())?;
                drop(write(&JsonRpcMessage::error(error, id)));
            }
        }
    }
    Ok(())
}

fn invalid(cause: String) -> ErrorData {
    ErrorData::invalid_request(format!("cannot use this line: {cause}"), None)
}

fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    json::check_depth(line).map_err(invalid)?;
    let mut message: Value = serde_json::from_slice(line)
        .map_err(|error| ErrorData::parse_error(format!("this line is not valid JSON: {error}"), None))?;
    if let Some(arguments) = message.pointer_mut("/params/arguments") {
        super::arguments::unwrap_json(arguments);
    }
    serde_json::from_value(message).map_err(|_| invalid("it is not one JSON-RPC 2.0 message".to_owned()))
}

fn id_of(line: impl Read) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Addressed {
        id: RequestId,
    }
    serde_json::from_reader(BufReader::new(line)).ok().map(|Addressed { id }| id)
}

/// Reads up to the next line break, which it swallows.
struct Line<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for Line<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || out.is_empty() {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(out.len())];
        let line_break = available.iter().position(|&byte| byte == b'\n');
        let length = line_break.unwrap_or(available.len());
        out[..length].copy_from_slice(&available[..length]);
        self.has_ended = line_break.is_some() || length == 0;
        self.input.consume(length + usize::from(line_break.is_some()));
        Ok(length)
    }
}
