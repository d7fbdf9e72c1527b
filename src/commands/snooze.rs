//! `snooze`: moves ticklers, or single occurrences, into the future.

use jiff::Timestamp;

use super::changes::add_note;
use super::context::Context;
use super::filter::Filter;
use super::reply::{Reply, ReplyKind};
use super::scheduling::Scheduler;
use super::series;
use super::targets::Targets;
use crate::error::{Error, Field, InputError, Result, WithField};
use crate::model::{self, Tickler};
use crate::notice::Notice;
use crate::store::Transaction;
use crate::store::change_log::Operation;
use crate::time::{Clock, Duration, Phrase, When, Zone};

/// A request to put ticklers off.
#[derive(Debug)]
pub struct Snooze {
    pub selection: Selection,
    pub options: SnoozeOptions,
}

/// Which ticklers a snooze moves.
#[derive(Debug)]
pub enum Selection {
    Named(Targets),
    /// Every pending tickler that matches. None of them is moved to an earlier time.
    Matching(Box<Filter>),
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
    /// Counted from the due, or from now if the tickler is overdue.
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

/// Moves the ticklers that the request selects.
pub fn snooze(context: &Context, request: &Snooze) -> Result<Reply> {
    let mut transaction = context.begin()?;
    match &request.selection {
        Selection::Named(targets) => {
            let ticklers = targets.find(&mut transaction)?;
            snooze_found(context, transaction, ticklers, &request.options)
        }
        Selection::Matching(filter) => {
            let mut ticklers: Vec<Tickler> = transaction
                .document()
                .ticklers
                .iter()
                .filter(|tickler| tickler.is_pending() && filter.matches_for_change(tickler))
                .cloned()
                .collect();
            model::sort(&mut ticklers);
            let reply = move_all(context, transaction, ticklers, &request.options, false)?;
            Ok(reply.with_notices(filter.time_notices()))
        }
    }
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
        tickler.postpone(due);
        tickler.schedule.set_all_day(all_day);
        scheduler
            .notices
            .extend(add_note(&mut tickler, options.note.as_deref(), clock.now)?);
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
            let due = duration
                .after(tickler.due().max(clock.now), zone)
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
    // A series of whole days stays one, so that its later occurrences are whole days too.
    let is_all_day_series = tickler.schedule.all_day() && tickler.series().is_some();
    Ok((when.at, when.is_all_day() || is_all_day_series))
}

fn in_future(when: When, text: &str, clock: &Clock) -> Result<When, InputError> {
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
