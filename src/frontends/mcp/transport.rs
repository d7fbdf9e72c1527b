//! JSON-RPC over stdio. The transport in rmcp has no limit on a line and no batches, and it drops a
//! last line that lacks its newline. It also stops waiting for replies 5 s after the input ends,
//! while the store's lock may take 10.

use std::collections::{HashSet, VecDeque};
use std::io;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::sync::{mpsc, watch};

use super::lines::{self, Incoming, Line};
use crate::util::stdio;

/// How many lines are read ahead of the server.
const READ_AHEAD: usize = 16;

/// Reads stdin, and writes to stdout.
pub struct StdioTransport {
    lines: mpsc::Receiver<Line>,
    /// The messages that have been read, and not yet given to the server.
    queue: VecDeque<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
    batches: Vec<Batch>,
    input_ended: watch::Sender<bool>,
}

/// Requests that came in one line. Their responses go out in one line too.
#[derive(Default)]
struct Batch {
    awaited: HashSet<RequestId>,
    responses: Vec<ServerJsonRpcMessage>,
}

impl StdioTransport {
    /// Starts reading stdin.
    pub fn new() -> Self {
        Self {
            lines: read_ahead(),
            queue: VecDeque::new(),
            unanswered: HashSet::new(),
            batches: Vec::new(),
            input_ended: watch::Sender::new(false),
        }
    }

    /// Returns a value that turns true when the input has ended.
    pub fn input_ended(&self) -> watch::Receiver<bool> {
        self.input_ended.subscribe()
    }

    /// Queues the valid messages of `line`, and answers the others.
    fn accept(&mut self, line: Line) -> io::Result<()> {
        match line {
            Line::Ignored => {}
            Line::Single(Incoming::Valid(message)) => self.queue.push_back(*message),
            Line::Single(Incoming::Invalid(error, id)) => {
                write(&ServerJsonRpcMessage::error(error, id))?
            }
            Line::Batch(messages) => {
                let mut batch = Batch::default();
                for incoming in messages {
                    match incoming {
                        Incoming::Valid(message) => {
                            batch.awaited.extend(awaited_id(&message));
                            self.queue.push_back(*message);
                        }
                        Incoming::Invalid(error, id) => {
                            batch.responses.push(JsonRpcMessage::error(error, id))
                        }
                    }
                }
                self.batches.push(batch);
            }
        }
        self.write_finished_batches()
    }

    /// Stops waiting for a response to `id`, and returns the batch that the request was in.
    fn stop_awaiting(&mut self, id: &RequestId) -> Option<&mut Batch> {
        self.unanswered.remove(id);
        self.batches
            .iter_mut()
            .find_map(|batch| batch.awaited.remove(id).then_some(batch))
    }

    fn write_finished_batches(&mut self) -> io::Result<()> {
        for batch in self
            .batches
            .extract_if(.., |batch| batch.awaited.is_empty())
        {
            if !batch.responses.is_empty() {
                write(&batch.responses)?;
            }
        }
        Ok(())
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(response.id.clone()),
            JsonRpcMessage::Error(error) => error.id.clone(),
            _ => None,
        };
        let result = match id.and_then(|id| self.stop_awaiting(&id)) {
            Some(batch) => {
                batch.responses.push(message);
                self.write_finished_batches()
            }
            None => write(&message),
        };

        std::future::ready(result)
    }

    /// Returns the next message. rmcp drops and recreates this future whenever it has something to
    /// send. Write errors are ignored here, because the next send reports them.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.queue.is_empty() {
            let Some(line) = self.lines.recv().await else {
                self.input_ended.send_replace(true);
                return if self.unanswered.is_empty() {
                    None
                } else {
                    std::future::pending().await
                };
            };
            let _ = self.accept(line);
        }
        let message = self.queue.pop_front()?;
        self.unanswered.extend(awaited_id(&message));
        if let Some(id) = cancelled_id(&message) {
            self.stop_awaiting(id);
            let _ = self.write_finished_batches();
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read_ahead() -> mpsc::Receiver<Line> {
    let (sender, lines) = mpsc::channel(READ_AHEAD);
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(line)) = lines::next(&mut stdin) {
            if sender.blocking_send(line).is_err() {
                break;
            }
        }
    });
    lines
}

/// Returns the id of a request whose response is sure to come. That to `subscriptions/listen` is
/// not.
fn awaited_id(message: &ClientJsonRpcMessage) -> Option<RequestId> {
    let JsonRpcMessage::Request(call) = message else {
        return None;
    };
    let is_endless = matches!(call.request, ClientRequest::SubscriptionsListenRequest(_));
    (!is_endless).then(|| call.id.clone())
}

fn cancelled_id(message: &ClientJsonRpcMessage) -> Option<&RequestId> {
    let JsonRpcMessage::Notification(message) = message else {
        return None;
    };
    let ClientNotification::CancelledNotification(cancellation) = &message.notification else {
        return None;
    };
    cancellation.params.request_id.as_ref()
}

fn write(message: &impl serde::Serialize) -> io::Result<()> {
    stdio::buffered(&mut io::stdout().lock(), |out| {
        stdio::json_line(out, message)
    })
}
