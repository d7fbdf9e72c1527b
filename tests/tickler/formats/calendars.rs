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
