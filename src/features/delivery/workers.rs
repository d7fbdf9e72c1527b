//! The requests that run on threads of their own, and what they tell the main thread.

use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use super::channels::{Answer, ChannelError, Message, Response, SendError, Service};
use super::engine::{Event, ServerTask, TaskOutcome};
use super::outbox::OutgoingMessage;
use super::routes::{RedactedError, Route};
use crate::model::Channel;
use crate::time::Clock;
use crate::util::error::Result;

/// A batch starts no send after this long, since its messages may be out of date by then.
const BATCH_TIME: Duration = Duration::from_millis(500);

/// What a worker sends to the main thread.
pub enum Input {
    Events(Vec<Event>),
    /// A run's program has ended. The result says whether that could be recorded.
    ProgramEnded(Result<()>),
    /// The listener waits for the outcome, since it acknowledges only an answer that is stored.
    Answer {
        inbox: String,
        answer: Box<Answer>,
        outcome: Sender<Result<Option<Response>>>,
    },
}

/// One channel's route, and the way back to the main thread.
pub struct Worker {
    pub channel: Channel,
    pub route: Route,
    pub clock: Clock,
    pub to_main_thread: Sender<Input>,
}

impl Worker {
    /// Runs `work` on a new thread, and sends the events that it returns to the main one.
    pub fn spawn(self, work: impl FnOnce(&Self) -> Vec<Event> + Send + 'static) {
        std::thread::spawn(move || {
            // The main thread is gone only if the process is ending.
            let _ = self.to_main_thread.send(Input::Events(work(&self)));
        });
    }

    /// Sends messages in turn, until one fails or the time is up.
    pub fn send(&self, batch: Vec<OutgoingMessage>) -> Vec<Event> {
        let started = Instant::now();
        let mut goes_on = true;
        let mut events = Vec::new();
        for OutgoingMessage {
            key,
            channel,
            content,
            ..
        } in batch
        {
            if goes_on {
                let result = self.send_one(&content, &mut events);
                goes_on = result.is_ok() && started.elapsed() < BATCH_TIME;
                events.push(Event::SendEnded {
                    channel,
                    key,
                    result,
                });
            } else {
                events.push(Event::SendPutBack { channel, key });
            }
        }
        events
    }

    /// Sends a message, and adds its receipt to `events`.
    fn send_one(&self, message: &Message, events: &mut Vec<Event>) -> Result<(), RedactedError> {
        let receipt = self
            .route
            .call(|service| service.send(message, &self.clock))?;
        // A thumbs-up completes by the receipt, and on a heads-up it only means "seen".
        let receipt = receipt.filter(|_| message.is_reminder());
        events.extend(receipt.map(|receipt| Event::Received {
            receipt,
            reference: message.answered_reference(),
        }));
        Ok(())
    }

    /// Sends the reminders that a person has asked to see again, until one fails. They can ask once
    /// more.
    fn send_again(&self, reminders: &[Message]) {
        let mut events = Vec::new();
        for message in reminders {
            if self.send_one(message, &mut events).is_err() {
                break;
            }
            std::thread::sleep(self.route.service.pace().after_success);
        }
        let _ = self.to_main_thread.send(Input::Events(events));
    }

    pub fn update_server(&self, task: &ServerTask) -> Vec<Event> {
        let result = self.route.call(|service| self.run_task(service, task));
        vec![Event::ServerTaskEnded {
            channel: self.channel.clone(),
            result,
        }]
    }

    /// Reads the channel's answers, and has the main thread apply each.
    pub fn listen(&self, inbox: String, mut cursor: Option<String>, waits: bool) -> Vec<Event> {
        let handler = |answer| self.apply_on_main_thread(answer, &inbox);
        let result = self.route.call(|service| match service.inbox() {
            Some(inbox) => inbox.listen(&mut cursor, waits, &handler),
            None => Ok(()),
        });
        vec![Event::ListeningEnded {
            channel: self.channel.clone(),
            inbox,
            cursor,
            failure: result.err(),
        }]
    }

    fn run_task(
        &self,
        service: &dyn Service,
        task: &ServerTask,
    ) -> Result<TaskOutcome, ChannelError> {
        let Some(server) = service.server() else {
            return Ok(TaskOutcome::Done);
        };
        match task {
            ServerTask::List { .. } => server.list().map(TaskOutcome::Listed),
            ServerTask::Cancel { reference } => {
                server.cancel(reference).map(|()| TaskOutcome::Done)
            }
            ServerTask::Clear { reference } => server.clear(reference).map(|()| TaskOutcome::Done),
            ServerTask::Schedule { message, at } => {
                let can_cancel = server.schedule(message, *at, &self.clock)?;
                Ok(if can_cancel {
                    TaskOutcome::Done
                } else {
                    TaskOutcome::CannotCancel
                })
            }
        }
    }

    fn apply_on_main_thread(
        &self,
        answer: Answer,
        inbox: &str,
    ) -> Result<Option<Response>, SendError> {
        let (outcome, receiver) = mpsc::channel();
        let input = Input::Answer {
            inbox: inbox.to_owned(),
            answer: Box::new(answer),
            outcome,
        };
        self.to_main_thread
            .send(input)
            .map_err(|_| SendError::Panic)?;
        let result = receiver.recv().map_err(|_| SendError::Panic)?;
        let response = result.map_err(SendError::AnswerNotStored)?;
        if let Some(response) = response
            .as_ref()
            .filter(|response| !response.reminders.is_empty())
        {
            self.send_again(&response.reminders);
        }
        Ok(response)
    }
}
