//! `[delivery]`: the usual channel, escalation and quiet hours.

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp};

use super::section::Section;
use crate::model::channel::Channel;
use crate::support::error::Parsed;
use crate::time::Zone;

const USUAL_ESCALATION: SignedDuration = SignedDuration::from_hours(2);

#[derive(Debug, Default)]
pub struct Delivery {
    pub default: Option<Channel>,
    /// From and until. It may run over midnight.
    quiet: Option<(Time, Time)>,
    /// Where an agent's tickler is pushed, and how long after its due.
    pub escalation: Option<(Channel, SignedDuration)>,
}

impl Delivery {
    pub(super) fn read(section: &Section) -> Parsed<Self> {
        section.allow_only(&["default", "quiet", "escalate", "escalate_after"])?;
        let channel = |key| {
            section.optional(key, "a push channel's name, such as \"ntfy:phone\"", |value| {
                Some(Channel::named(value.as_str()?)).filter(Channel::is_push)
            })
        };
        let quiet =
            section.optional("quiet", "two different times of day, such as \"22:00-08:00\"", |value| {
                let (from, until) = value.as_str()?.split_once(['-', '–'])?;
                Some((time_of_day(from)?, time_of_day(until)?)).filter(|(from, until)| from != until)
            })?;
        let default = channel("default")?;
        let escalation = match (channel("escalate")?, section.duration("escalate_after")?) {
            (None, Some(_)) => {
                return Err(
                    section.complain(Some("escalate"), "it is missing; name the channel to escalate to")
                );
            }
            (channel, after) => channel.map(|channel| (channel, after.unwrap_or(USUAL_ESCALATION))),
        };
        Ok(Self { default, quiet, escalation })
    }

    /// `at`, or the end of the quiet hours that it falls in.
    pub fn after_quiet(&self, at: Timestamp, zone: &Zone) -> Timestamp {
        let (Some((from, until)), wall) = (self.quiet, zone.wall(at)) else { return at };
        let time = wall.time();
        let is_quiet =
            if from < until { (from..until).contains(&time) } else { time >= from || time < until };
        let day = if time < until { Some(wall.date()) } else { wall.date().tomorrow().ok() };
        day.filter(|_| is_quiet)
            .and_then(|day| zone.instant(day.to_datetime(until)))
            .map_or(at, |end| end.max(at))
    }
}

/// `07:30`, `7:30`, `7:30am` or `7pm`.
pub(super) fn time_of_day(text: &str) -> Option<Time> {
    let text = text.replace(' ', "");
    ["%H:%M", "%H:%M:%S", "%I:%M%P", "%I%P"].iter().find_map(|form| Time::strptime(form, &text).ok())
}
