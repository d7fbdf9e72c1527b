//! Settles whether a request for a change is certain. Nothing here writes.

use super::binding::Binding;
use super::memory::{Choice, Plan};
use super::said::Kind;
use super::turn::Turn;
use super::words;
use crate::language::{Change, Direction, Form, Instruction, Opening, Scope, Span, Title};
use crate::model::Tickler;

/// More choices than this are of no help.
const MAX_CHOICES: usize = 6;

/// What is known about a request.
pub enum Decision<'a> {
    Certain(Vec<Act<'a>>),
    /// One of the choices is meant.
    Ambiguous(&'static str, Vec<Choice>),
    /// No reading fits. The choices are what comes nearest.
    NotUnderstood(Kind, String, Vec<Choice>),
}

/// Something that is known to be asked for.
pub enum Act<'a> {
    Add(String),
    Change(Box<Order<'a>>),
}

/// A change, with the ticklers that it is for.
pub struct Order<'a> {
    pub instruction: Instruction,
    pub ticklers: Vec<&'a Tickler>,
    /// The days whose occurrences are meant.
    pub span: Option<Span>,
    pub note: Option<String>,
}

/// One reading of a sentence, by its place among the others.
pub(super) struct Reading<'a> {
    sentence: &'a str,
    index: usize,
    pub change: &'a Change,
}

