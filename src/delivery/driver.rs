//! Carries out what the engine decides. One thread owns the engine and writes the store. Each
//! request to a service runs on a thread of its own, so the store is never locked during one.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::answers;
use super::buttons::Signer;
use super::channels::{Answer, ChannelError, Message, Service};
use super::engine::{
    Action, DeliveryEngine, Event, Mode, Now, Plan, Sent, ServerTask, Situation, TaskOutcome,
};
use super::obstacles::{obstacles, unserved};
use super::outbox::Subject;
use super::routes::{Route, Routes};
use super::state::DeliveryState;
use crate::agents::conditions::ConditionTester;
use crate::commands::{self, Context, ContextFactory};
use crate::error::{Result, SendError};
use crate::fault::Fault;
use crate::model::{Channel, Tickler};
use crate::render::{self, Audience};
use crate::store::StoreWatcher;
use crate::time::Clock;

/// What has happened since the report was last taken.
#[derive(Default)]
pub struct Report {
    /// The ticklers that were sent, as they now are, each with the channel that it went by.
    pub sent: Vec<Tickler>,
    pub faults: Vec<Fault>,
    /// Whether the store failed to record a send.
    pub has_unrecorded_send: bool,
    /// Whether the store was changed in a way that is worth a sync.
    pub has_changed: bool,
}

/// What a worker thread sends to the main one.
enum Input {
    Event(Event),
    /// The listener waits for the outcome, since it acknowledges only an answer that is stored.
    Answer {
        inbox: String,
        answer: Answer,
        outcome: Sender<Result<Option<String>>>,
    },
}

/// The engine, and the files and threads that it works through.
pub struct Driver {
    new_context: ContextFactory,
    mode: Mode,
    started: Instant,
    engine: DeliveryEngine,
    saved_state: DeliveryState,
    /// The routes of the last config that could be read.
    routes: Routes,
    watcher: StoreWatcher,
    tester: ConditionTester,
    has_started_tests: bool,
    to_main_thread: Sender<Input>,
    inputs: Receiver<Input>,
    /// The input that ended the last wait.
    first_input: Option<Input>,
    report: Report,
}

impl Driver {
    /// Makes a driver. The caller must hold the delivery lock.
    pub fn new(new_context: ContextFactory, context: &Context, mode: Mode) -> Self {
        let state = DeliveryState::load(&context.store);
        let (to_main_thread, inputs) = mpsc::channel();
        Self {
            new_context,
            mode,
            started: Instant::now(),
            engine: DeliveryEngine::new(mode, state.clone()),
            saved_state: state,
            routes: Routes::default(),
            watcher: StoreWatcher::default(),
            tester: ConditionTester::default(),
            has_started_tests: false,
            to_main_thread,
            inputs,
            first_input: None,
            report: Report::default(),
        }
    }

    /// Returns what has happened since the last call.
    pub fn take_report(&mut self) -> Report {
        std::mem::take(&mut self.report)
    }

    /// Waits until a worker has something to tell, a channel's pace allows a send, or `longest` has
    /// passed.
    pub fn wait(&mut self, longest: Duration) {
        let timeout = self
            .engine
            .poll_timeout(self.started.elapsed())
            .map_or(longest, |timeout| timeout.min(longest));
        match self.first_input {
            // The last step failed before it got to the inputs.
            Some(_) => std::thread::sleep(timeout),
            None => self.first_input = self.inputs.recv_timeout(timeout).ok(),
        }
    }

