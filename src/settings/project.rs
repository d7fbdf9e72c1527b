//! The name of the project that a folder belongs to.

use std::fs;
use std::path::{Path, PathBuf};

/// Returns the name of the git repository around `folder`, or else of `folder` itself. It reads
/// `.git` and does not run git, because a hook asks before every prompt.
pub fn name_at(folder: &Path) -> String {
    let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    let root = match folder
        .ancestors()
        .find(|parent| parent.join(".git").exists())
    {
        Some(checkout) => main_repository(checkout).unwrap_or_else(|| checkout.to_owned()),
        None => folder.clone(),
    };
    let name = root.file_name().unwrap_or(root.as_os_str());
    name.to_string_lossy().into_owned()
}

/// Returns the repository that `checkout` was added to, if it is a linked worktree.
fn main_repository(checkout: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(checkout.join(".git")).ok()?;
    let git_dir = checkout.join(pointer.strip_prefix("gitdir:")?.trim());
    let common_pointer = fs::read_to_string(git_dir.join("commondir")).ok()?;
    let common_dir = fs::canonicalize(git_dir.join(common_pointer.trim())).ok()?;
    let name = common_dir.file_name()?.to_str()?;
    // The project `api` may keep its repository in `api/.git`, in `api/.bare` or in `api.git`.
    if name.starts_with('.') {
        common_dir.parent().map(Path::to_owned)
    } else {
        Some(name.trim_end_matches(".git").into())
    }
}
