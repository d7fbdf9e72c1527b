//! The hooks through which the core calls features without depending on them.

use super::Context;
use crate::config::TableReader;
use crate::model::{Tickler, TicklerId};
use crate::render::CommandResult;
use crate::store::{ReadHook, Snapshot, Store, Transaction};
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

/// The registered features, in the order in which they are called.
pub type Features = &'static [&'static dyn Feature];

/// What a feature registers with the core. Every hook does nothing by default.
pub trait Feature: Sync {
    /// Returns the parsers of the feature's tables in `config.toml`.
    fn config_tables(&self) -> &'static [TableReader] {
        &[]
    }

    /// Returns a function that updates ticklers whenever the store is read.
    fn read_hook(&self) -> Option<ReadHook> {
        None
    }

    /// Returns the problems that may keep a reminder from arriving.
    fn warnings(&self, _context: &Context, _snapshot: &Snapshot) -> Vec<Warning> {
        Vec::new()
    }

    /// Returns what a check reports besides the due ticklers. With `is_paged`, the reply has a size
    /// limit.
    fn check_report(
        &self,
        _context: &Context,
        _snapshot: &Snapshot,
        _is_paged: bool,
    ) -> CheckReport {
        CheckReport::default()
    }

    /// Returns the requests about which the feature has asked a person, and got no answer.
    fn open_questions(&self, _context: &Context) -> Vec<String> {
        Vec::new()
    }

    /// Returns what `show` prints below the tickler.
    fn details(&self, _context: &Context, _tickler: &Tickler) -> Option<Box<dyn CommandResult>> {
        None
    }

    /// Fails if this request may not change when `tickler` is due.
    fn ensure_may_schedule(&self, _context: &Context, _tickler: &Tickler) -> Result<()> {
        Ok(())
    }

    /// Inspects a created, edited or snoozed tickler under the store's lock. An error rejects the
    /// request.
    fn review(&self, _context: &Context, _change: Proposal) -> Result<Option<Notice>> {
        Ok(None)
    }

    /// Inspects or amends a transaction just before it is committed. An error rejects it.
    fn before_commit(&self, _context: &Context, _transaction: &mut Transaction) -> Result<()> {
        Ok(())
    }

    /// Removes the text of ticklers from the feature's side files, after `delete --forever`. `ids`
    /// includes the other occurrences of their series.
    fn forget(
        &self,
        _context: &Context,
        _deleted: &[Tickler],
        _ids: &[TicklerId],
    ) -> Option<Notice> {
        None
    }
}

/// A tickler as a request is about to store it.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub before: Option<&'a Tickler>,
    pub after: &'a Tickler,
    /// Whether the request names the channel, and so vouches for the whole tickler.
    pub names_channel: bool,
    pub run_options: RunOptions,
}

/// What a request changes about a run beside its tickler. None of this is in the store.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunOptions {
    pub has_worktree: Option<bool>,
    /// Whether the calls that were allowed for good are to be asked about again.
    pub clears_allowed: bool,
}

/// Records that something which is reported only once has been shown.
pub type Acknowledge = Box<dyn FnOnce(&Store) + Send>;

/// A feature's part of a check's reply.
#[derive(Default)]
pub struct CheckReport {
    pub notices: Vec<Notice>,
    pub warnings: Vec<Warning>,
    /// Not called for a check that marks nothing.
    pub acknowledge: Option<Acknowledge>,
}

pub fn config_tables(features: Features) -> Vec<&'static TableReader> {
    features
        .iter()
        .flat_map(|feature| feature.config_tables())
        .collect()
}
