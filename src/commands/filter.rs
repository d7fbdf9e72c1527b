//! Which ticklers a request is about.

use jiff::Timestamp;

use crate::language::When;
use crate::model::{Project, Status, Tickler};
use crate::time::{Clock, DATE_FORMAT};
use crate::util::notice::Notice;
use crate::util::text::{fold_case, quote, same_name};

/// Conditions that a tickler must all meet. The default selects everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub tags: Vec<String>,
    pub creator: Option<String>,
    /// A tickler with no project belongs to every project.
    pub project: Option<Project>,
    pub status: Option<Status>,
    /// Words without letter case, each of which must be in the title, the body, a note or a tag.
    pub words: Vec<String>,
    pub due_from: Option<When>,
    pub due_before: Option<When>,
    /// Whether only undated ticklers match, or only dated ones.
    pub is_undated: Option<bool>,
}

impl Filter {
    /// Selects the ticklers of one project, and those that have none.
    pub fn for_project(project: Project) -> Self {
        Self {
            project: Some(project),
            ..Self::default()
        }
    }

    /// Whether every tickler matches.
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
            && self.creator.is_none()
            && self.project.is_none()
            && self.status.is_none()
            && self.words.is_empty()
            && self.due_from.is_none()
            && self.due_before.is_none()
            && self.is_undated.is_none()
    }

    /// Whether `tickler` meets every condition.
    pub fn matches(&self, tickler: &Tickler) -> bool {
        self.matches_project(tickler) && self.matches_all_but_project(tickler)
    }

    /// Like [`Self::matches`], for a change. Naming a project does not change the ticklers that
    /// have none.
    pub fn matches_for_change(&self, tickler: &Tickler) -> bool {
        self.matches(tickler) && (self.project.is_none() || tickler.content.project.is_some())
    }

    /// Says how the filter's times were read, where that is in doubt.
    pub fn time_notices(&self) -> Vec<Notice> {
        let ends = || self.due_from.iter().chain(&self.due_before);
        let mut notices: Vec<Notice> = ends()
            .flat_map(|when| when.guesses.iter().copied().map(Notice::from))
            .collect();
        if let Some(when) = &self.due_from {
            notices.push(Notice::range_end("from", when));
        }
        if let Some(when) = &self.due_before {
            notices.push(Notice::range_end("before", when));
        }
        if self.status == Some(Status::Done) && ends().next().is_some() {
            let notice = Notice::new(
                "This goes by when each was due. For what was finished in that time, use `tickler \
                 recap`.",
            );
            notices.push(notice.with_aside_for_agents("In the list tool, that is since."));
        }
        notices
    }

    /// Says how the filter's times were read, and how many due ticklers its project hides.
    pub fn notices(&self, all: &[Tickler], clock: &Clock) -> Vec<Notice> {
        let mut notices = self.time_notices();
        if let Some(project) = &self.project {
            let hidden = all.iter().filter(|tickler| {
                !self.matches_project(tickler)
                    && tickler.awaits_agent(clock)
                    && self.matches_all_but_project(tickler)
            });
            let count = hidden.count();
            notices.extend((count > 0).then(|| {
                Notice::inflected(count, "tickler(s) [is|are]", |ticklers| {
                    format!(
                        "{count} {ticklers} due in projects other than {}.",
                        quote(&project.name)
                    )
                })
            }));
        }
        notices
    }

    /// Says how many matching ticklers are overdue but silent, because their nags are exhausted.
    pub fn exhausted_notice(&self, all: &[Tickler], now: Timestamp) -> Option<Notice> {
        let exhausted = all.iter().filter(|tickler| {
            tickler.is_exhausted()
                && tickler.is_overdue(now)
                && !tickler.delivery.is_both()
                && self.matches(tickler)
        });
        Notice::counted(
            exhausted.count(),
            "overdue tickler(s) [has|have] exhausted [its nag|their nags] and [stays|stay] silent. List the pending ones \
             to see them.",
        )
    }

    fn matches_project(&self, tickler: &Tickler) -> bool {
        match (&self.project, &tickler.content.project) {
            (Some(wanted), Some(project)) => wanted.matches(project),
            _ => true,
        }
    }

    fn matches_all_but_project(&self, tickler: &Tickler) -> bool {
        let has_tag = |wanted: &String| {
            tickler
                .content
                .tags
                .iter()
                .any(|tag| same_name(tag.trim(), wanted))
        };
        self.status
            .is_none_or(|status| status == tickler.progress.state.status())
            && self
                .due_before
                .as_ref()
                .is_none_or(|before| tickler.due() < before.at)
            && self
                .due_from
                .as_ref()
                .is_none_or(|from| tickler.due() >= from.at && !tickler.timing.is_undated())
            && self
                .is_undated
                .is_none_or(|wanted| wanted == tickler.timing.is_undated())
            && self.tags.iter().all(has_tag)
            && self
                .creator
                .as_ref()
                .is_none_or(|creator| same_name(&tickler.provenance.creator, creator))
            && self.has_words(tickler)
    }

    fn has_words(&self, tickler: &Tickler) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let mut texts = vec![
            fold_case(&tickler.content.title),
            fold_case(&tickler.content.body),
        ];
        texts.extend(
            tickler
                .progress
                .log
                .iter()
                .map(|note| fold_case(&note.text)),
        );
        texts.extend(
            tickler
                .content
                .tags
                .iter()
                .map(|tag| fold_case(&format!("#{tag}"))),
        );
        self.words
            .iter()
            .all(|word| texts.iter().any(|text| text.contains(word)))
    }
}

impl Notice {
    fn range_end(word: &str, when: &When) -> Self {
        let notice = Self::new(format!("Due {word} {}.", when.zone.show(when.at)));
        if when.is_all_day() {
            notice.or_for_person(format!("Due {word} {}.", when.date().strftime(DATE_FORMAT)))
        } else {
            notice
        }
    }
}
