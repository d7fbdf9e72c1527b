//! The records that a request names.

use crate::error::{Error, Field, InputError, Result};
use crate::model::Tickler;
use crate::store::{Found, Target, Transaction};

/// One or more ids, as they were typed.
#[derive(Debug)]
pub struct Targets(Vec<String>);

impl Targets {
    /// Refuses an empty list.
    pub fn new(ids: Vec<String>) -> Result<Self> {
        if ids.is_empty() {
            return Err(Error::input(Field::Id, InputError::Missing));
        }
        Ok(Self(ids))
    }

    /// Returns the first id.
    pub fn first(&self) -> &str {
        &self.0[0]
    }

    /// Finds each record once. If any is not there, that is an error before anything has changed.
    pub(super) fn find_by_id(&self, transaction: &mut Transaction) -> Result<Vec<Found>> {
        let mut records: Vec<Found> = Vec::new();
        for id in &self.0 {
            let record = transaction.find(Target::Id(id))?;
            let whole_id = record.label().id;
            if !records.iter().any(|earlier| earlier.label().id == whole_id) {
                records.push(record);
            }
        }
        Ok(records)
    }

    /// Like [`Self::find_by_id`], but a single target may be a name, and so may several words
    /// together.
    pub(super) fn find(&self, transaction: &mut Transaction) -> Result<Vec<Tickler>> {
        let records = if let [only] = &self.0[..] {
            vec![transaction.find(Target::IdOrName(only))?]
        } else {
            self.find_by_id(transaction)
                .or_else(|error| self.find_as_one_name(transaction, error))?
        };
        records.into_iter().map(Found::into_tickler).collect()
    }

    fn find_as_one_name(
        &self,
        transaction: &mut Transaction,
        id_error: Error,
    ) -> Result<Vec<Found>> {
        if !matches!(id_error, Error::NotFound(_)) {
            return Err(id_error);
        }
        match transaction.find(Target::IdOrName(&self.0.join(" "))) {
            Err(Error::NotFound(_)) => Err(id_error),
            found => Ok(vec![found?]),
        }
    }
}
