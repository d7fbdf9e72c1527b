//! Which ticklers a mention speaks of.

use std::cmp::Reverse;

use jiff::civil::DateTime;

use crate::commands::naming::{by_id, by_title};
use crate::language::{Mention, Span, Title};
use crate::model::{Tickler, TicklerId};
use crate::time::Clock;

/// The ticklers that account for every word of a mention.
#[derive(Default)]
pub struct Binding<'a> {
    pub ticklers: Vec<&'a Tickler>,
    /// The time that narrowed them down, if the words were read as one.
    pub span: Option<Span>,
    /// Whether words of a title were used.
    pub is_named: bool,
    /// Whether they were named by an id, a key, a number in a list or a whole title.
    pub is_exact: bool,
    /// Whether each was named by itself, as in `the vet and the dentist`.
    pub is_listed: bool,
}

/// The ticklers that a mention may speak of.
pub struct Candidates<'a> {
    pub ticklers: &'a [Tickler],
    /// The numbered list that the chat was shown last.
    pub listed: &'a [TicklerId],
    pub clock: &'a Clock,
}

impl<'a> Candidates<'a> {
    /// Finds what `mention` names. The result is empty if any of its words is in no title.
    pub fn bind(&self, mention: &Mention) -> Binding<'a> {
        let mut binding = self
            .exact(mention)
            .or_else(|| self.by_words(mention))
            .or_else(|| self.by_parts(mention))
            .unwrap_or_default();
        if let Some(except) = &mention.except {
            let spared = self.bind(except).ticklers;
            binding.ticklers.retain(|tickler| {
                !spared.is_empty() && !spared.iter().any(|other| other.id == tickler.id)
            });
        }
        binding
    }

    fn exact(&self, mention: &Mention) -> Option<Binding<'a>> {
        let numbered = mention
            .number
            .and_then(|number| self.listed.get(number.checked_sub(1)?));
        let ticklers = match numbered {
            Some(id) => self
                .ticklers
                .iter()
                .filter(|tickler| tickler.id == *id)
                .collect(),
            None => by_id(&mention.text, self.ticklers),
        };
        (numbered.is_some() || !ticklers.is_empty()).then(|| Binding {
            ticklers,
            is_named: true,
            is_exact: true,
            ..Binding::default()
        })
    }

    fn by_words(&self, mention: &Mention) -> Option<Binding<'a>> {
        mention.namings.iter().find_map(|naming| {
            let is_named = !naming.name.is_empty();
            let mut ticklers = match (is_named, &naming.span) {
                (true, _) => by_title(&naming.name, self.ticklers),
                (false, None) if mention.span().is_some() || mention.is_bare() => return None,
                (false, _) => self.ticklers.iter().collect(),
            };
            ticklers.retain(|tickler| {
                (!mention.is_overdue || tickler.is_overdue(self.clock.now))
                    && (!mention.is_series || is_named || tickler.series().is_some())
                    && naming
                        .span
                        .as_ref()
                        .is_none_or(|span| !occurrences_in(tickler, span, self.clock).is_empty())
            });
            let is_whole = |tickler: &&Tickler| {
                is_named && naming.name.has_all(&Title::new(&tickler.content.title))
            };
            let is_exact = !mention.is_plural && ticklers.iter().any(is_whole);
            if is_exact {
                ticklers.retain(is_whole);
            }
            (!ticklers.is_empty()).then(|| Binding {
                ticklers,
                span: naming.span.clone(),
                is_named,
                is_exact,
                is_listed: false,
            })
        })
    }

    fn by_parts(&self, mention: &Mention) -> Option<Binding<'a>> {
        let parts: Vec<Binding> = mention.parts.iter().map(|part| self.bind(part)).collect();
        let is_one =
            |part: &Binding| part.ticklers.len() == 1 && part.is_named && part.span.is_none();
        (!parts.is_empty() && parts.iter().all(is_one)).then(|| Binding {
            ticklers: parts.iter().map(|part| part.ticklers[0]).collect(),
            span: None,
            is_named: true,
            is_exact: parts.iter().all(|part| part.is_exact),
            is_listed: true,
        })
    }

    /// Returns the ticklers that have some of the words, those with the most first.
    pub fn near_misses(&self, mention: &Mention) -> Vec<&'a Tickler> {
        let name = mention
            .namings
            .iter()
            .rev()
            .map(|naming| &naming.name)
            .find(|name| !name.is_empty());
        name.map_or_else(Vec::new, |name| sharing_words(name, self.ticklers))
    }
}

/// Returns the ticklers whose titles share a word with `name` beside their verb, those with the most
/// first.
pub fn sharing_words<'a>(name: &Title, ticklers: &'a [Tickler]) -> Vec<&'a Tickler> {
    let scored = ticklers
        .iter()
        .filter(|tickler| name.may_share_with(&tickler.content.title))
        .filter_map(|tickler| {
            let title = Title::new(&tickler.content.title);
            (title.subject().shared_with(name) > 0)
                .then(|| (Reverse(title.shared_with(name)), tickler))
        });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by_key(|(shared, _)| *shared);
    scored.into_iter().map(|(_, tickler)| tickler).collect()
}

/// Returns the occurrences of `tickler` that fall in `span`. What is overdue counts as today's.
pub fn occurrences_in(tickler: &Tickler, span: &Span, clock: &Clock) -> Vec<Tickler> {
    let wall = |entry: &Tickler| wall_time(entry, clock);
    let later = tickler
        .occurrences_from(span.start.at, clock.now)
        .take_while(|entry| wall(entry).is_some_and(|wall| wall.date() <= span.last_day()));
    let fits = |entry: &Tickler| {
        wall(entry).is_some_and(|wall| {
            let is_on_its_days = (span.start.date()..=span.last_day()).contains(&wall.date())
                || (wall.date() < clock.today() && span.start.date() == clock.today());
            (is_on_its_days || span.is_any_day)
                && (entry.timing.is_all_day(clock)
                    || span
                        .hours
                        .as_ref()
                        .is_none_or(|hours| hours.contains(&wall.time())))
        })
    };
    std::iter::once(tickler.clone())
        .chain(later)
        .filter(fits)
        .collect()
}

/// Returns the local date and time at which a tickler is shown as due.
pub fn wall_time(tickler: &Tickler, clock: &Clock) -> Option<DateTime> {
    Some(clock.local.wall(tickler.timing.shown_due(clock).instant()?))
}
