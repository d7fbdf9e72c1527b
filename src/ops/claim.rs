//! Records that a pushed tickler was sent, unless it has changed since the sender read it.

use jiff::{SignedDuration, Timestamp};

use super::complete::advance_if_spent;
use super::{Context, Outcome, Reply};
use crate::channels::Routes;
use crate::model::change::Via;
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::store::{Document, Target};
use crate::support::error::{Error, Result};
use crate::support::text::quote;
use crate::time::{Clock, Stamp, parse_instant};

/// When a poller last claimed anything.
const LAST_CLAIM: &str = ".poller.json";
const LATELY: SignedDuration = SignedDuration::from_hours(30 * 24);

/// For an outside poller, whose `token` is the `lastFiredAt` that it read.
pub fn claim(context: &Context, id: &str, token: &str) -> Result<Reply> {
    let is_null = ["", "none", "null"].iter().any(|word| word.eq_ignore_ascii_case(token.trim()));
    let last_fired_at = parse_instant(token).map(Stamp::of);
    if last_fired_at.is_none() && !is_null {
        let problem =
            format!("{} is not an instant; give the lastFiredAt that was read, or none", quote(token));
        return Err(Error::input("prev-fired-at", problem));
    }
    let reply = claim_if(context, id, |tickler| tickler.last_fired_at == last_fired_at)?;
    if reply.ticklers.first().is_some_and(|tickler| tickler.notify == Channel::poller()) {
        // Its loss costs a needless note.
        let _ = context.store.side_file(LAST_CLAIM).save(&context.clock.now);
    }
    Ok(reply)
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
    let mut transaction = context.begin()?;
    let mut tickler = match transaction.find(Target::Id(id)) {
        Err(Error::NotFound(_)) => return Ok(lost("No tickler has that id.")),
        found => found?.usable()?,
    };
    if let Some(reason) = obstacle(&tickler, clock, is_as_read(&tickler)) {
        return Ok(lost(reason));
    }
    tickler.fire(clock.now);
    let mut notes = Vec::new();
    let ticklers = advance_if_spent(&mut transaction, tickler, clock, &mut notes);
    Ok(context
        .through(Via::Tickler)
        .commit(transaction, "advance", Outcome::Claimed, ticklers)?
        .with_notes(notes))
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

/// The poller's channel needs no config, so it can be chosen where nothing serves it.
pub(super) fn unserved_note(context: &Context, tickler: &Tickler, document: &Document) -> Option<String> {
    let poller = Channel::poller();
    if tickler.notify != poller || Routes::of(&context.config).get(&poller).is_some() {
        return None;
    }
    let fires = document
        .ticklers
        .iter()
        .filter(|other| other.notify == poller)
        .filter_map(|other| other.last_fired_at.map(Stamp::at));
    let last = fires.chain(context.store.side_file(LAST_CLAIM).load::<Timestamp>()).max();
    let mend = "`tickler setup` shows how to reach a phone";
    let note =
        format!("{poller} is not configured and no poller has run lately, so this may reach nobody. {mend}.");
    last.is_none_or(|last| context.clock.since(last) > LATELY).then_some(note)
}

/// Records that agents' ticklers were pushed because nobody dealt with them.
pub(super) fn mark_escalated(context: &Context, sent: &[Tickler]) -> Result<Reply> {
    let mut transaction = context.begin()?;
    for tickler in sent {
        if let Some(stored) = transaction.get(&tickler.id).cloned() {
            transaction.put(Tickler { escalated_for: Some(tickler.arrival().into()), ..stored });
        }
    }
    context.through(Via::Tickler).commit(transaction, "escalate", Outcome::Claimed, Vec::new())
}
