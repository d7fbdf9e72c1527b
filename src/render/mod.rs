//! Replies, notices, faults and errors, put into words. No rule lives here. A front end keeps only
//! its own labels and help.

pub mod conversation;
mod doctor;
pub mod entry;
mod errors;
mod faults;
mod history;
pub mod json;
pub mod message;
mod notices;
pub mod page;
pub mod phone;
mod recap;
pub mod relative;
pub mod repeat;
pub mod review;
pub mod runs;
pub mod setup;
pub mod table;
pub mod terminal;
pub mod text;
pub mod tickler;
mod view;
mod worded;

pub use errors::{Audience, condition_error, error, send_error, skip_reason};
pub use faults::{fault, inbox_unreadable};
pub use view::View;
pub use worded::Worded;
