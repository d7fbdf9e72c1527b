//! The front end for a person's phone: what a press of a button or a typed message does, and what
//! is said back. `deliver` reads the answers, and is given [`apply`] to carry them out.

use crate::commands::{Context, Feature};
use crate::model::{Tickler, TicklerId};
use crate::util::notice::Notice;

mod answers;
mod reminder_answer;
mod replies;
mod responses;
pub mod talk;

pub use answers::apply;

/// Registers the chat's side file with the core.
pub struct Chat;

impl Feature for Chat {
    fn open_questions(&self, context: &Context) -> Vec<String> {
        talk::Memory::load(&context.store).unanswered(context.clock.now)
    }

    fn forget(
        &self,
        context: &Context,
        _deleted: &[Tickler],
        _ids: &[TicklerId],
    ) -> Option<Notice> {
        talk::Memory::file(&context.store).remove();
        None
    }
}
