//! Works out, at each launch, what an agent's program may do. The `argv` that `setup run` writes only
//! marks a channel as confined, so the user's and the project's current settings always count.

mod claude;
mod codex;

use std::path::{Path, PathBuf};

pub use codex::PROFILE as CODEX_PROFILE;

use super::{RunError, RunFormat};
use crate::store::SideFile;

/// Where a run works, and within which limits.
pub struct Bounds<'a> {
    /// The directory that the program starts in.
    pub dir: &'a Path,
    /// The top of the user's own checkout, whose settings count.
    pub project: &'a Path,
    /// The top of what the run may read: its worktree, or else the project.
    pub top: &'a Path,
    /// What it may read beside that.
    pub readable: Vec<PathBuf>,
    /// What it must not read, even within those.
    pub secret: Vec<PathBuf>,
    pub may_edit: bool,
    /// What is left of the day's budget, in dollars.
    pub budget: Option<f64>,
}

/// A program with its arguments and variables. Its files are removed when this is dropped.
pub struct Confined {
    pub argv: Vec<String>,
    pub variables: Vec<(String, String)>,
    files: Vec<SideFile>,
}

impl Confined {
    /// Confines `argv`, unless the user has written it. `file` names a private file of this run.
    pub fn new(
        format: RunFormat,
        argv: &[String],
        variables: &[(String, String)],
        bounds: &Bounds,
        file: impl Fn(&str) -> SideFile,
    ) -> Result<Self, RunError> {
        let mut program = Self {
            argv: argv.to_vec(),
            variables: variables.to_vec(),
            files: Vec::new(),
        };
        match format {
            RunFormat::Claude => claude::confine(&mut program, bounds, file),
            RunFormat::Codex => codex::confine(&mut program, bounds),
            RunFormat::Text | RunFormat::Gemini => Ok(()),
        }
        .map_err(|cause| RunError::Confinement(cause.to_string()))?;
        Ok(program)
    }

    /// Returns the place of `option` in the arguments, if its value passes `is_ours`.
    fn position(&self, option: &str, is_ours: impl Fn(&str) -> bool) -> Option<usize> {
        self.argv
            .windows(2)
            .position(|pair| pair[0] == option && is_ours(&pair[1]))
    }
}

impl Drop for Confined {
    fn drop(&mut self) {
        self.files.iter().for_each(SideFile::remove);
    }
}

type Outcome = Result<(), Box<dyn std::error::Error>>;
