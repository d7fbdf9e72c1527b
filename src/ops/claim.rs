//! Records that a pushed tickler was sent, unless it has changed since the sender read it.

use super::complete::advance_if_spent;
use super::{Context, Outcome, Reply};
use crate::model::tickler::Tickler;
use crate::support::error::{Error, Result};
use crate::support::text::quote;
use crate::time::{Clock, parse_instant};

/// For an outside poller, whose `token` is the `lastFiredAt` that it read.
pub fn claim(context: &Context, id: &str, token: &str) -> Result<Reply> {
    let is_null = ["", "none", "null"].iter().any(|word| word.eq_ignore_ascii_case(token.trim()));
    let last_fired_at = parse_instant(token);
    if last_fired_at.is_none() && !is_null {
        let problem =
            format!("{} is not an instant; give the lastFiredAt that was read, or none", quote(token));
        return Err(Error::input("prev-fired-at", problem));
    }
    claim_if(context, id, |tickler| tickler.last_fired_at == last_fired_at)
}

/// For `deliver`, which knows more than a token of what it sent.
pub fn claim_sent(context: &Context, sent: &Tickler) -> Result<Reply> {
    claim_if(context, &sent.id, |tickler| tickler.fire_key() == sent.fire_key())
}

fn claim_if(context: &Context, id: &str, is_as_read: impl Fn(&Tickler) -> bool) -> Result<Reply> {
    let clock = &context.clock;
    let lost = |reason: &str| {
        Reply::new(clock, Outcome::Unclaimed { id: id.to_owned() }, Vec::new())
            .with_notes([reason.to_owned()])
    };
    let mut transaction = context.store.begin(clock)?;
    let mut tickler = match transaction.find(id) {
        Err(Error::NoSuchId(_)) => return Ok(lost("No tickler has that id.")),
        found => found?.usable()?,
    };
    if let Some(reason) = obstacle(&tickler, clock, is_as_read(&tickler)) {
        return Ok(lost(reason));
    }
    tickler.fire(clock.now);
    let mut notes = Vec::new();
    let ticklers = advance_if_spent(&mut transaction, tickler, clock, &mut notes);
    let faults = transaction.commit()?.faults;
    Ok(Reply::new(clock, Outcome::Claimed, ticklers).with_notes(notes).with_faults(faults))
}

fn obstacle(tickler: &Tickler, clock: &Clock, is_as_read: bool) -> Option<&'static str> {
    let obstacles = [
        (!tickler.is_pending(), "It is done."),
        (!tickler.notify.is_push(), "It is an agent's tickler, not a pushed one."),
        (tickler.is_exhausted(), "Its nag is exhausted."),
        (tickler.is_spent(), "It was already sent."),
        (!is_as_read, "The token is stale: it has changed since it was read."),
        (!tickler.is_ready(clock), "It is not due."),
    ];
    obstacles.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}
