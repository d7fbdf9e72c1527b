//! Executes what the engine decides. One thread owns the engine and writes the store. Each request
//! to a service runs on a thread of its own, so the store is never locked during one.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::buttons::Signer;
use super::channels::{Message, MessageKind};
use super::config_warnings::{config_warnings, unserved};
use super::engine::{DeliveryEngine, Effect, Event, Mode, Now, Plan, Sent, ServerTask, Situation};
use super::recording::record;
use super::routes::{Route, Routes};
use super::state::DeliveryState;
use super::workers::{Input, Worker};
use super::{FrontEnd, answering, buttons, digest, locks, unrecorded};
use crate::commands::{Context, ContextFactory};
use crate::features::conditions::ConditionTester;
use crate::features::delivery::outbox::Subject;
use crate::features::runs::scheduler::RunStep;
use crate::features::runs::steps::Performed;
use crate::features::runs::{Run, steps};
use crate::model::{Channel, Tickler};
use crate::store::{Lock, Snapshot, StoreWatcher};
use crate::util::error::Result;
use crate::util::warning::Warning;

/// How long a pass that has given up the delivery lock waits to get it back.
const RETURN_TIMEOUT: Duration = Duration::from_secs(3);

/// How often such a pass looks whether the test of a condition has ended.
const AWAY_TICK: Duration = Duration::from_millis(50);

/// What has happened since it was last taken.
#[derive(Default)]
pub struct Activity {
    /// The ticklers that were sent, as they now are, each with the channel that it went by.
    pub sent: Vec<Tickler>,
    /// The runs that have ended.
    pub runs: Vec<Run>,
    pub warnings: Vec<Warning>,
    pub has_failed_send: bool,
    /// Whether the store failed to record a send.
    pub has_unrecorded_send: bool,
    /// Whether the store was changed in a way that is worth a sync.
    pub has_changed: bool,
}

/// The engine, and the files and threads that it works through.
pub struct Driver {
    new_context: ContextFactory,
    front_end: FrontEnd,
    mode: Mode,
    started: Instant,
    engine: DeliveryEngine,
    saved_state: DeliveryState,
    /// The routes of the last config that could be read.
    routes: Routes,
    watcher: StoreWatcher,
    tester: ConditionTester,
    /// How many of the programs that this process has started are still running.
    running_programs: usize,
    /// Whether the first sync is still running.
    pub is_syncing: bool,
    to_main_thread: Sender<Input>,
    inputs: Receiver<Input>,
    /// The input that ended the last wait.
    first_input: Option<Input>,
    activity: Activity,
}

impl Driver {
    /// Creates a driver. The caller must hold the delivery lock.
    pub fn new(
        new_context: ContextFactory,
        front_end: FrontEnd,
        context: &Context,
        mode: Mode,
        watcher: StoreWatcher,
    ) -> Self {
        let state = DeliveryState::load(&context.store);
        let (to_main_thread, inputs) = mpsc::channel();
        let mut engine = DeliveryEngine::new(mode, state.clone());
        engine.sent_earlier = unrecorded::keys(&context.store, context.clock.now);
        Self {
            new_context,
            front_end,
            mode,
            started: Instant::now(),
            engine,
            saved_state: state,
            routes: Routes::default(),
            watcher,
            tester: match mode {
                Mode::Once => ConditionTester::for_one_pass(),
                Mode::Watch => ConditionTester::default(),
            },
            running_programs: 0,
            is_syncing: false,
            to_main_thread,
            inputs,
            first_input: None,
            activity: Activity::default(),
        }
    }

    /// Reads the store. It is parsed again only if it has changed since the last step.
    pub fn read_store(&mut self, context: &Context) -> Result<&Snapshot> {
        self.watcher.read(&context.store, &context.clock)
    }

    /// Returns what has happened since the last call.
    pub fn take_activity(&mut self) -> Activity {
        std::mem::take(&mut self.activity)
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
        self.take_in(&context);
        loop {
            let plan = self.poll(&context);
            // The state is saved before any action is taken, and even if the store cannot be read.
            let saved = self.save_state(&context);
            let mut plan = plan?;
            plan.warnings.extend(saved.err().map(Warning::from));
            let changes_store = plan
                .effects
                .iter()
                .any(|action| matches!(action, Effect::Record(_) | Effect::Run(_)));
            for action in plan.effects.drain(..) {
                self.perform(action, &context);
            }
            if !changes_store {
                return Ok(plan);
            }
        }
    }

