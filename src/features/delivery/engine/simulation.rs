//! Runs the engine against a simulated store and service, through outages, full disks, sleeps and
//! crashes.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use super::*;
use crate::config::DeliveryConfig;
use crate::features::delivery::channels::{ChannelErrorKind, Pace, ServerLimits};
use crate::features::delivery::outbox::OutgoingMessage;
use crate::features::delivery::routes::{Capabilities, RedactedError};
use crate::model::{Outcome, Reference, Tickler};
use crate::testing::{NOW, clock, seeded};
use crate::time::Clock;

const PACE: Duration = Duration::from_secs(1);
const PAUSE: SignedDuration = SignedDuration::from_secs(40);

/// Something that happens to the simulated world.
#[derive(Clone, Debug)]
enum Step {
    Add {
        due_in: i64,
    },
    Snooze {
        index: usize,
        by: i64,
    },
    Complete {
        index: usize,
    },
    /// From now on the service fails in this way, or works again.
    Service(Option<ChannelErrorKind>),
    Disk {
        is_full: bool,
    },
    Run {
        seconds: u32,
    },
    /// The process dies, and another is started after a while.
    Crash {
        off_for: i64,
    },
    /// The server restarts, and forgets every message.
    ServerForgets,
    /// From now on, each process starts with a sync that never ends.
    SyncHangs,
    /// The wall clock moves on, and the uptime does not.
    Sleep {
        seconds: i64,
    },
}

fn any_step() -> impl Strategy<Value = Step> {
    let failures = vec![
        ChannelErrorKind::Rejected,
        ChannelErrorKind::Unclear,
        ChannelErrorKind::ChannelDown,
        ChannelErrorKind::Unconfirmed,
        ChannelErrorKind::Pause(PAUSE),
    ];
    prop_oneof![
        4 => (0..90_i64).prop_map(|due_in| Step::Add { due_in }),
        1 => (0..9_usize, 1..90_i64).prop_map(|(index, by)| Step::Snooze { index, by }),
        1 => (0..9_usize).prop_map(|index| Step::Complete { index }),
        2 => prop::option::of(prop::sample::select(failures)).prop_map(Step::Service),
        1 => any::<bool>().prop_map(|is_full| Step::Disk { is_full }),
        6 => prop_oneof![1..4_u32, 1..60_u32].prop_map(|seconds| Step::Run { seconds }),
        2 => (0..100_i64).prop_map(|off_for| Step::Crash { off_for }),
        1 => Just(Step::ServerForgets),
        1 => Just(Step::SyncHangs),
        1 => (1..200_i64).prop_map(|seconds| Step::Sleep { seconds }),
    ]
}

struct World {
    clock: Clock,
    uptime: Duration,
    ticklers: Vec<Tickler>,
    channels: BTreeMap<Channel, Capabilities>,
    engine: DeliveryEngine,
    saved_state: DeliveryState,
    /// The events of the requests that were made in the last second.
    responses: Vec<Event>,
    failure: Option<ChannelErrorKind>,
    is_disk_full: bool,
    does_sync_hang: bool,
    /// The references of the messages that the server has sent and still shows.
    cached: HashSet<Reference>,
    paused_until: Timestamp,
    last_send: Option<Duration>,
    /// When the server will send each scheduled message, by its reference.
    scheduled: BTreeMap<Reference, Timestamp>,
    /// How often each message has reached the phone, by its reference.
    received: BTreeMap<Reference, u32>,
    /// How often the engine could not know whether a message had arrived. Each time allows one
    /// repeat.
    doubts: BTreeMap<Reference, u32>,
}

fn channel() -> Channel {
    Channel::named("ntfy:phone")
}

