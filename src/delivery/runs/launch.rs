//! Carries one run from its `if` to its result.

use std::path::{Path, PathBuf};

use super::output::{self, Account};
use crate::agents::conditions::{Finding, probe};
use crate::commands::Context;
use crate::delivery::routes::{tokens_of, without_tokens};
use crate::error::{ConditionError, RunError};
use crate::model::{Run, RunOutcome, Tickler};
use crate::render;
use crate::settings::RunConfig;
use crate::settings::conditions::ConditionTest;
use crate::settings::environment::RUN_VARIABLE;
use crate::store::jobs::Job;
use crate::support::process::{Ended, Invocation};
use crate::support::text::{prefix, shell_path, shell_word};

/// How much of a result is kept.
const MAX_RESULT_BYTES: usize = 64_000;
/// How much of the start and of the end of the output is read. A result in JSON can be far longer
/// than its text.
const MAX_OUTPUT_BYTES: usize = 2 << 20;
const MAX_STDERR_CHARS: usize = 600;
const MAX_CAUSE_BYTES: usize = 2000;

/// All that a run needs, so that it can go to a thread of its own.
pub struct Launch {
    config: RunConfig,
    pub folder: PathBuf,
    prompt: String,
    pub precondition: Option<Result<ConditionTest, ConditionError>>,
    /// The secrets that the program may find in its environment, and must not pass on.
    tokens: Vec<String>,
}

impl Launch {
    /// Prepares a run of `tickler`.
    pub fn new(tickler: &Tickler, config: &RunConfig, context: &Context) -> Self {
        let job = Job::load(&context.store, &tickler.job());
        Self {
            config: config.clone(),
            prompt: render::runs::prompt(tickler, job.last_result.as_ref(), &context.clock),
            precondition: tickler
                .precondition
                .as_ref()
                .map(|text| context.config.condition(text, &job.folder)),
            folder: job.folder,
            tokens: tokens_of(&context.config),
        }
    }

    /// Returns how often a failure is tried again.
    pub fn retries(&self) -> u32 {
        self.config.retries
    }

    /// Runs the program and waits for it. It fills `run` with what came of that, and returns the
    /// outcome.
    pub fn execute(&self, run: &mut Run) -> RunOutcome {
        let mut stderr = String::new();
        let error = match self.unmet_precondition() {
            Ok(Some(condition)) => {
                run.cause = Some(render::runs::precondition_failed(condition));
                return RunOutcome::Skipped;
            }
            Ok(None) => self.run_program(run, &mut stderr).err(),
            Err(cause) => Some(RunError::Precondition(cause)),
        };
        let Some(error) = error else {
            return RunOutcome::Done;
        };
        let stderr = without_tokens(&stderr, &self.tokens);
        let cause = without_tokens(
            &render::runs::cause(&error, last_chars(stderr.trim(), MAX_STDERR_CHARS)),
            &self.tokens,
        );
        run.cause = Some(start_and_last_line(&cause, MAX_CAUSE_BYTES));
        RunOutcome::Failed
    }

    fn unmet_precondition(&self) -> Result<Option<&str>, ConditionError> {
        let Some(test) = &self.precondition else {
            return Ok(None);
        };
        let test = test.as_ref().map_err(Clone::clone)?;
        Ok(matches!(probe(test)?, Finding::NotYet).then_some(&test.text))
    }

    fn run_program(&self, run: &mut Run, stderr: &mut String) -> Result<(), RunError> {
        if !self.folder.is_dir() {
            return Err(RunError::FolderGone(self.folder.clone()));
        }
        let key = run.key.clone();
        let mut variables = vec![(RUN_VARIABLE, key.as_str())];
        variables.extend(self.config.path.as_deref().map(|path| ("PATH", path)));
        let invocation = Invocation {
            folder: Some(&self.folder),
            stdin: self.prompt.as_bytes(),
            variables: &variables,
            kept_bytes: MAX_OUTPUT_BYTES,
            ..Invocation::new(&self.config.argv, self.config.timeout)
        };
        let Ended {
            status,
            stdout,
            stderr: written,
        } = invocation.run_to_end().map_err(RunError::Program)?;
        let Account {
            result,
            error,
            cost,
            resume,
        } = output::read(self.config.format, &stdout, &written);
        *stderr = written;
        let result = result.map(|text| without_tokens(text.trim(), &self.tokens));
        run.result = result
            .filter(|text| !text.is_empty())
            .map(|text| start_and_last_line(&text, MAX_RESULT_BYTES));
        run.cost = cost;
        run.resume = resume.map(|words| command_in(&self.folder, &words));
        match (error, invocation.check(status, &[0], String::new())) {
            (None | Some(RunError::NoResult), Err(failure)) => Err(RunError::Program(failure)),
            (Some(error), _) => Err(error),
            (None, Ok(_)) => Ok(()),
        }
    }
}

fn command_in(folder: &Path, words: &[String]) -> String {
    let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    format!("cd {} && {}", shell_path(folder), words.join(" "))
}

/// Cuts the middle out of a text that is too long. The last line stays, since it may say that there
/// is nothing to report.
fn start_and_last_line(text: &str, limit: usize) -> String {
    const GAP: &str = "\n…\n";
    if text.len() <= limit {
        return text.to_owned();
    }
    let last_line = last_chars(text.lines().last().unwrap_or_default(), limit / 8);
    let start = prefix(text, limit - GAP.len() - last_line.len(), char::len_utf8);
    format!("{start}{GAP}{last_line}")
}

fn last_chars(text: &str, count: usize) -> &str {
    let start = text
        .char_indices()
        .rev()
        .take(count)
        .last()
        .map_or(0, |(index, _)| index);
    &text[start..]
}
