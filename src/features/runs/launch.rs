//! Carries one run from its `if` to its result.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::assignments::Assignment;
use super::config::MAX_TIMEOUT;
use super::output::{self, RunOutput};
use super::sandbox::{Bounds, Confined};
use super::worktree::Worktree;
use super::{RunError, prompt, questions, report};
use crate::commands::Context;
use crate::config::environment::{RUN_VARIABLE, in_home};
use crate::config::project::Repository;
use crate::config::secret::without_tokens;
use crate::config::tokens_path;
use crate::features::conditions::config::{ConditionTest, prepare_test};
use crate::features::conditions::memo::Memo;
use crate::features::conditions::{ConditionError, Finding, probe};
use crate::features::runs::{
    Ending, LastLine, Prevention, Question, Run, RunConfig, RunConversation,
};
use crate::model::{Condition, Tickler};
use crate::store::Store;
use crate::time::saturating_add;
use crate::util::platform;
use crate::util::process::{Ended, Invocation};
use crate::util::text::{prefix, shell_path, shell_word};

/// How much of a result is kept.
const MAX_RESULT_BYTES: usize = 64_000;

/// How much of the start and of the end of the output is read. A result in JSON can be far longer
/// than its text.
const MAX_OUTPUT_BYTES: usize = 2 << 20;
const MAX_ACTIONS: usize = 200;
const MAX_ACTION_BYTES: usize = 500;
const MAX_STDERR_CHARS: usize = 600;
const MAX_CAUSE_BYTES: usize = 2000;
const UNMET_BY_DEADLINE: &str = "Its condition had not held by its deadline.";

/// All that a run needs, so that it can go to a thread of its own.
pub struct Launch {
    config: RunConfig,
    pub dir: PathBuf,
    prompt: String,
    pub precondition: Option<Result<ConditionTest, ConditionError>>,
    /// The test of a condition that had not held when the deadline came.
    pub awaited: Option<Result<ConditionTest, ConditionError>>,
    /// Why the tickler's condition never can hold.
    pub failed_wait: Option<String>,
    /// Where the program is started if `dir` is gone.
    main_dir: Option<PathBuf>,
    /// What is left of the day's budget, in dollars.
    pub budget: Option<f64>,
    /// Why the run cannot have the worktree that it is to have.
    worktree_error: Option<RunError>,
    /// The files that hold secrets.
    secret_files: Vec<PathBuf>,
    store: Store,
    variables: Vec<(String, String)>,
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
    /// Prepares the launch, and names the worktree in `run` if it is to have one.
    pub fn new(tickler: &Tickler, run: &mut Run, config: &RunConfig, context: &Context) -> Self {
        let assignment = Assignment::load(&context.store, &tickler.assignment());
        let main_dir = assignment.main_dir.filter(|_| !assignment.dir.is_dir());
        let needs_worktree = assignment.has_worktree
            && run.ending().is_none()
            && run.conversation.worktree.is_none();
        let planned = needs_worktree.then(|| {
            Worktree::plan(
                run,
                main_dir.as_ref().unwrap_or(&assignment.dir),
                &context.store,
            )
        });
        let worktree_error = planned.and_then(|planned| {
            planned
                .map(|worktree| run.conversation.worktree = Some(worktree))
                .err()
        });
        let RunConversation {
            session, exchanges, ..
        } = &run.conversation;
        let mut config = config.clone();
        let resumed = session
            .as_deref()
            .and_then(|session| output::resuming(config.format, &config.argv, session))
            .zip(exchanges.last());
        let prompt = match resumed {
            Some((argv, exchange)) => {
                config.argv = argv;
                prompt::answer(exchange)
            }
            None => prompt::task(
                tickler,
                assignment.last_result.as_ref(),
                exchanges,
                &context.clock,
            ),
        };
        // A run that goes on has passed its tests.
        let test = |condition: Option<&Condition>, memo: &dyn Fn(&Condition) -> Memo| {
            condition.filter(|_| exchanges.is_empty()).map(|condition| {
                prepare_test(
                    condition,
                    main_dir.as_ref().unwrap_or(&assignment.dir),
                    &context.config,
                )
                .map(|test| ConditionTest {
                    memo: Some(memo(condition)),
                    ..test
                })
            })
        };
        let mut variables = context.config.github_tokens.clone();
        variables.push((RUN_VARIABLE.to_owned(), run.key.to_string()));
        variables.extend(config.path.clone().map(|path| ("PATH".to_owned(), path)));
        let has_failed_wait = tickler
            .timing
            .wait
            .as_ref()
            .is_some_and(|wait| wait.has_failed);
        Self {
            config,
            prompt,
            precondition: test(tickler.delivery.precondition(), &|condition| {
                Memo::of_precondition(tickler, condition, &context.store)
            }),
            awaited: test(tickler.open_wait().map(|wait| &wait.condition), &|_| {
                Memo::of_wait(tickler, &context.store)
            }),
            failed_wait: has_failed_wait.then(|| {
                tickler
                    .end_of_wait()
                    .unwrap_or("Its condition never can hold.")
                    .to_owned()
            }),
            dir: assignment.dir,
            main_dir,
            budget: None,
            worktree_error,
            secret_files: in_home(".ssh")
                .into_iter()
                .chain([
                    context.config.path.clone(),
                    tokens_path(&context.config.path),
                ])
                .collect(),
            store: context.store.clone(),
            variables,
            tokens: context.config.tokens.clone(),
        }
    }

