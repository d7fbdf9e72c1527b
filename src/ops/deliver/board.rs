//! Keeps a server's messages in step with the store: hands it what is to ring while this computer is off,
//! takes back what has changed, and clears what was dealt with.

use std::collections::{BTreeMap, HashMap};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::answers::has_advanced_by_itself;
use super::courier::Mode;
use super::ledger::{self, Posted, Shared};
use super::outbox::send_time;
use crate::channels::buttons::reference;
use crate::channels::{Board, Failure, FailureKind, Message, Route, Routes};
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::ops::{Context, claim};
use crate::support::digest::hash;
use crate::support::error::Result;

/// Within ntfy's 10 s to 3 days, with room for two clocks to differ.
const SOONEST: SignedDuration = SignedDuration::from_secs(20);
const LATEST: SignedDuration = SignedDuration::from_mins(3 * 24 * 60 - 5);
/// ntfy allows 60 requests and then one in 5 s, and sends need their share.
const MOST_TASKS: usize = 40;
const REST: Duration = Duration::from_secs(300);
const REST_AFTER_FAILURE: Duration = Duration::from_secs(30);

enum Task {
    Hand(Box<Message>, Posted),
    Cancel(String),
    Clear(String),
}

fn digest(tickler: &Tickler) -> String {
    hash(&format!("{}\n{}\n{}", tickler.title, tickler.body, tickler.log.len()))
}

/// Claims each tickler that the server has sent for us. Returns whether there was any.
pub fn claim_rung(context: &Context, ledger: &Shared, all: &[Tickler]) -> Result<bool> {
    let has_rung =
        |(_, posted): &(&String, &Posted)| posted.digest.is_some() && posted.at <= context.clock.now;
    let rung: Vec<(String, Posted)> = ledger
        .read()
        .posted
        .iter()
        .filter(has_rung)
        .map(|(key, posted)| (key.clone(), posted.clone()))
        .collect();
    for (key, posted) in &rung {
        let is_it = |it: &&Tickler| {
            it.last_fired_at.is_none()
                && it.notify == posted.channel
                && reference(it) == *key
                && Some(digest(it)) == posted.digest
        };
        if let Some(tickler) = all.iter().find(is_it) {
            claim::claim_sent(&Context { clock: context.clock.at(posted.at), ..context.clone() }, tickler)?;
        }
        ledger.update(|ledger| {
            drop(ledger.posted.insert(key.clone(), Posted { digest: None, ..posted.clone() }))
        })?;
    }
    Ok(!rung.is_empty())
}

pub struct Boards {
    ledger: Shared,
    mode: Mode,
    working: BTreeMap<Channel, JoinHandle<std::result::Result<usize, Failure>>>,
    resting: BTreeMap<Channel, Instant>,
    failures: BTreeMap<Channel, String>,
}

impl Boards {
    pub fn new(ledger: Shared, mode: Mode) -> Self {
        Self { ledger, mode, working: BTreeMap::new(), resting: BTreeMap::new(), failures: BTreeMap::new() }
    }

    pub fn troubles(&self, context: &Context) -> Vec<String> {
        let failed = self
            .failures
            .iter()
            .map(|(channel, cause)| format!("What the server of {channel} holds is not up to date: {cause}"));
        let ledger = self.ledger.read();
        let old = ledger.too_old.iter().filter(|(_, found)| context.clock.since(**found) < LATEST);
        failed
            .chain(old.map(|(channel, _)| {
                format!(
                    "{channel} cannot take a message back, so no more are handed ahead: that needs ntfy 2.16."
                )
            }))
            .collect()
    }

    /// Returns whether any is at work.
    pub fn tend(&mut self, context: &Context, routes: &Routes, all: &[Tickler]) -> bool {
        for (channel, worker) in self.working.extract_if(.., |_, worker| worker.is_finished()) {
            let outcome = worker.join().unwrap_or(Ok(0));
            let rest = outcome
                .as_ref()
                .map_or(REST_AFTER_FAILURE, |&done| if done == MOST_TASKS { REST } else { Duration::ZERO });
            self.resting
                .insert(channel.clone(), Instant::now() + if self.mode == Mode::Once { REST } else { rest });
            self.failures.remove(&channel);
            self.failures.extend(outcome.err().map(|failure| (channel, failure.cause)));
        }
        for route in routes.usable() {
            let is_resting = self.resting.get(&route.channel).is_some_and(|&until| Instant::now() < until);
            let is_paused = self.ledger.read().wait_for(&route.channel, context.clock.now).is_some();
            let Some(board) = route
                .service
                .board()
                .filter(|_| !is_resting && !is_paused && !self.working.contains_key(&route.channel))
            else {
                continue;
            };
            let tasks = self.plan(context, route, board, all);
            if !tasks.is_empty() {
                let (route, ledger, context) = (route.clone(), self.ledger.clone(), context.clone());
                self.working.insert(
                    route.channel.clone(),
                    std::thread::spawn(move || work(&route, tasks, &ledger, &context)),
                );
            }
        }
        !self.working.is_empty()
    }