    /// Handles what has ended, and starts what can be started. Returns the last plan, whose actions
    /// have been taken.
    pub fn step(&mut self) -> Result<Plan> {
        let context = (self.new_context)()?;
        if context.config.readable().is_ok() {
            self.routes = Routes::new(&context.config);
        }
        while let Some(input) = self
            .first_input
            .take()
            .or_else(|| self.inputs.try_recv().ok())
        {
            self.handle_input(input, &context);
        }
        match self.tester.collect_results(&context) {
            Ok(faults) => self.report.faults.extend(faults),
            Err(error) => self.report.faults.push(error.into()),
        }
        loop {
            let plan = self.poll(&context);
            // The state is saved before any action is taken, and even if the store cannot be read.
            let saved = self.save_state(&context);
            let mut plan = plan?;
            plan.problems.extend(saved.err().map(Fault::from));
            let changes_store = plan
                .actions
                .iter()
                .any(|action| matches!(action, Action::Record(_)));
            for action in plan.actions.drain(..) {
                self.perform(action, &context);
            }
            if !changes_store {
                return Ok(plan);
            }
        }
    }

    fn poll(&mut self, context: &Context) -> Result<Plan> {
        let Context {
            store,
            clock,
            config,
            ..
        } = context;
        let snapshot = match self.mode {
            Mode::Once => self.watcher.read(store, clock)?,
            Mode::Watch => self.watcher.poll(store, clock)?,
        };
        let ticklers = snapshot.ticklers();
        let mut problems = self.routes.mistakes();
        problems.extend(obstacles(context, &self.routes, ticklers));
        problems.extend(context.faults(snapshot));
        if self.mode == Mode::Watch || !self.has_started_tests {
            self.has_started_tests = true;
            problems.extend(
                self.tester
                    .start_due_tests(context, snapshot)
                    .err()
                    .map(Fault::from),
            );
        }
        if self.mode == Mode::Watch {
            problems.extend(unserved(context, &self.routes, ticklers));
        }

        let mut plan = self.engine.poll(&Situation {
            ticklers,
            clock,
            uptime: self.started.elapsed(),
            config: &config.delivery,
            channels: &self.routes.capabilities(),
        });
        plan.problems.splice(..0, problems);
        plan.is_busy |= self.tester.is_busy();
        Ok(plan)
    }

    fn save_state(&mut self, context: &Context) -> Result<()> {
        if *self.engine.state() != self.saved_state {
            self.engine.state().save(&context.store)?;
            self.saved_state = self.engine.state().clone();
        }
        Ok(())
    }

    fn handle_input(&mut self, input: Input, context: &Context) {
        match input {
            Input::Event(event) => self.handle_event(event, context),
            Input::Answer {
                inbox,
                answer,
                outcome,
            } => {
                let result =
                    answers::apply(context, &self.routes, self.engine.state(), &inbox, &answer)
                        .map(|applied| {
                            self.report.has_changed |= applied.has_changed;
                            if let Some(reference) = applied.answered {
                                self.handle_event(Event::Answered(reference), context);
                            }
                            applied.response
                        });
                // A listener that has gone will read the answer again.
                let _ = outcome.send(result);
            }
        }
    }

    fn handle_event(&mut self, event: Event, context: &Context) {
        let now = Now {
            wall: context.clock.now,
            uptime: self.started.elapsed(),
        };
        self.report
            .faults
            .extend(self.engine.handle_event(event, now));
    }

    fn perform(&mut self, action: Action, context: &Context) {
        let clock = context.clock.clone();
        match action {
            Action::Record(sent) => {
                let is_stored = self.record(&sent, context);
                self.handle_event(
                    Event::RecordEnded {
                        key: sent.key,
                        is_stored,
                    },
                    context,
                );
            }
            Action::Send(mut message) => {
                let channel = message.channel.clone();
                self.add_buttons(&mut message.content, &channel, context);
                self.spawn(channel, move |route, channel, _| {
                    let result = route.call(|service| service.send(&message.content, &clock));
                    Event::SendEnded {
                        channel,
                        key: message.key,
                        result,
                    }
                });
            }
            Action::UpdateServer(channel, mut task) => {
                if let ServerTask::Schedule { message, .. } = &mut task {
                    self.add_buttons(message, &channel, context);
                }
                self.spawn(channel, move |route, channel, _| Event::ServerTaskEnded {
                    channel,
                    result: route.call(|service| update_server(service, &task, &clock)),
                });
            }
            Action::Listen {
                channel,
                inbox,
                mut cursor,
            } => {
                let waits = self.mode == Mode::Watch;
                self.spawn(channel, move |route, channel, to_main_thread| {
                    let handler = |answer| apply_on_main_thread(answer, &inbox, to_main_thread);
                    let result = route.call(|service| {
                        service
                            .inbox()
                            .map_or(Ok(()), |inbox| inbox.listen(&mut cursor, waits, &handler))
                    });
                    Event::ListeningEnded {
                        channel,
                        inbox,
                        cursor,
                        failure: result.err(),
                    }
                });
            }
        }
    }

