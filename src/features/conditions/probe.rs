//! One test of one condition.

use std::path::Path;

use serde::Deserialize;

use super::{ConditionError, files};
use crate::features::conditions::config::{ConditionKind, ConditionTest, GithubItem, process_mark};
use crate::model::Condition;
use crate::util::process::{Invocation, Output};

/// What a test found.
pub enum Finding {
    NotYet,
    Met,
    /// The condition is met because its subject is in this state, such as `merged`.
    MetInState(String),
    /// The condition never can hold, because its subject is in this state.
    Never(String),
}

impl Finding {
    /// Returns the finding for a subject that has come to `end`, which `state` puts into words.
    fn of_end(item: &GithubItem, end: &str, state: String) -> Self {
        if item.end.is_none_or(|wanted| wanted == end) {
            Self::MetInState(state)
        } else {
            Self::Never(state)
        }
    }

    /// Says how the wait for `condition` has ended, if it has.
    pub fn note(&self, condition: &Condition) -> Option<String> {
        match self {
            Self::NotYet => None,
            Self::Met => Some(format!("The condition {condition} was met.")),
            Self::MetInState(state) => {
                Some(format!("The condition {condition} was met: it is {state}."))
            }
            Self::Never(state) => Some(format!(
                "The condition {condition} can never be met: it is {state}."
            )),
        }
    }

    fn met_if(holds: bool) -> Self {
        if holds { Self::Met } else { Self::NotYet }
    }
}

/// Runs the test. An error means neither yes nor no.
pub fn probe(test: &ConditionTest) -> Result<Finding, ConditionError> {
    match &test.kind {
        ConditionKind::File(path) => files::exists(path, test.timeout).map(Finding::met_if),
        ConditionKind::Exit { id, mark } => {
            Ok(Finding::met_if(process_mark(*id).as_ref() != Some(mark)))
        }
        ConditionKind::WorkflowRun(run) => probe_workflow_run(run, test),
        ConditionKind::Program(argv) => Ok(Finding::met_if(run(argv, &[0, 1], test)?.code == 0)),
        ConditionKind::PullRequest(request) => probe_pull_request(request, test),
    }
}

fn probe_pull_request(
    request: &GithubItem,
    test: &ConditionTest,
) -> Result<Finding, ConditionError> {
    #[derive(Deserialize)]
    struct PullRequest {
        state: String,
    }

    let output = ask_gh("pr", request, "state", test)?;
    let state = serde_json::from_str::<PullRequest>(&output).map(|request| request.state);
    match state.as_deref() {
        Ok("OPEN") => Ok(Finding::NotYet),
        Ok("MERGED") => Ok(Finding::of_end(request, "merged", "merged".to_owned())),
        Ok("CLOSED") => Ok(Finding::of_end(
            request,
            "closed",
            "closed, and was not merged".to_owned(),
        )),
        _ => Err(ConditionError::UnknownState(output)),
    }
}

fn probe_workflow_run(run: &GithubItem, test: &ConditionTest) -> Result<Finding, ConditionError> {
    #[derive(Deserialize)]
    struct WorkflowRun {
        status: String,
        conclusion: Option<String>,
    }

    let output = ask_gh("run", run, "status,conclusion", test)?;
    match serde_json::from_str::<WorkflowRun>(&output) {
        Ok(WorkflowRun { status, conclusion }) if status.eq_ignore_ascii_case("completed") => {
            let conclusion = conclusion.unwrap_or(status);
            let end = match conclusion.to_lowercase().as_str() {
                "success" => "passed",
                "failure" | "timed_out" | "startup_failure" => "failed",
                _ => "neither",
            };
            Ok(Finding::of_end(
                run,
                end,
                format!("over, and ended in {conclusion}"),
            ))
        }
        Ok(_) => Ok(Finding::NotYet),
        Err(_) => Err(ConditionError::UnknownState(output)),
    }
}

/// Returns the JSON that `gh KIND view` prints. gh exits 1 for any failure, so only its output can
/// say "not yet".
fn ask_gh(
    kind: &str,
    item: &GithubItem,
    fields: &str,
    test: &ConditionTest,
) -> Result<String, ConditionError> {
    let mut argv = ["gh", kind, "view", &item.selector, "--json", fields]
        .map(str::to_owned)
        .to_vec();
    if let Some(repository) = &item.repository {
        argv.extend(["--repo".to_owned(), repository.clone()]);
    }
    let output = run(&argv, &[0], test)?.stdout;
    // gh colours its JSON if the user's environment forces colour.
    Ok(anstream::adapter::strip_str(&output).to_string())
}

fn run(
    argv: &[String],
    expected_codes: &[i32],
    test: &ConditionTest,
) -> Result<Output, ConditionError> {
    let program = &argv[0];
    // A relative path would be looked up in whatever directory the tickler names.
    if Path::new(program).is_relative() && program.contains(['/', '\\']) {
        return Err(ConditionError::RelativeProgram(program.clone()));
    }
    let dir = Some(test.dir.as_path()).filter(|dir| dir.is_dir());
    if dir.is_none() && test.kind.needs_dir() {
        return Err(ConditionError::DirGone(test.dir.clone()));
    }
    let invocation = Invocation {
        dir,
        variables: &test.variables,
        ..Invocation::new(argv, test.timeout)
    };
    invocation
        .run(expected_codes)
        .map_err(ConditionError::Program)
}
