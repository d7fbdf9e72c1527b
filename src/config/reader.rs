//! How a feature registers its own tables in `config.toml`.

use std::any::Any;

use super::{ConfigError, Table, Variables};

/// A table as its feature parsed it. The feature gets it back by its type.
pub type ParsedTable = Box<dyn Any + Send + Sync>;

/// Describes the value of each key, for error messages. Keys that share a description are separated
/// by spaces.
pub type KeyHelp = &'static [(&'static str, &'static str)];

/// The parser of one kind of table.
pub struct TableReader {
    pub kind: TableKind,
    pub help: KeyHelp,
    pub read: fn(&Table, &Variables) -> Result<ParsedTable, ConfigError>,
}

/// Which headings a [`TableReader`] is responsible for.
#[derive(Clone, Copy, PartialEq)]
pub enum TableKind {
    /// A top-level table, such as `[sync]`.
    Top(&'static str),
    /// `[channels."KIND:NAME"]`, for one kind.
    Channel(&'static str),
    /// `[conditions.NAME]`.
    Condition,
}

pub enum ChannelConfig {
    /// This machine sends to the channel.
    Here(ParsedTable),
    /// Another machine sends to the channel, and this one only knows its name.
    Elsewhere,
}
