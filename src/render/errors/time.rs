//! Why a text is not a time, a duration or a zone, in words.

use crate::support::text::quote;
use crate::time::{
    Cause, MAX_PHRASE_CHARS, MAX_SENTENCE_CHARS, PartKind, SentenceError, TimeError, UnknownZone,
    nearest_zone_names,
};

/// Words the error, with an example of what works.
pub fn time_error(error: &TimeError) -> String {
    match error {
        TimeError::NotATime { text, cause } => format!(
            "cannot read {} as a time: {}. A form that always works is \"2027-01-05 09:00\"",
            quote(text),
            self::cause(cause)
        ),
        TimeError::NotADuration { text, cause } => format!(
            "cannot read {} as a duration: {}. Try 30m, 1h30m, 3d or \"2 weeks\"",
            quote(text),
            self::cause(cause)
        ),
    }
}

/// Says why a sentence makes no tickler.
pub fn sentence_error(sentence: &str, problem: &SentenceError) -> String {
    let sentence = quote(sentence);
    match problem {
        SentenceError::TooLong => format!(
            "the sentence is longer than {MAX_SENTENCE_CHARS} characters; put the details in \
             --body"
        ),
        SentenceError::NoTime => format!(
            "{sentence} holds no time; say when, as in \"call the dentist tomorrow morning\", or \
             add \"someday\" to keep it with no date"
        ),
        SentenceError::NoTitle => format!(
            "{sentence} needs words that say what to do, as in \"call the dentist tomorrow \
             morning\""
        ),
        SentenceError::Time(error) => format!("in {sentence}, {}", time_error(error)),
    }
}

/// Words the error, with the zones that may have been meant.
pub fn unknown_zone(UnknownZone(name): &UnknownZone) -> String {
    format!(
        "{} is not an IANA time zone; the nearest are {}",
        quote(name),
        nearest_zone_names(name).join(", ")
    )
}

fn cause(cause: &Cause) -> String {
    match cause {
        Cause::Empty => "it is empty".into(),
        Cause::Repeats => "it repeats, and only a due can".into(),
        Cause::UnclearRepeat(words) => format!(
            "{} does not settle when it falls; say \"every 2 weeks\", \"mondays and thursdays\" \
             or \"daily at 9am and 9pm\"",
            quote(words)
        ),
        Cause::RangeWithoutStart => {
            "it ends at an hour; say \"from 9am to 5pm\", or \"for 3 hours\"".into()
        }
        Cause::RepeatDoesNotFit => "its days or hours do not fit how often it repeats".into(),
        Cause::LanguagesDisagree => {
            "languages read it differently; set language under [times] in config.toml".into()
        }
        Cause::TooLong => format!("it is longer than {MAX_PHRASE_CHARS} characters"),
        Cause::NotUnderstood(rest) => format!(
            "{} is not understood; say \"in 3 days\", \"tomorrow 9am\" or \"Jan 5 17:00\"",
            quote(rest)
        ),
        Cause::Repeated(kind) => format!("it gives more than one {}", part_name(*kind)),
        Cause::AmbiguousZone(word) => format!(
            "{} means different zones to different people; name one such as America/Chicago",
            quote(word)
        ),
        Cause::UnknownZone(zone) => unknown_zone(zone),
        Cause::NoSuchOffset => "no place has that offset".into(),
        Cause::OffsetNotInZone { zone, offset } => {
            format!("{zone} does not have the offset {offset} at that time")
        }
        Cause::NoSuchClockTime => "no clock shows that time".into(),
        Cause::HourOutsideAmPm => "with am or pm the hour runs from 1 to 12".into(),
        Cause::HourOutsideDayPart => "the hour does not lie in that part of the day".into(),
        Cause::NoSuchDate { year, month, day } => {
            format!("the year {year} has no day {day} in month {month}")
        }
        Cause::NoSuchDayOfYear { year, day } => format!("the year {year} has no day {day}"),
        Cause::NoSuchWeek { year, week } => format!("the year {year} has no week {week}"),
        Cause::NoSuchDayInMonth => "that month has no such day".into(),
        Cause::NotInAnyYear { month, day } => format!("no year has a day {day} in month {month}"),
        Cause::NotInAnyMonth { day } => format!("no month has a day {day}"),
        Cause::ShortYear => "the year needs all four digits".into(),
        Cause::YearWithoutDate => "a year needs a month and a day".into(),
        Cause::AmbiguousDayAndMonth => {
            "the day and the month could be either way round; name the month".into()
        }
        Cause::WrongWeekday { date, given } => {
            format!("{date} is a {:?}, not a {given:?}", date.weekday())
        }
        Cause::ThisWeekWithoutWeekday => "\"this week\" names no one day; add a weekday".into(),
        Cause::NowWithTimeOfDay => "it says both \"now\" and a time of day".into(),
        Cause::SomedayWithTime => "it says both \"someday\" and when".into(),
        Cause::NotInThePast => {
            "it is still to come; say \"monday\", \"last week\" or \"3 days\"".into()
        }
        Cause::CountWithDay => "it counts from now and also names a day".into(),
        Cause::CountWithTimeOfDay => "it counts from now and also gives a time of day".into(),
        Cause::HoursFromWholeDay => {
            "only whole days can be counted from another day; give that day a time".into()
        }
        Cause::NoDayOrTime => "it names no day or time".into(),
        Cause::OutOfRange => "it lies outside the years 1 to 9999".into(),
        Cause::StoredTimeIsRelative => "a stored time needs a day, a month and a year".into(),
        Cause::StoredTimeIsAmbiguous => "it can be read in two ways".into(),
        Cause::NotPositive => "it must be more than zero".into(),
        Cause::NoNumberAndUnit => "it needs a number and a unit (m, h, d or w)".into(),
        Cause::UnitsOutOfOrder => "its units must each come once, the largest first".into(),
        Cause::LengthTooLarge => "it is longer than 1,000 years".into(),
        Cause::FractionalMonths => "months differ in length, so they must be whole".into(),
    }
}

fn part_name(kind: PartKind) -> &'static str {
    match kind {
        PartKind::Now => "\"now\"",
        PartKind::Repeat => "rule of repeating",
        PartKind::Start => "start",
        PartKind::End => "end",
        PartKind::Length => "length of time",
        PartKind::Day => "day",
        PartKind::Year => "year",
        PartKind::Weekday => "weekday",
        PartKind::Week => "week",
        PartKind::TimeOfDay => "time of day",
        PartKind::DayPart => "part of the day",
        PartKind::Offset => "offset",
        PartKind::Zone => "zone",
    }
}