    /// Gives up the delivery `lock` until a run, a slow send or a slow test has ended, so that
    /// other passes can work in the meantime. Returns the lock, or `None` if another process has
    /// kept it. All that this driver had under way is then finished and recorded.
    pub fn wait_without(&mut self, lock: Lock, context: &Context) -> Result<Option<Lock>> {
        let ids: Vec<&str> = self.engine.ids_under_way().collect();
        let _note = locks::SendingNote::write(&context.store, &ids)?;
        drop(lock);
        loop {
            while self.first_input.is_none() && !self.tester.has_result() {
                self.wait(AWAY_TICK);
            }
            if let Some(lock) = locks::delivery_lock(&context.store, RETURN_TIMEOUT)? {
                self.saved_state = DeliveryState::load(&context.store);
                self.engine.replace_state(self.saved_state.clone());
                return Ok(Some(lock));
            }
            let context = (self.new_context)()?;
            self.take_in(&context);
            self.record_all(
                self.engine.sends_to_record(self.started.elapsed()),
                &context,
            );
            if !self.engine.is_sending() && !self.tester.is_busy() && self.running_programs == 0 {
                return Ok(None);
            }
        }
    }

    fn take_in(&mut self, context: &Context) {
        while let Some(input) = self
            .first_input
            .take()
            .or_else(|| self.inputs.try_recv().ok())
        {
            self.handle_input(input, context);
        }
        match self.tester.collect_results(context) {
            Ok(warnings) => self.activity.warnings.extend(warnings),
            Err(error) => self.activity.warnings.push(error.into()),
        }
    }

