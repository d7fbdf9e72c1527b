//! One tickler as JSON. Reading is as forgiving as it can be without guessing.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::model::channel::Channel;
use crate::model::tickler::{Status, Tickler};
use crate::recur::{Nag, PatternSpec, Rule, Series};
use crate::support::error::Parsed;
use crate::support::json::{Fields, Unknown};
use crate::support::text::quote;
use crate::time::{Clock, When, stamp};

/// A record that cannot be read as a tickler. It is kept exactly as it is.
#[derive(Clone, Debug)]
pub struct Unusable {
    /// Its place among the file's records, from 0.
    pub position: usize,
    pub id: Option<String>,
    pub title: Option<String>,
    pub may_be_pending: bool,
    pub problem: String,
    pub raw: Box<RawValue>,
}

impl Unusable {
    pub fn new(position: usize, raw: &RawValue, problem: String) -> Self {
        let text = |name: &str| Fields::of(raw).ok()?.text(name).ok()?;
        let may_be_pending = text("status").is_none_or(|status| Status::parse(&status) != Ok(Status::Done));
        Self { position, id: text("id"), title: text("title"), may_be_pending, problem, raw: raw.to_owned() }
    }

    /// For example `record 3 (id "8bb9…", title "Pay rent")`.
    pub fn name(&self) -> String {
        let labelled = [("id", &self.id), ("title", &self.title)];
        let known: Vec<String> = labelled
            .iter()
            .filter_map(|(label, value)| Some(format!("{label} {}", quote(value.as_ref()?))))
            .collect();
        let known = if known.is_empty() { String::new() } else { format!(" ({})", known.join(", ")) };
        format!("record {}{known}", self.position + 1)
    }
}

fn required<T>(value: Option<T>, name: &str) -> Parsed<T> {
    value.ok_or_else(|| format!("it has no {name}"))
}

pub fn read(mut fields: Fields, clock: &Clock) -> Parsed<Tickler> {
    let time = |text: &str| When::parse_stored(text, clock);
    let id = required(unless_blank(fields.text("id")?), "id")?;
    let title = required(fields.text("title")?, "title")?;
    let due = required(fields.parsed("due", time)?, "due")?;
    let mut tickler = Tickler::new(id, title, due);
    tickler.body = fields.text("body")?.unwrap_or_default();
    tickler.tags = fields.texts("tags")?.unwrap_or_default();
    tickler.creator = fields.text("creator")?.unwrap_or_else(|| "unknown".to_owned());
    tickler.notify = fields.parsed("notify", |name| Ok(channel(name)))?.unwrap_or(Channel::Agent);
    tickler.status = fields.parsed("status", Status::parse)?.unwrap_or(Status::Pending);
    // No reminder hangs on these two, so an odd value is kept as it is and hides nothing.
    tickler.created_at = fields.parsed("createdAt", time).unwrap_or_default();
    tickler.completed_at = fields.parsed("completedAt", time).unwrap_or_default();
    if let Some(recur) = fields.take_if("recur", Fields::of)? {
        let slot = fields.parsed("slot", |text| day(text, clock))?;
        let mut series = read_series(recur, slot, due, clock).map_err(|cause| format!("recur: {cause}"))?;
        series.id = fields.text("seriesId")?;
        tickler.series = Some(Box::new(series));
    }
    tickler.nag = fields.take_if("nag", read_nag)?.map(Box::new);
    tickler.last_fired_at = fields.parsed("lastFiredAt", time)?;
    let fires = fields.integer("nagFireCount")?.unwrap_or(0);
    tickler.nag_fire_count =
        u32::try_from(fires).map_err(|_| format!("nagFireCount: {fires} is out of range"))?;
    tickler.project = unless_blank(fields.text("project")?);
    tickler.key = fields.text("key")?;
    tickler.due_as_typed = fields.text("dueAsTyped")?;
    tickler.unknown = fields.into_unknown();
    Ok(tickler)
}

pub(super) fn unless_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

pub(super) fn channel(name: &str) -> Channel {
    if name.trim().is_empty() { Channel::Agent } else { Channel::named(name) }
}

fn day(text: &str, clock: &Clock) -> Parsed<Date> {
    When::parse_stored_wall(text, clock).map(|wall| wall.date())
}

