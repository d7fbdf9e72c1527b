use std::path::Path;

use proptest::prelude::*;

use super::synced::Task;
use super::*;
use crate::formats::FORMATS;
use crate::model::tickler::Tickler;
use crate::recur::{PatternSpec, Rule, Series};
use crate::testing::{NOW, at, clock, seeded, zone};
use crate::time::When;

fn calendar(lines: &str) -> String {
    format!("BEGIN:VCALENDAR\r\n{}\r\nEND:VCALENDAR\r\n", lines.replace(" | ", "\r\n"))
}

fn import(text: &str) -> Parsed<Incoming> {
    let clock = clock(NOW, "Europe/Berlin");
    let source = Source { path: Path::new("-"), clock: &clock, zone: clock.local.clone(), undated: None };
    (FORMATS.iter().find(|format| (format.recognises)(text)).ok_or("unknown")?.read)(text, &source)
}

fn dues(tickler: &Tickler, count: usize) -> String {
    let all = std::iter::successors(Some(tickler.clone()), |it| it.successor(it.due));
    all.take(count).map(|it| it.due.strftime("%m-%dT%H:%M").to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn when_each_kind_of_item_comes_due() {
    let alarm = |lines: &str| format!("DUE:20270105T090000Z | BEGIN:VALARM | {lines} | END:VALARM");
    for (lines, expected) in [
        ("DUE;VALUE=DATE:20270105", "01-04T23:00"),
        ("DTSTART:20270105T090000", "01-05T08:00"),
        ("DUE;TZID=\"Tokyo Standard Time\":20270105T090000", "01-05T00:00"),
        ("DUE;TZID=/vendor.example/1/America/Lima:20270105T090000", "01-05T14:00"),
        ("DUE:20270105T090000Z | X-MOZ-SNOOZE-TIME:20270105T100000Z", "01-05T10:00"),
        (&alarm("TRIGGER;RELATED=END:-PT90M"), "01-05T07:30"),
        (&alarm("ACTION:NONE | TRIGGER;VALUE=DATE-TIME:19760401T005545Z"), "01-05T09:00"),
        (
            &format!("RRULE:FREQ=DAILY;COUNT=3 | EXDATE:20270106T090000Z | {}", alarm("TRIGGER:-PT1H")),
            "01-05T08:00 01-07T08:00",
        ),
        (
            "DUE:20270105T090000Z | RRULE:FREQ=WEEKLY | END:VTODO | BEGIN:VTODO | UID:a | RECURRENCE-ID:20270112T090000Z | DUE:20270113T100000Z",
            "01-05T09:00 01-13T10:00 01-19T09:00",
        ),
    ] {
        let read = import(&calendar(&format!("BEGIN:VTODO | UID:a | {lines} | END:VTODO"))).unwrap();
        assert_eq!(dues(&read.document.ticklers[0], 3), expected, "{lines}");
    }
}

#[test]
fn a_zone_with_a_name_of_its_own_is_known_by_its_rules() {
    let part = |kind: &str, from: &str, to: &str, rule: &str| {
        format!(
            "BEGIN:{kind} | DTSTART:16010101T020000 | TZOFFSETFROM:{from} | TZOFFSETTO:{to} | RRULE:FREQ=YEARLY;{rule} | END:{kind}"
        )
    };
    let (winter, summer) = (
        part("STANDARD", "-0400", "-0500", "BYDAY=1SU;BYMONTH=11"),
        part("DAYLIGHT", "-0500", "-0400", "BYDAY=2SU;BYMONTH=3"),
    );
    let event = "BEGIN:VEVENT | UID:a | DTSTART;TZID=Mine:20270705T090000 | END:VEVENT";
    let read = import(&calendar(&format!(
        "BEGIN:VTIMEZONE | TZID:Mine | {winter} | {summer} | END:VTIMEZONE | {event}"
    )))
    .unwrap();
    assert_eq!(dues(&read.document.ticklers[0], 1), "07-05T13:00");
}

#[test]
fn what_is_left_out_is_counted_and_a_cut_file_is_refused() {
    let text = calendar(
        "BEGIN:VEVENT | UID:a | DTSTART:20200105T090000Z | END:VEVENT | BEGIN:VTODO | UID:b | END:VTODO",
    );
    assert_eq!(
        import(&text).unwrap().notes,
        ["Left out: 1 past events; 1 with no date (--undated TIME gives them one)."]
    );
    assert!(import(&text[..text.len() - 16]).is_err_and(|problem| problem.contains("cut short")));
    assert!(import(&"BEGIN:VCALENDAR\n".repeat(99_999)).is_err_and(|problem| problem.contains("nests")));
}

#[test]
fn an_exported_series_reads_back_with_its_dates_and_its_text() {
    let clock = clock(NOW, "Europe/Berlin");
    for (shorthand, interval, first) in [
        ("weekly:MO,SU", 2, "2027-01-03T02:30"),
        ("monthly:30", 1, "2027-01-30T09:00"),
        ("monthly", 1, "2027-01-31T09:00"),
        ("monthly:-1FR", 2, "2027-01-29T09:00"),
        ("yearly", 1, "2028-02-29T09:00"),
        ("hourly", 500, "2027-01-03T09:00"),
    ] {
        let pattern = PatternSpec::from_shorthand(shorthand).unwrap().parse().unwrap();
        let first = When::from_wall(first.parse().unwrap(), &zone("Europe/Berlin")).unwrap();
        let (series, slot) =
            Series::begin(Rule::new(pattern, Some(interval), first.zone.clone()).unwrap(), &first).unwrap();
        let mut ours = Tickler {
            body: "ü, a; b\\n\nEND:VTODO".repeat(9),
            ..Tickler::new("x".to_owned(), "t".to_owned(), first.at)
        };
        ours.start_series(series, slot);
        for as_event in [false, true] {
            let text =
                Component::calendar(vec![writing::exported(&ours, as_event, &clock)], clock.now).to_text();
            let theirs = &import(&text).unwrap().document.ticklers[0];
            assert_eq!((dues(theirs, 20), &theirs.body), (dues(&ours, 20), &ours.body), "{shorthand}");
        }
    }
}

#[test]
fn what_an_app_does_to_our_task() {
    let clock = clock(NOW, "Europe/Berlin");
    let ours = Tickler {
        key: Some("k".into()),
        ..Tickler::new("x".to_owned(), "t".to_owned(), at("2027-01-05T09:00:00.5Z"))
    };
    let written = Task::write(&ours, None, &clock);
    for (from, to, due) in [
        ("UID:x", "UID:x\r\nPRIORITY:1", "2027-01-05T09:00:00.5Z"),
        ("DUE:20270105", "DUE:20270107", "2027-01-07T09:00:00Z"),
        ("DATE-TIME:20270105T09", "DATE-TIME:20270105T11", "2027-01-05T11:00:00Z"),
        ("UID:x", "UID:x\r\nX-MOZ-SNOOZE-TIME:20270105T120000Z", "2027-01-05T12:00:00Z"),
    ] {
        let task = Task::parse(&written.replace(from, to), &clock).unwrap();
        let read = task.read(None, None, &clock).tickler;
        assert_eq!((read.due, &read.key), (at(due), &ours.key), "{to}");
        let rewritten = Task::write(&read, Some(&task), &clock);
        assert_eq!(Task::parse(&rewritten, &clock).unwrap().read(None, None, &clock).tickler, read);
        assert_eq!(rewritten.contains("PRIORITY"), to.contains("PRIORITY"));
    }
}

#[test]
fn taskwarrior_gives_one_series_for_a_parent_and_its_children() {
    let task = |uuid: &str, status: &str, day: u8, more: &str| {
        format!(
            r#"{{"uuid":"{uuid}","description":"d","status":"{status}","due":"202701{day:02}T080000Z","recur":"2w"{more}}}"#
        )
    };
    let child = r#","parent":"p","annotations":[{"entry":"20261201T080000Z","description":"rang"}]"#;
    let lines = [
        task("p", "recurring", 1, ""),
        task("a", "deleted", 1, child),
        task("b", "pending", 15, child),
        task("c", "pending", 29, child),
    ];
    for text in [lines.join("\n"), format!("[{}]", lines.join(","))] {
        let read = import(&text).unwrap();
        let [series] = &read.document.ticklers[..] else { panic!("{:?}", read.document.ticklers) };
        assert_eq!(
            (dues(series, 3).as_str(), series.log[0].text.as_str()),
            ("01-15T08:00 01-29T08:00 02-12T08:00", "rang")
        );
        assert_eq!(read.notes, ["Left out: 1 deleted tasks."]);
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_item_is_read_or_counted(lines in prop::collection::vec(
        "(DUE|DTSTART|RRULE|EXDATE|RDATE|DURATION|SUMMARY|é)(;TZID=(UTC|x|)|;VALUE=DATE)?:((0001|2027|9999)(0230|1231)(T235959Z?)?|FREQ=(DAILY|HOURLY);COUNT=[0-9]|-?P[0-9]{1,9}[DW]|.{0,9})", 0..6,
    )) {
        if let Ok(read) = import(&calendar(&format!("BEGIN:VTODO | {} | END:VTODO", lines.join(" | ")))) {
            prop_assert!(read.document.ticklers.len() == 1 || !read.notes.is_empty());
        }
    }

    #[test]
    fn any_taskwarrior_task_is_read_or_counted(recur in "[pP]?[0-9]{0,20}(d|mo|h|é|)", due in "(0001|2027|9999)1231T235959Z|.{0,9}") {
        let task = serde_json::json!({ "uuid": "u", "description": "d", "status": "recurring", "recur": recur, "due": due });
        let read = import(&task.to_string()).unwrap();
        prop_assert_eq!(read.document.ticklers.len() + read.notes.len(), 1);
    }
}
