//! Hands each answer that an inbox reads to the phone's front end, once.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::channels::{Answer, Response};
use super::digest_command::is_ignored;
use super::outbox::is_untrusted;
use super::{DeliveryState, Routes};
use crate::commands::Context;
use crate::model::{Channel, Reference, Tickler};
use crate::time::Clock;
use crate::util::digest::hash;
use crate::util::error::Result;

/// Executes an answer. An error means that the store could not take it.
pub type FrontEnd = fn(&Conversation, &Answer) -> Result<Applied>;

/// What a front end must know beside an answer.
pub struct Conversation<'a> {
    pub context: &'a Context,
    /// The channel that the answer came by.
    pub channel: &'a Channel,
    /// Whether that channel may answer a run.
    pub takes_approvals: bool,
    /// Whether that channel may be sent text that was imported or synced.
    pub takes_foreign_text: bool,
    /// The key of the inbox that read the answer.
    pub inbox: &'a str,
    /// When each arrival was answered.
    pub answered: &'a BTreeMap<Reference, Timestamp>,
    /// The arrival that each recent message is about, by its receipt.
    pub receipts: &'a BTreeMap<String, (Reference, Timestamp)>,
}

impl Conversation<'_> {
    /// Returns the ticklers that the weekly digest lists as ignored.
    pub fn ignored(&self, clock: &Clock) -> Result<Vec<Tickler>> {
        let mut ticklers = self.context.store.read(clock)?.document.ticklers;
        ticklers.retain(|tickler| {
            is_ignored(tickler, clock) && !is_untrusted(tickler, self.takes_foreign_text)
        });
        Ok(ticklers)
    }
}

#[derive(Default)]
pub struct Applied {
    /// What to say back. A stranger or a forged press gets nothing.
    pub response: Option<Response>,
    /// The arrival that was dealt with.
    pub answered: Option<Reference>,
    pub has_changed: bool,
}

/// Returns the key by which an answer is known if it is read again.
pub fn key_of(inbox: &str, answer: &Answer) -> String {
    hash(&format!("{inbox} {}", answer.id))
}

/// Gives `answer` to `front_end`, unless it is a stranger's or has been applied before.
pub fn hand_over(
    front_end: FrontEnd,
    context: &Context,
    routes: &Routes,
    state: &DeliveryState,
    inbox: &str,
    answer: &Answer,
) -> Result<Applied> {
    context.config.readable()?;
    let addressee = routes.usable().find(|(_, route)| {
        route.inbox_key().as_deref() == Some(inbox)
            && route
                .service
                .inbox()
                .is_some_and(|inbox| inbox.accepts(&answer.sender))
    });
    match addressee {
        Some((channel, route)) if !state.handled.contains_key(&key_of(inbox, answer)) => front_end(
            &Conversation {
                context,
                channel,
                takes_approvals: route.service.takes_approvals(),
                takes_foreign_text: route.service.takes_foreign_text(),
                inbox,
                answered: &state.answered,
                receipts: &state.receipts,
            },
            answer,
        ),
        _ => Ok(Applied::default()),
    }
}
