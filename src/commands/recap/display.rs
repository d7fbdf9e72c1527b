//! A recap, as text and as JSON.

use std::fmt::{self, Formatter};

use serde::Serialize;
use serde_json::{Value, json};

use super::Recap;
use crate::model::{Outcome, Tickler};
use crate::render::tickler::due_for_person;
use crate::render::{CommandResult, Reply, Text};
use crate::store::StoredInstant;
use crate::time::{Clock, DATE_AND_TIME_FORMAT};
use crate::util::text::{reveal_hidden, shorten_chars};

const MAX_TITLE_CHARS: usize = 80;
const LEGEND: &str = "✓ done, - skipped, ✗ missed, ? unanswered, ! failed";

impl CommandResult for Recap {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        write(out, self, text.reply)
    }

    fn json(&self, _clock: &Clock) -> Value {
        json!({ "recap": RecapView::from(self) })
    }
}

fn write(out: &mut Formatter, recap: &Recap, reply: &Reply) -> fmt::Result {
    let clock = &reply.clock;
    writeln!(
        out,
        "{} finished since {}.",
        reply.total,
        clock.day_or_time(recap.since)
    )?;
    for tickler in &reply.ticklers {
        let at = clock
            .local
            .wall(tickler.finished_at())
            .strftime(DATE_AND_TIME_FORMAT);
        let outcome = tickler.progress.state.outcome().map_or("", Outcome::name);
        writeln!(out, "  {at}  {outcome:10}  {}", tickler.label())?;
    }
    if !recap.strips.is_empty() {
        writeln!(out, "\nSeries ({LEGEND}):")?;
    }
    for strip in &recap.strips {
        let marks: String = strip.outcomes.iter().copied().map(mark).collect();
        writeln!(out, "  {marks}  {}", strip.series)?;
    }
    write_section(out, "Overdue", &recap.overdue, |tickler| {
        format!("due {}", due_for_person(tickler, clock))
    })?;
    write_section(out, "Put off again and again", &recap.put_off, |tickler| {
        put_off(tickler, clock)
    })?;
    if recap.undated + recap.paused > 0 {
        writeln!(out, "\n{} undated, {} paused.", recap.undated, recap.paused)?;
    }
    Ok(())
}

fn write_section(
    out: &mut Formatter,
    heading: &str,
    ticklers: &[Tickler],
    detail: impl Fn(&Tickler) -> String,
) -> fmt::Result {
    if !ticklers.is_empty() {
        writeln!(out, "\n{heading}:")?;
    }
    for tickler in ticklers {
        writeln!(out, "  {}, {}", tickler.label(), detail(tickler))?;
    }
    Ok(())
}

fn put_off(tickler: &Tickler, clock: &Clock) -> String {
    let first_due = tickler
        .timing
        .snoozes
        .as_ref()
        .map_or(tickler.due(), |snoozes| snoozes.first_due);
    format!(
        "snoozed {} times since {}",
        tickler.timing.snooze_count(),
        first_due.show_briefly(clock)
    )
}

fn mark(outcome: Outcome) -> char {
    match outcome {
        Outcome::Done => '✓',
        Outcome::Skipped | Outcome::Superseded => '-',
        Outcome::Missed => '✗',
        Outcome::Unanswered => '?',
        Outcome::Failed => '!',
    }
}

/// The `recap` field of a reply.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecapView<'a> {
    since: StoredInstant,
    overdue: Vec<PendingView<'a>>,
    put_off: Vec<PendingView<'a>>,
    undated: usize,
    paused: usize,
    series: Vec<StripView<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PendingView<'a> {
    id: &'a str,
    title: String,
    due: StoredInstant,
    snooze_count: u32,
}

#[derive(Serialize)]
struct StripView<'a> {
    id: &'a str,
    title: String,
    outcomes: &'a [Outcome],
}

impl<'a> From<&'a Recap> for RecapView<'a> {
    fn from(recap: &'a Recap) -> Self {
        let short =
            |title: &str| reveal_hidden(&shorten_chars(title, MAX_TITLE_CHARS)).into_owned();
        let pending = |tickler: &'a Tickler| PendingView {
            id: &tickler.id,
            title: short(&tickler.content.title),
            due: tickler.due().into(),
            snooze_count: tickler.timing.snooze_count(),
        };
        let strips = recap.strips.iter().map(|strip| StripView {
            id: &strip.series.id,
            title: short(&strip.series.title),
            outcomes: &strip.outcomes,
        });
        Self {
            since: recap.since.into(),
            overdue: recap.overdue.iter().map(pending).collect(),
            put_off: recap.put_off.iter().map(pending).collect(),
            undated: recap.undated,
            paused: recap.paused,
            series: strips.collect(),
        }
    }
}
