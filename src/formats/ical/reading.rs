//! A task or an event as a tickler. An error is the cause for which it is left out.

use std::collections::HashMap;

use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};

use super::component::Component;
use super::moment::{Moment, Times};
use crate::formats::{Tallies, UNDATED, id_for, title_of};
use crate::model::tickler::Tickler;
use crate::recur::{Pattern, Rrule, Rule, Series, Slot};
use crate::support::error::Parsed;
use crate::time::{Clock, Duration, Precision, Stamp, When, Zone, later};

const PAST: &str = "past events";

/// A task or an event, with the occurrences of it that differ from its rule.
pub struct Item<'a> {
    pub uid: String,
    pub main: &'a Component,
    overrides: Vec<&'a Component>,
}

impl<'a> Item<'a> {
    pub fn all_in(calendar: &'a Component) -> Vec<Self> {
        let uid = |it: &Component| {
            let described =
                || ["SUMMARY", "DUE", "DTSTART"].map(|name| it.text(name).unwrap_or_default()).join(" ");
            it.text("UID").map_or_else(described, |uid| uid.trim().to_owned())
        };
        let all = calendar.children.iter().filter(|child| child.name != "VTIMEZONE");
        let (overrides, mains): (Vec<_>, Vec<_>) = all.partition(|it| it.get("RECURRENCE-ID").is_some());
        let mut items: Vec<Self> =
            mains.into_iter().map(|main| Self { uid: uid(main), main, overrides: Vec::new() }).collect();
        let places: HashMap<String, usize> =
            items.iter().enumerate().map(|(place, item)| (item.uid.clone(), place)).collect();
        for main in overrides {
            match places.get(&uid(main)) {
                Some(&place) => items[place].overrides.push(main),
                // An invitation to one occurrence comes without its series.
                None => {
                    let uid = format!("{} {}", uid(main), main.text("RECURRENCE-ID").unwrap_or_default());
                    items.push(Self { uid, main, overrides: Vec::new() });
                }
            }
        }
        items
    }

    fn is_event(&self) -> bool {
        self.main.name == "VEVENT"
    }
}

pub fn is_finished(task: &Component) -> bool {
    let says = |name: &str, word: &str| task.says(name, word);
    says("STATUS", "COMPLETED")
        || says("STATUS", "CANCELLED")
        || says("PERCENT-COMPLETE", "100")
        || task.get("COMPLETED").is_some()
}

pub struct Reader<'a> {
    pub(super) times: Times<'a>,
    clock: &'a Clock,
    undated: Option<&'a When>,
}

impl<'a> Reader<'a> {
    pub fn new(calendar: &Component, clock: &'a Clock, local: &'a Zone, undated: Option<&'a When>) -> Self {
        Self { times: Times::of(calendar, clock, local), clock, undated }
    }

    /// When a task is due or an event starts.
    pub(super) fn date(&self, item: &Component) -> Parsed<Option<Moment>> {
        let start = self.times.one(item, "DTSTART")?;
        let lasts = item.get("DURATION").filter(|_| item.name == "VTODO");
        let end = lasts.and_then(|duration| start.as_ref()?.plus(&duration.value));
        Ok(self.times.one(item, "DUE")?.or(end).or(start))
    }

    /// `None` for an alarm that is silent, or that rings at a place.
    pub(super) fn ringing(&self, item: &Component, alarm: &Component) -> Parsed<Option<Moment>> {
        let is_silent =
            alarm.says("ACTION", "NONE") || alarm.properties.iter().any(|it| it.name.ends_with("PROXIMITY"));
        let Some(trigger) = alarm.get("TRIGGER").filter(|_| !is_silent) else { return Ok(None) };
        if !trigger.value.contains('P') {
            // Apple's placeholder for no time at all.
            return Ok(self.times.one(alarm, "TRIGGER")?.filter(|_| !trigger.value.starts_with("19760401")));
        }
        let start = self.times.one(item, "DTSTART")?;
        let lasting = item.get("DURATION").and_then(|duration| start.as_ref()?.plus(&duration.value));
        let end = self.times.one(item, "DUE")?.or(self.times.one(item, "DTEND")?).or(lasting);
        let is_from_end = trigger.parameter("RELATED").is_some_and(|it| it.eq_ignore_ascii_case("END"));
        let base = if is_from_end { end.or(start) } else { start.or(end) };
        base.map(|base| {
            base.plus(&trigger.value).ok_or_else(|| "with an alarm that cannot be read".to_owned())
        })
        .transpose()
    }