impl<'a> Turn<'a> {
    /// Decides a sentence, or each of the requests that it lists.
    pub(super) fn decide(&'a self, sentence: &str, changes: &[Change]) -> Decision<'a> {
        let whole = self.decide_one(sentence, changes);
        if matches!(&whole, Decision::Certain(acts) if matches!(acts[..], [Act::Change(_)]))
            && !sentence.trim().contains('\n')
        {
            return whole;
        }
        self.each_line(sentence)
            .or_else(|| self.each_clause(sentence))
            .map_or(whole, Decision::Certain)
    }

    pub(super) fn decide_one(&'a self, sentence: &str, changes: &[Change]) -> Decision<'a> {
        let is_alone = |change: &Change| {
            matches!(
                change.instruction,
                Instruction::MoveTo {
                    scope: Scope::Alone,
                    ..
                }
            )
        };
        let is_only_a_time = changes.iter().any(is_alone);
        let readings = changes.iter().enumerate().map(|(index, change)| Reading {
            sentence,
            index,
            change,
        });
        let readings: Vec<Reading> = readings
            .filter(|reading| is_alone(reading.change) == is_only_a_time)
            .collect();
        let bound = readings
            .iter()
            .map(|reading| (reading, self.bind(reading.change)))
            .filter(|(_, binding)| !binding.ticklers.is_empty());
        let best = bound.min_by_key(|(reading, binding)| {
            let instruction = &reading.change.instruction;
            (
                matches!(instruction, Instruction::Unclear),
                !binding.is_named,
                !matches!(instruction, Instruction::Complete { at: Some(_), .. }),
            )
        });
        match best {
            Some((reading, binding)) => self.weigh(reading, binding),
            None if is_only_a_time => {
                Decision::NotUnderstood(Kind::InDoubt, words::ONLY_A_TIME.to_owned(), Vec::new())
            }
            None => self.without_target(sentence, &readings),
        }
    }

    /// Finds the ticklers that a change is for, by its words or else by the conversation.
    pub(super) fn bind(&'a self, change: &Change) -> Binding<'a> {
        let mention = &change.mention;
        let mut binding = match change.instruction {
            Instruction::Restore => self.deleted().bind(mention),
            _ => self.candidates().bind(mention),
        };
        if binding.ticklers.is_empty() && mention.is_bare() && mention.number.is_none() {
            binding = Binding {
                ticklers: self.implied(change),
                is_exact: self.is_reply(),
                ..Binding::default()
            };
        }
        let now = self.clock().now;
        binding
            .ticklers
            .retain(|tickler| match (&change.instruction, change.form) {
                (_, Form::DayOff) => tickler.series().is_some(),
                (Instruction::Resume, _) => {
                    binding.is_named
                        || tickler.next_pause(now).is_some()
                        || tickler.timing.is_paused(now)
                }
                _ => true,
            });
        binding
    }

    /// Returns what the conversation implies where a change names nothing.
    fn implied(&'a self, change: &Change) -> Vec<&'a Tickler> {
        let (it, mention) = (self.it(), &change.mention);
        let overdue = || {
            self.pending
                .iter()
                .filter(|tickler| tickler.is_overdue(self.clock().now))
                .collect()
        };
        let just_rung = it.filter(|tickler| self.has_just_come(tickler));
        let waiting = just_rung.or(it.filter(|tickler| tickler.timing.is_undated()));
        let or_else = |one: Option<&'a Tickler>, others: &dyn Fn() -> Vec<&'a Tickler>| {
            one.map_or_else(others, |tickler| vec![tickler])
        };
        match &change.instruction {
            Instruction::Restore => self.deleted().ticklers.iter().collect(),
            Instruction::Resume => self.pending.iter().collect(),
            Instruction::MoveTo {
                scope: Scope::Alone,
                ..
            } => Vec::from_iter(waiting),
            Instruction::MoveTo {
                scope: Scope::Correction,
                ..
            } => Vec::from_iter(self.last().filter(|_| !self.is_reply()).or(it)),
            Instruction::MoveTo {
                scope: Scope::Answer,
                ..
            }
            | Instruction::MoveBy(_, Direction::Again) => or_else(waiting, &overdue),
            Instruction::MoveBy(..)
                if mention.has_noun
                    && self
                        .pending
                        .iter()
                        .any(|tickler| tickler.is_overdue(self.clock().now)) =>
            {
                or_else(just_rung, &overdue)
            }
            _ if mention.has_noun => or_else(it, &|| self.pending.iter().collect()),
            _ if mention.is_pronoun => or_else(it, &overdue),
            Instruction::Complete { .. } | Instruction::Skip | Instruction::StopNagging => {
                or_else(just_rung, &overdue)
            }
            _ => or_else(just_rung, &|| {
                Some(overdue())
                    .filter(|overdue: &Vec<_>| !overdue.is_empty())
                    .unwrap_or_else(|| Vec::from_iter(it))
            }),
        }
    }

    /// Decides a change whose every word is accounted for.
    fn weigh(&'a self, reading: &Reading, binding: Binding<'a>) -> Decision<'a> {
        let Change {
            instruction,
            mention,
            form,
            note,
        } = reading.change;
        let is_each = binding.is_listed
            || mention.is_plural
            || (mention.is_overdue && !binding.is_named)
            || (matches!(instruction, Instruction::Resume) && mention.is_bare());
        let is_one = binding.ticklers.len() == 1;
        let may_be_new =
            !mention.has_noun && mention.has_name() && self.may_be_a_task(reading, &binding);
        let is_certain = match instruction {
            Instruction::Unclear => {
                return Decision::NotUnderstood(
                    Kind::InDoubt,
                    words::UNCLEAR.to_owned(),
                    vec![Choice::as_new(reading.sentence)],
                );
            }
            Instruction::MoveBy(length, Direction::Either) if is_one => {
                let way = |label: &str, is_earlier| Choice {
                    label: label.to_owned(),
                    plan: Plan::Shift {
                        id: binding.ticklers[0].id.clone(),
                        length: length.clone(),
                        is_earlier,
                    },
                };
                return Decision::Ambiguous(
                    words::WHICH,
                    vec![way("Earlier", true), way("Later", false)],
                );
            }
            _ if may_be_new
                || (*form == Form::Hint && !mention.has_noun && !mention.is_pronoun) =>
            {
                false
            }
            Instruction::Delete { is_by_name } => {
                let is_sure = |tickler: &&Tickler| match tickler.series() {
                    Some(_) => binding.span.is_some() || mention.is_series,
                    None => *is_by_name && (binding.is_named || mention.is_pronoun),
                };
                (is_one || binding.is_listed)
                    && (binding.is_exact
                        || mention.has_noun
                        || binding.ticklers.iter().all(is_sure))
            }
            Instruction::Complete { verb, .. } => {
                (is_one || binding.is_listed)
                    && binding
                        .ticklers
                        .iter()
                        .all(|tickler| !binding.is_named || agrees_with(verb.as_deref(), tickler))
            }
            Instruction::MoveTo { .. }
            | Instruction::MoveBy(..)
            | Instruction::Pause(_)
            | Instruction::Resume
            | Instruction::Skip
            | Instruction::StopNagging => is_one || is_each,
            _ => is_one,
        };
        if is_certain && !matches!(instruction, Instruction::MoveBy(_, Direction::Either)) {
            let order = Order {
                instruction: instruction.clone(),
                ticklers: binding.ticklers,
                span: binding.span,
                note: note.clone(),
            };
            return Decision::Certain(vec![Act::Change(Box::new(order))]);
        }
        let each = binding
            .ticklers
            .iter()
            .take(MAX_CHOICES)
            .filter(|_| is_one || !is_each);
        let mut choices: Vec<Choice> = each
            .map(|tickler| self.choice(reading, &[tickler], binding.span.is_some()))
            .collect();
        choices.extend(
            (!is_one).then(|| self.choice(reading, &binding.ticklers, binding.span.is_some())),
        );
        let is_open = may_be_new
            || (*form != Form::Plain && mention.has_name())
            || (is_one && !mention.has_noun && mention.has_name());
        choices.extend(is_open.then(|| Choice::as_new(reading.sentence)));
        Decision::Ambiguous(words::WHICH, choices)
    }

    /// Whether a command reads just as well as a thing to do.
    fn may_be_a_task(&self, reading: &Reading, binding: &Binding) -> bool {
        let is_ahead = binding
            .span
            .as_ref()
            .is_some_and(|span| span.start.date() > self.clock().today());
        match reading.change.instruction {
            Instruction::Complete { .. } => is_ahead,
            // `cancel netflix` may be the very title that it seems to cancel.
            _ => {
                let verb = Title::new(
                    reading
                        .sentence
                        .split_whitespace()
                        .next()
                        .unwrap_or_default(),
                );
                let is_in_title =
                    |tickler: &&Tickler| Title::new(&tickler.content.title).has_all(&verb);
                !binding.is_exact
                    && Opening::of(reading.sentence, self.clock()).is_task
                    && matches!(reading.change.instruction, Instruction::Delete { .. })
                    && binding.ticklers.iter().any(is_in_title)
            }
        }
    }

    pub(super) fn choice(
        &self,
        reading: &Reading,
        ticklers: &[&Tickler],
        has_span: bool,
    ) -> Choice {
        Choice {
            label: words::choice(
                &reading.change.instruction,
                ticklers,
                has_span,
                self.clock(),
            ),
            plan: Plan::Change {
                sentence: reading.sentence.to_owned(),
                reading: Some(reading.index),
                ids: ticklers.iter().map(|tickler| tickler.id.clone()).collect(),
            },
        }
    }
}

/// Whether `verb` can report that the tickler was done: `paid` suits `pay rent`, and not `check rent`.
fn agrees_with(verb: Option<&str>, tickler: &Tickler) -> bool {
    let title = Title::new(&tickler.content.title);
    verb.is_none_or(|verb| !title.has_verb() || title.has_all(&Title::new(verb)))
}
