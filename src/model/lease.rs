//! An agent's claim on a due tickler, which keeps other agents from doing the same work.

use jiff::Timestamp;

use super::Tickler;

/// Who has claimed a tickler, and until when. Users call this a claim. In the code that word means
/// the record of a send.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Lease {
    pub until: Timestamp,
    pub holder: String,
}

impl Tickler {
    /// Returns the tickler's lease, unless that has ended.
    pub fn lease(&self, now: Timestamp) -> Option<&Lease> {
        self.fires
            .lease
            .as_deref()
            .filter(|lease| lease.until > now)
    }
}
