//! `deliver --watch`: a round on each channel whenever it has something to send.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::courier::{Courier, Round};
use super::route::Route;
use crate::model::channel::Channel;
use crate::ops::{Context, Reply};
use crate::settings::Config;
use crate::store::{Follower, SendLog, TICK};
use crate::support::error::Result;
use crate::support::mutex::locked;
use crate::time::Clock;

/// Returns only if it cannot start. `report` hears of each message that is sent, and of each trouble
/// when it begins.
pub fn watch(context: &Context, report: impl Fn(&Reply)) -> Result<Reply> {
    let config = Config::load(context.store.path())?;
    let (routes, mistakes) = Route::all(&config);
    if routes.is_empty() && !mistakes.is_empty() {
        return Ok(Round { broken: true, faults: mistakes, ..Round::default() }.into_reply(&context.clock));
    }
    let Some(_lock) = context.store.try_delivery_lock()? else {
        return Ok(super::already_running(&context.clock));
    };
    let mut dispatcher = Dispatcher {
        config,
        follower: Follower::default(),
        log: Arc::new(Mutex::new(SendLog::load(&context.store))),
        idle: BTreeMap::new(),
        busy: BTreeMap::new(),
    };
    let (mut known_troubles, mut clock): (Vec<String>, Clock) = (Vec::new(), context.clock.clone());
    loop {
        let mut news = dispatcher.collect();
        let troubles = Context::from_environment().and_then(|context| {
            clock = context.clock.clone();
            dispatcher.dispatch(&context)
        });
        let troubles = troubles.unwrap_or_else(|error| vec![error.to_string()]);
        news.faults.extend(troubles.iter().filter(|trouble| !known_troubles.contains(trouble)).cloned());
        known_troubles = troubles;
        if !(news.sent.is_empty() && news.faults.is_empty()) {
            report(&news.into_reply(&clock));
        }
        thread::sleep(TICK);
    }
}

struct Dispatcher {
    /// The last one that could be read.
    config: Config,
    follower: Follower,
    log: Arc<Mutex<SendLog>>,
    idle: BTreeMap<Channel, Courier>,
    busy: BTreeMap<Channel, JoinHandle<(Courier, Round)>>,
}

impl Dispatcher {
    /// What the rounds that have ended did.
    fn collect(&mut self) -> Round {
        let mut all = Round::default();
        for (channel, worker) in self.busy.extract_if(.., |_, worker| worker.is_finished()) {
            let (courier, round) = worker.join().unwrap_or_else(|_| (Courier::default(), Round::crashed()));
            self.idle.insert(channel, courier);
            all.absorb(round);
        }
        all
    }

    /// Starts the rounds that are called for, and returns what is wrong at present.
    fn dispatch(&mut self, context: &Context) -> Result<Vec<String>> {
        let Context { store, clock, .. } = context;
        let snapshot = self.follower.glance(store, clock)?;
        let unreadable = Config::load(store.path()).map(|config| self.config = config).err();
        let (routes, mut troubles) = Route::all(&self.config);
        troubles.extend(unreadable.map(|error| error.to_string()));
        troubles.extend(super::unserved(&self.config, snapshot, clock));
        troubles.extend(context.faults(snapshot));

        for route in routes {
            let channel = route.channel.clone();
            if self.busy.contains_key(&channel) || locked(&self.log).wait_for(&channel, clock.now).is_some() {
                continue;
            }
            let mut courier = self.idle.remove(&channel).unwrap_or_default();
            let (queue, log) = (courier.select(super::queue_for(&route, snapshot, clock)), self.log.clone());
            if queue.is_empty() {
                self.idle.insert(channel, courier);
                continue;
            }
            let work = move || {
                let round = courier.round(&route, queue, &log);
                (courier, round)
            };
            self.busy.insert(channel, thread::spawn(work));
        }
        Ok(troubles)
    }
}
