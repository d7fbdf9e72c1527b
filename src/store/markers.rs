//! The parts of a record that hold only for one due, or for one completion.
//!
//! An earlier release keeps fields that it does not know, even when it moves or reopens a tickler,
//! and copies them to a successor. Each of these therefore names the time that it is about, and
//! counts only while the record still has that time.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::StoredInstant;
use crate::model::{Lease, Outcome};

/// The `day` field: the date that an all-day one-off was given.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DayRecord {
    pub date: Date,
    pub due: StoredInstant,
}

/// The `ended` field: an outcome that the record's other fields do not show.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct EndRecord {
    pub outcome: Outcome,
    pub at: Option<StoredInstant>,
}

/// The `claim` field: an agent's lease.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct LeaseRecord {
    by: String,
    until: StoredInstant,
    due: StoredInstant,
}

impl LeaseRecord {
    /// Records a lease on the tickler that is due at `due`.
    pub fn new(lease: &Lease, due: StoredInstant) -> Self {
        Self {
            by: lease.holder.clone(),
            until: lease.until.into(),
            due,
        }
    }

    /// Returns the lease, unless it was for another due.
    pub fn into_lease(self, due: StoredInstant) -> Option<Lease> {
        (self.due == due).then(|| Lease {
            holder: self.by,
            until: self.until.into(),
        })
    }
}
