//! When the morning's digest is due, and what is sent.

use jiff::SignedDuration;
use jiff::civil::Date;

use super::buttons::{FOR_IGNORED, Signer};
use super::channels::{Button, Message};
use super::outbox::is_untrusted;
use super::routes::Routes;
use super::state::DeliveryState;
use crate::commands::{self, Context};
use crate::features::delivery;
use crate::model::{Channel, Tickler, TicklerId};
use crate::render::chat;
use crate::render::chat::ListForm;
use crate::util::error::{Error, Field, Result};
use crate::util::text::shorten_chars;

/// The first digest of all is not sent later than this after its time, or setting it up at night
/// would bring one.
const FIRST_SENT_WITHIN: SignedDuration = SignedDuration::from_hours(3);

const MAX_BUTTON_TITLE_CHARS: usize = 20;

/// The digest of a day that has had none.
pub struct DueDigest {
    pub day: Date,
    pub channel: Channel,
    /// `None` if nothing is to be sent.
    pub message: Option<Message>,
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
    let ignored = reply.result.listed_as_ignored();
    let buttons = if route.service.inbox().is_some() {
        buttons_for(ignored, context)?
    } else {
        Vec::new()
    };
    let message = is_wanted.then(|| {
        let title = day.strftime("Your day: %A %-d %B").to_string();
        let content = Tickler::new(TicklerId::random(), title, clock.now.into())
            .with_body(body)
            .with_channel(channel.clone());
        Message {
            buttons,
            ..Message::announcement(content)
        }
    });
    Ok(Some(DueDigest {
        day,
        channel,
        message,
    }))
}

/// Returns the buttons for the ignored ticklers. ntfy has room for three, so several ticklers are
/// first sent one by one.
fn buttons_for(ignored: &[Tickler], context: &Context) -> Result<Vec<Button>> {
    let signer = || Signer::for_store(&context.store);
    Ok(match ignored {
        [] => Vec::new(),
        [only] => {
            let title = shorten_chars(&chat::title(only), MAX_BUTTON_TITLE_CHARS).into_owned();
            let buttons = signer()?
                .buttons(&FOR_IGNORED, &only.reference())
                .into_iter();
            buttons
                .map(|button| Button {
                    label: format!("{}: {title}", button.label),
                    ..button
                })
                .collect()
        }
        [first, ..] => signer()?.buttons(&["each ignored"], &first.reference()),
    })
}

#[derive(Debug, thiserror::Error)]
#[error("the digest has no channel\nhint: set default under [delivery]")]
struct NoDefaultChannel;
