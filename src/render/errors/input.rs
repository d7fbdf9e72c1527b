//! What is wrong with an argument, in words.

use super::config::condition_error;
use super::rule::rule_error;
use super::store::{json_type, record_error, record_name};
use super::system::no_home_folder;
use super::time::{sentence_error, time_error, unknown_zone};
use crate::error::{Field, InputError};
use crate::model::{Channel, Label};
use crate::render::tickler::name_with_whole_id;
use crate::store::MIN_PREFIX_CHARS;
use crate::support::text::quote;

const MAX_CANDIDATES: usize = 10;
const GIVE_AN_ID: &str = "give a tickler's id, or its first four characters or more";

/// Words the problem. The caller puts the name of `field` before it.
pub fn input_error(field: &Field, problem: &InputError) -> String {
    match problem {
        InputError::Missing => format!("it is missing; {}", advice_if_missing(field)),
        InputError::Blank => blank(field),
        InputError::TooLong { text, limit } => format!(
            "{} has {} characters, and the limit is {limit}; shorten it",
            quote(text),
            text.chars().count()
        ),
        InputError::TooMany { count, limit } => {
            format!("there are {count}, and the limit is {limit}; give fewer")
        }
        InputError::OutOfRange { value, max } => {
            format!("{value} is out of range; give 0 to {max}")
        }
        InputError::NotOneOf { given, choices } => {
            let cause = match field {
                Field::Status => "is not a status",
                Field::Priority => "is not a priority",
                _ => "cannot be written",
            };
            format!("{} {cause}; use {}", quote(given), choices.join(" or "))
        }
        InputError::NotAnInstant(text) if *field == Field::PrevFiredAt => format!(
            "{} is not an instant; give the lastFiredAt that was read, or none",
            quote(text)
        ),
        InputError::NotAnInstant(text) => format!(
            "{} is not an instant such as 2027-01-05T09:00:00Z; mend or unset it",
            quote(text)
        ),
        InputError::NotAnAddress(text) => format!(
            "{} is no address; start it with https:// or http://",
            quote(text)
        ),

        InputError::IdTooShort(text) => format!(
            "{} is too short; give {MIN_PREFIX_CHARS} characters or more",
            quote(text)
        ),
        InputError::AmbiguousPrefix { text, candidates } => format!(
            "{} starts {} ids; give more of one: {}",
            quote(text),
            candidates.len(),
            listing(candidates)
        ),
        InputError::AmbiguousName { text, candidates } => format!(
            "{} fits {} ticklers; give an id or more words: {}",
            quote(text),
            candidates.len(),
            listing(candidates)
        ),
        InputError::AmbiguousInHistory { text, count } => format!(
            "{} starts {count} ids in the history; give more of one",
            quote(text)
        ),
        InputError::UnusableRecord(record, problem) => format!(
            "{} cannot be used: {}. Mend it in the store, or delete it",
            record_name(record),
            record_error(problem)
        ),
        InputError::FinishedOccurrence { id, pending_id } => {
            let advice = match pending_id {
                Some(pending) => format!("use the pending one, {pending}"),
                None => "none is pending, so create a new tickler".into(),
            };
            format!(
                "{} is a finished occurrence of a series; {advice}",
                quote(id)
            )
        }

        InputError::NotARun(tickler) => format!(
            "{} is on no run: channel of this machine; edit it with --notify run:NAME, which \
             `tickler setup run` makes",
            name_with_whole_id(tickler)
        ),
        InputError::NotPending(tickler) => format!(
            "{} is finished; name a pending tickler",
            name_with_whole_id(tickler)
        ),
        InputError::NoSuchTag { tag, present } if present.is_empty() => format!(
            "it has no tag {}, nor any other; leave this out",
            quote(tag)
        ),
        InputError::NoSuchTag { tag, present } => format!(
            "it has no tag {}; name one of {}",
            quote(tag),
            quote(&present.join(", "))
        ),
        InputError::NeedsDate if matches!(field, Field::Warn | Field::Expires) => {
            "it counts from the due, and an undated tickler has none; give a due too".into()
        }
        InputError::NeedsDate => "someday is no date; give one, or leave it out".into(),
        InputError::PauseEndsBeforeStart { from, until, zone } => format!(
            "the pause would end at {}, and starts only at {}; give a later end",
            zone.show(*until),
            zone.show(*from)
        ),
        InputError::SomedayInSeries => {
            "a series cannot be undated; pause it, or take its rule away".into()
        }
        InputError::CatchUpAfterDone => "a series that counts from each completion passes over \
                                         nothing; leave one of the two out"
            .into(),
        InputError::LeadIsAList(lead) => format!(
            "{} is several lengths, and a lead is one; for several heads-ups, give them to --warn \
             (warn)",
            quote(lead)
        ),
        InputError::OnlyTakesADue => "it moves one occurrence; give a due, and make any other \
                                      change in an edit of its own"
            .into(),
        InputError::NoSuchTarget(target) => format!(
            "no tickler has the id {}, and no pending one has that key or those words in its \
             title; create that one first",
            quote(target)
        ),
        InputError::Circle => "that would make a circle, in which each waits for the other; let \
                               one of them wait for something else"
            .into(),
        InputError::NeedsCondition => {
            "it counts from when a condition is met; give one too, such as done:ID".into()
        }
        InputError::ConditionAlreadyMet => {
            "the condition has been met already; give a new due instead".into()
        }
        InputError::DoneAsPrecondition => {
            "done: waits for a tickler and tests nothing; give it to --when (when)".into()
        }
        InputError::OnlyForRuns => "only a run is tested first; notify a run: channel, or wait \
                                    for the condition with --when (when)"
            .into(),
        InputError::NotForRuns => {
            "a run starts once, at its time; leave this out, or choose another channel".into()
        }
        InputError::NotWith(other) => format!(
            "it does not go with {}; give one or the other",
            super::field::in_tool(other)
        ),
        InputError::Needs(other) => format!(
            "it has no meaning without {}; give that too",
            super::field::in_tool(other)
        ),
        InputError::NoOneSelection => {
            "say which ticklers in one way: by ids, by tag or project, or all".into()
        }
        InputError::Time(error) => time_error(error),
        InputError::Zone(error) => unknown_zone(error),
        InputError::Sentence { text, problem } => sentence_error(text, problem),
        InputError::NeitherDurationNorTime(error) => format!(
            "{}, or a time such as \"monday morning\"",
            time_error(error)
        ),
        InputError::NotInTheFuture {
            text,
            at,
            zone,
            now,
            local,
        } => format!(
            "{} is {}, and it is now {}; give a time in the future",
            quote(text),
            zone.show(*at),
            local.show(*now)
        ),
        InputError::AfterYear9999 => "it ends after the year 9999; give a shorter one".into(),
        InputError::ZoneAlone => {
            "alone it changes nothing in a one-off; give a due or a rule too".into()
        }

        InputError::Rule(error) => rule_error(error),
        InputError::NeedsSeries => "it needs a series; give a recur rule too".into(),
        InputError::NeedsNag => "it needs a nag; say how often, such as every 1d".into(),
        InputError::SeriesNeedsZone { local } => {
            format!("a series needs a zone to keep its hours in; give local for yours, {local}")
        }
        InputError::LocalZoneHasNoName { local } => {
            format!("the local zone, {local}, has no IANA name; give one such as Europe/Berlin")
        }
        InputError::NoSlotFromThen => {
            "no day from then on fits the rule; give an earlier one, or another rule".into()
        }
        InputError::LeadNotWholeDays(lead) => format!(
            "{} is not whole days, and the slot has no time of day; give days, or a time",
            quote(lead)
        ),
        InputError::LeadTooLong(lead) => format!(
            "{} is not shorter than the gap between two slots; give a shorter lead",
            quote(lead)
        ),
        InputError::EndsBeforeOccurrence { ends, occurrence } => {
            format!("{ends} is before the occurrence on {occurrence}; give a later day")
        }
        InputError::EndsWithTimeOfDay(text) => format!(
            "{} has a time of day; give the last day alone, as in 2027-06-30",
            quote(text)
        ),
        InputError::AutoAdvanceForAgent => {
            "an agent's tickler waits to be completed; push it, or turn this off".into()
        }
        InputError::AutoAdvanceWithEndlessNag => {
            "an endless nag has no last fire; give the nag a max, or turn this off".into()
        }

        InputError::UnknownChannel {
            name,
            known,
            config,
        } => format!(
            "{} is not a channel; use one of {}, or add it to {}",
            quote(name),
            channel_names(known, ", "),
            config.display()
        ),
        InputError::NotConfigured { name, config } => format!(
            "{} is not a configured channel; add it to {}",
            quote(name),
            config.display()
        ),
        InputError::NoPushChannel => {
            "no channel is set up to push to; `tickler setup ntfy` makes one".into()
        }
        InputError::AmbiguousPush { channels, config } => format!(
            "push could be {}; name one, or set default under [delivery] in {}",
            channel_names(channels, " or "),
            config.display()
        ),
        InputError::AgentIsNotPushed => {
            "agent is no push channel; a plain check gives its ticklers".into()
        }
        InputError::Condition(error) => condition_error(error),
        InputError::ConditionOnSeries => {
            "a series cannot have a condition; give one or the other".into()
        }

        InputError::NothingToChange => {
            "nothing to change was given; add a new due, a title or the like".into()
        }
        InputError::KeyTaken(holder) => format!(
            "{} has that key already; pick another",
            name_with_whole_id(holder)
        ),
        InputError::CannotClear(name) => format!(
            "{} cannot be taken away; use body, tags, project, key, priority, notify, when, \
             delay, if, warn, expires, nag, recur, ends, lead, afterDone, autoAdvance or catchUp",
            quote(name)
        ),
        InputError::SetAndCleared(name) => format!(
            "{} is both set and taken away; do one or the other",
            quote(name)
        ),
        InputError::ClearWithoutId => "it is for an edit; give the id too".into(),
        InputError::BeforeWithIds => "ids were given too; give one or the other".into(),
        InputError::UntilWithDuration => "a duration was given too; give one or the other".into(),
        InputError::EventsNeedIcs => "only ics has events; give that".into(),

        InputError::UnknownArgument { known } => {
            format!("there is no such argument; use {}", known.join(", "))
        }
        InputError::WrongType { given, expected } => {
            format!("{} is not {}", quote(given), json_type(*expected))
        }
        InputError::Malformed(message) => message.clone(),

        InputError::NoHomeFolder => no_home_folder(),
        InputError::UnexpandedVariable(text) => format!(
            "{} holds a variable that nothing expanded; start it with ~ or /",
            quote(text)
        ),
    }
}

fn advice_if_missing(field: &Field) -> &'static str {
    match field {
        Field::Id => GIVE_AN_ID,
        Field::Duration => "give one such as 3d, or a time",
        Field::Before => "after, tag and project only narrow it",
        _ => "a tickler needs a title, and a due time such as \"in 3 days\"",
    }
}

fn blank(field: &Field) -> String {
    match field {
        Field::Id => format!("it is empty; {GIVE_AN_ID}"),
        Field::Title => "it is blank; say in a few words what to do".into(),
        Field::Note => "it is blank; say what happened, or leave it out".into(),
        _ => "it is blank; give a value, or leave it out".into(),
    }
}

fn listing(candidates: &[Label]) -> String {
    let mut names: Vec<String> = candidates
        .iter()
        .take(MAX_CANDIDATES)
        .map(|label| format!("{} ({})", quote(&label.id), quote(&label.title)))
        .collect();
    if candidates.len() > MAX_CANDIDATES {
        names.push("and more".to_owned());
    }
    names.join(", ")
}

fn channel_names(channels: &[Channel], separator: &str) -> String {
    channels
        .iter()
        .map(Channel::name)
        .collect::<Vec<_>>()
        .join(separator)
}
