//! Undo, and copies of a store that drift apart.

use jiff::SignedDuration;
use proptest::prelude::*;
use serde_json::json;

use super::scratch::{Act, Machine, any_act};
use crate::testing::{NOW, at, seeded};

/// So many finished ticklers that the next few completions move some to the archive.
fn history() -> Vec<u8> {
    let done = |n| json!({ "id": format!("old-{n}"), "title": "old", "due": NOW, "status": "done", "completedAt": "2030-01-01T00:00:00Z" });
    json!({ "ticklers": (0..123).map(done).collect::<Vec<_>>() }).to_string().into_bytes()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn undo_restores_each_state_before(acts in prop::collection::vec(any_act(), 5..25), is_old: bool) {
        let mut machine = Machine::new();
        if is_old {
            machine.import(history(), false);
        }
        let mut states = Vec::new();
        // A deletion can be undone only until the next change, so it comes last.
        let acts = acts.into_iter().filter(|act| !matches!(act, Act::Delete(_) | Act::Undo));
        for act in acts.chain([Act::Delete(1)]) {
            machine.context.clock.now += SignedDuration::from_mins(50);
            let before = machine.contents(|_| true);
            if machine.act(act) {
                states.push(before);
            }
            machine.assert_invariants();
        }
        while let Some(before) = states.pop() {
            prop_assert!(machine.act(Act::Undo));
            prop_assert_eq!(machine.contents(|_| true), before);
        }
    }

    #[test]
    fn copies_merged_both_ways_agree(steps in prop::collection::vec((0..2_usize, any_act(), 0..8_u8), 5..35)) {
        let mut machines = [Machine::new(), Machine::new()];
        for (minutes, (which, act, chance)) in (1..).zip(steps) {
            machines.iter_mut().for_each(|it| it.context.clock.now = at(NOW) + SignedDuration::from_mins(50 * minutes));
            machines[which].act(act);
            if chance < 3 {
                machines[which].import(machines[1 - which].exported(), chance > 0);
            }
            machines[which].assert_invariants();
        }
        let [a, b] = &machines;
        a.import(b.exported(), true);
        b.import(a.exported(), true);
        prop_assert_eq!(a.contents(|_| true), b.contents(|_| true));
        a.assert_invariants();
    }
}
