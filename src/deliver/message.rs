//! What a person reads on their phone.

use crate::model::tickler::Tickler;
use crate::support::text::shorten;
use crate::time::Clock;

/// `head`, if there is one, and the body, above a line that no cut may take: it has the short id that
/// `complete` and `snooze` need. Together they cost no more than `budget`.
pub fn compose(
    head: &str,
    tickler: &Tickler,
    clock: &Clock,
    budget: usize,
    cost: fn(char) -> usize,
) -> String {
    let nag = tickler
        .nag
        .as_ref()
        .and_then(|nag| nag.max)
        .map(|max| format!(" · {} of {max}", tickler.nag_fire_count + 1));
    let foot = format!(
        "Due {}{} · id {}",
        clock.local.show(tickler.due),
        nag.unwrap_or_default(),
        tickler.short_id()
    );
    let room = budget.saturating_sub([&foot, "\n\n"].concat().chars().map(cost).sum());
    let parts: Vec<&str> = [head, &tickler.body].into_iter().filter(|part| !part.trim().is_empty()).collect();
    match shorten(&parts.join("\n\n"), room, cost) {
        text if text.is_empty() => foot,
        text => format!("{text}\n\n{foot}"),
    }
}
