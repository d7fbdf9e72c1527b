//! Ticklers that wait for another tickler to be finished.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::{Outcome, Tickler, TicklerId};
use crate::notice::Notice;
use crate::time::{Clock, saturating_add};

/// A target that is neither here nor known to be deleted may still be on its way from another
/// machine, for this long.
const WAIT_FOR_MISSING_TARGET: SignedDuration = SignedDuration::from_hours(1);

/// What has become of the tickler that another waits for.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Here(&'a Tickler),
    DeletedAt(Timestamp),
    Missing,
}

impl Tickler {
    /// Returns the id of the tickler that this one is still waiting for.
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
    /// However the target has ended, the wait ends too, since nothing else would end it. The result
    /// depends on stored times alone, so every machine comes to the same one.
    pub fn released_by(&self, target: Target, clock: &Clock) -> Option<Self> {
        let (at, note) = match target {
            Target::Here(target) => {
                let ending = match target.state.outcome()? {
                    Outcome::Done => "was completed".to_owned(),
                    other => format!("was finished as {}", other.name()),
                };
                (
                    target.finished_at(),
                    format!("The tickler that it waited for {ending}."),
                )
            }
            Target::DeletedAt(at) => (at, "The tickler that it waited for was deleted.".to_owned()),
            Target::Missing => {
                let at = saturating_add(self.last_change(), WAIT_FOR_MISSING_TARGET);
                if at > clock.now {
                    return None;
                }
                (at, "The tickler that it waited for is not here.".to_owned())
            }
        };
        let mut released = self.clone();
        released.meet_condition(at.min(clock.now), &note, clock);
        Some(released)
    }
}

/// Whether `tickler` waits for itself, directly or through some of `all`.
pub fn waits_for_itself(tickler: &Tickler, all: &[Tickler]) -> bool {
    let Some(mut id) = tickler.awaited_id() else {
        return false;
    };
    let links: HashMap<&TicklerId, &TicklerId> = all
        .iter()
        .filter_map(|other| Some((&other.id, other.awaited_id()?)))
        .collect();
    let mut seen = HashSet::new();
    while *id != tickler.id {
        match links.get(id) {
            Some(next) if seen.insert(id) => id = next,
            _ => return false,
        }
    }
    true
}
