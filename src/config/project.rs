//! The project that a directory belongs to.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::Project;

/// Returns the project of the git repository around `dir`, or else of `dir` itself. It
/// reads `.git` and does not run git, because a hook asks before every prompt.
pub fn at(dir: &Path) -> Project {
    let dir = fs::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
    let (root, remote) = match Repository::around(&dir) {
        Some(repository) => (repository.main_checkout(), repository.remote()),
        None => (dir, None),
    };
    Project {
        name: root
            .file_name()
            .unwrap_or(root.as_os_str())
            .to_string_lossy()
            .into_owned(),
        remote,
    }
}

/// Returns what stands for `dir` in the main checkout, if it is in a linked worktree. Work
/// goes on there when the worktree is removed.
pub fn in_main_checkout(dir: &Path) -> Option<PathBuf> {
    let repository =
        Repository::around(dir).filter(|repository| repository.common_dir.is_some())?;
    let main = repository.main_checkout();
    let same_place = main.join(dir.strip_prefix(&repository.checkout).ok()?);
    Some(if same_place.is_dir() {
        same_place.components().collect()
    } else {
        main
    })
}

/// Says in a tickler's log that its work has moved to the main checkout.
pub fn note_of_move(main: &Path) -> String {
    format!("Its worktree is gone, so it goes on in {}.", main.display())
}

/// A git repository, as one of its checkouts sees it.
pub struct Repository {
    pub checkout: PathBuf,
    /// The directory of what only this checkout has, such as its `HEAD`.
    git_dir: PathBuf,
    /// The directory that all checkouts share, if this one is a linked worktree.
    common_dir: Option<PathBuf>,
}

impl Repository {
    pub fn around(dir: &Path) -> Option<Self> {
        let checkout = dir
            .ancestors()
            .find(|parent| parent.join(".git").exists())?;
        let dot_git = checkout.join(".git");
        let pointer = fs::read_to_string(&dot_git).unwrap_or_default();
        let linked_dir = pointer
            .strip_prefix("gitdir:")
            .map(|path| checkout.join(path.trim()));
        let common_dir = linked_dir.as_ref().and_then(|dir| {
            fs::canonicalize(dir.join(fs::read_to_string(dir.join("commondir")).ok()?.trim())).ok()
        });
        Some(Self {
            checkout: checkout.to_owned(),
            git_dir: linked_dir.unwrap_or(dot_git),
            common_dir,
        })
    }

    /// Returns the checkout that this one was added to, or this one if it is not a linked worktree.
    pub fn main_checkout(&self) -> PathBuf {
        let main = || {
            let common_dir = self.common_dir.as_ref()?;
            let name = common_dir.file_name()?.to_str()?;
            // The project `api` may keep its repository in `api/.git`, in `api/.bare` or in
            // `api.git`.
            if name.starts_with('.') {
                common_dir.parent().map(Path::to_owned)
            } else {
                Some(common_dir.with_file_name(name.trim_end_matches(".git")))
            }
        };
        main().unwrap_or_else(|| self.checkout.clone())
    }

    /// Returns the branch that is checked out, if one is.
    pub fn branch(&self) -> Option<String> {
        Some(
            fs::read_to_string(self.git_dir.join("HEAD"))
                .ok()?
                .trim()
                .strip_prefix("ref: refs/heads/")?
                .to_owned(),
        )
    }

    fn remote(&self) -> Option<String> {
        remote_in(
            &fs::read_to_string(
                self.common_dir
                    .as_ref()
                    .unwrap_or(&self.git_dir)
                    .join("config"),
            )
            .ok()?,
        )
    }
}

/// Returns the host and the path of `origin` in a git config, or else of its first remote.
fn remote_in(config: &str) -> Option<String> {
    let mut section = "";
    let mut urls = Vec::new();
    for line in config.lines().map(str::trim) {
        if line.starts_with('[') {
            section = line;
        } else if let Some((key, url)) = line.split_once('=')
            && section.starts_with("[remote ")
            && key.trim().eq_ignore_ascii_case("url")
        {
            urls.push((
                !section.contains("\"origin\""),
                url.trim().trim_matches('"'),
            ));
        }
    }
    let (_, url) = urls.into_iter().min_by_key(|&(is_other, _)| is_other)?;
    // One remote has many spellings, and some hold a password.
    let (is_url, address) = url
        .split_once("://")
        .map_or((false, url), |(_, address)| (true, address));
    let address = address.rsplit('@').next()?;
    let (host, path) = address
        .split_once(if is_url { '/' } else { ':' })
        .unwrap_or(("", address));
    Some(
        format!(
            "{}/{}",
            host.split(':').next()?,
            path.trim_matches('/').trim_end_matches(".git")
        )
        .to_lowercase(),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::remote_in;
    use crate::testing::seeded;

    #[test]
    fn every_spelling_of_a_remote_is_one() {
        for url in [
            "https://me:secret@example.org/Oss/api",
            "git@example.org:oss/api.git",
            "ssh://git@example.org:2222/oss/api.git/",
        ] {
            let config =
                format!("[remote \"fork\"]\n\turl = x\n[remote \"origin\"]\n\turl = {url}\n");
            assert_eq!(remote_in(&config).as_deref(), Some("example.org/oss/api"));
        }
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn no_remote_holds_a_user(url in "\\PC{0,40}") {
            let remote = remote_in(&format!("[remote \"origin\"]\nurl = {url}"));
            prop_assert!(remote.is_some_and(|remote| !remote.contains('@')));
        }
    }
}
