//! The kinds of tickler that a store holds after some months of use.

use jiff::Timestamp;
use serde_json::Value;

use crate::home::Home;
use crate::{BIN, Result};

/// A kind's flags for `create`, whether it has notes, and the same trigger for remind as a
/// `strftime` format.
const KINDS: [(&str, bool, &str); 8] = [
    ("", false, "%F AT %R"),
    ("--tags work,vendor --project shop", true, "%F AT %R"),
    ("--warn 3d --priority high", false, "%F +3 AT %R"),
    ("--nag 2h --nag-max 3", true, "%F AT %R"),
    ("--notify telegram:dave --expires 1h", false, "%F AT %R"),
    ("--recur daily --tz Europe/Berlin", false, "AT %R FROM %F"),
    (
        "--recur weekly:TU,FR --tz America/Chicago",
        true,
        "Tue Fri AT %R FROM %F",
    ),
    ("--recur yearly --tz UTC --warn 1w", false, "%d %b +7"),
];
const BODY: &str = "They wrote \"by Friday\".\nAsk for Zoë, and have the order's number at hand.";

/// A kind, as the binary under test stores it.
pub struct Kind {
    record: Value,
    due: Timestamp,
    trigger: &'static str,
}

impl Kind {
    /// Has the binary make one tickler of each kind, due at each of several times from two weeks
    /// on.
    pub fn all() -> Result<Vec<Self>> {
        let home = Home::empty()?;
        let kinds = || KINDS.iter().cycle().zip(0..KINDS.len() * 3);
        for ((flags, has_notes, _), number) in kinds() {
            let (title, due) = (format!("kind {number:02}"), format!("{}d", 14 + 5 * number));
            let mut arguments = vec!["create", &title, "--due", &due, "--body", BODY];
            arguments.extend(flags.split_whitespace());
            home.run(BIN, &arguments)?;
            for note in ["Nobody picked up.", "Sent a mail."]
                .iter()
                .filter(|_| *has_notes)
            {
                home.run(BIN, &["note", &title, note])?;
            }
        }
        let store: Value =
            serde_json::from_slice(&std::fs::read(home.path(".tickler/ticklers.json"))?)?;
        kinds()
            .map(|((_, _, trigger), number)| {
                let record = store["ticklers"][number].clone();
                Ok(Self {
                    due: serde_json::from_value(record["due"].clone())?,
                    record,
                    trigger,
                })
            })
            .collect()
    }

    /// Returns the kind's record with another id and title.
    pub fn record(&self, id: &str, title: &str) -> Result<Value> {
        let own_id = self.record["id"].as_str().ok_or("no id")?;
        let mut record: Value = serde_json::from_str(&self.record.to_string().replace(own_id, id))?;
        record["title"] = title.into();
        Ok(record)
    }

    /// Returns when the kind is due.
    pub fn due(&self) -> Timestamp {
        self.due
    }

    /// Returns the kind's trigger in remind's language.
    pub fn trigger(&self) -> String {
        self.due.strftime(self.trigger).to_string()
    }
}
