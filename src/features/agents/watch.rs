//! The polling loop behind `watch` and `hook --wait`.

use std::ops::ControlFlow;

use crate::commands::Context;
use crate::features::conditions::ConditionTester;
use crate::features::desktop::Bell;
use crate::store::presence::Presence;
use crate::store::{Snapshot, StoreWatcher, TICK};
use crate::util::error::{Error, Result};

/// What the loop saw in one iteration.
pub struct Tick<'a> {
    /// `None` if the environment or the store could not be read.
    pub state: Option<(&'a Context, &'a Snapshot)>,
    /// None of these ends the loop, because a damaged store may be repaired.
    pub errors: Vec<Error>,
}

/// Polls the store and tests conditions until `on_tick` breaks. A process that waits for a
/// conversation has a `presence`: it also rings the desktop, and returns `None` when it is dismissed.
pub fn poll<T>(
    new_context: impl Fn() -> Result<Context>,
    presence: Option<Presence>,
    mut on_tick: impl FnMut(Tick) -> Result<ControlFlow<T>>,
) -> Result<Option<T>> {
    let mut bell = presence.as_ref().map(|_| Bell::default());
    let mut store = StoreWatcher::default();
    let mut tester = ConditionTester::default();
    while !presence.as_ref().is_some_and(Presence::is_dismissed) {
        let mut errors = Vec::new();
        let context = new_context();
        let state = context.as_ref().map_err(Clone::clone).and_then(|context| {
            errors.extend(tester.collect_results(context).err());
            let snapshot = store.poll(&context.store, &context.clock)?;
            errors.extend(tester.start_due_tests(context, snapshot).err());
            if let Some(bell) = &mut bell {
                bell.ring_for(context, snapshot.ticklers());
            }
            Ok((context, snapshot))
        });
        let state = state.map_err(|error| errors.push(error)).ok();
        if let ControlFlow::Break(result) = on_tick(Tick { state, errors })? {
            return Ok(Some(result));
        }
        std::thread::sleep(TICK);
    }
    Ok(None)
}
