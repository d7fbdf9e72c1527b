//! The loop of `deliver`. One thread decides, from a fresh look at the store each time; every send runs
//! on a thread of its own and reports back.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::board::{self, Boards};
use super::lane::{FIRST_RETRY, Lane, Waiting};
use super::ledger::{self, Posted, Shared};
use super::listeners::Listeners;
use super::outbox::{self, Parcel};
use crate::channels::{Failure, FailureKind, Routes, buttons};
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::ops::{Context, Outcome, Reply, Tester, World, claim};
use crate::store::Follower;
use crate::support::error::Result;
use crate::time::Clock;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Once,
    Watch,
}

/// What has happened since it was last taken.
#[derive(Default)]
pub struct Round {
    pub sent: Vec<Tickler>,
    pub unsent: usize,
    pub faults: Vec<String>,
    /// The store or the config is at fault, not a service.
    pub broken: bool,
}

impl Round {
    pub fn into_reply(self, clock: &Clock) -> Reply {
        let outcome = Outcome::Delivered { unsent: self.unsent, broken: self.broken };
        Reply::new(clock, outcome, self.sent).with_faults(self.faults)
    }
}

type Report = (Parcel, std::result::Result<(), Failure>);

pub struct Courier {
    world: World,
    mode: Mode,
    ledger: Shared,
    follower: Follower,
    /// From the last config that could be read.
    routes: Routes,
    lanes: BTreeMap<Channel, Lane>,
    waiting: HashMap<String, Waiting>,
    /// The ids that are being sent, or await their claim; in a single pass, those that were sent too.
    spoken_for: HashSet<String>,
    /// Sent, but the store would not take the claim. A full disk must not send them again and again.
    unclaimed: Vec<(Parcel, Instant)>,
    reports: (Sender<Report>, Receiver<Report>),
    reported: Vec<Report>,
    listeners: Listeners,
    boards: Boards,
    tester: Tester,
    is_first_step: bool,
    has_work: bool,
    round: Round,
}

