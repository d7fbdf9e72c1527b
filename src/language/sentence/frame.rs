//! Finds the words that ask for a reminder, such as `can you set a reminder to`. They are no part
//! of its title.

use std::ops::Range;

use super::confidence::Confidence;
use super::pieces::Found;
use crate::language::lexicon::Meaning;
use crate::language::tokens::Cursor;

/// `set a dentist appointment reminder` has two words of its title before the noun.
const MAX_WORDS_BEFORE_NOUN: usize = 4;
const PUNCTUATION: &str = ",;:.!?-–—";

/// The words of one request for a reminder.
pub struct Frame {
    /// The tokens that leave the title.
    pub removed: Vec<Range<usize>>,
    /// The token after the frame's last word, where a time may stand.
    pub end: usize,
    /// The first token.
    pub start: usize,
    /// How the frame leads to the thing to do.
    pub link: Option<Meaning>,
    /// The token of `reminder` or `alarm`, which is the title if there is no other.
    pub noun: Option<usize>,
    /// Whether the frame is more than a noun, as it is in `dentist reminder`.
    pub has_verb: bool,
}

/// Finds each frame of a sentence. The pieces have been found, but not yet judged by the frames.
pub fn find(found: &Found) -> Vec<Frame> {
    let finder = Finder { found };
    let mut frames: Vec<Frame> = Vec::new();
    let mut index = 0;
    while index < found.tokens.len() {
        let follows_link = frames.last().is_some_and(|last| last.link.is_some());
        let frame = finder.frame_at(index, follows_link, frames.last());
        index = frame
            .as_ref()
            .and_then(|frame| frame.removed.iter().map(|range| range.end).max())
            .unwrap_or(index + 1);
        frames.extend(frame);
    }
    frames
}

/// Returns the tokens of a `please` or a `thanks` at either end of the sentence.
pub fn courtesies(found: &Found) -> Vec<Range<usize>> {
    let finder = Finder { found };
    let at_an_end = (0..found.tokens.len()).filter_map(|start| {
        let end = finder.after(start, &[Meaning::Courtesy])?;
        // `send thanks` and `say thank you` are things to do.
        let is_set_apart = start > 0
            && (found.tokens[start - 1].is_symbol() || found.tokens[start].text.starts_with('p'));
        let opens = finder.is_at_start(start)
            && !finder.is_at_end(end)
            && !found.tokens[start].text.starts_with('t');
        (opens || (is_set_apart && finder.is_at_end(end))).then_some(start..end)
    });
    at_an_end.collect()
}

struct Finder<'a> {
    found: &'a Found<'a>,
}

