//! Reads several requests in one message. It is divided only if each part is certain by itself.

use super::decision::{Act, Decision};
use super::turn::Turn;
use crate::language::{Opening, Request, Sentence, Title, clauses};

/// A longer list in one message is taken for one text.
const MAX_CLAUSES: usize = 30;

impl<'a> Turn<'a> {
    /// Returns what a part of a list asks for, if that is certain by itself.
    fn certain_part(&'a self, text: &str, needs_time: bool) -> Option<Vec<Act<'a>>> {
        let Request::Change(changes) = Request::parse(text, self.clock()) else {
            return None;
        };
        let has_time = || {
            Sentence::parse(text, self.clock(), &|_| false)
                .is_ok_and(|read| read.doubts.is_empty() && !Title::new(&read.title).is_empty())
        };
        match self.decide_one(text, &changes) {
            Decision::Certain(acts) if matches!(acts[..], [Act::Add(_)]) => {
                (!needs_time || has_time()).then_some(acts)
            }
            Decision::Certain(acts) if changes.iter().any(|change| change.mention.has_name()) => {
                Some(acts)
            }
            _ => None,
        }
    }

    /// Reads a list on several lines. Unless it has bullets, each line must stand by itself.
    pub(super) fn each_line(&'a self, text: &str) -> Option<Vec<Act<'a>>> {
        let lines: Vec<&str> = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let read = |line: &&str| {
            let item = line.strip_prefix(['-', '*', '•']).map(str::trim);
            self.certain_part(
                item.unwrap_or(line),
                item.is_none() && !Opening::of(line, self.clock()).is_task,
            )
        };
        (2..=MAX_CLAUSES).contains(&lines.len()).then_some(())?;
        Some(
            lines
                .iter()
                .map(read)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
        )
    }

    /// Reads `call mum at 6pm and take the bins out at 8pm`.
    pub(super) fn each_clause(&'a self, mut text: &str) -> Option<Vec<Act<'a>>> {
        let mut acts = Vec::new();
        while acts.len() < MAX_CLAUSES {
            let cuts = clauses(text).into_iter().take(MAX_CLAUSES);
            let mut cuts =
                cuts.filter(|(_, rest)| !Opening::of(rest, self.clock()).is_afterthought);
            let Some((first, rest)) =
                cuts.find_map(|(first, rest)| Some((self.certain_part(first, true)?, rest)))
            else {
                break;
            };
            acts.extend(first);
            text = rest;
        }
        (!acts.is_empty()).then_some(())?;
        acts.extend(self.certain_part(text, true)?);
        Some(acts)
    }
}
