//! The notices that say how an ambiguous time or sentence was read.

use jiff::SignedDuration;

use super::Doubt;
use crate::language::Guess;
use crate::time::DATE_FORMAT;
use crate::util::notice::Notice;
use crate::util::text::quote;

/// Says which reading was taken, and how to ask for the other.
impl From<Guess> for Notice {
    fn from(guess: Guess) -> Self {
        Self::new(match guess {
            Guess::Date { taken, other } => format!(
                "Took that for {}; for {}, give that date.",
                taken.strftime(DATE_FORMAT),
                other.strftime(DATE_FORMAT)
            ),
            Guess::HalfOfDay { taken } => {
                let other = taken.wrapping_add(SignedDuration::from_hours(12));
                format!(
                    "Took the hour for {}; for {}, say {}.",
                    taken.strftime("%H:%M"),
                    other.strftime("%H:%M"),
                    other.strftime("%-I:%M%P")
                )
            }
            Guess::NightAfter { date, time } => format!(
                "Took that for the night after {}; for the night before it, say \"{date} {}\".",
                date.strftime(DATE_FORMAT),
                time.strftime("%H:%M")
            ),
            Guess::AfterMidnight { today } => format!(
                "It is past midnight, so today is {}; if that is the day you meant, say \"today\".",
                today.strftime(DATE_FORMAT)
            ),
            Guess::NextYear { passed } => format!(
                "{} has passed, so took the next; for that one, say \"{passed}\".",
                passed.strftime(DATE_FORMAT)
            ),
            Guess::InEnglish { other } => format!(
                "Read that as English; for its meaning in your language, say \"{}\".",
                other.strftime("%F %H:%M")
            ),
            Guess::CountedFrom { first } => format!(
                "Counted from {}; to count from another day, add \"starting\" and that day.",
                first.strftime(DATE_FORMAT)
            ),
            Guess::Spelling { word } => format!("Read a misspelled word as \"{word}\"."),
            Guess::DayPartHasBegun { usual } => format!(
                "{} has passed, so took that for in an hour; for another time, name it.",
                usual.strftime("%H:%M")
            ),
        })
    }
}

impl From<Doubt> for Notice {
    fn from(doubt: Doubt) -> Self {
        Self::new(match doubt {
            Doubt::Taken(words) => format!(
                "Took {} for the time; if it belongs to the title, put it in quotes.",
                quote(&words)
            ),
            Doubt::Corrected(typed, word) => format!(
                "Read {} as \"{word}\"; if it belongs to the title, put it in quotes.",
                quote(&typed)
            ),
            Doubt::Condition(word) => format!(
                "It comes up whether or not what follows {} holds.",
                quote(&word)
            ),
            Doubt::MayRepeat => "It comes up once; for each year, add \"every year\".".to_owned(),
            Doubt::LeftInTitle(words) => format!(
                "Left {} in the title, and did not read it as part of the time.",
                quote(&words)
            ),
        })
    }
}