    /// Runs `work` on a new thread, and has the event that it returns handled.
    fn spawn(
        &self,
        channel: Channel,
        work: impl FnOnce(&Route, Channel, &Sender<Input>) -> Event + Send + 'static,
    ) {
        let Some(Ok(route)) = self.routes.get(&channel).cloned() else {
            return;
        };
        let to_main_thread = self.to_main_thread.clone();
        std::thread::spawn(move || {
            let event = work(&route, channel, &to_main_thread);
            // The main thread is gone only if the process is ending.
            let _ = to_main_thread.send(Input::Event(event));
        });
    }

    /// Gives a reminder its buttons, if its channel takes answers. If they cannot be made, it goes
    /// without.
    fn add_buttons(&mut self, message: &mut Message, channel: &Channel, context: &Context) {
        let takes_answers =
            matches!(self.routes.get(channel), Some(Ok(route)) if route.service.inbox().is_some());
        if takes_answers && message.is_reminder {
            match Signer::for_store(&context.store) {
                Ok(signer) => message.buttons = signer.buttons(&message.reference),
                Err(error) => self.report.faults.push(error.into()),
            }
        }
    }

    /// Records a send in the store, and returns whether the store could be written.
    fn record(&mut self, sent: &Sent, context: &Context) -> bool {
        let context = context.at(sent.by_server_at.unwrap_or(context.clock.now));
        let result = match &sent.subject {
            Subject::Pushed(tickler) => commands::record_send(&context, tickler),
            Subject::Escalated(ticklers) => commands::record_escalation(&context, ticklers),
        };
        let reply = match result {
            Ok(reply) => reply,
            Err(error) => {
                if !sent.was_tried {
                    self.report.faults.push(error.into());
                }
                self.report.has_unrecorded_send = true;
                return false;
            }
        };
        if sent.by_server_at.is_none() {
            for tickler in sent.subject.ticklers() {
                let stored = reply
                    .ticklers
                    .iter()
                    .find(|stored| stored.id == tickler.id)
                    .unwrap_or(tickler);
                self.report.sent.push(Tickler {
                    channel: sent.channel.clone(),
                    ..stored.clone()
                });
            }
        }
        self.report.has_changed |= reply.has_changed;
        self.report.faults.extend(reply.faults);
        true
    }
}

fn update_server(
    service: &dyn Service,
    task: &ServerTask,
    clock: &Clock,
) -> Result<TaskOutcome, ChannelError> {
    let Some(server) = service.server() else {
        return Ok(TaskOutcome::Done);
    };
    match task {
        ServerTask::Cancel { reference } => server.cancel(reference)?,
        ServerTask::Clear { reference } => server.clear(reference)?,
        ServerTask::Schedule { message, at } => {
            if !server.schedule(message, *at, clock)? {
                return Ok(TaskOutcome::CannotCancel);
            }
        }
    }
    Ok(TaskOutcome::Done)
}

fn apply_on_main_thread(
    answer: Answer,
    inbox: &str,
    to_main_thread: &Sender<Input>,
) -> Result<Option<String>, SendError> {
    let (outcome, receiver) = mpsc::channel();
    to_main_thread
        .send(Input::Answer {
            inbox: inbox.to_owned(),
            answer,
            outcome,
        })
        .map_err(|_| SendError::Panic)?;
    let result = receiver.recv().map_err(|_| SendError::Panic)?;
    result.map_err(|error| SendError::AnswerNotStored(render::error(&error, Audience::Cli)))
}
