//! `status`: one line for a prompt or a status bar.

use std::fmt::{self, Formatter};

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{Context, Filter};
use crate::model::Tickler;
use crate::render::relative::relative;
use crate::render::{CommandResult, Reply, Text};
use crate::time::{Clock, saturating_add};
use crate::util::error::Result;
use crate::util::text::{one_line, shorten_chars};

/// The next tickler is named from this long before its due.
const SOON: SignedDuration = SignedDuration::from_hours(1);
const MAX_TITLE_CHARS: usize = 30;

/// The status of a store that cannot be read in full.
pub const STATUS_UNKNOWN: &str = "reminders may be hidden: run tickler doctor";

/// The result of `status`. The line is empty if there is nothing to say.
pub struct StatusLine(String);

/// Counts what is due, and names what comes next. This marks nothing.
pub fn status(context: &Context, filter: &Filter) -> Result<Reply<StatusLine>> {
    let clock = &context.clock;
    let horizon = saturating_add(clock.now, SOON);
    let snapshot = context.store.read_active_by(horizon, clock)?;
    let ticklers = || {
        snapshot
            .ticklers()
            .iter()
            .filter(|tickler| filter.matches(tickler))
    };
    let count = |is_counted: &dyn Fn(&Tickler) -> bool, word: &str| {
        let count = ticklers().filter(|tickler| is_counted(tickler)).count();
        (count > 0).then(|| format!("{count} {word}"))
    };
    let coming = ticklers().filter_map(|tickler| {
        let due = tickler
            .due()
            .instant()
            .filter(|&due| clock.now < due && tickler.is_overdue(due) && due <= horizon)?;
        (tickler.is_for_person() && !tickler.timing.is_all_day(clock))
            .then_some((due, &tickler.content.title))
    });
    let parts = [
        count(
            &|tickler| tickler.is_late(clock) || tickler.is_still_open(),
            "overdue",
        ),
        count(
            &|tickler| tickler.is_overdue(clock.now) && !tickler.is_late(clock),
            "today",
        ),
        coming.min().map(|(due, title)| {
            format!(
                "{} {}",
                shorten_chars(&one_line(title), MAX_TITLE_CHARS),
                relative(due, clock)
            )
        }),
        snapshot
            .may_hide_a_reminder()
            .then(|| STATUS_UNKNOWN.to_owned()),
    ];
    let line = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    Ok(Reply::new(clock, StatusLine(line), Vec::new()))
}

impl CommandResult for StatusLine {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        if self.0.is_empty() {
            Ok(())
        } else {
            writeln!(out, "{}", self.0)
        }
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!({ "status": self.0 })
    }
}
