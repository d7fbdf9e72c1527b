//! How another program is to start this one.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::platform;
use crate::settings::{Settings, environment};
use crate::store::disk;
use crate::support::error::{Blame, Error, Result};
use crate::support::files;

/// Folders that npx, uvx, pipx, pnpm and bun may clear.
const CACHES: [&str; 7] = ["_npx", "archive-v0", "environments-v2", ".cache", "Caches", "dlx", "npm-cache"];

pub struct Program {
    pub path: String,
    /// What it needs to find the store and the config that this run uses.
    pub variables: Vec<(&'static str, String)>,
    /// The binary in a cache, of which `path` is to be a copy.
    original: Option<PathBuf>,
}

pub fn text_of(path: &Path) -> Result<String> {
    let path = std::path::absolute(path).map_err(Error::io("find", path))?;
    let text = path.to_str().filter(|text| !text.contains(char::is_control)).map(str::to_owned);
    text.ok_or_else(|| Error::file(&path, "a settings file cannot hold this path; use a plainer one"))
}

pub fn in_home(path: &str) -> Result<PathBuf> {
    environment::expand_home(&Path::new("~").join(path)).blame("HOME")
}

/// A package manager's link on `PATH` outlives the version that it points to.
fn link_on_path(real: &Path) -> Option<PathBuf> {
    let (name, folders) = (real.file_name()?, environment::text_in("PATH")?);
    env::split_paths(&folders)
        .map(|folder| folder.join(name))
        .find(|link| link.is_absolute() && platform::real_path(link).is_ok_and(|target| target == real))
}

impl Program {
    pub fn this(settings: &Settings) -> Result<Self> {
        let real = env::current_exe().and_then(|path| platform::real_path(&path));
        let real = real.map_err(Error::io("find", Path::new("this program")))?;
        let is_cached = real.iter().any(|part| CACHES.iter().any(|cache| part == *cache));
        let path = if is_cached {
            in_home(".tickler")?.join("bin").join(format!("tickler{}", env::consts::EXE_SUFFIX))
        } else {
            link_on_path(&real).unwrap_or_else(|| real.clone())
        };
        let mut variables = Vec::new();
        for (name, path) in [("TICKLER_PATH", &settings.store), ("TICKLER_CONFIG", &settings.config.path)] {
            if environment::text_in(name).is_some() {
                variables.push((name, text_of(path)?));
            }
        }
        Ok(Self { path: text_of(&path)?, variables, original: is_cached.then_some(real) })
    }

    /// Makes sure that `path` holds this program.
    pub fn install(&self) -> Result<()> {
        let Some(original) = &self.original else { return Ok(()) };
        let (path, draft) = (Path::new(&self.path), files::beside(Path::new(&self.path), ".new"));
        disk::create_folder_for(path)?;
        fs::copy(original, &draft)
            .and_then(|_| platform::replace(&draft, path))
            .map_err(Error::io("write", path))
    }
}
