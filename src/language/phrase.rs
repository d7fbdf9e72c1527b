//! A time as a person or a model wrote it, parsed but not yet tied to a zone or a present.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::{SignedDuration, Timestamp};

use super::parts::{ClockTime, Day, Parts, WhichWeekday};
use super::tokens::{Token, check_length, tokenize};
use super::{
    Guess, Recurrence, TimeError, TimeErrorKind, When, grammar, look_back, resolve, slips,
};
use crate::time::{Clock, Language, Unit, Zone, parse_instant};

/// A parsed time. It is resolved in a second step, since the zone may come from a stored series.
#[derive(Clone, Debug)]
pub struct Phrase {
    text: String,
    pub(super) parts: Parts,
    /// What the user should know about the choice of language.
    guess: Option<Guess>,
}

impl Phrase {
    /// Parses all of `text` as one time or repeat: in English, else in the user's language, else in
    /// any other.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, TimeError> {
        let english = Self::parse_in(Language::English, text, clock);
        let own = (clock.language != Language::English)
            .then(|| Self::parse_in(clock.language, text, clock));
        let phrase = match (english, own) {
            (Ok(english), Some(Ok(own))) => Ok(english.or_in_own_language(own, clock)),
            (Ok(phrase), _) | (_, Some(Ok(phrase))) => Ok(phrase),
            (Err(english), Some(Err(own))) if is_about_words(&english) && !is_about_words(&own) => {
                Err(own)
            }
            (Err(cause), _) if is_about_words(&cause) => {
                Self::parse_in_other_languages(text, clock).unwrap_or(Err(cause))
            }
            (Err(cause), _) => Err(cause),
        };
        phrase.map_err(|cause| not_a_time(text, cause))
    }

    /// Like [`Self::parse`], in English or the user's language alone. Among other words, a third
    /// language's short ones would be mistaken for times.
    pub fn parse_own(text: &str, clock: &Clock) -> Option<Self> {
        [Language::English, clock.language]
            .into_iter()
            .find_map(|language| Self::parse_in(language, text, clock).ok())
    }

    /// Like [`Self::parse_own`], for a time among other words. A number alone is an hour, and a word may
    /// have one slip in it.
    pub(super) fn parse_spoken(text: &str, clock: &Clock) -> Option<Self> {
        let parse = |text: &str| {
            let phrase = Self::parse_own(text, clock)
                .or_else(|| Self::parse_own(&format!("at {text}"), clock))?;
            phrase.first_wall(clock).map(|_| phrase)
        };
        parse(text).or_else(|| {
            slips::corrections(text).find_map(|slip| {
                Some(Self {
                    guess: Some(Guess::Spelling { word: slip.word }),
                    ..parse(&slip.corrected)?
                })
            })
        })
    }

    /// Creates the phrase for a day, and for a time of day unless it is all-day.
    pub fn exactly(date: Date, time: Option<Time>, zone: &Zone) -> Self {
        let parts = Parts {
            day: Some(Day::Full(date)),
            time: time.map(ClockTime::Certain),
            zone: Some(zone.clone()),
            ..Parts::default()
        };
        let text = time.map_or_else(
            || date.to_string(),
            |time| date.to_datetime(time).to_string(),
        );
        Self::new(text, parts, Language::English)
    }

    /// Creates the phrase `someday`.
    pub fn someday() -> Self {
        Self::new(
            "someday".to_owned(),
            Parts {
                someday: Some(()),
                ..Parts::default()
            },
            Language::English,
        )
    }

    /// Returns both readings of a time of day that does not say which half of the day it is in.
    pub fn open_hours(&self) -> Option<[Time; 2]> {
        let (ClockTime::Plain(time) | ClockTime::BareHour(time)) = self.parts.time? else {
            return None;
        };
        let time = time.wrapping_add(SignedDuration::from_mins(
            self.parts.minutes_from_hour.into(),
        ));
        let is_open = time.hour() <= 12
            && self.parts.day_part.is_none()
            && self.parts.zone.is_none()
            && self.parts.offset.is_none();
        is_open.then(|| [time, time.wrapping_add(SignedDuration::from_hours(12))])
    }

    /// Settles the time of day.
    pub fn at_hour(mut self, time: Time) -> Self {
        self.parts.time = Some(ClockTime::Certain(time));
        self.parts.minutes_from_hour = 0;
        self
    }

    /// Returns the weekday, if that is all that names the day, and whether it is called the next one.
    pub fn weekday_alone(&self) -> Option<(Weekday, bool)> {
        let (weekday, which) = self.parts.weekday.filter(|_| {
            self.parts.day.is_none()
                && self.parts.weeks_from_this.is_none()
                && self.parts.shift.is_none()
        })?;
        Some((weekday, which == WhichWeekday::Next))
    }

    /// Turns `on friday` into `every friday`.
    pub fn weekly(mut self) -> Self {
        if let Some((weekday, _)) = self.weekday_alone().filter(|_| !self.repeats()) {
            self.parts.weekday = None;
            self.parts
                .repeat
                .get_or_insert_default()
                .days
                .weekdays
                .push(weekday);
        }
        self
    }

    /// Fills in what a repeat leaves unsaid. It keeps `time`, and starts on `own_day` if it names no days
    /// and otherwise on `earliest`.
    pub fn keeping(
        mut self,
        time: Option<Time>,
        own_day: Option<Date>,
        earliest: Option<Date>,
    ) -> Self {
        let Some(repeat) = &mut self.parts.repeat else {
            return self;
        };
        if self.parts.time.is_none()
            && self.parts.day_part.is_none()
            && repeat.period.is_none_or(|(_, unit)| unit >= Unit::Day)
        {
            self.parts.time = time.map(ClockTime::Certain);
        }
        let names_days = repeat.days.is_by_month() || !repeat.days.weekdays.is_empty();
        let start = if names_days {
            earliest
        } else {
            own_day.max(earliest)
        };
        if repeat.start.is_none() {
            repeat.start = start.map(|date| {
                Box::new(Parts {
                    day: Some(Day::Full(date)),
                    ..Parts::default()
                })
            });
        }
        self
    }

    /// Returns the last moment that the phrase stands for, if one has passed: `at 7`, `this morning`.
    pub fn latest_past(&self, clock: &Clock) -> Option<Timestamp> {
        if let Some(hours) = self.open_hours().filter(|_| self.is_time_of_day_alone()) {
            let days = [clock.today(), clock.today().yesterday().ok()?];
            let times = days
                .into_iter()
                .flat_map(|day| hours.map(|time| clock.local.instant(day.to_datetime(time))));
            return times.flatten().filter(|&at| at <= clock.now).max();
        }
        let when = look_back::latest_reading(self, clock).ok()?;
        Some(if when.is_all_day() && when.date() == clock.today() {
            clock.now
        } else {
            when.at
        })
    }

    pub(super) fn new(text: String, mut parts: Parts, language: Language) -> Self {
        parts.has_24_hour_habit = language != Language::English;
        Self {
            text,
            parts,
            guess: None,
        }
    }

    fn parse_in(language: Language, text: &str, clock: &Clock) -> Result<Self, TimeErrorKind> {
        check_length(text)?;
        Ok(Self::new(
            text.to_owned(),
            grammar::parse(&tokenize(text, language), clock)?,
            language,
        ))
    }

    /// Chooses between the English reading and that of the user's language. English goes first, so
    /// that a script means the same everywhere.
    pub(super) fn or_in_own_language(self, own: Self, clock: &Clock) -> Self {
        match (self.first_wall(clock), own.first_wall(clock)) {
            (None, Some(_)) => own,
            (Some(taken), Some(other)) if taken != other => Self {
                guess: Some(Guess::InEnglish { other }),
                ..self
            },
            _ => self,
        }
    }

    /// Returns `None` if no other language reads `text`. A text that has only English words was
    /// refused for a reason that no other language changes.
    fn parse_in_other_languages(text: &str, clock: &Clock) -> Option<Result<Self, TimeErrorKind>> {
        if !tokenize(text, Language::English)
            .iter()
            .any(Token::is_unknown_word)
        {
            return None;
        }
        let mut readings = Language::all().filter_map(|language| {
            let phrase = Self::parse_in(language, text, clock).ok()?;
            Some((phrase.first_wall(clock)?, phrase))
        });
        let (wall, phrase) = readings.next()?;
        let all_agree = readings
            .all(|(other_wall, other)| other_wall == wall && other.repeats() == phrase.repeats());
        Some(if all_agree {
            Ok(phrase)
        } else {
            Err(TimeErrorKind::LanguagesDisagree)
        })
    }

    /// Returns a wall time by which two readings can be compared, or `None` if the phrase
    /// contradicts itself.
    fn first_wall(&self, clock: &Clock) -> Option<DateTime> {
        match self.recurrence(&clock.local, clock) {
            Some(recurrence) => Some(recurrence.ok()?.earliest),
            None => Some(
                self.resolve_due(&clock.local, clock)
                    .ok()?
                    .map_or(DateTime::MAX, |when| when.wall_in(&clock.local)),
            ),
        }
    }

    /// Whether the phrase is `someday`, which no instant stands for.
    pub fn is_someday(&self) -> bool {
        self.parts.someday.is_some() && !self.parts.names_a_time() && !self.repeats()
    }

    /// Like [`Self::resolve`], for a due, which is `None` for `someday`.
    pub fn resolve_due(&self, zone: &Zone, clock: &Clock) -> Result<Option<When>, TimeError> {
        if self.is_someday() {
            Ok(None)
        } else {
            self.resolve(zone, clock).map(Some)
        }
    }

    pub fn repeats(&self) -> bool {
        self.parts.repeat.is_some()
    }

    /// Whether the phrase gives an hour, and nothing that says on which day.
    pub fn is_time_of_day_alone(&self) -> bool {
        self.parts.is_time_of_day_alone()
    }

    pub fn on_day(&self, date: Date) -> Self {
        let mut phrase = self.clone();
        phrase.parts.day = Some(Day::Full(date));
        phrase
    }

    pub fn names_its_start(&self) -> bool {
        self.parts
            .repeat
            .as_ref()
            .is_some_and(|repeat| repeat.start.is_some())
    }

    /// Computes the repeat, in `zone` unless the phrase names its own. Returns `None` for one time.
    pub fn recurrence(&self, zone: &Zone, clock: &Clock) -> Option<Result<Recurrence, TimeError>> {
        let repeat = self.parts.repeat.as_ref()?;
        let recurrence = resolve::repeat::resolve(&self.parts, repeat, zone, clock);
        Some(recurrence.map_err(|cause| not_a_time(&self.text, cause)))
    }

    /// Returns the time as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Computes the instant, in `zone` unless the phrase names its own.
    pub fn resolve(&self, zone: &Zone, clock: &Clock) -> Result<When, TimeError> {
        let mut when = resolve::resolve(&self.parts, zone, clock)
            .map_err(|cause| not_a_time(&self.text, cause))?;
        when.guesses.extend(self.guess);
        Ok(when)
    }

    /// Reads an instant from a file. It must be a full date, since `tomorrow` would mean another
    /// day each day.
    pub fn parse_stored(text: &str, clock: &Clock) -> Result<Timestamp, TimeError> {
        match parse_instant(text) {
            Some(at) => Ok(at),
            None => Ok(Self::read_stored(text, clock)?.at),
        }
    }

    /// Reads a wall time from a file, for a field whose zone is given elsewhere.
    pub fn parse_stored_wall(text: &str, clock: &Clock) -> Result<DateTime, TimeError> {
        match text.parse() {
            Ok(wall) => Ok(wall),
            Err(_) => Ok(Self::read_stored(text, clock)?.wall),
        }
    }

    /// Parses a stored time. Files are always read as English, so that every process understands
    /// them alike.
    fn read_stored(text: &str, clock: &Clock) -> Result<When, TimeError> {
        let clock = Clock {
            language: Language::English,
            ..clock.clone()
        };
        let phrase = Self::parse_in(Language::English, text, &clock)
            .map_err(|cause| not_a_time(text, cause))?;
        phrase.resolve_stored(&clock)
    }

    fn resolve_stored(mut self, clock: &Clock) -> Result<When, TimeError> {
        if !self.parts.is_full_date() {
            return Err(not_a_time(&self.text, TimeErrorKind::StoredTimeIsRelative));
        }
        // A file means `5:45` on the 24-hour clock, as it would beside a numeric date.
        self.parts.has_numeric_date = true;
        let when = self.resolve(&clock.local, clock)?;
        // A guess about a file would go unread, so it is refused.
        if !when.guesses.is_empty() {
            return Err(not_a_time(&self.text, TimeErrorKind::StoredTimeIsAmbiguous));
        }
        Ok(when)
    }
}

/// Whether a text was refused for its words, which another language may know.
fn is_about_words(cause: &TimeErrorKind) -> bool {
    matches!(
        cause,
        TimeErrorKind::NotUnderstood(_) | TimeErrorKind::AmbiguousZone(_)
    )
}

pub(super) fn not_a_time(text: &str, cause: TimeErrorKind) -> TimeError {
    TimeError::NotATime {
        text: text.to_owned(),
        cause,
    }
}
