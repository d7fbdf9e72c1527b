//! Takes the options that a sentence gives in words out of it: a nag, heads-ups, a priority and a
//! condition.

use std::ops::Range;

use super::awaited::{self, Awaited};
use super::title;
use crate::language::Duration;
use crate::language::grammar::{self, length};
use crate::language::lexicon::Meaning;
use crate::language::tokens::{Cursor, Token, tokenize};
use crate::time::{Clock, Language, Length, Term, Unit};

/// How often a nag comes if the sentence does not say.
const USUAL_NAG: &str = "1h";
/// The most words by which a sentence names another tickler.
const MAX_TITLE_WORDS: usize = 12;

/// What a sentence asks for beside its title and its time.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub nag_every: Option<Duration>,
    pub warn: Vec<Duration>,
    pub is_urgent: bool,
    pub awaited: Option<Awaited>,
    /// How long after what is awaited the tickler comes due.
    pub delay: Option<Duration>,
}

/// Tells whether some words name a pending tickler.
pub type IsTitle<'a> = &'a dyn Fn(&str) -> bool;

/// Returns the options in `text`, and the text without them.
pub fn take(text: &str, clock: &Clock, is_title: IsTitle) -> (Options, String) {
    let tokens = tokenize(text, Language::English);
    let mut reader = Reader {
        text,
        tokens: &tokens,
        quotations: title::quotations(text),
        clock,
        options: Options::default(),
        spans: Vec::new(),
    };
    reader.nag();
    reader.heads_ups();
    reader.urgency();
    reader.condition(is_title);
    let Reader {
        options, mut spans, ..
    } = reader;
    if spans.is_empty() {
        return (options, text.to_owned());
    }
    spans.sort_by_key(|span| span.start);
    (options, title::without(text, &spans))
}

struct Reader<'a> {
    text: &'a str,
    tokens: &'a [Token],
    quotations: Vec<Range<usize>>,
    clock: &'a Clock,
    options: Options,
    /// The bytes that have been read as options.
    spans: Vec<Range<usize>>,
}

impl<'a> Reader<'a> {
    /// Returns the first match of `rule`, outside quotations and what has been read, with its
    /// tokens.
    fn find<T>(
        &self,
        rule: impl Fn(&mut Cursor<'a>, usize) -> Option<T>,
    ) -> Option<(T, Range<usize>)> {
        (0..self.tokens.len()).find_map(|start| {
            let at = self.tokens[start].span.start;
            if self
                .quotations
                .iter()
                .chain(&self.spans)
                .any(|span| span.contains(&at))
            {
                return None;
            }
            let mut cursor = Cursor::new(&self.tokens[start..]);
            let value = rule(&mut cursor, start)?;
            Some((value, start..self.index_of(cursor)))
        })
    }

    fn index_of(&self, cursor: Cursor) -> usize {
        self.tokens.len() - cursor.rest().len()
    }

    fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end
    }

    fn follows(&self, index: usize, meanings: &[Meaning]) -> bool {
        index > 0 && Cursor::new(&self.tokens[index - 1..index]).is_before(meanings)
    }

    /// Marks some tokens as read, with an `and` before them.
    fn remove(&mut self, tokens: Range<usize>) {
        let start = tokens.start - usize::from(self.follows(tokens.start, &[Meaning::And]));
        self.spans.push(self.bytes(start..tokens.end));
    }

