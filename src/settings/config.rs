//! `config.toml` as a whole. Each table is read by itself, so a mistake stops only what needs that
//! table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml_edit::{Item, Key};

use super::channels::ChannelConfig;
use super::conditions::{self, ConditionConfig, ConditionTest, Conditions};
use super::delivery::DeliveryConfig;
use super::error::Heading;
use super::secret::{Variables, tokens_path};
use super::sync::SyncConfig;
use super::table::{SourceFile, Table, entries, parse_toml};
use super::values::{Flag, TimeOfDay};
use super::{ConfigError, ConfigErrorKind, RunConfig};
use crate::conditions::ConditionError;
use crate::fault::Fault;
use crate::model::{Channel, Condition};
use crate::support::files;
use crate::time::{DayParts, Language};

/// The config. With no file, it holds the defaults.
#[derive(Default)]
pub struct Config {
    pub path: PathBuf,
    pub channels: BTreeMap<Channel, Result<ChannelConfig, ConfigError>>,
    pub conditions: Conditions,
    pub sync: Option<Result<SyncConfig, ConfigError>>,
    pub day_parts: DayParts,
    pub language: Option<Language>,
    pub delivery: DeliveryConfig,
    pub agents: AgentsConfig,
    pub add: AddConfig,
    /// The variables for `gh` that `tokens.env` has, and this process lacks.
    pub github_tokens: Vec<(String, String)>,
    /// Why none of the file could be read.
    unreadable: Option<ConfigError>,
    /// The mistakes in tables whose defaults are used instead.
    ignored: Vec<ConfigError>,
}

/// The `[add]` table.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AddConfig {
    /// The channel of a tickler that is added by a sentence, unless it names its own.
    pub notify: Option<String>,
}

/// The `[agents]` table.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AgentsConfig {
    wake: Option<Flag>,
    keep_schedules: Option<Flag>,
    resume_after_limit: Flag,
}

impl AgentsConfig {
    /// Whether an idle conversation is woken when a tickler comes due.
    pub fn wakes(&self) -> bool {
        self.wake.is_none_or(|wake| wake.0)
    }

    /// Whether a conversation that a usage limit has stopped is woken at the reset.
    pub fn resumes_after_limit(&self) -> bool {
        self.resume_after_limit.0
    }

    /// Whether the one-offs in Claude Code's own scheduler are kept as ticklers.
    pub fn keeps_schedules(&self) -> bool {
        self.keep_schedules.is_none_or(|keep| keep.0)
    }
}

impl Config {
    /// Reads the config at `path`, if there is one.
    pub(super) fn load(path: PathBuf) -> Self {
        let mut config = Self {
            path,
            ..Self::default()
        };
        let tokens = files::read_text(&tokens_path(&config.path)).unwrap_or_default();
        let variables = Variables::parse(&tokens.unwrap_or_default());
        config.github_tokens = variables.github_tokens();
        let result = match files::read_text(&config.path) {
            Ok(None) => Ok(()),
            Ok(Some(text)) => config.read_tables(&text, &variables),
            Err(error) => Err(config.error(ConfigErrorKind::File(error))),
        };
        config.unreadable = result.err();
        config
    }

    /// Reads a config that is in no file.
    #[cfg(test)]
    pub fn from_text(text: &str) -> Self {
        let mut config = Self::default();
        config.read_tables(text, &Variables::parse("")).unwrap();
        config
    }

