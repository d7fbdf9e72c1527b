//! Recording that a tickler was sent, unless it has changed since the sender read it.

use std::fmt;
use std::fmt::Formatter;

use jiff::{SignedDuration, Timestamp};

use super::{Context, successors};
use crate::model::{Channel, MarkError, Tickler, TicklerId, Via};
use crate::render::{CommandResult, ExitStatus, Reply, Text};
use crate::store::Target;
use crate::store::change_log::Operation;
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::text::one_line;

/// The side file that holds the time of the last send that a poller recorded.
const LAST_MARK: &str = ".poller.json";

/// A poller that has recorded no send for this long is assumed not to be running.
const POLLER_TIMEOUT: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Records a send by an outside poller, which gives the time of the last fire as it read it.
pub fn mark_sent(
    context: &Context,
    id: &str,
    last_fired_at: Option<Timestamp>,
) -> Result<Reply<Marked>> {
    let refuse = |error: MarkError| {
        Reply::new(&context.clock, Marked::Refused(id.to_owned()), Vec::new())
            .with_notices([Notice::new(error.to_string())])
    };
    let mut transaction = context.begin()?;
    let mut tickler = match transaction.find(Target::Id(id)) {
        Err(error) if error.is_not_found() => return Ok(refuse(MarkError::Missing)),
        found => found?.into_tickler()?,
    };
    if let Err(error) = tickler.mark_sent(
        tickler.progress.fires.last_at == last_fired_at,
        &context.clock,
    ) {
        return Ok(refuse(error));
    }
    let is_pollers = *tickler.channel() == Channel::poller();
    let mut notices = Vec::new();
    let ticklers = successors::save_and_advance(&mut transaction, tickler, &mut notices);
    let reply = context.with_via(Via::Tickler).commit(
        transaction,
        Operation::Advance,
        Marked::Recorded,
        ticklers,
    )?;
    if is_pollers {
        // If this cannot be saved, the only cost is a needless notice.
        let _ = context.store.side_file(LAST_MARK).save(&context.clock.now);
    }
    Ok(reply.with_notices(notices))
}

/// The result of `notify-mark-fired`. To its caller, a send that is recorded has been claimed.
pub enum Marked {
    Recorded,
    /// A notice says why the send of the tickler with this id was not recorded.
    Refused(String),
}

impl CommandResult for Marked {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        match (self, &text.reply.ticklers[..]) {
            (Self::Refused(id), _) => writeln!(out, "Not claimed: {}", one_line(id)),
            (Self::Recorded, [sent, successors @ ..]) => {
                writeln!(out, "Claimed: {}", one_line(&sent.id))?;
                text.write_successors(out, successors)
            }
            (Self::Recorded, []) => Ok(()),
        }
    }

    fn exit_status(&self, _reply: &Reply) -> ExitStatus {
        ExitStatus::attention_if(matches!(self, Self::Refused(_)))
    }
}

/// Records sends by `deliver` in one write. It knows the whole version that it sent of each
/// tickler, and one that has changed since is left as it is.
pub fn record_sends(context: &Context, sent: &[Tickler]) -> Result<Reply<()>> {
    let mut transaction = context.begin()?;
    let mut ticklers = Vec::new();
    let mut notices = Vec::new();
    for version in sent {
        let Some(mut tickler) = transaction.get(&version.id).cloned() else {
            continue;
        };
        if tickler
            .mark_sent(tickler.fire_key() == version.fire_key(), &context.clock)
            .is_ok()
        {
            ticklers.extend(successors::save_and_advance(
                &mut transaction,
                tickler,
                &mut notices,
            ));
        }
    }
    context
        .with_via(Via::Tickler)
        .commit(transaction, Operation::Advance, (), ticklers)
}

/// Records that agents' ticklers were pushed because nobody had dealt with them.
pub fn record_escalation(context: &Context, sent: &[Tickler]) -> Result<Reply<()>> {
    mark_all(context, sent, Operation::Escalate, |stored, version| {
        stored.progress.fires.escalated_for = Some(version.arrival())
    })
}

/// Records that the heads-ups of these ticklers have been sent, up to the current time.
pub fn record_heads_ups(context: &Context, sent: &[Tickler]) -> Result<Reply<()>> {
    mark_all(context, sent, Operation::Fire, |stored, version| {
        if stored.arrival() == version.arrival() {
            stored.progress.fires.warned_at = version.progress.fires.warned_at;
        }
    })
}

/// Applies `mark` to each sent tickler in one write. It receives the stored version and the sent
/// one.
fn mark_all(
    context: &Context,
    sent: &[Tickler],
    operation: Operation,
    mark: fn(&mut Tickler, &Tickler),
) -> Result<Reply<()>> {
    let mut transaction = context.begin()?;
    for version in sent {
        if let Some(mut stored) = transaction.get(&version.id).cloned() {
            mark(&mut stored, version);
            transaction.put(stored);
        }
    }
    context
        .with_via(Via::Tickler)
        .commit(transaction, operation, (), Vec::new())
}

pub(super) fn has_poller_run(context: &Context) -> bool {
    context.store.side_file(LAST_MARK).path().exists()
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
        || has_poller_run(context)
        || store.read(clock).is_ok_and(|snapshot| {
            snapshot
                .ticklers()
                .iter()
                .any(|tickler| *tickler.channel() == poller)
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
    if *tickler.channel() != poller || context.config.channels.contains_key(&poller) {
        return None;
    }
    let last_mark: Option<Timestamp> = context.store.side_file(LAST_MARK).load();
    let last_send = all
        .iter()
        .filter(|other| *other.channel() == poller)
        .filter_map(|other| other.progress.fires.last_at)
        .chain(last_mark)
        .max();
    let is_served = last_send.is_some_and(|last| context.clock.since(last) <= POLLER_TIMEOUT);
    (!is_served).then(|| {
        Notice::about_setup(format!(
            "{} is not configured and no poller has run lately, so this may reach nobody. \
             `tickler setup` shows how to reach a phone.",
            Channel::poller()
        ))
    })
}

/// Ends the nagging of the pending occurrence, and leaves it open.
pub fn stop_nagging(context: &Context, id: &TicklerId) -> Result<Reply<()>> {
    let mut transaction = context.begin()?;
    let mut tickler = transaction.find(Target::Id(id))?.into_tickler()?;
    tickler.progress.fires.is_nag_stopped = true;
    transaction.put(tickler.clone());
    context.commit(transaction, Operation::Edit, (), vec![tickler])
}
