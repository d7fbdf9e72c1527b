//! Every decision of `deliver`, with no I/O: no file, no socket, no thread and no clock.
//!
//! The caller [polls](DeliveryEngine::poll) with the present [`Situation`], saves the engine's
//! [state](DeliveryEngine::state), carries out the actions, and
//! [reports](DeliveryEngine::handle_event) how each ended.

mod inboxes;
mod protocol;
mod queue;
#[cfg(test)]
mod run_simulation;
mod runs;
mod servers;
#[cfg(test)]
mod simulation;

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use inboxes::Inboxes;
pub use protocol::{Action, Event, Mode, Now, Plan, Sent, ServerTask, Situation, TaskOutcome};
use queue::ChannelQueue;
pub use runs::{DueRun, RunSituation, RunStep};
use servers::Servers;

use super::outbox::{self, OutgoingMessage, Subject};
use super::routes::Failure;
use super::state::{DeliveryState, Hold, ServerMessage};
use crate::fault::Fault;
use crate::model::{Channel, Tickler};
use crate::render;

/// What was dealt with on another machine should not be sent, so the first messages wait for the
/// first sync. They wait no longer than this.
const MAX_WAIT_FOR_SYNC: Duration = Duration::from_secs(5);
const RECORD_RETRY: Duration = Duration::from_secs(1);

/// Decides what is sent, recorded, scheduled and listened to, and when.
pub struct DeliveryEngine {
    mode: Mode,
    state: DeliveryState,
    queues: BTreeMap<Channel, ChannelQueue>,
    /// The sends that the store has not recorded yet, by their keys. They are not sent again, or a
    /// full disk would flood a phone.
    unrecorded: BTreeMap<String, Unrecorded>,
    /// The ids of the ticklers that a single pass has sent. It sends none twice.
    sent_in_pass: HashSet<String>,
    inboxes: Inboxes,
    servers: Servers,
    runs: runs::Runs,
}

struct Unrecorded {
    sent: Sent,
    /// The uptime of the next try.
    next_try: Duration,
}

impl DeliveryEngine {
    /// Makes an engine that carries on from `state`.
    pub fn new(mode: Mode, state: DeliveryState) -> Self {
        Self {
            mode,
            state,
            queues: BTreeMap::new(),
            unrecorded: BTreeMap::new(),
            sent_in_pass: HashSet::new(),
            inboxes: Inboxes::default(),
            servers: Servers::default(),
            runs: runs::Runs::default(),
        }
    }

    /// Returns what must outlive this engine.
    pub fn state(&self) -> &DeliveryState {
        &self.state
    }

    /// Carries on from `state`, which another process may have changed.
    pub fn replace_state(&mut self, state: DeliveryState) {
        self.state = state;
    }

    /// Iterates over the [ids](Subject::ids) of what is being sent, or is sent and not yet
    /// recorded.
    pub fn ids_under_way(&self) -> impl Iterator<Item = &String> {
        let unrecorded = self
            .unrecorded
            .values()
            .map(|unrecorded| &unrecorded.sent.subject);
        self.in_flight()
            .map(|message| &message.subject)
            .chain(unrecorded)
            .flat_map(Subject::ids)
    }

    /// Whether any message is being sent.
    pub fn is_sending(&self) -> bool {
        self.in_flight().next().is_some()
    }

    /// Returns the sends that are due to be recorded. A process that has lost the right to send
    /// must still do that.
    pub fn sends_to_record(&self, uptime: Duration) -> Vec<Sent> {
        self.unrecorded
            .values()
            .filter(|unrecorded| unrecorded.next_try <= uptime)
            .map(|unrecorded| unrecorded.sent.clone())
            .collect()
    }

    /// Decides what to do now.
    pub fn poll(&mut self, situation: &Situation) -> Plan {
        let mut plan = Plan::default();
        self.inboxes
            .poll(situation, &self.state, self.mode, &mut plan);
        let awaits_sync = situation.is_syncing && situation.uptime < MAX_WAIT_FOR_SYNC;
        let is_held_up = awaits_sync || self.inboxes.hold_up_sending(self.mode, situation.uptime);
        if !is_held_up {
            for sent in self.servers.sent_by_servers(situation, &mut self.state) {
                self.add_unrecorded(sent);
            }
            self.servers
                .poll_listings(situation, &self.state, &mut plan);
        }
        // Recording changes the store, so nothing else is decided from this view of it.
        let sends = self.sends_to_record(situation.uptime);
        let is_recording = !sends.is_empty();
        if is_recording {
            plan.actions.push(Action::Record(sends));
        }
        let has_run_steps =
            !is_held_up && !is_recording && self.runs.poll(situation, self.mode, &mut plan);
        plan.is_busy =
            is_held_up || is_recording || has_run_steps || self.poll_queues(situation, &mut plan);
        // Messages come first, since they share the server's allowance of requests.
        if !plan.is_busy {
            self.servers.poll(situation, &mut self.state, &mut plan);
        }
        plan.is_busy |= self.servers.are_busy();
        plan.is_stalled &= !self.servers.are_busy();
        plan.problems
            .extend(self.servers.problems(&self.state, situation.clock.now));
        plan
    }

