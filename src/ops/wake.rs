//! Which of several idle conversations an arrival wakes. Each has a waker; they agree through files.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::filter::Selection;
use super::page::with_last_notes;
use super::request::Scope;
use super::sessions::{Session, wake_record};
use super::{Context, Outcome, Reply};
use crate::model::tickler::{self, Tickler};
use crate::store::{Lock, SideFile, Snapshot};
use crate::support::digest::{hash, random_hex};
use crate::support::error::Result;

/// How long a waker that is alive, but says nothing, may hold an arrival back.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Deserialize, Serialize)]
struct Card {
    session: String,
    project: Option<String>,
    started: SystemTime,
}

pub struct Waker {
    name: String,
    card: Card,
    scope: Scope,
    /// Held for as long as it lives, which is how the others know.
    life: Option<Lock>,
    /// `None` until the first look, which finds what was overdue before it started.
    settled: Option<HashSet<String>>,
    first_seen: HashMap<String, Instant>,
}

impl Waker {
    pub fn new(context: &Context, mut scope: Scope) -> Result<Self> {
        scope.project = Some(context.project_named(scope.project.as_deref().unwrap_or("."))?);
        let name = random_hex();
        let session = context.surroundings.session.as_deref().map_or_else(|| name.clone(), hash);
        let card = Card { session, project: scope.project.clone(), started: SystemTime::now() };
        Ok(Self { name, card, scope, life: None, settled: None, first_seen: HashMap::new() })
    }

    fn file(&self, context: &Context, ending: &str) -> SideFile {
        context.store.side_file(&format!(".wakers/{}.{ending}", self.name))
    }

    /// The arrivals that are this waker's to announce. If that fails, it must [`Self::give_back`] them.
    pub fn news(&mut self, context: &Context, snapshot: &Snapshot) -> Result<Reply> {
        let (clock, selection) = (&context.clock, Selection::within(&self.scope, context)?);
        let may_wake = |tickler: &&Tickler| {
            tickler.awaits_agent(clock.now) && tickler.came_by.is_none() && selection.holds(tickler)
        };
        let arrived: HashMap<String, &Tickler> =
            snapshot.document.ticklers.iter().filter(may_wake).map(|it| (it.arrival(), it)).collect();
        let mut settled = self.settled.take().unwrap_or_else(|| arrived.keys().cloned().collect());
        settled.retain(|arrival| arrived.contains_key(arrival));
        self.first_seen.retain(|arrival, _| arrived.contains_key(arrival));
        if context.config.never_wakes {
            settled.extend(arrived.keys().cloned());
        } else if self.life.is_none() {
            // Without a card it is merely the last that the others would think of.
            self.life = self.enlist(context).ok().flatten();
        }

        let mut ticklers = Vec::new();
        for (arrival, tickler) in arrived {
            if settled.contains(&arrival) {
                continue;
            }
            let waited = self.first_seen.entry(arrival.clone()).or_insert_with(Instant::now).elapsed();
            if waited < GRACE && !self.is_first_choice(context, tickler) {
                continue;
            }
            // If the record cannot be made, two wakes are better than none.
            if wake_record(&context.store, tickler).create(&self.card.session).unwrap_or(true) {
                ticklers.push(with_last_notes(tickler));
            }
            settled.insert(arrival);
        }
        self.settled = Some(settled);
        tickler::sort(&mut ticklers);
        Ok(Reply::new(clock, Outcome::Checked { doubt: false }, ticklers))
    }

    pub fn give_back(context: &Context, news: &Reply) {
        news.ticklers.iter().for_each(|tickler| wake_record(&context.store, tickler).remove());
    }

    fn enlist(&self, context: &Context) -> Result<Option<Lock>> {
        let life = self.file(context, "flock").lock(Duration::from_secs(1))?;
        self.file(context, "json").save(&self.card)?;
        self.others(context);
        Ok(life)
    }

    /// The files of those that have died are cleared away.
    fn others(&self, context: &Context) -> Vec<Card> {
        let own = self.file(context, "json");
        let cards = own.siblings().filter(|file| {
            file.path() != own.path() && file.path().extension().is_some_and(|it| it == "json")
        });
        let if_alive = |file: SideFile| {
            let lock = file.path().with_extension("flock");
            if Lock::is_held(&lock) {
                return file.load();
            }
            file.remove();
            let _ = std::fs::remove_file(lock);
            None
        };
        cards.filter_map(if_alive).collect()
    }

    /// The conversation that made it, else the one that was prompted last.
    fn is_first_choice(&self, context: &Context, tickler: &Tickler) -> bool {
        let maker = tickler.own_origin().map(|origin| hash(&origin.session));
        let rank = |card: &Card| {
            let prompted = Session::named(&context.store, card.session.clone()).last_prompt();
            (maker.as_ref() == Some(&card.session), prompted, card.started)
        };
        let sees_it = |card: &&Card| {
            let scope = Scope { project: card.project.clone(), ..Scope::default() };
            Selection::within(&scope, context).is_ok_and(|selection| selection.holds(tickler))
        };
        self.others(context).iter().filter(sees_it).all(|other| rank(other) <= rank(&self.card))
    }
}
