//! Undo, and copies of a store that drift apart.

use jiff::SignedDuration;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::testing::machine::{Machine, UserAction, any_action};
use crate::testing::{NOW, seeded};

/// Returns a store with so many finished ticklers that the next few completions move some to the
/// archive.
fn nearly_full_store() -> Vec<u8> {
    let finished = |number| {
        json!({
            "id": format!("old-{number}"),
            "title": "old",
            "due": NOW,
            "status": "done",
            "completedAt": "2030-01-01T00:00:00Z",
        })
    };
    let ticklers: Vec<Value> = (0..123).map(finished).collect();
    json!({ "ticklers": ticklers }).to_string().into_bytes()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn undo_restores_each_state_before(
        mut actions in prop::collection::vec(any_action(), 5..25),
        is_nearly_full: bool,
    ) {
        let mut machine = Machine::new();
        if is_nearly_full {
            machine.import(nearly_full_store(), false);
        }
        actions.retain(|action| !matches!(action, UserAction::Undo)); let count = actions.len();
        let mut states = Vec::new();
        for action in actions {
            machine.context.clock.now += SignedDuration::from_mins(50);
            let before = machine.contents(|_| true);
            if machine.perform(action) {
                states.push(before);
            }
            machine.assert_invariants();
        }
        while let Some(before) = states.pop() {
            // A command that changed nothing takes an undo too.
            prop_assert!((0..count).any(|_| machine.perform(UserAction::Undo)));
            prop_assert_eq!(machine.contents(|_| true), before);
        }
    }

    #[test]
    fn copies_merged_both_ways_agree(
        steps in prop::collection::vec((0..2_usize, any_action(), 0..8_u8), 5..35),
    ) {
        let mut machines = [Machine::new(), Machine::new()];
        for (number, (index, action, chance)) in (1..).zip(steps) {
            for machine in &mut machines {
                machine.set_minute(50 * number);
            }
            let machine = &machines[index];
            let other = &machines[1 - index];
            machine.perform(action);
            match chance {
                0 => machine.import(other.export(), false),
                1 | 2 => machine.import(other.export(), true),
                _ => {}
            }
            machine.assert_invariants();
        }
        let [first, second] = &machines;
        first.import(second.export(), true);
        second.import(first.export(), true);
        prop_assert_eq!(first.contents(|_| true), second.contents(|_| true));
        first.assert_invariants();
    }
}