    /// `nag me every 10 minutes`, `keep reminding me until it is done`, `every hour until I do it`.
    fn nag(&mut self) {
        let until = self.find(|cursor, _| {
            let every = cursor.attempt(period);
            cursor.skip_symbols(",");
            cursor.require(Meaning::UntilDone).map(|()| every)
        });
        let asked = self.find(|cursor, _| {
            while cursor.take_any(&[Meaning::LeadIn, Meaning::Courtesy]) {}
            let is_plain = cursor.take(Meaning::Nag);
            (is_plain || cursor.take(Meaning::KeepReminding)).then_some(())?;
            let every = cursor.attempt(period);
            cursor.take(Meaning::UntilDone);
            Some((is_plain, every, *cursor))
        });
        let mut every = until.as_ref().and_then(|(every, _)| *every);
        match &asked {
            Some(((is_plain, period, rest), _)) => {
                let repeats = (0..rest.rest().len()).any(|index| {
                    grammar::starts_repeat(Cursor::new(&rest.rest()[index..]), self.clock)
                });
                // `keep reminding me every day` asks for a series, which an answer does not end.
                let is_series = period.map_or(repeats, Length::is_whole_days);
                if !is_plain && until.is_none() && is_series {
                    return;
                }
                // In `nag me about the bins every 10 minutes`, the period stands apart.
                let apart = self.find(|cursor, _| {
                    self::period(cursor).filter(|length| {
                        !length.is_whole_days() && cursor.rest().iter().all(Token::is_symbol)
                    })
                });
                let apart = apart.filter(|_| *is_plain && every.or(*period).is_none());
                every = every
                    .or(*period)
                    .or(apart.as_ref().map(|(length, _)| *length));
                if let Some((_, tokens)) = apart {
                    self.remove(tokens);
                }
            }
            None if every.is_none() => return,
            None => {}
        }
        self.options.nag_every = every
            .and_then(Duration::of_length)
            .or_else(|| Duration::parse(USUAL_NAG).ok());
        let until = until.map(|(_, tokens)| tokens);
        let Some((_, asked)) = asked else {
            return until.into_iter().for_each(|tokens| self.remove(tokens));
        };
        if let Some(until) =
            until.filter(|until| until.start >= asked.end || until.end <= asked.start)
        {
            self.remove(until);
        }
        self.remove_with_link(asked);
    }

    /// Also marks the `about` of `nag me about the bins`.
    fn remove_with_link(&mut self, tokens: Range<usize>) {
        let mut cursor = Cursor::new(&self.tokens[tokens.end..]);
        if tokens.start == 0 && !cursor.is_before(&[Meaning::On, Meaning::Purpose]) {
            cursor.take_any(&[Meaning::Topic, Meaning::That]);
        }
        self.remove(tokens.start..self.index_of(cursor));
    }

    /// `warn me a week and a day before`.
    fn heads_ups(&mut self) {
        let found = self.find(|cursor, start| {
            while cursor.take_any(&[Meaning::LeadIn, Meaning::Courtesy]) {}
            // `remind me an hour before` gives a heads-up only after the event, and with nothing behind it.
            let is_afterthought = !cursor.take(Meaning::Warn);
            if is_afterthought {
                cursor.require(Meaning::Opening).filter(|()| start > 0)?;
                cursor.take(Meaning::ForMe);
            }
            let mut lengths = vec![one_length(cursor)?];
            while let Some(next) = cursor.attempt(|cursor| {
                cursor.take(Meaning::Before);
                cursor.skip_symbols(",");
                cursor.take(Meaning::And);
                one_length(cursor)
            }) {
                lengths.push(next);
            }
            cursor.require(Meaning::Before)?;
            if is_afterthought {
                cursor.literal("it").or_else(|| cursor.literal("that"));
                cursor.take(Meaning::Courtesy);
            }
            (!is_afterthought || cursor.rest().first().is_none_or(Token::is_symbol))
                .then_some(lengths)
        });
        if let Some((lengths, tokens)) = found {
            self.options.warn = lengths
                .into_iter()
                .filter_map(Duration::of_length)
                .collect();
            self.remove(tokens);
        }
    }

    /// `urgent`, `!!`. The word stays where it describes something, as in `the urgent letter`.
    fn urgency(&mut self) {
        while let Some(((), tokens)) = self.find(|cursor, start| {
            let is_denied = self.follows(start, &[Meaning::Not])
                || (start > 1
                    && self.tokens[start - 1].text == "-"
                    && self.follows(start - 1, &[Meaning::Not]));
            (!is_denied && !cursor.is_before(&[Meaning::Ordinary]) && cursor.take(Meaning::Urgent))
                .then(|| cursor.skip_symbols("!:"))
        }) {
            self.options.is_urgent = true;
            if self.follows(tokens.start, &[Meaning::Determiner, Meaning::Copula]) {
                return;
            }
            self.spans.push(self.bytes(tokens));
        }
    }

