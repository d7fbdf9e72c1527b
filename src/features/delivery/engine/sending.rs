//! Decides which messages each channel sends next, and records how a send ended.

use std::collections::{BTreeMap, HashSet};

use super::queue::ChannelQueue;
use super::{DeliveryEngine, Effect, Mode, Now, Plan, Sent, Situation};
use crate::features::delivery::outbox::{self, OutgoingMessage};
use crate::features::delivery::routes::RedactedError;
use crate::features::delivery::state::{Hold, ServerMessage};
use crate::model::{ActionKind, Channel, Tickler};
use crate::util::warning::Warning;

impl DeliveryEngine {
    /// Starts the next send of each channel that has room. Returns whether any message is being
    /// sent, or is waiting only for room.
    pub(super) fn poll_queues(&mut self, situation: &Situation, plan: &mut Plan) -> bool {
        let mut due = self.due_by_channel(situation, plan);
        let mut is_moving = false;
        for (channel, capabilities) in situation.channels {
            let mut due = due.remove(channel).unwrap_or_default();
            plan.unsent -= hold_back_repeats(
                &mut due,
                self.state
                    .count(channel)
                    .room_for_repeats(capabilities.daily_limit, situation.clock.now),
            );
            let mut messages =
                outbox::messages(channel, due, capabilities.list_form, situation.clock);
            let reports = self.reports(channel, situation);
            plan.unsent += reports.len();
            messages.extend(reports);
            messages.extend(self.digest(channel, situation));
            for message in messages
                .extract_if(.., |message| self.sent_earlier.contains(&message.key))
                .collect::<Vec<_>>()
            {
                self.add_unrecorded(Sent {
                    key: message.key,
                    channel: message.channel,
                    subject: message.subject,
                    by_server_at: None,
                    was_tried: false,
                });
                plan.unsent = plan.unsent.saturating_sub(1);
                is_moving = true;
            }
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
        let is_taken = |key: &str| {
            situation.sent_by_others.contains(key) || self.ids_under_way().any(|id| id == key)
        };
        let runs = situation
            .runs
            .reports_for(channel)
            .filter(|run| !is_taken(&run.key) && !situation.clock.is_quiet());
        runs.map(|run| outbox::report(channel, run, situation.clock))
            .collect()
    }

    /// Returns the digest, if one is to be sent on `channel` now.
    fn digest(&mut self, channel: &Channel, situation: &Situation) -> Option<OutgoingMessage> {
        let due = situation
            .digest
            .filter(|due| due.channel == *channel && self.state.digest_day != Some(due.day))?;
        let Some(content) = due.message.clone() else {
            self.state.digest_day = Some(due.day);
            return None;
        };
        let message = outbox::digest(channel, due.day, content);
        let is_taken = message.subject.ids().any(|id| {
            situation.sent_by_others.contains(id) || self.ids_under_way().any(|other| other == id)
        });
        (!is_taken).then_some(message)
    }

    /// Returns the ticklers that each usable channel is to send, and counts the unsent ones in
    /// `plan`.
    fn due_by_channel<'a>(
        &self,
        situation: &Situation<'a>,
        plan: &mut Plan,
    ) -> BTreeMap<&'a Channel, Vec<(&'a Tickler, crate::model::Action<'a>)>> {
        let taken: HashSet<&str> = self
            .ids_under_way()
            .chain(self.sent_in_pass.iter().map(|id| &**id))
            .chain(situation.sent_by_others.iter().map(String::as_str))
            .collect();
        let mut due: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for tickler in situation.ticklers {
            let Some(action) = tickler.due_action(situation.config.sender(), situation.clock)
            else {
                continue;
            };
            let channel = action.channel;
            let Some(capabilities) = situation.channels.get(channel) else {
                continue;
            };
            if taken.contains(&*tickler.id) {
                continue;
            }
            // A scheduled message counts as unsent until its server has shown that it had it.
            plan.unsent += 1;
            let is_heads_up = action.kind == ActionKind::Warn;
            if (is_heads_up || !self.state.is_scheduled(tickler))
                && !outbox::is_untrusted(tickler, capabilities.takes_foreign_text)
            {
                due.entry(channel).or_default().push((tickler, action));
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
            plan.warnings.push(Warning::new(format!(
                "{channel} asked for a pause until {}.",
                situation.clock.local.show(until)
            )));
            return false;
        }
        let queue = self.queues.entry(channel.clone()).or_default();
        // A pass says why it leaves a message untried. A watcher has reported each failure already.
        let untried = messages
            .iter()
            .filter(|message| self.mode == Mode::Once && !queue.was_deferred(&message.key));
        plan.warnings.extend(untried.filter_map(|message| {
            Some(match self.state.hold(&message.key, now.wall)? {
                Hold::MayHaveArrived => Warning::new(format!(
            "A message on {channel} may have arrived already, so it waits some minutes for its \
             next try."
        )),
                Hold::KeepsFailing { until } => Warning::new(format!(
            "{tickler} keeps failing on {channel}, so its next try is at {}. To have it tried \
             sooner, run `tickler snooze {} 1s`.",
            situation.clock.local.show(until),
            message.content.tickler.label().id.as_argument(), tickler = message.content.tickler.label())),
            })
        }));

        let batch = queue.pick(
            messages,
            situation.ticklers.len(),
            &self.state,
            self.mode,
            now,
        );
        let Some(first) = batch.first() else {
            return false;
        };
        let may_overtake = self.mode == Mode::Watch && self.state.attempts(&first.key) == 0;
        if queue.has_room(may_overtake, now.uptime) {
            for message in &batch {
                // An undo can bring back an arrival that was answered, and its new buttons must
                // work.
                self.state
                    .answered
                    .remove(&message.content.answered_reference());
                queue.start(message.clone(), now.uptime);
            }
            plan.effects.push(Effect::Send(channel.clone(), batch));
        }
        true
    }

