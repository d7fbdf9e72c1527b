//! `config.toml` as a whole. Each table is read by itself, so a mistake stops only what needs that
//! table.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml_edit::{Item, Key};

use super::error::Heading;
use super::reader::{ChannelConfig, KeyHelp, ParsedTable, TableKind, TableReader};
use super::secret::{Variables, tokens_path};
use super::table::{SourceFile, Table, entries, parse_toml};
use super::values::{Flag, TimeOfDay};
use super::{ConfigError, ConfigErrorKind, DeliveryConfig};
use crate::model::Channel;
use crate::time::{DayParts, Language};
use crate::util::files;
use crate::util::warning::Warning;

const TIMES_HELP: KeyHelp = &[
    (
        "morning afternoon evening night end_of_day",
        "a time of day, such as \"07:30\"",
    ),
    (
        "language",
        "one of \"en\", \"de\", \"es\", \"fr\", \"pt\", \"it\" and \"nl\"",
    ),
];
const ADD_HELP: KeyHelp = &[("notify", "a channel's name, such as \"push\"")];

/// The config. With no file, it holds the defaults.
#[derive(Default)]
pub struct Config {
    pub path: PathBuf,
    pub channels: BTreeMap<Channel, Result<ChannelConfig, ConfigError>>,
    /// The `[conditions.NAME]` tables, by their lowercase names.
    pub conditions: BTreeMap<String, Result<ParsedTable, ConfigError>>,
    /// The top-level tables that belong to features, by their lowercase names.
    feature_tables: BTreeMap<String, Result<ParsedTable, ConfigError>>,
    pub day_parts: DayParts,
    pub language: Option<Language>,
    pub delivery: DeliveryConfig,
    pub add: AddConfig,
    /// The variables for `gh` that are in `tokens.env` but not in this process's environment.
    pub github_tokens: Vec<(String, String)>,
    /// Every known token, to be redacted from the output of other programs.
    pub tokens: Vec<String>,
    /// Why the file could not be read at all.
    unreadable: Option<ConfigError>,
    /// The errors in tables whose defaults are used instead.
    ignored: Vec<ConfigError>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AddConfig {
    /// The channel of a tickler that is added by a sentence, unless it names its own.
    pub notify: Option<String>,
}

impl Config {
    pub(super) fn load(path: PathBuf, readers: &[&TableReader]) -> Self {
        let mut config = Self {
            path,
            ..Self::default()
        };
        let tokens = files::read_text(&tokens_path(&config.path)).unwrap_or_default();
        let variables = Variables::parse(&tokens.unwrap_or_default());
        config.github_tokens = variables.github_tokens();
        let result = match files::read_text(&config.path) {
            Ok(None) => Ok(()),
            Ok(Some(text)) => config.read_tables(&text, readers, &variables),
            Err(error) => Err(config.error(ConfigErrorKind::File(error))),
        };
        config.unreadable = result.err();
        config.tokens = variables.into_tokens();
        config
    }

    #[cfg(test)]
    pub fn from_text(text: &str, readers: &[&TableReader]) -> Self {
        let mut config = Self::default();
        config
            .read_tables(text, readers, &Variables::parse(""))
            .unwrap();
        config
    }

    /// Like [`Self::load`], for a config that the user named, which must exist.
    pub(super) fn load_named(path: PathBuf, readers: &[&TableReader]) -> Self {
        let mut config = Self::load(path, readers);
        if config.unreadable.is_none() && !config.path.exists() {
            config.unreadable = Some(config.error(ConfigErrorKind::NamedFileMissing));
        }
        config
    }

    /// Returns the config unless the file could not be read. This is for whatever cannot go on with
    /// the defaults.
    pub fn readable(&self) -> Result<&Self, ConfigError> {
        match &self.unreadable {
            Some(error) => Err(error.clone()),
            None => Ok(self),
        }
    }

    /// Creates an error about the file as a whole.
    pub fn error(&self, error: ConfigErrorKind) -> ConfigError {
        ConfigError {
            path: self.path.clone(),
            place: None,
            kind: Box::new(error),
        }
    }

