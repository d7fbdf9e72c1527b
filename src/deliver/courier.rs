//! Works through one channel's due ticklers.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::route::{Failure, Reach, Route};
use super::telegram;
use crate::model::tickler::Tickler;
use crate::ops::{self, Context, Outcome, Reply};
use crate::settings::Service;
use crate::store::SendLog;
use crate::support::error::Result;
use crate::support::mutex::locked;
use crate::support::text::quote;
use crate::time::Clock;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Round {
    pub sent: Vec<Tickler>,
    pub unsent: usize,
    pub faults: Vec<String>,
    /// The store or the config is at fault, not a service.
    pub broken: bool,
}

impl Round {
    pub fn crashed() -> Self {
        Self {
            broken: true,
            faults: vec!["A channel's sender failed, which is a bug.".to_owned()],
            ..Self::default()
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.sent.extend(other.sent);
        self.faults.extend(other.faults);
        self.unsent += other.unsent;
        self.broken |= other.broken;
    }

    pub fn into_reply(self, clock: &Clock) -> Reply {
        let outcome = Outcome::Delivered { unsent: self.unsent, broken: self.broken };
        Reply::new(clock, outcome, self.sent).with_faults(self.faults)
    }
}

/// What lasts from round to round in `--watch`. Its keys are [`Tickler::fire_key`]s.
#[derive(Default)]
pub struct Courier {
    last_send: Option<Instant>,
    /// When each failed message was last tried, and how long it now waits.
    retries: HashMap<String, (Instant, Duration)>,
    /// Sent, but the store would not take the claim. A full disk must not send them again and again.
    unclaimed: HashSet<String>,
    /// Its outage has been reported.
    is_down: bool,
}

impl Courier {
    /// Forgets whatever is no longer in `queue`, and returns what is not waiting for its retry.
    pub fn select(&mut self, mut queue: Vec<Tickler>) -> Vec<Tickler> {
        let keys: HashSet<String> = queue.iter().map(Tickler::fire_key).collect();
        self.retries.retain(|key, _| keys.contains(key));
        self.unclaimed.retain(|key| keys.contains(key));
        self.is_down &= !queue.is_empty();
        queue.retain(|tickler| {
            self.retries.get(&tickler.fire_key()).is_none_or(|(tried, wait)| tried.elapsed() >= *wait)
        });
        queue
    }

    pub fn round(&mut self, route: &Route, mut queue: Vec<Tickler>, log: &Mutex<SendLog>) -> Round {
        // So that a message which hangs or crashes the service cannot stay at the head of the queue.
        queue.sort_by_cached_key(|tickler| locked(log).failure_of(tickler).map(|failure| failure.attempts));
        let (mut round, mut doubts, mut queue) = (Round::default(), 0, queue.into_iter());
        for tickler in queue.by_ref() {
            let reach = self.attempt(route, &tickler, log, &mut round).unwrap_or_else(|error| {
                round.broken = true;
                round.faults.extend(self.defer(&tickler).then(|| error.to_string()));
                None
            });
            doubts = if reach == Some(Reach::Unknown) { doubts + 1 } else { 0 };
            if doubts == 2 || matches!(reach, Some(Reach::Channel | Reach::Pause(_))) {
                break;
            }
        }
        for untried in queue {
            round.unsent += 1;
            self.defer(&untried);
        }
        round
    }

    /// How far the failure reaches, if there is one.
    fn attempt(
        &mut self,
        route: &Route,
        queued: &Tickler,
        log: &Mutex<SendLog>,
        round: &mut Round,
    ) -> Result<Option<Reach>> {
        let key = queued.fire_key();
        if !self.unclaimed.contains(&key) {
            self.keep_pace(route);
            let Context { store, clock, .. } = Context::from_environment()?;
            // It may have been completed or reworded while it stood in the queue.
            let is_it = |tickler: &Tickler| {
                tickler.id == queued.id && tickler.fire_key() == key && tickler.is_ready(&clock)
            };
            let Some(tickler) = store.read(&clock)?.document.ticklers.into_iter().find(is_it) else {
                return Ok(None);
            };
            if let Some(reach) = self.send(route, &tickler, &clock, log, round) {
                round.unsent += 1;
                return Ok(Some(reach));
            }
            self.unclaimed.insert(key.clone());
            round.sent.push(tickler);
        }
        let claim = ops::claim_sent(&Context::from_environment()?, queued)?;
        self.unclaimed.remove(&key);
        // The reply shows it as it now is.
        if let Some(claimed) = claim.ticklers.into_iter().next()
            && let Some(shown) = round.sent.last_mut().filter(|shown| shown.id == claimed.id)
        {
            *shown = claimed;
        }
        Ok(None)
    }

    fn keep_pace(&self, route: &Route) {
        if let (Service::Telegram { .. }, Some(last)) = (&route.destination.service, self.last_send) {
            std::thread::sleep(telegram::PACE.saturating_sub(last.elapsed()));
        }
    }

    /// A rejected message is reported once, and so is an outage, however often either is retried.
    fn send(
        &mut self,
        route: &Route,
        tickler: &Tickler,
        clock: &Clock,
        log: &Mutex<SendLog>,
        round: &mut Round,
    ) -> Option<Reach> {
        let channel = &route.channel;
        if let Some(until) = locked(log).wait_for(channel, clock.now) {
            round.faults.push(format!("{channel} asked for a pause until {}.", clock.local.show(until)));
            return Some(Reach::Channel);
        }
        let sent = route.send(tickler, clock);
        self.last_send = Some(Instant::now());
        let Err(failure) = sent else {
            self.is_down = false;
            return None;
        };
        let (is_first, recorded) = (self.defer(tickler), record(tickler, &failure, log));
        let is_news = match failure.reach {
            Reach::Message => is_first,
            _ => !std::mem::replace(&mut self.is_down, true),
        };
        if is_news {
            let (title, id, cause) = (quote(&tickler.title), tickler.short_id(), failure.cause);
            round
                .faults
                .push(format!("{title} ({id}) is unsent on {channel}, and will be tried again: {cause}"));
            round.faults.extend(recorded.err().map(|error| error.to_string()));
        }
        Some(failure.reach)
    }

    /// Makes `tickler` wait for its next try, longer each time. True the first time.
    fn defer(&mut self, tickler: &Tickler) -> bool {
        let key = tickler.fire_key();
        let wait = self.retries.get(&key).map_or(FIRST_RETRY, |(_, wait)| (*wait * 2).min(LONGEST_RETRY));
        self.retries.insert(key, (Instant::now(), wait)).is_none()
    }
}

fn record(tickler: &Tickler, failure: &Failure, log: &Mutex<SendLog>) -> Result<()> {
    let Context { store, clock, .. } = Context::from_environment()?;
    let mut log = locked(log);
    if let Reach::Pause(length) = failure.reach {
        log.start_wait(&tickler.notify, clock.now, length);
    }
    log.record_failure(tickler, clock.now, &failure.cause);
    if let Ok(snapshot) = store.read(&clock) {
        log.tidy(clock.now, snapshot.document.ticklers.iter().filter(|tickler| tickler.is_ready(&clock)));
    }
    log.save(&store)
}
