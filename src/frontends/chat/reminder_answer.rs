//! What words that answer a reminder ask for.

use crate::commands::Delay;
use crate::language::{Change, Direction, Form, Instruction, Request, Scope};
use crate::model::Outcome;
use crate::time::Clock;
use crate::util::error::Field;

/// What is to become of a reminder that has rung.
pub enum ReminderAnswer {
    Finish {
        outcome: Outcome,
        note: Option<String>,
    },
    Snooze {
        delay: Delay,
        note: Option<String>,
    },
    Delete,
    /// The text asks for nothing, and is kept in the tickler's log.
    Note(String),
}

impl ReminderAnswer {
    pub const DONE: Self = Self::Finish {
        outcome: Outcome::Done,
        note: None,
    };

    /// Reads a reply to a reminder, or the words of a button. Returns `None` for any other request,
    /// which the interpreter takes.
    pub fn of_reply(text: &str, clock: &Clock) -> Option<Self> {
        if let Ok(delay) = Delay::parse(text.trim().trim_end_matches(['.', '!']), clock) {
            return Some(Self::Snooze { delay, note: None });
        }
        let is_about_it = |change: &Change| change.mention.is_bare() || change.mention.has_noun;
        match Request::parse(text, clock) {
            Request::Change(changes) if changes.iter().any(is_about_it) => {
                changes.iter().find_map(Self::of_change)
            }
            Request::Change(_) | Request::Consent(_) | Request::Pick(_) => {
                Some(Self::Note(text.to_owned()))
            }
            Request::Help
            | Request::Thanks
            | Request::Undo
            | Request::Travel(_)
            | Request::Ask(_) => None,
        }
    }

    /// Reads a message that is an answer even when it is not a reply: `done`, `snooze`, `remind me in
    /// 20 minutes`.
    pub fn of_message(text: &str, clock: &Clock) -> Option<Self> {
        let Request::Change(changes) = Request::parse(text, clock) else {
            return None;
        };
        let is_answer = |change: &&Change| {
            !change.mention.has_noun
                && (change.form != Form::Reply
                    || matches!(
                        change.instruction,
                        Instruction::Complete { .. } | Instruction::Skip
                    ))
        };
        changes
            .iter()
            .filter(is_answer)
            .find_map(Self::of_change)
            .filter(|_| Delay::parse(text, clock).is_err())
    }

    fn of_change(
        Change {
            instruction,
            mention,
            form,
            note,
        }: &Change,
    ) -> Option<Self> {
        let note = note.clone();
        (mention.is_bare() && *form != Form::Hint).then_some(())?;
        Some(match instruction {
            Instruction::Complete { at: None, .. } => Self::Finish {
                outcome: Outcome::Done,
                note,
            },
            Instruction::Skip => Self::Finish {
                outcome: Outcome::Skipped,
                note,
            },
            Instruction::MoveBy(length, Direction::Again | Direction::Later)
                if !mention.is_pronoun =>
            {
                Self::Snooze {
                    delay: Delay::By(length.clone()),
                    note,
                }
            }
            Instruction::MoveTo {
                time,
                scope: Scope::Answer | Scope::Occurrence,
            } if !mention.is_pronoun && !time.repeats() => Self::Snooze {
                delay: Delay::Until {
                    phrase: time.clone(),
                    field: Field::Until,
                },
                note,
            },
            _ => return None,
        })
    }
}
