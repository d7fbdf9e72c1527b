//! An agent's claim on a due tickler, which keeps other agents from doing the same work.

use jiff::Timestamp;

use super::Tickler;

/// Who has claimed a tickler, and until when.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Claim {
    pub until: Timestamp,
    pub holder: String,
}

impl Tickler {
    /// Returns the tickler's claim, unless that has ended.
    pub fn claim(&self, now: Timestamp) -> Option<&Claim> {
        self.fires
            .claim
            .as_deref()
            .filter(|claim| claim.until > now)
    }
}
