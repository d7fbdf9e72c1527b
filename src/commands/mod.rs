//! One typed request and one function for each thing that a user does. Every front end calls these,
//! and gets a [`Reply`].

mod agenda;
mod changes;
mod channel_choice;
mod check;
mod claim;
mod complete;
mod context;
mod create;
mod delete;
mod edit;
mod export;
mod filter;
mod history;
mod import;
mod list;
mod merge_copy;
mod paging;
mod patch;
mod repeating;
mod reply;
mod scheduling;
pub mod series;
mod snooze;
mod targets;
#[cfg(test)]
mod tests;
mod undo;

pub use agenda::{Agenda, DEFAULT_AGENDA_DAYS, agenda};
pub use changes::{Changes, NagChanges, NamedZone, PatternChange, RecurChanges, parse_condition};
pub use channel_choice::choose_channel;
pub use check::{Check, check, dry_check, poll, unsent_notice};
pub use claim::{claim, record_escalation, record_sends};
pub use complete::{Complete, complete, complete_found};
pub use context::{Context, ContextFactory};
pub use create::{Create, create, create_all, preview};
pub use delete::delete;
pub use edit::{Edit, edit};
pub use export::export;
pub use filter::Filter;
pub use history::history;
pub use import::{Import, import};
pub use list::{List, list, show};
pub use paging::{NOTES_SHOWN, Page, Pager, Window, with_last_notes};
pub use patch::Patch;
pub use reply::{Finding, HistoryEntry, Reply, ReplyKind, Tally, TicklerCounts, Verdict};
pub use snooze::{Delay, Selection, Snooze, SnoozeOptions, snooze, snooze_found};
pub use targets::Targets;
pub use undo::undo;
