//! Times that are counted: `in 3 days`, `a week before March 3`, `in 3 business days`, `2 sundays from now`.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::parts::{Found, LeadIn, Parts, set};
use crate::support::error::Parsed;
use crate::time::duration::{Length, amount};
use crate::time::scanner::Scanner;
use crate::time::weekday_named;

#[derive(Clone, Copy, PartialEq)]
pub struct Shift {
    pub step: Step,
    /// Counted from the rest of the phrase, not from now.
    pub is_from_rest: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Length(Length),
    /// Monday to Friday. Holidays are not known.
    Workdays(i16),
    Weekdays(i16, Weekday),
}

impl Step {
    fn backwards(self) -> Self {
        match self {
            Self::Length(length) => Self::Length(length.backwards()),
            Self::Workdays(count) => Self::Workdays(-count),
            Self::Weekdays(count, day) => Self::Weekdays(-count, day),
        }
    }

    pub fn is_whole_days(self) -> bool {
        !matches!(self, Self::Length(length) if !length.is_whole_days())
    }

    pub fn date_after(self, date: Date) -> Option<Date> {
        match self {
            Self::Length(length) => length.date_after(date),
            Self::Weekdays(count, day) => date.nth_weekday(count.into(), day).ok(),
            Self::Workdays(count) => {
                let days = date.series(count.signum().days()).skip(1);
                let mut workdays =
                    days.filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday));
                workdays.nth(usize::from(count.unsigned_abs()) - 1)
            }
        }
    }
}

pub fn scan(parts: &mut Parts, s: &mut Scanner, lead_in: LeadIn) -> Found {
    if s.keyword(&["next business day", "next working day", "next work day", "next workday", "next weekday"])
    {
        let shift = Shift { step: Step::Workdays(1), is_from_rest: true };
        return Some(
            parts
                .set_day(super::date::Day::FromToday(0))
                .and_then(|()| set(&mut parts.shift, shift, "length of time")),
        );
    }
    if let Some(length) = s.attempt(at_this_time) {
        let shift = length.map(|length| Shift { step: Step::Length(length), is_from_rest: false });
        return Some(shift.and_then(|shift| set(&mut parts.shift, shift, "length of time")));
    }
    let forwards = s.phrase(&["in", "after", "within"]) || s.eat("+");
    s.eat(" ");
    s.phrase(&["about", "around", "approximately", "roughly", "another"]);
    let is_bare_unit = lead_in.on && s.phrase(&["day"]);
    let step = match s.attempt(counted_days) {
        _ if is_bare_unit => Ok(Step::Length(Length::DAY)),
        Some(step) => Ok(step),
        None => Length::scan(s)?.map(Step::Length),
    };
    s.eat_any("' ");
    let (is_from_rest, is_backwards) = if s.phrase(&["from now", "from right now", "later", "time", "hence"])
    {
        (false, false)
    } else if s.phrase(&["from", "after"]) {
        (true, false)
    } else if !forwards && s.phrase(&["before", "prior to", "ahead of"]) {
        (true, true)
    } else {
        (false, !forwards && s.phrase(&["ago"]))
    };
    if is_bare_unit && !is_from_rest {
        return None;
    }
    let shift =
        step.map(|step| Shift { step: if is_backwards { step.backwards() } else { step }, is_from_rest });
    Some(shift.and_then(|shift| set(&mut parts.shift, shift, "length of time")))
}

/// `this time next week` is a week from now, whereas `next week` is its Monday.
fn at_this_time(s: &mut Scanner) -> Option<Parsed<Length>> {
    s.phrase(&["this time", "same time"]).then_some(())?;
    let lengths =
        [("tomorrow", "1 day"), ("next week", "1 week"), ("next month", "1 month"), ("next year", "1 year")];
    let (_, length) = lengths.into_iter().find(|(words, _)| s.keyword(&[words]))?;
    Length::scan(&mut Scanner { rest: length })
}

fn counted_days(s: &mut Scanner) -> Option<Step> {
    let count = amount(s).filter(|count| count.fract() == 0.0 && (1.0..=9999.0).contains(count))? as i16;
    s.need(" ")?;
    if s.keyword(&["weekdays", "weekday", "workdays", "workday"])
        || (s.phrase(&["business", "working", "work"]) && s.keyword(&["days", "day"]))
    {
        return Some(Step::Workdays(count));
    }
    let day =
        s.word(|word| weekday_named(word.strip_suffix('s').unwrap_or(word)).filter(|_| word.len() > 5))?;
    // `9 friday` is an hour and a day.
    s.clone().next_keyword(&["from", "after", "before", "ago", "hence"]).then_some(Step::Weekdays(count, day))
}
