//! One JSON file of ticklers, shared by many processes, and the files beside it.
//!
//! Readers take no lock, since every version of the file appears whole, by a rename. Writers go
//! through a [`Transaction`].

mod absence;
mod archive;
mod archive_count;
mod archive_index;
pub mod change_log;
pub mod condition_state;
mod deletions;
pub mod disk;
mod document;
mod document_reader;
mod dormant;
pub mod fields;
mod fingerprint;
mod id_index;
mod instant;
pub mod jobs;
mod json_cursor;
pub mod kept_schedules;
pub mod lenient;
mod location;
mod lock;
mod lookup;
mod markers;
pub mod merge;
mod reading;
mod record;
pub mod runs;
mod series_record;
mod side_file;
mod snapshot;
pub mod sync_deletions;
pub mod sync_status;
mod transaction;
mod unusable;
mod watcher;
mod writing;

pub use deletions::Deletions;
pub use document::{Document, FORMAT_VERSION};
pub use fingerprint::{DATABASE_SUFFIXES, Fingerprint};
pub use instant::StoredInstant;
pub use location::Store;
pub use lock::Lock;
pub use lookup::{Found, MIN_PREFIX_CHARS, Target, could_be_name, has_words, is_id_or_prefix};
pub use record::Stored;
pub use series_record::{NagRecord, SeriesRecord};
pub use side_file::SideFile;
pub use snapshot::Snapshot;
pub use transaction::{Committed, Transaction};
pub use watcher::{StoreWatcher, TICK};
