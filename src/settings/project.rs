//! The name of the project that a folder belongs to.

use std::fs;
use std::path::{Path, PathBuf};

/// The name of the git repository around `folder`, else of `folder` itself. It reads `.git` and does
/// not run git, because a hook asks before every prompt.
pub fn name_at(folder: &Path) -> String {
    let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    let checkout = folder.ancestors().find(|parent| parent.join(".git").exists());
    let named_after =
        checkout.map(|checkout| main_repository(checkout).unwrap_or_else(|| checkout.to_owned()));
    let named_after = named_after.as_deref().unwrap_or(&folder);
    named_after.file_name().unwrap_or(named_after.as_os_str()).to_string_lossy().into_owned()
}

/// For a linked worktree, the repository that it was added to.
fn main_repository(checkout: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(checkout.join(".git")).ok()?;
    let own = checkout.join(pointer.strip_prefix("gitdir:")?.trim());
    let common = fs::canonicalize(own.join(fs::read_to_string(own.join("commondir")).ok()?.trim())).ok()?;
    let name = common.file_name()?.to_str()?;
    // `api/.git` or `api/.bare`, else a bare `api.git`.
    Some(if name.starts_with('.') {
        common.parent()?.to_owned()
    } else {
        name.trim_end_matches(".git").into()
    })
}
