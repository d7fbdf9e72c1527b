//! Keeps a server's messages in step with the store. It schedules what is to ring while this
//! computer is off, cancels what has changed, and clears what was dealt with.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::protocol::{Effect, Now, Plan, Sent, ServerTask, Situation, TaskOutcome};
use crate::features::delivery::channels::{Message, ServerLimits};
use crate::features::delivery::outbox::Subject;
use crate::features::delivery::routes::RedactedError;
use crate::features::delivery::state::{DeliveryState, ServerMessage};
use crate::model::{Channel, Reference, Tickler};
use crate::util::digest::hash;
use crate::util::warning::Warning;

const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);
const LISTING_INTERVAL: SignedDuration = SignedDuration::from_mins(5);

/// A server that cannot cancel gets another chance after this long, since it may have been
/// upgraded.
const DISTRUST_LASTS: SignedDuration = SignedDuration::from_hours(3 * 24);

/// The work at each channel's server. All times here are uptimes.
#[derive(Default)]
pub struct Servers(BTreeMap<Channel, Server>);

/// A server is given one task at a time.
#[derive(Default)]
struct Server {
    running: Option<ServerTask>,
    tasks_in_batch: usize,
    next_task: Duration,
    last_error: Option<String>,
    /// When the server was last asked which messages it has, by the wall clock.
    listed_at: Option<Timestamp>,
    /// The earliest that it may be asked again.
    next_listing: Duration,
}

impl Server {
    /// Whether the server is to be asked which messages it has. It may have forgotten them, since
    /// by default it keeps them in memory.
    fn needs_listing(&self, channel: &Channel, state: &DeliveryState, now: Now) -> bool {
        let is_stale = self
            .listed_at
            .is_none_or(|at| now.wall.duration_since(at).abs() >= LISTING_INTERVAL);
        let needs_proof = |at: Timestamp| at <= now.wall && Some(at) > self.listed_at;
        self.running.is_none()
            && now.uptime >= self.next_listing
            && scheduled_on(channel, state).any(|message| is_stale || needs_proof(message.at))
    }
}

impl Servers {
    /// Asks each server that is due for it which messages it has.
    pub fn poll_listings(&mut self, situation: &Situation, state: &DeliveryState, plan: &mut Plan) {
        let now = Now {
            wall: situation.clock.now,
            uptime: situation.uptime,
        };
        for (channel, capabilities) in situation.channels {
            let server = self.0.entry(channel.clone()).or_default();
            if capabilities.server.is_some() && server.needs_listing(channel, state, now) {
                let task = ServerTask::List { at: now.wall };
                server.running = Some(task.clone());
                plan.effects
                    .push(Effect::UpdateServer(channel.clone(), task));
            }
        }
    }

    /// Returns the scheduled messages that a server still had at their time, and that the store is
    /// yet to record. One whose tickler has changed since, or whose server is no longer used, stops
    /// counting as scheduled, so that the tickler is sent.
    pub fn sent_by_servers(&self, situation: &Situation, state: &mut DeliveryState) -> Vec<Sent> {
        let mut sent = Vec::new();
        for (reference, message) in &mut state.on_servers {
            if message.scheduled_text.is_none() || message.at > situation.clock.now {
                continue;
            }
            let Some(capabilities) = situation.channels.get(&message.channel) else {
                continue;
            };
            let listed_at = self
                .0
                .get(&message.channel)
                .and_then(|server| server.listed_at);
            let tickler = situation.ticklers.iter().find(|tickler| {
                tickler.progress.fires.last_at.is_none()
                    && tickler.reference() == *reference
                    && scheduled(tickler, message.at) == *message
            });
            match tickler.filter(|_| capabilities.server.is_some()) {
                None => message.scheduled_text = None,
                Some(_) if listed_at < Some(message.at) => {}
                Some(tickler) => sent.push(Sent {
                    key: tickler.fire_key(),
                    channel: message.channel.clone(),
                    subject: Subject::Pushed(Box::new(tickler.clone())),
                    by_server_at: Some(message.at),
                    was_tried: false,
                }),
            }
        }
        sent
    }

