//! Every decision of `deliver`, with no I/O: no file, no socket, no thread and no clock.
//!
//! The caller [polls](DeliveryEngine::poll) with the current [`Situation`], saves the engine's
//! [state](DeliveryEngine::state), carries out the actions, and
//! [reports](DeliveryEngine::handle_event) how each ended.

#[cfg(test)]
mod agreement;
mod inboxes;
mod protocol;
mod queue;
#[cfg(test)]
mod run_simulation;
mod sending;
mod servers;
#[cfg(test)]
mod simulation;

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use inboxes::Inboxes;
pub use protocol::{Effect, Event, Mode, Now, Plan, Sent, ServerTask, Situation, TaskOutcome};
use queue::ChannelQueue;
use servers::Servers;

use super::outbox::Subject;
use super::state::DeliveryState;
use crate::features::runs::scheduler::{RunScheduler, SchedulerInput};
use crate::model::{Channel, TicklerId};
use crate::util::warning::Warning;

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
    /// The keys of the messages that an earlier process sent, and could not record.
    pub sent_earlier: HashSet<String>,
    /// The ids of the ticklers that a single pass has sent. It sends none twice.
    sent_in_pass: HashSet<TicklerId>,
    inboxes: Inboxes,
    servers: Servers,
    runs: RunScheduler,
}

struct Unrecorded {
    sent: Sent,
    /// The uptime of the next try.
    next_try: Duration,
}

impl DeliveryEngine {
    pub fn new(mode: Mode, state: DeliveryState) -> Self {
        Self {
            mode,
            state,
            queues: BTreeMap::new(),
            unrecorded: BTreeMap::new(),
            sent_earlier: HashSet::new(),
            sent_in_pass: HashSet::new(),
            inboxes: Inboxes::default(),
            servers: Servers::default(),
            runs: RunScheduler::default(),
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
    pub fn ids_under_way(&self) -> impl Iterator<Item = &str> {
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
            plan.effects.push(Effect::Record(sends));
        }
        let has_run_steps = !is_held_up && !is_recording && self.poll_runs(situation, &mut plan);
        plan.is_busy =
            is_held_up || is_recording || has_run_steps || self.poll_queues(situation, &mut plan);
        // Messages come first, since they share the server's allowance of requests.
        if !plan.is_busy {
            self.servers.poll(situation, &mut self.state, &mut plan);
        }
        plan.is_busy |= self.servers.are_busy();
        plan.is_stalled &= !self.servers.are_busy();
        plan.warnings
            .extend(self.servers.warnings(&self.state, situation.clock.now));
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

    /// Records an event. Returns a warning if the event is the start of one.
    pub fn handle_event(&mut self, event: Event, now: Now) -> Option<Warning> {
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
                    Some(failure) => self.state.inbox_errors.insert(
                        inbox,
                        format!("Answers on {channel} cannot be read: {}", failure.cause),
                    ),
                    None => self.state.inbox_errors.remove(&inbox),
                };
            }
            Event::Received { receipt, reference } => {
                self.state.record_receipt(receipt, reference, now.wall)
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

    /// Adds the next steps for runs to `plan`, and returns whether there are any.
    fn poll_runs(&mut self, situation: &Situation, plan: &mut Plan) -> bool {
        let steps = self.runs.poll(&SchedulerInput {
            ticklers: situation.ticklers,
            runs: situation.runs,
            now: situation.clock.now,
            uptime: situation.uptime,
            retries_steps: self.mode == Mode::Watch,
        });
        plan.unsent += self.runs.count_blocked(situation.runs);
        let has_steps = !steps.is_empty();
        plan.effects
            .extend(steps.into_iter().map(|step| Effect::Run(Box::new(step))));
        has_steps
    }

    fn add_unrecorded(&mut self, sent: Sent) {
        if let Subject::Digest(day) = sent.subject {
            self.state.digest_day = Some(day);
        }
        self.unrecorded
            .entry(sent.key.clone())
            .or_insert(Unrecorded {
                sent,
                next_try: Duration::ZERO,
            });
    }

    fn end_record(&mut self, key: &str) {
        self.sent_earlier.remove(key);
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
