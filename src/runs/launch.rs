//! Carries one run from its `if` to its result.

use std::path::{Path, PathBuf};

use super::jobs::Job;
use super::output::{self, RunOutput};
use super::{RunError, words};
use crate::commands::Context;
use crate::conditions::{ConditionError, Finding, probe};
use crate::delivery::{tokens_of, without_tokens};
use crate::model::{Condition, Run, RunOutcome, Tickler};
use crate::settings::RunConfig;
use crate::settings::conditions::ConditionTest;
use crate::settings::environment::RUN_VARIABLE;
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

/// Why a run failed, and what its program wrote to stderr.
struct ErrorAndStderr {
    error: RunError,
    stderr: String,
}

impl From<RunError> for ErrorAndStderr {
    fn from(error: RunError) -> Self {
        Self {
            error,
            stderr: String::new(),
        }
    }
}

impl Launch {
    /// Prepares a run of `tickler`.
    pub fn new(tickler: &Tickler, config: &RunConfig, context: &Context) -> Self {
        let job = Job::load(&context.store, &tickler.job());
        Self {
            config: config.clone(),
            prompt: words::prompt(tickler, job.last_result.as_ref(), &context.clock),
            precondition: tickler
                .precondition
                .as_ref()
                .map(|text| context.config.test_of(text, &job.folder)),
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
        let error = match self.unmet_precondition() {
            Ok(Some(condition)) => {
                run.cause = Some(format!("{condition} did not hold"));
                return RunOutcome::Skipped;
            }
            Ok(None) => self.run_program(run).err(),
            Err(cause) => Some(RunError::Precondition(cause).into()),
        };
        let Some(failure) = error else {
            return RunOutcome::Done;
        };
        run.cause = Some(self.cause(&failure));
        RunOutcome::Failed
    }

    /// Words a failure for the run's record, with no secret in it.
    fn cause(&self, failure: &ErrorAndStderr) -> String {
        // The secrets go first, since a cut could leave a part of one that no longer matches.
        let stderr = without_tokens(&failure.stderr, &self.tokens);
        let end_of_stderr = last_chars(stderr.trim(), MAX_STDERR_CHARS);
        let cause = words::cause(&failure.error, end_of_stderr);
        start_and_last_line(&without_tokens(&cause, &self.tokens), MAX_CAUSE_BYTES)
    }

    fn unmet_precondition(&self) -> Result<Option<&Condition>, ConditionError> {
        let Some(test) = &self.precondition else {
            return Ok(None);
        };
        let test = test.as_ref().map_err(Clone::clone)?;
        Ok(matches!(probe(test)?, Finding::NotYet).then_some(&test.condition))
    }

    fn run_program(&self, run: &mut Run) -> Result<(), ErrorAndStderr> {
        if !self.folder.is_dir() {
            return Err(RunError::FolderGone(self.folder.clone()).into());
        }
        let key = run.key.clone();
        let mut variables = vec![(RUN_VARIABLE, &*key)];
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
            stderr,
        } = invocation.run_to_end().map_err(RunError::Program)?;
        let RunOutput {
            result,
            error,
            cost,
            resume,
        } = output::read(self.config.format, &stdout, &stderr);
        let result = result.map(|text| without_tokens(text.trim(), &self.tokens));
        run.result = result
            .filter(|text| !text.is_empty())
            .map(|text| start_and_last_line(&text, MAX_RESULT_BYTES));
        run.cost = cost;
        run.resume = resume.map(|words| command_in(&self.folder, &words));
        let error = match (error, invocation.check(status, &[0], String::new())) {
            (None | Some(RunError::NoResult), Err(failure)) => RunError::Program(failure),
            (Some(error), _) => error,
            (None, Ok(_)) => return Ok(()),
        };
        Err(ErrorAndStderr { error, stderr })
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
