//! One typed request and one function for each thing that a user does. Every front end calls these,
//! and gets a [`Reply`].

mod agenda;
mod approval;
mod changes;
mod channel_choice;
mod check;
mod check_notices;
mod claim;
mod complete;
mod conditions;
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
mod pause;
mod recap;
mod repeating;
mod reply;
mod rescheduling;
mod runs;
mod scheduling;
pub mod series;
mod settle;
mod snooze;
mod targets;
#[cfg(test)]
mod tests;
mod undo;

pub use agenda::{Agenda, DEFAULT_AGENDA_DAYS, agenda};
pub use approval::ensure_may_schedule;
pub use changes::{Changes, NagChanges, NamedZone, PatternChange, RecurChanges};
pub use channel_choice::choose_channel;
pub use check::{Check, LeaseRequest, check, dry_check, poll};
pub use check_notices::{missed_notices, unsent_notice, upcoming};
pub use claim::{claim, record_escalation, record_heads_ups, record_sends};
pub use complete::{Complete, complete, complete_found};
pub use conditions::{parse_condition, parse_precondition};
pub use context::{Context, ContextFactory};
pub use create::{Create, create, create_all, preview};
pub use delete::delete;
pub use edit::{DueChange, Edit, edit};
pub use export::export;
pub use filter::Filter;
pub use history::history;
pub use import::{Import, import};
pub use list::{List, list, show};
pub use paging::{NOTES_SHOWN, Page, Pager, Window, with_last_notes};
pub use patch::Patch;
pub use pause::{PauseRequest, pause, resume};
pub use recap::{DEFAULT_RECAP, Recap, RecapRequest, recap};
pub use reply::{
    Finding, HistoryEntry, Reply, ReplyKind, RunChannelState, Tally, TicklerCounts, Verdict,
};
pub use runs::{late_runs, list_runs, waiting_reports};
pub use settle::{FAILURES_THAT_PAUSE, settle};
pub use snooze::{Delay, Snooze, SnoozeOptions, preview_snooze, snooze, snooze_found};
pub use targets::{Selection, Targets};
pub use undo::{Undo, redo, undo};
