//! `edit`: changes what was named, and leaves the rest.

use jiff::civil::Time;

use super::complete::advance_if_spent;
use super::labels::{add_note, known_channel, relabel, set_condition};
use super::request::{Details, Edit, Nag, Recur};
use super::schedule::{self, Scheduler};
use super::snooze::{REOPENED, ensure_reopenable};
use super::{Context, Outcome, Reply, conditions};
use crate::model::tickler::Tickler;
use crate::recur::Rule;
use crate::store::Target;
use crate::support::error::{Error, Result};
use crate::support::text::quote;
use crate::time::{Precision, When};

/// What an edit asks for, with `clear` worked in.
struct Wishes {
    details: Details,
    no_recur: bool,
    no_nag: bool,
}

impl Wishes {
    fn of(request: &Edit) -> Result<Self> {
        let (mut details, mut no_recur, mut no_nag) = (request.details.clone(), false, false);
        for name in &request.clear {
            let blank = |field: &mut Option<String>| field.replace(String::new()).is_some();
            let is_given_too =
                match name.trim().to_ascii_lowercase().replace(['-', '_'], "").trim_start_matches("recur.") {
                    "body" => blank(&mut details.body),
                    "project" => blank(&mut details.project),
                    "key" => blank(&mut details.key),
                    "when" => blank(&mut details.when),
                    "lead" => blank(&mut details.recur.lead),
                    "tags" => details.tags.replace(Vec::new()).is_some(),
                    "notify" => details.notify.replace("agent".to_owned()).is_some(),
                    "ends" => details.recur.ends.replace("never".to_owned()).is_some(),
                    "autoadvance" => details.recur.auto_advance.replace(false) == Some(true),
                    "afterdone" => details.recur.after_done.replace(false) == Some(true),
                    "recur" => {
                        no_recur = true;
                        request.details.recur != Recur::default()
                    }
                    "nag" => {
                        no_nag = true;
                        details.nag != Nag::default()
                    }
                    _ => {
                        let fields =
                            "body, tags, project, key, notify, when, nag, recur, ends, lead or afterDone";
                        return Err(Error::input(
                            "clear",
                            format!("{} cannot be taken away; use {fields}", quote(name)),
                        ));
                    }
                };
            if is_given_too {
                return Err(Error::input(
                    "clear",
                    format!("{} is both set and taken away; do one or the other", quote(name)),
                ));
            }
        }
        Ok(Self { details, no_recur, no_nag })
    }
}

pub fn edit(context: &Context, request: &Edit) -> Result<Reply> {
    if request.details == Details::default() && request.clear.is_empty() {
        return Err(Error::input("edit", "nothing to change was given; add a new due, a title or the like"));
    }
    let (clock, wishes) = (&context.clock, Wishes::of(request)?);
    let details = &wishes.details;
    let channel = details.notify.as_deref().map(|name| known_channel(context, "notify", name)).transpose()?;
    let mut scheduler = Scheduler::new(clock);

    let mut transaction = context.begin()?;
    let before = transaction.find(Target::IdOrName(request.id.as_deref().unwrap_or_default()))?.usable()?;
    let mut tickler = before.clone();
    relabel(&mut tickler, details, context)?;
    if let Some(channel) = channel {
        tickler.redirect(channel);
        // Whoever picks its channel here vouches for its text.
        if tickler.came_by.take().is_some() {
            tickler.origin = None;
        }
    }
    if let Some(nag) = schedule::nag(details, before.nag.as_deref())? {
        tickler.start_nag(Some(nag));
    }
    if wishes.no_nag {
        (tickler.nag, tickler.nag_fire_count) = (None, 0);
    }
    let moves = details.due.is_some() || details.tz.is_some();
    if moves || wishes.no_recur || details.recur != Recur::default() {
        ensure_reopenable(&before, transaction.document())?;
        reschedule(&mut tickler, &wishes, &mut scheduler)?;
    }
    scheduler.set_end_and_advance(&mut tickler, details)?;
    set_condition(&mut tickler, details, context)?;
    scheduler.notes.extend(add_note(&mut tickler, details.note.as_deref(), context)?);
    if tickler.key.is_none() || details.due.is_some() {
        tickler.due_as_typed = tickler.key.as_ref().and(schedule::typed_due(details));
    }
    let takes_key = details.key.is_some() || details.project.is_some();
    let holder = transaction.document().ticklers.iter().find(|other| tickler.shares_key_with(other));
    if let Some(holder) = holder.filter(|_| takes_key) {
        let problem = format!("{} ({}) has that key already; pick another", quote(&holder.title), holder.id);
        return Err(Error::input("key", problem));
    }

    if tickler == before {
        scheduler.notes.push("It was like that already; nothing changed.".to_owned());
    } else if tickler.is_pending() {
        scheduler.review_series(&tickler);
        scheduler
            .notes
            .extend(details.when.as_ref().and_then(|_| conditions::untested_note(context, &tickler)));
    } else {
        scheduler.notes.push("It is done, and stays done.".to_owned());
    }
    let ticklers = advance_if_spent(&mut transaction, tickler, clock, &mut scheduler.notes);
    Ok(context.commit(transaction, "edit", Outcome::Edited, ticklers)?.with_notes(scheduler.notes))
}

