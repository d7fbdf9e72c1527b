//! The front end for a person's phone: what a press of a button or a typed message does, and what
//! is said back. `deliver` reads the answers, and is given [`apply`] to carry them out.

use crate::commands::{Context, Feature};
use crate::model::{Tickler, TicklerId};
use crate::util::notice::Notice;

mod answers;
mod replies;
mod responses;
pub mod talk;
mod typed;

pub use answers::apply;

/// Registers the chat's side file with the core.
pub struct Chat;

impl Feature for Chat {
    fn forget(
        &self,
        context: &Context,
        _deleted: &[Tickler],
        _ids: &[TicklerId],
    ) -> Option<Notice> {
        talk::Memory::clear(&context.store);
        None
    }
}
