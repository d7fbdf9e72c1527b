//! Which ticklers a request is about.

use jiff::Timestamp;
use serde::Deserialize;

use super::details::project_named;
use crate::model::tickler::{Status, Tickler};
use crate::support::error::{Blame, Result};
use crate::support::text::{fold, quote, same_name};
use crate::time::{Clock, When};

#[derive(Debug, Default, Deserialize)]
pub struct Filter {
    pub tag: Option<String>,
    pub creator: Option<String>,
    pub project: Option<String>,
    pub status: Option<String>,
    pub query: Option<String>,
    pub before: Option<String>,
}

/// A filter that has been read. A blank value selects everything, since that hides nothing.
pub struct Selection<'a> {
    tag: Option<&'a str>,
    creator: Option<&'a str>,
    project: Option<String>,
    pub status: Option<Status>,
    words: Vec<String>,
    before: Option<When>,
}

impl Filter {
    pub(super) fn read(&self, clock: &Clock) -> Result<Selection<'_>> {
        fn given(value: &Option<String>) -> Option<&str> {
            value.as_deref().map(str::trim).filter(|value| !value.is_empty())
        }
        let before = self.before.as_deref().map(|text| When::parse(text, &clock.local, clock));
        Ok(Selection {
            tag: given(&self.tag),
            creator: given(&self.creator),
            project: given(&self.project).map(project_named).transpose()?.flatten(),
            status: self.status.as_deref().map(Status::parse).transpose().blame("status")?,
            words: given(&self.query).unwrap_or_default().split_whitespace().map(fold).collect(),
            before: before.transpose().blame("before")?,
        })
    }
}

impl Selection<'_> {
    pub fn holds(&self, tickler: &Tickler) -> bool {
        self.is_in_project(tickler) && self.fits(tickler)
    }

    /// A tickler with no project belongs to them all.
    fn is_in_project(&self, tickler: &Tickler) -> bool {
        self.project.as_ref().zip(tickler.project.as_ref()).is_none_or(|(ours, its)| same_name(ours, its))
    }

    fn fits(&self, tickler: &Tickler) -> bool {
        let has_words = || {
            let (title, body) = (fold(&tickler.title), fold(&tickler.body));
            self.words.iter().all(|word| title.contains(word) || body.contains(word))
        };
        self.status.is_none_or(|status| status == tickler.status)
            && self.before.as_ref().is_none_or(|before| tickler.due < before.at)
            && self.tag.is_none_or(|tag| tickler.tags.iter().any(|its| same_name(its.trim(), tag)))
            && self.creator.is_none_or(|creator| same_name(&tickler.creator, creator))
            && (self.words.is_empty() || has_words())
    }

    /// How the filter was read, and what it keeps out of sight among `all`.
    pub fn notes(&self, all: &[Tickler], now: Timestamp) -> Vec<String> {
        let cutoff = self.before.as_ref().map(|when| format!("Due before {}.", when.zone.show(when.at)));
        let is_elsewhere = |tickler: &Tickler| {
            !self.is_in_project(tickler) && tickler.awaits_agent(now) && self.fits(tickler)
        };
        let elsewhere = self.project.as_ref().and_then(|project| {
            counted(
                all,
                is_elsewhere,
                &format!("tickler(s) are due in projects other than {}.", quote(project)),
            )
        });
        cutoff.into_iter().chain(elsewhere).collect()
    }

    pub fn exhausted_note(&self, all: &[Tickler], now: Timestamp) -> Option<String> {
        counted(
            all,
            |tickler| tickler.is_exhausted() && tickler.is_overdue(now) && self.holds(tickler),
            "overdue tickler(s) have exhausted their nags and stay silent. List the pending ones to see them.",
        )
    }
}

/// A note that opens with how many of `all` it `applies` to, unless there are none.
pub fn counted(all: &[Tickler], applies: impl Fn(&Tickler) -> bool, what: &str) -> Option<String> {
    let count = all.iter().filter(|tickler| applies(tickler)).count();
    (count > 0).then(|| format!("{count} {what}"))
}
