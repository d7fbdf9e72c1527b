//! The dates that rules give.

use jiff::civil::{Date, Time, Weekday, date};
use jiff::{SignedDuration, Timestamp, ToSpan};
use proptest::prelude::*;

use super::{Pattern, Rule, Series, Slot};
use crate::language::When;
use crate::testing::{any_zone, at, seeded, zone};

fn rule(shorthand: &str, interval: i64, zone_name: &str) -> Rule {
    let pattern = Pattern::parse(shorthand).unwrap();
    Rule::new(pattern, Some(interval), zone(zone_name)).unwrap()
}

/// Returns the first `count` occurrences as UTC times in the strftime `form`.
fn occurrences(rule: Rule, first: &str, count: usize, form: &str) -> String {
    let first = When::from_wall(first.parse().unwrap(), &rule.zone).unwrap();
    let (series, slot) = Series::begin(rule, &first).unwrap();
    let all = [slot]
        .into_iter()
        .chain(series.slots_following(slot, Timestamp::MIN));
    let all = all.map(|slot| series.instant_of(slot).unwrap());
    all.take(count)
        .map(|at| at.strftime(form).to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each line is a pattern, an interval, the first day asked for, and then the first dates.
const DATES: &str = r"
weekly:MO,WE  2 2026-12-23 = 26-12-23 26-12-28 27-01-06 27-01-11
weekly:su     3 2026-12-28 = 27-01-03 27-01-24 27-02-14 27-03-07
weekdays      1 2026-12-31 = 26-12-31 27-01-01 27-01-04 27-01-05
monthly       1 2028-01-31 = 28-01-31 28-02-29 28-03-31 28-04-30
monthly:30    1 2027-02-10 = 27-02-28 27-03-30 27-04-30 27-05-30
monthly:last  2 2026-12-01 = 26-12-31 27-02-28 27-04-30 27-06-30
monthly:2TU   1 2027-01-13 = 27-02-09 27-03-09 27-04-13 27-05-11
monthly:-1FR  1 2027-01-01 = 27-01-29 27-02-26 27-03-26 27-04-30
monthly:5FR   1 2027-01-01 = 27-01-29 27-04-30 27-07-30 27-10-29
yearly        2 2028-02-29 = 28-02-29 30-02-28 32-02-29 34-02-28
RRULE:FREQ=MONTHLY 1 2027-01-31 = 27-01-31 27-03-31 27-05-31 27-07-31
RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1 1 2027-01-01 = 27-01-29 27-02-26 27-03-31 27-04-30
RRULE:FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13 1 2027-01-01 = 27-08-13 28-10-13 29-04-13 29-07-13
RRULE:FREQ=YEARLY;BYWEEKNO=1;BYDAY=MO 1 2027-01-01 = 27-01-04 28-01-03 29-01-01 29-12-31
RRULE:FREQ=DAILY;COUNT=2 1 2027-01-01 = 27-01-01 27-01-02
RRULE:FREQ=WEEKLY;UNTIL=20270115T000000Z 1 2027-01-01 = 27-01-01 27-01-08 27-01-15
";

#[test]
fn dates_of_each_pattern() {
    for line in DATES.trim().lines() {
        let (given, expected) = line.split_once(" = ").unwrap();
        let given: Vec<&str> = given.split_whitespace().collect();
        let rule = rule(given[0], given[1].parse().unwrap(), "UTC");
        let dates = occurrences(rule, given[2], 4, "%y-%m-%d");
        assert_eq!(dates, expected, "{line}");
    }
}

#[test]
fn a_rule_with_no_date_does_not_begin() {
    let rule = rule("RRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30", 1, "UTC");
    let first = When::from_wall(date(2027, 1, 1).into(), &rule.zone).unwrap();
    assert_eq!(Series::begin(rule, &first), None);
}

#[test]
fn a_rule_of_every_hour_falls_in_both_of_one_that_is_repeated() {
    let of = |line: &str| {
        occurrences(
            rule(line, 1, "America/New_York"),
            "2027-11-07T00:45",
            5,
            "%H:%M",
        )
    };
    assert_eq!(of("cron:*/30 * * * *"), "05:00 05:30 06:00 06:30 07:00");
    assert_eq!(of("cron:30 1 * * *"), "05:30 06:30 06:30 06:30 06:30");
}

#[test]
fn hours_are_elapsed_ones_across_a_clock_change() {
    assert_eq!(
        occurrences(
            rule("hourly", 6, "America/New_York"),
            "2027-03-13T18:00",
            3,
            "%dT%H"
        ),
        "13T23 14T05 14T11"
    );
}

#[test]
fn the_wall_time_holds_across_clock_changes() {
    let days_from = |zone, first| occurrences(rule("daily", 1, zone), first, 3, "%dT%H:%M");
    let new_york = |first| days_from("America/New_York", first);
    assert_eq!(new_york("2027-03-13T02:30"), "13T07:30 14T07:30 15T06:30");
    assert_eq!(new_york("2027-03-14T02:30"), "14T07:30 15T06:30 16T06:30");
    assert_eq!(new_york("2027-11-06T01:30"), "06T05:30 07T05:30 08T06:30");
    let sydney = |first| days_from("Australia/Sydney", first);
    assert_eq!(sydney("2027-10-02T02:30"), "01T16:30 02T16:30 03T15:30");
    assert_eq!(sydney("2027-04-03T02:30"), "02T15:30 03T15:30 04T16:30");
}

#[test]
fn a_node_record_gets_the_slot_before_its_snoozed_due() {
    let rule = rule("weekly:SU", 2, "America/Phoenix");
    let series = Series::new(
        rule,
        date(2026, 9, 27).at(7, 0, 0, 0),
        at("2026-09-27T14:00Z"),
    );
    assert_eq!(
        series.slot_before(at("2026-12-22T18:00Z")),
        Slot::Day(date(2026, 12, 20))
    );
}

#[test]
fn a_series_stops_at_the_end_of_the_calendar() {
    assert_eq!(
        occurrences(rule("yearly", 5000, "UTC"), "2027-01-01", 9, "%Y"),
        "2027 7027"
    );
}

#[test]
fn rules_that_make_no_sense_are_refused() {
    for text in [
        "",
        "hourly:MO",
        "RRULE:FREQ=SECONDLY",
        "RRULE:FREQ=DAILY;BYFOO=1",
        "RRULE:",
        "daily:MO",
        "weekly:",
        "weekly:XX",
        "monthly:0",
        "monthly:32",
        "monthly:6TU",
        "monthly:TU",
    ] {
        assert!(Pattern::parse(text).is_err(), "{text}");
    }
}

/// Whether `day` is a slot, judged from that one day, without the arithmetic under test.
fn fits(pattern: &Pattern, start: Date, day: Date) -> bool {
    let is_day =
        |wanted: i8| day.day() == wanted || (day == day.last_of_month() && wanted > day.day());
    match pattern {
        Pattern::Daily => true,
        Pattern::Weekly(days) if days.is_empty() => day.weekday() == start.weekday(),
        Pattern::Weekly(days) => days.contains(&day.weekday()),
        Pattern::Monthly(wanted) => is_day(wanted.unwrap_or(start.day())),
        Pattern::MonthlyNth { nth, weekdays } => {
            let places = [
                (day.day() - 1) / 7 + 1,
                -((day.days_in_month() - day.day()) / 7 + 1),
            ];
            weekdays.contains(&day.weekday()) && places.contains(nth)
        }
        Pattern::Yearly => day.month() == start.month() && is_day(start.day()),
        Pattern::Hourly | Pattern::Rrule(_) => unreachable!(),
    }
}

/// Walks a day at a time, counting periods as it crosses into them.
fn walk(rule: &Rule, start: Date) -> impl Iterator<Item = Date> {
    let mut period = -1;
    start
        .series(1.day())
        .enumerate()
        .filter_map(move |(index, day)| {
            let opens_a_period = match rule.pattern {
                Pattern::Daily => true,
                Pattern::Weekly(_) => index % 7 == 0,
                Pattern::Monthly(_) | Pattern::MonthlyNth { .. } => day.day() == 1,
                Pattern::Yearly => day.day_of_year() == 1,
                Pattern::Hourly | Pattern::Rrule(_) => unreachable!(),
            };
            period += i64::from(index == 0 || opens_a_period);
            (period % rule.interval == 0 && fits(&rule.pattern, start, day)).then_some(day)
        })
}

fn any_pattern() -> impl Strategy<Value = Pattern> {
    let weekdays = |sizes| {
        prop::sample::subsequence(
            Weekday::Monday.cycle_forward().take(7).collect::<Vec<_>>(),
            sizes,
        )
    };
    prop_oneof![
        Just(Pattern::Daily),
        Just(Pattern::Yearly),
        weekdays(0..=7).prop_map(Pattern::Weekly),
        prop::option::of(prop_oneof![1..=31_i8, 28..=31_i8]).prop_map(Pattern::Monthly),
        (prop_oneof![-5..=-1_i8, 1..=5_i8], weekdays(1..=2))
            .prop_map(|(nth, weekdays)| Pattern::MonthlyNth { nth, weekdays }),
    ]
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn slots_agree_with_a_day_by_day_walk(
        pattern in any_pattern(),
        interval in 1..5_i64,
        zone in any_zone(),
        day in 0..1500_i32,
        hour in prop_oneof![0..4_i8, 0..24_i8],
        minute in prop_oneof![Just(0), Just(30_i8)],
        lateness in prop::collection::vec(prop_oneof![-50..50_i64, 0..9000_i64], 4),
    ) {
        let given = date(2026, 1, 1) + day.days();
        let time = Time::new(hour, minute, 0, 0).unwrap();
        let rule = Rule::new(pattern, Some(interval), zone.clone()).unwrap();
        let (series, mut slot) = Series::begin(
            rule.clone(),
            &When::from_wall(given.to_datetime(time), &zone).unwrap(),
        )
        .unwrap();
        let start = given
            .series(1.day())
            .find(|&day| fits(&rule.pattern, given, day))
            .unwrap();
        let mut slots = walk(&rule, start)
            .map(|day| (Slot::Day(day), zone.instant(day.to_datetime(time)).unwrap()));
        prop_assert_eq!(Some((slot, series.anchor)), slots.next());
        let mut due = series.anchor;
        for hours in lateness {
            let now = due + SignedDuration::from_hours(hours);
            let next = series
                .next_slot(slot, now)
                .map(|slot| (slot, series.instant_of(slot).unwrap()));
            prop_assert_eq!(next, slots.find(|&(_, at)| at > now));
            (slot, due) = next.unwrap();
        }
    }

    #[test]
    fn a_rule_that_parses_survives_the_file(
        text in "(daily|weekly|Monthly|yearly|.{0,3})(:(-?[0-9]{0,2})(MO|fr,su|last|é)?)?",
    ) {
        if let Ok(pattern) = Pattern::parse(&text) {
            prop_assert_eq!(
                Pattern::new(pattern.frequency(), pattern.days()),
                Ok(pattern)
            );
        }
    }
}
