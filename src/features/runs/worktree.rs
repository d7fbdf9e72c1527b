//! The git worktree in which a run works, and the branch that it leaves.
//!
//! A worktree is in its run's record before it exists, and closing it can be repeated from any point. So
//! the next pass finishes what a crash has interrupted.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Run, RunError};
use crate::store::Store;
use crate::util::digest::hash;
use crate::util::files::if_present;
use crate::util::process::Invocation;
use crate::util::text::shorten_chars;

const GIT_TIMEOUT: Duration = Duration::from_mins(10);
const MAX_SLUG_WORDS: usize = 5;
const MAX_DIFFSTAT_CHARS: usize = 2000;
/// The run may have written a hook, and nobody is there to sign a commit.
const GIT: [&str; 9] = [
    "git",
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "commit.gpgSign=false",
    "-c",
    "color.ui=false",
];

/// A run's own copy of a repository.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Worktree {
    pub top: PathBuf,
    /// The directory in it that stands for the one in which the tickler was made.
    pub dir: PathBuf,
    /// The repository's own `.git`.
    pub git_dir: PathBuf,
    branch: String,
    /// The commit that the branch started from.
    base: String,
}

/// The work that a run has left.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Branch {
    pub name: String,
    pub diffstat: String,
}

impl Worktree {
    /// Names a worktree from the `HEAD` of the checkout around `dir`, and creates nothing.
    pub fn plan(run: &Run, dir: &Path, store: &Store) -> Result<Self, RunError> {
        let found = git(
            dir,
            &[
                "rev-parse",
                "--path-format=absolute",
                "--git-common-dir",
                "HEAD",
                "--show-prefix",
            ],
        )?;
        let mut lines = found.lines();
        let mut next = || lines.next().unwrap_or_default();
        let (git_dir, base, prefix) = (next().into(), next().to_owned(), next());
        let name = &hash(&format!("{} {}", run.key, store.path().display()))[..8];
        let words = run
            .title
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(MAX_SLUG_WORDS);
        let slug: String = words
            .map(|word| format!("{:.20}-", word.to_lowercase()))
            .collect();
        let top = store
            .side_file(&format!(".runs/worktrees/tickler-{name}"))
            .path()
            .to_owned();
        Ok(Self {
            dir: top.join(prefix).components().collect(),
            top,
            git_dir,
            branch: format!("tickler/{slug}{name}"),
            base,
        })
    }

    /// Creates the worktree, unless an earlier part of the run has.
    pub fn open(&self) -> Result<(), RunError> {
        if !self.top.exists() {
            git(
                &self.git_dir,
                &[
                    "worktree",
                    "add",
                    "--quiet",
                    "-b",
                    &self.branch,
                    &self.top.to_string_lossy(),
                    &self.base,
                ],
            )?;
        }
        fs::create_dir_all(&self.dir).map_err(failed)
    }

    /// Commits what is left, and removes the worktree. Returns the branch if that has changes.
    fn close(&self, title: &str) -> Result<Option<Branch>, RunError> {
        self.commit(title)?;
        // Its entry in the repository goes first, so that a half-removed tree is never committed.
        if_present(fs::remove_file(self.entry().join("gitdir"))).map_err(failed)?;
        for dir in [self.entry(), self.top.clone()] {
            if_present(fs::remove_dir_all(dir)).map_err(failed)?;
        }
        if git(&self.git_dir, &["branch", "--list", &self.branch])?.is_empty() {
            return Ok(None);
        }
        let diffstat = git(
            &self.git_dir,
            &["diff", "--stat=80,60,20", &self.base, &self.branch, "--"],
        )?;
        if diffstat.is_empty() {
            return git(&self.git_dir, &["branch", "-D", &self.branch]).map(|_| None);
        }
        Ok(Some(Branch {
            name: self.branch.clone(),
            diffstat: shorten_chars(&diffstat, MAX_DIFFSTAT_CHARS).into_owned(),
        }))
    }

    fn commit(&self, title: &str) -> Result<(), RunError> {
        let entry = self.entry();
        // Git keeps a worktree locked until it has filled it.
        let is_unfilled =
            fs::read_to_string(entry.join("locked")).is_ok() && !entry.join("index").exists();
        if !self.top.is_dir() || !entry.join("gitdir").exists() || is_unfilled {
            return Ok(());
        }
        let branch = format!("refs/heads/{}", self.branch);
        for stale in [
            entry.join("index.lock"),
            entry.join("HEAD.lock"),
            self.git_dir.join(format!("{branch}.lock")),
        ] {
            if_present(fs::remove_file(stale)).map_err(failed)?;
        }
        // The run could have pointed the worktree's `.git` elsewhere, or switched to the user's branch.
        let git_dir = format!("--git-dir={}", entry.display());
        let here = |arguments: &[&str]| {
            git(
                &self.top,
                &[&[git_dir.as_str(), "--work-tree=."], arguments].concat(),
            )
        };
        here(&["symbolic-ref", "HEAD", &branch])?;
        here(&["add", "--all"])?;
        if !here(&["diff", "--cached", "--name-only"])?.is_empty() {
            here(&[
                "-c",
                "user.name=tickler",
                "-c",
                "user.email=tickler@localhost",
                "commit",
                "--quiet",
                "--message",
                title,
            ])?;
        }
        Ok(())
    }

    /// Returns the directory in which git keeps the worktree's index and `HEAD`.
    fn entry(&self) -> PathBuf {
        self.git_dir
            .join("worktrees")
            .join(self.top.file_name().unwrap_or_default())
    }
}

impl Run {
    /// Closes the run's worktree, if it has one. Work that cannot be committed stays where it is, and the
    /// run's report says so.
    pub fn close_worktree(&mut self) {
        let Some(worktree) = self.conversation.worktree.take() else {
            return;
        };
        match worktree.close(&self.title) {
            Ok(branch) => (self.branch, self.resume) = (branch, None),
            Err(error) => self.changes.push(format!(
                "files in {}, which could not be committed: {error}",
                worktree.top.display()
            )),
        }
    }
}

fn git(dir: &Path, arguments: &[&str]) -> Result<String, RunError> {
    let argv: Vec<String> = GIT
        .iter()
        .chain(arguments)
        .map(|&word| word.to_owned())
        .collect();
    let output = Invocation {
        dir: Some(dir),
        ..Invocation::new(&argv, GIT_TIMEOUT)
    }
    .run(&[0])
    .map_err(RunError::Program)?;
    Ok(output.stdout.trim_end().to_owned())
}

fn failed(error: std::io::Error) -> RunError {
    RunError::Worktree(error.to_string())
}
