//! Shows that check, hook, wake, poller, engine, agenda and doctor agree on what each tickler does
//! now.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use proptest::prelude::*;

use super::{BTreeMap, DeliveryEngine, Effect, Event, HashSet, Mode, Now, Situation};
use crate::commands;
use crate::commands::{Agenda, Check, Context, Filter, List};
use crate::features::agents::arrivals::{Briefing, Told};
use crate::features::agents::wake::Waker;
use crate::features::delivery::DeliveryState;
use crate::features::delivery::outbox::Subject;
use crate::features::delivery::routes::Capabilities;
use crate::features::runs::scheduler::RunSituation;
use crate::frontends::arguments::{DetailArgs, SnoozeArgs};
use crate::frontends::doctor;
use crate::model::{ActionKind, Arrival, Channel, Recipient, Tickler, TicklerId};
use crate::render::{CommandResult, ExitStatus};
use crate::testing::machine::Machine;
use crate::testing::seeded;

const CHANNEL: &str = "command:phone";
const CONFIG: &str = r#"
[channels."command:phone"]
argv = ["unused"]

[delivery]
quiet = "22:00-08:00"
escalate = "command:phone"
"#;

type Ids = BTreeSet<TicklerId>;

#[derive(Clone, Debug)]
enum Step {
    Create {
        due: &'static str,
        is_pushed: bool,
        nags: bool,
        warns: bool,
        expires: bool,
    },
    Snooze(usize),
    Pause(usize, i64),
    /// A check takes the fires of what it shows, and a poller records what it was given.
    Serve,
    Wait(i64),
}

fn any_step() -> impl Strategy<Value = Step> {
    let due = prop::sample::select(vec![
        "now",
        "3h",
        "tomorrow",
        "23:00",
        "every day at 7am",
        "someday",
    ]);
    prop_oneof![
        4 => (due, any::<[bool; 4]>()).prop_map(|(due, [is_pushed, nags, warns, expires])| {
            Step::Create { due, is_pushed, nags, warns, expires }
        }),
        1 => (0..20_usize).prop_map(Step::Snooze),
        1 => (0..20_usize, 1..30_i64).prop_map(|(index, hours)| Step::Pause(index, hours)),
        2 => Just(Step::Serve),
        5 => (1..600_i64).prop_map(Step::Wait),
    ]
}

/// A step that is refused changes nothing, which is as good as any other result here.
fn take(step: &Step, machine: &mut Machine) {
    let context = &machine.context;
    let pick = |index: usize| {
        machine
            .all()
            .iter()
            .cycle()
            .nth(index)
            .map(|tickler| tickler.id.to_string())
    };
    match *step {
        Step::Create {
            due,
            is_pushed,
            nags,
            warns,
            expires,
        } => {
            let mut details = DetailArgs {
                title: Some("t".to_owned()),
                due: Some(due.to_owned()),
                notify: is_pushed.then(|| CHANNEL.to_owned()),
                warn: warns.then(|| vec!["2h".to_owned()]),
                expires: expires.then(|| "5h".to_owned()),
                ..DetailArgs::default()
            };
            details.nag.every = nags.then(|| "1h".to_owned());
            let _ = machine.create(&details);
        }
        Step::Snooze(index) => {
            let _ = machine.snooze(&pick(index).unwrap_or_default(), "2h");
        }
        Step::Pause(index, hours) => {
            let mut pause = SnoozeArgs {
                pause: Some(true),
                duration: Some(format!("{hours}h")),
                ..SnoozeArgs::default()
            };
            pause.targets.id = pick(index);
            let _ = pause.run(context);
        }
        Step::Serve => {
            commands::check(
                context,
                &Check {
                    marks_fired: true,
                    ..Check::default()
                },
                None,
            )
            .unwrap();
            for tickler in polled(context) {
                let reply =
                    commands::mark_sent(context, &tickler.id, tickler.progress.fires.last_at)
                        .unwrap();
                assert_eq!(reply.boxed().exit_status(), ExitStatus::Success);
            }
        }
        Step::Wait(minutes) => machine.context.clock.now += SignedDuration::from_mins(minutes),
    }
}

fn polled(context: &Context) -> Vec<Tickler> {
    commands::poll(context, &Filter::default(), Channel::named(CHANNEL))
        .unwrap()
        .ticklers
}

fn ids(ticklers: &[Tickler]) -> Ids {
    ticklers.iter().map(|tickler| tickler.id.clone()).collect()
}

