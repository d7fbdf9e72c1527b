//! When the morning's digest is due, and what is sent.

use jiff::SignedDuration;
use jiff::civil::Date;

use super::outbox::is_untrusted;
use super::routes::Routes;
use super::state::DeliveryState;
use crate::commands::{self, Context};
use crate::features::delivery;
use crate::model::{Channel, Tickler, TicklerId};
use crate::render::chat::ListForm;
use crate::util::error::{Error, Field, Result};

/// The first digest of all is not sent later than this after its time, or setting it up at night
/// would bring one.
const FIRST_SENT_WITHIN: SignedDuration = SignedDuration::from_hours(3);

/// The digest of a day that has had none.
pub struct DueDigest {
    pub day: Date,
    pub channel: Channel,
    /// The tickler that stands for the message, unless none is to be sent.
    pub content: Option<Tickler>,
}

/// Returns the digest that is due, if this machine sends to the default channel.
pub fn due(context: &Context, routes: &Routes, state: &DeliveryState) -> Result<Option<DueDigest>> {
    let context = &context.for_chat();
    let clock = &context.clock;
    let day = clock.today();
    let time = context
        .config
        .delivery
        .digest
        .and_then(|time| clock.local.instant(day.to_datetime(time)));
    let Some(time) = time.filter(|&time| time <= clock.now && state.digest_day != Some(day)) else {
        return Ok(None);
    };
    let channel = commands::choose_channel(Channel::DEFAULT_ALIAS, Field::Notify, context)
        .map_err(|_| Error::refused(NoDefaultChannel))?;
    let Some(Ok(route)) = routes.get(&channel) else {
        return Ok(None);
    };
    let reply = delivery::digest(context, |tickler| {
        !is_untrusted(tickler, route.service.takes_foreign_text())
    })?;
    let body = reply
        .result
        .text(route.service.list_form().unwrap_or(ListForm::Plain), clock);
    let is_wanted =
        !body.is_empty() && (state.digest_day.is_some() || clock.since(time) < FIRST_SENT_WITHIN);
    let content = is_wanted.then(|| {
        Tickler::new(
            TicklerId::random(),
            day.strftime("Your day: %A %-d %B").to_string(),
            clock.now.into(),
        )
        .with_body(body)
        .with_channel(channel.clone())
    });
    Ok(Some(DueDigest {
        day,
        channel,
        content,
    }))
}

#[derive(Debug, thiserror::Error)]
#[error("the digest has no channel\nhint: set default under [delivery]")]
struct NoDefaultChannel;