    fn plan(&self, context: &Context, route: &Route, board: &dyn Board, all: &[Tickler]) -> Vec<Task> {
        let (clock, ledger) = (&context.clock, self.ledger.read());
        let is_too_old =
            ledger.too_old.get(route.channel.name()).is_some_and(|&found| clock.since(found) < LATEST);
        let first_fire = |tickler: &Tickler| -> Option<Timestamp> {
            let is_ours =
                board.takes_ahead() && tickler.notify == route.channel && tickler.last_fired_at.is_none();
            is_ours
                .then(|| send_time(tickler, context))?
                .filter(|&at| at > clock.now && -clock.since(at) <= LATEST)
        };
        let posted_here = || ledger.posted.iter().filter(|(_, posted)| posted.channel == route.channel);
        let mut wanted: Vec<(Timestamp, &Tickler)> =
            all.iter().filter_map(|tickler| Some((first_fire(tickler)?, tickler))).collect();
        wanted.sort_by_key(|&(at, _)| at);
        let (mut tasks, mut kept) = (Vec::new(), Vec::new());
        for (at, tickler) in wanted {
            let (key, posted) = (
                reference(tickler),
                Posted { channel: route.channel.clone(), at, digest: Some(digest(tickler)) },
            );
            let is_handed = ledger.posted.get(&key) == Some(&posted);
            let may_hand = !is_handed && !is_too_old && -clock.since(at) >= SOONEST;
            tasks.extend(may_hand.then(|| Task::Hand(Box::new(Message::of(tickler.clone())), posted)));
            kept.extend((is_handed || may_hand).then_some(key));
        }
        let is_open = |tickler: &&Tickler| {
            tickler.due <= clock.now && (tickler.is_pending() || has_advanced_by_itself(tickler))
        };
        let open: HashMap<String, &Tickler> = posted_here()
            .next()
            .map(|_| all.iter().filter(is_open).map(|it| (reference(it), it)).collect())
            .unwrap_or_default();
        let stale = posted_here().filter(|(key, _)| !kept.contains(key)).filter_map(|(key, posted)| {
            match posted.at > clock.now {
                true => Some(Task::Cancel(key.clone())),
                false => (!open.contains_key(key)).then(|| Task::Clear(key.clone())),
            }
        });
        stale.chain(tasks).take(MOST_TASKS).collect()
    }
}

/// Returns how many were done. The ledger's loss costs a repeat, so a failure to save it stops nothing.
fn work(
    route: &Route,
    tasks: Vec<Task>,
    ledger: &Shared,
    context: &Context,
) -> std::result::Result<usize, Failure> {
    let (count, Some(board)) = (tasks.len(), route.service.board()) else { return Ok(0) };
    for task in tasks {
        let (key, outcome) = match task {
            Task::Cancel(key) => (key.clone(), route.run(|_| board.cancel(&key))),
            Task::Clear(key) => (key.clone(), route.run(|_| board.clear(&key))),
            Task::Hand(mut message, posted) => {
                let signer = route.service.inbox().and_then(|_| ledger::signer(&context.store).ok());
                message.buttons = signer.map(|signer| signer.buttons(&message.tickler)).unwrap_or_default();
                // Noted first, so that it is taken back even if we never learn that it arrived.
                let key = reference(&message.tickler);
                let _ = ledger.update(|ledger| {
                    drop(ledger.posted.insert(key.clone(), Posted { digest: None, ..posted.clone() }))
                });
                let can_take_back = route.run(|_| board.hand(&message, posted.at, &context.clock))?;
                let _ = ledger.update(|ledger| {
                    ledger
                        .too_old
                        .extend((!can_take_back).then(|| (route.channel.to_string(), context.clock.now)));
                    ledger.posted.insert(key, posted);
                });
                if can_take_back { continue } else { return Ok(0) }
            }
        };
        // A server that does not know the request will not know it next time either.
        outcome.or_else(|failure| {
            if failure.kind == FailureKind::Rejected || failure.cause.starts_with("HTTP 404") {
                Ok(())
            } else {
                Err(failure)
            }
        })?;
        let _ = ledger.update(|ledger| drop(ledger.posted.remove(&key)));
    }
    Ok(count)
}
