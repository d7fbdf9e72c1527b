//! Notices in words.

mod counts;
mod guesses;

use jiff::Timestamp;

use self::counts::{counted, left_out, skipped};
use self::guesses::guess;
use super::faults::fault;
use super::history;
use super::tickler::{self as words, id_argument, name};
use crate::model::invariants::RepairReason;
use crate::model::{Channel, ClaimObstacle, Label, MAX_NOTES, MAX_SLOTS_COUNTED, short_id};
use crate::notice::{Notice, Silence, Simplification};
use crate::support::text::{one_line, quote, shell_path};
use crate::time::{Clock, DATE_AND_TIME_FORMAT, DATE_FORMAT, Doubt, format_instant};

const MAX_SLOTS_NAMED: usize = 7;

/// Returns one or more whole sentences.
pub fn notice(notice: &Notice, clock: &Clock) -> String {
    match notice {
        Notice::Guess(choice) => guess(*choice),
        Notice::Doubt(Doubt::Taken(words)) => format!(
            "Took {} for the time; if it belongs to the title, put it in quotes.",
            quote(words)
        ),
        Notice::Doubt(Doubt::LeftInTitle(words)) => format!(
            "Left {} in the title, and did not read it as part of the time.",
            quote(words)
        ),
        Notice::ReadInZone { text, at, zone } => {
            format!("Read {} as {}.", quote(text), zone.show(*at))
        }
        Notice::DueFrom { at, zone } => format!("Due from {}.", zone.show(*at)),
        Notice::DueBefore { at, zone } => format!("Due before {}.", zone.show(*at)),
        Notice::InThePast => format!(
            "That is in the past, so it is due at once. It is now {}.",
            clock.local.show(clock.now)
        ),
        Notice::SentInTheMorning => format!(
            "No time of day was given, so it is due at 00:00, and `tickler deliver` sends it at \
             {}.",
            clock.day_parts.morning.strftime("%H:%M")
        ),

        Notice::SnappedToRule {
            given,
            snapped,
            zone,
        } => format!(
            "{} does not fit the rule, so it was snapped to {}.",
            zone.show(*given),
            zone.show(*snapped)
        ),
        Notice::KeptDay(day) => format!(
            "Kept the day, {}; for another, name it.",
            day.strftime(DATE_FORMAT)
        ),
        Notice::KeptHour(hour) => format!(
            "Kept the time of day, {}; for another, name it.",
            hour.strftime("%H:%M")
        ),
        Notice::FallsInPause(tickler) => format!(
            "{} is paused then, and comes due only when the pause ends or it is resumed.",
            name(tickler)
        ),
        Notice::AlreadyExpired => "It has expired already, and counts as missed. To be reminded, \
                                   give a later due or a longer expiry."
            .into(),
        Notice::FinishedListedByDue => "This goes by when each was due. For what was finished in \
                                        that time, use `tickler recap` (since)."
            .into(),
        Notice::WholeSeriesMoved => "The whole series moved. To move one occurrence, undo this \
                                     and give --only (only)."
            .into(),
        Notice::MovedPastSlots(slots) => format!(
            "That is after {}, which will be passed over.",
            later_slots(slots, clock)
        ),
        Notice::SlotsPassedOver(tickler, slots) => format!(
            "{} was finished late, which passed over {}. With --catch-up (recur.catchUp), each is \
             owed.",
            name(tickler),
            later_slots(slots, clock)
        ),
        Notice::SlotsHavePassed {
            tickler,
            count,
            are_owed,
        } => {
            let result = if *are_owed {
                "Each is owed, and follows this one"
            } else {
                "Completing it passes over them"
            };
            format!(
                "{} later occurrence(s) of {} have passed. {result}.",
                slot_count(*count),
                name(tickler)
            )
        }
        Notice::AnsweredLate {
            tickler,
            due,
            earlier,
        } => format!(
            "{} was due {}, and had been recorded as {}.",
            name(tickler),
            clock.local.show(*due),
            earlier.name()
        ),
        Notice::Released(tickler, due) => format!(
            "{} no longer waits for another tickler, and is due {}.",
            name(tickler),
            clock.local.show(*due)
        ),
        Notice::PauseReplaced(pause) => {
            format!("This replaces the pause {}.", words::pause(*pause, clock))
        }
        Notice::LaterPauseStays(pause) => format!(
            "The pause {} stays; resume again to cancel it.",
            words::pause(*pause, clock)
        ),
        Notice::TookBack {
            action,
            via,
            client,
            at,
        } => format!(
            "Took back the change of {1} ({0}), which {2}.",
            one_line(action),
            clock.local.wall(*at).strftime(DATE_AND_TIME_FORMAT),
            history::origin(*via, client.as_deref())
        ),
        Notice::IsNow(tickler) => format!(
            "{} is now {}.",
            name(&tickler.label()),
            words::state(tickler, clock)
        ),
        Notice::IsGone(tickler) => format!("{} is now gone.", name(tickler)),
        Notice::Missed { last, due, ids } if ids.len() == 1 => format!(
            "{} was missed: it was due {}, and has expired.",
            name(last),
            clock.local.show(*due)
        ),
        Notice::Missed { last, due, ids } => format!(
            "{} was missed {} times, and was last due {}.",
            name(last),
            ids.len(),
            clock.local.show(*due)
        ),
        Notice::ArrivesOn(Channel::Agent) => "It will show in checks and in agents' \
                                              conversations, and is not pushed; for that, notify \
                                              push."
            .into(),
        Notice::ArrivesOn(channel) if channel.is_run() => format!(
            "`tickler deliver` will start it on {}.",
            one_line(channel.name())
        ),
        Notice::ArrivesOn(channel) => format!("It will arrive on {}.", one_line(channel.name())),
        Notice::RunResult(run) => super::runs::report_line(run, clock),
        Notice::NothingStartsRuns => "No `tickler deliver` has run lately, and only that starts a \
                                      run. `tickler setup service` keeps one running."
            .into(),
        Notice::FifthWeekday => {
            "Most months have no fifth such day and are skipped; -1 means the last.".into()
        }
        Notice::SeriesWaitsForCompletion => "This series goes on only when each occurrence is \
                                             completed. With auto-advance (--auto-advance, \
                                             recur.autoAdvance) it goes on by itself."
            .into(),
        Notice::SeriesGoesOn { id, due } => format!(
            "The series goes on as {id}, due {} ({}).",
            clock.local.show(*due),
            format_instant(*due)
        ),
        Notice::SeriesEnded => "That was the last occurrence; the series has ended.".into(),
        Notice::SeriesEndedByDeletion(tickler) => format!(
            "{} was the pending occurrence, so its series has ended.",
            name(tickler)
        ),

        Notice::Unchanged => "It was like that already; nothing changed.".into(),
        Notice::StaysDone => "It is done, and stays done.".into(),
        Notice::Reopened => "It was done, and is pending again.".into(),
        Notice::AlreadyComplete {
            tickler,
            has_new_note,
        } => {
            let subject = tickler.as_ref().map_or_else(|| "It".to_owned(), name);
            let nothing = if *has_new_note {
                "nothing else"
            } else {
                "nothing"
            };
            format!("{subject} was already complete; {nothing} changed.")
        }
        Notice::UpdatedByKey {
            key,
            is_rescheduled,
        } => {
            let schedule = if *is_rescheduled {
                "starts anew"
            } else {
                "is as it was"
            };
            format!(
                "Updated the pending tickler with the key {}, and made no copy; its schedule \
                 {schedule}.",
                quote(key)
            )
        }
        Notice::NoReminderToCome { id, reason } => format!(
            "{}. To arm it again, edit {} with a new due.",
            silence(*reason),
            id_argument(id)
        ),
        Notice::DueLaterAlready(tickler) => format!(
            "{} is due later than that already, and stays.",
            name(tickler)
        ),
        Notice::NagExhausted(tickler) => format!(
            "The nag of {} is exhausted, so it will stay silent. To hear of it again, edit it \
             with a new nag or due.",
            name(tickler)
        ),
        Notice::LogWasFull => format!("A log holds {MAX_NOTES} notes, so the oldest made way."),
        Notice::Repaired(tickler, reason) => repair(tickler, reason),
        Notice::DeletionCanBeUndone => {
            "Undo brings it back until the next change; after that it is gone for good.".into()
        }
        Notice::UndoWentPastDeletion => {
            "A later deletion can no longer be undone, so this went further back.".into()
        }
        Notice::NotClaimed(obstacle) => claim_obstacle(*obstacle).into(),

        Notice::Counted(count, what) => format!("{count} {}", counted(what)),
        Notice::LeftOut(what) => left_out(*what),
        Notice::OffsetPastEnd { offset, total } => {
            format!("The offset {offset} is past the last of {total}; give a smaller one.")
        }

        Notice::Skipped(counts) => skipped(counts, " (--undated TIME gives them one)"),
        Notice::LeftOnServer(counts) => format!("{} They stay on the server.", skipped(counts, "")),
        Notice::Simplified(count, Simplification::LeadDropped) => format!(
            "{count} series come due at their own time, since their alarm is before the \
             occurrence before."
        ),
        Notice::Simplified(count, Simplification::RangeCut) => format!(
            "{count} changes to all later occurrences were applied to the first of them only."
        ),
        Notice::DifferFromFile(count) => format!(
            "{count} of those that are here differ from the file's; --merge takes the later \
             version of each."
        ),
        Notice::BackAfterDeletion(tickler) => format!(
            "{} was deleted here, but lived on in the copy afterwards, so it is back.",
            name(tickler)
        ),
        Notice::DeletedInCopy(tickler) => format!(
            "{} was deleted in the copy, and now is here too. `tickler undo` takes the merge back.",
            name(tickler)
        ),
        Notice::DeletedBySync(tickler) => format!(
            "A sync deleted {}, since it was gone from the server. `tickler undo {}` brings it \
             back.",
            name(tickler),
            id_argument(&tickler.id)
        ),
        Notice::MoreDeletedBySync(count) => format!(
            "A sync deleted {count} more pending tickler(s). The next check names them, and so \
             does `tickler history`."
        ),
        Notice::ServerWasRestored => "The server has gone back to an earlier state, as if it was \
                                      restored from a backup. Nothing here was deleted or taken \
                                      back, and the server gets what it lacks."
            .into(),
        Notice::Simplified(count, Simplification::RuleDropped) => format!(
            "{count} series have a second RRULE or an EXRULE, which is not followed: only the \
             dates of the first RRULE come due."
        ),
        Notice::ConflictCopyMerged => "The conflict copy is merged, and can be removed.".into(),
        Notice::BackupMayHoldMore(backup) => format!(
            "The store had vanished. If its backup holds more, run `tickler import {}` next: any \
             other write replaces it.",
            shell_path(backup)
        ),
        Notice::ArchiveNotRead(archive) => format!(
            "The finished ticklers in {} were not read. To move them too, import what `tickler \
             export` prints for that store.",
            archive.display()
        ),

        Notice::PollerUnserved => format!(
            "{} is not configured and no poller has run lately, so this may reach nobody. \
             `tickler setup` shows how to reach a phone.",
            Channel::poller()
        ),
        Notice::ConditionsUntested(tickler) => format!(
            "Nothing has been testing conditions, so {} may come due only at its deadline. Keep \
             `tickler watch` or `tickler deliver` running.",
            name(tickler)
        ),
        Notice::AlreadyDelivering => {
            "Another `tickler deliver` is already running, so the sending is left to it.".into()
        }
        Notice::Problem(problem) => fault(problem, clock),
    }
}

