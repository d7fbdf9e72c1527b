//! The arguments that describe a series.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::error::ArgumentError;
use super::values::{duration_patch, parse_zone};
use crate::commands::{Patch, PatternChange, RecurChanges};
use crate::language::Phrase;
use crate::recur::{
    Days, DaysField, Frequency, Pattern, Rrule, RuleError, parse_cron, parse_weekdays,
};
use crate::time::Clock;
use crate::util::error::{Error, Field, Result, WithField};

// The fields of a series.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[command(next_help_heading = "Repeating")]
#[serde(default, rename_all = "camelCase")]
pub struct RecurArgs {
    /// hourly, daily, weekdays, weekly[:MO,WE], monthly[:15|last|2TU|-1FR], yearly, cron:... or
    /// RRULE:...
    #[serde(skip)]
    #[arg(long = "recur", value_name = "RULE")]
    pub shorthand: Option<String>,
    #[schemars(extend("enum" = ["none", "hourly", "daily", "weekdays", "weekly", "monthly", "yearly"]))]
    #[arg(skip)]
    pub freq: Option<String>,
    /// local, floating or IANA; needed here or beside due
    #[arg(skip)]
    pub tz: Option<String>,
    #[schemars(range(min = 1))]
    #[arg(
        long,
        value_name = "N",
        allow_negative_numbers = true,
        help = "Recur every N hours, days, weeks..."
    )]
    pub interval: Option<i64>,
    /// MO..SU
    #[arg(skip)]
    pub by_weekday: Option<Vec<String>>,
    /// 31 is the last day
    #[schemars(range(min = 1))]
    #[arg(skip)]
    pub by_month_day: Option<i64>,
    /// 2 is the second byWeekday of the month, -1 the last
    #[schemars(range(min = -5))]
    #[schemars(extend("unlisted" = true))]
    #[arg(skip)]
    pub nth: Option<i64>,
    /// RFC 5545, for freq rrule
    #[schemars(extend("unlisted" = true))]
    #[arg(skip)]
    pub rrule: Option<String>,
    /// Five crontab fields
    #[schemars(extend("unlisted" = true))]
    #[arg(skip)]
    pub cron: Option<String>,
    /// Last date, inclusive
    #[schemars(extend("unlisted" = true))]
    #[arg(long, value_name = "DATE", help = "The series' last day, or never")]
    pub ends: Option<String>,
    /// Count the interval from each completion
    #[schemars(extend("unlisted" = true))]
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub after_done: Option<bool>,
    /// Come due this long before each occurrence: 1w
    #[schemars(extend("unlisted" = true))]
    #[arg(long, value_name = "DURATION")]
    pub lead: Option<String>,
    /// Pushed series only: go on without being completed
    #[schemars(extend("unlisted" = true))]
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub auto_advance: Option<bool>,
    /// A late completion passes over no occurrence
    #[schemars(extend("unlisted" = true))]
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub catch_up: Option<bool>,
}

impl RecurArgs {
    /// Returns `None` if nothing was given.
    pub fn parse(&self, clock: &Clock) -> Result<Option<RecurChanges>> {
        if *self == Self::default() {
            return Ok(None);
        }
        // A duration may have commas, so `1w,1d` would be read as eight days.
        if let Some(lead) = self.lead.as_ref().filter(|lead| lead.contains(',')) {
            return Err(Error::input(
                Field::Lead,
                ArgumentError::LeadIsAList(lead.clone()),
            ));
        }
        let ends = match self.ends.as_deref() {
            Some(text) if text.trim().eq_ignore_ascii_case("never") => Patch::Clear,
            text => Patch::from(text)
                .try_map(|text| Phrase::parse(text, clock))
                .with_field(Field::Ends)?,
        };
        Ok(Some(RecurChanges {
            pattern: self.pattern()?,
            zone: parse_zone(self.tz.as_deref(), Field::SeriesZone, clock)?,
            interval: self.interval,
            ends,
            lead: duration_patch(self.lead.as_deref(), Field::Lead)?,
            after_done: self.after_done,
            auto_advance: self.auto_advance,
            catch_up: self.catch_up,
        }))
    }

    fn pattern(&self) -> Result<Option<PatternChange>, RuleError> {
        if let Some(text) = &self.shorthand {
            return Ok(Some(PatternChange::Whole(Pattern::parse(text)?)));
        }
        let days = Days {
            weekdays: self.by_weekday.as_ref().map(parse_weekdays).transpose()?,
            month_day: self.by_month_day,
            nth: self.nth,
            rrule: match (self.rrule.as_deref(), self.cron.as_deref()) {
                (Some(_), Some(_)) => {
                    return Err(RuleError::DoesNotFit {
                        field: DaysField::Rrule,
                        frequency: "cron",
                    });
                }
                (Some(text), None) => Some(Box::new(Rrule::parse(text)?)),
                (None, Some(line)) => Some(Box::new(parse_cron(line)?)),
                (None, None) => None,
            },
        };
        let frequency = match &self.freq {
            Some(name) if self.cron.is_some() && name.eq_ignore_ascii_case("cron") => {
                Frequency::Rrule
            }
            Some(name) => Frequency::parse(name)?,
            None if days.rrule.is_some() => Frequency::Rrule,
            None if days == Days::default() => return Ok(None),
            None => return Ok(Some(PatternChange::Days(days))),
        };
        Ok(Some(PatternChange::Whole(Pattern::new(frequency, days)?)))
    }
}