    /// Returns the mistakes that make tickler use defaults where the user has set something.
    pub fn warnings(&self) -> Vec<Warning> {
        let unreadable = self.unreadable.iter().cloned().map(Warning::from);
        unreadable
            .chain(
                self.ignored
                    .iter()
                    .cloned()
                    .map(ConfigError::into_table_ignored),
            )
            .collect()
    }

    /// Returns a feature's top-level table, if the file has one.
    pub fn table<T: 'static>(&self, name: &str) -> Option<Result<&T, &ConfigError>> {
        self.feature_tables
            .get(name)?
            .as_ref()
            .map(|table| table.downcast_ref())
            .transpose()
    }

    /// Returns the warning that the top-level table `name` is invalid, and so is ignored.
    pub fn table_warning(&self, name: &str) -> Option<Warning> {
        let error = self.feature_tables.get(name)?.as_ref().err()?;
        Some(error.clone().into_table_ignored())
    }

    /// Returns the table of `channel`, if this machine sends to it and its table is a valid `T`.
    pub fn channel<T: 'static>(&self, channel: &Channel) -> Option<&T> {
        match self.channels.get(channel)? {
            Ok(ChannelConfig::Here(table)) => table.downcast_ref(),
            Ok(ChannelConfig::Elsewhere) | Err(_) => None,
        }
    }

    /// Whether another machine sends to `channel`.
    pub fn is_elsewhere(&self, channel: &Channel) -> bool {
        matches!(
            self.channels.get(channel),
            Some(Ok(ChannelConfig::Elsewhere))
        )
    }

    /// Returns the channels that `push` may mean when no default is set. Channels that start a
    /// program count only if there are no others.
    pub fn push_candidates(&self) -> Vec<Channel> {
        let (programs, others): (Vec<Channel>, Vec<Channel>) = self
            .channels
            .keys()
            .cloned()
            .partition(Channel::runs_program);
        if others.is_empty() { programs } else { others }
    }

    /// Returns the channel that `push` stands for, or else the candidates, of which there is not
    /// exactly one.
    pub fn push_channel(&self) -> Result<Channel, Vec<Channel>> {
        match (&self.delivery.default, self.push_candidates()) {
            (Some(default), _) => Ok(default.clone()),
            (None, mut candidates) if candidates.len() == 1 => Ok(candidates.remove(0)),
            (None, candidates) => Err(candidates),
        }
    }

    fn read_tables(
        &mut self,
        text: &str,
        readers: &[&TableReader],
        variables: &Variables,
    ) -> Result<(), ConfigError> {
        let path = self.path.clone();
        let file = SourceFile { path: &path, text };
        let document = parse_toml(&path, text)?;
        for (key, item) in entries(document.as_table()) {
            if let Err(mistake) = self.read_table(file, key, item, readers, variables) {
                self.ignored.push(mistake);
            }
        }
        self.resolve_escalation_alias();
        Ok(())
    }

    /// Replaces `escalate = "push"` by the channel that it stands for, which is known only when all
    /// tables are read. If there is none, the alias stays, and `deliver` and `doctor` report it.
    fn resolve_escalation_alias(&mut self) {
        if let Ok(channel) = self.push_channel()
            && let Some(escalation) = &mut self.delivery.escalation
            && escalation.channel.is_default_alias()
        {
            escalation.channel = channel;
        }
    }

    fn read_table(
        &mut self,
        file: SourceFile,
        key: &Key,
        item: &Item,
        readers: &[&TableReader],
        variables: &Variables,
    ) -> Result<(), ConfigError> {
        let Some(children) = item.as_table_like() else {
            return Err(file.error_at(key, ConfigErrorKind::KeyOutsideTable));
        };
        let name = key.to_lowercase();
        let table = Table::new(file, Heading::Top(name.clone()), key, item);
        match name.as_str() {
            "channels" => {
                for (key, item) in entries(children) {
                    let name = key.to_lowercase();
                    let table = Table::new(file, Heading::Channel(name.clone()), key, item);
                    let channel = Channel::named(&name);
                    let config = if self.channels.contains_key(&channel) {
                        Err(table.error(ConfigErrorKind::DefinedTwice))
                    } else {
                        read_channel(&name, table, readers, variables)
                    };
                    self.channels.insert(channel, config);
                }
            }
            "times" => (self.day_parts, self.language) = read_times(&table.with_help(TIMES_HELP))?,
            "delivery" => self.delivery = DeliveryConfig::read(table)?,
            "add" => self.add = table.with_help(ADD_HELP).deserialize()?,
            _ => {
                let owns_table = |reader: &&&TableReader| match reader.kind {
                    TableKind::Top(own) => own == name,
                    TableKind::Condition => name == "conditions",
                    TableKind::Channel(_) => false,
                };
                let reader = readers.iter().find(owns_table).ok_or_else(|| {
                    file.error_at(key, ConfigErrorKind::UnknownTable(key.get().to_owned()))
                })?;
                let read = |table: Table| (reader.read)(&table.with_help(reader.help), variables);
                if reader.kind != TableKind::Condition {
                    self.feature_tables.insert(name, read(table));
                    return Ok(());
                }
                for (key, item) in entries(children) {
                    let name = key.to_lowercase();
                    let table = Table::new(file, Heading::Condition(name.clone()), key, item);
                    self.conditions.entry(name).or_insert_with(|| read(table));
                }
            }
        }
        Ok(())
    }
}