/// Like [`notice`], with no stamp that only a program would read.
pub fn notice_at_terminal(each: &Notice, clock: &Clock) -> String {
    match each {
        Notice::SentInTheMorning => format!(
            "No time of day was given, so `tickler deliver` sends it at {}.",
            clock.day_parts.morning.strftime("%H:%M")
        ),
        Notice::SeriesGoesOn { id, due } => format!(
            "The series goes on as {}, due {}.",
            short_id(id),
            words::day_or_time(*due, clock)
        ),
        Notice::Released(tickler, due) => format!(
            "{} no longer waits, and is due {}.",
            name(tickler),
            words::day_or_time(*due, clock)
        ),
        other => notice(other, clock),
    }
}

/// Names the first few of some slots, and the last.
fn later_slots(slots: &[Timestamp], clock: &Clock) -> String {
    let mut named: Vec<String> = slots
        .iter()
        .map(|&slot| words::day_or_time(slot, clock))
        .collect();
    if named.len() > MAX_SLOTS_NAMED {
        named.splice(MAX_SLOTS_NAMED - 1..named.len() - 1, ["…".to_owned()]);
    }
    format!(
        "{} later occurrence(s): {}",
        slot_count(slots.len()),
        named.join(", ")
    )
}

fn slot_count(count: usize) -> String {
    if count < MAX_SLOTS_COUNTED {
        count.to_string()
    } else {
        format!("{count} or more")
    }
}

