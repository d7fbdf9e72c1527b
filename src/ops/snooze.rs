//! `snooze`: moves one tickler, or one occurrence, into the future.

use serde::Deserialize;

use super::schedule::Scheduler;
use super::{Context, Outcome, Reply};
use crate::model::tickler::Tickler;
use crate::store::Document;
use crate::support::error::{Blame, Error, Result};
use crate::support::text::quote;
use crate::time::{Clock, Duration, When};

pub(super) const REOPENED: &str = "It was done, and is pending again.";

#[derive(Debug, Default, Deserialize)]
pub struct Snooze {
    pub id: String,
    pub duration: Option<String>,
    pub until: Option<String>,
    pub tz: Option<String>,
}

pub fn snooze(context: &Context, request: &Snooze) -> Result<Reply> {
    let clock = &context.clock;
    let mut scheduler = Scheduler::new(clock);
    let target = Target::of(request)?;
    let zone = scheduler.zone("tz", request.tz.as_deref())?;

    let mut transaction = context.store.begin(clock)?;
    let mut tickler = transaction.find(&request.id)?.usable()?;
    ensure_reopenable(&tickler, transaction.document())?;
    let zone = zone.as_ref().unwrap_or(tickler.zone(clock));
    let when = match target {
        Target::After(duration) => {
            let too_far = || Error::input("duration", "it ends after the year 9999; give a shorter one");
            When::exactly(duration.after(tickler.due.max(clock.now), zone).ok_or_else(too_far)?, zone)
        }
        Target::Until(text) => ahead(scheduler.read("until", text, zone)?, text, clock)?,
    };
    if !tickler.is_pending() {
        scheduler.notes.push(REOPENED.to_owned());
    }
    tickler.postpone(when.at);
    scheduler.review_due(&tickler, &when);
    if tickler.is_exhausted() {
        let note = "Its nag is exhausted, so it will stay silent. To hear of it again, give it a new nag or due \
                    with `tickler edit`, or create it anew.";
        scheduler.notes.push(note.to_owned());
    }
    transaction.put(tickler.clone());
    let faults = transaction.commit()?.faults;
    Ok(Reply::new(clock, Outcome::Snoozed, vec![tickler]).with_notes(scheduler.notes).with_faults(faults))
}

enum Target<'a> {
    After(Duration),
    Until(&'a str),
}

impl<'a> Target<'a> {
    fn of(request: &'a Snooze) -> Result<Self> {
        match (&request.duration, &request.until) {
            (Some(duration), None) => Duration::parse(duration)
                .map(Self::After)
                .map_err(|problem| format!("{problem}. A time of day or a date goes in until (--until)"))
                .blame("duration"),
            (None, Some(until)) => Ok(Self::Until(until)),
            (Some(_), Some(_)) => {
                Err(Error::input("until", "a duration was given too; give one or the other"))
            }
            (None, None) => {
                Err(Error::input("duration", "it is missing; give one such as 3d, or a time in until"))
            }
        }
    }
}

fn ahead(when: When, text: &str, clock: &Clock) -> Result<When> {
    if when.at > clock.now {
        return Ok(when);
    }
    let (text, read, now) = (quote(text), when.zone.show(when.at), clock.local.show(clock.now));
    Err(Error::input("until", format!("{text} is {read}, and it is now {now}; give a time in the future")))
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
