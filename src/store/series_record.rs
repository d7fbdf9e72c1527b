//! A series and a nag as the file has them. JSON replies show them in the same form.

use std::num::NonZeroU32;
use std::ops::Not;

use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{RecordError, StoredInstant};
use crate::language::Duration;
use crate::recur::{
    Days, Frequency, Nag, OnMiss, Pattern, Rrule, Rule, Series, Slot, parse_weekdays, weekday_code,
};
use crate::time::{Zone, Zones};
use crate::util::json::{JsonObject, UnknownFields};

#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SeriesRecord {
    freq: String,
    by_weekday: Option<Vec<String>>,
    by_month_day: Option<i64>,
    nth: Option<i64>,
    rrule: Option<String>,
    #[serialize_always]
    interval: Option<i64>,
    tz: String,
    /// For a floating series, the zone in which the record's instants were computed.
    last_tz: Option<String>,
    anchor: StoredInstant,
    start: DateTime,
    ends: Option<Date>,
    #[serde(default, skip_serializing_if = "Not::not")]
    auto_advance: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    catch_up: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    after_done: bool,
    lead: Option<Duration>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    except: Vec<Slot>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    extra: Vec<Slot>,
    #[serde(flatten, skip_deserializing)]
    pub(super) unknown: UnknownFields,
}

impl From<&Series> for SeriesRecord {
    fn from(series: &Series) -> Self {
        let zone = &series.rule.zone;
        let mut record = Self {
            last_tz: zone.is_floating().then(|| zone.name().to_owned()),
            except: series.except.clone(),
            extra: series.extra.clone(),
            ..Self::for_reply(series)
        };
        // A field that had no effect under an earlier rule was kept as unknown. It gives way when
        // the current rule has a field of that name.
        if !series.unknown.is_empty() {
            let written = JsonObject::of(&record);
            record.unknown = series.unknown.clone();
            record.unknown.retain(|name| written.get(name).is_none());
        }
        record
    }
}

impl SeriesRecord {
    /// Returns the series without its unknown fields and a calendar's exceptions, which can be many
    /// and tell a reader little.
    pub fn for_reply(series: &Series) -> Self {
        let rule = &series.rule;
        let days = rule.pattern.days();
        Self {
            freq: rule.pattern.frequency().name().to_owned(),
            by_weekday: days.weekdays.map(|weekdays| {
                weekdays
                    .into_iter()
                    .map(|weekday| weekday_code(weekday).to_owned())
                    .collect()
            }),
            by_month_day: days.month_day,
            nth: days.nth,
            rrule: days.rrule.map(|rrule| rrule.text().to_owned()),
            interval: Some(rule.interval),
            tz: rule.zone.stored_name().to_owned(),
            last_tz: None,
            anchor: series.anchor.into(),
            start: series.start,
            ends: series.ends,
            auto_advance: series.on_miss == OnMiss::AutoAdvance,
            catch_up: series.on_miss == OnMiss::CatchUp,
            after_done: rule.after_done,
            lead: rule.lead.clone(),
            except: Vec::new(),
            extra: Vec::new(),
            unknown: UnknownFields::default(),
        }
    }

    /// Returns the zone that a floating series was in when it was written, if that is known.
    pub(super) fn last_zone(&self, zones: &Zones) -> Option<Zone> {
        zones.find(self.last_tz.as_ref()?)
    }

    pub(super) fn into_series(mut self, zones: &Zones) -> Result<Series, RecordError> {
        let days = Days {
            weekdays: self.by_weekday.map(parse_weekdays).transpose()?,
            month_day: self.by_month_day,
            nth: self.nth,
            rrule: self
                .rrule
                .map(|text| Rrule::parse(&text).map(Box::new))
                .transpose()?,
        };
        let pattern = Pattern::new(Frequency::parse(&self.freq)?, days)?;
        let rule = Rule::new(pattern, self.interval, zones.get(&self.tz)?)?
            .with_after_done(self.after_done)?
            .with_lead(self.lead);
        let on_miss = OnMiss::PassOver
            .switch(OnMiss::CatchUp, self.catch_up)
            .switch(OnMiss::AutoAdvance, self.auto_advance);
        // `catchUp` has no effect beside `autoAdvance`, but is kept for when that is turned off.
        if self.catch_up && self.auto_advance {
            self.unknown.set("catchUp", &true);
        }
        Ok(Series {
            rule,
            start: self.start,
            anchor: self.anchor.into(),
            ends: self.ends,
            on_miss,
            except: self.except,
            extra: self.extra,
            unknown: self.unknown,
        })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct NagRecord {
    pub(super) every: Duration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) max: Option<NonZeroU32>,
    #[serde(flatten, skip_deserializing)]
    pub(super) unknown: UnknownFields,
}

impl NagRecord {
    /// Returns the nag without its unknown fields.
    pub fn for_reply(nag: &Nag) -> Self {
        Self {
            every: nag.every.clone(),
            max: nag.max,
            unknown: UnknownFields::default(),
        }
    }
}

impl From<&Nag> for NagRecord {
    fn from(nag: &Nag) -> Self {
        Self {
            unknown: nag.unknown.clone(),
            ..Self::for_reply(nag)
        }
    }
}

impl From<NagRecord> for Nag {
    fn from(
        NagRecord {
            every,
            max,
            unknown,
        }: NagRecord,
    ) -> Self {
        Self {
            every,
            max,
            unknown,
        }
    }
}
