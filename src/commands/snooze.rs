//! `snooze`: moves ticklers, or single occurrences, into the future.

use jiff::Timestamp;

use super::approval::{ApprovalScope, approve, ensure_may_schedule};
use super::changes::add_note;
use super::context::Context;
use super::filter::Filter;
use super::reply::{Reply, ReplyKind};
use super::scheduling::Scheduler;
use super::{Selection, series};
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::model::{Schedule, Tickler};
use crate::notice::{Counted, Notice};
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::time::{Clock, Duration, Phrase, When, Zone, just_before};

/// A request to put ticklers off.
#[derive(Debug)]
pub struct Snooze {
    pub selection: Selection,
    pub options: SnoozeOptions,
}

/// How a snooze moves each tickler.
#[derive(Debug)]
pub struct SnoozeOptions {
    pub delay: Delay,
    /// The zone to read the time in, if not the tickler's own.
    pub zone: Option<Zone>,
    pub note: Option<String>,
}

/// How far a snooze moves a tickler.
#[derive(Debug)]
pub enum Delay {
    /// Counted from the due, or from now if the tickler is overdue or undated.
    By(Duration),
    /// A time that is resolved in each tickler's zone. An error about it names `field`.
    Until { phrase: Box<Phrase>, field: Field },
    /// A time that was resolved when it was said. A whole day starts by each tickler's zone.
    UntilResolved { text: String, when: When },
}

impl Delay {
    /// Reads a duration, or else a time.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self> {
        let duration_error = match Duration::parse(text.trim().trim_start_matches("for ")) {
            Ok(duration) => return Ok(Self::By(duration)),
            Err(error) => error,
        };
        let phrase = Phrase::parse(text, clock)
            .and_then(|phrase| phrase.resolve(&clock.local, clock).map(|_| phrase));
        let problem = match phrase {
            Ok(phrase) => {
                return Ok(Self::Until {
                    phrase: Box::new(phrase),
                    field: Field::Duration,
                });
            }
            Err(time_error) if text.contains([' ', ':', '/']) => InputError::Time(time_error),
            Err(_) => InputError::NeitherDurationNorTime(duration_error),
        };
        Err(Error::input(Field::Duration, problem))
    }
}

/// Moves the ticklers that the request selects. One that a filter selects is never moved to an
/// earlier time.
pub fn snooze(context: &Context, request: &Snooze) -> Result<Reply> {
    let now = context.clock.now;
    let mut transaction = context.begin()?;
    let mut ticklers = request.selection.find(&mut transaction)?;
    let Selection::Matching(filter) = &request.selection else {
        return snooze_found(context, transaction, ticklers, &request.options);
    };
    ticklers.retain(|tickler| !tickler.is_paused_when_due(now));
    let repeating = transaction
        .snapshot()
        .ticklers()
        .iter()
        .filter(|tickler| recurs_within(tickler, filter, now));
    let left_in_range = Notice::counted(repeating.count(), Counted::SeriesLeftInRange);
    let runs_left = ticklers
        .extract_if(.., |tickler| ensure_may_schedule(context, tickler).is_err())
        .count();
    let reply = move_all(context, transaction, ticklers, &request.options, false)?;
    Ok(reply
        .with_notices(filter.time_notices())
        .with_notices(left_in_range)
        .with_notices(Notice::counted(runs_left, Counted::RunsNotMoved)))
}

/// Whether `filter` matches an occurrence that is still to follow the pending `tickler`.
fn recurs_within(tickler: &Tickler, filter: &Filter, now: Timestamp) -> bool {
    let start = filter
        .due_from
        .as_ref()
        .map_or(now, |from| from.at.max(now));
    let mut later = tickler.later_occurrences(just_before(start));
    tickler.is_pending()
        && later
            .next()
            .is_some_and(|next| filter.matches_for_change(&next))
}

/// Returns the tickler as a snooze would leave it, and changes nothing.
pub fn preview_snooze(
    context: &Context,
    mut tickler: Tickler,
    options: &SnoozeOptions,
) -> Result<Reply> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let (due, all_day) = new_due(&tickler, options, &mut scheduler, clock)?;
    tickler.postpone(due);
    tickler.schedule.set_all_day(all_day, &clock.local);
    Ok(Reply::new(clock, ReplyKind::Previewed, vec![tickler]).with_notices(scheduler.notices))
}

