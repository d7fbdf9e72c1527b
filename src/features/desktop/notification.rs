//! What a notification says, and what its buttons are.

use crate::model::{Priority, Tickler};
use crate::render::chat;
use crate::time::Clock;
use crate::util::text::{one_line, shorten_chars};

const MAX_TITLE_CHARS: usize = 200;
const MAX_LINE_CHARS: usize = 200;
const MAX_LINES: usize = 5;

/// A notification in plain text. Each service escapes it as it needs to.
pub struct Notification {
    pub title: String,
    pub body: String,
    pub priority: Priority,
    pub has_buttons: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Done,
    Snooze,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot show a desktop notification: {0}")]
pub struct DesktopError(pub String);

impl Notification {
    /// Creates a notification that is about no tickler.
    pub fn plain(title: &str, body: &str) -> Self {
        Self {
            title: shorten_chars(&one_line(title), MAX_TITLE_CHARS).into_owned(),
            body: body.to_owned(),
            priority: Priority::Normal,
            has_buttons: false,
        }
    }

    /// Creates the notification of one tickler, with the start of its body and its last note.
    pub fn of(tickler: &Tickler, clock: &Clock) -> Self {
        let last_note = tickler.progress.log.last().map(|note| note.text.as_str());
        let texts = [tickler.content.body.as_str()].into_iter().chain(last_note);
        let lines = texts.flat_map(|text| {
            text.lines()
                .filter(|line| !line.trim().is_empty())
                .take(MAX_LINES)
        });
        let lines: String = lines
            .map(|line| format!("{}\n", shorten_chars(&one_line(line), MAX_LINE_CHARS)))
            .collect();
        Self {
            priority: tickler.loudness(),
            has_buttons: true,
            ..Self::plain(
                &tickler.content.title,
                &format!("{lines}Due {}", chat::due(tickler, clock)),
            )
        }
    }

    /// Creates one notification for many ticklers. It has no buttons, because it does not show
    /// everything that they would change.
    pub fn of_many(ticklers: &[&Tickler]) -> Self {
        let titles = ticklers
            .iter()
            .rev()
            .map(|tickler| chat::title(tickler))
            .collect();
        let body = chat::first_lines(titles, MAX_LINES) + "Run tickler review to go through them.";
        Self {
            priority: ticklers
                .iter()
                .map(|tickler| tickler.loudness())
                .min()
                .unwrap_or_default(),
            ..Self::plain(&format!("{} reminders are due", ticklers.len()), &body)
        }
    }
}
