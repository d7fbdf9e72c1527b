//! `snooze`: moves ticklers, or single occurrences, into the future.

use super::filter::Selection;
use super::labels::add_note;
use super::request::{List, Scope, Snooze};
use super::schedule::Scheduler;
use super::{Context, Outcome, Reply};
use crate::model::tickler::{self, Tickler};
use crate::store::{Document, Transaction};
use crate::support::error::{Blame, Error, Result};
use crate::support::text::quote;
use crate::time::{Clock, Duration, Precision, When};

pub(super) const REOPENED: &str = "It was done, and is pending again.";

pub fn snooze(context: &Context, request: &Snooze) -> Result<Reply> {
    let delay = Delay::of(request, &context.clock)?;
    let selection = selection(request, context)?;
    let mut transaction = context.begin()?;
    let Some(selection) = selection else {
        let ticklers = request.targets.find(&mut transaction)?;
        return snooze_these(context, transaction, ticklers, &delay, request);
    };
    let is_meant = |tickler: &&Tickler| tickler.is_pending() && selection.holds_strictly(tickler);
    let mut ticklers: Vec<Tickler> =
        transaction.document().ticklers.iter().filter(is_meant).cloned().collect();
    tickler::sort(&mut ticklers);
    Ok(snooze_these(context, transaction, ticklers, &delay, request)?.with_notes(selection.readings))
}

pub(super) fn snooze_these(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    delay: &Delay,
    request: &Snooze,
) -> Result<Reply> {
    let clock = &context.clock;
    let (mut scheduler, mut moved) = (Scheduler::new(clock), Vec::new());
    let zone = scheduler.zone("tz", request.tz.as_deref())?;
    for mut tickler in ticklers {
        ensure_reopenable(&tickler, transaction.document())?;
        let zone = zone.as_ref().unwrap_or(tickler.zone(clock)).clone();
        let due = match delay {
            Delay::After(duration) => {
                let too_far = || Error::input("duration", "it ends after the year 9999; give a shorter one");
                duration.after(tickler.due.max(clock.now), &zone).ok_or_else(too_far)?
            }
            Delay::Until { field, text } => {
                let when = ahead(scheduler.read(field, text, &zone)?, field, text, clock)?;
                // A series of whole days stays one.
                tickler.all_day =
                    when.precision == Precision::Day || (tickler.all_day && tickler.series.is_some());
                when.at
            }
        };
        if request.before.is_some() && due < tickler.due {
            scheduler.notes.push(format!("{} is due later than that already, and stays.", tickler.name()));
            continue;
        }
        if !tickler.is_pending() {
            scheduler.notes.push(REOPENED.to_owned());
        }
        tickler.postpone(due);
        scheduler.notes.extend(add_note(&mut tickler, request.note.as_deref(), context)?);
        scheduler.review_due(&tickler);
        if tickler.is_exhausted() {
            let (name, mend) = (tickler.name(), "To hear of it again, edit it with a new nag or due");
            scheduler.notes.push(format!("The nag of {name} is exhausted, so it will stay silent. {mend}."));
        }
        transaction.put(tickler.clone());
        moved.push(tickler);
    }
    Ok(context.commit(transaction, "snooze", Outcome::Snoozed, moved)?.with_notes(scheduler.notes))
}

/// What `before` and its company select, unless ids were given.
fn selection(request: &Snooze, context: &Context) -> Result<Option<Selection>> {
    let Snooze { before, after, tag, project, targets, .. } = request;
    match (before, targets.all().is_empty()) {
        (Some(_), false) => Err(Error::input("before", "ids were given too; give one or the other")),
        (None, _) if after.is_some() || !tag.is_empty() || project.is_some() => {
            Err(Error::input("before", "it is missing; after, tag and project only narrow it"))
        }
        (None, _) => targets.first().map(|_| None),
        (Some(_), true) => {
            let scope = Scope { tag: tag.clone(), project: project.clone(), creator: None };
            Selection::of(
                &List { before: before.clone(), after: after.clone(), scope, ..List::default() },
                context,
            )
            .map(Some)
        }
    }
}

pub(super) enum Delay {
    After(Duration),
    Until { field: &'static str, text: String },
}

impl Delay {
    fn of(request: &Snooze, clock: &Clock) -> Result<Self> {
        match (&request.duration, &request.until) {
            (Some(text), None) => Self::read(text, clock),
            (None, Some(text)) => Ok(Self::Until { field: "until", text: text.clone() }),
            (Some(_), Some(_)) => {
                Err(Error::input("until", "a duration was given too; give one or the other"))
            }
            (None, None) => Err(Error::input("duration", "it is missing; give one such as 3d, or a time")),
        }
    }

    /// A duration, or else a time.
    pub fn read(text: &str, clock: &Clock) -> Result<Self> {
        match (
            Duration::parse(text.trim().trim_start_matches("for ")),
            When::parse(text, &clock.local, clock),
        ) {
            (Ok(duration), _) => Ok(Self::After(duration)),
            (_, Ok(_)) => Ok(Self::Until { field: "duration", text: text.to_owned() }),
            (_, Err(problem)) if text.contains([' ', ':', '/']) => Err(problem).blame("duration"),
            (Err(problem), _) => {
                Err(format!("{problem}, or a time such as \"monday morning\"")).blame("duration")
            }
        }
    }
}

impl Snooze {
    /// On a command line, the ids run on into the duration or time. The longest one that ends them wins.
    pub fn with_trailing_time(mut self, clock: &Clock) -> Self {
        let (words, first) = (&mut self.targets.ids, usize::from(self.before.is_none()));
        let is_time = |from: &usize| {
            let text = words[*from..].join(" ");
            if self.until.is_some() {
                Duration::parse(&text).is_ok()
            } else {
                Delay::read(&text, clock).is_ok()
            }
        };
        // If none can be read, all but the id is meant as one, and its error says why.
        let meant = Some(first).filter(|&first| self.until.is_none() && first < words.len());
        self.duration =
            (first..words.len()).find(is_time).or(meant).map(|from| words.split_off(from).join(" "));
        self
    }
}

fn ahead(when: When, field: &str, text: &str, clock: &Clock) -> Result<When> {
    if when.at > clock.now {
        return Ok(when);
    }
    let (text, read, now) = (quote(text), when.zone.show(when.at), clock.local.show(clock.now));
    Err(Error::input(field, format!("{text} is {read}, and it is now {now}; give a time in the future")))
}

/// A finished occurrence cannot come back, or its series would have two pending ones.
pub(super) fn ensure_reopenable(tickler: &Tickler, document: &Document) -> Result<()> {
    if tickler.is_pending() || tickler.series.is_none() {
        return Ok(());
    }
    let mend = match document.continuation_of(tickler) {
        Some(next) => format!("use the pending one, {}", next.id),
        None => "none is pending, so create a new tickler".to_owned(),
    };
    Err(Error::input("id", format!("{} is a finished occurrence of a series; {mend}", quote(&tickler.id))))
}
