//! Keeps the one-offs of Claude Code's own scheduler as ticklers, since it drops them without a
//! word when its conversation ends.
//!
//! Such a tickler is removed only when its job is known to have fired or to have been cancelled. In
//! any doubt it comes due.

use jiff::{SignedDuration, Timestamp};

use super::hook_event::{EventKind, HookEvent, ScheduledJob};
use crate::commands::Context;
use crate::error::Result;
use crate::model::{MAX_TITLE_CHARS, Origin, Tickler, Via};
use crate::store::change_log::Operation;
use crate::store::kept_schedules::{self, KeptSchedule};
use crate::support::digest::{derived_id, hash};
use crate::support::text::{one_line, shorten_chars};
use crate::time::saturating_add;

/// A tickler is due this long after its job, which gives the conversation time to fire that itself.
const GRACE: SignedDuration = SignedDuration::from_mins(5);
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A fork that starts this soon after an exit is that conversation, moved to the background.
const FORK_FOLLOWS_WITHIN: SignedDuration = SignedDuration::from_mins(2);
const MAX_PROMPT_CHARS: usize = 20_000;
const MAX_JOBS: usize = 100;

/// What an event changes.
#[derive(Default)]
struct Plan {
    schedules: Vec<KeptSchedule>,
    added: Vec<KeptSchedule>,
    removed: Vec<KeptSchedule>,
}

/// Brings the ticklers into step with what `event` says of the conversation's jobs. If it brings
/// nothing new, nothing is written.
pub fn follow(event: &HookEvent, context: &Context) -> Result<()> {
    let Some(session) = event
        .session_id()
        .filter(|_| context.config.agents.keeps_schedules())
    else {
        return Ok(());
    };
    let store = &context.store;
    let known = kept_schedules::load(store);
    if known.is_empty() && event.one_off_jobs().is_none_or(|jobs| jobs.is_empty()) {
        return Ok(());
    }
    if plan(known.clone(), event, session, context)?.schedules == known {
        return Ok(());
    }
    // The plan is made again under the lock, since other conversations share the file.
    let mut transaction = context.begin()?;
    let Plan {
        schedules,
        added,
        removed,
    } = plan(kept_schedules::load(store), event, session, context)?;
    // A tickler that somebody has dealt with or moved is theirs now.
    let is_untouched = |schedule: &&KeptSchedule| {
        transaction
            .get(&schedule.tickler_id)
            .is_some_and(|tickler| {
                tickler.is_pending() && tickler.schedule.due() == due(schedule.fires_at)
            })
    };
    let ids: Vec<String> = removed
        .iter()
        .filter(is_untouched)
        .map(|schedule| schedule.tickler_id.clone())
        .collect();
    transaction.remove(&ids);
    for schedule in &added {
        if transaction.get(&schedule.tickler_id).is_none() {
            transaction.put(tickler_for(schedule, session, context)?);
        }
    }
    // The ticklers must be there before the file says that they are.
    transaction.commit_and_then(Via::Tickler, Operation::Keep, || {
        kept_schedules::save(store, &schedules)
    })
}

fn due(fires_at: Timestamp) -> Timestamp {
    saturating_add(fires_at, GRACE)
}