impl World {
    fn new(schedules_ahead: bool) -> Self {
        let ahead = SignedDuration::from_secs(20)..=SignedDuration::from_hours(1);
        let server = ServerLimits {
            clears: true,
            ahead: schedules_ahead.then_some(ahead),
            batch_size: 40,
            pause_after_batch: Duration::from_secs(300),
        };
        let capabilities = Capabilities {
            pace: Pace {
                after_success: PACE,
                after_failure: PACE,
            },
            server: Some(server),
            ..Capabilities::default()
        };
        Self {
            clock: clock(NOW, "UTC"),
            uptime: Duration::ZERO,
            ticklers: Vec::new(),
            channels: BTreeMap::from([(channel(), capabilities)]),
            engine: DeliveryEngine::new(Mode::Watch, DeliveryState::default()),
            saved_state: DeliveryState::default(),
            responses: Vec::new(),
            failure: None,
            is_disk_full: false,
            does_sync_hang: false,
            cached: HashSet::new(),
            paused_until: Timestamp::MIN,
            last_send: None,
            scheduled: BTreeMap::new(),
            received: BTreeMap::new(),
            doubts: BTreeMap::new(),
        }
    }

    fn apply(&mut self, step: &Step) {
        let now = self.clock.now;
        match *step {
            Step::Add { due_in } => {
                let id = self.ticklers.len().to_string();
                let tickler = Tickler::new(
                    id.into(),
                    "A reminder".to_owned(),
                    (now + SignedDuration::from_secs(due_in)).into(),
                );
                self.ticklers.push(tickler.with_channel(channel()));
            }
            Step::Snooze { index, by } => {
                if let Some(tickler) = self.ticklers.get_mut(index) {
                    tickler.postpone(
                        (tickler.due().instant().unwrap().max(now) + SignedDuration::from_secs(by))
                            .into(),
                    );
                }
            }
            Step::Complete { index } => {
                if let Some(tickler) = self.ticklers.get_mut(index) {
                    tickler.finish(Outcome::Done, now);
                }
            }
            Step::Service(failure) => self.failure = failure,
            Step::Disk { is_full } => self.is_disk_full = is_full,
            Step::Run { seconds } => {
                for _ in 0..seconds {
                    self.run_one_second();
                }
            }
            Step::Crash { off_for } => {
                self.crash();
                self.pass_time(off_for);
            }
            Step::ServerForgets => {
                self.scheduled.clear();
                // What the server no longer shows may or may not have been sent.
                for reference in self.cached.drain() {
                    *self.doubts.entry(reference).or_default() += 1;
                }
            }
            Step::SyncHangs => self.does_sync_hang = true,
            Step::Sleep { seconds } => self.pass_time(seconds),
        }
    }

    fn crash(&mut self) {
        // Whatever has left this machine, and is neither recorded nor saved as scheduled, may be
        // sent again.
        for tickler in &self.ticklers {
            let reference = tickler.reference();
            let has_left =
                self.received.contains_key(&reference) || self.scheduled.contains_key(&reference);
            if has_left
                && tickler.progress.fires.last_at.is_none()
                && !self.saved_state.is_scheduled(tickler)
            {
                *self.doubts.entry(reference).or_default() += 1;
            }
        }
        if self.saved_state.paused_until(&channel(), self.clock.now) < Some(self.paused_until) {
            self.paused_until = Timestamp::MIN;
        }
        self.engine = DeliveryEngine::new(Mode::Watch, self.saved_state.clone());
        self.uptime = Duration::ZERO;
        self.last_send = None;
        self.responses.clear();
    }

    fn pass_time(&mut self, seconds: i64) {
        self.clock.now += SignedDuration::from_secs(seconds);
        for (reference, _) in self.scheduled.extract_if(.., |_, at| *at <= self.clock.now) {
            self.cached.insert(reference.clone());
            // One that was not handed over again after a later message may not have reached the
            // phone.
            let is_overtaken = self
                .engine
                .state()
                .on_servers
                .get(&reference)
                .is_some_and(|message| message.scheduled_text.is_none());
            *self.doubts.entry(reference.clone()).or_default() += u32::from(is_overtaken);
            *self.received.entry(reference).or_default() += 1;
        }
    }

