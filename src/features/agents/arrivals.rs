//! What is new to a listener who did not ask, and so is told each thing once: a hook, or `watch`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::commands::{
    Checked, Context, Filter, claimed_notice, missed_notice, missed_series, other_stores,
    paused_with_no_end_notice, set_upcoming, unanswered_notice, unsent_notice, upcoming,
};
use crate::features::runs::listing::{late_runs, questions_notice, reports_line};
use crate::model::{Arrival, Tickler};
use crate::render::Reply;
use crate::render::paging::{Page, Pager, with_last_notes};
use crate::store::Snapshot;
use crate::util::notice::Notice;
use crate::util::warning::{Reported, Warning};

/// A conversation's start names a missed tickler for this long, unless a check has named it.
const MISS_IS_NEWS_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What a listener is told beside the arrivals.
#[derive(Default)]
pub struct Briefing {
    pub notices: Vec<Notice>,
    pub upcoming: Vec<Tickler>,
}

/// What one listener has been told, of the things that still hold.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Told {
    pub(super) arrivals: BTreeSet<Arrival>,
    #[serde(rename = "faults")]
    warnings: Reported,
}

impl Told {
    /// Returns the overdue ticklers and the warnings that are new to this listener, and remembers
    /// them. Ticklers that do not fit the page are only counted.
    ///
    /// Nothing is marked in the store, and a nag is included even if a check has taken its fire.
    pub fn take_news(
        &mut self,
        context: &Context,
        snapshot: &Snapshot,
        filter: &Filter,
        briefing: Briefing,
        page: Option<&dyn Page>,
    ) -> Reply<Checked> {
        let clock = &context.clock;
        let mut warnings = context.warnings(snapshot);
        warnings.extend(other_stores::warnings(context));
        warnings.extend(crate::features::conditions::state::warnings(
            &context.store,
            snapshot.ticklers(),
            clock,
        ));
        warnings.extend(late_runs(context, snapshot.ticklers()));
        warnings.extend(questions_notice(context).map(|notice| Warning::new(notice.text)));
        warnings.extend(reports_line(context).map(Warning::new));
        let mut reply = Reply::new(clock, Checked::default(), Vec::new())
            .with_notices(briefing.notices)
            .with_warnings(self.warnings.keep_new(warnings));

        let (known, mut new): (Vec<&Tickler>, Vec<&Tickler>) = snapshot
            .ticklers()
            .iter()
            .filter(|tickler| tickler.awaits_agent(clock))
            .partition(|tickler| self.arrivals.contains(&tickler.arrival()));
        new.retain(|tickler| filter.matches(tickler));
        reply.total = new.len();
        // What came due last is what the listener is least likely to know of.
        new.sort_by_key(|tickler| (tickler.content.priority, Reverse(tickler.due())));
        self.arrivals = known
            .iter()
            .chain(&new)
            .map(|tickler| tickler.arrival())
            .collect();
        let mut pager = Pager::new(page, &reply);
        pager.keep_fitting(&mut new);
        set_upcoming(&mut reply, briefing.upcoming, &mut pager);
        reply.notices.extend(Notice::counted(
            reply.total - new.len(),
            "more are due and were left out. They are not told again; tickler_list with status \
             \"pending\" gives them.",
        ));
        reply.ticklers = new.into_iter().map(with_last_notes).collect();
        reply
            .ticklers
            .sort_by_key(|tickler| (tickler.content.priority, tickler.due()));
        reply
    }
}

/// Counts what would otherwise stay silent, for the start of a conversation.
pub(super) fn briefing(context: &Context, snapshot: &Snapshot, filter: &Filter) -> Briefing {
    let clock = &context.clock;
    let all = snapshot.ticklers();
    let mut notices = filter.notices(all, clock);
    notices.extend(filter.exhausted_notice(all, clock.now));
    notices.extend(unsent_notice(all, clock));
    let recent = all.iter().filter(|tickler| {
        !tickler.is_pending() && clock.since(tickler.finished_at()) < MISS_IS_NEWS_FOR
    });
    notices.extend(
        missed_series(recent, filter)
            .iter()
            .filter_map(|series| missed_notice(series, clock)),
    );
    let paused = all
        .iter()
        .filter(|tickler| tickler.is_pending() && tickler.timing.after_pauses(clock.now).is_none());
    notices.extend(paused_with_no_end_notice(paused.count()));
    let claimed = all
        .iter()
        .filter(|tickler| tickler.progress.claim(clock.now).is_some() && filter.matches(tickler));
    notices.extend(claimed_notice(claimed.count()));
    notices.extend(unanswered_notice(all, filter, clock.now));

    Briefing {
        notices,
        upcoming: upcoming(all, filter, clock),
    }
}
