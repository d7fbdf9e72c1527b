//! What in the config keeps a message from going out, or an answer from coming in.

use jiff::SignedDuration;

use super::channels::Inbox;
use super::outbox;
use super::routes::Routes;
use crate::commands::Context;
use crate::features::desktop;
use crate::features::runs::RunChannels;
use crate::model::{Action, Channel, Label, Source, Tickler};
use crate::util::text::shell_word;
use crate::util::warning::Warning;

/// Returns the warnings that there are although every channel's table is valid.
pub fn config_warnings(context: &Context, routes: &Routes, ticklers: &[Tickler]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let Some(escalation) = &context.config.delivery.escalation
        && (!routes.knows(&escalation.channel) || escalation.channel.is_run())
    {
        let channel = &escalation.channel;
        warnings.push(Warning::new(if channel.is_default_alias() {
            format!(
                "Nothing is escalated, since {channel} stands for no single channel. Name one as \
                 default under [delivery]."
            )
        } else {
            format!("Nothing is escalated, since {channel} is not a configured channel.")
        }));
    }
    for (channel, config) in context.config.run_channels() {
        if let Some(report) = config.report.as_ref().filter(|report| !report.is_agent())
            && context.config.report_channel(channel).is_none()
        {
            warnings.push(Warning::new(format!(
                "The reports of {channel} wait for a check, since this machine does not send to \
             {report}."
            )));
        }
    }
    for (channel, route) in routes.usable() {
        if route.service.inbox().is_some_and(Inbox::accepts_nobody) {
            warnings.push(Warning::new(format!(
            "{channel} hears nobody: a group's answers are heard only from the users in allow = \
             [ID]."
        )));
        }
    }
    for tickler in ticklers {
        if let Some(Action { channel, .. }) =
            tickler.due_action(context.config.delivery.sender(), &context.clock)
            && let Some(Ok(route)) = routes.get(channel)
            && outbox::is_untrusted(tickler, route.service.takes_foreign_text())
        {
            warnings.push(Warning::untrusted_text(
                tickler.provenance.source == Some(Source::Import),
                tickler.label(),
                channel.clone(),
            ));
        }
    }
    warnings
}

/// Says what `deliver` is not going to send, because the config has no channel for it.
pub fn unserved(context: &Context, routes: &Routes, ticklers: &[Tickler]) -> Option<Warning> {
    let config = context.config.path.clone();
    let count = ticklers
        .iter()
        .filter(|tickler| {
            !routes.knows(tickler.channel())
                && tickler.is_unsent_for(SignedDuration::ZERO, &context.clock)
        })
        .count();
    if count > 0 {
        return Some(Warning::new(format!(
            "{count} due tickler(s) are left to their own poller: their channel is not in {}.",
            config.display()
        )));
    }
    (routes.is_empty() && !desktop::may_ring(&context.config))
        .then(|| Warning::new(format!("No channel is configured in {}.", config.display())))
}

impl Warning {
    fn untrusted_text(is_imported: bool, tickler: Label, channel: Channel) -> Self {
        let source = if is_imported { "an import" } else { "sync" };
        let command = format!(
            "tickler edit --notify {} {}",
            shell_word(channel.name()),
            tickler.id.as_argument()
        );
        Self::new(format!(
            "{} is unsent: its text came by {source}, and {channel} runs a program. Set shared = \
             true for the channel, or vouch for it with `{command}`.",
            tickler
        ))
    }
}
