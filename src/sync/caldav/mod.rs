//! A list of tasks on a CalDAV server.

mod discovery;
mod list;
mod login;
mod multistatus;
mod server;

pub use discovery::find_list;
pub use list::CaldavList;
