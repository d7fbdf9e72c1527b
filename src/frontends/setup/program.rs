//! How another program is to start this one.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::error::SetupError;
use crate::config::Settings;
use crate::config::environment::in_home;
use crate::store::disk;
use crate::util::env::text_variable;
use crate::util::error::Result;
use crate::util::files::{FileError, FileOperation, with_suffix};
use crate::util::platform;

/// The directories that npx, uvx, pipx, pnpm and bun may clear.
const CACHES: [&str; 7] = [
    "_npx",
    "archive-v0",
    "environments-v2",
    ".cache",
    "Caches",
    "dlx",
    "npm-cache",
];

/// This program, as a settings file names it.
pub struct Program {
    pub path: String,
    /// The variables that lead it to the store and the config of this run.
    pub variables: Vec<(&'static str, String)>,
    /// The binary in a cache or in a plugin that an update replaces, of which `path` is to be a
    /// copy.
    cached: Option<PathBuf>,
}

impl Program {
    /// Finds a path to the running program that will last.
    pub fn current(settings: &Settings) -> Result<Self> {
        let real = env::current_exe()
            .and_then(|path| platform::real_path(&path))
            .map_err(FileError::io(
                FileOperation::Find,
                Path::new("this program"),
            ))?;
        let is_in_plugin = real.ancestors().any(|dir| dir.ends_with("plugins/cache"));
        let is_cached = is_in_plugin
            || real
                .iter()
                .any(|part| CACHES.iter().any(|cache| part == *cache));
        let path = if is_cached {
            in_home(&format!(".tickler/bin/tickler{}", env::consts::EXE_SUFFIX))?
        } else {
            link_on_path(&real).unwrap_or_else(|| real.clone())
        };
        let mut variables = Vec::new();
        for (name, path) in [
            ("TICKLER_PATH", &settings.store),
            ("TICKLER_CONFIG", &settings.config.path),
        ] {
            if text_variable(name).is_some() {
                variables.push((name, path_text(path)?));
            }
        }
        Ok(Self {
            path: path_text(&path)?,
            variables,
            cached: is_cached.then_some(real),
        })
    }

    /// Makes sure that the program is at its path.
    pub fn install(&self) -> Result<()> {
        let Some(cached) = &self.cached else {
            return Ok(());
        };
        let path = Path::new(&self.path);
        let temp_file = with_suffix(path, ".new");
        disk::create_dir_for(path)?;
        fs::copy(cached, &temp_file)
            .and_then(|_| platform::replace(&temp_file, path))
            .map_err(FileError::io(FileOperation::Write, path))?;
        Ok(())
    }
}

/// Whether `path` has one of the names that this program is installed under, or the name that the
/// user has given this copy.
pub fn is_our_program(path: &str) -> bool {
    let has_own_name =
        env::current_exe().is_ok_and(|own| own.file_name() == Path::new(path).file_name());
    let path = path.trim_end_matches(".exe");
    has_own_name || path.ends_with("tickler") || path.ends_with("tickler-mcp")
}

/// Returns `path` as the absolute path that goes into a settings file.
pub fn path_text(path: &Path) -> Result<String> {
    let path = std::path::absolute(path).map_err(FileError::io(FileOperation::Find, path))?;
    match path.to_str() {
        Some(text) if !text.contains(char::is_control) => Ok(text.to_owned()),
        _ => Err(SetupError::OddPath(path).into()),
    }
}

/// Returns a link on `PATH` to this program. A package manager's link outlives the version that it
/// points to.
fn link_on_path(real: &Path) -> Option<PathBuf> {
    let name = real.file_name()?;
    let dirs = text_variable("PATH")?;
    env::split_paths(&dirs)
        .map(|dir| dir.join(name))
        .find(|link| {
            link.is_absolute() && platform::real_path(link).is_ok_and(|target| target == real)
        })
}
