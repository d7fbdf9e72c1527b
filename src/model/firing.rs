//! How often a tickler has fired. To fire is to be sent, or for a nag to be shown by a
//! check.

use jiff::Timestamp;

use super::{Arrival, Notify, Reference, Tickler};
use crate::model::Delivery;
use crate::recur::Nag;
use crate::util::digest::hash;

pub const REFERENCE_CHARS: usize = 24;

/// Who has claimed a tickler, and until when.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Claim {
    pub until: Timestamp,
    pub holder: String,
}

/// What has been sent or shown of a tickler. Changing only this is not a change to the tickler.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fires {
    pub last_at: Option<Timestamp>,
    /// How many of its nag's fires the tickler has used.
    pub nag_count: u32,
    /// Whether a person has ended the nagging for this due.
    pub is_nag_stopped: bool,
    /// The [arrival](Tickler::arrival) that was pushed because no agent dealt with it.
    pub escalated_for: Option<Arrival>,
    /// The heads-ups up to this time have been sent, or need not be.
    pub warned_at: Option<Timestamp>,
    /// Whether a check has said that the tickler was missed.
    pub is_miss_reported: bool,
    pub claim: Option<Box<Claim>>,
}

impl Tickler {
    /// Whether `other` is the same except for what has been sent or shown of it.
    pub fn is_same_but_for_fires(&self, other: &Self) -> bool {
        let mut same = self.clone();
        same.progress.fires.clone_from(&other.progress.fires);
        same == *other
    }

    pub fn is_exhausted(&self) -> bool {
        self.progress.fires.is_nag_stopped
            || self
                .delivery
                .nag_max()
                .is_some_and(|max| self.progress.fires.nag_count >= max)
    }

    /// Whether this arrival has had all its fires: its nag is exhausted, or it has none and was
    /// sent.
    pub fn has_had_last_fire(&self) -> bool {
        let was_sent_once = self.delivery.nag().is_none()
            && !self.channel().is_agent()
            && self.progress.fires.last_at.is_some();
        self.is_exhausted() || was_sent_once
    }

    /// Whether the tickler is overdue, and a message of it has been sent that nobody has answered.
    pub fn is_sent_and_unanswered(&self, now: Timestamp) -> bool {
        self.is_overdue(now) && self.progress.fires.last_at.is_some() && self.channel().is_push()
    }

    pub fn is_repeating_nag(&self) -> bool {
        self.delivery.nag().is_some() && self.progress.fires.last_at.is_some()
    }

    /// Whether the tickler's run has failed permanently, or was kept from starting. It then waits
    /// in every check.
    pub fn has_failed_run(&self) -> bool {
        self.is_pending() && self.channel().is_run() && self.progress.fires.last_at.is_some()
    }

    /// Returns the key of the tickler at its current due.
    pub fn arrival(&self) -> Arrival {
        format!(
            "{}@{}",
            self.id,
            self.due().instant().map_or(0, Timestamp::as_millisecond)
        )
        .into()
    }

    /// Returns the name by which buttons and servers know this arrival.
    pub fn reference(&self) -> Reference {
        hash(&self.arrival())[..REFERENCE_CHARS].to_owned().into()
    }

    /// Returns a key that tells the heads-up at `at` from every other message.
    pub fn heads_up_key(&self, at: Timestamp) -> String {
        hash(&format!(
            "{} {} heads-up {}",
            self.arrival(),
            self.channel(),
            at.as_millisecond()
        ))
    }

    /// Returns a key that tells the tickler's next fire from every other, on any channel.
    pub fn fire_key(&self) -> String {
        let last = self
            .progress
            .fires
            .last_at
            .map_or(0, Timestamp::as_millisecond);
        hash(&format!("{} {} {last}", self.arrival(), self.channel()))
    }

    pub fn fire(&mut self, now: Timestamp) {
        self.progress.fires.last_at = Some(now);
        if self.delivery.nag().is_some() {
            self.progress.fires.nag_count = self.progress.fires.nag_count.saturating_add(1);
        }
    }

    /// Adds the fires that another version of the tickler has had, if they were for the same due,
    /// nag and channel.
    pub fn merge_fires(&mut self, other: &Self) {
        if self.due() != other.due()
            || self.delivery.nag() != other.delivery.nag()
            || self.channel() != other.channel()
        {
            return;
        }
        let fires = &mut self.progress.fires;
        fires.nag_count = fires.nag_count.max(other.progress.fires.nag_count);
        fires.last_at = fires.last_at.max(other.progress.fires.last_at);
        fires.warned_at = fires.warned_at.max(other.progress.fires.warned_at);
        fires.is_nag_stopped |= other.progress.fires.is_nag_stopped;
        fires.is_miss_reported |= other.progress.fires.is_miss_reported;
        fires.claim = fires.claim.take().max(other.progress.fires.claim.clone());
        fires.escalated_for = fires
            .escalated_for
            .take()
            .max(other.progress.fires.escalated_for.clone());
    }

    /// Replaces the nag and restarts its count. The old nag's unknown fields are kept.
    pub fn start_nag(&mut self, mut nag: Option<Nag>) {
        if let (Some(new), Some(old)) = (&mut nag, self.delivery.nag()) {
            new.unknown.clone_from(&old.unknown);
        }
        self.delivery.set_nag(nag);
        self.progress.reset_fires();
    }

    /// Changes who is reminded. A new channel resets the fires, because nothing was sent on it yet.
    pub fn set_notify(&mut self, notify: Notify) {
        if notify.channel != *self.channel() {
            self.progress.reset_fires();
        }
        self.delivery = Delivery::new(
            notify,
            self.delivery.nag().cloned(),
            self.delivery.precondition().cloned(),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Duration;
    use crate::model::{Recipient, TicklerId};
    use crate::testing::{NOW, at, clock};

    fn next_fire(every: &str, channel: &str, last: &str) -> Timestamp {
        let mut tickler = Tickler::new(
            TicklerId::random(),
            "t".to_owned(),
            at("2026-01-01T00:00Z").into(),
        );
        tickler.delivery = Delivery::new(
            crate::model::Channel::named(channel).into(),
            Some(Nag::new(Duration::parse(every).unwrap(), None)),
            None,
        );
        tickler.fire(at(last));
        let recipient = if !tickler.channel().is_agent() {
            Recipient::Sender(None)
        } else {
            Recipient::Check
        };
        tickler
            .next_action(recipient, &clock(NOW, "Europe/Berlin"))
            .unwrap()
            .at
    }

    #[test]
    fn a_nag_may_be_a_little_early() {
        assert_eq!(next_fire("1m", "agent", NOW), at("2026-12-25T12:00:57Z"));
        assert_eq!(next_fire("4h", "agent", NOW), at("2026-12-25T15:59:30Z"));
        assert_eq!(next_fire("24h", "agent", NOW), at("2026-12-26T11:30:00Z"));
        assert_eq!(
            next_fire("1d", "telegram:dave", NOW),
            at("2026-12-26T11:59:30Z")
        );
    }

    #[test]
    fn a_daily_nag_keeps_the_wall_time() {
        assert_eq!(
            next_fire("1d", "agent", "2026-10-24T07:00Z"),
            at("2026-10-25T07:30Z")
        );
    }

    #[test]
    fn a_fire_from_a_wrong_clock_holds_nothing_back() {
        assert_eq!(
            next_fire("1h", "agent", "2026-12-25T13:00:00Z"),
            at("2026-12-25T13:59:30Z")
        );
        assert_eq!(
            next_fire("1h", "agent", "2026-12-25T13:00:01Z"),
            at("2026-01-01T00:00Z")
        );
    }
}