    /// Starts the next task of each server that is free for one.
    pub fn poll(&mut self, situation: &Situation, state: &mut DeliveryState, plan: &mut Plan) {
        for (channel, capabilities) in situation.channels {
            let Some(limits) = &capabilities.server else {
                continue;
            };
            let server = self.0.entry(channel.clone()).or_default();
            let is_paused = situation.uptime < server.next_task
                || state.paused_until(channel, situation.clock.now).is_some();
            if is_paused || server.running.is_some() {
                continue;
            }
            if !limits.clears {
                state.on_servers.retain(|_, message| {
                    message.channel != *channel
                        || message.at > situation.clock.now
                        || message.scheduled_text.is_some()
                });
            }
            let has_room = state
                .count(channel)
                .has_room_for_upkeep(capabilities.daily_limit, situation.clock.now);
            let Some(task) = next_task(channel, limits, has_room, situation, state) else {
                server.tasks_in_batch = 0;
                continue;
            };
            server.tasks_in_batch += 1;
            if server.tasks_in_batch >= limits.batch_size {
                server.tasks_in_batch = 0;
                server.next_task = situation.uptime + limits.pause_after_batch;
            }
            if let ServerTask::Schedule { message, at } = &task {
                // The message is noted first, so that it can be cancelled even if the server's
                // response never comes.
                state.on_servers.insert(
                    message.reference.clone(),
                    ServerMessage {
                        channel: channel.clone(),
                        at: *at,
                        scheduled_text: None,
                        repeats: None,
                    },
                );
            }
            server.running = Some(task.clone());
            plan.effects
                .push(Effect::UpdateServer(channel.clone(), task));
        }
    }

    pub fn are_busy(&self) -> bool {
        self.0.values().any(|server| server.running.is_some())
    }

    pub fn warnings(&self, state: &DeliveryState, now: Timestamp) -> Vec<Warning> {
        let out_of_date = self.0.iter().filter_map(|(channel, server)| {
            Some(Warning::new(format!(
                "What the server of {channel} holds is not up to date: {cause}",
                cause = server.last_error.clone()?
            )))
        });
        let too_old = state
            .cannot_cancel
            .keys()
            .filter(|channel| cannot_cancel(channel, state, now));
        out_of_date
            .chain(too_old.map(|channel| Warning::new(format!(
            "{channel} cannot take a message back, so no more are handed ahead: that needs ntfy \
             2.16."
        ))))
            .collect()
    }

    pub fn end(
        &mut self,
        channel: Channel,
        result: Result<TaskOutcome, RedactedError>,
        state: &mut DeliveryState,
        now: Now,
    ) {
        let server = self.0.entry(channel.clone()).or_default();
        let Some(task) = server.running.take() else {
            return;
        };
        server.last_error = None;
        match (task, result) {
            (_, Err(failure)) => {
                server.last_error = Some(failure.cause);
                server.next_listing = now.uptime + PAUSE_AFTER_FAILURE;
                server.next_task = server.next_task.max(server.next_listing);
            }
            (ServerTask::List { at }, Ok(outcome)) => {
                server.listed_at = Some(at);
                for (reference, message) in &mut state.on_servers {
                    let is_there = match &outcome {
                        TaskOutcome::Listed(Some(references)) => references.contains(reference),
                        // A server that will not say is believed until the message's time, and no
                        // longer.
                        _ => message.at > at,
                    };
                    if message.channel == channel && !is_there {
                        message.scheduled_text = None;
                    }
                }
            }
            (ServerTask::Schedule { message, at }, Ok(outcome)) => {
                if outcome == TaskOutcome::CannotCancel {
                    state.cannot_cancel.insert(channel.clone(), now.wall);
                }
                state.record_publication(&channel, at, now.wall);
                state
                    .on_servers
                    .insert(message.reference, scheduled(&message.tickler, at));
            }
            (ServerTask::Cancel { reference } | ServerTask::Clear { reference }, Ok(_)) => {
                state.on_servers.remove(&reference);
                state.record_publication(&channel, now.wall, now.wall);
            }
        }
    }
}

fn scheduled_on<'a>(
    channel: &'a Channel,
    state: &'a DeliveryState,
) -> impl Iterator<Item = &'a ServerMessage> {
    state
        .on_servers
        .values()
        .filter(move |message| message.channel == *channel && message.scheduled_text.is_some())
}

