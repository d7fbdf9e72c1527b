//! Which ticklers a request is about.

use jiff::Timestamp;

use super::Context;
use super::request::{List, Scope};
use crate::model::tickler::{Status, Tickler};
use crate::support::error::{Blame, Result};
use crate::support::text::{fold, quote, same_name};
use crate::time::When;

/// A request's filters, read. A blank value selects everything, since that hides nothing.
#[derive(Default, PartialEq)]
pub struct Selection {
    tags: Vec<String>,
    creator: Option<String>,
    project: Option<String>,
    pub status: Option<Status>,
    words: Vec<String>,
    before: Option<Timestamp>,
    after: Option<Timestamp>,
    /// How its times were read.
    pub readings: Vec<String>,
}

fn given(value: &str) -> Option<String> {
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Selection {
    pub fn within(scope: &Scope, context: &Context) -> Result<Self> {
        Ok(Self {
            tags: scope.tag.iter().filter_map(|tag| given(tag)).collect(),
            creator: scope.creator.as_deref().and_then(given),
            project: scope
                .project
                .as_deref()
                .and_then(given)
                .map(|name| context.project_named(&name))
                .transpose()?,
            ..Self::default()
        })
    }

    pub fn of(request: &List, context: &Context) -> Result<Self> {
        let (clock, mut readings) = (&context.clock, Vec::new());
        let mut limit = |field: &str, words: &str, text: &Option<String>| -> Result<Option<Timestamp>> {
            let Some(text) = text else { return Ok(None) };
            let when = When::parse(text, &clock.local, clock).blame(field)?;
            readings.push(format!("{words} {}.", when.zone.show(when.at)));
            readings.extend(when.guesses);
            Ok(Some(when.at))
        };
        Ok(Self {
            status: request.status.as_deref().map(Status::parse).transpose().blame("status")?,
            words: request.query.as_deref().unwrap_or_default().split_whitespace().map(fold).collect(),
            after: limit("after", "Due from", &request.after)?,
            before: limit("before", "Due before", &request.before)?,
            readings,
            ..Self::within(&request.scope, context)?
        })
    }

    pub fn is_open(&self) -> bool {
        *self == Self::default()
    }

    /// For a change, which a project must not extend to ticklers that have none.
    pub fn holds_strictly(&self, tickler: &Tickler) -> bool {
        self.holds(tickler) && (self.project.is_none() || tickler.project.is_some())
    }

    pub fn holds(&self, tickler: &Tickler) -> bool {
        self.is_in_project(tickler) && self.fits(tickler)
    }

    /// A tickler with no project belongs to them all.
    fn is_in_project(&self, tickler: &Tickler) -> bool {
        self.project.as_ref().zip(tickler.project.as_ref()).is_none_or(|(ours, its)| same_name(ours, its))
    }

    fn fits(&self, tickler: &Tickler) -> bool {
        let has_words = || {
            let texts =
                [&tickler.title, &tickler.body].into_iter().chain(tickler.log.iter().map(|note| &note.text));
            let texts: Vec<String> = texts.map(|text| fold(text)).collect();
            self.words.iter().all(|word| texts.iter().any(|text| text.contains(word)))
        };
        self.status.is_none_or(|status| status == tickler.status)
            && self.before.is_none_or(|before| tickler.due < before)
            && self.after.is_none_or(|after| tickler.due >= after)
            && self.tags.iter().all(|tag| tickler.tags.iter().any(|its| same_name(its.trim(), tag)))
            && self.creator.as_ref().is_none_or(|creator| same_name(&tickler.creator, creator))
            && (self.words.is_empty() || has_words())
    }

    /// How the filter was read, and what it keeps out of sight among `all`.
    pub fn notes(&self, all: &[Tickler], now: Timestamp) -> Vec<String> {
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
        self.readings.iter().cloned().chain(elsewhere).collect()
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
