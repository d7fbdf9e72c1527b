//! One function for each operation, shared by every front end. Requests arrive as they were typed, and
//! each is answered with a [`Reply`].

mod add;
mod agenda;
mod arrivals;
mod check;
mod claim;
mod complete;
mod conditions;
mod context;
#[cfg(test)]
mod copies_tests;
mod create;
mod delete;
pub mod deliver;
mod doctor;
mod edit;
mod export;
mod filter;
mod history;
mod import;
mod labels;
mod list;
mod merge;
#[cfg(test)]
mod model_tests;
mod page;
mod reply;
pub mod request;
mod schedule;
#[cfg(test)]
mod scratch;
pub mod sessions;
mod snooze;
pub mod sync;
mod targets;
mod undo;
mod wake;

pub use add::add;
pub use agenda::agenda;
pub use arrivals::{Heard, arrivals, briefing};
pub use check::{check, dry_check, poll};
pub use claim::claim;
pub use complete::complete;
pub use conditions::Tester;
pub use context::{Context, World};
pub use create::create;
pub use delete::delete;
pub use doctor::doctor;
pub use edit::edit;
pub use export::export;
pub use history::{Effect, Event, history};
pub use import::import;
pub use list::list;
pub use page::{NOTES_SHOWN, Page};
pub use reply::{Outcome, Reply, Verdict};
pub use snooze::snooze;
pub use undo::undo;
pub use wake::Waker;