    /// Returns the time until a channel's pace allows its next send, if any channel is waiting for
    /// that.
    pub fn poll_timeout(&self, uptime: Duration) -> Option<Duration> {
        self.queues
            .values()
            .filter_map(|queue| queue.next_send().checked_sub(uptime))
            .min()
    }

    /// Takes note of an event. Returns a fault if the event is the start of one.
    pub fn handle_event(&mut self, event: Event, now: Now) -> Option<Fault> {
        match event {
            Event::SendEnded {
                channel,
                key,
                result,
            } => return self.end_send(channel, key, result, now),
            Event::RecordEnded {
                key,
                is_stored: true,
            } => self.end_record(&key),
            Event::RecordEnded {
                key,
                is_stored: false,
            } => {
                let unrecorded = self.unrecorded.get_mut(&key)?;
                unrecorded.sent.was_tried = true;
                unrecorded.next_try = now.uptime + RECORD_RETRY;
            }
            Event::ServerTaskEnded { channel, result } => {
                self.servers.end(channel, result, &mut self.state, now)
            }
            Event::ListeningEnded {
                channel,
                inbox,
                cursor,
                failure,
            } => {
                self.inboxes.end(
                    &inbox,
                    failure.as_ref().map(|failure| failure.kind),
                    now.uptime,
                );
                if let Some(cursor) = cursor {
                    self.state.cursors.insert(inbox.clone(), cursor);
                }
                match failure {
                    Some(failure) => self
                        .state
                        .inbox_errors
                        .insert(inbox, render::inbox_unreadable(&channel, &failure.cause)),
                    None => self.state.inbox_errors.remove(&inbox),
                };
            }
            Event::RunStepFailed { key } => self.runs.fail(key, now.uptime),
            Event::SendPutBack { channel, key } => {
                self.queues.get_mut(&channel)?.end(&key);
            }
            Event::Answered { key, reference } => {
                self.state.record_answer(key, reference, now.wall)
            }
        }
        None
    }

    /// Starts the next send of each channel that has room. Returns whether any message is being
    /// sent, or is waiting only for room.
    fn poll_queues(&mut self, situation: &Situation, plan: &mut Plan) -> bool {
        let mut due = self.due_by_channel(situation, plan);
        let mut is_moving = false;
        for (channel, capabilities) in situation.channels {
            let mut messages = outbox::messages(
                channel,
                due.remove(channel).unwrap_or_default(),
                situation.clock,
            );
            let reports = self.reports(channel, situation);
            plan.unsent += reports.len();
            messages.extend(reports);
            let queue = self.queues.entry(channel.clone()).or_default();
            queue.refresh(&messages, capabilities, situation.uptime);
            let has_ready_message = self.poll_queue(channel, messages, situation, plan);
            let queue = &self.queues[channel];
            is_moving |= (has_ready_message || queue.in_flight().next().is_some())
                && !queue.is_slow(situation.uptime);
        }
        self.queues.retain(|channel, queue| {
            situation.channels.contains_key(channel) || queue.in_flight().next().is_some()
        });
        // The failures of what another process is sending are in no queue here, but still count.
        if situation.sent_by_others.is_empty() {
            self.state
                .failures
                .retain(|key, _| self.queues.values().any(|queue| queue.contains(key)));
        }
        plan.is_stalled = !is_moving && self.is_sending();
        is_moving || plan.is_stalled
    }

    /// Returns the reports of runs that are to be sent on `channel` now. Nobody chose their time,
    /// so they obey the quiet hours.
    fn reports(&self, channel: &Channel, situation: &Situation) -> Vec<OutgoingMessage> {
        let is_taken = |key: &String| {
            situation.sent_by_others.contains(key) || self.ids_under_way().any(|id| id == key)
        };
        let runs = situation
            .runs
            .reports_for(channel)
            .filter(|run| !is_taken(&run.key) && !situation.clock.is_quiet());
        runs.map(|run| outbox::report(channel, run, situation.clock))
            .collect()
    }