/// Like [`snooze`], for ticklers that the caller has found in `transaction`.
pub fn snooze_found(
    context: &Context,
    transaction: Transaction,
    ticklers: Vec<Tickler>,
    options: &SnoozeOptions,
) -> Result<Reply> {
    move_all(context, transaction, ticklers, options, true)
}

fn move_all(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    options: &SnoozeOptions,
    may_move_earlier: bool,
) -> Result<Reply> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let mut moved = Vec::new();
    for mut tickler in ticklers {
        series::ensure_can_reopen(&tickler, transaction.document())?;
        let (due, all_day) = new_due(&tickler, options, &mut scheduler, clock)?;

        if due < tickler.due() && !may_move_earlier {
            scheduler
                .notices
                .push(Notice::DueLaterAlready(tickler.label()));
            continue;
        }
        if !tickler.is_pending() {
            scheduler.notices.push(Notice::Reopened);
        }
        let before = tickler.clone();
        tickler.snooze(due, clock.now);
        tickler
            .schedule
            .set_all_day(all_day, options.zone.as_ref().unwrap_or(&clock.local));
        scheduler
            .notices
            .extend(add_note(&mut tickler, options.note.as_deref(), clock.now)?);
        scheduler.notices.extend(approve(
            context,
            Some(&before),
            &tickler,
            ApprovalScope::ChangeOnly,
        )?);
        scheduler.review_due(&tickler);
        if tickler.is_exhausted() {
            scheduler
                .notices
                .push(Notice::NagExhausted(tickler.label()));
        }
        transaction.put(tickler.clone());
        moved.push(tickler);
    }
    let reply = context.commit(transaction, Operation::Snooze, ReplyKind::Snoozed, moved)?;
    Ok(reply.with_notices(scheduler.notices))
}

/// Returns the tickler's new due, and whether it then counts as a whole day.
fn new_due(
    tickler: &Tickler,
    options: &SnoozeOptions,
    scheduler: &mut Scheduler,
    clock: &Clock,
) -> Result<(Timestamp, bool)> {
    let zone = options.zone.as_ref().unwrap_or(tickler.zone(clock));
    let when = match &options.delay {
        Delay::By(duration) => {
            let start = match tickler.schedule {
                Schedule::Undated => clock.now,
                Schedule::Once { .. } => tickler.shown_due(clock),
                Schedule::Series(_) => tickler.due(),
            };
            let due = duration
                .after(start.max(clock.now), zone)
                .ok_or(InputError::AfterYear9999)
                .with_field(Field::Duration)?;
            return Ok((due, tickler.schedule.all_day()));
        }
        Delay::Until { phrase, field } => {
            let when = scheduler.resolve(phrase, zone, field.clone())?;
            in_future(when, phrase.text(), clock).with_field(field.clone())?
        }
        Delay::UntilResolved { text, when } => {
            scheduler.note_guesses(when);
            let mut when = when.clone();
            if when.is_all_day() {
                when.at = zone.start_of_day(when.date()).unwrap_or(when.at);
            }
            in_future(when, text, clock).with_field(Field::Duration)?
        }
    };
    if when.is_someday() && tickler.series().is_some() {
        return Err(Error::input(Field::Duration, InputError::SomedayInSeries));
    }
    // A series of whole days stays one, so that its later occurrences are whole days too.
    let is_all_day_series = tickler.schedule.all_day() && tickler.series().is_some();
    Ok((when.at, when.is_all_day() || is_all_day_series))
}

/// Refuses a time that has come. `text` is how it was typed.
pub(super) fn in_future(when: When, text: &str, clock: &Clock) -> Result<When, InputError> {
    if when.at > clock.now {
        return Ok(when);
    }
    Err(InputError::NotInTheFuture {
        text: text.to_owned(),
        at: when.at,
        zone: when.zone,
        now: clock.now,
        local: clock.local.clone(),
    })
}
