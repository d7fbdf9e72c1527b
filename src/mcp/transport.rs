//! JSON-RPC over stdio. rmcp's own transport has no limit on a line and no batches, drops a last line
//! that lacks its newline, and stops waiting for replies 5 s after the input ends, when a lock may take 10.

use std::collections::{HashSet, VecDeque};
use std::io;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::sync::{mpsc, watch};

use super::lines::{self, Line};
use crate::support::error::{Error, Result};
use crate::support::stdio;

pub struct Stdio {
    input: mpsc::Receiver<Line>,
    queue: VecDeque<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
    batches: Vec<Batch>,
    input_ended: watch::Sender<bool>,
}

/// Its answers go out together.
#[derive(Default)]
struct Batch {
    awaited: HashSet<RequestId>,
    answers: Vec<ServerJsonRpcMessage>,
}

/// The id of a request whose answer is sure to come.
fn awaited_id(message: &ClientJsonRpcMessage) -> Option<RequestId> {
    match message {
        JsonRpcMessage::Request(call)
            if !matches!(call.request, ClientRequest::SubscriptionsListenRequest(_)) =>
        {
            Some(call.id.clone())
        }
        _ => None,
    }
}

impl Stdio {
    /// The second value turns true when the input has ended.
    pub fn start() -> (Self, watch::Receiver<bool>) {
        let ((sender, input), (input_ended, ended)) = (mpsc::channel(16), watch::channel(false));
        std::thread::spawn(move || {
            let mut stdin = io::stdin().lock();
            std::iter::from_fn(|| lines::next(&mut stdin).ok().flatten())
                .try_for_each(|line| sender.blocking_send(line).map_err(drop))
        });
        (
            Self {
                input,
                queue: VecDeque::new(),
                unanswered: HashSet::new(),
                batches: Vec::new(),
                input_ended,
            },
            ended,
        )
    }

    fn take(&mut self, line: Line) -> Result<()> {
        match line {
            Line::Nothing => {}
            Line::One(received) => match *received {
                Ok(message) => self.queue.push_back(message),
                Err((error, id)) => write(&ServerJsonRpcMessage::error(error, id))?,
            },
            Line::Batch(all) => {
                let mut batch = Batch::default();
                for received in all {
                    match received {
                        Ok(message) => {
                            batch.awaited.extend(awaited_id(&message));
                            self.queue.push_back(message);
                        }
                        Err((error, id)) => batch.answers.push(JsonRpcMessage::error(error, id)),
                    }
                }
                self.batches.push(batch);
            }
        }
        self.flush()
    }

    /// Stops waiting for `id`, and returns the batch that it was in.
    fn settle(&mut self, id: &RequestId) -> Option<&mut Batch> {
        self.unanswered.remove(id);
        self.batches.iter_mut().find_map(|batch| batch.awaited.remove(id).then_some(batch))
    }

    fn flush(&mut self) -> Result<()> {
        let whole = self.batches.extract_if(.., |batch| batch.awaited.is_empty());
        whole.filter(|batch| !batch.answers.is_empty()).try_for_each(|batch| write(&batch.answers))
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<()>> + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(response.id.clone()),
            JsonRpcMessage::Error(error) => error.id.clone(),
            _ => None,
        };
        std::future::ready(match id.and_then(|id| self.settle(&id)) {
            Some(batch) => {
                batch.answers.push(message);
                self.flush()
            }
            None => write(&message),
        })
    }

    /// rmcp drops this future whenever it has something to send, and then asks again.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.queue.is_empty() {
            let Some(line) = self.input.recv().await else {
                self.input_ended.send_replace(true);
                return if self.unanswered.is_empty() { None } else { std::future::pending().await };
            };
            let _ = self.take(line);
        }
        let message = self.queue.pop_front()?;
        self.unanswered.extend(awaited_id(&message));
        if let JsonRpcMessage::Notification(notice) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &notice.notification
            && let Some(id) = &cancelled.params.request_id
        {
            self.settle(id);
            let _ = self.flush();
        }
        Some(message)
    }

    async fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

fn write(message: &impl serde::Serialize) -> Result<()> {
    stdio::print(|out| stdio::json_line(out, message)).map(drop)
}