impl Courier {
    pub fn new(world: World, context: &Context, mode: Mode) -> Self {
        let ledger = Shared::open(&context.store);
        Self {
            world,
            mode,
            listeners: Listeners::new(world, ledger.clone(), mode),
            boards: Boards::new(ledger.clone(), mode),
            ledger,
            follower: Follower::default(),
            routes: Routes::default(),
            lanes: BTreeMap::new(),
            waiting: HashMap::new(),
            spoken_for: HashSet::new(),
            unclaimed: Vec::new(),
            reports: mpsc::channel(),
            reported: Vec::new(),
            tester: Tester::default(),
            is_first_step: true,
            has_work: false,
            round: Round::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        !self.has_work
    }

    pub fn take_round(&mut self) -> Round {
        std::mem::take(&mut self.round)
    }

    /// Until a send ends, a channel's pace allows the next, or `longest` has passed.
    pub fn wait(&mut self, longest: Duration) {
        let paced =
            self.lanes.values().filter_map(|lane| lane.paced_until?.checked_duration_since(Instant::now()));
        self.reported.extend(self.reports.1.recv_timeout(paced.fold(longest, Duration::min)));
    }

    /// Takes in what has ended, and starts what can be started. Returns what is wrong at present.
    pub fn step(&mut self) -> Result<Vec<String>> {
        let context = &(self.world)()?;
        if context.config.readable().is_ok() {
            self.routes = Routes::of(&context.config);
        }
        for (parcel, outcome) in std::mem::take(&mut self.reported)
            .into_iter()
            .chain(self.reports.1.try_iter().collect::<Vec<_>>())
        {
            self.take_in(context, parcel, outcome);
        }
        for (parcel, _) in
            self.unclaimed.extract_if(.., |(_, tried)| tried.elapsed() >= FIRST_RETRY).collect::<Vec<_>>()
        {
            let _ = self.claim(context, parcel);
        }
        let tested = self.tester.collect(context);
        self.round.faults.extend(tested.unwrap_or_else(|error| vec![error.to_string()]));
        let is_hearing_first = self.listeners.tend(&self.routes);

        let mut follower = std::mem::take(&mut self.follower);
        let troubles = self.dispatch(context, &mut follower, is_hearing_first);
        self.follower = follower;
        troubles
    }

    fn dispatch(&mut self, context: &Context, follower: &mut Follower, is_held: bool) -> Result<Vec<String>> {
        let Context { store, clock, .. } = context;
        let snapshot = if self.mode == Mode::Watch {
            follower.glance(store, clock)
        } else {
            follower.read(store, clock)
        }?;
        let all = &snapshot.document.ticklers;
        let mut troubles =
            [self.routes.mistakes(), outbox::obstacles(context, &self.routes, all), context.faults(snapshot)]
                .concat();
        if self.mode == Mode::Watch || std::mem::take(&mut self.is_first_step) {
            troubles.extend(self.tester.start(context, snapshot).err().map(|error| error.to_string()));
        }
        if self.mode == Mode::Watch {
            troubles.extend(outbox::unserved(context, &self.routes, all));
        }
        troubles.extend(self.listeners.troubles(&self.routes));
        self.has_work = true;
        // What rang from the server is claimed first, and the store looked at again.
        if is_held || board::claim_rung(context, &self.ledger, all)? {
            return Ok(troubles);
        }

        let is_spoken_for = |tickler: &Tickler| {
            self.spoken_for.contains(&tickler.id) || self.ledger.read().has_handed(tickler)
        };
        let parcels = outbox::parcels(context, &self.routes, all, is_spoken_for);
        self.keep_queue(&parcels);
        self.round.unsent = parcels.iter().map(|parcel| parcel.ticklers.len()).sum::<usize>()
            + outbox::refusals(context, &self.routes, all).len();
        let mut queues: BTreeMap<Channel, Vec<Parcel>> = BTreeMap::new();
        parcels
            .into_iter()
            .for_each(|parcel| queues.entry(parcel.route.channel.clone()).or_default().push(parcel));
        let mut is_sending = false;
        for (channel, queue) in queues {
            is_sending |= self.advance(context, &channel, queue, &mut troubles);
        }
        is_sending |= self.lanes.values().any(|lane| !lane.sending.is_empty());
        // Messages come first: they share the server's allowance.
        let is_tidying = !is_sending && self.boards.tend(context, &self.routes, all);
        troubles.extend(self.boards.troubles(context));
        self.has_work = is_sending || is_tidying || self.tester.is_busy();
        Ok(troubles)
    }

    /// Forgets whatever is no longer to be sent, and notes what is new.
    fn keep_queue(&mut self, parcels: &[Parcel]) {
        let sending = self.lanes.values().flat_map(|lane| lane.sending.keys());
        let keys: HashSet<&String> = parcels.iter().map(|parcel| &parcel.key).chain(sending).collect();
        self.waiting.retain(|key, _| keys.contains(key));
        if self.ledger.read().failures.keys().any(|key| !keys.contains(key)) {
            let _ = self.ledger.update(|ledger| ledger.failures.retain(|key, _| keys.contains(key)));
        }
        let first_seen = Instant::now();
        for parcel in parcels {
            self.waiting.entry(parcel.key.clone()).or_insert(Waiting::since(first_seen));
        }
        for (channel, lane) in &mut self.lanes {
            let queued = || parcels.iter().filter(|parcel| parcel.route.channel == *channel);
            lane.is_down &= queued().next().is_some() || !lane.sending.is_empty();
            if std::mem::take(&mut lane.must_rest) {
                queued().for_each(|parcel| {
                    self.waiting.get_mut(&parcel.key).into_iter().for_each(Waiting::defer)
                });
            }
        }
    }

    /// Starts the channel's next send, if it may. Returns whether it has any that is ready.
    fn advance(
        &mut self,
        context: &Context,
        channel: &Channel,
        queue: Vec<Parcel>,
        troubles: &mut Vec<String>,
    ) -> bool {
        let (clock, ledger) = (&context.clock, self.ledger.read());
        if let Some(until) = ledger.wait_for(channel, clock.now) {
            troubles.push(format!("{channel} asked for a pause until {}.", clock.local.show(until)));
            return false;
        }
        let is_held_back = |parcel: &Parcel| {
            ledger.failures.get(&parcel.key).is_some_and(|failure| failure.holds_back(clock.now))
        };
        if self.mode == Mode::Once
            && queue.iter().any(|parcel| is_held_back(parcel) && !self.waiting[&parcel.key].has_failed())
        {
            troubles.push(format!(
                "A message on {channel} may have arrived already, so it waits some minutes for its next try."
            ));
        }
        let is_ready = |parcel: &Parcel| {
            let waiting = &self.waiting[&parcel.key];
            (!waiting.has_failed() || (self.mode == Mode::Watch && waiting.is_due_a_retry()))
                && !is_held_back(parcel)
        };
        // Neither a message that keeps failing nor a backlog may stand before one that has just come due.
        let attempts =
            |parcel: &Parcel| ledger.failures.get(&parcel.key).map_or(0, |failure| failure.attempts);
        let Some(next) = queue
            .into_iter()
            .filter(is_ready)
            .min_by_key(|parcel| (attempts(parcel), Reverse(self.waiting[&parcel.key].first_seen)))
        else {
            return false;
        };
        let lane = self.lanes.entry(channel.clone()).or_default();
        let may_overtake = self.mode == Mode::Watch && attempts(&next) == 0;
        drop(ledger);
        if lane.has_room(may_overtake) {
            lane.begin(next.key.clone(), next.route.service.pace(true));
            self.send(context, next);
        }
        true
    }

    fn send(&mut self, context: &Context, mut parcel: Parcel) {
        self.spoken_for.extend(parcel.ticklers.iter().map(|tickler| tickler.id.clone()));
        if parcel.route.service.inbox().is_some() && parcel.message.is_stored {
            // With no buttons it is still a reminder.
            let buttons =
                ledger::signer(&context.store).map(|signer| signer.buttons(&parcel.message.tickler));
            parcel.message.buttons =
                buttons.map_err(|error| self.round.faults.push(error.to_string())).unwrap_or_default();
            let _ = self
                .ledger
                .update(|ledger| _ = ledger.answered.remove(&buttons::reference(&parcel.message.tickler)));
        }
        let (reports, clock) = (self.reports.0.clone(), context.clock.clone());
        std::thread::spawn(move || {
            let send = std::panic::AssertUnwindSafe(|| {
                parcel.route.run(|service| service.send(&parcel.message, &clock))
            });
            let outcome = std::panic::catch_unwind(send)
                .unwrap_or_else(|_| Err(FailureKind::Failed.because("the sender failed, which is a bug")));
            let _ = reports.send((parcel, outcome));
        });
    }

    fn take_in(&mut self, context: &Context, parcel: Parcel, outcome: std::result::Result<(), Failure>) {
        let (channel, now) = (parcel.route.channel.clone(), context.clock.now);
        let lane = self.lanes.entry(channel.clone()).or_default();
        let pace = parcel.route.service.pace(outcome.is_ok());
        lane.end(&parcel.key, pace, outcome.as_ref().err().map(|failure| failure.kind));
        let Err(Failure { kind, cause }) = outcome else {
            if let Err(error) = self.claim(context, parcel) {
                self.round.broken = true;
                self.round.faults.push(error.to_string());
            }
            return;
        };
        // A rejected message is reported once, and so is an outage, however often either is retried.
        let waiting = self.waiting.entry(parcel.key.clone()).or_insert(Waiting::since(Instant::now()));
        let is_news = if kind == FailureKind::Rejected {
            !waiting.has_failed()
        } else {
            !std::mem::replace(&mut lane.is_down, true)
        };
        if !lane.must_rest {
            waiting.defer();
        }
        if is_news {
            let name = parcel.message.tickler.name();
            self.round
                .faults
                .push(format!("{name} is unsent on {channel}, and will be tried again: {cause}"));
        }
        parcel.ticklers.iter().for_each(|tickler| _ = self.spoken_for.remove(&tickler.id));
        let recorded = self.ledger.update(|ledger| {
            if let FailureKind::Pause(length) = kind {
                ledger.start_wait(&channel, now, length);
            }
            let before = ledger.failures.remove(&parcel.key).unwrap_or_default();
            let unconfirmed = if kind == FailureKind::Unconfirmed { before.unconfirmed + 1 } else { 0 };
            ledger.failures.insert(
                parcel.key,
                ledger::Failure {
                    at: now,
                    error: cause,
                    attempts: before.attempts.saturating_add(1),
                    unconfirmed,
                },
            );
        });
        self.round.faults.extend(recorded.err().filter(|_| is_news).map(|error| error.to_string()));
    }

    fn claim(&mut self, context: &Context, parcel: Parcel) -> Result<()> {
        let claimed = if parcel.ticklers[0].notify.is_push() {
            claim::claim_sent(context, &parcel.ticklers[0])
        } else {
            claim::mark_escalated(context, &parcel.ticklers)
        };
        let reply = claimed.inspect_err(|_| self.unclaimed.push((parcel.clone(), Instant::now())))?;
        // The reply shows each as it now is.
        let now = |sent: &Tickler| {
            reply.ticklers.iter().find(|claimed| claimed.id == sent.id).unwrap_or(sent).clone()
        };
        self.round.sent.extend(
            parcel.ticklers.iter().map(|sent| Tickler { notify: parcel.route.channel.clone(), ..now(sent) }),
        );
        self.round.faults.extend(reply.faults.iter().cloned());
        if self.mode == Mode::Watch {
            parcel.ticklers.iter().for_each(|tickler| _ = self.spoken_for.remove(&tickler.id));
        }
        if parcel.route.service.board().is_some() && parcel.message.is_stored {
            let posted = Posted { channel: parcel.route.channel, at: context.clock.now, digest: None };
            let _ = self.ledger.update(|ledger| {
                drop(ledger.posted.insert(buttons::reference(&parcel.message.tickler), posted))
            });
        }
        Ok(())
    }
}
