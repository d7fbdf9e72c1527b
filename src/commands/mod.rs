//! One typed request and one function for each thing that a user does. Every front end calls these,
//! and gets a [`Reply`].

mod agenda;
mod answer;
mod changes;
mod channel_choice;
mod check;
mod check_notices;
mod complete;
mod context;
mod create;
mod delete;
mod edit;
mod feature;
mod filter;
mod history;
mod list;
mod look_ahead;
mod mark_sent;
mod merge_copy;
pub mod naming;
pub mod other_stores;
mod overview;
mod patch;
mod pause;
mod recap;
mod restore;
mod schedule;
mod skip_day;
mod snooze;
mod status;
pub mod successors;
mod tally;
mod targets;
#[cfg(test)]
mod tests;
mod travel;
mod undo;
mod wait;

pub use agenda::{Agenda, DEFAULT_AGENDA_DAYS, Days, agenda};
pub use answer::Answerable;
pub use changes::{
    ChangeError, Changes, NagChanges, NamedZone, PatternChange, RecurChanges, check_length,
};
pub use channel_choice::{ChannelChoiceError, choose_channel, choose_notify, default_notify};
pub use check::{Check, Checked, ClaimRequest, check, dry_check, poll, set_upcoming};
pub use check_notices::{
    claimed_notice, missed_notice, missed_series, unanswered_notice, unsent_notice, upcoming,
};
pub use complete::{Complete, Completed, complete, complete_found};
pub use context::{Context, ContextFactory};
pub use create::{Create, Created, Previewed, create, create_all, preview};
pub use delete::{Delete, Deleted, delete};
pub use edit::{DueChange, Edit, Edited, edit};
pub use feature::{CheckReport, Feature, Features, Proposal, RunOptions, config_tables};
pub use filter::Filter;
pub use history::history;
pub use list::{List, Listed, list, list_pending, show};
pub use look_ahead::Section;
pub use mark_sent::{mark_sent, record_escalation, record_heads_ups, record_sends, stop_nagging};
pub use merge_copy::merge_copy;
pub use overview::{OverviewRequest, overview};
pub use patch::Patch;
pub use pause::{PauseRequest, pause, paused_with_no_end_notice, resume};
pub use recap::{DEFAULT_RECAP, RecapRequest, recap};
pub use restore::{deleted_ticklers, list_deleted, restore};
pub use schedule::Scheduler;
pub use skip_day::{move_occurrence, skip_day, skip_occurrences};
pub use snooze::{Delay, Snooze, SnoozeOptions, Snoozed, preview_snooze, snooze, snooze_found};
pub use status::{STATUS_UNKNOWN, status};
pub use tally::Tally;
pub use targets::{Selection, Targets};
pub use travel::set_travel_zone;
pub use undo::{NOTHING_UNDONE, Undo, UndoError, Undone, join_changes, redo, undo};
pub use wait::WaitError;
