//! The state of each `run:` channel, as `doctor` and `setup` show it.

use super::records;
use crate::commands::Context;
use crate::features::runs::report::MAX_SUMMARY_CHARS;
use crate::features::runs::{Run, RunChannels};
use crate::model::Channel;
use crate::store::presence;
use crate::time::Clock;
use crate::util::text::{quote, shorten_chars};

pub struct RunChannelState {
    pub channel: Channel,
    /// Where its reports go, unless they wait for a check.
    pub report: Option<Channel>,
    /// Whether a `deliver` has been there recently to start its runs.
    pub has_starter: bool,
    pub last_failure: Option<Box<Run>>,
}

impl RunChannelState {
    pub fn summary(&self, clock: &Clock) -> String {
        let report = self.report.as_ref().map_or("the next check", Channel::name);
        let starter = if self.has_starter {
            "`tickler deliver` is there to start its runs"
        } else {
            "no `tickler deliver` has run lately to start its runs"
        };
        let failure = self.last_failure.as_ref().map(|run| {
            let cause = shorten_chars(
                run.cause().unwrap_or("its outcome is unknown"),
                MAX_SUMMARY_CHARS,
            );
            format!(
                "; last failure: {} on {}, {cause}",
                quote(&run.title),
                clock.local.show(run.started_at)
            )
        });
        format!(
            "{}, reports to {report}; {starter}{}",
            self.channel,
            failure.unwrap_or_default()
        )
    }
}

/// A channel's last failure is looked for among this many runs.
const RUNS_SEARCHED: usize = 200;

/// Says how each `run:` channel of this machine is doing.
pub fn channel_states(context: &Context) -> Vec<RunChannelState> {
    let Context {
        store,
        clock,
        config,
        ..
    } = context;
    let state = |channel: &Channel| {
        let recent = records::history(store, None, RUNS_SEARCHED, clock.now);
        RunChannelState {
            channel: channel.clone(),
            report: config.report_channel(channel),
            has_starter: presence::has_delivery(store, clock.now),
            last_failure: recent
                .into_iter()
                .find(|run| run.channel == *channel && run.outcome().is_failure())
                .map(Box::new),
        }
    };
    config
        .run_channels()
        .map(|(channel, _)| state(channel))
        .collect()
}
