//! A list of tasks on a CalDAV server.

mod discovery;
mod error;
mod list;
mod login;
mod multistatus;
mod server;

pub use discovery::find_list;
pub use error::CaldavError;
pub use list::CaldavList;
