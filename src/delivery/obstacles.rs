//! What in the config keeps a message from going out, or an answer from coming in.

use super::channels::Inbox;
use super::outbox;
use super::routes::Routes;
use crate::commands::Context;
use crate::fault::Fault;
use crate::model::{Source, Tickler};

/// Returns the obstacles that there are although every channel's table is sound.
pub fn obstacles(context: &Context, routes: &Routes, ticklers: &[Tickler]) -> Vec<Fault> {
    let mut faults = Vec::new();
    if let Some(escalation) = &context.config.delivery.escalation
        && (!routes.knows(&escalation.channel) || escalation.channel.is_run())
    {
        faults.push(Fault::EscalationChannelUnknown(escalation.channel.clone()));
    }
    for (channel, config) in context.config.run_channels() {
        if let Some(report) = config.report.as_ref().filter(|report| report.is_push())
            && context.config.report_channel(channel).is_none()
        {
            faults.push(Fault::ReportChannelUnknown {
                channel: channel.clone(),
                report: report.clone(),
            });
        }
    }
    for (channel, route) in routes.usable() {
        if route.service.inbox().is_some_and(Inbox::accepts_nobody) {
            faults.push(Fault::GroupHearsNobody(channel.clone()));
        }
    }
    for tickler in ticklers {
        if let Some(channel) =
            outbox::channel_due(tickler, &context.config.delivery, &context.clock)
            && let Some(Ok(route)) = routes.get(channel)
            && outbox::is_untrusted(tickler, route.service.takes_foreign_text())
        {
            faults.push(Fault::UntrustedText {
                is_imported: tickler.bookkeeping.source == Some(Source::Import),
                tickler: tickler.label(),
                channel: channel.clone(),
            });
        }
    }
    faults
}

/// Says what `deliver` is not going to send, because the config has no channel for it.
pub fn unserved(context: &Context, routes: &Routes, ticklers: &[Tickler]) -> Option<Fault> {
    let config = context.config.path.clone();
    let count = ticklers
        .iter()
        .filter(|tickler| {
            tickler.channel.is_push()
                && !routes.knows(&tickler.channel)
                && tickler.is_ready(&context.clock)
        })
        .count();
    if count > 0 {
        return Some(Fault::LeftToPoller { count, config });
    }
    routes.is_empty().then_some(Fault::NoChannels { config })
}
