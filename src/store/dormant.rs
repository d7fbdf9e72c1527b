//! Recognises the plain one-offs of which a check has nothing to say: those that are finished, or
//! wait for nothing but a later due.
//!
//! Most of a store is such records, and with serde the benchmark's check is more than 5% slower.
//! Every byte is still checked, against the exact layout that we write. A record with any other
//! field, an escape or another layout is left to serde, so this can only err by being slow.

use jiff::Timestamp;

use super::instant::parse_template;
use crate::model::Channel;

/// Returns the text that we write between a record's previous value and this field's.
macro_rules! field {
    ($name:literal) => {
        concat!(",\n      \"", $name, "\": ")
    };
}

const NO_SERIES_OR_NAG: &str = concat!(
    field!("recur"),
    "null",
    field!("nag"),
    "null",
    field!("lastFiredAt"),
    "null",
    field!("nagFireCount"),
    "0"
);

/// If `text` starts with a record that is dormant at `now`, returns its id and the text after it.
pub fn skip(text: &str, now: Timestamp) -> Option<(&str, &str)> {
    let mut record = Layout { rest: text };
    let id = record.after("\n    {\n      \"id\": ")?.text()?;
    record.after(field!("title"))?.text()?;
    record.after(field!("body"))?.text()?;
    let due = record.after(field!("due"))?.instant()?;
    record.after(field!("tags"))?.tags()?;
    record.after(field!("creator"))?.text()?;
    let channel = Channel::named(record.after(field!("notify"))?.text()?);
    let is_quiet = match record.after(field!("status"))?.text()? {
        "pending" => now < due && !channel.is_run(),
        status => status == "done",
    };
    if !is_quiet || id.trim().is_empty() {
        return None;
    }
    record.after(field!("createdAt"))?.instant()?;
    if !record.after(field!("completedAt"))?.takes("null") {
        record.instant()?;
    }
    record.after(NO_SERIES_OR_NAG)?;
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
    Some((id, record.after("\n    }")?.rest))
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

    use super::*;
    use crate::model::{Origin, Source, Tickler};
    use crate::store::document::Document;
    use crate::store::record::Record;
    use crate::support::stdio::buffered;
    use crate::testing::{NOW, clock, seeded};

    const DUE: &str = "2030-01-01T00:00:00Z";

    /// Returns a record with every field that a dormant one may have, as the store writes it.
    fn written() -> String {
        let due = DUE.parse().unwrap();
        let mut tickler = Tickler {
            tags: vec!["a".to_owned(), "é".to_owned()],
            project: Some("p".to_owned()),
            created_at: Some(due),
            origin: Some(Box::new(Origin {
                session: "s".to_owned(),
                cwd: "/".to_owned(),
            })),
            ..Tickler::new("id".to_owned(), "title".to_owned(), due)
        };
        tickler.bookkeeping.updated_at = Some(due);
        tickler.bookkeeping.source = Some(Source::Import);
        tickler.bookkeeping.imported_at = Some(due);
        let mut document = Document::default();
        document.ticklers.push(tickler);
        let mut bytes = Vec::new();
        buffered(&mut bytes, |out| document.write(out)).unwrap();
        let text = String::from_utf8(bytes).unwrap();
        text.split_once('[').unwrap().1.to_owned()
    }

    #[test]
    fn what_the_store_writes_is_dormant_until_its_due() {
        let text = written();
        assert_eq!(
            skip(&text, NOW.parse().unwrap()),
            Some(("id", "\n  ]\n}\n"))
        );
        assert_eq!(skip(&text, DUE.parse().unwrap()), None);
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn whatever_is_skipped_is_sound_and_not_due(
            start in 0..written().len(),
            length in 0..3_usize,
            insert in r#"[0-9"\\{}\[\],:é\n -]{0,2}"#,
        ) {
            let clock = clock(NOW, "UTC");
            let mut bytes = written().into_bytes();
            bytes.splice(start..bytes.len().min(start + length), insert.bytes());
            let text = String::from_utf8_lossy(&bytes);
            if let Some((id, rest)) = skip(&text, clock.now) {
                let record: Record =
                    serde_json::from_str(&text[..text.len() - rest.len()]).unwrap();
                let tickler = record.into_tickler(&clock.zones).unwrap();
                prop_assert_eq!(&tickler.id, id);
                prop_assert!(clock.now < tickler.schedule.due());
            }
        }
    }
}
