//! `digest`: one message that sums up the day.

use std::fmt::{self, Formatter};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::commands::{Agenda, Context, List, Section, agenda};
use crate::features::runs::{Run, RunOutcome, questions, records};
use crate::model;
use crate::model::{ActionKind, Outcome, Recipient, Tickler};
use crate::render::chat::{self, ListForm};
use crate::render::{CommandResult, Reply, Text};
use crate::time::{Clock, saturating_add};
use crate::util::error::Result;
use crate::util::text::quote;

/// How far back a digest looks, which is to the one before it.
const SINCE_LAST: SignedDuration = SignedDuration::from_hours(24);

/// A section names this many, so that all of them fit one message.
const MAX_LINES: usize = 12;

/// The result of `digest`. The reply's ticklers are today's.
pub struct Digest {
    today: Vec<Tickler>,
    /// The ticklers of later days whose heads-up has come.
    coming: Vec<Tickler>,
    unanswered: Vec<Tickler>,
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
        missed: ended_as(Outcome::Missed),
        runs,
        questions: context
            .features
            .iter()
            .flat_map(|feature| feature.open_questions(context))
            .collect(),
    }))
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
                    .map(|sentence| quote(sentence).to_string())
                    .collect(),
            ),
        ];
        let written = sections
            .into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(heading, lines)| format!("{heading}:\n{}", chat::first_lines(lines, MAX_LINES)));
        written.collect::<Vec<_>>().join("\n")
    }
}

impl CommandResult for Digest {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        match self.text(ListForm::Plain, &text.reply.clock) {
            text if text.is_empty() => writeln!(out, "Nothing is due today, and nothing is open."),
            text => write!(out, "{text}"),
        }
    }

    fn json(&self, clock: &Clock) -> Value {
        json!({ "digest": self.text(ListForm::Plain, clock) })
    }
}