/// Returns what one pass of a new engine sends: its reminders, its heads-ups and its escalations.
fn sent_by_engine(context: &Context, ticklers: &[Tickler]) -> [Ids; 3] {
    let mut engine = DeliveryEngine::new(Mode::Once, DeliveryState::default());
    let mut sent = [Ids::new(), Ids::new(), Ids::new()];
    let now = Now {
        wall: context.clock.now,
        uptime: Duration::ZERO,
    };
    loop {
        let plan = engine.poll(&Situation {
            digest: None,
            ticklers,
            clock: &context.clock,
            uptime: now.uptime,
            config: &context.config.delivery,
            channels: &BTreeMap::from([(Channel::named(CHANNEL), Capabilities::default())]),
            is_syncing: false,
            sent_by_others: &HashSet::new(),
            runs: &RunSituation::default(),
        });
        if !plan.is_busy {
            return sent;
        }
        for action in plan.effects {
            match action {
                Effect::Send(channel, batch) => {
                    for message in batch {
                        let kind = match message.subject {
                            Subject::Pushed(_) => 0,
                            Subject::HeadsUp(_) => 1,
                            _ => 2,
                        };
                        sent[kind].extend(ids(message.subject.ticklers()));
                        engine.handle_event(
                            Event::SendEnded {
                                channel: channel.clone(),
                                key: message.key,
                                result: Ok(()),
                            },
                            now,
                        );
                    }
                }
                Effect::Record(sends) => {
                    for send in sends {
                        engine.handle_event(
                            Event::RecordEnded {
                                key: send.key,
                                is_stored: true,
                            },
                            now,
                        );
                    }
                }
                _ => panic!("the channel has no server"),
            }
        }
    }
}

/// `woken` has the arrivals that `waker` has announced so far.
fn assert_agreement(context: &Context, waker: &mut Waker, woken: &mut HashSet<Arrival>) {
    let clock = &context.clock;
    let snapshot = context.store.read(clock).unwrap();
    let all = snapshot.ticklers();
    let due_to = |kind: ActionKind, recipient: Recipient| -> Ids {
        all.iter()
            .filter(|tickler| tickler.is_due_to(kind, recipient, clock))
            .map(|tickler| tickler.id.clone())
            .collect()
    };
    let check = commands::check(context, &Check::default(), None).unwrap();
    assert_eq!(
        ids(&check.ticklers),
        due_to(ActionKind::Show, Recipient::Check)
    );
    assert_eq!(
        ids(check.result.upcoming()),
        due_to(ActionKind::Warn, Recipient::Check)
    );

    let hook = Told::default()
        .take_news(
            context,
            &snapshot,
            &Filter::default(),
            Briefing::default(),
            None,
        )
        .ticklers;
    assert_eq!(ids(&hook), due_to(ActionKind::Show, Recipient::Listener));
    assert!(ids(&check.ticklers).is_subset(&ids(&hook)));
    let wakes = waker.take_news(context, &snapshot).ticklers;
    woken.extend(wakes.iter().map(Tickler::arrival));
    assert!(ids(&wakes).is_subset(&ids(&hook)));
    assert!(
        hook.iter()
            .all(|tickler| woken.contains(&tickler.arrival()))
    );

    let sender = context.config.delivery.sender();
    let sent = sent_by_engine(context, all);
    let poll = ids(&polled(context));
    assert_eq!(
        sent,
        [ActionKind::Send, ActionKind::Warn, ActionKind::Escalate].map(|kind| due_to(kind, sender))
    );
    assert_eq!(poll, sent[0]);
    assert!(poll.is_disjoint(&ids(&hook)) && sent[2].is_subset(&ids(&hook)));

    let late = ids(&doctor::doctor(context).ticklers);
    assert!(late.is_subset(&poll) || clock.is_quiet());
    let later = context.at(clock.now + SignedDuration::from_mins(20));
    let still_unsent = &poll & &ids(&polled(&later));
    assert!(still_unsent.is_subset(&ids(&doctor::doctor(&later).ticklers)));

    let today = commands::agenda(
        context,
        &Agenda {
            days: 0,
            list: List::default(),
        },
        None,
    )
    .unwrap();
    assert!((&poll | &ids(&hook)).is_subset(&ids(&today.ticklers)));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn all_who_ask_what_is_due_agree(steps in prop::collection::vec(any_step(), 10..40)) {
        let mut machine = Machine::new();
        machine.context.config = Arc::new(crate::testing::config(CONFIG));
        machine.context.clock.quiet_hours = machine.context.config.delivery.quiet_hours;
        let mut waker = Waker::new(&machine.context, Filter::for_project("p".to_owned().into())).unwrap();
        let mut woken = HashSet::new();
        assert_agreement(&machine.context, &mut waker, &mut woken);
        for step in &steps {
            take(step, &mut machine);
            assert_agreement(&machine.context, &mut waker, &mut woken);
        }
    }
}