fn silence(reason: Silence) -> &'static str {
    match reason {
        Silence::Exhausted => "Its nag is exhausted, so it stays silent",
        Silence::AlreadySent => "It was already sent, and will not be sent again",
        Silence::AlreadyOverdue => "It is already overdue",
    }
}

fn repair(tickler: &Label, reason: &RepairReason) -> String {
    let tickler = name(tickler);
    match reason {
        RepairReason::Superseded => {
            format!("{tickler} is finished, since a later occurrence of its series is pending.")
        }
        RepairReason::GaveUpKey { key, holder } => format!(
            "{tickler} gave up the key {}, which {} has.",
            quote(key),
            name(holder)
        ),
        RepairReason::CircleBroken => {
            format!("{tickler} waited for a tickler that waits for it, and is due instead.")
        }
        RepairReason::EndMoved(day) => format!(
            "The series of {tickler} ended before its pending occurrence, and now ends with it, \
             on {day}."
        ),
    }
}

fn claim_obstacle(obstacle: ClaimObstacle) -> &'static str {
    match obstacle {
        ClaimObstacle::Missing => "No tickler has that id.",
        ClaimObstacle::Finished => "It is done.",
        ClaimObstacle::NotPushed => "It is an agent's tickler, not a pushed one.",
        ClaimObstacle::Exhausted => "Its nag is exhausted.",
        ClaimObstacle::AlreadySent => "It was already sent.",
        ClaimObstacle::Stale => "The token is stale: it has changed since it was read.",
        ClaimObstacle::NotDue => "It is not due.",
    }
}
