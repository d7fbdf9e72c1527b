//! Which records a request names.

use super::request::Targets;
use crate::model::tickler::Tickler;
use crate::store::{Found, Target, Transaction};
use crate::support::error::{Error, Result};

impl Targets {
    pub fn all(&self) -> Vec<&str> {
        self.id.iter().chain(&self.ids).map(String::as_str).collect()
    }

    pub fn first(&self) -> Result<&str> {
        let missing =
            || Error::input("id", "it is missing; give a tickler's id, or its first four characters or more");
        self.all().first().copied().ok_or_else(missing)
    }

    /// Each record once. If any is not there, that is an error, before anything has changed.
    pub(super) fn find_by_id(&self, transaction: &mut Transaction) -> Result<Vec<Found>> {
        let mut found: Vec<Found> = Vec::new();
        for id in self.all() {
            let record = transaction.find(Target::Id(id))?;
            if !found.iter().any(|earlier| earlier.id() == record.id()) {
                found.push(record);
            }
        }
        Ok(found)
    }

    /// As [`Self::find_by_id`], but a single target may be a name, and so may several words together.
    pub(super) fn find(&self, transaction: &mut Transaction) -> Result<Vec<Tickler>> {
        let all = self.all();
        let found = match all[..] {
            [single] => vec![transaction.find(Target::IdOrName(single))?],
            _ => match self.find_by_id(transaction) {
                Err(missing @ Error::NotFound(_)) => match transaction.find(Target::IdOrName(&all.join(" ")))
                {
                    Err(Error::NotFound(_)) => return Err(missing),
                    named => vec![named?],
                },
                by_id => by_id?,
            },
        };
        found.into_iter().map(Found::usable).collect()
    }
}
