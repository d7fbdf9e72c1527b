//! Ticklers that wait for another tickler to be finished.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::{Outcome, Tickler, TicklerId};
use crate::time::{Clock, saturating_add};
use crate::util::notice::Notice;

/// A target that is neither here nor known to be deleted may still be on its way from another
/// machine, for this long.
const WAIT_FOR_MISSING_TARGET: SignedDuration = SignedDuration::from_hours(1);

/// What has become of the tickler that another waits for.
#[derive(Clone, Copy)]
pub enum AwaitedTickler<'a> {
    Here(&'a Tickler),
    DeletedAt(Timestamp),
    Missing,
}

impl Tickler {
    pub fn awaited_id(&self) -> Option<&TicklerId> {
        self.open_wait()?.target()
    }

    /// Says that the tickler has stopped waiting for another.
    pub fn release_notice(&self, clock: &Clock) -> Notice {
        let name = self.label();
        Notice::new(format!(
            "{name} no longer waits for another tickler, and is due {}.",
            self.due().show(&clock.local)
        ))
        .or_for_person(format!(
            "{name} no longer waits, and is due {}.",
            self.due().show_briefly(clock)
        ))
    }

    /// Returns the tickler as it is once `target` no longer holds it back, or `None` while it does.
    ///
    /// The wait ends however the target ended, since nothing else would end it. The result depends
    /// only on stored times, so every machine computes the same one.
    pub fn released_by(&self, target: AwaitedTickler, clock: &Clock) -> Option<Self> {
        let (at, note) = match target {
            AwaitedTickler::Here(target) => {
                let ending = match target.progress.state.outcome()? {
                    Outcome::Done => "was completed".to_owned(),
                    other => format!("was finished as {}", other.name()),
                };
                (
                    target.finished_at(),
                    format!("The tickler that it waited for {ending}."),
                )
            }
            AwaitedTickler::DeletedAt(at) => {
                (at, "The tickler that it waited for was deleted.".to_owned())
            }
            AwaitedTickler::Missing => {
                let at = saturating_add(self.last_change(), WAIT_FOR_MISSING_TARGET);
                if at > clock.now {
                    return None;
                }
                (at, "The tickler that it waited for is not here.".to_owned())
            }
        };
        let mut released = self.clone();
        if let Some(wait) = &mut released.timing.wait {
            wait.has_failed = !matches!(target, AwaitedTickler::Here(target) if target.progress.state.outcome() == Some(Outcome::Done));
        }
        released.meet_condition(at.min(clock.now), &note, clock);
        Some(released)
    }
}

/// Returns the ids of the ticklers that wait for themselves, directly or indirectly. If an id
/// occurs twice, the later tickler counts.
pub fn in_circles<'a>(ticklers: impl Iterator<Item = &'a Tickler>) -> HashSet<&'a TicklerId> {
    let mut links: HashMap<&TicklerId, &TicklerId> = ticklers
        .filter_map(|tickler| Some((&tickler.id, tickler.awaited_id()?)))
        .collect();
    let mut circles = HashSet::new();
    for mut id in links.keys().copied().collect::<Vec<_>>() {
        let mut path = Vec::new();
        while let Some(next) = links.remove(id) {
            path.push(id);
            id = next;
        }
        circles.extend(path.into_iter().skip_while(|&visited| visited != id));
    }
    circles
}
