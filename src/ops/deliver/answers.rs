//! What a person's answer does. It goes through the same operations as a command, and each can be
//! applied twice without harm, since a crash before it is acknowledged brings it back.

use jiff::SignedDuration;

use super::ledger::{self, Shared};
use crate::channels::buttons::{Button, reference};
use crate::channels::{Answer, Message, Route, Routes, Said};
use crate::model::change::Via;
use crate::model::tickler::Tickler;
use crate::ops::request::{Check, Complete, Details, List, Snooze};
use crate::ops::snooze::Delay;
use crate::ops::{self, Context, Reply, add, complete, snooze};
use crate::support::digest::derived_id;
use crate::support::error::{Error, Result};
use crate::support::text::{one_line, shorten};
use crate::time::{Duration, When};

const HELP: &str = "Reply to a reminder with done, skip, a duration such as 2h, or a time such as monday 9am. \
                    /add call the dentist tomorrow morning makes one; /due and /agenda list them.";
const STALE: &str = "That reminder was dealt with, or has changed, since this message. Nothing was changed.";
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const MOST_LISTED: usize = 40;

enum Wish {
    Finish { skip: bool },
    Later(Delay),
}

pub fn has_advanced_by_itself(tickler: &Tickler) -> bool {
    !tickler.is_pending() && tickler.auto_advances() && tickler.completed_at == tickler.last_fired_at
}

/// Returns what to say back. An error means that the store could not take it.
pub fn apply(context: &Context, ledger: &Shared, inbox: &str, answer: &Answer) -> Result<Option<String>> {
    let (context, routes) = (&context.through(Via::Phone), Routes::of(context.config.readable()?));
    let hears = |route: &&Route| {
        route.inbox_key().as_deref() == Some(inbox)
            && route.service.inbox().is_some_and(|it| it.hears(&answer.sender))
    };
    let Some(route) = routes.usable().find(hears) else { return Ok(None) };
    // "Tomorrow" counts from when it was said, which may have been before this computer woke.
    let is_recent =
        |at: &_| (SignedDuration::ZERO..SignedDuration::from_hours(36)).contains(&context.clock.since(*at));
    let then = &Context {
        clock: context.clock.at(answer.said_at.filter(is_recent).unwrap_or(context.clock.now)),
        ..context.clone()
    };
    let verify = |data: &str| Ok(ledger::signer(&context.store)?.verify(data));
    let said = match &answer.said {
        Said::Press(data) => {
            let Some((button, pressed)) = verify(data)? else { return Ok(None) };
            let words = match button {
                Button::Done => "done",
                Button::Hour => "1h",
                Button::Tomorrow => "tomorrow",
            };
            wish(words, then)
                .and_then(|wish| act(context, ledger, wish, |tickler| reference(tickler) == pressed))
        }
        Said::Reply { text, original, button } => {
            let pressed =
                button.as_deref().map(verify).transpose()?.flatten().map(|(_, reference)| reference);
            let is_it = |tickler: &Tickler| {
                pressed.as_ref().map_or_else(
                    || Message::is_about(original, tickler, &context.clock),
                    |it| *it == reference(tickler),
                )
            };
            wish(text, then).and_then(|wish| act(context, ledger, wish, is_it))
        }
        // A group has talk of its own.
        Said::Text { text, .. } if answer.sender.chat < 0 && !text.starts_with('/') => return Ok(None),
        Said::Text { text, id } => {
            obey(context, then, route, text, derived_id(&format!("{inbox} {id} {text}")))
        }
    };
    match said {
        Err(Error::Input { problem, .. }) => {
            Ok(Some(format!("Not understood, so nothing was changed: {problem}.\n\n{HELP}")))
        }
        Err(Error::Refused(problem) | Error::NotFound(problem)) => {
            Ok(Some(format!("Nothing was changed: {problem}.")))
        }
        other => other.map(Some),
    }
}

fn wish(text: &str, then: &Context) -> Result<Wish> {
    let words = text.trim().trim_end_matches(['.', '!']).to_lowercase();
    Ok(match words.as_str() {
        "done" | "complete" | "completed" => Wish::Finish { skip: false },
        "skip" => Wish::Finish { skip: true },
        _ => Wish::Later(match Delay::read(words.trim_start_matches("snooze "), &then.clock)? {
            Delay::Until { field, text }
                if When::parse(&text, &then.clock.local, &then.clock)
                    .is_ok_and(|when| when.guesses.is_empty()) =>
            {
                Delay::Until { field, text: settled(&text, then) }
            }
            other => other,
        }),
    })
}

/// A time as it was meant when it was said, in words that mean the same now.
fn settled(text: &str, then: &Context) -> String {
    match When::parse(text, &then.clock.local, &then.clock) {
        Ok(when) if when.precision == crate::time::Precision::Day => {
            when.wall_in(&when.zone).date().to_string()
        }
        Ok(when) => when.at.to_string(),
        Err(_) => text.to_owned(),
    }
}