    /// Like [`Self::load`], for a config that the user named, which must exist.
    pub(super) fn load_named(path: PathBuf) -> Self {
        let mut config = Self::load(path);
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

    /// Makes an error about the file as a whole.
    pub fn error(&self, error: ConfigErrorKind) -> ConfigError {
        ConfigError {
            path: self.path.clone(),
            place: None,
            kind: Box::new(error),
        }
    }

    /// Returns the mistakes that make tickler use defaults where the user has set something.
    pub fn faults(&self) -> Vec<Fault> {
        let unreadable = self.unreadable.iter().cloned().map(Fault::from);
        unreadable
            .chain(
                self.ignored
                    .iter()
                    .cloned()
                    .map(Fault::config_table_ignored),
            )
            .collect()
    }

    /// Returns the `[sync]` table if it is sound and has syncs start by themselves.
    pub fn automatic_sync(&self) -> Option<&SyncConfig> {
        self.sync
            .as_ref()?
            .as_ref()
            .ok()
            .filter(|sync| sync.is_automatic)
    }

    /// Returns the channels that `push` may stand for when no default is set. One that starts a
    /// program counts only if there is no other.
    pub fn push_candidates(&self) -> Vec<Channel> {
        let (programs, others): (Vec<Channel>, Vec<Channel>) = self
            .channels
            .keys()
            .cloned()
            .partition(Channel::runs_program);
        if others.is_empty() { programs } else { others }
    }

    /// Returns the table of `channel`, if that is a sound `run:` channel of this machine.
    pub fn run_channel(&self, channel: &Channel) -> Option<&RunConfig> {
        match self.channels.get(channel)? {
            Ok(ChannelConfig::Run(config)) => Some(config),
            _ => None,
        }
    }

    /// Iterates over the sound `run:` channels of this machine.
    pub fn run_channels(&self) -> impl Iterator<Item = (&Channel, &RunConfig)> {
        self.channels
            .keys()
            .filter_map(|channel| Some((channel, self.run_channel(channel)?)))
    }

    /// Returns the channel that the reports of the runs on `channel` are sent to. With `None`, they
    /// wait for a check.
    pub fn report_channel(&self, channel: &Channel) -> Option<Channel> {
        let named = self
            .run_channel(channel)
            .and_then(|config| config.report.clone());
        let report = match named {
            Some(named) if named.is_default_alias() => self.push_channel().ok()?,
            Some(named) => named,
            None => self.delivery.default.clone()?,
        };
        match self.channels.get(&report)? {
            Ok(ChannelConfig::Run(_) | ChannelConfig::Elsewhere) | Err(_) => None,
            Ok(_) => Some(report),
        }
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

    /// Returns the argument of a `done:` condition, unless the config has a condition of that name.
    pub fn awaited_tickler<'a>(&self, condition: &'a Condition) -> Option<&'a str> {
        let (name, argument) = condition.parts();
        (matches!(condition, Condition::Done(_)) && !self.conditions.contains_key(name))
            .then_some(argument)
    }

    /// Prepares the test of a condition in `folder`. This is done again before each test, since
    /// both the store and the config can be edited.
    pub fn test_of(
        &self,
        condition: &Condition,
        folder: &Path,
    ) -> Result<ConditionTest, ConditionError> {
        if let Some(test) = conditions::prepare(condition, folder, &self.conditions)? {
            return Ok(ConditionTest {
                variables: self.github_tokens.clone(),
                ..test
            });
        }
        self.readable()?;
        Err(ConditionError::Unknown {
            name: condition.parts().0.to_owned(),
            known: Condition::BUILT_IN
                .map(str::to_owned)
                .into_iter()
                .chain(self.conditions.keys().cloned())
                .collect(),
            config: self.path.clone(),
        })
    }

    fn read_tables(&mut self, text: &str, variables: &Variables) -> Result<(), ConfigError> {
        let path = self.path.clone();
        let file = SourceFile { path: &path, text };
        let document = parse_toml(&path, text)?;
        for (key, item) in entries(document.as_table()) {
            if let Err(mistake) = self.read_table(file, key, item, variables) {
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
                    self.channels
                        .entry(Channel::named(&name))
                        .and_modify(|first| {
                            *first = Err(table.error(ConfigErrorKind::DefinedTwice))
                        })
                        .or_insert_with(|| ChannelConfig::read(&name, &table, variables));
                }
            }
            "conditions" => {
                for (key, item) in entries(children) {
                    let name = key.to_lowercase();
                    let table = Table::new(file, Heading::Condition(name.clone()), key, item);
                    self.conditions
                        .entry(name)
                        .or_insert_with(|| ConditionConfig::read(&table));
                }
            }
            "sync" => self.sync = Some(SyncConfig::read(&table, variables)),
            "times" => (self.day_parts, self.language) = read_times(&table)?,
            "delivery" => self.delivery = DeliveryConfig::read(&table)?,
            "agents" => self.agents = table.deserialize()?,
            "add" => self.add = table.deserialize()?,
            _ => {
                return Err(file.error_at(key, ConfigErrorKind::UnknownTable(key.get().to_owned())));
            }
        }
        Ok(())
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

impl Fault {
    fn config_table_ignored(mistake: ConfigError) -> Self {
        Self::new(format!("{mistake}. That part is passed over."))
    }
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
            let result = config.read_tables(&lines.join("\n"), &Variables::parse(&tokens));
            let errors = format!("{result:?} {:?}", config.faults());
            prop_assert!(!errors.contains("hush"));
        }
    }
}