    /// Iterates over the messages that are being sent.
    pub(super) fn in_flight(&self) -> impl Iterator<Item = &OutgoingMessage> {
        self.queues.values().flat_map(ChannelQueue::in_flight)
    }

    /// Records how a send ended. Returns a warning if it is the first of its kind to fail.
    pub(super) fn end_send(
        &mut self,
        channel: Channel,
        key: String,
        result: Result<(), RedactedError>,
        now: Now,
    ) -> Option<Warning> {
        let queue = self.queues.get_mut(&channel)?;
        let message = queue.end(&key)?;
        if let Err(failure) = result {
            self.state
                .record_failure(&key, &channel, &failure, now.wall);
            let is_new = queue.fail(&key, failure.kind, now.uptime);
            return is_new.then(|| {
                Warning::new(format!(
                    "{tickler} is unsent on {channel}, and will be tried again: {cause}",
                    tickler = message.content.tickler.label(),
                    cause = failure.cause
                ))
            });
        }
        queue.succeed(&mut self.state, now.uptime);
        if queue.capabilities().daily_limit.is_some() || queue.capabilities().server.is_some() {
            self.state.record_publication(&channel, now.wall, now.wall);
        }
        if message.content.is_reminder() && queue.capabilities().server.is_some() {
            let repeats = Some(message.content.answered_reference())
                .filter(|arrival| *arrival != message.content.reference);
            self.state.on_servers.insert(
                message.content.reference,
                ServerMessage {
                    channel: channel.clone(),
                    at: now.wall,
                    scheduled_text: None,
                    repeats,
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
}

/// Keeps only as many of a nag's repeats as there is `room` for, and returns how many are held
/// back. The one that has waited longest goes first.
fn hold_back_repeats(due: &mut Vec<(&Tickler, crate::model::Action)>, room: usize) -> usize {
    let mut repeats: Vec<_> = due
        .extract_if(.., |(tickler, action)| {
            action.kind == ActionKind::Send && tickler.is_repeating_nag()
        })
        .collect();
    repeats.sort_by_key(|(tickler, _)| (tickler.content.priority, tickler.progress.fires.last_at));
    let held_back = repeats.drain(room.min(repeats.len())..).count();
    due.extend(repeats);
    held_back
}