    /// Runs the program, waits for it and ends `run`, unless that has ended already. `now` reads
    /// the clock.
    pub fn execute(&mut self, run: &mut Run, now: impl Fn() -> Timestamp) {
        if run.ending().is_some() {
            return;
        }
        if let Some(cause) = self.unmet_wait() {
            return run.end(Ending::skipped(cause, Some(Prevention::Condition)), now());
        }
        let result = match self.unmet_precondition() {
            Ok(Some(condition)) => {
                return run.end(
                    Ending::skipped(format!("{condition} did not hold"), None),
                    now(),
                );
            }
            Ok(None) => self.run_program(run),
            Err(cause) => Err(RunError::Precondition(cause).into()),
        };
        // After a failure the change is still news for the next run.
        if let (
            Ok(_),
            Some(Ok(ConditionTest {
                memo: Some(memo), ..
            })),
        ) = (&result, &self.precondition)
        {
            memo.accept();
        }
        self.end(run, result.map_err(|failure| self.cause(&failure)), now());
    }

    /// Ends `run` by the rules of its channel. `result` is the program's question, if it asked one,
    /// or else the cause of its failure.
    pub fn end(&self, run: &mut Run, result: Result<Option<Question>, String>, now: Timestamp) {
        let ending = match result {
            Ok(None) => Ending::Done {},
            Ok(Some(question)) => Ending::Waiting {
                question,
                answer_by: saturating_add(now, self.config.answer_within),
                is_asked: false,
            },
            Err(cause) => Ending::Failed {
                cause,
                retry_at: run.retry_time(self.config.retries, now),
                question: None,
            },
        };
        run.end(ending, now);
    }

    /// Returns why the tickler's condition prevents the run. An open condition is tested one last
    /// time, since no process may have been testing it.
    fn unmet_wait(&mut self) -> Option<String> {
        let Some(test) = &self.awaited else {
            return self.failed_wait.take();
        };
        let Some((test, finding)) = test
            .as_ref()
            .ok()
            .and_then(|test| Some((test, probe(test).ok()?)))
        else {
            return Some(UNMET_BY_DEADLINE.to_owned());
        };
        match (finding.note(&test.condition), finding) {
            (Some(note), Finding::Met | Finding::MetInState(_) | Finding::Changed(_)) => {
                self.prompt += &format!("\n{note}\n");
                None
            }
            (note, _) => Some(note.unwrap_or_else(|| UNMET_BY_DEADLINE.to_owned())),
        }
    }

    /// Describes a failure for the run's record, with no secret in it.
    fn cause(&self, failure: &ErrorAndStderr) -> String {
        // The secrets go first, since a cut could leave a part of one that no longer matches.
        let stderr = without_tokens(&failure.stderr, &self.tokens);
        let end_of_stderr = last_chars(stderr.trim(), MAX_STDERR_CHARS);
        let cause = report::cause(&failure.error, end_of_stderr);
        start_and_last_line(&without_tokens(&cause, &self.tokens), MAX_CAUSE_BYTES)
    }

    fn unmet_precondition(&mut self) -> Result<Option<Condition>, ConditionError> {
        let Some(test) = &self.precondition else {
            return Ok(None);
        };
        let test = test.as_ref().map_err(Clone::clone)?;
        match probe(test)? {
            Finding::NotYet | Finding::Never(_) => return Ok(Some(test.condition.clone())),
            Finding::Met => {}
            finding => self.prompt.extend(
                finding
                    .note(&test.condition)
                    .map(|note| format!("\n{note}\n")),
            ),
        }
        Ok(None)
    }

