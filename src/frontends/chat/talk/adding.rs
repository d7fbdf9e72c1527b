//! Adds a reminder, and offers what else its sentence may have meant.

use jiff::civil::Time;

use super::decision::Decision;
use super::effects::changed;
use super::memory::{Choice, Plan};
use super::said::Said;
use super::turn::Turn;
use super::words;
use crate::commands::{self, ChangeError, Changes, Create};
use crate::features::runs::questions;
use crate::frontends::arguments::sentence::create_from_sentence;
use crate::language::{Duration, Guess, Opening, Phrase, Sentence, SentenceError};
use crate::model::{Tickler, TicklerId};
use crate::render::{Reply, chat};
use crate::util::error::{Error, Result};
use crate::util::notice::Notice;

/// The times that are offered for a reminder which was given none, beside an hour from now.
const OFFERED_TIMES: [(&str, &str); 2] =
    [("Tomorrow", "tomorrow morning"), ("Next week", "next week")];

impl Turn<'_> {
    /// Adds the tickler that a sentence describes. One with no time is kept for someday.
    pub(super) fn add(&self, sentence: &str, id: TicklerId) -> Result<Reply<Said>> {
        let given = &self.request.changes;
        let from = |changes: Changes| create_from_sentence(sentence, changes, &self.context);
        let has_no_time = |error: &Error| {
            matches!(
                error.cause().downcast_ref(),
                Some(ChangeError::Sentence(_, SentenceError::NoTime))
            )
        };
        let create = match from(given.clone()) {
            Err(error) if has_no_time(&error) => from(Changes {
                due: Some(Phrase::someday()),
                ..given.clone()
            })?,
            create => create?,
        };
        let due = create.changes.due.clone();
        let reply = commands::create(
            &self.context,
            &Create {
                id,
                attachment: self.request.attachment,
                ..create
            },
        )?;
        let Some(tickler) = reply.ticklers.first().cloned() else {
            return Ok(changed(reply, |_| String::new()));
        };
        let mut reply = changed(reply, |reply| words::added(&tickler, reply));
        reply.result.has_added = true;
        self.remember(&reply, true);
        let choices = match due.and_then(|due| self.other_hour(&due, &tickler)) {
            Some((guess, choice)) => {
                reply
                    .notices
                    .retain(|notice| *notice != Notice::from(guess));
                vec![choice]
            }
            None if tickler.timing.is_undated() && tickler.open_wait().is_none() => {
                self.first_times(&tickler)
            }
            None => Vec::new(),
        };
        Ok(self.offer(reply, choices))
    }

    /// Returns the guess at the half of the day that a one-off was given, and the choice of the other.
    fn other_hour(&self, due: &Phrase, tickler: &Tickler) -> Option<(Guess, Choice)> {
        let clock = self.clock();
        let guess = due
            .resolve(&clock.local, clock)
            .ok()?
            .guesses
            .into_iter()
            .find(|guess| matches!(guess, Guess::HalfOfDay { .. }))?;
        let stored = clock.local.wall(
            tickler
                .due()
                .instant()
                .filter(|_| tickler.series().is_none())?,
        );
        let other = due
            .open_hours()?
            .into_iter()
            .find(|&time| time != stored.time())?;
        let when = due
            .clone()
            .at_hour(other)
            .resolve(&clock.local, clock)
            .ok()
            .filter(|when| when.at > clock.now)?;
        let label = format!(
            "{} instead",
            when.wall_in(&clock.local).strftime("%a %H:%M")
        );
        Some((
            guess,
            self.move_choice(label, tickler, &due.clone().at_hour(other))?,
        ))
    }

    fn first_times(&self, tickler: &Tickler) -> Vec<Choice> {
        let in_an_hour = Duration::of_minutes(60).map(|length| Choice {
            label: "In an hour".to_owned(),
            plan: Plan::Shift {
                id: tickler.id.clone(),
                length,
                is_earlier: false,
            },
        });
        let at = |(label, time): (&str, &str)| {
            self.move_choice(
                label.to_owned(),
                tickler,
                &Phrase::parse_own(time, self.clock())?,
            )
        };
        in_an_hour
            .into_iter()
            .chain(OFFERED_TIMES.into_iter().filter_map(at))
            .collect()
    }

    /// Returns the choice to give `tickler` the time that a sentence has, if it is a pending one-off.
    pub(super) fn offer_to_move(&self, sentence: &str, tickler: &Tickler) -> Option<Choice> {
        let due = Sentence::parse(sentence, self.clock(), &|_| false)
            .ok()?
            .due;
        let due = due.filter(|due| !due.repeats() && tickler.series().is_none())?;
        self.move_choice(
            format!("Move {} to {}", chat::title(tickler), due.text()),
            tickler,
            &due,
        )
    }

    fn move_choice(&self, label: String, tickler: &Tickler, time: &Phrase) -> Option<Choice> {
        let when = time.resolve(&self.clock().local, self.clock()).ok()?;
        let wall = when.wall_in(&self.clock().local);
        let time: Option<Time> = (!when.is_all_day()).then(|| wall.time());
        Some(Choice {
            label,
            plan: Plan::Move {
                id: tickler.id.clone(),
                date: wall.date(),
                time,
            },
        })
    }

    /// Offers words that have no time as the answer to each run that has asked something. A permission
    /// is given only on the message that shows the call.
    pub(super) fn answer_to_a_run(
        &self,
        sentence: &str,
        opening: &Opening,
    ) -> Option<Decision<'static>> {
        let is_bare = self.request.may_answer_runs
            && !opening.asks_for_new
            && Sentence::parse(sentence, self.clock(), &|_| false).is_err();
        let waiting = is_bare
            .then(|| questions::unanswered(&self.context))?
            .into_iter();
        let asking = waiting.filter(|run| {
            run.question()
                .is_some_and(|question| question.call.is_none())
        });
        let mut choices: Vec<Choice> = asking
            .map(|run| Choice {
                label: format!("Answer {}", run.label()),
                plan: Plan::AnswerRun {
                    run: run.reference(),
                    text: sentence.to_owned(),
                },
            })
            .collect();
        (!choices.is_empty()).then(|| {
            choices.push(Choice::as_new(sentence));
            Decision::Ambiguous(words::WHICH, choices)
        })
    }
}
