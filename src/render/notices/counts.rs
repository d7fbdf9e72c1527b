//! The notices that count what a reply does not show.

use std::collections::BTreeMap;

use crate::error::SkipReason;
use crate::notice::{Counted, LeftOut};
use crate::render::errors::skip_reason;
use crate::support::text::quote;

const MAX_SKIP_REASONS: usize = 20;

/// Returns what follows the count.
pub fn counted(what: &Counted) -> String {
    match what {
        Counted::DueInOtherProjects(project) => format!(
            "tickler(s) are due in projects other than {}.",
            quote(project)
        ),
        Counted::Exhausted => "overdue tickler(s) have exhausted their nags and stay silent. List \
                               the pending ones to see them."
            .into(),
        Counted::UnsentForAnHour => "pushed tickler(s) are still unsent an hour after their time. \
                                     `tickler doctor` says why."
            .into(),
        Counted::Claimed => {
            "due tickler(s) are claimed by other agents, and come back if a claim ends.".into()
        }
        Counted::PausedWithNoEnd => "tickler(s) are paused with no end. `tickler resume --all` \
                                     (snooze with pause false) brings them back."
            .into(),
        Counted::UpcomingLeftOut => {
            "more are coming, and were left out; the agenda has them.".into()
        }
        Counted::SeriesLeftInRange => "series have later occurrences in that time, which a snooze \
                                       does not move. To be left alone, `tickler pause` them \
                                       (snooze with pause true)."
            .into(),
        Counted::ReportsWaiting => {
            "report(s) of runs are waiting; the next check gives them.".into()
        }
        Counted::RunsNotMoved => {
            "run(s) were not moved, since only the command line may move them.".into()
        }
        Counted::MoreTakenBack => "more were changed back.".into(),
        Counted::StalledSeries => {
            "pushed series were sent, and go no further until that occurrence is completed.".into()
        }
        Counted::UnansweredForADay => {
            "pushed tickler(s) were sent over a day ago, and are still pending.".into()
        }
    }
}

/// Says how many were left out of a reply, and how to get them.
pub fn left_out(what: LeftOut) -> String {
    match what {
        LeftOut::FromCheck(count) => format!(
            "{count} more are due and were left out; their nags have not fired. Check again after \
             dealing with these, or page through tickler_list with status \"pending\"."
        ),
        LeftOut::FromRecap(count) => format!(
            "{count} more are overdue, put off or in a series, and were left out; narrow it by \
             tag or project."
        ),
        LeftOut::FromHook(count) => format!(
            "{count} more are due and were left out. They follow at the next prompts, and \
             tickler_list with status \"pending\" gives them now."
        ),
        LeftOut::FromList { count, next_offset } => format!(
            "{count} more were left out. To get them, list again with offset {next_offset}."
        ),
        LeftOut::Overdue { total, shown } => {
            format!("{total} are overdue, and only the last {shown} are shown.")
        }
        LeftOut::Coming(count) => {
            format!("{count} more are coming and were left out; ask again with after.")
        }
    }
}

/// Counts the skipped items by reason. `undated_advice` follows the count of items that have no date.
pub fn skipped(counts: &BTreeMap<SkipReason, usize>, undated_advice: &str) -> String {
    let parts = counts.iter().take(MAX_SKIP_REASONS).map(|(reason, count)| {
        let advice = if *reason == SkipReason::Undated {
            undated_advice
        } else {
            ""
        };
        format!("{count} {}{advice}", skip_reason(reason))
    });
    format!("Left out: {}.", parts.collect::<Vec<_>>().join("; "))
}