fn act(context: &Context, ledger: &Shared, wish: Wish, is_it: impl Fn(&Tickler) -> bool) -> Result<String> {
    let (mut transaction, clock) = (context.begin()?, &context.clock);
    let is_open =
        |tickler: &&Tickler| (tickler.is_pending() || has_advanced_by_itself(tickler)) && is_it(tickler);
    let mut found = transaction.document().ticklers.iter().find(is_open).cloned();
    if found.is_none() && matches!(wish, Wish::Later(_)) {
        let archived = transaction.consult_archive(|tickler| is_open(&tickler))?;
        found = archived.last().and_then(|id| transaction.get(id)).cloned();
    }
    let Some((answered, mut tickler)) =
        found.map(|it| (reference(&it), it)).filter(|(key, _)| !ledger.read().answered.contains_key(key))
    else {
        return Ok(STALE.to_owned());
    };
    let said = match wish {
        Wish::Finish { .. } if !tickler.is_pending() => "Done.".to_owned(),
        Wish::Finish { skip } => {
            let reply = complete::complete_these(
                context,
                transaction,
                vec![tickler],
                &Complete { skip, ..Complete::default() },
            )?;
            let next =
                reply.ticklers.get(1).map(|next| format!(" The next is due {}.", clock.local.show(next.due)));
            format!("{}.{}", if skip { "Skipped" } else { "Done" }, next.unwrap_or_default())
        }
        Wish::Later(mut delay) => {
            if !tickler.is_pending() {
                // Its series has gone on, so it comes back as a one-off.
                tickler = Tickler {
                    id: derived_id(&format!("again {answered}")),
                    key: None,
                    calendar_uid: None,
                    ..tickler
                };
                if transaction.get(&tickler.id).is_some() {
                    return Ok(STALE.to_owned());
                }
                tickler.end_series();
                tickler.postpone(tickler.due);
                transaction.put(tickler.clone());
            }
            // Whoever asks to hear of it later must hear of it.
            tickler.nag_fire_count =
                tickler.nag_fire_count.min(tickler.nag_max().map_or(u32::MAX, |max| max - 1));
            if let Delay::Until { text, .. } = &delay
                && When::parse(text, &clock.local, clock)
                    .is_ok_and(|when| when.at <= clock.now && when.at > tickler.due)
            {
                delay = Duration::parse("1s").map_or(delay, Delay::After);
            }
            let reply =
                snooze::snooze_these(context, transaction, vec![tickler], &delay, &Snooze::default())?;
            let rings = reply.ticklers.first().map_or(clock.now, |tickler| tickler.ringing_time(clock));
            with_guesses(format!("Snoozed until {}.", clock.local.show(rings)), &reply)
        }
    };
    let _ = ledger.update(|ledger| {
        ledger.answered.retain(|_, at| clock.since(*at) < REMEMBERED_FOR);
        ledger.answered.insert(answered, clock.now);
    });
    Ok(said)
}

fn with_guesses(said: String, reply: &Reply) -> String {
    reply
        .notes
        .iter()
        .filter(|note| !note.contains("`tickler"))
        .fold(said, |said, note| format!("{said}\n{note}"))
}

fn obey(context: &Context, then: &Context, route: &Route, text: &str, id: String) -> Result<String> {
    let (command, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    let clock = &context.clock;
    let listing = |ticklers: Vec<Tickler>, none: &str| {
        let line = |tickler: &Tickler| {
            let (due, title) =
                (clock.local.wall(tickler.due).strftime("%a %-d %b %H:%M"), one_line(&tickler.title));
            format!("{due}  {} ({})\n", shorten(&title, 60, |_| 1), tickler.short_id())
        };
        let more = ticklers.len().checked_sub(MOST_LISTED + 1).map(|more| format!("and {} more", more + 1));
        let lines: String = ticklers.iter().take(MOST_LISTED).map(line).chain(more).collect();
        if lines.is_empty() { none.to_owned() } else { lines }
    };
    let faults = || {
        ops::check(
            context,
            &mut Default::default(),
            &Check { mark_fired: Some(false), ..Check::default() },
            None,
        )
    };
    let with_faults = |text: String| {
        faults().map(|reply| reply.faults.iter().fold(text, |text, fault| format!("{text}\n{fault}")))
    };
    match command.split('@').next().unwrap_or_default().to_lowercase().as_str() {
        "/add" => {
            let reply = add::add_as(
                then,
                rest,
                Details { notify: Some(route.channel.to_string()), ..Details::default() },
                id,
            )?;
            let made = &reply.ticklers[0];
            Ok(with_guesses(
                format!("Added {} for {}.", made.name(), clock.local.show(made.ringing_time(clock))),
                &reply,
            ))
        }
        "/due" => {
            let mut due = ops::agenda(context, &List { days: Some(0), ..List::default() }, None)?.ticklers;
            due.retain(|tickler| tickler.due <= clock.now);
            with_faults(listing(due, "Nothing is due."))
        }
        "/agenda" => {
            let mut week = ops::agenda(context, &List::default(), None)?.ticklers;
            // A backlog must leave room for what is coming.
            let overdue = week.iter().take_while(|tickler| tickler.due <= clock.now).count();
            let cut = week.drain(..overdue.saturating_sub(MOST_LISTED / 2)).count();
            let older = (cut > 0).then(|| format!("{cut} more are overdue.\n"));
            with_faults(older.unwrap_or_default() + &listing(week, "Nothing is due in the coming week."))
        }
        _ => Ok(HELP.to_owned()),
    }
}
