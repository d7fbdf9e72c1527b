//! What a condition's argument names on GitHub.

use std::path::Path;

use crate::config::project::Repository;
use crate::features::conditions::ConditionError;
use crate::model::Condition;

/// The name for whichever branch is checked out.
pub(super) const PRESENT_BRANCH: &str = ".";

/// Something on GitHub that is waited for.
#[derive(Clone, Debug)]
pub struct GithubItem {
    pub(super) topic: Topic,
    pub(super) name: Name,
    /// The one end for which the condition holds, unless any will do.
    pub(super) end: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Topic {
    PullRequest,
    WorkflowRun,
    Checks,
    BranchChecks,
    Review,
    Issue,
    Release,
}

/// An item as `gh` is told about it.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Name {
    /// Its number, its URL or its branch. It is empty for a repository's latest release.
    pub(super) selector: String,
    /// Its repository, unless that is the directory's or is in the URL.
    pub(super) repository: Option<String>,
}

impl GithubItem {
    /// Reads the argument of a condition on GitHub. Returns the condition too, as it is to be stored.
    pub fn parse(condition: &Condition, dir: &Path) -> Result<(Self, Condition), ConditionError> {
        let (kind, argument) = condition.parts();
        let (topic, ends): (_, &[&str]) = match condition {
            Condition::WorkflowRun(_) => (Topic::WorkflowRun, &["passed", "failed"]),
            Condition::Checks(_) => (Topic::Checks, &["passed", "failed"]),
            Condition::Review(_) => (Topic::Review, &["approved"]),
            Condition::Issue(_) => (Topic::Issue, &["closed"]),
            Condition::Release(_) => (Topic::Release, &["published"]),
            _ => (Topic::PullRequest, &["merged", "closed"]),
        };
        let mut argument = if topic == Topic::WorkflowRun {
            argument
        } else {
            argument.trim_start_matches('#')
        }
        .to_owned();
        // The wait is for this branch, even if another is checked out later.
        if topic == Topic::Checks
            && split_end(&argument, ends)?.0 == PRESENT_BRANCH
            && let Some(branch) = Repository::around(dir).and_then(|repository| repository.branch())
        {
            argument = argument.replacen(PRESENT_BRANCH, &branch, 1);
        }
        let (text, end) = split_end(&argument, ends)?;
        let unknown = |what, example| ConditionError::NotOnGithub {
            given: text.to_owned(),
            what,
            example,
        };
        let (topic, name) = match (topic, pull_request(text)) {
            (Topic::WorkflowRun, _) => (
                topic,
                workflow_run(text).ok_or_else(|| ConditionError::NotARun(text.to_owned()))?,
            ),
            (Topic::Issue, _) => (
                topic,
                numbered_or_url(text, "/issues/").ok_or_else(|| unknown("an issue", "issue:34"))?,
            ),
            (Topic::Release, _) => (
                topic,
                repository(text).ok_or_else(|| unknown("a repository", "release:OWNER/REPO"))?,
            ),
            (_, Some(request)) => (topic, request),
            (Topic::Checks, None) => (
                Topic::BranchChecks,
                branch(text).ok_or_else(|| {
                    unknown("a pull request or a branch", "checks:12 or checks:main")
                })?,
            ),
            (_, None) => return Err(ConditionError::NotAPullRequest(text.to_owned())),
        };
        Ok((
            Self { topic, name, end },
            Condition::parse(&format!("{kind}:{argument}")),
        ))
    }

    /// Whether the directory decides which repository is meant.
    pub fn needs_dir(&self) -> bool {
        self.name.repository.is_none() && !self.name.selector.starts_with("https://")
    }

    /// Returns what the waits that can share one request have in common.
    pub fn request(&self) -> (&'static str, &Name) {
        let command = match self.topic {
            Topic::PullRequest | Topic::Checks | Topic::BranchChecks | Topic::Review => "pr",
            Topic::WorkflowRun => "run",
            Topic::Issue => "issue",
            Topic::Release => "release",
        };
        (command, &self.name)
    }
}

fn repository(text: &str) -> Option<Name> {
    let name = text
        .trim_start_matches("https://")
        .trim_start_matches("github.com/")
        .trim_end_matches('/')
        .trim_end_matches("/releases");
    is_repository(name).then(|| Name {
        selector: String::new(),
        repository: Some(name.to_owned()),
    })
}

fn branch(text: &str) -> Option<Name> {
    let is_valid = !text.is_empty()
        && !text.starts_with('-')
        && !text.contains(|c: char| c.is_whitespace() || ":#?".contains(c));
    is_valid.then(|| Name {
        selector: text.to_owned(),
        repository: None,
    })
}

/// Splits `=END` off an argument. In the query of a URL, `=` may mean something else.
fn split_end<'a>(
    argument: &'a str,
    known: &'static [&'static str],
) -> Result<(&'a str, Option<&'static str>), ConditionError> {
    let Some((name, given)) = argument.rsplit_once('=') else {
        return Ok((argument, None));
    };
    match known
        .iter()
        .copied()
        .find(|end| end.eq_ignore_ascii_case(given.trim()))
    {
        Some(end) => Ok((name.trim(), Some(end))),
        None if name.contains('?') => Ok((argument, None)),
        None => Err(ConditionError::UnknownEnd {
            given: given.to_owned(),
            known,
        }),
    }
}

/// Reads `12`, `OWNER/REPO#12` or a URL.
fn pull_request(argument: &str) -> Option<Name> {
    numbered_or_url(argument, "/pull/")
}

fn numbered_or_url(argument: &str, marker: &str) -> Option<Name> {
    if argument.starts_with("https://") && !argument.contains(char::is_whitespace) {
        numbered(
            argument
                .split_once(marker)?
                .1
                .split(['/', '?', '#'])
                .next()?,
        )?;
        return Some(Name {
            selector: argument.to_owned(),
            repository: None,
        });
    }
    numbered(argument)
}

/// Reads `123`, `OWNER/REPO#123` or a URL. `gh run view` takes no URL, so that is taken apart.
fn workflow_run(argument: &str) -> Option<Name> {
    let Some(address) = argument.strip_prefix("https://") else {
        return numbered(argument).filter(|_| !argument.starts_with('#'));
    };
    let (repository, rest) = address.split_once("/actions/runs/")?;
    let number = rest.split(['/', '?', '#']).next()?;
    numbered(&format!(
        "{}#{number}",
        repository.trim_start_matches("github.com/")
    ))
}

fn numbered(argument: &str) -> Option<Name> {
    let (repository, number) = argument.rsplit_once('#').unwrap_or(("", argument));
    let is_repository = is_repository(repository);
    (number.parse::<u64>().is_ok() && (is_repository || repository.is_empty())).then(|| Name {
        selector: number.to_owned(),
        repository: is_repository.then(|| repository.to_owned()),
    })
}

fn is_repository(repository: &str) -> bool {
    let is_name = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
    };
    repository.contains('/') && repository.split('/').all(is_name) && !repository.starts_with('-')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn no_argument_becomes_an_option_of_gh(
            argument in "(https://|-|#|a/b|/actions/runs/|12|.){0,6}",
        ) {
            for item in [pull_request(&argument), workflow_run(&argument), branch(&argument), repository(&argument)]
                .into_iter()
                .flatten()
            {
                prop_assert!(!item.selector.starts_with('-'));
                prop_assert!(!item.repository.unwrap_or_default().starts_with('-'));
            }
        }
    }
}
