//! Recognises the plain records of which a check has nothing to say: finished one-offs, and
//! ticklers that wait for nothing but a later due.
//!
//! Most of a store is such records, and with serde the benchmark's check is more than 5% slower.
//! Every byte is still checked, against the exact layout that we write. A record with any other
//! field, an escape or another layout is left to serde, so this can only err by being slow.

use jiff::Timestamp;
use serde::Deserialize;

use super::instant::parse_template;
use super::json_cursor::JsonCursor;
use super::series_record::SeriesRecord;
use crate::model::Channel;
use crate::recur::Slot;
use crate::time::Clock;

/// Returns the text that we write between a record's previous value and this field's.
macro_rules! field {
    ($name:literal) => {
        concat!(",\n      \"", $name, "\": ")
    };
}

const NO_NAG_OR_FIRES: &str = concat!(
    field!("nag"),
    "null",
    field!("lastFiredAt"),
    "null",
    field!("nagFireCount"),
    "0"
);

/// A record that a check need not keep.
#[derive(Debug, PartialEq)]
pub struct Dormant<'a> {
    pub id: &'a str,
    pub is_series: bool,
}

/// If `text` starts with a record that is dormant now, returns that and the text after it.
pub fn skip<'a>(text: &'a str, clock: &Clock) -> Option<(Dormant<'a>, &'a str)> {
    let mut record = Layout { rest: text };
    let id = record.after("\n    {\n      \"id\": ")?.text()?;
    record.after(field!("title"))?.text()?;
    record.after(field!("body"))?.text()?;
    let due = record.after(field!("due"))?.instant()?;
    record.after(field!("tags"))?.tags()?;
    record.after(field!("creator"))?.text()?;
    let channel = Channel::named(record.after(field!("notify"))?.text()?);
    let status = record.after(field!("status"))?.text()?;
    let is_quiet = match status {
        "pending" => clock.now < due && !channel.is_run(),
        other => other == "done",
    };
    if !is_quiet || id.trim().is_empty() {
        return None;
    }
    let created_at = record.after(field!("createdAt"))?.instant()?;
    if !record.after(field!("completedAt"))?.takes("null") {
        record.instant()?;
    }
    let is_series = !record.after(field!("recur"))?.takes("null");
    if is_series {
        // Finished occurrences, and those that a wrong clock made, are needed to correct a series.
        if status == "done" || clock.now < created_at {
            return None;
        }
        let series: SeriesRecord = record.value()?;
        series.into_series(&clock.zones).ok()?;
    }
    record.after(NO_NAG_OR_FIRES)?;
    if is_series {
        record.after(field!("slot"))?.value::<Slot>()?;
        record.after(field!("seriesId"))?.text()?;
    }
    for optional in [field!("project"), field!("key"), field!("dueAsTyped")] {
        if record.takes(optional) {
            record.text()?;
        }
    }
    if record.takes(field!("updatedAt")) {
        record.instant()?;
    }
    if record.takes(field!("origin")) {
        record.after("{\n        \"session\": ")?.text()?;
        record.after(",\n        \"cwd\": ")?.text()?;
        record.after("\n      }")?;
    }
    if record.takes(field!("cameBy")) && !matches!(record.text()?, "import" | "sync") {
        return None;
    }
    if record.takes(field!("importedAt")) {
        record.instant()?;
    }
    let rest = record.after("\n    }")?.rest;
    Some((Dormant { id, is_series }, rest))
}

/// A position in a record. A method returns `None` if the text is not what we would write there.
struct Layout<'a> {
    rest: &'a str,
}

impl<'a> Layout<'a> {
    fn after(&mut self, expected: &str) -> Option<&mut Self> {
        self.rest = self.rest.strip_prefix(expected)?;
        Some(self)
    }

    fn takes(&mut self, optional: &str) -> bool {
        self.after(optional).is_some()
    }

    /// Reads a string that has no escape.
    fn text(&mut self) -> Option<&'a str> {
        let inside = self.rest.strip_prefix('"')?;
        let length = inside
            .bytes()
            .position(|byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
        let (text, rest) = inside.split_at(length);
        self.rest = rest.strip_prefix('"')?;
        Some(text)
    }

    fn instant(&mut self) -> Option<Timestamp> {
        parse_template(self.text()?)
    }

