//! One test of one condition.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::ConditionError;
use crate::settings::conditions::{ConditionKind, ConditionTest, GithubItem};
use crate::support::process::{Invocation, Output};

/// What a test found.
pub enum Finding {
    NotYet,
    Met,
    /// The condition is met because its subject is in this state, such as `merged`.
    MetInState(String),
}

impl Finding {
    fn met_if(holds: bool) -> Self {
        if holds { Self::Met } else { Self::NotYet }
    }
}

/// Runs the test. An error means neither yes nor no.
pub fn probe(test: &ConditionTest) -> Result<Finding, ConditionError> {
    match &test.kind {
        ConditionKind::File(path) => probe_file(path),
        ConditionKind::WorkflowRun(run) => probe_workflow_run(run, test),
        ConditionKind::Program(argv) => Ok(Finding::met_if(run(argv, &[0, 1], test)?.code == 0)),
        ConditionKind::PullRequest(request) => probe_pull_request(request, test),
    }
}

/// A file whose name only looks like a glob is found first.
fn probe_file(path: &Path) -> Result<Finding, ConditionError> {
    let exists = path.try_exists();
    match (exists, as_glob(path)) {
        (Ok(true), _) => Ok(Finding::Met),
        (_, Some(mut matches)) => Ok(Finding::met_if(matches.any(|found| found.is_ok()))),
        (Ok(false), None) => Ok(Finding::NotYet),
        (Err(error), None) => Err(ConditionError::File(Arc::new(error))),
    }
}

/// Returns the files that match `path`, if it is a glob. The part of it that exists is taken
/// literally, since a folder's name may hold a bracket.
fn as_glob(path: &Path) -> Option<glob::Paths> {
    path.to_str()
        .filter(|text| text.contains(['*', '?', '[']))?;
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let pattern =
        Path::new(&glob::Pattern::escape(folder.to_str()?)).join(path.strip_prefix(folder).ok()?);
    // As in a shell, `*` passes over hidden files, which is where programs keep unfinished ones.
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    glob::glob_with(pattern.to_str()?, options).ok()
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
        Ok(state @ ("MERGED" | "CLOSED")) => Ok(Finding::MetInState(state.to_lowercase())),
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
        Ok(run) if run.status.eq_ignore_ascii_case("completed") => {
            Ok(Finding::MetInState(format!(
                "over, and ended in {}",
                run.conclusion.unwrap_or(run.status)
            )))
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
    // A relative path would be looked up in whatever folder the tickler names.
    if Path::new(program).is_relative() && program.contains(['/', '\\']) {
        return Err(ConditionError::RelativeProgram(program.clone()));
    }
    if !test.folder.is_dir() {
        return Err(ConditionError::FolderGone(test.folder.clone()));
    }
    let invocation = Invocation {
        folder: Some(&test.folder),
        ..Invocation::new(argv, test.timeout)
    };
    invocation
        .run(expected_codes)
        .map_err(ConditionError::Program)
}
