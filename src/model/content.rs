//! What a tickler says.

use super::{Priority, Project};
use crate::util::json::UnknownFields;

/// The text of a tickler, and the labels by which it is found and sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub title: String,
    pub body: String,
    pub tags: Vec<String>,
    pub project: Option<Project>,
    pub key: Option<Box<Key>>,
    pub priority: Priority,
    pub unknown: UnknownFields,
}

/// A name by which a repeated `create` finds the tickler and updates it.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: String,
    /// The due as it was typed. It shows that `--due 3d`, repeated tomorrow, asks for nothing new.
    pub due_as_typed: Option<String>,
}

impl Content {
    pub fn key_name(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.name.as_str())
    }
}
