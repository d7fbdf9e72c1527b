//! One JSON file of ticklers, shared by many processes, and the files beside it.
//!
//! Readers take no lock, since every version of the file appears whole, by a rename. Writers go
//! through a [`Transaction`].

mod absence;
mod archive;
mod archive_count;
mod archive_index;
mod bin;
mod catalog;
pub mod change_log;
mod deletions;
pub mod disk;
mod document;
mod document_reader;
mod error;
pub mod fields;
mod fingerprint;
mod instant;
pub mod lenient;
mod location;
mod lock;
mod lookup;
pub mod merge;
mod outline;
mod packed;
pub mod presence;
mod reading;
mod record;
mod rewind;
mod series_record;
mod side_file;
mod snapshot;
mod summary;
mod transaction;
mod unusable;
pub mod upgrade;
mod watcher;
mod writing;

pub use catalog::Catalog;
pub use deletions::Deletions;
pub use document::Document;
pub use error::{DocumentError, RecordError};
pub use fingerprint::{DATABASE_SUFFIXES, Fingerprint};
pub use instant::StoredInstant;
pub use location::{ReadHook, Store};
pub use lock::Lock;
pub use lookup::{
    Found, LookupError, MIN_PREFIX_CHARS, Target, could_be_name, has_words, is_id_or_prefix,
};
pub use packed::Packed;
pub use record::StoredAlone;
pub use rewind::{OtherCopy, Rewind};
pub use series_record::{NagRecord, SeriesRecord};
pub use side_file::SideFile;
pub use snapshot::Snapshot;
pub use transaction::{Committed, Transaction};
pub use watcher::{StoreWatcher, TICK};
