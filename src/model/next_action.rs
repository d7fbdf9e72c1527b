//! The next action of a tickler. All code that shows, sends or runs a tickler asks this module, so
//! that it all agrees.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Channel, Tickler};
use crate::model::Delivery;
use crate::time::{Clock, saturating_add};

/// A fire that is further ahead than this was recorded by a wrong clock.
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(1);

/// A send that advances a series finishes its occurrence. The desktop rings for it this much later,
/// so that it does not matter which of the two comes first.
const RINGS_AFTER_ADVANCE: SignedDuration = SignedDuration::from_hours(1);

/// Who asks what a tickler does next.
#[derive(Clone, Copy, Debug)]
pub enum Recipient<'a> {
    /// A person who looks ahead, and sees a tickler whatever its channel and its fires.
    Agenda,
    /// A caller of `check`. Each fire of a nag goes to only one caller.
    Check,
    /// A hook, a wake or `watch`. Each is told about an arrival once, even if a check has taken its
    /// nag's fire.
    Listener,
    /// `deliver` or a poller, which serve the channels.
    Sender(Option<&'a Escalation>),
    /// This machine's desktop, which keeps its own count of how often it has rung.
    Desktop(Option<Rings>),
}

/// How often an arrival has rung on a desktop.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rings {
    pub count: u32,
    pub last_at: Timestamp,
}

/// Where an agent's tickler is pushed if it is still pending some time after its due.
#[derive(Clone, Debug)]
pub struct Escalation {
    pub channel: Channel,
    pub after: SignedDuration,
}

/// One thing that is to be done about a tickler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Action<'a> {
    pub kind: ActionKind,
    /// Whom the action is for.
    pub channel: &'a Channel,
    /// When the action is first owed, which may be in the past.
    pub since: Timestamp,
    /// When it may be taken. That is later than `since` while quiet hours hold back what is late.
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ActionKind {
    Show,
    Send,
    /// A heads-up is shown or sent.
    Warn,
    /// An agent's tickler is pushed, since nobody has dealt with it.
    Escalate,
    /// A desktop notification is shown.
    Ring,
    Run,
    /// The tickler is finished, since it is too late for it or its series has gone on.
    Expire,
}

impl<'a> Action<'a> {
    fn new(kind: ActionKind, channel: &'a Channel, at: Timestamp) -> Self {
        Self {
            kind,
            channel,
            since: at,
            at,
        }
    }

    /// Keeps the action out of the quiet hours, also if it is late.
    fn outside_quiet_hours(self, clock: &Clock) -> Self {
        let since = clock.after_quiet_hours(self.since);
        let is_held_back = since <= clock.now && clock.is_quiet();
        Self {
            since,
            at: if is_held_back {
                clock.after_quiet_hours(clock.now)
            } else {
                since
            },
            ..self
        }
    }
}