impl Finder<'_> {
    /// Returns the token after a phrase at `index` that has one of `meanings`.
    fn after(&self, index: usize, meanings: &[Meaning]) -> Option<usize> {
        let mut cursor = self.found.cursor_at(index);
        let length = cursor.rest().len();
        let end = cursor
            .take_any(meanings)
            .then(|| index + length - cursor.rest().len())?;
        let runs_on = self.found.tokens.get(end).is_some_and(|next| {
            next.is_joined && (!next.is_symbol() || ["/", "_", "'"].contains(&next.text.as_str()))
        });
        let is_elided = self.found.tokens[end - 1].text == "'";
        (self.found.starts_word(index) && (!runs_on || is_elided)).then_some(end)
    }

    fn is_punctuation(&self, index: usize) -> bool {
        self.found
            .tokens
            .get(index)
            .is_some_and(|token| token.is_symbol() && PUNCTUATION.contains(&token.text))
    }

    /// Returns the token after a time that starts at `index`.
    fn after_time(&self, index: usize) -> Option<usize> {
        let piece = self
            .found
            .pieces
            .iter()
            .find(|piece| piece.tokens.start == index)?;
        let is_ordinary =
            Cursor::new(&self.found.tokens[piece.tokens.clone()]).has_later(Meaning::Ordinary);
        let may_be_time = piece.confidence == Confidence::Clear
            || (piece.confidence != Confidence::Never
                && !is_ordinary
                && !self.found.is_possessive(piece.tokens.end));
        may_be_time.then_some(piece.tokens.end)
    }

    /// Passes over any times and punctuation.
    fn after_times(&self, mut index: usize) -> usize {
        while let Some(next) = self
            .after_time(index)
            .or_else(|| self.is_punctuation(index).then_some(index + 1))
        {
            index = next;
        }
        index
    }

    fn is_at_start(&self, index: usize) -> bool {
        self.after_times(0) >= index
    }

    fn is_at_end(&self, index: usize) -> bool {
        self.after_times(index) >= self.found.tokens.len()
    }

    fn frame_at(&self, start: usize, follows_link: bool, last: Option<&Frame>) -> Option<Frame> {
        let is_after_last =
            last.is_some_and(|last| last.removed.iter().any(|range| range.end == start));
        // In `ask Bob to remind me`, the words are the thing to do.
        let is_dependent =
            start > 0 && !is_after_last && self.after(start - 1, &[Meaning::Infinitive]).is_some();
        if is_dependent {
            return None;
        }
        let mut frame = self.cores(start).into_iter().rev().find_map(|core| {
            let opening = self.opening(start, core);
            // In `remind me to set a reminder`, they are too.
            opening.or_else(|| {
                self.with_noun(start, core)
                    .filter(|_| !(follows_link && is_after_last))
            })
        })?;
        self.take_link(&mut frame);
        Some(frame)
    }

    /// Returns each token at which the frame's own words may begin, after words such as `can you
    /// please`.
    fn cores(&self, start: usize) -> Vec<usize> {
        let next = |&index: &usize| {
            let end = self.after(index, &[Meaning::LeadIn, Meaning::Courtesy])?;
            Some(if self.is_punctuation(end) {
                end + 1
            } else {
                end
            })
        };
        std::iter::successors(Some(start), next).collect()
    }

    /// `remind me`, `don't let me forget`.
    fn opening(&self, start: usize, core: usize) -> Option<Frame> {
        let end = self.after(core, &[Meaning::Opening]).or_else(|| {
            let end = self.after(core, &[Meaning::OpeningAtStart])?;
            // `remind Ann` and `tell me` need their verbs, unless `to` or a time follows.
            let is_linked = self
                .after(self.after_times(end), &[Meaning::Infinitive, Meaning::That])
                .is_some();
            (self.is_at_start(start) && is_linked).then_some(end)
        })?;
        Some(Frame {
            removed: std::iter::once(start..end).collect(),
            start,
            end,
            link: None,
            noun: None,
            has_verb: true,
        })
    }

    /// `set up a weekly reminder`, `add a dentist reminder`, `add milk to my reminders`, `dentist
    /// reminder for monday`.
    fn with_noun(&self, start: usize, core: usize) -> Option<Frame> {
        let after_verb = self.after(core, &[Meaning::Make]);
        let mut removed = Vec::from_iter(after_verb.map(|end| start..end));
        let mut index = after_verb.unwrap_or(core);
        let mut title_words = 0;
        let noun = loop {
            if let Some(noun) = self.noun(index, core, title_words == 0) {
                break noun;
            }
            let filler = self
                .after(index, &[Meaning::NewOne])
                .filter(|_| title_words == 0 && (after_verb.is_some() || self.is_at_start(start)));
            if let Some(end) = filler {
                removed.push(index..end);
                index = end;
            } else if let Some(end) = self.after_time(index) {
                index = end;
            } else if title_words < MAX_WORDS_BEFORE_NOUN && self.is_title_word(index) {
                title_words += usize::from(self.found.starts_word(index));
                index += 1;
            } else {
                return self.onto_list(start, after_verb?);
            }
        };
        let is_followed_well = self.is_at_end(noun.end)
            || self.after_times(noun.end) > noun.end
            || self.link_at(noun.end).is_some();
        let is_request = match after_verb {
            Some(_) => title_words == 0 || is_followed_well,
            None => {
                self.is_at_start(start)
                    && self.after(core, &[Meaning::Send]).is_none()
                    && (title_words == 0 || (is_followed_well && removed.is_empty()))
            }
        };
        if after_verb.is_none() && title_words == 0 {
            removed.push(start..core);
        }
        removed.push(noun.clone());
        is_request.then_some(Frame {
            removed,
            start,
            end: noun.end,
            link: None,
            noun: Some(noun.start),
            has_verb: after_verb.is_some(),
        })
    }

    /// Whether a word may describe the reminder, as in `a dentist reminder`.
    fn is_title_word(&self, index: usize) -> bool {
        let joining = [
            Meaning::Determiner,
            Meaning::Infinitive,
            Meaning::Topic,
            Meaning::In,
            Meaning::And,
        ];
        let is_own_verb = self
            .after(index, &[Meaning::Make])
            .is_some_and(|end| self.after(end, &[Meaning::ReminderNoun]).is_some());
        index < self.found.tokens.len()
            && !is_own_verb
            && !self.found.is_quoted(index)
            && !self.is_punctuation(index)
            && self.after(index, &joining).is_none()
    }

    /// Returns the tokens of `reminder`, `reminder alert` or `alarm`.
    fn noun(&self, index: usize, verb: usize, is_plain: bool) -> Option<Range<usize>> {
        let after_alarm = self.after(index, &[Meaning::AlarmNoun]);
        if let Some(end) = self.after(after_alarm.unwrap_or(index), &[Meaning::ReminderNoun]) {
            return Some(index..self.after(end, &[Meaning::AlarmNoun]).unwrap_or(end));
        }
        // `set the alarm` and `set an alert for disk usage` are things to do.
        let end =
            after_alarm.filter(|_| is_plain && self.after(verb, &[Meaning::Set]).is_some())?;
        let is_indefinite = self.after(index - 1, &[Meaning::The]).is_none();
        let is_linked =
            self.after_time(end).is_some() || self.after(end, &[Meaning::Infinitive]).is_some();
        (is_indefinite && is_linked).then_some(index..end)
    }

    /// `add milk to my reminders`.
    fn onto_list(&self, start: usize, after_verb: usize) -> Option<Frame> {
        if !self.is_at_start(start) {
            return None;
        }
        let list = (after_verb..self.found.tokens.len())
            .find_map(|index| Some(index..self.after(index, &[Meaning::ToReminders])?))?;
        Some(Frame {
            start,
            end: list.end,
            removed: vec![start..after_verb, list],
            link: None,
            noun: None,
            has_verb: true,
        })
    }

    fn link_at(&self, index: usize) -> Option<(Meaning, usize)> {
        [Meaning::Infinitive, Meaning::That, Meaning::Topic]
            .into_iter()
            .find_map(|meaning| Some((meaning, self.after(index, &[meaning])?)))
    }

    /// Takes the `to` of `remind me at five to`, and any `for me` or `please` before it.
    fn take_link(&self, frame: &mut Frame) {
        let mut index = self.after_times(frame.end);
        while let Some(end) = self.after(index, &[Meaning::Courtesy, Meaning::ForMe]) {
            frame.removed.push(index..end);
            if index == frame.end {
                frame.end = end;
            }
            index = self.after_times(end);
        }
        if let Some((meaning, end)) = self
            .link_at(index)
            .filter(|&(_, end)| end < self.found.tokens.len())
        {
            frame.link = Some(meaning);
            frame.removed.push(index..end);
        }
    }
}
