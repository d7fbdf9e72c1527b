//! The project that a tickler belongs to.

use crate::util::text::same_name;

/// A project. Two repositories of one name are told apart by their remotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub name: String,
    /// The host and the path of the repository's remote, if the project was taken from a directory
    /// that has one.
    pub remote: Option<String>,
}

impl Project {
    /// Whether the two are the same project. If either lacks a remote, only the names are compared.
    pub fn matches(&self, other: &Self) -> bool {
        same_name(&self.name, &other.name)
            && self
                .remote
                .as_ref()
                .zip(other.remote.as_ref())
                .is_none_or(|(ours, theirs)| ours == theirs)
    }
}

impl From<String> for Project {
    fn from(name: String) -> Self {
        Self { name, remote: None }
    }
}
