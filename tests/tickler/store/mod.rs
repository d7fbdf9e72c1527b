//! The store and its side files.

mod archive;
pub mod crashes;
mod file;
mod limits;
mod races;
pub mod released_files;
mod summary;
mod upgrade;
mod version_2;
