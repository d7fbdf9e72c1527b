//! A thread for each inbox. Whatever becomes of one, sending goes on.

use std::collections::BTreeMap;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::answers;
use super::courier::Mode;
use super::ledger::Shared;
use crate::channels::{FailureKind, Route, Routes};
use crate::ops::World;

/// How long a watcher's first messages wait for the answers that came while it was away.
const HEAD_START: Duration = Duration::from_secs(1);
/// Idle or broken, an inbox costs two requests a minute at most.
const LONGEST_REST: Duration = Duration::from_secs(35);

struct Listener {
    /// It ends with how long to rest, if that is not the usual.
    thread: Option<JoinHandle<Option<Duration>>>,
    next: Instant,
    failures: u32,
}

pub struct Listeners {
    world: World,
    ledger: Shared,
    mode: Mode,
    started: Instant,
    by_inbox: BTreeMap<String, Listener>,
}

impl Listeners {
    pub fn new(world: World, ledger: Shared, mode: Mode) -> Self {
        Self { world, ledger, mode, started: Instant::now(), by_inbox: BTreeMap::new() }
    }

    pub fn troubles(&self, routes: &Routes) -> Vec<String> {
        let ledger = self.ledger.read();
        self.by_inbox
            .keys()
            .filter(|key| routes.usable().any(|route| route.inbox_key().as_ref() == Some(key)))
            .filter_map(|key| ledger.deafness.get(key).cloned())
            .collect()
    }

    /// Keeps one listening at each inbox. Returns whether sending should wait for them.
    pub fn tend(&mut self, routes: &Routes) -> bool {
        for (key, route) in routes.usable().filter_map(|route| Some((route.inbox_key()?, route))) {
            let listener = self.by_inbox.entry(key.clone()).or_insert(Listener {
                thread: None,
                next: Instant::now(),
                failures: 0,
            });
            if let Some(ended) = listener.thread.take_if(|thread| thread.is_finished()) {
                let failed = ended.join().unwrap_or(Some(LONGEST_REST));
                listener.failures = failed.map_or(0, |_| listener.failures + 1);
                let rest = match (self.mode, failed) {
                    (Mode::Once, _) => Duration::from_secs(86_400),
                    (_, Some(asked)) => asked
                        .max(LONGEST_REST.min(Duration::from_secs(1 << (2 * listener.failures.min(3) - 1)))),
                    // A server that does not hold a poll open is not asked without pause.
                    (_, None) => Duration::from_secs(1).saturating_sub(listener.next.elapsed()),
                };
                listener.next = Instant::now() + rest;
            }
            if listener.thread.is_none() && Instant::now() >= listener.next {
                let (world, ledger, route, wait) =
                    (self.world, self.ledger.clone(), route.clone(), self.mode == Mode::Watch);
                listener.thread = Some(std::thread::spawn(move || listen(world, &ledger, &route, key, wait)));
            }
        }
        let is_listening = self
            .by_inbox
            .values()
            .any(|listener| listener.thread.as_ref().is_some_and(|it| !it.is_finished()));
        is_listening && (self.mode == Mode::Once || self.started.elapsed() < HEAD_START)
    }
}

/// After a failure, returns how long the service asked for.
fn listen(world: World, ledger: &Shared, route: &Route, key: String, wait: bool) -> Option<Duration> {
    let (inbox, mut cursor) = (route.service.inbox()?, ledger.read().cursors.get(&key).cloned());
    let mut respond = |answer: &_| {
        world()
            .and_then(|context| answers::apply(&context, ledger, &key, answer))
            .map_err(|error| error.to_string())
    };
    let failure = route.run(|_| inbox.listen(&mut cursor, wait, &mut respond)).err();
    let _ = ledger.update(|ledger| {
        ledger.cursors.extend(cursor.map(|cursor| (key.clone(), cursor)));
        ledger.deafness.remove(&key);
        ledger.deafness.extend(failure.iter().map(|failure| {
            (key.clone(), format!("Answers on {} cannot be read: {}", route.channel, failure.cause))
        }));
    });
    failure.map(|failure| match failure.kind {
        FailureKind::Pause(length) => length.unsigned_abs().min(Duration::from_secs(3600)),
        _ => Duration::ZERO,
    })
}
