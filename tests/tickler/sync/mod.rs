//! Sync over CalDAV, and merging copies.

mod recovery;
pub mod servers;