    fn earliest_alarm(
        &self,
        item: &Component,
        wanted: impl Fn(&Component) -> bool,
    ) -> Parsed<Option<Moment>> {
        let alarms =
            item.children.iter().filter(|alarm| wanted(alarm)).map(|alarm| self.ringing(item, alarm));
        Ok(alarms.collect::<Parsed<Vec<_>>>()?.into_iter().flatten().min_by_key(|moment| moment.at))
    }

    fn snooze(&self, item: &Component) -> Parsed<Option<Moment>> {
        Ok(self.times.one(item, "X-MOZ-SNOOZE-TIME")?.or(self.earliest_alarm(item, is_snooze)?))
    }

    pub fn tickler(&self, item: &Item, tallies: &mut Tallies) -> Parsed<Tickler> {
        let main = item.main;
        if main.name != "VTODO" && !item.is_event() {
            return Err("neither tasks nor events".to_owned());
        }
        if item.is_event() && is_finished(main) {
            return Err("cancelled events".to_owned());
        }
        let instant = |name: &str| self.times.one(main, name).ok().flatten().map(|moment| moment.at);
        let (date, snooze) = (self.date(main)?, self.snooze(main)?);
        let rings = snooze.clone().or(self.earliest_alarm(main, |_| true)?).or(date.clone());
        let (due, all_day) = match (&rings, self.undated) {
            (Some(rings), _) => (rings.at, rings.is_date),
            (None, Some(when)) => (when.at, when.precision == Precision::Day),
            (None, None) => return Err(UNDATED.to_owned()),
        };
        let tags = main.all("CATEGORIES").flat_map(|list| list.texts()).map(|tag| tag.trim().to_owned());
        let mut tickler = Tickler {
            body: main.text("DESCRIPTION").unwrap_or_default(),
            tags: tags.filter(|tag| !tag.is_empty()).collect(),
            creator: "calendar".to_owned(),
            created_at: instant("CREATED").filter(|&at| at <= self.clock.now).map(Stamp::of),
            updated_at: instant("LAST-MODIFIED")
                .or(instant("DTSTAMP"))
                .map(|at| Stamp::of(at.min(self.clock.now))),
            all_day,
            ..Tickler::new(id_for(&item.uid), title_of(main.text("SUMMARY")), due)
        };
        if is_finished(main) {
            tickler.finish(
                instant("COMPLETED").or(tickler.updated_at.map(Stamp::at)).unwrap_or(due.min(self.clock.now)),
            );
            tickler.skipped = main.says("STATUS", "CANCELLED");
            return Ok(tickler);
        }
        let Some(date) = date else { return Ok(tickler) };
        let today = date.zone.start_of_day(date.zone.wall(self.clock.now).date()).filter(|_| date.is_date);
        let coming = later(today.unwrap_or(self.clock.now), SignedDuration::from_millis(-1));
        let Some(mut series) = self.series(item, &date, tallies)? else {
            let is_past = item.is_event() && date.at.max(due) <= coming;
            return if is_past { Err(PAST.to_owned()) } else { Ok(tickler) };
        };
        let since =
            if item.is_event() { coming } else { later(date.at, SignedDuration::from_hours(-24 * 366)) };
        let first = series.slots_after(since).next();
        let Some(slot) = first else {
            tickler.finish(tickler.updated_at.map_or(self.clock.now, Stamp::at));
            return if item.is_event() { Err(PAST.to_owned()) } else { Ok(tickler) };
        };
        series.rule.lead = self.lead(main, &date)?;
        if series.rule.lead.is_some() && !series.has_room_for_lead(slot) {
            series.rule.lead = None;
            tallies.remark(
                "series come due at their own time, since their alarm is before the occurrence before",
            );
        }
        let due = series.due_of(slot).ok_or("with a date out of range")?;
        (tickler.due, tickler.all_day) = (snooze.map_or(due, |snooze| snooze.at.max(due)), date.is_date);
        tickler.start_series(series, slot);
        Ok(tickler)
    }

