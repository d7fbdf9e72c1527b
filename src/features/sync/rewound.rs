//! Both sides of a sync, without the lapses that the other side shows to be wrong.

use super::server_view::ServerView;
use super::state::{ByUid, SyncState, by_uid};
use super::uploads::is_about_to_expire;
use crate::commands::Context;
use crate::features::formats::ical::task_uid;
use crate::model::{Tickler, TicklerId};
use crate::store::{OtherCopy, Rewind, Transaction};

/// What a sync is planned from, in place of the list as it is.
pub struct Rewound {
    pub theirs: ByUid,
    pub agreed: ByUid,
    /// The server's occurrences that should not exist, unless the store derives them again.
    pub withdrawn: Vec<Tickler>,
    pub rewinds: [Rewind; 3],
}

impl Rewound {
    /// Rewinds the store in `transaction`, and returns the rest.
    pub fn new(
        context: &Context,
        transaction: &mut Transaction,
        server: &ServerView,
        state: &SyncState,
    ) -> Self {
        let clock = transaction.clock();
        let base = |tickler: &Tickler| {
            state
                .agreed
                .get(task_uid(tickler))
                .filter(|base| base.id == tickler.id)
        };
        let is_unchanged =
            |tickler: &Tickler| base(tickler).is_some_and(|base| base.has_same_content(tickler));
        let mut theirs: Vec<Tickler> = server.ticklers.values().cloned().collect();

        let rejected = Rewind::by_sender(&theirs, transaction, |channel| context.sends(channel));
        rejected.apply_to(&mut theirs);

        let all = transaction.all();
        // A one-off that was missed long ago has left the list for its age.
        let has_aged = |tickler: &Tickler| {
            tickler.series().is_none()
                && transaction
                    .get(&tickler.id)
                    .is_some_and(|ours| is_about_to_expire(ours, clock))
        };
        let our_rewind = Rewind::for_merge(
            &all,
            &OtherCopy {
                ticklers: &Vec::from_iter(&theirs),
                base: &base,
                has_deleted: &|tickler, is_successor| {
                    (is_successor || (is_unchanged(tickler) && !has_aged(tickler)))
                        && !server.ticklers.contains_key(task_uid(tickler))
                },
            },
        );
        transaction.rewind(&our_rewind);

        let deleted = &transaction.document().deleted;
        let their_rewind = Rewind::for_merge(
            &Vec::from_iter(&theirs),
            &OtherCopy {
                ticklers: &transaction.all(),
                base: &base,
                has_deleted: &|tickler, is_successor| {
                    deleted.contains(&tickler.id)
                        && (is_successor
                            || is_unchanged(tickler)
                            || (base(tickler).is_some() && !tickler.is_edited()))
                },
            },
        );
        their_rewind.apply_to(&mut theirs);
        let mut withdrawn: Vec<Tickler> = rejected
            .dropped()
            .chain(their_rewind.dropped())
            .cloned()
            .collect();
        for id in &server.reopened_by_app {
            let successors = untouched_successors(id, transaction, &theirs);
            transaction.remove(&successors);
            withdrawn.extend(theirs.extract_if(.., |tickler| successors.contains(&tickler.id)));
        }

        let mut agreed = state.agreed.clone();
        for tickler in &withdrawn {
            agreed.remove(task_uid(tickler));
        }

        agreed.extend(by_uid(
            our_rewind.bases.iter().chain(&their_rewind.bases).cloned(),
        ));
        Self {
            theirs: by_uid(theirs),
            agreed,
            withdrawn,
            rewinds: [rejected, our_rewind, their_rewind],
        }
    }
}

/// Returns the ids of the occurrences after `id`, unless somebody has changed or answered one.
fn untouched_successors(
    id: &TicklerId,
    transaction: &Transaction,
    theirs: &[Tickler],
) -> Vec<TicklerId> {
    let versions = |id: &TicklerId| -> Vec<&Tickler> {
        theirs
            .iter()
            .find(|tickler| tickler.id == *id)
            .into_iter()
            .chain(transaction.get(id))
            .collect()
    };
    let ids: Vec<TicklerId> =
        std::iter::successors(Some(id.successor()), |id| Some(id.successor()))
            .take_while(|id| !versions(id).is_empty())
            .collect();
    let is_touched = |tickler: &Tickler| tickler.is_edited() || !tickler.progress.can_be_answered();
    if ids.iter().flat_map(versions).any(is_touched) {
        Vec::new()
    } else {
        ids
    }
}
