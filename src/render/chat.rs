//! Lists of ticklers as a chat or a phone shows them: plain lines, with no columns.

use indexmap::IndexMap;

use crate::model::{Due, Priority, SOMEDAY, Tickler, TicklerId};
use crate::time::Clock;
use crate::util::text::{one_line, shorten_chars};

pub const MAX_LISTED: usize = 40;
const MAX_TITLE_CHARS: usize = 60;

/// How a list lets its reader answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListForm {
    Plain,
    /// Each line that is due ends in a command that completes it, which Telegram makes a link of.
    WithCommands,
}

pub fn title(tickler: &Tickler) -> String {
    shorten_chars(&one_line(&tickler.content.title), MAX_TITLE_CHARS).into_owned()
}

/// Returns a due in few characters.
pub fn due(tickler: &Tickler, clock: &Clock) -> String {
    match (tickler.due(), tickler.timing.whole_day(clock)) {
        (Due::Someday, _) => SOMEDAY.to_owned(),
        _ if tickler.timing.is_paused_when_due(clock.now) => {
            let end = tickler
                .holding_pause(clock.now)
                .and_then(|pause| pause.until);
            end.map_or_else(
                || "paused".to_owned(),
                |end| format!("paused until {}", clock.day_or_time(end)),
            )
        }
        (_, Some(day)) => day.strftime("%a %-d %b").to_string(),
        (Due::At(due), None) => clock
            .local
            .wall(due)
            .strftime("%a %-d %b %H:%M")
            .to_string(),
    }
}

pub fn line(tickler: &Tickler, form: ListForm, clock: &Clock) -> String {
    let id = tickler.id.short();
    let mut line = format!("{} {} ({id})", due(tickler, clock), title(tickler));
    if tickler.is_still_open() {
        line += " unanswered";
    }
    if tickler.content.priority == Priority::High {
        line += " !high";
    }
    if form == ListForm::WithCommands
        && tickler.progress.can_be_answered()
        && tickler.due() <= clock.now
        && id.chars().all(|c| c.is_ascii_alphanumeric())
    {
        line += &format!(" /done_{id}");
    }
    line
}

pub fn lines_by_series(ticklers: &[Tickler], form: ListForm, clock: &Clock) -> Vec<String> {
    let mut series: IndexMap<&TicklerId, (&Tickler, usize)> = IndexMap::default();
    for tickler in ticklers {
        series
            .entry(tickler.series_or_own_id())
            .or_insert((tickler, 0))
            .1 += 1;
    }
    let line = |(first, count): (&Tickler, usize)| match count - 1 {
        0 => line(first, form, clock),
        more => format!("{}, and {more} more", line(first, form, clock)),
    };
    series.into_values().map(line).collect()
}

/// Joins the first `limit` lines, and counts the rest.
pub fn first_lines(mut lines: Vec<String>, limit: usize) -> String {
    let more = lines.drain(limit.min(lines.len())..).count();
    lines.extend((more > 0).then(|| format!("and {more} more")));
    lines.into_iter().map(|line| line + "\n").collect()
}

/// Lists ticklers. If there are many, each series is named once, so that it cannot crowd out the
/// rest.
pub fn list(ticklers: &[Tickler], form: ListForm, clock: &Clock) -> String {
    let lines = if ticklers.len() > MAX_LISTED {
        lines_by_series(ticklers, form, clock)
    } else {
        ticklers
            .iter()
            .map(|tickler| line(tickler, form, clock))
            .collect()
    };
    first_lines(lines, MAX_LISTED)
}