    /// `when PR 12 is merged`, `an hour after CI run 57 ends`, `three days after the interview`.
    fn condition(&mut self, is_title: IsTitle) {
        let found = self.find(|cursor, start| {
            let is_first = start == 0
                || (start > 1
                    && Cursor::new(&self.tokens[start - 2..start]).is_before(&[Meaning::Opening]));
            if let Some(cue) = cursor.attempt(|cursor| awaited::cue(cursor, self.text)) {
                return Some((cue, None));
            }
            let delay = cursor.attempt(|cursor| length::length(cursor)?.ok());
            cursor.require(Meaning::When)?;
            let awaited = cursor
                .attempt(|cursor| awaited::on_github(cursor, self.text))
                .or_else(|| self.other_tickler(cursor, delay.is_some(), is_first, is_title))?;
            Some((awaited, delay))
        });
        if let Some(((awaited, delay), tokens)) = found {
            self.options.awaited = Some(awaited);
            self.options.delay = delay.and_then(Duration::of_length);
            self.remove(tokens);
        }
    }

    /// Reads the longest run of words that names a tickler. It must end its clause, unless the
    /// thing to do is still to come.
    fn other_tickler(
        &self,
        cursor: &mut Cursor<'a>,
        has_delay: bool,
        is_first: bool,
        is_title: IsTitle,
    ) -> Option<Awaited> {
        let start = self.index_of(*cursor);
        let is_mark = |token: &Token| [",", ";", ".", "!", "?"].contains(&token.text.as_str());
        let clause_end = start
            + cursor
                .rest()
                .iter()
                .take(MAX_TITLE_WORDS)
                .take_while(|token| !is_mark(token))
                .count();
        (start + 1..=clause_end).rev().find_map(|end| {
            let mut after = Cursor::new(&self.tokens[end..]);
            let says_done = after.take(Meaning::Finished);
            let is_closed = after.rest().first().is_none_or(is_mark);
            let words = &self.text[self.bytes(start..end)];
            let fits = says_done || (has_delay && (is_closed || is_first));
            if !fits
                || grammar::parse(&self.tokens[start..end], self.clock).is_ok()
                || !is_title(words)
            {
                return None;
            }
            *cursor = after;
            Some(Awaited::Tickler(words.to_owned()))
        })
    }
}

/// `every 10 minutes`, `every hour`, `hourly`.
fn period(cursor: &mut Cursor) -> Option<Length> {
    let has_every = cursor.take_any(&[Meaning::Every, Meaning::OncePer]);
    if let Some(length) =
        cursor.attempt(|cursor| length::length(cursor)?.ok().filter(|_| has_every))
    {
        return Some(length);
    }
    let (amount, unit) = cursor.take_value(|meaning| match meaning {
        Meaning::Unit(unit) if has_every => Some((1, unit)),
        Meaning::Period(amount, unit) if has_every => Some((amount, unit)),
        Meaning::Cadence(amount, unit) => Some((amount, unit)),
        _ => None,
    })?;
    Length::sum(&[Term {
        amount: amount.into(),
        unit,
    }])
    .ok()
}

/// `a week`, `2h`, or the `the day` of `the day before`.
fn one_length(cursor: &mut Cursor) -> Option<Length> {
    let the_day = cursor.attempt(|cursor| {
        cursor.require(Meaning::The)?;
        cursor.take_value(|meaning| match meaning {
            Meaning::Unit(unit) if unit >= Unit::Day => Some(unit),
            _ => None,
        })
    });
    match the_day {
        Some(unit) => Length::one(unit).ok(),
        None => Length::sum(&[length::term(cursor)?]).ok(),
    }
}
