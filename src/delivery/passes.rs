//! The three forms of `deliver`: one pass, `--watch` and `--test`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use super::channels::Message;
use super::driver::{Driver, Report};
use super::engine::{Mode, Plan};
use super::locks;
use super::obstacles::unserved;
use super::routes::Routes;
use crate::commands::{Context, ContextFactory, Reply, ReplyKind, choose_channel};
use crate::error::{ConfigProblem, Error, Field, InputError, Result};
use crate::fault::Fault;
use crate::model::Channel;
use crate::notice::Notice;
use crate::render;
use crate::store::sync_status::{self, SyncFailure};
use crate::store::{Lock, TICK};
use crate::support::reported::Reported;
use crate::sync::background;
use crate::time::Clock;

/// How often a single pass looks whether the test of a condition has ended.
const PASS_TICK: Duration = Duration::from_millis(20);

/// Tries each due message once. The channels work side by side, so a dead one holds up no other.
pub fn deliver_once(new_context: ContextFactory) -> Result<Reply> {
    let context = new_context()?;
    let routes = Routes::new(context.config.readable()?);
    context.store.read(&context.clock)?;
    let Some(lock) = locks::delivery_lock(&context.store, Duration::ZERO)? else {
        return Ok(left_to_another(&context));
    };
    let sync = background::start_in_thread(&context, new_context);
    let mut driver = Driver::new(new_context, &context, Mode::Once);
    let mut plan = send_what_is_due(&mut driver, lock, &context, sync.as_ref())?;
    // The pass does not leave the sync behind, since a systemd timer or a container would kill it.
    if let Some(sync) = sync {
        let _ = sync.join();
    }

    let report = driver.take_report();
    // A send that failed after the lock was given up is in no plan.
    let has_failure = report
        .faults
        .iter()
        .any(|fault| matches!(fault, Fault::SendFailed { .. }));
    plan.unsent = plan.unsent.max(has_failure.into());
    let snapshot = context.store.read(&context.clock)?;
    let may_have_missed =
        report.sent.is_empty() && plan.unsent == 0 && snapshot.may_hide_a_reminder();
    let is_broken = report.has_unrecorded_send || !routes.mistakes().is_empty() || may_have_missed;
    let reply = reply_from(
        report,
        ReplyKind::Delivered {
            unsent: plan.unsent,
            is_broken,
        },
        &context.clock,
    );
    Ok(reply
        .with_notices(unserved(&context, &routes, snapshot.ticklers()).map(Notice::Problem))
        .with_faults(plan.problems)
        .with_faults(sync_failure(&context)))
}

/// Steps `driver` until it has nothing left to do, and returns its last plan. The delivery `lock`
/// is given up by then, so a slow `sync` holds up no other pass.
fn send_what_is_due(
    driver: &mut Driver,
    mut lock: Lock,
    context: &Context,
    sync: Option<&JoinHandle<()>>,
) -> Result<Plan> {
    loop {
        driver.is_syncing = sync.is_some_and(|sync| !sync.is_finished());
        let plan = driver.step()?;
        if !plan.is_busy {
            return Ok(plan);
        }
        if !plan.is_stalled {
            driver.wait(PASS_TICK);
            continue;
        }
        match driver.wait_without(lock, context)? {
            Some(regained) => lock = regained,
            None => return Ok(plan),
        }
    }
}

/// Delivers for ever, and returns only if it cannot start. `show` is given each message that is
/// sent, and each fault when it begins.
pub fn watch(new_context: ContextFactory, show: impl Fn(Reply)) -> Result<Reply> {
    let context = new_context()?;
    let routes = Routes::new(context.config.readable()?);
    if routes.usable().next().is_none()
        && context.config.run_channels().next().is_none()
        && !routes.mistakes().is_empty()
    {
        let kind = ReplyKind::Delivered {
            unsent: 0,
            is_broken: true,
        };
        return Ok(Reply::new(&context.clock, kind, Vec::new()).with_faults(routes.mistakes()));
    }
    let Some(_watch_lock) = locks::watch_lock(&context.store)? else {
        return Ok(left_to_another(&context));
    };
    // A single pass ends soon, so the watcher waits for it and does not leave.
    let _lock = locks::delivery_lock(&context.store, Duration::MAX)?;

    let has_synced = Arc::new(AtomicBool::new(context.config.automatic_sync().is_none()));
    let flag = Arc::clone(&has_synced);
    std::thread::spawn(move || {
        background::keep_syncing(new_context, || flag.store(true, Ordering::Relaxed))
    });

    let mut driver = Driver::new(new_context, &context, Mode::Watch);
    let mut reported = Reported::default();
    loop {
        driver.is_syncing = !has_synced.load(Ordering::Relaxed);
        let (unsent, mut problems) = match driver.step() {
            Ok(plan) => (plan.unsent, plan.problems),
            Err(error) => (0, vec![error.into()]),
        };
        if !driver.is_syncing {
            problems.extend(sync_failure(&context));
        }
        let mut report = driver.take_report();
        report
            .faults
            .extend(reported.keep_new(problems, |problem| render::fault(problem, &context.clock)));
        if !report.sent.is_empty() || !report.runs.is_empty() || !report.faults.is_empty() {
            let clock =
                new_context().map_or_else(|_| context.clock.clone(), |present| present.clock);
            let kind = ReplyKind::Delivered {
                unsent,
                is_broken: report.has_unrecorded_send,
            };
            show(reply_from(report, kind, &clock));
        }
        driver.wait(TICK);
    }
}

/// Sends a test message. It touches neither the store nor the delivery state, so it works beside a
/// watcher.
pub fn send_test(context: &Context, name: &str) -> Result<Reply> {
    let config = context.config.readable()?;
    let channel = if Channel::named(name).is_default_alias() {
        choose_channel(name, Field::Test, context)?
    } else {
        Channel::named(name)
    };
    if let Some(run_config) = config.run_channel(&channel) {
        return super::runs::try_channel(channel, run_config, context);
    }
    let Some(route) = Routes::new(config).get(&channel).cloned() else {
        if config.channels.contains_key(&channel) {
            return Err(config
                .error(ConfigProblem::SentElsewhere(channel.to_string()))
                .into());
        }
        return Err(Error::input(
            Field::Test,
            InputError::NotConfigured {
                name: name.to_owned(),
                config: config.path.clone(),
            },
        ));
    };
    let clock = &context.clock;
    let message = Message::announcement(render::message::test(&channel, clock));
    let failure = route?.call(|service| service.send(&message, clock)).err();
    let kind = ReplyKind::Tested {
        channel,
        was_sent: failure.is_none(),
    };
    Ok(
        Reply::new(clock, kind, Vec::new()).with_faults(failure.map(|failure| Fault::TestFailed {
            cause: failure.cause,
        })),
    )
}

/// Returns why the last sync failed, unless that is among the faults of every request already.
fn sync_failure(context: &Context) -> Option<Fault> {
    context.config.automatic_sync()?;
    let SyncFailure { since, cause, .. } = sync_status::last_failure(&context.store)?;
    sync_status::fault(&context.store, &context.clock)
        .is_none()
        .then_some(Fault::SyncFailing { since, cause })
}

fn left_to_another(context: &Context) -> Reply {
    Reply::new(&context.clock, ReplyKind::LeftToAnother, Vec::new())
        .with_notices([Notice::AlreadyDelivering])
}

fn reply_from(report: Report, kind: ReplyKind, clock: &Clock) -> Reply {
    Reply {
        has_changed: report.has_changed,
        faults: report.faults,
        runs: report.runs,
        ..Reply::new(clock, kind, report.sent)
    }
}