fn read_channel(
    name: &str,
    table: Table,
    readers: &[&TableReader],
    variables: &Variables,
) -> Result<ChannelConfig, ConfigError> {
    let mut kinds = readers.iter().filter_map(|reader| match reader.kind {
        TableKind::Channel(kind) => Some((kind, reader)),
        TableKind::Top(_) | TableKind::Condition => None,
    });
    let known = kinds.clone().map(|(kind, _)| kind).collect();
    let given = name
        .split_once(':')
        .filter(|(_, rest)| !rest.is_empty())
        .map(|(kind, _)| kind);
    match kinds.find(|&(kind, _)| Some(kind) == given) {
        Some(_) if table.has("elsewhere") => read_elsewhere(&table),
        Some((_, reader)) => {
            (reader.read)(&table.with_help(reader.help), variables).map(ChannelConfig::Here)
        }
        None => Err(table.error(ConfigErrorKind::UnknownChannelKind { kinds: known })),
    }
}

fn read_elsewhere(table: &Table) -> Result<ChannelConfig, ConfigError> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Keys {
        elsewhere: Flag,
    }

    match table.deserialize() {
        Ok(Keys {
            elsewhere: Flag(true),
        }) => Ok(ChannelConfig::Elsewhere),
        _ => Err(table.key_error("elsewhere", ConfigErrorKind::ElsewhereNotAlone)),
    }
}

fn read_times(table: &Table) -> Result<(DayParts, Option<Language>), ConfigError> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Keys {
        morning: Option<TimeOfDay>,
        afternoon: Option<TimeOfDay>,
        evening: Option<TimeOfDay>,
        night: Option<TimeOfDay>,
        end_of_day: Option<TimeOfDay>,
        language: Option<Language>,
    }

    let keys: Keys = table.deserialize()?;
    let default = DayParts::default();
    let day_parts = DayParts {
        morning: keys.morning.map_or(default.morning, |time| time.0),
        afternoon: keys.afternoon.map_or(default.afternoon, |time| time.0),
        evening: keys.evening.map_or(default.evening, |time| time.0),
        night: keys.night.map_or(default.night, |time| time.0),
        end_of_day: keys.end_of_day.map_or(default.end_of_day, |time| time.0),
    };
    Ok((day_parts, keys.language))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const HEADING: &str = r"\[(times|delivery|agents|sync|channels\.a|é)\]";
    const ENTRY: &str = r#"(quiet|morning|wake|default) = ("hush[0-9:é-]{0,9}"|[0-9:]{1,8}|true)"#;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_text_causes_a_panic_or_an_error_that_holds_a_value(
            lines in prop::collection::vec(prop_oneof![HEADING, ENTRY, ".{0,9}"], 0..6),
            tokens in ".{0,30}",
        ) {
            let mut config = Config::default();
            let result = config.read_tables(&lines.join("\n"), &crate::commands::config_tables(crate::frontends::registry::FEATURES), &Variables::parse(&tokens));
            let errors = format!("{result:?} {:?}", config.warnings());
            prop_assert!(!errors.contains("hush"));
        }
    }
}
