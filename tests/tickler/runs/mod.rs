//! Starting agents' programs.

mod asking;
pub mod basics;
mod confinement;
mod worktrees;
