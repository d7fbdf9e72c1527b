//! Reading other programs' files, and reading our own exports and tasks back.

use proptest::prelude::*;

use super::ical::{ItemKind, Task, TaskHistory};
use super::*;
use crate::language::When;
use crate::model::{Key, Tickler};
use crate::recur::{Pattern, Rule, Series};
use crate::testing::{NOW, at, clock, seeded, zone};
use crate::util::stdio::buffered;

fn calendar(lines: &str) -> String {
    format!(
        "BEGIN:VCALENDAR\r\n{}\r\nEND:VCALENDAR\r\n",
        lines.replace(" | ", "\r\n")
    )
}

fn import(text: &str) -> Result<ImportedFile, ImportError> {
    let clock = clock(NOW, "Europe/Berlin");
    read_text(
        text.as_bytes(),
        &ReadOptions {
            clock: &clock,
            zone: &clock.local,
            undated: None,
            packs: false,
        },
    )
}

fn import_one(text: &str) -> Tickler {
    let mut ticklers = import(text).unwrap().document.ticklers;
    assert_eq!(ticklers.len(), 1, "{text}");
    ticklers.remove(0)
}

fn skipped(file: ImportedFile) -> String {
    assert_eq!(file.notices.len(), 1);
    file.notices[0].text.clone()
}

/// Returns the dues of the first `count` occurrences, in UTC.
fn dues(tickler: &Tickler, count: usize) -> String {
    std::iter::successors(Some(tickler.clone()), |last| {
        last.successor(last.due().instant()?)
    })
    .take(count)
    .map(|tickler| {
        tickler
            .due()
            .instant()
            .unwrap()
            .strftime("%m-%dT%H:%M")
            .to_string()
    })
    .collect::<Vec<_>>()
    .join(" ")
}

#[test]
fn when_each_kind_of_item_comes_due() {
    let alarm = |lines: &str| format!("DUE:20270105T090000Z | BEGIN:VALARM | {lines} | END:VALARM");
    let with_exception = format!(
        "RRULE:FREQ=DAILY;COUNT=3 | EXDATE:20270106T090000Z | {}",
        alarm("TRIGGER:-PT1H")
    );
    let with_moved_occurrence = "DUE:20270105T090000Z | RRULE:FREQ=WEEKLY | END:VTODO | \
                                 BEGIN:VTODO | UID:a | RECURRENCE-ID:20270112T090000Z | \
                                 DUE:20270113T100000Z";
    for (lines, expected) in [
        ("DUE;VALUE=DATE:20270105", "01-04T23:00"),
        ("DTSTART:20270105T090000", "01-05T08:00"),
        (
            "DUE;TZID=\"Tokyo Standard Time\":20270105T090000",
            "01-05T00:00",
        ),
        (
            "DUE;TZID=/vendor.example/1/America/Lima:20270105T090000",
            "01-05T14:00",
        ),
        (
            "DUE:20270105T090000Z | X-MOZ-SNOOZE-TIME:20270105T100000Z",
            "01-05T10:00",
        ),
        (&alarm("TRIGGER;RELATED=END:-PT90M"), "01-05T07:30"),
        (
            &alarm("ACTION:NONE | TRIGGER;VALUE=DATE-TIME:19760401T005545Z"),
            "01-05T09:00",
        ),
        (&with_exception, "01-05T08:00 01-07T08:00"),
        (with_moved_occurrence, "01-05T09:00 01-13T10:00 01-19T09:00"),
    ] {
        let tickler = import_one(&calendar(&format!(
            "BEGIN:VTODO | UID:a | {lines} | END:VTODO"
        )));
        assert_eq!(dues(&tickler, 3), expected, "{lines}");
    }
}

#[test]
fn a_zone_with_a_name_of_its_own_is_known_by_its_rules() {
    let period = |kind: &str, from: &str, to: &str, rule: &str| {
        format!(
            "BEGIN:{kind} | DTSTART:16010101T020000 | TZOFFSETFROM:{from} | TZOFFSETTO:{to} | \
             RRULE:FREQ=YEARLY;{rule} | END:{kind}"
        )
    };
    let winter = period("STANDARD", "-0400", "-0500", "BYDAY=1SU;BYMONTH=11");
    let summer = period("DAYLIGHT", "-0500", "-0400", "BYDAY=2SU;BYMONTH=3");
    let zone = format!("BEGIN:VTIMEZONE | TZID:Mine | {winter} | {summer} | END:VTIMEZONE");
    let event = "BEGIN:VEVENT | UID:a | DTSTART;TZID=Mine:20270705T090000 | END:VEVENT";
    assert_eq!(
        dues(&import_one(&calendar(&format!("{zone} | {event}"))), 1),
        "07-05T13:00"
    );
}

