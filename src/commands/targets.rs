//! The records that a request names.

use std::collections::HashSet;

use super::Filter;
use crate::model::Tickler;
use crate::store::{Found, LookupError, Target, Transaction};
use crate::util::error::{Error, Field, Result};
use crate::{model, store};

/// One or more ids, as they were typed.
#[derive(Debug)]
pub struct Targets {
    texts: Vec<String>,
    /// Whether the ids stand for names that have been looked up already.
    were_names: bool,
}

/// Which ticklers a change to several is about.
#[derive(Debug)]
pub enum Selection {
    Named(Targets),
    /// Every pending tickler that matches.
    Matching(Box<Filter>),
}

impl Selection {
    /// Returns the ticklers. Those that match a filter are in the order of a list.
    pub(super) fn find(&self, transaction: &mut Transaction) -> Result<Vec<Tickler>> {
        let filter = match self {
            Self::Named(targets) => return targets.find(transaction),
            Self::Matching(filter) => filter,
        };
        let all = transaction.snapshot().ticklers().iter();
        let mut ticklers: Vec<Tickler> = all
            .filter(|tickler| tickler.is_pending() && filter.matches_for_change(tickler))
            .cloned()
            .collect();
        model::sort(&mut ticklers);
        Ok(ticklers)
    }
}

impl Targets {
    /// Rejects an empty list.
    pub fn new(ids: Vec<String>) -> Result<Self> {
        if ids.is_empty() {
            return Err(Error::input(Field::Id, LookupError::Missing));
        }
        Ok(Self {
            texts: ids,
            were_names: false,
        })
    }

    /// Marks the ids as found by words of a title, which may mean another occurrence of a series.
    pub fn found_by_name(self) -> Self {
        Self {
            were_names: true,
            ..self
        }
    }

    /// Whether `tickler` was named by its id, and not by its key or its title.
    pub(super) fn has_id_of(&self, tickler: &Tickler) -> bool {
        !self.were_names
            && self
                .texts
                .iter()
                .any(|text| store::is_id_or_prefix(text.trim(), &tickler.id))
    }

    /// Finds each record once. If any is not there, that is an error before anything has changed.
    fn find_by_id(&self, transaction: &mut Transaction) -> Result<Vec<Found>> {
        self.find_each(transaction, |text| Target::Id(text))
    }

    /// Like [`Self::find_records`], for a request that needs ticklers.
    pub(super) fn find(&self, transaction: &mut Transaction) -> Result<Vec<Tickler>> {
        self.find_records(transaction)?
            .into_iter()
            .map(Found::into_tickler)
            .collect()
    }

    pub(super) fn as_one_name(&self) -> String {
        self.texts.join(" ")
    }

    /// Like [`Self::find_by_id`], but a target may be a name. Several words are one name if they
    /// fit a title together, and otherwise each is one.
    pub(super) fn find_records(&self, transaction: &mut Transaction) -> Result<Vec<Found>> {
        Ok(match &self.texts[..] {
            [only] => vec![transaction.find(Target::IdOrName(only))?],
            _ => match self.find_by_id(transaction) {
                Err(error) if error.is_not_found() => self.find_by_names(transaction)?,
                Err(error)
                    if matches!(
                        error.cause().downcast_ref(),
                        Some(LookupError::IdTooShort(_))
                    ) =>
                {
                    self.find_by_names(transaction)?
                }
                found => found?,
            },
        })
    }

    fn find_by_names(&self, transaction: &mut Transaction) -> Result<Vec<Found>> {
        match transaction.find(Target::IdOrName(&self.as_one_name())) {
            Err(error) if error.is_not_found() => {
                self.find_each(transaction, |text| Target::IdOrName(text))
            }
            found => Ok(vec![found?]),
        }
    }

    fn find_each(
        &self,
        transaction: &mut Transaction,
        target: fn(&str) -> Target,
    ) -> Result<Vec<Found>> {
        let (mut records, mut ids) = (Vec::new(), HashSet::new());
        for text in &self.texts {
            let record = transaction.find(target(text))?;
            if ids.insert(record.label().id) {
                records.push(record);
            }
        }
        Ok(records)
    }
}
