//! Whether a file exists, by its path or by a glob.

use std::fs;
use std::path::{Component, Path};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glob::{MatchOptions, Pattern};

use super::ConditionError;

const ANY_DIRS: &str = "**";

/// As in a shell, `*` passes over hidden files, which is where programs keep unfinished ones.
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// Whether `path` is a glob, whose test may take long.
pub fn is_glob(path: &Path) -> bool {
    path.to_str()
        .is_some_and(|text| text.contains(['*', '?', '[']))
}

/// Whether there is a file at `path`, or else one that matches it as a glob. The part of it that
/// exists is taken literally, since a directory's name may hold a bracket.
pub fn exists(path: &Path, timeout: Duration) -> Result<bool, ConditionError> {
    let exists = path
        .try_exists()
        .map_err(|error| ConditionError::File(Arc::new(error)));
    if !is_glob(path) || matches!(exists, Ok(true)) {
        return exists;
    }
    let dir = path
        .ancestors()
        .skip(1)
        .find(|dir| dir.is_dir())
        .unwrap_or(path);
    let rest: Vec<Component> = path.components().skip(dir.components().count()).collect();
    Search {
        started: Instant::now(),
        timeout,
    }
    .finds(dir, &rest)
}

struct Search {
    started: Instant,
    timeout: Duration,
}

impl Search {
    fn finds(&self, path: &Path, parts: &[Component]) -> Result<bool, ConditionError> {
        let Some((part, rest)) = parts.split_first() else {
            return Ok(path.exists());
        };
        let text = part.as_os_str().to_string_lossy();
        let is_recursive = text == ANY_DIRS;
        let pattern = Pattern::new(if is_recursive { "*" } else { &text })
            .ok()
            .filter(|_| is_glob(part.as_ref()));
        let Some(pattern) = pattern else {
            return self.finds(&path.join(part), rest);
        };
        if is_recursive && !rest.is_empty() && self.finds(path, rest)? {
            return Ok(true);
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            if self.started.elapsed() > self.timeout {
                return Err(ConditionError::SearchTimedOut(self.timeout));
            }
            if !pattern.matches_with(&entry.file_name().to_string_lossy(), OPTIONS) {
                continue;
            }
            let is_found = if is_recursive && !rest.is_empty() {
                // An entry's own type is not that of a link's target, so `**` follows no link.
                // Links may form a loop.
                entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && self.finds(&entry.path(), parts)?
            } else {
                self.finds(&entry.path(), rest)?
            };
            if is_found {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