    fn run_one_second(&mut self) {
        self.pass_time(1);
        self.uptime += Duration::from_secs(1);
        let now = Now {
            wall: self.clock.now,
            uptime: self.uptime,
        };
        for event in std::mem::take(&mut self.responses) {
            self.engine.handle_event(event, now);
        }
        let plan = self.engine.poll(&Situation {
            digest: None,
            ticklers: &self.ticklers,
            clock: &self.clock,
            uptime: self.uptime,
            config: &DeliveryConfig::default(),
            channels: &self.channels,
            is_syncing: self.does_sync_hang,
            sent_by_others: &HashSet::new(),
            runs: &Default::default(),
        });
        if !self.is_disk_full {
            self.saved_state = self.engine.state().clone();
        }
        for action in plan.effects {
            match action {
                Effect::Send(_, batch) => {
                    for message in batch {
                        self.send(message);
                    }
                }
                Effect::UpdateServer(_, task) => self.update_server(task),
                Effect::Record(sends) => {
                    for sent in sends {
                        let event = self.record(sent);
                        self.engine.handle_event(event, now);
                    }
                }
                Effect::Listen { .. } | Effect::Run(_) => panic!("there is no inbox and no run"),
            }
        }
    }

    /// Returns whether a request takes effect, and the response to it.
    fn respond(&mut self, reference: &str) -> (bool, Result<(), RedactedError>) {
        let Some(kind) = self.failure else {
            return (true, Ok(()));
        };
        let takes_effect = kind == ChannelErrorKind::Unconfirmed;
        if takes_effect {
            *self.doubts.entry(reference.to_owned().into()).or_default() += 1;
        }
        (
            takes_effect,
            Err(RedactedError {
                kind,
                cause: "the service failed".to_owned(),
            }),
        )
    }

    fn send(&mut self, message: OutgoingMessage) {
        let now = self.clock.now;
        assert!(
            message.content.tickler.is_overdue(now),
            "a message was sent that is not due"
        );
        assert!(
            now >= self.paused_until,
            "a message was sent during a pause"
        );
        assert!(
            self.last_send.is_none_or(|last| self.uptime >= last + PACE),
            "two messages were sent too close together"
        );
        self.last_send = Some(self.uptime);
        if let Some(ChannelErrorKind::Pause(length)) = self.failure {
            self.paused_until = now + length;
        }
        let (takes_effect, result) = self.respond(&message.content.reference);
        if takes_effect {
            *self.received.entry(message.content.reference).or_default() += 1;
        }
        self.responses.push(Event::SendEnded {
            channel: message.channel,
            key: message.key,
            result,
        });
    }

    fn update_server(&mut self, task: ServerTask) {
        let (reference, at) = match task {
            ServerTask::List { .. } => return self.list(),
            ServerTask::Schedule { message, at } => (message.reference, Some(at)),
            ServerTask::Cancel { reference } | ServerTask::Clear { reference } => (reference, None),
        };
        let (takes_effect, result) = self.respond(&reference);
        if takes_effect {
            self.scheduled.remove(&reference);
            self.scheduled.extend(at.map(|at| (reference, at)));
        }
        self.responses.push(Event::ServerTaskEnded {
            channel: channel(),
            result: result.map(|()| TaskOutcome::Done),
        });
    }

    fn list(&mut self) {
        let references = self.scheduled.keys().chain(&self.cached).cloned().collect();
        let (_, result) = self.respond("");
        self.responses.push(Event::ServerTaskEnded {
            channel: channel(),
            result: result.map(|()| TaskOutcome::Listed(Some(references))),
        });
    }

    fn record(&mut self, sent: Sent) -> Event {
        let reference = sent.subject.ticklers()[0].reference();
        assert!(
            self.received.contains_key(&reference),
            "a send was recorded that never arrived"
        );
        let stored = self
            .ticklers
            .iter_mut()
            .find(|tickler| tickler.fire_key() == sent.key && tickler.is_pending());
        if !self.is_disk_full
            && let Some(tickler) = stored
        {
            tickler.mark_sent(true, &self.clock).unwrap();
        }
        Event::RecordEnded {
            key: sent.key,
            is_stored: !self.is_disk_full,
        }
    }