#[test]
fn what_is_left_out_is_counted_and_a_cut_file_is_refused() {
    let text = calendar(
        "BEGIN:VEVENT | UID:a | DTSTART:20200105T090000Z | END:VEVENT | BEGIN:VTODO | UID:b | \
         END:VTODO",
    );
    assert_eq!(
        skipped(import(&text).unwrap()),
        "Left out: 1 past events; 1 with no date (--undated TIME gives them one)."
    );
    assert!(matches!(
        import(&text[..text.len() - 16]),
        Err(ImportError::CalendarCutShort)
    ));
    let nested = "BEGIN:VCALENDAR\n".repeat(99_999);
    assert!(matches!(
        import(&nested),
        Err(ImportError::CalendarTooDeep { .. })
    ));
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
        let first = When::from_wall(first.parse().unwrap(), &zone("Europe/Berlin")).unwrap();
        let rule = Rule::new(
            Pattern::parse(shorthand).unwrap(),
            Some(interval),
            first.zone.clone(),
        )
        .unwrap();
        let (series, slot) = Series::begin(rule, &first).unwrap();
        let mut ours = Tickler::new("x".to_owned().into(), "t".to_owned(), first.at.into());
        ours.content.body = "ü, a; b\\n\nEND:VTODO".repeat(9);
        ours.start_series(series, slot, first.at);
        for kind in [ItemKind::Task, ItemKind::Event] {
            let mut text = Vec::new();
            buffered(&mut text, |out| {
                ical::write(std::slice::from_ref(&ours), kind, &clock, out)
            })
            .unwrap();
            let theirs = import_one(str::from_utf8(&text).unwrap());
            assert_eq!(dues(&theirs, 20), dues(&ours, 20), "{shorthand}");
            assert_eq!(theirs.content.body, ours.content.body);
        }
    }
}

#[test]
fn what_an_app_does_to_our_task() {
    let clock = clock(NOW, "Europe/Berlin");
    let mut ours = Tickler::new(
        "x".to_owned().into(),
        "t".to_owned(),
        at("2027-01-05T09:00:00.5Z").into(),
    );
    ours.content.key = Some(Box::new(Key {
        name: "k".to_owned(),
        due_as_typed: None,
    }));
    let written = Task::write(&ours, TaskHistory::default(), &clock);
    for (from, to, due) in [
        ("UID:x", "UID:x\r\nPRIORITY:1", "2027-01-05T09:00:00.5Z"),
        ("DUE:20270105", "DUE:20270107", "2027-01-07T09:00:00Z"),
        (
            "DATE-TIME:20270105T09",
            "DATE-TIME:20270105T11",
            "2027-01-05T11:00:00Z",
        ),
        (
            "UID:x",
            "UID:x\r\nX-MOZ-SNOOZE-TIME:20270105T120000Z",
            "2027-01-05T12:00:00Z",
        ),
    ] {
        let task = Task::parse(&written.replace(from, to), &clock).unwrap();
        let read = task.read(None, None, &clock).tickler;
        assert_eq!(read.due(), at(due), "{to}");
        assert_eq!(read.content.key, ours.content.key);
        let rewritten = Task::write(
            &read,
            TaskHistory {
                current: Some(&task),
                ..TaskHistory::default()
            },
            &clock,
        );
        let reread = Task::parse(&rewritten, &clock)
            .unwrap()
            .read(None, None, &clock);
        assert_eq!(reread.tickler, read);
        assert_eq!(rewritten.contains("PRIORITY"), to.contains("PRIORITY"));
    }
}

#[test]
fn seconds_of_01_are_no_change() {
    let clock = clock(NOW, "Europe/Berlin");
    let ours = Tickler::new(
        "x".to_owned().into(),
        "t".to_owned(),
        at("2027-01-05T09:00:37Z").into(),
    );
    let written =
        Task::write(&ours, TaskHistory::default(), &clock).replace("T090037Z", "T090001Z");
    let reading = Task::parse(&written, &clock)
        .unwrap()
        .read(None, None, &clock);
    assert_eq!((reading.tickler, reading.needs_rewrite), (ours, false));
}

#[test]
fn each_snooze_moves_an_apps_alarm_and_leaves_its_deadline() {
    let clock = clock(NOW, "Europe/Berlin");
    let mut text = calendar(
        "BEGIN:VTODO | UID:x | SUMMARY:t | DTSTART:20261220T090000Z | DUE:20261230T170000Z | \
         BEGIN:VALARM | TRIGGER;RELATED=END:-P6D | END:VALARM | END:VTODO",
    );
    for due in [
        "2026-12-26T09:00:00Z",
        "2027-01-02T09:00:00Z",
        "2027-01-03T09:00:00Z",
    ] {
        let task = Task::parse(&text, &clock).unwrap();
        let mut tickler = task.read(None, None, &clock).tickler;
        tickler.snooze(at(due).into(), clock.now);
        text = Task::write(
            &tickler,
            TaskHistory {
                current: Some(&task),
                ..TaskHistory::default()
            },
            &clock,
        );
        assert!(
            text.contains("DUE:20261230T170000Z") && text.contains("DTSTART:20261220T090000Z"),
            "{text}"
        );
        assert_eq!(
            (text.matches("TRIGGER").count(), import_one(&text).due()),
            (1, at(due).into())
        );
    }
}

