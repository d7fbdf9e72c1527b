//! What is to be sent now: pushed ticklers at their time, and agents' ticklers that nobody dealt with.

use jiff::{SignedDuration, Timestamp};

use crate::channels::{Message, Route, Routes};
use crate::model::channel::Channel;
use crate::model::tickler::{Passage, Tickler};
use crate::ops::Context;
use crate::ops::filter::counted;
use crate::support::digest::hash;
use crate::support::text::{one_line, shorten};
use crate::time::later;

/// More escalations than this go as one message.
const MOST_ESCALATIONS: usize = 5;

/// One message, and the ticklers that are claimed once it is sent.
#[derive(Clone)]
pub struct Parcel {
    /// Tells it from every other message.
    pub key: String,
    pub route: Route,
    pub message: Message,
    pub ticklers: Vec<Tickler>,
}

/// When `deliver` sends its next message. That may be in the past.
pub fn send_time(tickler: &Tickler, context: &Context) -> Option<Timestamp> {
    let clock = &context.clock;
    let at = tickler.next_fire(clock).filter(|_| tickler.notify.is_push())?.max(tickler.ringing_time(clock));
    Some(if tickler.is_untimed(clock) { context.config.delivery.after_quiet(at, &clock.local) } else { at })
}

/// Pushed, and still unsent this long after its time: nothing is delivering it.
pub fn is_late(tickler: &Tickler, context: &Context, by: SignedDuration) -> bool {
    send_time(tickler, context).is_some_and(|at| context.clock.since(at) >= by)
}

fn is_quiet(context: &Context) -> bool {
    context.config.delivery.after_quiet(context.clock.now, &context.clock.local) > context.clock.now
}

fn is_due(tickler: &Tickler, context: &Context) -> bool {
    tickler.due <= context.clock.now
        && is_late(tickler, context, SignedDuration::ZERO)
        && !(tickler.is_untimed(&context.clock) && is_quiet(context))
}

/// Where it is to be escalated now, if it is.
fn escalation<'a>(tickler: &Tickler, context: &'a Context) -> Option<&'a Channel> {
    let ((channel, after), clock) = (context.config.delivery.escalation.as_ref()?, &context.clock);
    let is_time =
        || later(tickler.due, *after).max(tickler.ringing_time(clock)) <= clock.now && !is_quiet(context);
    let is_new = || tickler.escalated_for.as_deref() != Some(&tickler.arrival());
    (tickler.is_overdue(clock.now) && !tickler.notify.is_push() && is_time() && is_new()).then_some(channel)
}

fn channel_now<'a>(tickler: &'a Tickler, context: &'a Context) -> Option<&'a Channel> {
    is_due(tickler, context).then_some(&tickler.notify).or_else(|| escalation(tickler, context))
}

fn may_carry(route: &Route, tickler: &Tickler) -> bool {
    route.service.serves_synced() || tickler.came_by != Some(Passage::Sync)
}

/// By due, without the ticklers that are `spoken_for`.
pub fn parcels(
    context: &Context,
    routes: &Routes,
    all: &[Tickler],
    spoken_for: impl Fn(&Tickler) -> bool,
) -> Vec<Parcel> {
    let mut due: Vec<(&Tickler, &Channel)> =
        all.iter().filter_map(|it| Some((it, channel_now(it, context)?))).collect();
    due.sort_by_key(|(tickler, _)| tickler.due);
    let mut parcels = Vec::new();
    for route in routes.usable() {
        let ours = due.iter().filter(|(tickler, channel)| {
            **channel == route.channel && may_carry(route, tickler) && !spoken_for(tickler)
        });
        let (mut single, escalated): (Vec<&Tickler>, Vec<&Tickler>) =
            ours.map(|(tickler, _)| *tickler).partition(|it| it.notify.is_push());
        if escalated.len() > MOST_ESCALATIONS {
            parcels.push(digest(context, route, &escalated));
        } else {
            single.extend(escalated);
        }
        parcels.extend(single.into_iter().map(|tickler| {
            let key = if tickler.notify.is_push() { tickler.fire_key() } else { hash(&tickler.arrival()) };
            Parcel {
                key,
                route: route.clone(),
                message: Message::of(tickler.clone()),
                ticklers: vec![tickler.clone()],
            }
        }));
    }
    parcels
}

fn digest(context: &Context, route: &Route, ticklers: &[&Tickler]) -> Parcel {
    let line = |tickler: &&Tickler| {
        format!("{} {}\n", tickler.short_id(), shorten(&one_line(&tickler.title), 80, |_| 1))
    };
    let title = format!("{} reminders are overdue", ticklers.len());
    let message = Message::notice(title, ticklers.iter().map(line).collect(), &context.clock);
    let key = hash(&ticklers.iter().map(|tickler| tickler.arrival()).collect::<String>());
    Parcel { key, route: route.clone(), message, ticklers: ticklers.iter().copied().cloned().collect() }
}

/// The due ticklers that a channel refuses to carry, each as a fault.
pub fn refusals(context: &Context, routes: &Routes, all: &[Tickler]) -> Vec<String> {
    let refused = |tickler: &Tickler| {
        let channel = channel_now(tickler, context)?;
        routes.get(channel)?.ok().filter(|route| !may_carry(route, tickler))?;
        let (name, id) = (tickler.name(), tickler.short_id());
        let mend = format!(
            "Set shared = true for the channel, or vouch for it with `tickler edit {id} --notify {channel}`"
        );
        Some(format!("{name} is unsent: its text came by sync, and {channel} runs a program. {mend}."))
    };
    all.iter().filter(|tickler| tickler.came_by == Some(Passage::Sync)).filter_map(refused).collect()
}

/// What in the config keeps a message from going out, or an answer from coming in.
pub fn obstacles(context: &Context, routes: &Routes, all: &[Tickler]) -> Vec<String> {
    let escalation =
        context.config.delivery.escalation.iter().filter(|(channel, _)| routes.get(channel).is_none());
    let unknown = escalation
        .map(|(channel, _)| format!("Nothing is escalated, since {channel} is not a configured channel."));
    let deaf = routes.usable().filter_map(|route| {
        Some(format!("{} hears nobody: {}.", route.channel, route.service.inbox()?.deafness()?))
    });
    unknown.chain(deaf).chain(refusals(context, routes, all)).collect()
}

/// Says what `deliver` is not going to send.
pub fn unserved(context: &Context, routes: &Routes, all: &[Tickler]) -> Option<String> {
    let is_left = |tickler: &Tickler| {
        tickler.notify.is_push() && routes.get(&tickler.notify).is_none() && tickler.is_ready(&context.clock)
    };
    let path = context.config.path.display();
    counted(
        all,
        is_left,
        &format!("due tickler(s) are left to their own poller: their channel is not in {path}."),
    )
    .or_else(|| routes.channels().next().is_none().then(|| format!("No channel is configured in {path}.")))
}