fn reschedule(tickler: &mut Tickler, wishes: &Wishes, scheduler: &mut Scheduler) -> Result<()> {
    let (details, was_pending) = (&wishes.details, tickler.is_pending());
    if wishes.no_recur {
        tickler.end_series();
    }
    let present = tickler.series.as_ref().map(|series| series.rule.clone());
    let rule = scheduler.rule(details, present.as_ref())?;
    match (scheduler.due(details, rule.as_ref())?, rule) {
        (Some(first), rule) => {
            let first = at_the_series_hour(tickler, &first, rule.as_ref()).unwrap_or(first);
            scheduler.anchor(tickler, &first, rule)?;
            scheduler.review_due(tickler);
        }
        (None, None) if details.tz.is_some() => {
            return Err(Error::input(
                "tz",
                "alone it changes nothing in a one-off; give a due or a rule too",
            ));
        }
        (None, Some(rule)) if Some(&rule) != present.as_ref() => {
            let names_days = details.recur.pattern(Some(&rule.pattern))?.is_some();
            change_rule(tickler, rule, names_days, scheduler)?;
        }
        (None, _) => return Ok(()),
    }
    // Whoever gives a new time wants to hear of it then.
    if tickler.is_exhausted() {
        tickler.nag_fire_count = 0;
    }
    if !was_pending {
        scheduler.notes.push(REOPENED.to_owned());
    }
    Ok(())
}

/// "Move it to Thursday" keeps a series at its hour.
fn at_the_series_hour(tickler: &Tickler, day: &When, rule: Option<&Rule>) -> Option<When> {
    let hour = Some(tickler.series.as_ref()?.start.time())
        .filter(|&hour| !(tickler.all_day && hour == Time::MIN))?;
    let wall = day.wall_in(&day.zone).date().to_datetime(hour);
    let when = When::from_wall(wall, &rule?.zone);
    when.filter(|_| day.precision == Precision::Day)
}

/// With no new due, the series starts again from this occurrence's slot. A snooze is not the series'
/// time of day, but it still holds for this occurrence.
fn change_rule(
    tickler: &mut Tickler,
    mut rule: Rule,
    names_days: bool,
    scheduler: &mut Scheduler,
) -> Result<()> {
    let snoozed_to = Some(tickler.due).filter(|_| tickler.is_snoozed());
    let mut first = When::exactly(tickler.due, &rule.zone);
    if let Some((series, slot)) = tickler.place() {
        first = When::from_wall(series.wall_of(slot), &rule.zone).unwrap_or(first);
        if !names_days && !rule.after_done {
            rule.pattern = series.pattern_from(slot);
        }
    }
    if tickler.all_day && first.wall_in(&rule.zone).time() == Time::MIN {
        first.precision = Precision::Day;
    }
    scheduler.anchor(tickler, &first, Some(rule))?;
    tickler.due = snoozed_to.map_or(tickler.due, |due| due.max(tickler.due));
    Ok(())
}
