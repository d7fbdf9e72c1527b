//! The channel that runs a program, with no shell, and with the tickler as JSON on its stdin.

use super::{ChannelError, ChannelErrorKind, Message, SendError, Service};
use crate::features::delivery::config::CommandConfig;
use crate::render::View;
use crate::store::StoredInstant;
use crate::time::Clock;
use crate::util::process::{Invocation, ProgramError, fill_placeholders};

impl Service for CommandConfig {
    fn send(&self, message: &Message, clock: &Clock) -> Result<Option<String>, ChannelError> {
        let tickler = &message.tickler;
        let origin = tickler.provenance.local_origin();
        let due = StoredInstant::from(tickler.due()).to_string();
        let values = [
            tickler.content.title.as_str(),
            &tickler.content.body,
            &tickler.id,
            tickler.id.short(),
            &due,
            origin.map_or("", |origin| &origin.session),
            origin.map_or("", |origin| &origin.cwd),
        ];
        let values: Vec<(&str, &str)> = Self::PLACEHOLDERS.into_iter().zip(values).collect();
        let input = serde_json::to_string(&View::new(tickler, clock)).unwrap_or_default() + "\n";
        let argv = fill_placeholders(&self.argv, &values);
        let invocation = Invocation {
            stdin: input.as_bytes(),
            ..Invocation::new(&argv, self.timeout)
        };
        invocation.run(&[0]).map(|_| None).map_err(classify)
    }

    /// Whether synced text is allowed. Anyone who can write to the synced list could choose this
    /// program's arguments.
    fn takes_foreign_text(&self) -> bool {
        self.is_shared
    }
}

fn classify(error: ProgramError) -> ChannelError {
    let kind = match error {
        ProgramError::CannotStart { .. } => ChannelErrorKind::Unclear,
        ProgramError::Failed { .. } => ChannelErrorKind::Rejected,
        ProgramError::TimedOut { .. } => ChannelErrorKind::Unconfirmed,
    };
    kind.because(SendError::Program(error))
}
