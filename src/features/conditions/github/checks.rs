//! Whether the checks of a commit have ended, and how.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Ending, data, list, text};
use crate::util::text::count_of;

const MAX_NAMED: usize = 8;
const PASSED: [&str; 3] = ["success", "skipped", "neutral"];
const FAILED: [&str; 6] = [
    "cancelled",
    "failure",
    "timed_out",
    "startup_failure",
    "error",
    "action_required",
];

/// A check run, a commit status or a workflow run, which gh prints with different fields.
struct Check<'a> {
    name: &'a str,
    url: &'a str,
    started_at: &'a str,
    /// In lower case. It is empty while a run is under way.
    state: String,
}

impl<'a> Check<'a> {
    fn of(check: &'a Value) -> Self {
        let first = |fields: &[&str]| {
            fields
                .iter()
                .map(|field| text(check, field))
                .find(|text| !text.is_empty())
                .unwrap_or_default()
        };
        Self {
            name: first(&["name", "context"]),
            url: first(&["detailsUrl", "targetUrl", "url"]),
            started_at: first(&["startedAt", "createdAt"]),
            state: first(&["conclusion", "state"]).to_lowercase(),
        }
    }

    fn has_failed(&self) -> bool {
        FAILED.contains(&self.state.as_str())
    }
}

/// Reads a pull request, or a branch's workflow runs with the newest first.
pub fn end_of_all(answer: &Value) -> Ending {
    let of_newest_commit = list(answer).filter(|run| run["headSha"] == answer[0]["headSha"]);
    let mut attempts: Vec<(&str, Check)> = list(&answer["statusCheckRollup"])
        .chain(of_newest_commit)
        .map(|check| (text(check, "workflowName"), Check::of(check)))
        .collect();
    // A check that was run again counts once, by its latest attempt. One that is queued has no start.
    attempts.sort_by_key(|(_, check)| (check.state.is_empty(), check.started_at));
    let latest: BTreeMap<_, Check> = attempts
        .into_iter()
        .map(|(workflow, check)| ((workflow, check.name), check))
        .collect();
    let failed: Vec<&Check> = latest.values().filter(|check| check.has_failed()).collect();
    if failed.is_empty() {
        let has_passed = !latest.is_empty()
            && latest
                .values()
                .all(|check| PASSED.contains(&check.state.as_str()));
        return has_passed.then(|| {
            (
                "passed",
                format!("green, with {}", count_of(latest.len(), "check(s)")),
            )
        });
    }
    let names: Vec<String> = failed
        .iter()
        .take(MAX_NAMED)
        .map(|check| format!("{} at {}", data(check.name), data(check.url)))
        .collect();
    Some((
        "failed",
        format!(
            "red, with {}: {}",
            count_of(failed.len(), "failed check(s)"),
            names.join(", ")
        ),
    ))
}

pub fn end_of_run(status: &str, conclusion: &str) -> Ending {
    let conclusion = if conclusion.is_empty() {
        status
    } else {
        conclusion
    };
    let end = match conclusion.to_lowercase().as_str() {
        "success" => "passed",
        "failure" | "timed_out" | "startup_failure" => "failed",
        _ => "neither",
    };
    status
        .eq_ignore_ascii_case("completed")
        .then(|| (end, format!("over, and ended in {conclusion}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::end_of_all;

    #[test]
    fn the_latest_attempt_of_each_check_decides() {
        let run = |name, conclusion, at| json!({ "name": name, "conclusion": conclusion, "startedAt": at });
        let status = |state| json!({ "context": "deploy", "state": state });
        for (checks, end) in [
            (json!(null), None),
            (json!([run("a", "SUCCESS", "1"), status("PENDING")]), None),
            (
                json!([run("a", "SKIPPED", "1"), status("SUCCESS")]),
                Some("passed"),
            ),
            (json!([run("a", "", "1"), status("ERROR")]), Some("failed")),
            (
                json!([run("a", "SUCCESS", "2"), run("a", "FAILURE", "1")]),
                Some("passed"),
            ),
            (json!([run("a", "", "0"), run("a", "FAILURE", "1")]), None),
        ] {
            assert_eq!(
                end_of_all(&json!({ "statusCheckRollup": checks })).map(|(end, _)| end),
                end,
                "{checks}"
            );
        }
        let pushed = json!([{ "name": "a", "headSha": "new", "conclusion": "" }, { "name": "b", "headSha": "old", "conclusion": "failure" }]);
        assert_eq!(end_of_all(&pushed), None);
    }
}
