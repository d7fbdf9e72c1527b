//! The most that a channel's runs may cost in a day.

use super::records;
use crate::commands::Context;
use crate::features::runs::{Ending, Prevention, Run};

/// Ends `run` as skipped if its channel's runs have cost `budget` today. Returns what is left of it.
pub fn prevent_if_spent(run: &mut Run, budget: Option<f64>, context: &Context) -> Option<f64> {
    let Context { store, clock, .. } = context;
    let (budget, midnight) = budget.zip(clock.local.start_of_day(clock.today()))?;
    let mut today = records::since(store, midnight);
    today.retain(|other| other.channel == run.channel);
    let spent: f64 = today.iter().filter_map(|other| other.cost).sum();
    if spent >= budget {
        let is_first = !today
            .iter()
            .any(|other| matches!(other.prevention(), Some(Prevention::Budget { .. })));
        let cause = format!(
            "the runs on {} have cost ${:.2} today, and its budget is ${budget:.2}. None starts \
             before tomorrow, unless you raise budget in the config",
            run.channel,
            spent.abs()
        );
        run.end(
            Ending::skipped(cause, Some(Prevention::Budget { is_first })),
            clock.now,
        );
    }
    Some(budget - spent)
}