    fn value<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut cursor = JsonCursor::new(self.rest);
        let value = cursor.value()?;
        self.rest = cursor.rest();
        Some(value)
    }

    fn tags(&mut self) -> Option<()> {
        if self.takes("[]") {
            return Some(());
        }
        self.after("[\n        ")?.text()?;
        while self.takes(",\n        ") {
            self.text()?;
        }
        self.after("\n      ]").map(drop)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use serde_json::json;

    use super::*;
    use crate::model::{Origin, Source, Tickler};
    use crate::store::document::Document;
    use crate::store::document_reader::Extent;
    use crate::store::record::Record;
    use crate::support::stdio::buffered;
    use crate::testing::{NOW, at, clock, seeded};
    use crate::time::Duration;

    const DUE: &str = "2030-01-01T00:00:00Z";

    /// Returns a one-off with every field that a dormant one may have.
    fn one_off() -> Tickler {
        let due = at(DUE);
        let mut tickler = Tickler {
            tags: vec!["a".to_owned(), "é".to_owned()],
            project: Some("p".to_owned()),
            created_at: Some(at(NOW)),
            origin: Some(Box::new(Origin {
                session: "s".to_owned(),
                cwd: "/".to_owned(),
            })),
            ..Tickler::new("id".to_owned(), "title".to_owned(), due)
        };
        tickler.bookkeeping.updated_at = Some(due);
        tickler.bookkeeping.source = Some(Source::Import);
        tickler.bookkeeping.imported_at = Some(due);
        tickler
    }

    /// Returns the pending occurrence of a daily series.
    fn occurrence() -> Tickler {
        let record = json!({
            "id": "id", "title": "title", "due": DUE, "createdAt": NOW,
            "slot": "2030-01-01", "seriesId": "first",
            "recur": {"freq": "daily", "tz": "UTC", "anchor": DUE, "start": "2030-01-01T00:00:00"},
        });
        let record = Record::deserialize(record).unwrap();
        record.into_tickler(&clock(NOW, "UTC").zones).unwrap()
    }

    fn store_of(ticklers: Vec<Tickler>) -> String {
        let document = Document {
            ticklers,
            ..Document::default()
        };
        let mut bytes = Vec::new();
        buffered(&mut bytes, |out| document.write(out)).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// Returns the text of a store from the record of `tickler` on.
    fn written(tickler: Tickler) -> String {
        let text = store_of(vec![tickler]);
        text.split_once('[').unwrap().1.to_owned()
    }

    #[test]
    fn what_the_store_writes_is_dormant_until_its_due() {
        for (tickler, is_series) in [(one_off(), false), (occurrence(), true)] {
            let text = written(tickler);
            let dormant = Dormant {
                id: "id",
                is_series,
            };
            assert_eq!(
                skip(&text, &clock(NOW, "UTC")),
                Some((dormant, "\n  ]\n}\n"))
            );
            assert_eq!(skip(&text, &clock(DUE, "UTC")), None);
        }
    }

    #[test]
    fn a_series_is_kept_while_time_may_move_one_of_its_occurrences() {
        let other = |change: fn(&mut Tickler)| {
            let mut tickler = occurrence();
            tickler.id = "other".to_owned();
            change(&mut tickler);
            tickler
        };
        let overdue = other(|tickler| tickler.schedule.move_to(at("2026-01-01T00:00:00Z")));
        let expired = Tickler {
            expires: Some(Box::new(Duration::parse("1h").unwrap())),
            ..overdue.clone()
        };
        let from_a_wrong_clock = other(|tickler| tickler.created_at = Some(at(DUE)));
        for (other, kept) in [(overdue, 1), (expired, 2), (from_a_wrong_clock, 2)] {
            let text = store_of(vec![occurrence(), other]);
            let document = Document::parse_to(Extent::Current, &text, &clock(NOW, "UTC")).unwrap();
            assert_eq!(document.ticklers.len(), kept);
        }
    }

    proptest! {
        #![proptest_config(seeded(8000))]

        #[test]
        fn whatever_is_skipped_is_sound_and_not_due(
            text in select(vec![written(one_off()), written(occurrence())]),
            start in any::<Index>(),
            length in 0..3_usize,
            insert in r#"[0-9"\\{}\[\],:é\n -]{0,2}"#,
        ) {
            let clock = clock(NOW, "UTC");
            let mut bytes = text.into_bytes();
            let start = start.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), insert.bytes());
            let text = String::from_utf8_lossy(&bytes);
            if let Some((dormant, rest)) = skip(&text, &clock) {
                let record: Record =
                    serde_json::from_str(&text[..text.len() - rest.len()]).unwrap();
                let tickler = record.into_tickler(&clock.zones).unwrap();
                prop_assert_eq!(&tickler.id, dormant.id);
                prop_assert!(clock.now < tickler.schedule.due());
            }
        }
    }
}
