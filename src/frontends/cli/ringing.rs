//! Tells a person at a terminal where a reminder will ring, or that nothing would ring it.

use crate::commands::Context;
use crate::features::desktop;
use crate::model::Tickler;
use crate::render::Reply;
use crate::store::presence::{self, Passes, Role};
use crate::util::notice::Notice;

const NOTHING_RUNS: &str =
    "Nothing is running that could ring for it. Run `tickler setup` to change that.";
const NO_DESKTOP: &str =
    "No desktop will ring for it here; your agent and `tickler check` will show it.";

/// Whether the reply is that of a command which has saved ticklers.
pub fn has_scheduled(reply: &Reply) -> bool {
    reply.change.is_some() && reply.result.schedules()
}

pub fn add_notices(reply: &mut Reply, context: &Context) {
    let Context { store, clock, .. } = context;
    let has_delivery =
        presence::exists(store, Role::Delivery) || Passes::load(store).are_regular(clock.now);
    let has_ringer = has_delivery || presence::exists(store, Role::Conversation);
    let has_desktop = desktop::is_in_sight(&context.config);
    let describe = |tickler: &Tickler| {
        let channel = tickler.channel();
        // A job rings by itself when it ends.
        let is_job = tickler.open_wait().is_some_and(|wait| wait.job().is_some());
        let is_sent_here =
            context.config.channels.contains_key(channel) && !context.config.is_elsewhere(channel);
        let is_stranded = is_sent_here && !has_delivery && !is_job;
        let places = [
            (has_desktop && (has_ringer || is_job)).then_some("this desktop"),
            (channel.is_push() && !is_stranded).then_some(channel.name()),
        ];
        let places = places
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" and on ");
        match (places.is_empty(), is_stranded) {
            (true, false) if has_ringer || is_job => NO_DESKTOP.to_owned(),
            (true, _) => NOTHING_RUNS.to_owned(),
            (false, true) => format!(
                "It will ring on {places}. Nothing is running that sends to {channel}; run `tickler setup`."
            ),
            (false, false) => format!(
                "It will ring {}on {places}.",
                hour_of_whole_day(tickler, context)
            ),
        }
    };
    let will_ring = |tickler: &&Tickler| {
        tickler.is_pending()
            && tickler.is_for_person()
            && (!tickler.timing.is_undated() || tickler.open_wait().is_some())
    };
    let notices: Vec<Notice> = reply
        .ticklers
        .iter()
        .filter(will_ring)
        .map(describe)
        .map(Notice::new)
        .collect();
    reply.notices.splice(..0, notices);
}

/// Says when an all-day tickler rings on the desktop. For a channel, the reply has a notice already.
fn hour_of_whole_day(tickler: &Tickler, Context { clock, .. }: &Context) -> String {
    let is_unsaid = tickler.timing.is_all_day(clock) && tickler.channel().is_agent();
    let morning = tickler
        .ringing_time(clock)
        .filter(|&at| is_unsaid && at > clock.now);
    morning.map_or_else(String::new, |at| {
        clock.local.wall(at).strftime("at %H:%M ").to_string()
    })
}