/// Returns what the state holds for `tickler` once a server has agreed to send it.
fn scheduled(tickler: &Tickler, at: Timestamp) -> ServerMessage {
    let text = format!(
        "{}\n{}\n{}",
        tickler.content.title,
        tickler.content.body,
        tickler.progress.log.len()
    );
    ServerMessage {
        channel: tickler.channel().clone(),
        at,
        scheduled_text: Some(hash(&text)),
        repeats: None,
    }
}

fn cannot_cancel(channel: &Channel, state: &DeliveryState, now: Timestamp) -> bool {
    state
        .cannot_cancel
        .get(channel)
        .is_some_and(|&found| now.duration_since(found) < DISTRUST_LASTS)
}

/// Picks the server's next task. Outdated messages are withdrawn first, because a wrong message is
/// worse than a missing one. Near the daily limit, nothing is cleared or resubmitted.
fn next_task(
    channel: &Channel,
    limits: &ServerLimits,
    has_room_for_upkeep: bool,
    situation: &Situation,
    state: &DeliveryState,
) -> Option<ServerTask> {
    let now = situation.clock.now;
    let mut wanted = HashSet::new();
    let mut unscheduled = Vec::new();
    if let Some(ahead) = &limits.ahead {
        for (tickler, at) in first_sends(channel, *ahead.end(), situation) {
            let reference = tickler.reference();
            if state.on_servers.get(&reference) == Some(&scheduled(tickler, at)) {
                wanted.insert(reference);
            } else if ahead.contains(&at.duration_since(now)) && !cannot_cancel(channel, state, now)
            {
                let is_there = state
                    .on_servers
                    .get(&reference)
                    .is_some_and(|message| message.at == at && message.scheduled_text.is_none());
                wanted.insert(reference);
                unscheduled.extend((has_room_for_upkeep || !is_there).then_some((tickler, at)));
            }
        }
    }
    withdrawal(
        channel,
        &wanted,
        limits.clears && has_room_for_upkeep,
        situation,
        state,
    )
    .or_else(|| {
        let (tickler, at) = unscheduled.into_iter().min_by_key(|&(_, at)| at)?;
        Some(ServerTask::Schedule {
            message: Box::new(Message::reminder(tickler.clone())),
            at,
        })
    })
}

/// Iterates over the ticklers whose first message on `channel` is to be sent within `horizon`, each
/// with that time.
fn first_sends<'a>(
    channel: &'a Channel,
    horizon: SignedDuration,
    situation: &'a Situation,
) -> impl Iterator<Item = (&'a Tickler, Timestamp)> {
    let clock = situation.clock;
    situation
        .ticklers
        .iter()
        .filter(move |tickler| {
            tickler.channel() == channel && tickler.progress.fires.last_at.is_none()
        })
        .filter_map(|tickler| Some((tickler, tickler.next_fire(clock)?.since)))
        .filter(move |&(_, at)| at > clock.now && at.duration_since(clock.now) <= horizon)
}

/// Finds a message that is scheduled but not `wanted`, or that has arrived and has been
/// answered or repeated since.
fn withdrawal(
    channel: &Channel,
    wanted: &HashSet<Reference>,
    may_clear: bool,
    situation: &Situation,
    state: &DeliveryState,
) -> Option<ServerTask> {
    let now = situation.clock.now;
    let mut candidates = state
        .on_servers
        .iter()
        .filter(|(reference, message)| message.channel == *channel && !wanted.contains(*reference))
        .peekable();
    candidates.peek()?;
    let limit = situation.channels.get(channel)?.daily_limit;
    let clears_repeated = state.count(channel).has_room_to_clear_repeated(limit, now);
    let answerable: HashSet<Reference> = situation
        .ticklers
        .iter()
        .filter(|tickler| tickler.due() <= now && tickler.progress.awaits_answer())
        .map(Tickler::reference)
        .collect();
    candidates.find_map(|(reference, message)| {
        let reference = reference.clone();
        if message.at > now {
            Some(ServerTask::Cancel { reference })
        } else {
            let arrival = message.repeats.as_ref().unwrap_or(&reference);
            let is_repeated = clears_repeated
                && state
                    .on_servers
                    .values()
                    .any(|later| later.at > message.at && later.repeats.as_ref() == Some(arrival));
            (may_clear && (is_repeated || !answerable.contains(arrival)))
                .then_some(ServerTask::Clear { reference })
        }
    })
}
