//! `I'm in New York` and `I'm back`.

use std::ops::Range;

use super::effects::{changed, edit};
use super::memory::{Choice, Plan};
use super::said::Said;
use super::turn::Turn;
use crate::commands::{self, Changes, NamedZone};
use crate::model::Tickler;
use crate::render::{Reply, chat};
use crate::time::Zone;
use crate::util::error::Result;

const WAKING_HOURS: Range<i8> = 7..22;

/// Sets the zone that the person is in, and offers to take along the series that would ring at night.
pub fn set_zone(turn: &Turn, zone: Option<Zone>) -> Result<Reply<Said>> {
    let reply = commands::set_travel_zone(&turn.context, zone.clone())?;
    let Some(zone) = zone else {
        return Ok(changed(reply, |_| {
            "Welcome back. Times are in this computer's zone again.".to_owned()
        }));
    };
    let rings_at_night = |tickler: &&Tickler| {
        let (Some(series), Some(at)) = (tickler.series(), tickler.slot_time()) else {
            return false;
        };
        let is_by_day = |zone: &Zone| WAKING_HOURS.contains(&zone.wall(at).hour());
        let next = tickler
            .later_occurrences(at)
            .next()
            .and_then(|next| next.slot_time());
        let is_daily = next.is_some_and(|next| next.duration_since(at).as_hours() <= 25);
        is_daily
            && !series.rule.zone.is_floating()
            && is_by_day(&series.rule.zone)
            && !is_by_day(&zone)
    };
    let at_night: Vec<&Tickler> = turn.pending.iter().filter(rings_at_night).collect();
    let mut text = format!(
        "Until you say \"I'm back\", times here are in {}, where it is {}.",
        zone.name(),
        zone.wall(turn.clock().now).strftime("%H:%M")
    );
    let choices = (!at_night.is_empty()).then(|| {
        text += &format!(
            " These would ring at night: {}.",
            at_night
                .iter()
                .map(|tickler| chat::title(tickler))
                .collect::<Vec<_>>()
                .join(", ")
        );
        Choice {
            label: "Make them follow me".to_owned(),
            plan: Plan::Float(at_night.iter().map(|tickler| tickler.id.clone()).collect()),
        }
    });
    Ok(turn.offer(changed(reply, |_| text), Vec::from_iter(choices)))
}

/// Makes a series keep its hour wherever the person is.
pub fn follow(turn: &Turn, tickler: &Tickler) -> Result<Reply<Said>> {
    edit(
        turn,
        tickler,
        Changes {
            zone: Some(NamedZone {
                zone: turn.clock().zones.floating(),
                as_typed: "floating".to_owned(),
            }),
            ..Changes::default()
        },
        None,
    )
}
