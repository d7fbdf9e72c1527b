//! Days that are picked out of a month or a year: `last friday of january`, `20th of next month`,
//! `end of month`, `next year`.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::date::{self, Day};
use super::day_word::weekday_name;
use super::parts::{Found, LeadIn, Parts};
use crate::time::number;
use crate::time::scanner::Scanner;

#[derive(Clone, Copy, PartialEq)]
pub enum Month {
    Named(i8),
    FromThis(i8),
    /// `of the month`: the next one in which the day is still to come.
    Coming,
    /// That month of this year or the next.
    InYear {
        month: i8,
        years_on: i8,
    },
}

/// The `nth` day or weekday of a month, counted from its end if negative.
#[derive(Clone, Copy, PartialEq)]
pub struct Pick {
    nth: i8,
    weekday: Option<Weekday>,
}

impl Pick {
    const FIRST: Self = Self { nth: 1, weekday: None };
    const LAST: Self = Self { nth: -1, weekday: None };

    fn within(self, month: Date) -> Option<Date> {
        match self.weekday {
            Some(weekday) => month.nth_weekday_of_month(self.nth, weekday).ok(),
            None if self.nth < 0 => month.with().day(month.days_in_month() + 1 + self.nth).build().ok(),
            None => month.with().day(self.nth).build().ok(),
        }
    }

    pub fn find(self, month: Month, year: Option<i16>, today: Date) -> Option<Date> {
        let first_of = |year: i16, month: i8| Date::new(year, month, 1).ok();
        let months = today.first_of_month().series(1.month()).take(400);
        let mut coming = months.filter_map(|month| self.within(month)).filter(|&date| date >= today);
        match (month, year) {
            (Month::Named(month), Some(year)) => self.within(first_of(year, month)?),
            (_, Some(_)) => None,
            (Month::Named(month), None) => coming.find(|date| date.month() == month),
            (Month::Coming, None) => coming.next(),
            (Month::FromThis(months), None) => {
                self.within(today.first_of_month().checked_add(months.months()).ok()?)
            }
            (Month::InYear { month, years_on }, None) => {
                self.within(first_of(today.year() + i16::from(years_on), month)?)
            }
        }
    }
}

pub fn scan(parts: &mut Parts, s: &mut Scanner, lead_in: LeadIn) -> Found {
    let (pick, month) =
        s.attempt(|s| picked(s, lead_in)).or_else(|| s.attempt(edge)).or_else(|| s.attempt(whole))?;
    Some(parts.set_day(Day::Picked(pick, month)))
}

/// `second tuesday of march`, `last day of the month`, `20th of next month`, `next month on the 20th`.
fn picked(s: &mut Scanner, lead_in: LeadIn) -> Option<(Pick, Month)> {
    if let Some(month) = s.attempt(relative_month) {
        s.eat_any(", ");
        s.phrase(&["on"]);
        s.phrase(&["the"]);
        return Some((Pick { nth: number::ordinal(s)?, weekday: None }, month));
    }
    let place = number::ordinal(s).or_else(|| s.number(1..=2).filter(|_| !lead_in.at));
    s.eat(" ");
    let nth = if s.phrase(&["last", "to last"]) { -place.unwrap_or(1) } else { place? };
    let (is_day, weekday) = (s.phrase(&["day"]), s.attempt(weekday_name));
    s.eat(" ");
    let is_joined = s.phrase(&["of", "in"]);
    let month =
        month(s).filter(|month| is_joined || (weekday.is_none() && matches!(month, Month::FromThis(_))))?;
    // `5th of March` is a plain date.
    let is_plain = nth > 0 && !is_day && weekday.is_none() && matches!(month, Month::Named(_));
    (!is_plain).then_some((Pick { nth, weekday }, month))
}

/// `end of month`, `start of next year`, `mid march`.
fn edge(s: &mut Scanner) -> Option<(Pick, Month)> {
    if s.keyword(&["eom"]) {
        return Some((Pick::LAST, Month::FromThis(0)));
    }
    if s.keyword(&["eoy"]) {
        return Some((Pick::LAST, Month::InYear { month: 12, years_on: 0 }));
    }
    let (pick, month_of_year) = if s.phrase(&["end of"]) {
        (Pick::LAST, Some(12))
    } else if s.phrase(&["start of", "beginning of"]) {
        (Pick::FIRST, Some(1))
    } else {
        (s.phrase(&["middle of", "mid"]).then_some(Pick { nth: 15, weekday: None })?, None)
    };
    s.eat("-");
    let in_year = |s: &mut Scanner| {
        s.phrase(&["the", "this"]);
        let years_on = i8::from(s.phrase(&["next"]) || pick == Pick::FIRST);
        s.keyword(&["year"]).then_some(Month::InYear { month: month_of_year?, years_on })
    };
    let month = s
        .attempt(month)
        .or_else(|| s.attempt(in_year))
        .or_else(|| s.keyword(&["month"]).then_some(Month::Coming))?;
    Some((pick, month))
}

/// `next month`, `next year`, `next march`, `in march`: its first day.
fn whole(s: &mut Scanner) -> Option<(Pick, Month)> {
    let month = if s.keyword(&["next year"]) {
        Month::InYear { month: 1, years_on: 1 }
    } else if let Some(month) = s.attempt(relative_month) {
        Some(month).filter(|&month| month != Month::FromThis(0))?
    } else {
        s.phrase(&["next", "in"]).then_some(())?;
        // In `next March 3` the day is named.
        date::spelt(&mut s.clone(), false).is_none().then_some(())?;
        Month::Named(date::month_name(s)?)
    };
    Some((Pick::FIRST, month))
}

fn month(s: &mut Scanner) -> Option<Month> {
    s.attempt(relative_month)
        .or_else(|| s.keyword(&["the month"]).then_some(Month::Coming))
        .or_else(|| date::month_name(s).map(Month::Named))
}

fn relative_month(s: &mut Scanner) -> Option<Month> {
    s.phrase(&["the"]);
    let words: [(&[&str], i8); 3] = [
        (&["this month", "current month"], 0),
        (&["next month", "following month"], 1),
        (&["month after next"], 2),
    ];
    words.into_iter().find(|(words, _)| s.keyword(words)).map(|(_, months)| Month::FromThis(months))
}
