//! Tests the conditions that wait for something on GitHub, through `gh`.

mod checks;
mod item;
mod reviews;

use std::collections::BTreeSet;

pub use item::{GithubItem, Name};
use item::{PRESENT_BRANCH, Topic};
use serde_json::Value;

use super::config::ConditionTest;
use super::probe::run;
use super::{ConditionError, Finding};
use crate::util::text::{one_line, shorten_chars};

const MAX_QUOTED_CHARS: usize = 300;
const RUN_FIELDS: &str = "name,status,conclusion,url,headSha,createdAt";

/// Tests waits that have the same [request](GithubItem::request), with one call of `gh`.
pub fn probe_all(waits: &[(&GithubItem, &ConditionTest)]) -> Vec<Result<Finding, ConditionError>> {
    let Some(&(first, test)) = waits.first() else {
        return Vec::new();
    };
    let (command, name) = first.request();
    let mut seen = BTreeSet::new();
    let fields = waits
        .iter()
        .flat_map(|(item, _)| item.fields().split(','))
        .filter(|&field| seen.insert(field));
    let selector =
        Some(name.selector.as_str()).filter(|selector| !["", PRESENT_BRANCH].contains(selector));
    let view: Vec<&str> = [command, "view"].into_iter().chain(selector).collect();
    let mut answer = ask(&view, &Vec::from_iter(fields).join(","), name, test);
    if first.topic == Topic::BranchChecks
        && selector.is_some()
        && answer.as_ref().map_or_else(
            |error| error.says("no pull requests found"),
            |request| request["state"] != "OPEN",
        )
    {
        answer = ask(
            &["run", "list", "--limit", "100", "--branch", &name.selector],
            RUN_FIELDS,
            name,
            test,
        );
    } else if answer
        .as_ref()
        .is_err_and(|error| error.says("release not found"))
    {
        answer = Ok(Value::Null);
    }
    waits
        .iter()
        .map(|(item, test)| item.finding(answer.as_ref().map_err(Clone::clone)?, test))
        .collect()
}

impl GithubItem {
    fn fields(&self) -> &'static str {
        match self.topic {
            Topic::PullRequest | Topic::Issue => "state",
            Topic::WorkflowRun => "status,conclusion",
            Topic::Checks | Topic::BranchChecks => "state,statusCheckRollup",
            Topic::Review => "state,author,reviews,latestReviews,reviewDecision,comments",
            Topic::Release => "tagName,publishedAt,url,isDraft",
        }
    }

    fn finding(&self, answer: &Value, test: &ConditionTest) -> Result<Finding, ConditionError> {
        let unknown = || {
            ConditionError::UnknownState(
                shorten_chars(&answer.to_string(), MAX_QUOTED_CHARS).into_owned(),
            )
        };
        let ending = match (self.topic, text(answer, "state")) {
            (Topic::PullRequest | Topic::Issue, "OPEN") => None,
            (Topic::PullRequest, "MERGED") => Some(("merged", "merged".to_owned())),
            (Topic::PullRequest, "CLOSED") => {
                Some(("closed", "closed, and was not merged".to_owned()))
            }
            (Topic::Issue, "CLOSED" | "MERGED") => Some(("closed", "closed".to_owned())),
            (Topic::PullRequest | Topic::Issue, _) => return Err(unknown()),
            (Topic::WorkflowRun, _) => checks::end_of_run(
                answer["status"].as_str().ok_or_else(unknown)?,
                text(answer, "conclusion"),
            ),
            (Topic::Checks | Topic::BranchChecks, _) => checks::end_of_all(answer),
            (Topic::Review, _) if self.end.is_some() => reviews::approval(answer),
            (Topic::Review, _) => reviews::news(answer, test.memo.as_ref()),
            (Topic::Release, _) => new_release(answer, test)?,
        };
        Ok(match (ending, text(answer, "state")) {
            (Some((end, state)), _) if self.end.is_none_or(|wanted| wanted == end) => {
                Finding::MetInState(state)
            }
            (Some((_, state)), _) => Finding::Never(state),
            // Checks go on after a merge, but nobody reviews then.
            (None, state @ ("MERGED" | "CLOSED")) if self.topic == Topic::Review => {
                Finding::Never(state.to_lowercase())
            }
            (None, _) => Finding::NotYet,
        })
    }
}

/// The end that an item has come to, and its state in words.
type Ending = Option<(&'static str, String)>;

fn new_release(release: &Value, test: &ConditionTest) -> Result<Ending, ConditionError> {
    // GitHub's times sort as text.
    let published = if release["isDraft"] == true {
        ""
    } else {
        text(release, "publishedAt")
    };
    let earlier = test
        .memo
        .as_ref()
        .map(|memo| memo.compare(published))
        .transpose()?;
    Ok(earlier
        .filter(|earlier| earlier.as_str() < published)
        .map(|_| {
            (
                "published",
                format!(
                    "at release {}, {}",
                    data(text(release, "tagName")),
                    data(text(release, "url"))
                ),
            )
        }))
}

/// Returns the JSON that gh prints. gh exits 1 for any failure, so only its output can say "not yet".
fn ask(
    command: &[&str],
    fields: &str,
    name: &Name,
    test: &ConditionTest,
) -> Result<Value, ConditionError> {
    let repository = name
        .repository
        .iter()
        .flat_map(|repository| ["--repo", repository]);
    let argv: Vec<String> = ["gh"]
        .iter()
        .chain(command)
        .copied()
        .chain(["--json", fields])
        .chain(repository)
        .map(str::to_owned)
        .collect();
    // gh colours its JSON if the user's environment forces colour.
    let output = anstream::adapter::strip_str(&run(&argv, &[0], test)?.stdout).to_string();
    serde_json::from_str(&output).map_err(|_| {
        ConditionError::UnknownState(shorten_chars(&output, MAX_QUOTED_CHARS).into_owned())
    })
}

fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_default()
}

/// Iterates over a list that gh may have printed as null.
fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Quotes text that somebody on GitHub has written.
fn data(text: &str) -> String {
    serde_json::json!(shorten_chars(&one_line(text), MAX_QUOTED_CHARS)).to_string()
}