fn plan(
    mut schedules: Vec<KeptSchedule>,
    event: &HookEvent,
    session_id: &str,
    context: &Context,
) -> Result<Plan> {
    let now = context.clock.now;
    let session = Some(hash(session_id));
    let project = context.present_project()?;
    schedules.retain(|schedule| {
        now.duration_since(schedule.fires_at) < KEPT_FOR
            && schedule
                .exited_at
                .is_none_or(|at| now.duration_since(at) < FORK_FOLLOWS_WITHIN)
    });
    let mut plan = Plan::default();
    match event.kind {
        EventKind::Start => {
            // A fork continues the conversation that was left last, and no other.
            let last_exit = schedules
                .iter()
                .filter(|schedule| schedule.project == project)
                .filter_map(|schedule| schedule.exited_at)
                .max();
            // With both the plugin and `setup`, each event arrives twice.
            let has_taken_over = schedules.iter().any(|schedule| schedule.session == session);
            for schedule in &mut schedules {
                // A clear keeps the jobs under a new id, and so does a move to the background.
                let takes_over = if schedule.exited_at.is_some() {
                    event.is_fork() && !has_taken_over && schedule.exited_at == last_exit
                } else {
                    event.is_after_clear()
                };
                if takes_over && schedule.session.is_none() && schedule.project == project {
                    schedule.session.clone_from(&session);
                    plan.added
                        .extend(schedule.exited_at.take().map(|_| schedule.clone()));
                }
                schedule.is_listed &= schedule.session != session;
            }
        }
        EventKind::Prompt => {
            let prompt = event.prompt().map(kept_form);
            schedules.sort_by_key(|schedule| (!schedule.is_listed, schedule.fires_at));
            let fired = schedules.iter().position(|schedule| {
                schedule.session == session && Some(&schedule.prompt) == prompt.as_ref()
            });
            plan.removed
                .extend(fired.map(|index| schedules.remove(index)));
        }
        EventKind::End if event.is_ended_by_clear() => {
            for schedule in schedules
                .iter_mut()
                .filter(|schedule| schedule.session == session)
            {
                schedule.session = None;
            }
        }
        EventKind::End if event.is_ended_by_exit() => {
            let is_stopped = |schedule: &&mut KeptSchedule| {
                schedule.session == session && schedule.is_listed && now < schedule.fires_at
            };
            for schedule in schedules.iter_mut().filter(is_stopped) {
                schedule.session = None;
                schedule.exited_at = Some(now);
                plan.removed.push(schedule.clone());
            }
        }
        EventKind::End => {}
        EventKind::Stop => {
            if let Some(jobs) = event.one_off_jobs() {
                let listed = jobs
                    .iter()
                    .take(MAX_JOBS)
                    .filter_map(|job| schedule_for(job, session_id, &project))
                    .collect();
                follow_list(listed, &mut schedules, &mut plan, session.as_deref(), now);
            }
        }
    }
    schedules.sort_by(|a, b| a.tickler_id.cmp(&b.tickler_id));
    Ok(Plan { schedules, ..plan })
}

/// A job that has left the list before its time was cancelled, unless the conversation was started
/// anew meanwhile, which drops jobs too.
fn follow_list(
    listed: Vec<KeptSchedule>,
    schedules: &mut Vec<KeptSchedule>,
    plan: &mut Plan,
    session: Option<&str>,
    now: Timestamp,
) {
    let was_cancelled = |known: &mut KeptSchedule| {
        let has_left = listed.iter().all(|job| job.tickler_id != known.tickler_id);
        known.session.as_deref() == session && known.is_listed && has_left && now < known.fires_at
    };
    plan.removed.extend(schedules.extract_if(.., was_cancelled));
    for mut job in listed {
        let known = schedules
            .iter()
            .position(|known| known.tickler_id == job.tickler_id)
            .map(|index| schedules.remove(index));
        match known.filter(|known| known.exited_at.is_none()) {
            Some(known) => job.fires_at = known.fires_at,
            None => plan.added.push(job.clone()),
        }
        schedules.push(job);
    }
}

/// The tickler's id does not depend on the conversation's, which a clear changes.
fn schedule_for(job: &ScheduledJob, session_id: &str, project: &str) -> Option<KeptSchedule> {
    let prompt = Some(kept_form(&job.prompt)).filter(|prompt| !prompt.is_empty())?;
    Some(KeptSchedule {
        tickler_id: derived_id(&format!("scheduled {} {} {prompt}", job.id, job.schedule)),
        session: Some(hash(session_id)),
        project: project.to_owned(),
        prompt,
        fires_at: job.fires_at()?,
        is_listed: true,
        exited_at: None,
    })
}

fn kept_form(prompt: &str) -> String {
    shorten_chars(prompt.trim(), MAX_PROMPT_CHARS).into_owned()
}

fn tickler_for(schedule: &KeptSchedule, session_id: &str, context: &Context) -> Result<Tickler> {
    let words: Vec<&str> = schedule.prompt.split_whitespace().collect();
    let title = shorten_chars(&one_line(&words.join(" ")), MAX_TITLE_CHARS).into_owned();
    let mut body = "This was scheduled in a conversation of Claude Code, and has not been seen to \
                    fire there."
        .to_owned();
    if title != schedule.prompt {
        body += &format!(" Its whole prompt:\n{}", schedule.prompt);
    }
    let origin = Origin {
        session: session_id.to_owned(),
        cwd: context.project_folder()?.to_string_lossy().into_owned(),
    };
    Ok(Tickler {
        body,
        creator: "claude-code".to_owned(),
        project: Some(schedule.project.clone()),
        created_at: Some(context.clock.now),
        origin: Some(Box::new(origin)),
        ..Tickler::new(schedule.tickler_id.clone(), title, due(schedule.fires_at))
    })
}
