//! Keeps the one-offs of Claude Code's own scheduler as ticklers, since it drops them silently when
//! its conversation ends.
//!
//! A kept tickler is removed only when its job is known to have fired or to have been cancelled.
//! Otherwise it comes due.

use jiff::{SignedDuration, Timestamp};

use super::hook_event::{EventKind, HookEvent, ScheduledJob};
use super::kept_schedules;
use super::kept_schedules::KeptSchedule;
use crate::commands::Context;
use crate::features::agents::config::AgentsConfig;
use crate::model::{MAX_TITLE_CHARS, Tickler, TicklerId, Via};
use crate::store::change_log::Operation;
use crate::time::saturating_add;
use crate::util::digest::hash;
use crate::util::error::Result;
use crate::util::text::{one_line, shorten_chars};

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
    /// The schedules as they are after the event.
    schedules: Vec<KeptSchedule>,
    /// The schedules that need a tickler.
    added: Vec<KeptSchedule>,
    /// The schedules whose tickler is no longer needed.
    removed: Vec<KeptSchedule>,
}

/// Brings the ticklers into step with what `event` says of the conversation's jobs. If it brings
/// nothing new, nothing is written.
pub fn follow(event: &HookEvent, context: &Context) -> Result<()> {
    let Some(session) = event
        .session_id()
        .filter(|_| AgentsConfig::of(&context.config).keeps_schedules())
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
                tickler.is_pending() && tickler.timing.schedule.due() == due(schedule.fires_at)
            })
    };
    let ids: Vec<TicklerId> = removed
        .iter()
        .filter(is_untouched)
        .map(|schedule| schedule.tickler_id.clone())
        .collect();
    transaction.remove(&ids);
    for schedule in &added {
        if transaction.get(&schedule.tickler_id).is_none() {
            transaction.put(tickler_for(schedule, context)?);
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
    let session = hash(session_id);
    let project = context.current_project()?.name;
    schedules.retain(|schedule| {
        now.duration_since(schedule.fires_at) < KEPT_FOR
            && schedule
                .exited_at
                .is_none_or(|at| now.duration_since(at) < FORK_FOLLOWS_WITHIN)
    });
    let mut plan = Plan {
        schedules,
        ..Plan::default()
    };
    match event.kind {
        EventKind::Start => plan.start(event, &session, &project),
        EventKind::Prompt => plan.remove_fired(event, &session),
        EventKind::End if event.is_ended_by_clear() => plan.release(&session),
        EventKind::End if event.is_ended_by_exit() => plan.cancel_at_exit(&session, now),
        EventKind::End | EventKind::Failure | EventKind::ToolCall | EventKind::Permission => {}
        EventKind::Stop => {
            if let Some(jobs) = event.one_off_jobs() {
                let listed = jobs
                    .iter()
                    .take(MAX_JOBS)
                    .filter_map(|job| schedule_for(job, session_id, &project))
                    .collect();
                plan.follow_list(listed, &session, now);
            }
        }
    }
    plan.schedules
        .sort_by(|a, b| a.tickler_id.cmp(&b.tickler_id));
    Ok(plan)
}

impl Plan {
    /// Hands a starting conversation the jobs of the one that it continues. A clear keeps the jobs
    /// under a new id, and so does a move to the background.
    fn start(&mut self, event: &HookEvent, session: &str, project: &str) {
        // A fork continues the conversation that was left last, and no other.
        let last_exit = self
            .schedules
            .iter()
            .filter(|schedule| schedule.project == project)
            .filter_map(|schedule| schedule.exited_at)
            .max();
        // With both the plugin and `setup`, each event arrives twice.
        let has_taken_over = self
            .schedules
            .iter()
            .any(|schedule| is_of(schedule, session));
        for schedule in &mut self.schedules {
            let takes_over = if schedule.exited_at.is_some() {
                event.is_fork() && !has_taken_over && schedule.exited_at == last_exit
            } else {
                event.is_after_clear()
            };
            if takes_over && schedule.session.is_none() && schedule.project == project {
                schedule.session = Some(session.to_owned());
                if schedule.exited_at.take().is_some() {
                    self.added.push(schedule.clone());
                }
            }
            if is_of(schedule, session) {
                schedule.is_listed = false;
            }
        }
    }

    /// Removes the schedule that has just fired as this prompt. If several have the same text, the
    /// earliest listed one is removed.
    fn remove_fired(&mut self, event: &HookEvent, session: &str) {
        let Some(prompt) = event.prompt().map(kept_form) else {
            return;
        };
        self.schedules
            .sort_by_key(|schedule| (!schedule.is_listed, schedule.fires_at));
        let fired = self.schedules.iter().position(|schedule| {
            is_of(schedule, session) && is_listed_as(&prompt, &schedule.prompt)
        });
        if let Some(index) = fired {
            self.removed.push(self.schedules.remove(index));
        }
    }

    /// Frees the jobs of a cleared conversation for the one that starts next.
    fn release(&mut self, session: &str) {
        for schedule in &mut self.schedules {
            if is_of(schedule, session) {
                schedule.session = None;
            }
        }
    }

    /// Cancels the waiting jobs, because Claude Code asks about them before it exits. They are
    /// remembered briefly, since moving to the background looks like an exit.
    fn cancel_at_exit(&mut self, session: &str, now: Timestamp) {
        for schedule in &mut self.schedules {
            if is_waiting_in(schedule, session, now) {
                schedule.session = None;
                schedule.exited_at = Some(now);
                self.removed.push(schedule.clone());
            }
        }
    }

    /// Updates the schedules from the conversation's job list. A job that disappears before its
    /// time was cancelled, unless the conversation was restarted, which also drops jobs.
    fn follow_list(&mut self, listed: Vec<KeptSchedule>, session: &str, now: Timestamp) {
        let was_cancelled = |known: &mut KeptSchedule| {
            let has_left = listed.iter().all(|job| job.tickler_id != known.tickler_id);
            has_left && is_waiting_in(known, session, now)
        };
        self.removed
            .extend(self.schedules.extract_if(.., was_cancelled));
        for mut job in listed {
            let known = self
                .schedules
                .iter()
                .position(|known| known.tickler_id == job.tickler_id)
                .map(|index| self.schedules.remove(index));
            match known.filter(|known| known.exited_at.is_none()) {
                Some(known) => job.fires_at = known.fires_at,
                None => self.added.push(job.clone()),
            }
            self.schedules.push(job);
        }
    }
}

/// Whether `prompt` is that of a job which is `listed` so. Claude Code lists only the start of a
/// long one, followed by `… [+N chars]`.
fn is_listed_as(prompt: &str, listed: &str) -> bool {
    let start = listed
        .strip_suffix(" chars]")
        .and_then(|text| text.rsplit_once("… [+"));
    prompt == listed || start.is_some_and(|(start, _)| prompt.starts_with(start.trim_end()))
}

fn is_of(schedule: &KeptSchedule, session: &str) -> bool {
    schedule.session.as_deref() == Some(session)
}

/// Whether the conversation has listed the job since it last started, and its time has not come.
fn is_waiting_in(schedule: &KeptSchedule, session: &str, now: Timestamp) -> bool {
    is_of(schedule, session) && schedule.is_listed && now < schedule.fires_at
}

/// Builds the schedule for `job`. The tickler's id does not depend on the conversation's id, which
/// `/clear` changes.
fn schedule_for(job: &ScheduledJob, session_id: &str, project: &str) -> Option<KeptSchedule> {
    let prompt = Some(kept_form(&job.prompt)).filter(|prompt| !prompt.is_empty())?;
    Some(KeptSchedule {
        tickler_id: TicklerId::derived(&format!("scheduled {} {} {prompt}", job.id, job.schedule)),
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

fn tickler_for(schedule: &KeptSchedule, context: &Context) -> Result<Tickler> {
    let words: Vec<&str> = schedule.prompt.split_whitespace().collect();
    let title = shorten_chars(&one_line(&words.join(" ")), MAX_TITLE_CHARS).into_owned();
    let mut body = "This was scheduled in a conversation of Claude Code, and has not been seen to \
                    fire there."
        .to_owned();
    if title != schedule.prompt {
        body += &format!(" Its whole prompt:\n{}", schedule.prompt);
    }
    let mut tickler = Tickler::new(
        schedule.tickler_id.clone(),
        title,
        due(schedule.fires_at).into(),
    )
    .with_body(body);
    tickler.content.project = Some(context.current_project()?);
    tickler.provenance = context.provenance("claude-code");
    Ok(tickler)
}