    /// Returns the ticklers that each usable channel is to send, and counts the unsent ones in
    /// `plan`.
    fn due_by_channel<'a>(
        &self,
        situation: &Situation<'a>,
        plan: &mut Plan,
    ) -> BTreeMap<&'a Channel, Vec<&'a Tickler>> {
        let taken: HashSet<&String> = self
            .ids_under_way()
            .chain(&self.sent_in_pass)
            .chain(situation.sent_by_others)
            .collect();
        let mut due: BTreeMap<&Channel, Vec<&Tickler>> = BTreeMap::new();
        for tickler in situation.ticklers {
            let Some(channel) = outbox::channel_due(tickler, situation.config, situation.clock)
            else {
                continue;
            };
            let Some(capabilities) = situation.channels.get(channel) else {
                continue;
            };
            if taken.contains(&tickler.id) {
                continue;
            }
            // A scheduled message counts as unsent until its server has shown that it had it.
            plan.unsent += 1;
            let is_heads_up = !tickler.is_overdue(situation.clock.now);
            if (is_heads_up || !self.state.is_scheduled(tickler))
                && !outbox::is_untrusted(tickler, capabilities.takes_foreign_text)
            {
                due.entry(channel).or_default().push(tickler);
            }
        }
        due
    }

    /// Starts the channel's next send if it has room. Returns whether it has a message that is
    /// ready.
    fn poll_queue(
        &mut self,
        channel: &Channel,
        messages: Vec<OutgoingMessage>,
        situation: &Situation,
        plan: &mut Plan,
    ) -> bool {
        let now = Now {
            wall: situation.clock.now,
            uptime: situation.uptime,
        };
        if !messages.is_empty()
            && let Some(until) = self.state.paused_until(channel, now.wall)
        {
            plan.problems.push(Fault::ChannelPaused {
                channel: channel.clone(),
                until,
            });
            return false;
        }
        let queue = self.queues.entry(channel.clone()).or_default();
        // A pass says why it leaves a message untried. A watcher has reported each failure already.
        let untried = messages
            .iter()
            .filter(|message| self.mode == Mode::Once && !queue.was_deferred(&message.key));
        plan.problems.extend(untried.filter_map(|message| {
            Some(match self.state.hold(&message.key, now.wall)? {
                Hold::MayHaveArrived => Fault::MayHaveArrived(channel.clone()),
                Hold::KeepsFailing { until } => Fault::KeepsFailing {
                    tickler: message.content.tickler.label(),
                    channel: channel.clone(),
                    until,
                },
            })
        }));

        let batch = queue.pick(messages, &self.state, self.mode, now);
        let Some(first) = batch.first() else {
            return false;
        };
        let may_overtake = self.mode == Mode::Watch && self.state.attempts(&first.key) == 0;
        if queue.has_room(may_overtake, now.uptime) {
            for message in &batch {
                // An undo can bring back an arrival that was answered, and its new buttons must
                // work.
                self.state.answered.remove(&message.content.reference);
                queue.start(message.clone(), now.uptime);
            }
            plan.actions.push(Action::Send(channel.clone(), batch));
        }
        true
    }

    fn in_flight(&self) -> impl Iterator<Item = &OutgoingMessage> {
        self.queues.values().flat_map(ChannelQueue::in_flight)
    }

    fn end_send(
        &mut self,
        channel: Channel,
        key: String,
        result: Result<(), Failure>,
        now: Now,
    ) -> Option<Fault> {
        let queue = self.queues.get_mut(&channel)?;
        let message = queue.end(&key)?;
        if let Err(failure) = result {
            self.state
                .record_failure(&key, &channel, &failure, now.wall);
            let is_new = queue.fail(&key, failure.kind, now.uptime);
            return is_new.then(|| Fault::SendFailed {
                tickler: message.content.tickler.label(),
                channel,
                cause: failure.cause,
            });
        }
        queue.succeed(&mut self.state, now.uptime);
        if message.content.is_reminder() && queue.capabilities().server.is_some() {
            self.state.on_servers.insert(
                message.content.reference,
                ServerMessage {
                    channel: channel.clone(),
                    at: now.wall,
                    scheduled_text: None,
                },
            );
        }
        if self.mode == Mode::Once {
            self.sent_in_pass.extend(
                message
                    .subject
                    .ticklers()
                    .iter()
                    .map(|tickler| tickler.id.clone()),
            );
        }
        self.add_unrecorded(Sent {
            key,
            channel,
            subject: message.subject,
            by_server_at: None,
            was_tried: false,
        });
        None
    }

    fn add_unrecorded(&mut self, sent: Sent) {
        self.unrecorded
            .entry(sent.key.clone())
            .or_insert(Unrecorded {
                sent,
                next_try: Duration::ZERO,
            });
    }

    fn end_record(&mut self, key: &str) {
        let Some(Unrecorded { sent, .. }) = self.unrecorded.remove(key) else {
            return;
        };
        // The reminder that follows a heads-up stays scheduled.
        if matches!(sent.subject, Subject::HeadsUp(_)) {
            return;
        }
        for tickler in sent.subject.ticklers() {
            if let Some(message) = self.state.on_servers.get_mut(&tickler.reference()) {
                message.scheduled_text = None;
            }
        }
    }
}
