//! Which of several idle conversations is woken when a tickler comes due. Each conversation has a
//! [`Waker`], and they agree through files.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::sessions::{Session, wake_record};
use crate::commands::{Checked, Context, Filter};
use crate::features::agents::config::AgentsConfig;
use crate::model::{self, Arrival, Project, Tickler};
use crate::render::Reply;
use crate::render::paging::with_last_notes;
use crate::store::{Lock, SideFile, Snapshot, Store};
use crate::util::digest::{hash, random_hex};
use crate::util::error::Result;

/// How long a waker that is alive, but says nothing, may hold an arrival back from the others.
const GRACE: Duration = Duration::from_secs(2);

/// What a waker tells the others about itself.
#[derive(Deserialize, Serialize)]
struct Registration {
    /// A hash of the conversation's id.
    session: String,
    project: Option<String>,
    remote: Option<String>,
    started: SystemTime,
}

/// Decides which arrivals one conversation is woken for.
pub struct Waker {
    name: String,
    registration: Registration,
    filter: Filter,
    /// Held for as long as the waker lives, which is how the others know that it does.
    alive: Option<Lock>,
    /// The arrivals that need no wake from here. It is `None` until the first look, which finds
    /// what was overdue before the waker started.
    handled: Option<HashSet<Arrival>>,
    /// When each arrival was first seen.
    first_seen: HashMap<Arrival, Instant>,
}

impl Waker {
    /// Creates the waker of this process's conversation. Unless `filter` names a project, it has
    /// the present one.
    pub fn new(context: &Context, mut filter: Filter) -> Result<Self> {
        if filter.project.is_none() {
            filter.project = Some(context.current_project()?);
        }
        let name = random_hex();
        let registration = Registration {
            session: context
                .environment
                .session
                .as_deref()
                .map_or_else(|| name.clone(), hash),
            project: filter.project.as_ref().map(|project| project.name.clone()),
            remote: filter
                .project
                .as_ref()
                .and_then(|project| project.remote.clone()),
            started: SystemTime::now(),
        };
        Ok(Self {
            name,
            registration,
            filter,
            alive: None,
            handled: None,
            first_seen: HashMap::new(),
        })
    }

    /// Returns the arrivals that this waker is to announce. If it cannot, it must
    /// [`Self::give_back`] the reply.
    pub fn take_news(&mut self, context: &Context, snapshot: &Snapshot) -> Reply<Checked> {
        let Context { store, clock, .. } = context;
        let arrived: HashMap<Arrival, &Tickler> = snapshot
            .ticklers()
            .iter()
            .filter(|tickler| {
                tickler.awaits_agent(clock) && self.may_be_woken_for(tickler, context)
            })
            .map(|tickler| (tickler.arrival(), tickler))
            .collect();
        let mut handled = self
            .handled
            .take()
            .unwrap_or_else(|| arrived.keys().cloned().collect());
        handled.retain(|arrival| arrived.contains_key(arrival));
        self.first_seen
            .retain(|arrival, _| arrived.contains_key(arrival));
        if !AgentsConfig::of(&context.config).wakes() {
            handled.extend(arrived.keys().cloned());
        } else if self.alive.is_none() {
            // A waker that cannot register still works. The others merely do not wait for it.
            self.alive = self.register(store).ok().flatten();
        }

        let mut ticklers = Vec::new();
        for (arrival, tickler) in arrived {
            if handled.contains(&arrival) {
                continue;
            }
            let first_seen = *self
                .first_seen
                .entry(arrival.clone())
                .or_insert_with(Instant::now);
            if first_seen.elapsed() < GRACE
                && !tickler.provenance.is_own_work()
                && !self.is_first_choice(store, tickler)
            {
                continue;
            }
            if Session::with_key(store, self.registration.session.clone()).claim_wake(tickler) {
                ticklers.push(with_last_notes(tickler));
            }
            handled.insert(arrival);
        }
        self.handled = Some(handled);
        model::sort(&mut ticklers);
        Reply::new(clock, Checked::default(), ticklers)
    }

    /// Lets another waker announce the arrivals in `news`.
    pub fn give_back(store: &Store, news: &Reply) {
        for tickler in &news.ticklers {
            wake_record(store, tickler).remove();
        }
    }

    /// Whether `tickler` may wake this conversation. Imported or synced text never does, nor what a run
    /// made. Own work, a failed run and a usage limit wake only their own conversation.
    fn may_be_woken_for(&self, tickler: &Tickler, context: &Context) -> bool {
        let provenance = &tickler.provenance;
        let has_made = || {
            Session::with_key(&context.store, self.registration.session.clone()).has_made(tickler)
        };
        let is_concerned = if provenance.is_for_usage_limit() {
            AgentsConfig::of(&context.config).resumes_after_limit() && has_made()
        } else if provenance.is_own_work() {
            has_made()
        } else {
            self.filter.matches(tickler) && (!tickler.channel().is_run() || has_made())
        };
        provenance.source.is_none() && provenance.made_by_run.is_none() && is_concerned
    }

    /// Has the waker announce whatever is due and not among `told`, and not only what comes due
    /// from now on.
    pub fn start_after(&mut self, told: impl Iterator<Item = Arrival>) {
        self.handled = Some(told.collect());
    }

    fn register(&self, store: &Store) -> Result<Option<Lock>> {
        let alive = self.file(store, "flock").lock(Duration::from_secs(1))?;
        self.file(store, "json").save(&self.registration)?;
        // Listing the others clears away the files of those that have died.
        self.others(store);
        Ok(alive)
    }

    /// Whether this conversation is the preferred one to wake. The tickler's creator is preferred,
    /// and then the conversation that was prompted last.
    fn is_first_choice(&self, store: &Store, tickler: &Tickler) -> bool {
        let maker = tickler
            .provenance
            .local_origin()
            .map(|origin| hash(&origin.session));
        let rank = |waker: &Registration| {
            let last_prompt = Session::with_key(store, waker.session.clone()).last_prompt();
            (
                maker.as_ref() == Some(&waker.session),
                last_prompt,
                waker.started,
            )
        };
        let sees_tickler = |waker: &&Registration| {
            Filter {
                project: waker.project.clone().map(|name| Project {
                    name,
                    remote: waker.remote.clone(),
                }),
                ..Filter::default()
            }
            .matches(tickler)
        };
        self.others(store)
            .iter()
            .filter(sees_tickler)
            .all(|other| rank(other) <= rank(&self.registration))
    }

    /// Returns the other living wakers, and removes the files of dead ones.
    fn others(&self, store: &Store) -> Vec<Registration> {
        let own = self.file(store, "json");
        let mut living = Vec::new();
        for file in own.siblings() {
            if file.path() == own.path() || file.path().extension() != own.path().extension() {
                continue;
            }
            let lock = file.path().with_extension("flock");
            if Lock::is_held(&lock) {
                living.extend(file.load::<Registration>());
            } else {
                file.remove();
                let _ = std::fs::remove_file(lock);
            }
        }
        living
    }

    fn file(&self, store: &Store, extension: &str) -> SideFile {
        store.side_file(&format!(".wakers/{}.{extension}", self.name))
    }
}
