//! A run's question, from the call that it may not make to the user's answer.
//!
//! Each step makes a file that must not exist yet, so a question is answered once and an allowed
//! call is made once. The files are in `<store>.runs/questions/`, which no import or sync can
//! reach.

use std::fmt::{self, Formatter};

use serde_json::Value;

use super::assignments::Assignment;
use super::{records, report};
use crate::commands::{Context, check_length};
use crate::features::runs::approval::nothing_starts_runs_notice;
use crate::features::runs::{Decision, Run, RunOutcome, ToolCall};
use crate::model::{Label, RunKey};
use crate::render::{CommandResult, Reply, Text};
use crate::store::{SideFile, Store, Target, presence};
use crate::time::Clock;
use crate::util::error::{Error, Field, InputError, Result, WithField};
use crate::util::text::{one_line, shorten_chars};

const MAX_ANSWER_CHARS: usize = 10_000;

/// Returns the runs that wait for an answer, and have none yet.
pub fn unanswered(context: &Context) -> Vec<Run> {
    let is_open = |run: &Run| {
        run.outcome() == RunOutcome::Waiting
            && run.answer_by() > Some(context.clock.now)
            && decision(&context.store, &run.key).is_none()
    };
    records::open(&context.store)
        .into_iter()
        .map(|open| open.run)
        .filter(is_open)
        .collect()
}

/// Returns what the user has said to the question of the run with this key.
pub fn decision(store: &Store, key: &RunKey) -> Option<Decision> {
    file(store, key, "answer").load()
}

pub fn answer(context: &Context, target: &str, decision: Decision) -> Result<Reply<Answered>> {
    let Context { store, clock, .. } = context;
    let tickler = store.find(&store.read(clock)?, Target::IdOrName(target), clock)?;
    let run = unanswered(context)
        .into_iter()
        .find(|run| run.is_for(&tickler));
    answer_run(
        context,
        run.ok_or_else(|| Error::not_found(AnswerError::NotWaiting(tickler.label())))?,
        decision,
    )
}

/// Answers `run`. The next pass of `deliver` goes on with it.
pub fn answer_run(context: &Context, run: Run, decision: Decision) -> Result<Reply<Answered>> {
    if context.environment.run.is_some() {
        return Err(Error::refused(AnswerError::InsideRun));
    }
    match &decision {
        Decision::Allow | Decision::Always
            if run
                .question()
                .is_none_or(|question| question.call.is_none()) =>
        {
            return Err(Error::refused(AnswerError::NoCall(run.label())));
        }
        Decision::Text(text) if text.trim().is_empty() => {
            return Err(Error::input(
                Field::Named("text".to_owned()),
                InputError::BLANK,
            ));
        }
        Decision::Text(text) => {
            check_length(text, MAX_ANSWER_CHARS).with_field(Field::Named("text".to_owned()))?
        }
        Decision::Allow | Decision::Always | Decision::Deny => {}
    }
    let file = file(&context.store, &run.key, "answer");
    file.expire_siblings(records::KEPT_FOR.unsigned_abs());
    // The store's lock makes looking and writing one step.
    let _transaction = context.begin()?;
    if file.path().exists() {
        return Err(Error::not_found(AnswerError::NotWaiting(run.label())));
    }
    if let Some(call) = run
        .question()
        .and_then(|question| question.call.clone())
        .filter(|_| decision == Decision::Always)
    {
        let mut assignment = Assignment::load(&context.store, &run.assignment);
        assignment.allowed.push(call);
        assignment.save(&context.store, &run.assignment)?;
    }
    file.save_durably(&decision)?;
    let is_unattended = !presence::has_delivery(&context.store, context.clock.now);
    Ok(
        Reply::new(&context.clock, Answered { run, decision }, Vec::new())
            .with_notices(is_unattended.then(nothing_starts_runs_notice)),
    )
}

/// Decides a call that the run with this key is not allowed by its channel. Returns true if the
/// user has allowed just this call, and it has not been made. Otherwise it is kept as the run's
/// question.
pub fn request(store: &Store, key: &RunKey, call: &ToolCall) -> Result<bool> {
    let run = records::load(store, key).filter(|run| run.outcome() == RunOutcome::Running);
    if run.as_ref().is_some_and(|run| {
        Assignment::load(store, &run.assignment)
            .allowed
            .iter()
            .any(|allowed| allowed.is_same_as(call))
    }) {
        return Ok(true);
    }
    let is_allowed = run.is_some_and(|run| {
        run.allowed_call()
            .is_some_and(|allowed| allowed.is_same_as(call))
    });
    if is_allowed && file(store, key, "used").create_new(&())? {
        return Ok(true);
    }
    file(store, key, "request").create_new(call).map(|_| false)
}

/// Returns the first call that the run with this key asked to make, and forgets it.
pub fn take_request(store: &Store, key: &RunKey) -> Option<ToolCall> {
    let file = file(store, key, "request");
    let call = file.load();
    file.remove();
    call
}

fn file(store: &Store, key: &RunKey, step: &str) -> SideFile {
    store.side_file(&format!(".runs/questions/{key}.{step}.json"))
}

/// Why an answer was not taken.
#[derive(Debug, thiserror::Error)]
enum AnswerError {
    #[error("no run of {0} waits for an answer\nhint: `tickler runs` shows them")]
    NotWaiting(Label),
    #[error("only the user may answer a run, and this was asked from inside one")]
    InsideRun,
    #[error("{0} asks a question, not for permission\nhint: answer it in words")]
    NoCall(Label),
}

/// The result of `answer`, `allow` and `deny`.
pub struct Answered {
    run: Run,
    decision: Decision,
}

impl Answered {
    pub fn words(&self) -> String {
        let asked = self.run.question().map_or("", |question| &question.text);
        let is_call = self
            .run
            .question()
            .is_some_and(|question| question.call.is_some());
        let verb = match self.decision {
            Decision::Allow => "Allowed once",
            Decision::Always => "Allowed from now on",
            Decision::Text(_) if !is_call => "Answered",
            Decision::Deny | Decision::Text(_) => "Denied",
        };
        format!(
            "{verb}: {}\nThe run of {} goes on.",
            one_line(&shorten_chars(asked, report::MAX_SUMMARY_CHARS)),
            self.run.label()
        )
    }
}

impl CommandResult for Answered {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        writeln!(out, "{}", self.words())
    }

    fn json(&self, _clock: &Clock) -> Value {
        report::json(std::slice::from_ref(&self.run))
    }
}
