//! Recording that a tickler was sent, unless it has changed since the sender read it.

use jiff::{SignedDuration, Timestamp};

use super::context::Context;
use super::reply::{Reply, ReplyKind};
use super::series;
use crate::error::{Error, Result};
use crate::model::{Channel, ClaimObstacle, Tickler, Via};
use crate::notice::Notice;
use crate::store::change_log::Operation;
use crate::store::{Target, Transaction};

/// The side file that holds the time of a poller's last claim.
const LAST_CLAIM: &str = ".poller.json";
/// A poller that has claimed nothing for this long is taken not to be running.
const POLLER_TIMEOUT: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Records a send by an outside poller, which gives the time of the last fire as it read it.
pub fn claim(context: &Context, id: &str, last_fired_at: Option<Timestamp>) -> Result<Reply> {
    let reply = claim_one(context, id, last_fired_at)?;
    if reply
        .ticklers
        .first()
        .is_some_and(|tickler| tickler.channel == Channel::poller())
    {
        // If this cannot be saved, the only cost is a needless notice.
        let _ = context.store.side_file(LAST_CLAIM).save(&context.clock.now);
    }
    Ok(reply)
}

/// Records sends by `deliver` in one write. It knows the whole version that it sent of each
/// tickler, and one that has changed since is left as it is.
pub fn record_sends(context: &Context, sent: &[Tickler]) -> Result<Reply> {
    let mut transaction = context.begin()?;
    let mut ticklers = Vec::new();
    let mut notices = Vec::new();
    for version in sent {
        let Some(mut tickler) = transaction.get(&version.id).cloned() else {
            continue;
        };
        if tickler
            .claim(tickler.fire_key() == version.fire_key(), &context.clock)
            .is_ok()
        {
            ticklers.extend(series::save_and_advance(
                &mut transaction,
                tickler,
                &mut notices,
            ));
        }
    }
    commit_claims(context, transaction, ticklers, notices)
}

fn commit_claims(
    context: &Context,
    transaction: Transaction,
    ticklers: Vec<Tickler>,
    notices: Vec<Notice>,
) -> Result<Reply> {
    let reply = context.with_via(Via::Tickler).commit(
        transaction,
        Operation::Advance,
        ReplyKind::Claimed,
        ticklers,
    )?;
    Ok(reply.with_notices(notices))
}

/// Records that agents' ticklers were pushed because nobody had dealt with them.
pub fn record_escalation(context: &Context, sent: &[Tickler]) -> Result<Reply> {
    mark_all(context, sent, Operation::Escalate, |stored, version| {
        stored.fires.escalated_for = Some(version.arrival())
    })
}

/// Records that the heads-ups of these ticklers have been sent, up to the present.
pub fn record_heads_ups(context: &Context, sent: &[Tickler]) -> Result<Reply> {
    mark_all(context, sent, Operation::Fire, |stored, version| {
        if stored.arrival() == version.arrival() {
            stored.fires.warned_at = version.fires.warned_at;
        }
    })
}

/// `mark` is given each tickler as it is stored, and as it was sent.
fn mark_all(
    context: &Context,
    sent: &[Tickler],
    operation: Operation,
    mark: fn(&mut Tickler, &Tickler),
) -> Result<Reply> {
    let mut transaction = context.begin()?;
    for version in sent {
        if let Some(mut stored) = transaction.get(&version.id).cloned() {
            mark(&mut stored, version);
            transaction.put(stored);
        }
    }
    context
        .with_via(Via::Tickler)
        .commit(transaction, operation, ReplyKind::Recorded, Vec::new())
}

fn claim_one(context: &Context, id: &str, last_fired_at: Option<Timestamp>) -> Result<Reply> {
    let not_claimed = |obstacle| {
        Reply::new(
            &context.clock,
            ReplyKind::NotClaimed { id: id.to_owned() },
            Vec::new(),
        )
        .with_notices([Notice::NotClaimed(obstacle)])
    };
    let mut transaction = context.begin()?;
    let mut tickler = match transaction.find(Target::Id(id)) {
        Err(Error::NotFound(_)) => return Ok(not_claimed(ClaimObstacle::Missing)),
        found => found?.into_tickler()?,
    };
    if let Err(obstacle) = tickler.claim(tickler.fires.last_at == last_fired_at, &context.clock) {
        return Ok(not_claimed(obstacle));
    }
    let mut notices = Vec::new();
    let ticklers = series::save_and_advance(&mut transaction, tickler, &mut notices);
    commit_claims(context, transaction, ticklers, notices)
}

/// Whether there is any sign that the user has the Node program's poller.
pub(super) fn uses_poller(context: &Context) -> bool {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let poller = Channel::poller();
    config.channels.contains_key(&poller)
        || store.side_file(LAST_CLAIM).path().exists()
        || store.read(clock).is_ok_and(|snapshot| {
            snapshot
                .ticklers()
                .iter()
                .any(|tickler| tickler.channel == poller)
        })
}

/// Warns if `tickler` is for the poller's channel and nothing seems to serve that. The channel
/// needs no config, so it can be chosen anywhere.
pub(super) fn poller_notice(
    context: &Context,
    tickler: &Tickler,
    all: &[Tickler],
) -> Option<Notice> {
    let poller = Channel::poller();
    if tickler.channel != poller || context.config.channels.contains_key(&poller) {
        return None;
    }
    let last_claim: Option<Timestamp> = context.store.side_file(LAST_CLAIM).load();
    let last_send = all
        .iter()
        .filter(|other| other.channel == poller)
        .filter_map(|other| other.fires.last_at)
        .chain(last_claim)
        .max();
    let is_served = last_send.is_some_and(|last| context.clock.since(last) <= POLLER_TIMEOUT);
    (!is_served).then_some(Notice::PollerUnserved)
}
