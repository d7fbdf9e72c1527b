//! Pauses, heads-ups, expiries, chains and snoozes, all at once, on two machines and across a clock
//! change.

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use serde_json::json;

use crate::commands;
use crate::commands::{Check, Checked, Undo};
use crate::frontends::arguments::{DetailArgs, SnoozeArgs};
use crate::model::{ActionKind, Outcome, Recipient, Tickler, TicklerId};
use crate::render::page::MCP;
use crate::render::{CommandResult, Reply};
use crate::testing::machine::Machine;
use crate::testing::{at, seeded, zone};
use crate::util::notice::Notice;

/// Berlin's clocks go forward three days after this.
const START: &str = "2027-03-25T06:00:00Z";

/// Something that happens on one machine. Each `usize` picks one of its pending ticklers.
#[derive(Clone, Debug)]
enum Step {
    Create {
        due: &'static str,
        warn: bool,
        expires: bool,
        is_pushed: bool,
        after: Option<usize>,
    },
    Pause {
        index: usize,
        starts_in: i64,
        hours: Option<i64>,
    },
    Resume,
    Snooze(usize, &'static str),
    Complete(usize),
    Delete(usize),
    Undo,
    Wait(i64),
    Merge,
}

fn any_step() -> impl Strategy<Value = Step> {
    let index = || 0..9_usize;
    let dues = vec![
        "in 5 hours",
        "tomorrow",
        "in 4 days",
        "someday",
        "daily at 2:30am",
        "every 6 hours",
        "every monday",
        "every week on friday at 8am wherever I am",
        "every month on the 27th at 9am",
    ];
    let create = (
        prop::sample::select(dues),
        any::<[bool; 3]>(),
        prop::option::weighted(0.3, index()),
    );
    let pause = (index(), 0..60_i64, prop::option::weighted(0.8, 1..200_i64));
    let create = create.prop_map(|(due, [warn, expires, is_pushed], after)| Step::Create {
        due,
        warn,
        expires,
        is_pushed,
        after,
    });
    prop_oneof![
    5 => create,
        3 => pause.prop_map(|(index, starts_in, hours)| Step::Pause { index, starts_in, hours }),
    1 => Just(Step::Resume),
    2 => (index(), prop::sample::select(vec!["2h", "3d", "someday"])).prop_map(|(index, delay)| Step::Snooze(index, delay)),
    2 => index().prop_map(Step::Complete),
    1 => index().prop_map(Step::Delete),
    1 => Just(Step::Undo),
    4 => (1..50_i64).prop_map(Step::Wait),
    2 => Just(Step::Merge),
    ]
}

fn machine() -> Machine {
    let mut machine = Machine::new();
    machine.context.clock.local = zone("Europe/Berlin");
    machine.context.clock.now = at(START);
    machine
}

fn pending(machine: &Machine) -> Vec<Tickler> {
    machine
        .all()
        .into_iter()
        .filter(Tickler::is_pending)
        .collect()
}

fn pick(machine: &Machine, index: usize) -> String {
    let picked = pending(machine).into_iter().cycle().nth(index);
    picked.map_or_else(|| "none".to_owned(), |tickler| tickler.id.to_string())
}

/// A step that is refused changes nothing, which is as good as any other result here.
fn take(step: &Step, here: &Machine, there: &Machine) {
    let context = &here.context;
    let in_hours = |hours: i64| (context.clock.now + SignedDuration::from_hours(hours)).to_string();
    let mut snooze = SnoozeArgs::default();
    let _ = match *step {
        Step::Create {
            due,
            warn,
            expires,
            is_pushed,
            after,
        } => here.create(&DetailArgs {
            title: Some(context.clock.now.to_string()),
            due: Some(due.to_owned()),
            warn: warn.then(|| vec!["2d".to_owned(), "3h".to_owned()]),
            expires: expires.then(|| "2h".to_owned()),
            notify: is_pushed.then(|| "telegram:dave".to_owned()),
            when: after.map(|index| format!("done:{}", pick(here, index))),
            ..DetailArgs::default()
        }),
        Step::Pause {
            index,
            starts_in,
            hours,
        } => {
            snooze.targets.id = Some(pick(here, index));
            snooze.pause = Some(true);
            snooze.after = Some(in_hours(starts_in));
            snooze.until = hours.map(|hours| in_hours(starts_in + hours));
            snooze.run(context)
        }
        Step::Resume => {
            snooze.pause = Some(false);
            snooze.all = true;
            snooze.run(context)
        }
        Step::Snooze(index, delay) => here.snooze(&pick(here, index), delay),
        Step::Complete(index) => here.complete(&pick(here, index)),
        Step::Delete(index) => here.delete(&pick(here, index)),
        Step::Undo => commands::undo(context, Undo::Last).map(Reply::boxed),
        Step::Merge => return here.import(there.export(), true),
        Step::Wait(_) => return,
    };
}

fn dry_check(machine: &Machine, now: Timestamp) -> Reply<Checked> {
    commands::check(&machine.context.at(now), &Check::default(), None).unwrap()
}

/// Asserts that leaving out what is dormant changes nothing in a check, now or at other times and
/// in other zones.
fn assert_summary_hides_nothing(machine: &Machine) {
    for (hours, place) in [
        (0, "Europe/Berlin"),
        (-30, "UTC"),
        (25, "Pacific/Kiritimati"),
        (70, "Pacific/Pago_Pago"),
        (900, "Europe/Berlin"),
    ] {
        let mut context = machine
            .context
            .at(machine.context.clock.now + SignedDuration::from_hours(hours));
        context.clock.local = zone(place);
        let whole = context.store.read(&context.clock).unwrap();
        let [with, without] = [
            commands::check(&context, &Check::default(), Some(&MCP)).unwrap(),
            commands::dry_check(&context, &whole, &MCP),
        ]
        .map(|reply| json!(crate::render::json::reply(&reply)));
        assert_eq!(with, without);
    }
}

fn assert_paused_ones_are_silent(machine: &Machine) {
    let clock = &machine.context.clock;
    let check = dry_check(machine, clock.now);
    for tickler in check.ticklers.iter().chain(check.result.upcoming()) {
        assert!(
            !tickler.timing.is_paused(clock.now) && !tickler.timing.is_undated(),
            "{tickler:?}"
        );
    }
    for tickler in pending(machine)
        .iter()
        .filter(|tickler| tickler.timing.is_paused(clock.now))
    {
        assert!(
            tickler.due_action(Recipient::Sender(None), clock).is_none(),
            "{tickler:?}"
        );
    }
}

/// Moves the clock to the tickler's time, and asserts that it is then due, or named as missed.
fn assert_is_heard_of(tickler: &Tickler, machine: &Machine) {
    let Some(time) = tickler.ringing_time(&machine.context.clock).and_then(|at| {
        tickler
            .timing
            .after_pauses(at.max(machine.context.clock.now))
    }) else {
        return;
    };
    let context = machine.context.at(time);
    let check = dry_check(machine, time);
    let snapshot = context.store.read(&context.clock).unwrap();
    let then = snapshot
        .ticklers()
        .iter()
        .find(|other| other.id == tickler.id)
        .unwrap();
    let is_named = |notice: &Notice| {
        notice.text.contains(&tickler.content.title) && notice.text.contains("was missed")
    };
    let is_heard_of = match then.progress.state.outcome() {
        Some(outcome) => outcome == Outcome::Missed && check.notices.iter().any(is_named),
        None if !then.channel().is_agent() => {
            then.is_due_to(ActionKind::Send, Recipient::Sender(None), &context.clock)
        }
        None => check.ticklers.iter().any(|due| due.id == tickler.id),
    };
    assert!(is_heard_of, "at {time}: {then:?}");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_dated_tickler_that_is_not_paused_comes_due_or_is_reported_as_missed(
        steps in prop::collection::vec((any_step(), any::<bool>()), 10..36),
    ) {
        let mut machines = [machine(), machine()];
        for (step, is_second) in steps {
            let hours = if let Step::Wait(hours) = step {
                hours
            } else {
                0
            };
            for machine in &mut machines {
                machine.context.clock.now += SignedDuration::from_mins(hours * 60 + 1);
            }
            let here = &machines[usize::from(is_second)];
            take(&step, here, &machines[usize::from(!is_second)]);
            here.assert_invariants();
            assert_paused_ones_are_silent(here);
            assert_summary_hides_nothing(here);
        }
        for machine in &machines {
            let pending = pending(machine);
            for tickler in &pending {
                let is_target = |id: &TicklerId| pending.iter().any(|other| other.id == *id);
                let is_recent = machine.context.clock.since(tickler.last_change())
                    < SignedDuration::from_hours(1);
                prop_assert!(
                    tickler.awaited_id().is_none_or(is_target) || is_recent,
                    "{tickler:?} waits for nothing"
                );
                if !tickler.timing.is_undated() {
                    assert_is_heard_of(tickler, machine);
                }
            }
        }
    }
}