    fn run_program(&self, run: &mut Run) -> Result<Option<Question>, ErrorAndStderr> {
        let dir = self.main_dir.as_ref().unwrap_or(&self.dir);
        if !dir.is_dir() {
            return Err(RunError::DirGone(self.dir.clone()).into());
        }
        run.moved_to.clone_from(&self.main_dir);
        self.worktree_error.clone().map_or(Ok(()), Err)?;
        let worktree = run.conversation.worktree.clone();
        worktree.as_ref().map_or(Ok(()), Worktree::open)?;
        let program = self.confined(dir, worktree.as_ref(), run)?;
        let dir = worktree.as_ref().map_or(dir, |worktree| &worktree.dir);
        let invocation = Invocation {
            dir: Some(dir),
            stdin: self.prompt.as_bytes(),
            variables: &program.variables,
            kept_bytes: MAX_OUTPUT_BYTES,
            ..Invocation::new(&program.argv, self.config.timeout)
        };
        let Ended {
            status,
            stdout,
            stderr,
        } = invocation.run_to_end().map_err(RunError::Program)?;
        if status.is_none() {
            platform::kill_with_variable(RUN_VARIABLE, &run.key);
        }
        let output = output::read(self.config.format, &stdout, &stderr);
        self.keep(&output, dir, run);
        let call = questions::take_request(&self.store, &run.key)
            .or(output.deferred)
            .filter(|_| status.is_some());
        let last_line = LastLine::of(output.result.as_deref().unwrap_or_default());
        let question = match (
            call,
            last_line,
            output.error,
            invocation.check(status, &[0], String::new()),
        ) {
            (Some(call), ..) => Ok(call.into()),
            (_, LastLine::Ask(text), None | Some(RunError::Denied(_)), Ok(_)) => Ok(Question {
                text: text.to_owned(),
                call: None,
            }),
            (_, _, None | Some(RunError::NoResult), Err(failure)) => {
                Err(RunError::Program(failure))
            }
            (_, _, Some(error), _) => Err(error),
            (_, LastLine::Failed(reason), ..) => Err(RunError::Reported(
                if reason.is_empty() {
                    "it gave no reason"
                } else {
                    reason
                }
                .to_owned(),
            )),
            _ => return Ok(None),
        };
        let error = match question {
            Ok(Question { text, call }) if !run.is_manual => {
                let text = without_tokens(&text, &self.tokens);
                return Ok(Some(Question { text, call }));
            }
            Ok(question) if question.call.is_some() => RunError::Denied(vec![question.text]),
            Ok(question) => RunError::AskedByHand(question.text),
            Err(error) => error,
        };
        Err(ErrorAndStderr { error, stderr })
    }

    fn confined(
        &self,
        dir: &Path,
        worktree: Option<&Worktree>,
        run: &Run,
    ) -> Result<Confined, RunError> {
        let repository = Repository::around(dir);
        let project = repository
            .as_ref()
            .map_or(dir, |repository| &repository.checkout);
        let bounds = Bounds {
            dir: worktree.map_or(dir, |worktree| &worktree.dir),
            project,
            top: worktree.map_or(project, |worktree| &worktree.top),
            readable: Vec::from_iter(worktree.map(|worktree| worktree.git_dir.clone())),
            secret: self.secret_files.clone(),
            may_edit: worktree.is_some(),
            budget: self.budget,
        };
        let file = |name: &str| {
            self.store
                .side_file(&format!(".runs/launches/{}.{name}", run.key))
        };
        // A launch that was killed has left its files.
        file("any").expire_siblings(MAX_TIMEOUT);
        Confined::new(
            self.config.format,
            &self.config.argv,
            &self.variables,
            &bounds,
            file,
        )
    }

    /// Keeps the result, the cost and the conversation, however the run has ended.
    fn keep(&self, output: &RunOutput, dir: &Path, run: &mut Run) {
        let result = output
            .result
            .as_ref()
            .map(|text| without_tokens(text.trim(), &self.tokens));
        run.result = result
            .filter(|text| !text.is_empty())
            .map(|text| start_and_last_line(&text, MAX_RESULT_BYTES));
        if let Some(total) = output.cost {
            let earlier = std::mem::replace(&mut run.conversation.cost, total);
            run.cost = Some(if total > earlier {
                total - earlier
            } else {
                total
            });
        }
        for (kept, new) in [
            (&mut run.conversation.commands, &output.commands),
            (&mut run.conversation.files, &output.files),
        ] {
            kept.extend(new.iter().map(|text| {
                start_and_last_line(&without_tokens(text, &self.tokens), MAX_ACTION_BYTES)
            }));
            kept.dedup();
            kept.truncate(MAX_ACTIONS);
        }
        run.conversation.session = output.session.clone().or(run.conversation.session.take());
        run.resume = run
            .conversation
            .session
            .as_deref()
            .and_then(|session| output::resume_command(self.config.format, session))
            .map(|words| command_in(dir, &words));
    }
}

fn command_in(dir: &Path, words: &[&str]) -> String {
    let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    format!("cd {} && {}", shell_path(dir), words.join(" "))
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
