//! One test of one condition.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::error::ConditionError;
use crate::settings::conditions::{ConditionKind, ConditionTest};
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
        ConditionKind::File(path) => path
            .try_exists()
            .map(Finding::met_if)
            .map_err(|error| ConditionError::File(Arc::new(error))),
        ConditionKind::Program(argv) => Ok(Finding::met_if(run(argv, &[0, 1], test)?.code == 0)),
        ConditionKind::PullRequest(request) => probe_pull_request(request, test),
    }
}

fn probe_pull_request(request: &str, test: &ConditionTest) -> Result<Finding, ConditionError> {
    #[derive(Deserialize)]
    struct PullRequest {
        state: String,
    }

    // gh exits 1 for any failure, so only its output can say "not yet".
    let argv = ["gh", "pr", "view", request, "--json", "state"].map(str::to_owned);
    let output = run(&argv, &[0], test)?.stdout;
    // gh colours its JSON if the user's environment forces colour.
    let output = anstream::adapter::strip_str(&output).to_string();
    let state = serde_json::from_str::<PullRequest>(&output).map(|request| request.state);
    match state.as_deref() {
        Ok("OPEN") => Ok(Finding::NotYet),
        Ok(state @ ("MERGED" | "CLOSED")) => Ok(Finding::MetInState(state.to_lowercase())),
        _ => Err(ConditionError::UnknownState(output)),
    }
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
        argv,
        folder: Some(&test.folder),
        stdin: b"",
        timeout: test.timeout,
        expected_codes,
    };
    invocation.run().map_err(ConditionError::Program)
}