impl Tickler {
    /// Returns what the tickler does next for `recipient`, if nobody changes it.
    pub fn next_action<'a>(
        &'a self,
        recipient: Recipient<'a>,
        clock: &Clock,
    ) -> Option<Action<'a>> {
        self.actions(recipient, clock).next()
    }

    /// Returns the next action if its time has come.
    pub fn due_action<'a>(&'a self, recipient: Recipient<'a>, clock: &Clock) -> Option<Action<'a>> {
        self.next_action(recipient, clock)
            .filter(|action| action.at <= clock.now)
    }

    /// Whether an action of this kind is to be taken now.
    pub fn is_due_to(&self, kind: ActionKind, recipient: Recipient, clock: &Clock) -> bool {
        self.due_action(recipient, clock)
            .is_some_and(|action| action.kind == kind)
    }

    /// Whether a listener is to be told about the tickler.
    pub fn awaits_agent(&self, clock: &Clock) -> bool {
        self.is_due_to(ActionKind::Show, Recipient::Listener, clock)
    }

    /// Returns the next message or run on the tickler's own channel, whatever heads-up comes before
    /// it.
    pub fn next_fire(&self, clock: &Clock) -> Option<Action<'_>> {
        self.actions(Recipient::Sender(None), clock)
            .find(|action| matches!(action.kind, ActionKind::Send | ActionKind::Run))
    }

    /// Whether the tickler's message or run is still owed `length` after its time.
    pub fn is_unsent_for(&self, length: SignedDuration, clock: &Clock) -> bool {
        self.next_fire(clock)
            .is_some_and(|action| clock.since(action.since) >= length)
    }

    /// Iterates over the next heads-up, the next fire and the expiry, in that order. Nothing
    /// follows the expiry.
    fn actions<'a>(
        &'a self,
        recipient: Recipient<'a>,
        clock: &Clock,
    ) -> impl Iterator<Item = Action<'a>> + use<'a> {
        let rings_late = matches!(recipient, Recipient::Desktop(None))
            && self.progress.awaits_answer()
            && clock.since(self.finished_at()) < RINGS_AFTER_ADVANCE;
        let due = self
            .due()
            .instant()
            .filter(|_| self.is_pending() || rings_late);
        let heads_up = due.and_then(|due| self.heads_up_for(recipient, due, clock));
        let fire = due.and_then(|due| self.fire_for(recipient, due, clock));
        let expiry = self
            .lapse(clock)
            .map(|lapse| Action::new(ActionKind::Expire, self.channel(), lapse.at));
        let in_time = move |action: &Action| expiry.is_none_or(|expiry| action.at < expiry.at);
        [heads_up, fire]
            .into_iter()
            .flatten()
            .filter(in_time)
            .chain(expiry)
    }

    fn fire_for<'a>(
        &'a self,
        recipient: Recipient<'a>,
        due: Timestamp,
        clock: &Clock,
    ) -> Option<Action<'a>> {
        let show = |at: Timestamp| Action::new(ActionKind::Show, &Channel::Agent, at);
        let unclaimed = |at: Timestamp| {
            self.progress
                .claim(clock.now)
                .map_or(at, |claim| at.max(claim.until))
        };
        let on_channel = |kind: ActionKind| {
            let at = self
                .next_fire_time(due, clock)?
                .max(self.ringing_time(clock)?);
            let action = Action::new(kind, self.channel(), at);
            Some(if self.obeys_quiet_hours(clock) {
                action.outside_quiet_hours(clock)
            } else {
                action
            })
        };
        let arrival = self.outside_pauses(due, clock)?;
        match (recipient, &self.delivery) {
            (Recipient::Agenda, _) => Some(show(arrival)),
            (Recipient::Desktop(rings), _) => self.next_ring(rings, due, clock),
            (Recipient::Check, Delivery::Agent { .. }) => {
                self.next_fire_time(due, clock).map(unclaimed).map(show)
            }
            (Recipient::Listener, Delivery::Agent { .. }) => {
                let at = if self.is_exhausted() {
                    self.next_fire_time(due, clock)?
                } else {
                    arrival
                };
                Some(show(unclaimed(at)))
            }
            (Recipient::Check | Recipient::Listener, Delivery::Run { .. }) => {
                self.has_failed_run().then(|| show(unclaimed(arrival)))
            }
            (Recipient::Check | Recipient::Listener, Delivery::Push { is_both, .. }) => {
                is_both.then(|| show(unclaimed(arrival)))
            }
            (Recipient::Sender(escalation), Delivery::Agent { .. }) => {
                let Escalation { channel, after } = escalation
                    .filter(|_| self.progress.fires.escalated_for != Some(self.arrival()))?;
                let at = saturating_add(due, *after)
                    .max(self.ringing_time(clock)?)
                    .max(arrival);
                Some(
                    Action::new(ActionKind::Escalate, channel, unclaimed(at))
                        .outside_quiet_hours(clock),
                )
            }
            (Recipient::Sender(_), Delivery::Push { .. }) => on_channel(ActionKind::Send),
            // A run that is late rings no phone, so quiet hours do not hold it back any further.
            (Recipient::Sender(_), Delivery::Run { .. }) => {
                on_channel(ActionKind::Run).map(|run| Action {
                    at: run.since,
                    ..run
                })
            }
        }
    }

    /// Returns the latest heads-up whose time has come, or else the first that is to come. A sender
    /// gets none twice.
    fn heads_up_for<'a>(
        &'a self,
        recipient: Recipient,
        due: Timestamp,
        clock: &Clock,
    ) -> Option<Action<'a>> {
        if self.timing.warn.is_empty()
            || due <= clock.now
            || self.timing.is_paused(clock.now)
            || self.timing.is_paused(due)
        {
            return None;
        }
        let (end, channel, warned_at) = match recipient {
            Recipient::Agenda | Recipient::Desktop(_) => return None,
            Recipient::Check | Recipient::Listener => (due, &Channel::Agent, None),
            Recipient::Sender(_)
                if self.channel().is_agent() || self.progress.fires.last_at.is_some() =>
            {
                return None;
            }
            // A time that a wrong clock left in the future must not silence the heads-ups until
            // then.
            Recipient::Sender(_) => (
                self.ringing_time(clock)?,
                self.channel(),
                self.progress.fires.warned_at.filter(|&at| at <= clock.now),
            ),
        };
        let times = self
            .timing
            .warn
            .iter()
            .filter_map(|length| length.before(end, self.timing.zone(clock)))
            .filter(|&at| Some(at) > warned_at);
        let at = times
            .clone()
            .filter(|&at| at <= clock.now)
            .max()
            .or_else(|| times.min())?;
        let mut action = Action::new(ActionKind::Warn, channel, at);
        if !channel.is_agent() && self.timing.is_all_day(clock) {
            action.at = clock.after_quiet_hours(at.max(clock.now));
        }
        Some(action).filter(|action| action.at < due)
    }

    /// Returns when the tickler next fires, whatever the hour: at its due, when its nag repeats, or
    /// if it is owed, at a later slot.
    fn next_fire_time(&self, due: Timestamp, clock: &Clock) -> Option<Timestamp> {
        if self.has_had_last_fire() {
            let since = self
                .progress
                .fires
                .last_at
                .map_or(due, |last| last.max(due));
            return self.outside_pauses(self.next_time_owed(since, clock)?, clock);
        }
        // A fire that a wrong clock left in the future must not silence the nag until then.
        let last = self
            .progress
            .fires
            .last_at
            .filter(|&last| clock.since(last) >= -MAX_CLOCK_SKEW);
        let repeat = self.delivery.nag().zip(last).map(|(nag, last)| {
            nag.next_fire(last, self.timing.zone(clock), self.channel().is_agent())
        });
        self.outside_pauses(repeat.map_or(due, |repeat| repeat.max(due)), clock)
    }

    /// Returns when the desktop rings, after it has rung as often as `rings` says.
    fn next_ring(&self, rings: Option<Rings>, due: Timestamp, clock: &Clock) -> Option<Action<'_>> {
        if !self.is_for_person() {
            return None;
        }
        let rings = rings.filter(|rings| {
            clock.since(rings.last_at) >= -MAX_CLOCK_SKEW || self.delivery.nag().is_none()
        });
        let repeat = match (rings, self.delivery.nag()) {
            (None, _) => due,
            (Some(Rings { count, last_at }), Some(nag))
                if !self.progress.fires.is_nag_stopped
                    && nag.max.is_none_or(|max| count < max.get()) =>
            {
                nag.next_fire(last_at, self.timing.zone(clock), false)
            }
            (Some(rings), _) => self.next_time_owed(rings.last_at.max(due), clock)?,
        };
        let at = self.outside_pauses(repeat.max(self.ringing_time(clock)?), clock)?;
        let ring = Action::new(ActionKind::Ring, self.channel(), at);
        let is_chosen = rings.is_none() && self.has_chosen_time(clock);
        Some(if is_chosen {
            ring
        } else {
            ring.outside_quiet_hours(clock)
        })
    }

    /// Returns when an owed occurrence rings again after `since`, which is at each later slot or period.
    fn next_time_owed(&self, since: Timestamp, clock: &Clock) -> Option<Timestamp> {
        if !self.timing.is_owed() || self.channel().is_run() {
            return None;
        }
        let occurrence = self.occurrence()?;
        let series = occurrence.series();
        // A lead brings a slot forward, so the first of them may have rung already.
        let mut times = series
            .slots_following(occurrence.slot(), since)
            .filter_map(|slot| self.on_slot(slot)?.ringing_time(clock));
        times.find(|&at| at > since)
    }

    /// Defers the time to the end of any pause that covers it, or that has begun since.
    fn outside_pauses(&self, at: Timestamp, clock: &Clock) -> Option<Timestamp> {
        let begun = self
            .timing
            .pauses
            .iter()
            .map(|pause| pause.from)
            .filter(|&from| from <= clock.now);
        self.timing.after_pauses(begun.fold(at, Timestamp::max))
    }
}
