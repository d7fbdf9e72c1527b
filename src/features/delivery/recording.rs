//! Records in the store what has been sent.

use super::driver::Activity;
use super::engine::Sent;
use super::outbox::Subject;
use crate::commands;
use crate::commands::Context;
use crate::features::runs::records;
use crate::model::{Delivery, Notify, Tickler};
use crate::render::Reply;
use crate::util::error::Result;

/// Records sends of one kind and time in one write, and adds them to `activity`. Returns whether
/// the store could be written.
pub fn record(sends: &[Sent], context: &Context, activity: &mut Activity) -> bool {
    let Some(first) = sends.first() else {
        return true;
    };
    let context = context.at(first.by_server_at.unwrap_or(context.clock.now));
    let ticklers: Vec<Tickler> = sends
        .iter()
        .flat_map(|sent| sent.subject.ticklers())
        .cloned()
        .collect();
    let result = match first.subject {
        Subject::Pushed(_) | Subject::Backlog(_) => commands::record_sends(&context, &ticklers),
        Subject::Report(_) | Subject::Digest(_) => close_reported(sends, &context),
        Subject::HeadsUp(_) => commands::record_heads_ups(&context, &ticklers),
        Subject::Escalated(_) => commands::record_escalation(&context, &ticklers),
    };
    let reply = match result {
        Ok(reply) => reply,
        Err(error) => {
            if sends.iter().any(|sent| !sent.was_tried) {
                activity.warnings.push(error.into());
            }
            activity.has_unrecorded_send = true;
            return false;
        }
    };
    for sent in sends.iter().filter(|sent| sent.by_server_at.is_none()) {
        for tickler in sent.subject.ticklers() {
            let stored = reply.ticklers.iter().find(|stored| stored.id == tickler.id);
            let mut shown = stored.unwrap_or(tickler).clone();
            // An escalated tickler is shown with the channel that it was sent on.
            let nag = shown.delivery.nag().cloned();
            shown.delivery = Delivery::new(
                Notify {
                    channel: sent.channel.clone(),
                    ..shown.delivery.notify()
                },
                nag,
                None,
            );
            activity.sent.push(shown);
        }
    }
    activity.has_changed |= reply.has_changed;
    activity.warnings.extend(reply.warnings);
    true
}

fn close_reported(sends: &[Sent], context: &Context) -> Result<Reply<()>> {
    for sent in sends {
        if let Subject::Report(run) = &sent.subject {
            records::mark_reported(&context.store, run)?;
        }
    }
    Ok(Reply::new(&context.clock, (), Vec::new()))
}
