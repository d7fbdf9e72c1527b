//! `snooze`: moves ticklers, or single occurrences, into the future.

use std::fmt;
use std::fmt::Formatter;

use jiff::Timestamp;

use super::changes::add_note;
use super::context::Context;
use super::filter::Filter;
use super::schedule::{ScheduleError, Scheduler};
use super::{Previewed, Selection, successors};
use crate::error::{Error, Field, Result, WithField};
use crate::model::{Due, Label, Tickler};
use crate::notice::Notice;
use crate::render::text::write_lines;
use crate::render::{CommandResult, Form, Medium, Reply, Text};
use crate::runs::approval::{ApprovalScope, approve, ensure_may_schedule};
use crate::store::change_log::Operation;
use crate::store::{StoredInstant, Transaction};
use crate::support::text::quote;
use crate::time::{Clock, Duration, Phrase, TimeError, When, Zone, just_before};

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
            .and_then(|phrase| phrase.resolve_due(&clock.local, clock).map(|_| phrase));
        match phrase {
            Ok(phrase) => Ok(Self::Until {
                phrase: Box::new(phrase),
                field: Field::Duration,
            }),
            Err(error) if text.contains([' ', ':', '/']) => {
                Err(Error::input(Field::Duration, error))
            }
            Err(_) => Err(Error::input(
                Field::Duration,
                SnoozeError::NeitherDurationNorTime(duration_error),
            )),
        }
    }
}

/// Moves the ticklers that the request selects. One that a filter selects is never moved to an
/// earlier time.
pub fn snooze(context: &Context, request: &Snooze) -> Result<Reply<Snoozed>> {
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
    let left_in_range = Notice::counted(
        repeating.count(),
        "series have later occurrences in that time, which a snooze does not move. To be left \
         alone, `tickler pause` them (snooze with pause true).",
    );
    let runs_left = ticklers
        .extract_if(.., |tickler| ensure_may_schedule(context, tickler).is_err())
        .count();
    let reply = move_all(context, transaction, ticklers, &request.options, false)?;
    Ok(reply
        .with_notices(filter.time_notices())
        .with_notices(left_in_range)
        .with_notices(Notice::counted(
            runs_left,
            "run(s) were not moved, since only the command line may move them.",
        )))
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
) -> Result<Reply<Previewed>> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let (due, all_day) = new_due(&tickler, options, &mut scheduler, clock)?;
    tickler.postpone(due);
    tickler.schedule.set_all_day(all_day, &clock.local);
    Ok(Reply::new(clock, Previewed, vec![tickler]).with_notices(scheduler.notices))
}

/// Like [`snooze`], for ticklers that the caller has found in `transaction`.
pub fn snooze_found(
    context: &Context,
    transaction: Transaction,
    ticklers: Vec<Tickler>,
    options: &SnoozeOptions,
) -> Result<Reply<Snoozed>> {
    move_all(context, transaction, ticklers, options, true)
}

fn move_all(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    options: &SnoozeOptions,
    may_move_earlier: bool,
) -> Result<Reply<Snoozed>> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let mut moved = Vec::new();
    for mut tickler in ticklers {
        successors::ensure_can_reopen(&tickler, transaction.document())?;
        let (due, all_day) = new_due(&tickler, options, &mut scheduler, clock)?;

        if due < tickler.due() && !may_move_earlier {
            scheduler
                .notices
                .push(Notice::due_later_already(tickler.label()));
            continue;
        }
        if !tickler.is_pending() {
            scheduler.notices.push(Notice::reopened());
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
                .push(Notice::nag_exhausted(tickler.label()));
        }
        transaction.put(tickler.clone());
        moved.push(tickler);
    }
    let reply = context.commit(transaction, Operation::Snooze, Snoozed, moved)?;
    Ok(reply.with_notices(scheduler.notices))
}

/// Returns the tickler's new due, and whether it then counts as a whole day.
fn new_due(
    tickler: &Tickler,
    options: &SnoozeOptions,
    scheduler: &mut Scheduler,
    clock: &Clock,
) -> Result<(Due, bool)> {
    let zone = options.zone.as_ref().unwrap_or(tickler.zone(clock));
    let when = match &options.delay {
        Delay::By(duration) => {
            let start = if tickler.series().is_some() {
                tickler.due()
            } else {
                tickler.shown_due(clock)
            };
            let due = duration
                .after(
                    start
                        .instant()
                        .map_or(clock.now, |start| start.max(clock.now)),
                    zone,
                )
                .ok_or(ScheduleError::AfterYear9999)
                .with_field(Field::Duration)?;
            return Ok((due.into(), tickler.schedule.all_day()));
        }
        Delay::Until { phrase, field } => {
            let Some(when) = scheduler.resolve_due(phrase, zone, field.clone())? else {
                return match tickler.series() {
                    Some(_) => Err(Error::input(
                        Field::Duration,
                        ScheduleError::SomedayInSeries,
                    )),
                    None => Ok((Due::Someday, false)),
                };
            };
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
    // A series of whole days stays one, so that its later occurrences are whole days too.
    let is_all_day_series = tickler.schedule.all_day() && tickler.series().is_some();
    Ok((when.at.into(), when.is_all_day() || is_all_day_series))
}

/// Refuses a time that has come. `text` is how it was typed.
pub(super) fn in_future(when: When, text: &str, clock: &Clock) -> Result<When, SnoozeError> {
    if when.at > clock.now {
        return Ok(when);
    }
    Err(SnoozeError::NotInTheFuture {
        text: text.to_owned(),
        at: when.at,
        zone: when.zone,
        now: clock.now,
        local: clock.local.clone(),
    })
}

/// Why a tickler cannot be put off as it was asked.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SnoozeError {
    #[error("{0}, or a time such as \"monday morning\"")]
    NeitherDurationNorTime(TimeError),
    #[error(
        "{} is {}, and it is now {}; give a time in the future",
        quote(.text), .zone.show(*.at), .local.show(*.now)
    )]
    NotInTheFuture {
        text: String,
        at: Timestamp,
        zone: Zone,
        now: Timestamp,
        local: Zone,
    },
}

impl Notice {
    fn due_later_already(tickler: Label) -> Self {
        Self::new(format!(
            "{tickler} is due later than that already, and stays."
        ))
    }

    fn nag_exhausted(tickler: Label) -> Self {
        Self::new(format!(
            "The nag of {tickler} is exhausted, so it will stay silent. To hear of it again, edit \
             it with a new nag or due."
        ))
    }
}

/// The result of `snooze`.
pub struct Snoozed;

impl CommandResult for Snoozed {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if text.reply.ticklers.is_empty() {
            return writeln!(out, "No pending tickler is due in that time.");
        }
        write_lines(out, &text.reply.ticklers, |tickler| {
            let line = format!(
                "Snoozed {} until {}",
                text.name(tickler),
                text.entry(tickler).due()
            );
            if text.medium == Medium::Terminal || tickler.is_undated() {
                return line;
            }
            format!("{line} ({})", StoredInstant::from(tickler.due()))
        })
    }

    fn form(&self) -> Form {
        Form::Changed
    }
}
