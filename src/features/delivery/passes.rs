//! The three forms of `deliver`: one pass, `--watch` and `--test`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use super::channels::{Message, compose};
use super::config_warnings::unserved;
use super::driver::{Activity, Driver};
use super::engine::{Mode, Plan};
use super::result::Tested;
use super::routes::Routes;
use super::{Delivered, FrontEnd, access, locks};
use crate::commands::{ChannelChoiceError, Context, ContextFactory, choose_channel};
use crate::config::ConfigErrorKind;
use crate::features::desktop;
use crate::features::desktop::Bell;
use crate::features::runs::RunChannels;
use crate::features::runs::manual::try_channel;
use crate::features::sync::status::{SyncFailure, sync_failing_warning};
use crate::features::sync::{SyncConfig, background, status};
use crate::model::Channel;
use crate::render::Reply;
use crate::store::presence::{Passes, Presence, Role};
use crate::store::{Lock, StoreWatcher, TICK};
use crate::time::Clock;
use crate::util::error::{Error, Field, Result};
use crate::util::notice::Notice;
use crate::util::warning::{Reported, Warning};

/// How often a single pass looks whether the test of a condition has ended.
const PASS_TICK: Duration = Duration::from_millis(20);

/// Tries each due message once. The channels work side by side, so a dead one holds up no other.
pub fn deliver_once(new_context: ContextFactory, front_end: FrontEnd) -> Result<Reply<Delivered>> {
    let context = new_context()?;
    let routes = Routes::new(context.config.readable()?);
    let mut bell = Bell::default();
    let mut watcher = StoreWatcher::default();
    bell.ring_for(
        &context,
        watcher.read(&context.store, &context.clock)?.ticklers(),
    );
    let Some(lock) = locks::delivery_lock(&context.store, Duration::ZERO)? else {
        return Ok(left_to_another(&context));
    };
    Passes::record(&context.store, context.clock.now);
    let sync = background::start_in_thread(&context, new_context);
    let mut driver = Driver::new(new_context, front_end, &context, Mode::Once, watcher);
    let mut plan = send_what_is_due(&mut driver, lock, &context, sync.as_ref())?;
    // The pass does not leave the sync behind, since a systemd timer or a container would kill it.
    if let Some(sync) = sync {
        let _ = sync.join();
    }

    let activity = driver.take_activity();
    // A send that failed after the lock was given up is in no plan.
    plan.unsent = plan.unsent.max(activity.has_failed_send.into());
    let context = new_context()?;
    let snapshot = driver.read_store(&context)?;
    // A sync or a condition may have brought more.
    bell.ring_for(&context, snapshot.ticklers());
    let may_have_missed =
        activity.sent.is_empty() && plan.unsent == 0 && snapshot.may_hide_a_reminder();
    let is_broken =
        activity.has_unrecorded_send || !routes.mistakes().is_empty() || may_have_missed;
    let reply = reply_from(activity, plan.unsent, is_broken, &context.clock);
    Ok(reply
        .with_notices(unserved(&context, &routes, snapshot.ticklers()).map(Notice::from))
        .with_warnings(plan.warnings)
        .with_warnings(sync_failure(&context)))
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

/// Delivers until `setup --remove` ends it. `show` is given each message that is
/// sent, and each warning when it begins.
pub fn watch(
    new_context: ContextFactory,
    front_end: FrontEnd,
    show: impl Fn(&Reply<Delivered>),
) -> Result<Reply<Delivered>> {
    let context = new_context()?;
    let routes = Routes::new(context.config.readable()?);
    if routes.usable().next().is_none()
        && context.config.run_channels().next().is_none()
        && !routes.mistakes().is_empty()
    {
        let result = Delivered {
            is_broken: true,
            ..Delivered::default()
        };
        return Ok(Reply::new(&context.clock, result, Vec::new()).with_warnings(routes.mistakes()));
    }
    let Some(_watch_lock) = locks::watch_lock(&context.store)? else {
        return Ok(left_to_another(&context));
    };
    // A single pass ends soon, so the watcher waits for it and does not leave.
    let _lock = locks::delivery_lock(&context.store, Duration::MAX)?;

    let has_synced = Arc::new(AtomicBool::new(!SyncConfig::is_automatic(&context.config)));
    let flag = Arc::clone(&has_synced);
    std::thread::spawn(move || {
        background::keep_syncing(new_context, || flag.store(true, Ordering::Relaxed))
    });

    std::thread::spawn(move || access::keep_testing(new_context));
    let presence = Arc::new(Presence::announce(&context.store, Role::Delivery));
    let shared = Arc::clone(&presence);
    let desktop = std::thread::spawn(move || desktop::keep_ringing(new_context, &shared));

    let mut driver = Driver::new(
        new_context,
        front_end,
        &context,
        Mode::Watch,
        StoreWatcher::default(),
    );
    let mut reported = Reported::default();
    while !presence.is_dismissed() {
        driver.is_syncing = !has_synced.load(Ordering::Relaxed);
        let (unsent, mut warnings) = match driver.step() {
            Ok(plan) => (plan.unsent, plan.warnings),
            Err(error) => (0, vec![error.into()]),
        };
        if !driver.is_syncing {
            warnings.extend(sync_failure(&context));
        }
        let mut activity = driver.take_activity();
        activity.warnings.extend(reported.keep_new(warnings));
        if !activity.sent.is_empty() || !activity.runs.is_empty() || !activity.warnings.is_empty() {
            let clock =
                new_context().map_or_else(|_| context.clock.clone(), |current| current.clock);
            let is_broken = activity.has_unrecorded_send;
            show(&reply_from(activity, unsent, is_broken, &clock));
        }
        driver.wait(TICK);
    }
    let _ = desktop.join();
    Ok(Reply::new(&context.clock, Delivered::default(), Vec::new()))
}

/// Sends a test message. It touches neither the store nor the delivery state, so it works beside a
/// watcher.
pub fn send_test(context: &Context, name: &str) -> Result<Box<Reply>> {
    let config = context.config.readable()?;
    let channel = if Channel::named(name).is_default_alias() {
        choose_channel(name, Field::Test, context)?
    } else {
        Channel::named(name)
    };
    if let Some(run_config) = config.run_channel(&channel) {
        return try_channel(channel, run_config, context).map(Reply::boxed);
    }
    let Some(route) = Routes::new(config).get(&channel).cloned() else {
        if config.channels.contains_key(&channel) {
            return Err(config
                .error(ConfigErrorKind::SentElsewhere(channel.to_string()))
                .into());
        }
        return Err(Error::input(
            Field::Test,
            ChannelChoiceError::NotConfigured {
                name: name.to_owned(),
                config: config.path.clone(),
            },
        ));
    };
    let clock = &context.clock;
    let message = Message::announcement(compose::test(&channel, clock));
    let failure = route?.call(|service| service.send(&message, clock)).err();
    let result = Tested {
        channel,
        was_sent: failure.is_none(),
    };
    Ok(Reply::new(clock, result, Vec::new())
        .with_warnings(failure.map(|failure| Warning::new(failure.cause)))
        .boxed())
}

/// Returns why the last sync failed, unless that is among the warnings of every request already.
fn sync_failure(context: &Context) -> Option<Warning> {
    if !SyncConfig::is_automatic(&context.config) {
        return None;
    }
    let SyncFailure { since, cause, .. } = status::last_failure(&context.store)?;
    status::warning(&context.store, &context.clock)
        .is_none()
        .then_some(sync_failing_warning(since, cause, &context.clock))
}

fn left_to_another(context: &Context) -> Reply<Delivered> {
    Reply::new(
        &context.clock,
        Delivered {
            is_left_to_another: true,
            ..Delivered::default()
        },
        Vec::new(),
    )
    .with_notices([Notice::new(
        "Another `tickler deliver` is already running, so the sending is left to it.",
    )])
}

fn reply_from(
    activity: Activity,
    unsent: usize,
    is_broken: bool,
    clock: &Clock,
) -> Reply<Delivered> {
    let result = Delivered {
        unsent,
        is_broken,
        is_left_to_another: false,
        runs: activity.runs,
    };
    Reply {
        has_changed: activity.has_changed,
        warnings: activity.warnings,
        ..Reply::new(clock, result, activity.sent)
    }
}
