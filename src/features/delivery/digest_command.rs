//! `digest`: one message that sums up the day.

use std::fmt::{self, Formatter};

use jiff::{SignedDuration, Timestamp, ToSpan};
use serde_json::{Value, json};

use super::DeliveryState;
use crate::commands::{Agenda, Context, List, Section, agenda};
use crate::features::runs::{Run, RunOutcome, questions, records};
use crate::model;
use crate::model::{ActionKind, Outcome, Recipient, Tickler};
use crate::render::chat::{self, ListForm};
use crate::render::{CommandResult, Reply, Text};
use crate::time::{Clock, saturating_add};
use crate::util::error::Result;
use crate::util::text::{count_of, quote};

/// How far back a digest looks, which is to the one before it.
const SINCE_LAST: SignedDuration = SignedDuration::from_hours(24);

/// An overdue tickler is listed daily for this many days, and from then on weekly.
const DAYS_LISTED_DAILY: i64 = 7;

/// A section names this many, so that all of them fit one message.
const MAX_LINES: usize = 12;

/// The result of `digest`. The reply's ticklers are today's.
pub struct Digest {
    today: Vec<Tickler>,
    /// The ticklers of later days whose heads-up has come.
    coming: Vec<Tickler>,
    unanswered: Vec<Tickler>,
    /// The ticklers that have been overdue for more than a week.
    ignored: Vec<Tickler>,
    /// Whether this is the week's first digest, which lists those and counts the undated ticklers.
    is_weekly: bool,
    undated: usize,
    missed: Vec<Tickler>,
    /// The runs that wait for an answer, and those that have failed.
    runs: Vec<Run>,
    /// The requests about which nothing was done, for want of an answer.
    questions: Vec<String>,
}

/// Sums up the day, of the ticklers that `may_show` lets through.
pub fn digest(context: &Context, may_show: impl Fn(&Tickler) -> bool) -> Result<Reply<Digest>> {
    let Context { store, clock, .. } = context;
    let since = saturating_add(clock.now, -SINCE_LAST);
    let mut reply = agenda(
        context,
        &Agenda {
            days: 0,
            list: List::default(),
        },
        None,
    )?;
    reply.ticklers.retain(&may_show);
    let is_unanswered =
        |tickler: &Tickler| Section::of(tickler, clock.today(), clock) == Section::Overdue;
    let (mut unanswered, today): (Vec<Tickler>, Vec<Tickler>) =
        reply.ticklers.drain(..).partition(is_unanswered);
    let ignored = unanswered
        .extract_if(.., |tickler| is_ignored(tickler, clock))
        .collect();
    let days_since_monday = i64::from(clock.today().weekday().to_monday_zero_offset());
    let monday = clock.today().saturating_sub(days_since_monday.days());
    let is_weekly = clock.today() == monday
        || DeliveryState::load(store)
            .digest_day
            .is_some_and(|last| last < monday);
    let mut all = store.read(clock)?.document.ticklers;
    all.retain(&may_show);
    model::sort(&mut all);
    let those = |is_wanted: &dyn Fn(&Tickler) -> bool| -> Vec<Tickler> {
        all.iter()
            .filter(|tickler| is_wanted(tickler))
            .cloned()
            .collect()
    };
    let ended_as = |outcome: Outcome| {
        those(&|tickler| {
            tickler.progress.state.outcome() == Some(outcome)
                && tickler.finished_at() >= since
                && !tickler.is_still_open()
        })
    };
    unanswered.extend(ended_as(Outcome::Unanswered));
    let mut runs = questions::unanswered(context);
    runs.extend(
        records::since(store, since)
            .into_iter()
            .filter(|run| run.outcome().is_failure()),
    );
    reply.total = today.len();
    reply.ticklers.clone_from(&today);
    Ok(reply.with_result(Digest {
        today,
        coming: those(&|tickler| is_coming(tickler, clock)),
        unanswered,
        ignored,
        is_weekly,
        undated: all
            .iter()
            .filter(|tickler| {
                tickler.is_pending() && tickler.timing.is_undated() && tickler.open_wait().is_none()
            })
            .count(),
        missed: ended_as(Outcome::Missed),
        runs,
        questions: context
            .features
            .iter()
            .flat_map(|feature| feature.open_questions(context))
            .collect(),
    }))
}

