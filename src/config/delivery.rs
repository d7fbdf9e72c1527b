//! The `[delivery]` table: the default channel, escalation, quiet hours and the digest.

use jiff::SignedDuration;
use jiff::civil::Time;
use serde::Deserialize;

use super::values::{Invalid, TimeOfDay};
use super::{ConfigError, KeyHelp, Table};
use crate::language::{Duration, Phrase};
use crate::model::{Channel, Escalation, Recipient};
use crate::time::{Clock, QuietHours};

const DEFAULT_ESCALATION_DELAY: SignedDuration = SignedDuration::from_hours(2);

/// ntfy shows no more buttons than this.
const MAX_BUTTONS: usize = 3;

const HELP: KeyHelp = &[
    (
        "buttons",
        "up to three of \"done\", \"skip\", a duration and a time, such as [\"done\", \"10m\", \
         \"tomorrow\"]",
    ),
    (
        "default escalate",
        "a push channel's name, such as \"ntfy:phone\"",
    ),
    (
        "quiet",
        "two different times of day, such as \"22:00-08:00\"",
    ),
    ("escalate_after", "a duration such as \"30s\" or \"2h\""),
    ("digest", "a time of day, such as \"07:30\""),
];

#[derive(Clone, Debug)]
pub struct DeliveryConfig {
    /// What each button under a reminder stands for, as it would be typed in reply.
    pub buttons: Vec<String>,
    /// The channel that `push` stands for.
    pub default: Option<Channel>,
    pub quiet_hours: QuietHours,
    pub escalation: Option<Escalation>,
    /// The time of day at which the digest is sent, if one is.
    pub digest: Option<Time>,
}

impl Default for DeliveryConfig {
    fn default() -> Self {
        Self {
            buttons: ["done", "1h", "tomorrow"].map(str::to_owned).into(),
            default: None,
            quiet_hours: QuietHours::Never,
            escalation: None,
            digest: None,
        }
    }
}

impl DeliveryConfig {
    /// Returns `deliver` as one who asks what a tickler does next.
    pub fn sender(&self) -> Recipient<'_> {
        Recipient::Sender(self.escalation.as_ref())
    }

    pub(super) fn read(table: Table) -> Result<Self, ConfigError> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Keys {
            buttons: Option<Vec<String>>,
            default: Option<PushChannel>,
            quiet: Option<HourRange>,
            escalate: Option<PushChannel>,
            escalate_after: Option<Duration>,
            digest: Option<TimeOfDay>,
        }

        let table = table.with_help(HELP);
        let keys: Keys = table.deserialize()?;
        if keys.escalate.is_none() && keys.escalate_after.is_some() {
            return Err(table.missing("escalate"));
        }
        let after = keys
            .escalate_after
            .map_or(DEFAULT_ESCALATION_DELAY, |after| after.nominal());
        let buttons: Vec<String> = keys
            .buttons
            .unwrap_or(Self::default().buttons)
            .iter()
            .map(|words| words.trim().to_lowercase())
            .collect();
        if !(1..=MAX_BUTTONS).contains(&buttons.len())
            || !buttons.iter().all(|words| is_button(words))
        {
            return Err(table.invalid("buttons"));
        }
        Ok(Self {
            digest: keys.digest.map(|time| time.0),
            buttons,
            default: keys.default.map(|channel| channel.0),
            quiet_hours: keys.quiet.map_or(QuietHours::Never, |range| range.0),
            escalation: keys
                .escalate
                .map(|PushChannel(channel)| Escalation { channel, after }),
        })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Channel")]
struct PushChannel(Channel);

impl TryFrom<Channel> for PushChannel {
    type Error = Invalid;

    fn try_from(channel: Channel) -> Result<Self, Invalid> {
        (!channel.is_agent())
            .then_some(Self(channel))
            .ok_or(Invalid)
    }
}

/// Two different times of day, as in `22:00-08:00`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct HourRange(QuietHours);

impl TryFrom<String> for HourRange {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let (from, until) = text.split_once(['-', '–']).ok_or(Invalid)?;
        let TimeOfDay(from) = from.to_owned().try_into()?;
        let TimeOfDay(until) = until.to_owned().try_into()?;
        (from != until)
            .then_some(Self(QuietHours::Daily { from, until }))
            .ok_or(Invalid)
    }
}

fn is_button(words: &str) -> bool {
    ["done", "skip"].contains(&words)
        || Duration::parse(words).is_ok()
        || Phrase::parse(words, &Clock::default()).is_ok_and(|phrase| !phrase.repeats())
}