pub(super) fn read_series(
    mut fields: Fields,
    slot: Option<Date>,
    due: Timestamp,
    clock: &Clock,
) -> Parsed<Series> {
    let mut spec = PatternSpec { freq: required(fields.text("freq")?, "freq")?, ..PatternSpec::default() };
    // A stored field that does not fit `freq` never had an effect. It stays, as an unknown one.
    let is = |freq: &str| spec.freq.trim().eq_ignore_ascii_case(freq);
    let (weekly, monthly) = (is("weekly"), is("monthly"));
    if monthly {
        spec.nth = fields.integer("nth")?;
        spec.by_month_day = fields.integer("byMonthDay")?;
    }
    if weekly || spec.nth.is_some() {
        spec.by_weekday = fields.texts("byWeekday")?.filter(|days| !days.is_empty());
    }
    let zone = required(fields.parsed("tz", |name| clock.zones.get(name))?, "tz")?;
    let interval = fields.integer("interval")?;
    let rule = spec
        .parse()
        .and_then(|pattern| Rule::new(pattern, interval, zone))
        .map_err(|error| error.to_string())?;
    let start = fields.parsed("start", |text| When::parse_stored_wall(text, clock))?;
    let anchor = fields.parsed("anchor", |text| When::parse_stored(text, clock))?;
    let mut series = Series::resume(rule, start, anchor, slot, due);
    series.ends = fields.parsed("ends", |text| day(text, clock))?;
    series.auto_advance = fields.flag("autoAdvance")?.unwrap_or(false);
    series.unknown = fields.into_unknown();
    Ok(series)
}

pub(super) fn read_nag(raw: &RawValue) -> Parsed<Nag> {
    let mut fields = Fields::of(raw)?;
    let every = required(fields.text("every")?, "every")?;
    let nag = Nag::new(&every, fields.integer("max")?).map_err(|error| error.to_string())?;
    Ok(Nag { unknown: fields.into_unknown(), ..nag })
}

/// A tickler as the file has it. The id comes first, which the archive relies on.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record<'a> {
    id: &'a str,
    title: &'a str,
    body: &'a str,
    due: String,
    tags: &'a [String],
    creator: &'a str,
    notify: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    completed_at: Option<Option<String>>,
    recur: Option<RecurRecord<'a>>,
    nag: Option<NagRecord<'a>>,
    last_fired_at: Option<String>,
    nag_fire_count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    slot: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    series_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    due_as_typed: Option<&'a str>,
    #[serde(flatten)]
    unknown: &'a Unknown,
}

impl<'a> From<&'a Tickler> for Record<'a> {
    fn from(tickler: &'a Tickler) -> Self {
        let series = tickler.series.as_deref();
        Self {
            id: &tickler.id,
            title: &tickler.title,
            body: &tickler.body,
            due: stamp(tickler.due),
            tags: &tickler.tags,
            creator: &tickler.creator,
            notify: tickler.notify.name(),
            status: tickler.status.name(),
            created_at: tickler.created_at.map(stamp),
            completed_at: (!tickler.unknown.has("completedAt")).then(|| tickler.completed_at.map(stamp)),
            recur: series.map(|series| RecurRecord { unknown: Some(&series.unknown), ..series.into() }),
            nag: tickler.nag.as_deref().map(|nag| NagRecord { unknown: Some(&nag.unknown), ..nag.into() }),
            last_fired_at: tickler.last_fired_at.map(stamp),
            nag_fire_count: tickler.nag_fire_count,
            slot: series.map(|series| series.slot),
            series_id: series.and_then(|series| series.id.as_deref()),
            project: tickler.project.as_deref(),
            key: tickler.key.as_deref(),
            due_as_typed: tickler.due_as_typed.as_deref(),
            unknown: &tickler.unknown,
        }
    }
}

/// `recur`, for the file and for replies. Only the file gets the unknown fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecurRecord<'a> {
    #[serde(flatten)]
    pattern: PatternSpec,
    interval: i64,
    tz: &'a str,
    anchor: String,
    start: DateTime,
    #[serde(skip_serializing_if = "Option::is_none")]
    ends: Option<Date>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    auto_advance: bool,
    #[serde(flatten)]
    unknown: Option<&'a Unknown>,
}

impl<'a> From<&'a Series> for RecurRecord<'a> {
    fn from(series: &'a Series) -> Self {
        Self {
            pattern: series.rule.pattern.spec(),
            interval: series.rule.interval,
            tz: series.rule.zone.name(),
            anchor: stamp(series.anchor),
            start: series.start,
            ends: series.ends,
            auto_advance: series.auto_advance,
            unknown: None,
        }
    }
}

/// `nag`, likewise.
#[derive(Serialize)]
pub struct NagRecord<'a> {
    every: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<u32>,
    #[serde(flatten)]
    unknown: Option<&'a Unknown>,
}

impl<'a> From<&'a Nag> for NagRecord<'a> {
    fn from(nag: &'a Nag) -> Self {
        Self { every: nag.every.as_typed(), max: nag.max, unknown: None }
    }
}