/// Whether a tickler has been overdue for more than a week.
pub fn is_ignored(tickler: &Tickler, clock: &Clock) -> bool {
    let last_daily = clock.today().saturating_sub(DAYS_LISTED_DAILY.days());
    (tickler.is_late(clock) || tickler.is_still_open())
        && tickler
            .timing
            .shown_due(clock)
            .instant()
            .is_some_and(|due| clock.local.wall(due).date() < last_daily)
}

/// Whether a tickler of a later day has a heads-up today, or has had one.
fn is_coming(tickler: &Tickler, clock: &Clock) -> bool {
    let day = |at: Timestamp| clock.local.wall(at).date();
    let is_of_later_day = tickler
        .timing
        .shown_due(clock)
        .instant()
        .is_some_and(|due| day(due) > clock.today());
    let next = tickler.next_action(Recipient::Check, clock);
    is_of_later_day
        && next.is_some_and(|action| {
            action.kind == ActionKind::Warn && day(action.at) <= clock.today()
        })
}

impl Digest {
    /// Returns the ignored ticklers that the digest lists.
    pub fn listed_as_ignored(&self) -> &[Tickler] {
        if self.is_weekly { &self.ignored } else { &[] }
    }

    /// Counts the ignored ticklers that the digest leaves out.
    fn left_out(&self) -> Option<String> {
        let count = self.ignored.len() - self.listed_as_ignored().len();
        (count > 0).then(|| {
            format!(
                "{} overdue for more than a week. Monday's digest has the list.\n",
                count_of(count, "[has|have] been")
            )
        })
    }

    /// Returns the digest's text, which is empty if there is nothing to say.
    pub fn text(&self, form: ListForm, clock: &Clock) -> String {
        let lines = |ticklers: &[Tickler]| chat::lines_by_series(ticklers, form, clock);
        let runs = self
            .runs
            .iter()
            .map(|run| {
                format!(
                    "{}: {}",
                    run.label(),
                    if run.outcome() == RunOutcome::Waiting {
                        "waits for your answer"
                    } else {
                        run.outcome().name()
                    }
                )
            })
            .collect();
        let sections = [
            ("Today", lines(&self.today)),
            ("Coming", lines(&self.coming)),
            ("Unanswered", lines(&self.unanswered)),
            ("Missed", lines(&self.missed)),
            ("Runs", runs),
            (
                "Nothing was done about",
                self.questions
                    .iter()
                    .map(|sentence| quote(sentence))
                    .collect(),
            ),
            (
                "Overdue for more than a week",
                lines(self.listed_as_ignored()),
            ),
        ];
        let written = sections
            .into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(heading, lines)| format!("{heading}:\n{}", chat::first_lines(lines, MAX_LINES)));
        let mut parts: Vec<String> = written.collect();
        if self.is_weekly && self.undated > 0 {
            parts.push(format!(
                "{} no date. `tickler review` goes through the list.\n",
                count_of(self.undated, "reminder(s) [has|have]")
            ));
        }
        // That count alone is not worth a message.
        if !parts.is_empty() {
            parts.extend(self.left_out());
        }
        parts.join("\n")
    }
}

impl CommandResult for Digest {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        match self.text(ListForm::Plain, &text.reply.clock) {
            text if text.is_empty() => match self.left_out() {
                Some(count) => write!(out, "Nothing is due today. {count}"),
                None => writeln!(out, "Nothing is due today, and nothing is open."),
            },
            text => write!(out, "{text}"),
        }
    }

    fn json(&self, clock: &Clock) -> Value {
        json!({ "digest": self.text(ListForm::Plain, clock) })
    }
}
