//! What `doctor` found, in words.

use std::path::Path;

use super::runs;
use crate::commands::{Finding, TicklerCounts};
use crate::time::Clock;

/// Returns the report of `doctor`, as labels and their texts.
pub fn findings(found: &[Finding], clock: &Clock) -> Vec<(&'static str, String)> {
    let file = |path: &Path, size: &Option<u64>| match size {
        Some(size) => format!("{} ({size} bytes)", path.display()),
        None => format!("{} (none)", path.display()),
    };
    let mut lines = vec![
        ("Version", env!("CARGO_PKG_VERSION").to_owned()),
        ("Time", clock.local.show(clock.now)),
        ("Zone rules", clock.zones.source()),
    ];
    lines.extend(found.iter().map(|finding| match finding {
        Finding::Store(path, size) => ("Store", file(path, size)),
        Finding::Archive(path, size) => ("Archive", file(path, size)),
        Finding::Backup(path, size) => ("Backup", file(path, size)),
        Finding::Ticklers(counts) => ("Ticklers", tickler_counts(counts)),
        Finding::Config { path, channels } => (
            "Config",
            format!("{} ({channels} channel(s))", path.display()),
        ),
        Finding::Channel {
            channel,
            can_send: true,
        } => ("Channel", format!("{channel}, configured")),
        Finding::RunChannel(state) => ("Channel", runs::channel_state(state, clock)),
        Finding::Channel { channel, .. } => ("Channel", format!("{channel}, cannot send")),
    }));
    lines
}

fn tickler_counts(counts: &TicklerCounts) -> String {
    let TicklerCounts {
        pending,
        overdue,
        exhausted,
        finished,
        unusable,
    } = counts;
    format!(
        "{pending} pending ({overdue} overdue, {exhausted} nag-exhausted), {finished} done, \
         {unusable} unusable"
    )
}
