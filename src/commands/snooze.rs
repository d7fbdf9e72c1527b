//! `snooze`: moves ticklers, or single occurrences, into the future.

use std::fmt;
use std::fmt::Formatter;

use jiff::{SignedDuration, Timestamp};

use super::changes::add_note;
use super::schedule::{Kept, ScheduleError, Scheduler};
use super::{Context, Filter, Previewed, Selection, successors};
use crate::commands::Proposal;
use crate::commands::schedule::reopened_notice;
use crate::commands::successors::moved_past_slots_notice;
use crate::language::{Duration, Phrase, Precision, TimeError, When};
use crate::model::{Due, Tickler};
use crate::render::confirmation::due_and_distance;
use crate::render::text::write_lines;
use crate::render::tickler::due_for_person;
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::change_log::Operation;
use crate::store::{StoredInstant, Transaction};
use crate::time::{Clock, Zone, just_before, saturating_add};
use crate::util::error::{Error, Field, Result, WithField};
use crate::util::notice::Notice;
use crate::util::text::quote;

/// A request to put ticklers off.
#[derive(Debug)]
pub struct Snooze {
    pub selection: Selection,
    pub options: SnoozeOptions,
}

#[derive(Debug)]
pub struct SnoozeOptions {
    pub delay: Delay,
    /// The zone to read the time in, if not the tickler's own.
    pub zone: Option<Zone>,
    /// When the user gave the time, if not now. If that time has since passed, the tickler is due
    /// at once.
    pub said_at: Option<Timestamp>,
    pub note: Option<String>,
}

/// How far a snooze moves a tickler.
#[derive(Clone, Debug)]
pub enum Delay {
    /// Counted from the due, or from now if the tickler is overdue or undated.
    By(Duration),
    /// A time that is resolved in each tickler's zone. An error about it names `field`.
    Until { phrase: Box<Phrase>, field: Field },
}

