//! What all replies share: their envelope, the words for a tickler, tables, JSON, and the limits on
//! a page. Each command words its own result with these. No rule lives here.

mod awaited;
pub mod chat;
pub mod confirmation;
pub mod entry;
pub mod json;
pub mod page;
pub mod paging;
pub mod relative;
pub mod repeat;
mod reply;
pub mod table;
pub mod terminal;
pub mod text;
pub mod tickler;
mod view;

pub use awaited::AwaitedTitles;
pub use reply::{CommandResult, ExitStatus, Form, Reply};
pub use text::{Medium, Text};
pub use view::View;
