//! Hands one table of the config to serde, and says on which line a mistake is.

use std::path::Path;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_aux::serde_introspection::serde_introspect;
use toml_edit::{Document, InlineTable, Item, Key, TableLike, Value};

use super::error::{ConfigPlace, Heading};
use super::{ConfigError, ConfigErrorKind, KeyHelp};
use crate::util::files::line_at;
use crate::util::text::quote;

/// The text of a TOML file, and where it is.
#[derive(Clone, Copy)]
pub struct SourceFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl SourceFile<'_> {
    /// Creates an error about the line that `key` is on.
    pub fn error_at(self, key: &Key, error: ConfigErrorKind) -> ConfigError {
        let name = matches!(error, ConfigErrorKind::KeyOutsideTable).then(|| quote(key));
        self.error(
            ConfigPlace {
                line: self.line_of(key),
                table: None,
                key: name,
            },
            error,
        )
    }

    fn line_of(self, key: &Key) -> usize {
        line_at(self.text, key.span().map_or(0, |span| span.start))
    }

    fn error(self, place: ConfigPlace, error: ConfigErrorKind) -> ConfigError {
        ConfigError {
            path: self.path.to_owned(),
            place: Some(Box::new(place)),
            kind: Box::new(error),
        }
    }
}

/// Parses TOML. The library's own report is not used, since it quotes the line, secrets and all.
pub fn parse_toml<'a>(path: &Path, text: &'a str) -> Result<Document<&'a str>, ConfigError> {
    Document::parse(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        let content = text.lines().nth(line - 1).unwrap_or_default();
        let key = content
            .split_once('=')
            .map(|(key, _)| key.trim().to_owned())
            .filter(|key| key.chars().all(|c| c.is_ascii_alphabetic() || c == '_'));
        let error = ConfigErrorKind::Syntax {
            message: error.message().to_owned(),
            looks_pasted: content.contains(['\u{a0}', '“', '”']),
        };
        SourceFile { path, text }.error(
            ConfigPlace {
                line,
                table: None,
                key,
            },
            error,
        )
    })
}

/// Iterates over the entries of a table, with keys that know their place in the text.
pub fn entries(table: &dyn TableLike) -> impl Iterator<Item = (&Key, &Item)> {
    table
        .iter()
        .filter_map(|(name, _)| table.get_key_value(name))
}

/// One table of the config. Its keys may be in any letter case.
pub struct Table<'a> {
    file: SourceFile<'a>,
    heading: Heading,
    line: usize,
    entries: Vec<(&'a Key, &'a Item)>,
    help: KeyHelp,
}

impl<'a> Table<'a> {
    /// Wraps the table that `key` names. An item that is not a table counts as an empty one.
    pub fn new(file: SourceFile<'a>, heading: Heading, key: &Key, item: &'a Item) -> Self {
        Self {
            file,
            heading,
            line: file.line_of(key),
            entries: item.as_table_like().into_iter().flat_map(entries).collect(),
            help: &[],
        }
    }

    /// Sets the descriptions that errors give for the table's keys.
    pub fn with_help(self, help: KeyHelp) -> Self {
        Self { help, ..self }
    }

    fn expected_value(&self, key: &str) -> &'static str {
        let entry = self
            .help
            .iter()
            .find(|(keys, _)| keys.split(' ').any(|name| name == key));
        entry.map_or("something else", |(_, description)| description)
    }

    /// Reads the table as a `T`, every field of which must be optional.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        let known = serde_introspect::<T>();
        for (key, _) in &self.entries {
            if !known.iter().any(|name| name.eq_ignore_ascii_case(key)) {
                return Err(self.key_error(key, ConfigErrorKind::UnknownKey { known }));
            }
        }
        deserialize_entries(&self.entries).ok_or_else(|| {
            // serde's message would repeat the value, so the key is found by trying each alone.
            let wrong = self
                .entries
                .iter()
                .find(|&&entry| deserialize_entries::<T>(&[entry]).is_none());
            match wrong {
                Some((key, _)) => self.invalid(&key.to_lowercase()),
                None => self.error(ConfigErrorKind::InvalidValue("something else")),
            }
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries
            .iter()
            .any(|(key, _)| key.eq_ignore_ascii_case(name))
    }

    pub fn require<T>(&self, key: &str, value: Option<T>) -> Result<T, ConfigError> {
        value.ok_or_else(|| self.missing(key))
    }

    /// Says that the table must have `key`, and what that takes.
    pub fn missing(&self, key: &str) -> ConfigError {
        self.key_error(key, ConfigErrorKind::MissingKey(self.expected_value(key)))
    }

    /// Says that the value of `key` cannot be used, and what the key takes.
    pub fn invalid(&self, key: &str) -> ConfigError {
        self.key_error(key, ConfigErrorKind::InvalidValue(self.expected_value(key)))
    }

    pub fn error(&self, error: ConfigErrorKind) -> ConfigError {
        self.file.error(self.place(), error)
    }

    /// Creates an error about one key. If the table lacks the key, the line is that of the heading.
    pub fn key_error(&self, name: &str, error: ConfigErrorKind) -> ConfigError {
        let mut place = ConfigPlace {
            key: Some(name.to_owned()),
            ..self.place()
        };
        if let Some((key, _)) = self
            .entries
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
        {
            place.line = self.file.line_of(key);
        }
        self.file.error(place, error)
    }

    fn place(&self) -> ConfigPlace {
        ConfigPlace {
            line: self.line,
            table: Some(self.heading.clone()),
            key: None,
        }
    }
}

fn deserialize_entries<T: DeserializeOwned>(entries: &[(&Key, &Item)]) -> Option<T> {
    let mut table = InlineTable::new();
    for (key, item) in entries {
        // TOML has a type of its own for `07:30:00`, which is read here like the same text in
        // quotes.
        let value = match item.as_value()? {
            Value::Datetime(time) => time.value().to_string().into(),
            other => other.clone(),
        };
        table.get_or_insert(key.to_lowercase(), value);
    }
    T::deserialize(Value::InlineTable(table).into_deserializer()).ok()
}
