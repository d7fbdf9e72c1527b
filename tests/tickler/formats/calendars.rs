//! Calendars as Exchange and others really write them, and as RFC 5545 wants ours.

use crate::support::*;

/// Imports events, each of whose properties are separated by spaces. Returns the notes.
fn import(home: &Home, events: &[&str]) -> String {
    let mut calendar = "BEGIN:VCALENDAR\n".to_owned();
    for event in events {
        calendar += &format!(
            "BEGIN:VEVENT\nUID:u\n{}\nEND:VEVENT\n",
            event.replace(' ', "\n")
        );
    }
    home.write("in.ics", calendar + "END:VCALENDAR\n");
    home.notes("import in.ics")
}

fn dues(home: &Home) -> Vec<String> {
    each(&home.reply("agenda --days 20")["ticklers"], "due")
        .iter()
        .map(|due| due[5..16].to_owned())
        .collect()
}

#[test]
fn overrides_and_odd_rules_give_the_dates_that_a_calendar_shows() {
    let weekly = "SUMMARY:t DTSTART:20261228T100000Z RRULE:FREQ=WEEKLY;BYDAY=MO";
    let alarm = |minutes: u8| format!("BEGIN:VALARM TRIGGER:-PT{minutes}M END:VALARM");
    let second = "SUMMARY:t RECURRENCE-ID:20270104T100000Z";
    let range = "SUMMARY:t RECURRENCE-ID;RANGE=THISANDFUTURE:20270104T100000Z";
    for (main, other, expected) in [
        (
            format!("{weekly} {}", alarm(60)),
            format!("{second} DTSTART:20270104T100000Z {}", alarm(15)),
            "12-28T09:00 01-04T09:45 01-11T09:00",
        ),
        (
            weekly.to_owned(),
            format!("{second} DTSTART;VALUE=DATE:20270104"),
            "12-28T10:00 01-04T00:00 01-11T10:00",
        ),
        (
            format!("{weekly} EXDATE:20270104T100000Z"),
            format!("{second} DTSTART:20270105T100000Z"),
            "12-28T10:00 01-11T10:00",
        ),
        (
            weekly.to_owned(),
            format!("{range} DTSTART:20270105T150000Z"),
            "12-28T10:00 01-05T15:00 01-12T15:00",
        ),
        (
            format!("{weekly} SEQUENCE:2"),
            "SUMMARY:t RECURRENCE-ID:20270106T100000Z DTSTART:20270107T100000Z RRULE:FREQ=DAILY"
                .to_owned(),
            "12-28T10:00 01-04T10:00 01-11T10:00",
        ),
        (
            format!("{weekly} RDATE:20270104T100000Z"),
            String::new(),
            "12-28T10:00 01-04T10:00 01-11T10:00",
        ),
        (format!("{weekly};UNTIL=20261227"), String::new(), ""),
        (
            format!("{weekly};COUNT=-1;UNTIL=20270105"),
            String::new(),
            "12-28T10:00 01-04T10:00",
        ),
        (
            format!("{weekly};COUNT=1 BEGIN:VALARM TRIGGER:-PXX END:VALARM"),
            String::new(),
            "12-28T10:00",
        ),
    ] {
        let home = Home::new();
        let events: Vec<&str> = [&*main, &*other]
            .into_iter()
            .filter(|event| !event.is_empty())
            .collect();
        let notes = import(&home, &events);
        assert_eq!(dues(&home).join(" "), expected, "{main} {other}");
        assert_eq!(
            notes.contains("ignored"),
            main.contains("=-1") || main.contains("XX"),
            "{notes}"
        );
    }
}

#[test]
fn a_tasks_status_decides_and_taskwarriors_someday_has_no_date() {
    let home = Home::new();
    home.write("in.ics", "BEGIN:VCALENDAR\nBEGIN:VTODO\nUID:u\nSUMMARY:reopened\nDUE:20261225T110000Z\nSTATUS:NEEDS-ACTION\nPERCENT-COMPLETE:100\nEND:VTODO\nEND:VCALENDAR\n");
    home.write(
        "in.json",
        r#"[{"uuid":"a","description":"later","status":"waiting","wait":"99991230T000000Z"}]"#,
    );
    for line in ["import in.ics", "import in.json"] {
        home.ok(line);
    }
    assert_eq!(home.titles("list --status pending"), ["reopened", "later"]);
    assert_eq!(first(&home, "show later")["undated"], true);
}

#[test]
fn a_moved_all_day_occurrence_comes_on_one_day_in_any_zone() {
    for original in [";TZID=Asia/Tokyo:20270104T000000", ":20270103T150000Z"] {
        let home = Home::new();
        let series = "SUMMARY:t DTSTART;VALUE=DATE:20261228 RRULE:FREQ=WEEKLY";
        import(
            &home,
            &[
                series,
                &format!("RECURRENCE-ID{original} DTSTART;VALUE=DATE:20270106"),
            ],
        );
        assert_eq!(dues(&home), ["12-28T00:00", "01-06T00:00", "01-11T00:00"]);
    }
}

#[test]
fn of_two_versions_the_higher_sequence_stands() {
    let old = "SEQUENCE:9 SUMMARY:old DTSTART:20261228T090000Z RRULE:FREQ=WEEKLY";
    let new = "SEQUENCE:10 SUMMARY:new DTSTART:20270105T100000Z RRULE:FREQ=WEEKLY";
    for events in [[old, new], [new, old]] {
        let home = Home::new();
        import(&home, &events);
        assert_eq!(dues(&home), ["01-05T10:00", "01-12T10:00"]);
    }
}

#[test]
fn a_second_rule_is_noted() {
    let event = "DTSTART:20261228T090000Z RRULE:FREQ=WEEKLY RRULE:FREQ=MONTHLY;BYMONTHDAY=1";
    assert!(import(&Home::new(), &[event]).contains("second RRULE"));
}

#[test]
fn an_exported_series_is_due_after_its_start_and_reads_back_the_same() {
    let home = Home::new();
    home.ok("create timed --due 'monday 9am' --recur weekly --tz Europe/Berlin --lead 1h");
    home.ok("create whole --due tuesday --recur weekly --tz UTC");
    let calendar = home
        .ok("export --format ics")
        .says("DTSTART;TZID=Europe/Berlin:20261228T090000")
        .says("DUE;TZID=Europe/Berlin:20261228T090001")
        .out;
    assert_eq!(calendar.matches("\nDUE").count(), 1);
    let copy = Home::new();
    Output::of(&mut copy.command("import -"), &calendar).exits(0);
    assert_eq!(dues(&copy), dues(&home));
}