    fn poll(&mut self, context: &Context) -> Result<Plan> {
        let Context {
            store,
            clock,
            config,
            ..
        } = context;
        // This comes before the store is read, since another process records a send before it
        // removes its note.
        let sent_by_others = &locks::sent_by_others(store);
        let snapshot = match self.mode {
            Mode::Once => self.watcher.read(store, clock)?,
            Mode::Watch => self.watcher.poll(store, clock)?,
        };
        let ticklers = snapshot.ticklers();
        let mut warnings = self.routes.mistakes();
        warnings.extend(config_warnings(context, &self.routes, ticklers));
        warnings.extend(context.warnings(snapshot));
        warnings.extend(
            self.tester
                .start_due_tests(context, snapshot)
                .err()
                .map(Warning::from),
        );
        if self.mode == Mode::Watch {
            warnings.extend(unserved(context, &self.routes, ticklers));
        }

        let digest =
            digest::due(context, &self.routes, self.engine.state()).unwrap_or_else(|error| {
                warnings.push(error.into());
                None
            });
        let mut plan = self.engine.poll(&Situation {
            digest: digest.as_ref(),
            ticklers,
            clock,
            uptime: self.started.elapsed(),
            config: &config.delivery,
            channels: &self.routes.capabilities(),
            is_syncing: self.is_syncing,
            sent_by_others,
            runs: &steps::gather(context, ticklers),
        });
        plan.warnings.splice(..0, warnings);
        plan.is_stalled |= !plan.is_busy && self.tester.is_slow();
        plan.is_busy |= self.tester.is_busy();
        plan.is_stalled |= !plan.is_busy && self.running_programs > 0;
        plan.is_busy |= self.running_programs > 0;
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
            Input::Events(events) => {
                for event in events {
                    self.handle_event(event, context);
                }
            }
            Input::ProgramEnded(recorded) => {
                self.running_programs -= 1;
                self.activity
                    .warnings
                    .extend(recorded.err().map(Warning::from));
            }
            Input::Answer {
                inbox,
                answer,
                outcome,
            } => {
                let result = answering::hand_over(
                    self.front_end,
                    context,
                    &self.routes,
                    self.engine.state(),
                    &inbox,
                    &answer,
                )
                .map(|applied| {
                    self.activity.has_changed |= applied.has_changed;
                    // A forged press is not remembered, or anyone could fill the file.
                    if applied.response.is_some() {
                        let key = answering::key_of(&inbox, &answer);
                        self.handle_event(
                            Event::Answered {
                                key,
                                reference: applied.answered,
                            },
                            context,
                        );
                        // The answer is acknowledged next, and must be known from then on.
                        // A failure shows in the plan.
                        let _ = self.save_state(context);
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
        self.activity.has_failed_send |= matches!(event, Event::SendEnded { result: Err(_), .. });
        self.activity
            .warnings
            .extend(self.engine.handle_event(event, now));
    }

    fn perform(&mut self, action: Effect, context: &Context) {
        match action {
            Effect::Record(sends) => self.record_all(sends, context),
            Effect::Run(step) => self.perform_run_step(*step, context),
            Effect::Send(channel, mut batch) => {
                for message in &mut batch {
                    self.add_buttons(&mut message.content, &channel, context);
                }
                self.spawn(channel, context, move |worker| worker.send(batch));
            }
            Effect::UpdateServer(channel, mut task) => {
                if let ServerTask::Schedule { message, .. } = &mut task {
                    self.add_buttons(message, &channel, context);
                }
                self.spawn(channel, context, move |worker| worker.update_server(&task));
            }
            Effect::Listen {
                channel,
                inbox,
                cursor,
            } => {
                let waits = self.mode == Mode::Watch;
                self.spawn(channel, context, move |worker| {
                    worker.listen(inbox, cursor, waits)
                });
            }
        }
    }

    fn perform_run_step(&mut self, step: RunStep, context: &Context) {
        let key = step.key().to_owned();
        let is_start = matches!(step, RunStep::Start(..));
        match steps::perform(step, context) {
            Ok(Performed::Begun(run)) => {
                self.running_programs += 1;
                let to_main_thread = self.to_main_thread.clone();
                let new_context = self.new_context;
                let started_at = context.clock.now;
                std::thread::spawn(move || {
                    let recorded =
                        run.execute(|| new_context().map_or(started_at, |later| later.clock.now));
                    let _ = to_main_thread.send(Input::ProgramEnded(recorded));
                });
            }
            Ok(Performed::Settled(mut reply)) => {
                self.activity.has_changed |= reply.has_changed;
                self.activity.runs.extend(reply.result);
                self.activity.warnings.append(&mut reply.warnings);
            }
            Ok(Performed::Nothing) if is_start => {
                self.handle_event(Event::RunStepFailed { key }, context)
            }
            Ok(Performed::Nothing) => {}
            Err(error) => {
                self.activity.warnings.push(error.into());
                self.activity.has_unrecorded_send = true;
                self.handle_event(Event::RunStepFailed { key }, context);
            }
        }
    }

    fn spawn(
        &self,
        channel: Channel,
        context: &Context,
        work: impl FnOnce(&Worker) -> Vec<Event> + Send + 'static,
    ) {
        let Some(Ok(route)) = self.routes.get(&channel).cloned() else {
            return;
        };
        Worker {
            channel,
            route,
            clock: context.clock.clone(),
            to_main_thread: self.to_main_thread.clone(),
        }
        .spawn(work);
    }

    /// Gives a message its buttons, if its channel takes answers. If they cannot be made, it goes
    /// without.
    fn add_buttons(&mut self, message: &mut Message, channel: &Channel, context: &Context) {
        let Some(Ok(Route { service, .. })) = self.routes.get(channel) else {
            return;
        };
        let words = match message.kind {
            _ if service.inbox().is_none() => return,
            MessageKind::Reminder => buttons::words_for(&message.tickler, context),
            MessageKind::HeadsUp => vec!["ok", "already done"],
            MessageKind::Backlog => vec!["each"],
            MessageKind::Question {
                can_be_allowed: true,
            } if service.takes_approvals() => vec!["allow", "deny", "always"],
            MessageKind::Question { .. } if service.takes_approvals() => vec!["deny"],
            MessageKind::Question { .. } | MessageKind::Announcement => return,
        };
        let reference = message.answered_reference();
        match Signer::for_store(&context.store) {
            Ok(signer) => message.buttons = signer.buttons(&words, &reference),
            Err(error) => self.activity.warnings.push(error.into()),
        }
    }

    /// Records sends in the store. Those of one kind and time share a write.
    fn record_all(&mut self, mut sends: Vec<Sent>, context: &Context) {
        let group = |sent: &Sent| (sent.subject.kind(), sent.by_server_at);
        sends.sort_by_key(|sent| {
            (
                group(sent),
                sent.subject.ticklers().first().map(Tickler::due),
            )
        });
        for sends in sends.chunk_by(|a, b| group(a) == group(b)) {
            let is_stored = record(sends, context, &mut self.activity);
            for sent in sends {
                // A digest is recorded in the state, and not in the store.
                let is_stored = is_stored
                    && (!matches!(sent.subject, Subject::Digest(_))
                        || self.saved_state.digest_day == self.engine.state().digest_day);
                unrecorded::set(&context.store, &sent.key, !is_stored, context.clock.now);
                self.handle_event(
                    Event::RecordEnded {
                        key: sent.key.clone(),
                        is_stored,
                    },
                    context,
                );
            }
        }
    }
}