impl Delay {
    /// Whether the delay counts from some moment, and so names no hour.
    fn is_counted(&self, clock: &Clock) -> bool {
        match self {
            Self::By(_) => true,
            Self::Until { phrase, .. } => phrase
                .resolve(&clock.local, clock)
                .is_ok_and(|when| when.precision == Precision::FromNow),
        }
    }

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

/// Moves the selected ticklers. A tickler selected by a filter is never moved earlier, or past a
/// slot of its series.
pub fn snooze(context: &Context, request: &Snooze) -> Result<Reply<Snoozed>> {
    let now = context.clock.now;
    let mut transaction = context.begin()?;
    let mut ticklers = request.selection.find(&mut transaction)?;
    let Selection::Matching(filter) = &request.selection else {
        return snooze_found(context, transaction, ticklers, &request.options);
    };
    ticklers.retain(|tickler| !tickler.timing.is_paused_when_due(now));
    let repeating = transaction
        .snapshot()
        .ticklers()
        .iter()
        .filter(|tickler| recurs_within(tickler, filter, now));
    let left_in_range = Notice::counted(
        repeating.count(),
        "series [has|have] later occurrences in that time, which a snooze does not move. To be left \
         alone, `tickler pause` them.",
).map(|notice| notice.with_aside_for_agents("As a tool call, that is snooze with pause true."));
    let runs_left = ticklers
        .extract_if(.., |tickler| !context.may_schedule(tickler))
        .count();
    let reply = move_all(context, transaction, ticklers, &request.options, false)?;
    Ok(reply
        .with_notices(filter.time_notices())
        .with_notices(left_in_range)
        .with_notices(Notice::counted(
            runs_left,
            "run(s) [was|were] not moved, since only the command line may move [it|them].",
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
    tickler.timing.schedule.set_all_day(all_day, &clock.local);
    Ok(Reply::new(clock, Previewed, vec![tickler]).with_notices(scheduler.notices))
}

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
    are_named: bool,
) -> Result<Reply<Snoozed>> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let mut moved = Vec::new();
    for mut tickler in ticklers {
        successors::ensure_can_reopen(&tickler, transaction.document())?;
        let (due, all_day) = new_due(&tickler, options, &mut scheduler, clock)?;
        let falls_again = due
            .instant()
            .is_some_and(|due| tickler.timing.slots_passed_by(due).any(|at| at > clock.now));
        match (are_named, due < tickler.due() && tickler.is_pending()) {
            (false, true) => {
                scheduler.notices.push(Notice::new(format!(
                    "{tickler} is due later than that already, and stays.",
                    tickler = tickler.label()
                )));
                continue;
            }
            (false, false) if falls_again => {
                scheduler.notices.push(Notice::new(format!(
                    "{} falls again before then, and stays as it is.",
                    tickler.label()
                )));
                continue;
            }
            (true, true) if !tickler.timing.is_undated() => {
                scheduler.notices.push(Notice::new(format!(
                    "That is earlier than it was due, {}.",
                    due_for_person(&tickler, clock)
                )))
            }
            _ => {}
        }
        if due == tickler.due() && tickler.is_pending() && options.note.is_none() {
            scheduler.notices.push(Notice::new(format!(
                "{} was due then already; nothing changed.",
                tickler.label()
            )));
            moved.push(tickler);
            continue;
        }
        if !tickler.is_pending() {
            scheduler.notices.push(reopened_notice());
        }
        let before = tickler.clone();
        tickler.snooze(due, clock.now);
        tickler.timing.is_due_counted = options.delay.is_counted(clock);
        scheduler
            .notices
            .extend(moved_past_slots_notice(&tickler, clock));
        tickler
            .timing
            .schedule
            .set_all_day(all_day, options.zone.as_ref().unwrap_or(&clock.local));
        scheduler
            .notices
            .extend(add_note(&mut tickler, options.note.as_deref(), clock.now)?);
        scheduler.notices.extend(context.review(Proposal {
            run_options: Default::default(),
            before: Some(&before),
            after: &tickler,
            names_channel: false,
        })?);
        scheduler.review_due(&tickler);
        if tickler.is_exhausted() {
            scheduler
                .notices
                .push(Notice::new(format!(
            "The nag of {tickler} is exhausted, so it will stay silent. To hear of it again, edit \
             it with a new nag or due.", tickler = tickler.label())));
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
    let zone = options.zone.as_ref().unwrap_or(tickler.timing.zone(clock));
    let when = match &options.delay {
        Delay::By(duration) => {
            let start = if tickler.series().is_some() {
                tickler.due()
            } else {
                tickler.timing.shown_due(clock)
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
            return Ok((due.into(), tickler.timing.schedule.all_day()));
        }
        Delay::Until { phrase, field } => {
            let then = clock.at(options.said_at.unwrap_or(clock.now));
            let mut reader = Scheduler::new(&then);
            let due = reader.resolve_keeping(
                phrase,
                zone,
                Kept::of_arrival(tickler, zone, clock),
                field.clone(),
            )?;
            scheduler.notices.append(&mut reader.notices);
            let Some(when) = due else {
                return match tickler.series() {
                    Some(_) => Err(Error::input(
                        Field::Duration,
                        ScheduleError::SomedayInSeries,
                    )),
                    None => Ok((Due::Someday, false)),
                };
            };
            let when = in_future(when, phrase.text(), &then).with_field(field.clone())?;
            if when.at > clock.now {
                when
            } else {
                When::exactly(
                    saturating_add(clock.now, SignedDuration::from_secs(1)),
                    zone,
                )
            }
        }
    };
    // A series of whole days stays one, so that its later occurrences are whole days too.
    let is_all_day_series = tickler.timing.schedule.all_day() && tickler.series().is_some();
    Ok((when.at.into(), when.is_all_day() || is_all_day_series))
}

/// Rejects a time that has come. `text` is how it was typed.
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
    #[error("{0}\nhint: a time such as \"monday morning\" also works")]
    NeitherDurationNorTime(TimeError),
    #[error(
        "{} is {}, and it is now {}\nhint: give a time in the future",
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

pub struct Snoozed;

impl CommandResult for Snoozed {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        if text.reply.ticklers.is_empty() {
            return writeln!(out, "No pending tickler is due in that time.");
        }
        write_lines(out, &text.reply.ticklers, |tickler| {
            let (name, due) = (text.name(tickler), text.entry(tickler).due());
            if text.is_for_person() {
                format!(
                    "Snoozed {name} until {}.",
                    due_and_distance(tickler, &text.reply.clock)
                )
            } else if tickler.timing.is_undated() {
                format!("Snoozed {name} until {due}")
            } else {
                format!(
                    "Snoozed {name} until {due} ({})",
                    StoredInstant::from(tickler.due())
                )
            }
        })
    }

    fn schedules(&self) -> bool {
        true
    }

    fn form(&self) -> Form {
        Form::Changed
    }
}