#[test]
fn an_event_is_due_at_its_last_alarm() {
    let alarms =
        "BEGIN:VALARM | TRIGGER:-P1D | END:VALARM | BEGIN:VALARM | TRIGGER:-PT15M | END:VALARM";
    let event = import_one(&calendar(&format!(
        "BEGIN:VEVENT | UID:x | DTSTART:20270105T100000Z | {alarms} | END:VEVENT"
    )));
    assert_eq!(
        (dues(&event, 1).as_str(), event.timing.warn[0].as_typed()),
        ("01-05T09:45", "23h45m")
    );
    assert_eq!(
        event.content.body,
        "The event is on Tue 2027-01-05 11:00 Europe/Berlin."
    );
}

#[test]
fn thunderbirds_snooze_of_an_occurrence_is_read() {
    let snooze = format!(
        "X-MOZ-SNOOZE-TIME-{}:20261225T150000Z",
        at("2026-12-25T09:00:00Z").as_microsecond()
    );
    for kind in ["VEVENT", "VTODO"] {
        let series = import_one(&calendar(&format!(
            "BEGIN:{kind} | UID:x | DTSTART:20261225T090000Z | RRULE:FREQ=DAILY | {snooze} | \
             END:{kind}"
        )));
        assert_eq!(dues(&series, 2), "12-25T15:00 12-26T09:00");
    }
}

#[test]
fn a_task_with_no_description_is_named_and_costs_no_other() {
    let file =
        import(r#"[{"uuid":"bare"},{"uuid":"b","description":"t","due":"20270105T090000Z"}]"#)
            .unwrap();
    assert_eq!(file.document.ticklers.len(), 1);
    assert!(skipped(file).contains("\"bare\""));
}

#[test]
fn taskwarrior_gives_one_series_for_a_parent_and_its_children() {
    let task = |uuid: &str, status: &str, day: u8| {
        let mut task = serde_json::json!({
            "uuid": uuid,
            "description": "d",
            "status": status,
            "recur": "2w",
        });
        task["due"] = format!("202701{day:02}T080000Z").into();
        if uuid != "p" {
            task["parent"] = "p".into();
            task["annotations"] = serde_json::json!([{ "description": "rang" }]);
        }
        task.to_string()
    };
    let lines = [
        task("p", "recurring", 1),
        task("a", "deleted", 1),
        task("b", "pending", 15),
        task("c", "pending", 29),
    ];
    for text in [lines.join("\n"), format!("[{}]", lines.join(","))] {
        let series = import_one(&text);
        assert_eq!(dues(&series, 3), "01-15T08:00 01-29T08:00 02-12T08:00");
        assert_eq!(series.progress.log[0].text, "rang");
        assert_eq!(
            skipped(import(&text).unwrap()),
            "Left out: 1 deleted tasks."
        );
    }
}

const ANY_PROPERTY: &str = concat!(
    "(DUE|DTSTART|RRULE|EXDATE|RDATE|DURATION|SUMMARY|é)(;TZID=(UTC|x|)|;VALUE=DATE)?:",
    "((0001|2027|9999)(0230|1231)(T235959Z?)?",
    "|FREQ=(DAILY|HOURLY);COUNT=[0-9]|-?P[0-9]{1,9}[DW]|.{0,9})"
);

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_item_is_read_or_counted(lines in prop::collection::vec(ANY_PROPERTY, 0..6)) {
        let text = calendar(&format!("BEGIN:VTODO | {} | END:VTODO", lines.join(" | ")));
        if let Ok(file) = import(&text) {
            prop_assert!(file.document.ticklers.len() == 1 || !file.notices.is_empty());
        }
    }

    #[test]
    fn any_taskwarrior_task_is_read_or_counted(
        recur in "[pP]?[0-9]{0,20}(d|mo|h|é|)",
        due in "(0001|2027|9999)1231T235959Z|.{0,9}",
    ) {
        let task = serde_json::json!({
            "uuid": "u",
            "description": "d",
            "status": "recurring",
            "recur": recur,
            "due": due,
        });
        let file = import(&task.to_string()).unwrap();
        prop_assert_eq!(file.document.ticklers.len() + file.notices.len(), 1);
    }
}