    /// Fixes everything, and runs until the longest wait is over.
    fn recover(&mut self) {
        self.failure = None;
        self.is_disk_full = false;
        self.apply(&Step::Run { seconds: 60 });
        self.pass_time(3600);
        self.apply(&Step::Run { seconds: 200 });
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_reminder_arrives_and_is_repeated_only_when_in_doubt(
        steps in prop::collection::vec(any_step(), 1..40),
        schedules_ahead: bool,
    ) {
        let mut world = World::new(schedules_ahead);
        for step in &steps {
            world.apply(step);
        }
        world.recover();

        for tickler in world.ticklers.iter().filter(|tickler| tickler.is_pending()) {
            prop_assert!(
                world.received.contains_key(&tickler.reference()),
                "{} never arrived",
                tickler.id
            );
            prop_assert!(
                tickler.progress.fires.last_at.is_some(),
                "{} was never recorded",
                tickler.id
            );
        }
        for (reference, &count) in &world.received {
            let doubts = world.doubts.get(reference).copied().unwrap_or_default();
            prop_assert!(
                count <= 1 + doubts,
                "a message arrived {count} times after {doubts} doubts"
            );
        }
        prop_assert!(world.saved_state.failures.is_empty());
    }
}

#[test]
fn a_message_that_a_server_sent_while_the_machine_was_off_is_not_sent_again() {
    let mut world = World::new(true);
    for step in [
        Step::Add { due_in: 60 },
        Step::Run { seconds: 3 },
        Step::Crash { off_for: 600 },
    ] {
        world.apply(&step);
    }
    let reference = world.ticklers[0].reference();
    assert_eq!(world.received[&reference], 1);
    world.recover();
    assert_eq!(world.received[&reference], 1);
    assert!(world.ticklers[0].progress.fires.last_at.is_some());
}

fn world_after(schedules_ahead: bool, steps: &[Step]) -> World {
    let mut world = World::new(schedules_ahead);
    for step in steps {
        world.apply(step);
    }
    world
}

#[test]
fn a_message_that_the_server_forgot_is_scheduled_again_or_sent_late() {
    let forgotten = [
        Step::Add { due_in: 900 },
        Step::Run { seconds: 3 },
        Step::ServerForgets,
    ];
    let mut awake = world_after(true, &forgotten);
    awake.apply(&Step::Run { seconds: 310 });
    assert_eq!(awake.scheduled.len(), 1);

    let mut asleep = world_after(true, &forgotten);
    asleep.apply(&Step::Crash { off_for: 1000 });
    asleep.apply(&Step::Run { seconds: 3 });
    assert_eq!(asleep.received.len(), 1);
}

#[test]
fn a_sync_that_hangs_holds_a_message_for_five_seconds() {
    let mut world = world_after(
        false,
        &[
            Step::SyncHangs,
            Step::Add { due_in: 0 },
            Step::Run { seconds: 4 },
        ],
    );
    assert!(world.received.is_empty());
    world.apply(&Step::Run { seconds: 1 });
    assert_eq!(world.received.len(), 1);
}

#[test]
fn older_messages_follow_the_first_success_of_a_channel_that_is_back() {
    for failure in [ChannelErrorKind::ChannelDown, ChannelErrorKind::Rejected] {
        let steps = [
            Step::Service(Some(failure)),
            Step::Add { due_in: 0 },
            Step::Run { seconds: 70 },
            Step::Service(None),
            Step::Add { due_in: 0 },
            Step::Run { seconds: 5 },
        ];
        assert_eq!(world_after(false, &steps).received.len(), 2, "{failure:?}");
    }
}

#[test]
fn a_message_that_keeps_failing_is_tried_ever_more_rarely_up_to_an_hour() {
    let steps = [
        Step::Service(Some(ChannelErrorKind::Rejected)),
        Step::Add { due_in: 0 },
        Step::Run { seconds: 3600 },
    ];
    let mut world = world_after(false, &steps);
    let key = world.ticklers[0].fire_key();
    assert_eq!(world.saved_state.attempts(&key), 10);
    world.apply(&Step::Run { seconds: 3 * 3600 });
    assert_eq!(world.saved_state.attempts(&key), 13);
}