    fn lead(&self, item: &Component, date: &Moment) -> Parsed<Option<Duration>> {
        let is_relative = |alarm: &Component| alarm.get("TRIGGER").is_some_and(|it| it.value.contains('P'));
        let alarm =
            self.earliest_alarm(item, is_relative)?.or(self.earliest_alarm(item, |it| !is_snooze(it))?);
        let minutes = alarm.map_or(0, |alarm| alarm.wall_in(&date.zone).duration_until(date.wall).as_mins());
        let text = match minutes {
            ..=0 => return Ok(None),
            _ if date.is_date || minutes % 1440 == 0 => format!("{}d", (minutes + 1439) / 1440),
            _ if minutes % 60 == 0 => format!("{}h", minutes / 60),
            _ => format!("{minutes}m"),
        };
        Ok(Duration::parse(&text).ok())
    }

    fn series(&self, item: &Item, date: &Moment, tallies: &mut Tallies) -> Parsed<Option<Series>> {
        let (main, zone) = (item.main, &date.zone);
        let text = match (main.get("RRULE"), main.get("RDATE")) {
            (Some(rule), _) => rule.value.as_str(),
            (None, Some(_)) => "FREQ=DAILY;COUNT=1",
            (None, None) => return Ok(None),
        };
        let pattern =
            Rrule::parse(text).map_err(|_| "with a rule that is finer than hourly, or is not valid")?;
        let rule = Rule::new(Pattern::Rrule(Box::new(pattern)), None, zone.clone())
            .map_err(|error| error.to_string())?;
        let begin = |wall: DateTime| Series::begin(rule.clone(), &When::from_wall(wall, zone)?);
        let falls_on =
            |wall: DateTime| begin(wall).is_some_and(|(series, slot)| series.wall_of(slot) == wall);
        // By the standard a task's rule gives its starts; most apps let it give its dues.
        let start = self.times.one(main, "DTSTART")?.map_or(date.wall, |start| start.wall_in(zone));
        let first = if falls_on(date.wall) || !falls_on(start) { date.wall } else { start };
        let Some((mut series, first_slot)) = begin(first) else { return Ok(None) };
        let shift = start.duration_until(first);
        let slot_of = |series: &Series, moment: &Moment, shift: SignedDuration| {
            let wall = moment.wall_in(zone);
            let wall = if moment.is_date { wall.date().to_datetime(start.time()) } else { wall };
            series.slot_at(wall.checked_add(shift).ok()?)
        };
        let slots = |series: &Series, name: &str| -> Parsed<Vec<Slot>> {
            let moments = main.all(name).map(|list| self.times.all(list)).collect::<Parsed<Vec<_>>>()?;
            Ok(moments.iter().flatten().filter_map(|moment| slot_of(series, moment, shift)).collect())
        };
        (series.except, series.extra) = (slots(&series, "EXDATE")?, slots(&series, "RDATE")?);
        series.extra.extend(series.slot_at(first).filter(|&own| own != first_slot));
        let mut moved = Vec::new();
        for occurrence in &item.overrides {
            let original = self.times.one(occurrence, "RECURRENCE-ID")?;
            let original = original.and_then(|moment| slot_of(&series, &moment, shift));
            let now_at = self.date(occurrence)?.map(|moment| slot_of(&series, &moment, SignedDuration::ZERO));
            series.except.extend(original);
            moved.extend(now_at.unwrap_or(original).filter(|_| !is_finished(occurrence)));
            if occurrence.get("RECURRENCE-ID").is_some_and(|it| it.parameter("RANGE").is_some()) {
                tallies.remark("changes to all later occurrences were applied to the first of them only");
            }
        }
        let except = series.except.clone();
        series.extra.retain(|slot| !except.contains(slot));
        series.extra.extend(moved);
        Ok(Some(series))
    }

    /// Its own date and when it rings, by which a later reading can tell which of them an app has moved.
    pub(super) fn dates(&self, item: &Item, reading: &Tickler) -> [Timestamp; 2] {
        [self.date(item.main).ok().flatten().map_or(reading.due, |date| date.at), reading.due]
    }
}

fn is_snooze(alarm: &Component) -> bool {
    alarm
        .all("RELATED-TO")
        .any(|it| it.parameter("RELTYPE").is_some_and(|kind| kind.eq_ignore_ascii_case("SNOOZE")))
}
