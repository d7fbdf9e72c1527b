//! Events, a line each.

use serde_json::value::RawValue;

use crate::ops::{Effect, Event};
use crate::support::json;
use crate::support::text::{one_line, prefix, quote};
use crate::time::{Clock, parse_instant};

/// For example `"Pay rent" (407b66c5): due "Fri 2027-01-01 09:00 UTC" → "Mon 2027-01-04 09:00 UTC"`.
pub fn summary(event: &Event, clock: &Clock) -> String {
    let name = format!("{} ({})", quote(&event.title), one_line(prefix(&event.id, 8, |_| 1)));
    let value = |raw: Option<&RawValue>| match raw.map(|raw| json::text(raw).map_err(|_| raw.get())) {
        None => "none".to_owned(),
        Some(Ok(text)) => parse_instant(&text).map_or_else(|| quote(&text), |at| clock.local.show(at)),
        Some(Err(other)) => one_line(&crate::support::text::shorten(other, 80, |_| 1)).into_owned(),
    };
    match &event.effect {
        Effect::Removed if event.id.is_empty() => "a tickler was deleted for good".to_owned(),
        Effect::Removed => format!("{name}: removed"),
        Effect::Made => format!("{name}: made"),
        Effect::Changed { before, after } => {
            let field = |name: &str| match name {
                "log" => "notes".to_owned(),
                _ => format!("{} {} → {}", one_line(name), value(before.raw(name)), value(after.raw(name))),
            };
            let shown = before
                .names_with(after)
                .filter(|name| !["completedAt", "dueAsTyped", "seriesId"].contains(name));
            format!("{name}: {}", shown.map(field).collect::<Vec<_>>().join("; "))
        }
    }
}

pub fn line(event: &Event, clock: &Clock) -> String {
    let (at, undone) = (
        clock.local.wall(event.at).strftime("%a %Y-%m-%d %H:%M"),
        if event.is_undone { " (undone)" } else { "" },
    );
    format!("{at}  {:7}  {:9}  {}{undone}", event.via.name(), one_line(&event.action), summary(event, clock))
}
