//! The `[channels."run:NAME"]` tables.

use std::time::Duration as StdDuration;

use jiff::SignedDuration;
use serde::Deserialize;

use crate::config::table::Table;
use crate::config::values::{Argv, Flag, Number};
use crate::config::{ChannelConfig, Config, ConfigError, TableKind, TableReader};
use crate::language::Duration;
use crate::model::Channel;

const DEFAULT_TIMEOUT: StdDuration = StdDuration::from_mins(30);
pub(super) const MAX_TIMEOUT: StdDuration = StdDuration::from_hours(24);
const DEFAULT_ANSWER_WITHIN: SignedDuration = SignedDuration::from_hours(24);
const MAX_RETRIES: u32 = 10;
const MAX_PARALLEL: u32 = 32;

/// An agent's program, which is given each tickler as its prompt.
#[derive(Clone, Debug)]
pub struct RunConfig {
    pub argv: Vec<String>,
    /// The `PATH` that the program gets, if not that of `deliver`.
    pub path: Option<String>,
    pub format: RunFormat,
    /// Where results and failures go, if the table says.
    pub report: Option<Channel>,
    pub timeout: StdDuration,
    pub retries: u32,
    /// How many runs may be under way at once.
    pub parallel: u32,
    /// Whether an agent may make or change these runs over MCP.
    pub allows_agents: bool,
    /// Whether a run may change ticklers that its series did not make.
    pub edits_others: bool,
    /// The most that the runs may cost in a day, in US dollars.
    pub budget: Option<f64>,
    /// How long a run's question waits for its answer.
    pub answer_within: SignedDuration,
}

/// What a program prints.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum RunFormat {
    /// All of stdout is the result.
    #[default]
    Text,
    Claude,
    Codex,
    Gemini,
}

impl RunConfig {
    pub(super) fn read(table: &Table) -> Result<Self, ConfigError> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Keys {
            argv: Option<Argv>,
            path: Option<String>,
            format: RunFormat,
            report: Option<Channel>,
            timeout: Option<Duration>,
            retries: Option<Number>,
            parallel: Option<Number>,
            allow_agents: Flag,
            edit_others: Flag,
            budget: Option<f64>,
            answer_within: Option<Duration>,
        }

        let keys: Keys = table.deserialize()?;
        let count = |key: &str, given: Option<Number>, least: u32, most: u32| match given {
            None => Ok(least),
            Some(Number(number)) => u32::try_from(number)
                .ok()
                .filter(|number| (least..=most).contains(number))
                .ok_or_else(|| table.invalid(key)),
        };
        let timeout = keys
            .timeout
            .map_or(DEFAULT_TIMEOUT, |length| length.nominal().unsigned_abs());
        if timeout > MAX_TIMEOUT {
            return Err(table.invalid("timeout"));
        }
        if keys
            .budget
            .is_some_and(|budget| budget.is_nan() || budget < 0.0)
        {
            return Err(table.invalid("budget"));
        }
        // A result must never become the prompt of another run.
        if keys.report.as_ref().is_some_and(Channel::is_run) {
            return Err(table.invalid("report"));
        }
        Ok(Self {
            argv: table.require("argv", keys.argv)?.0,
            path: keys.path,
            format: keys.format,
            report: keys.report,
            timeout,
            retries: count("retries", keys.retries, 0, MAX_RETRIES)?,
            parallel: count("parallel", keys.parallel, 1, MAX_PARALLEL)?,
            allows_agents: keys.allow_agents.0,
            edits_others: keys.edit_others.0,
            budget: keys.budget,
            answer_within: keys
                .answer_within
                .map_or(DEFAULT_ANSWER_WITHIN, |length| length.nominal()),
        })
    }
}

pub(super) const READER: TableReader = TableReader {
    kind: TableKind::Channel("run"),
    help: &[
        ("argv", Argv::HELP),
        ("path", "a list of directories as in PATH, in quotes"),
        ("format", "\"text\", \"claude\", \"codex\" or \"gemini\""),
        (
            "report",
            "the name of a channel that is not a run, such as \"ntfy:phone\"",
        ),
        ("timeout", "a duration of up to a day, such as \"30m\""),
        ("retries", "0 to 10"),
        ("parallel", "1 to 32"),
        ("allow_agents edit_others", "true or false"),
        ("budget", "an amount in dollars, such as 5.0"),
        ("answer_within", "a duration such as \"30s\" or \"2h\""),
    ],
    read: |table, _| Ok(Box::new(RunConfig::read(table)?)),
};

/// Access to the valid `run:` channels that this machine serves.
pub trait RunChannels {
    fn run_channel(&self, channel: &Channel) -> Option<&RunConfig>;

    fn run_channels(&self) -> impl Iterator<Item = (&Channel, &RunConfig)>;

    /// Returns where the reports of the runs on `channel` are sent. With `None`, they wait for a
    /// check.
    fn report_channel(&self, channel: &Channel) -> Option<Channel>;
}

impl RunChannels for Config {
    fn run_channel(&self, channel: &Channel) -> Option<&RunConfig> {
        self.channel(channel)
    }

    fn run_channels(&self) -> impl Iterator<Item = (&Channel, &RunConfig)> {
        self.channels
            .keys()
            .filter_map(|channel| Some((channel, self.run_channel(channel)?)))
    }

    fn report_channel(&self, channel: &Channel) -> Option<Channel> {
        let report = match self
            .run_channel(channel)
            .and_then(|config| config.report.clone())
        {
            Some(named) if named.is_default_alias() => self.push_channel().ok()?,
            Some(named) => named,
            None => self.delivery.default.clone()?,
        };
        let is_sent_here = matches!(self.channels.get(&report)?, Ok(ChannelConfig::Here(_)));
        (is_sent_here && !report.is_run()).then_some(report)
    }
}
