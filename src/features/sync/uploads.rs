//! Decides what is written to the list, once the store has taken in what the list says. It reads
//! and writes nothing.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::server_view::ServerView;
use super::state::ByUid;
use crate::features::formats::ical::file_name;
use crate::model::Tickler;
use crate::store::merge::are_in_step;
use crate::time::{Clock, saturating_add};

/// A finished tickler leaves the list after this long.
const FINISHED_KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(24);

pub struct Upload {
    pub file_name: String,
    /// The file's new content. With none, the file is deleted.
    pub tickler: Option<Tickler>,
    pub is_new: bool,
}

/// Whether `tickler` was finished so long ago that it does not belong on the list.
pub fn is_expired(tickler: &Tickler, clock: &Clock) -> bool {
    !tickler.is_pending() && clock.since(tickler.finished_at()) > FINISHED_KEPT_FOR
}

/// Whether another machine, whose clock may be ahead, could take `tickler` to have expired.
pub fn is_about_to_expire(tickler: &Tickler, clock: &Clock) -> bool {
    is_expired(
        tickler,
        &clock.at(saturating_add(clock.now, MAX_CLOCK_SKEW)),
    )
}

/// Returns the writes that bring the list into agreement with `ours`. `deleted` has the UIDs to
/// delete, and `retired` those not to upload again.
///
/// Deletions come first, and then pending ticklers. If the rest is cut off, no series looks ended
/// or doubled.
pub fn plan_uploads(
    ours: &ByUid,
    theirs: &ServerView,
    deleted: &BTreeSet<String>,
    retired: &BTreeSet<String>,
    clock: &Clock,
) -> Vec<Upload> {
    let replace = |uid: &String, tickler: Option<&Tickler>| {
        Some(Upload {
            file_name: theirs.file_names.get(uid)?.clone(),
            tickler: tickler.cloned(),
            is_new: false,
        })
    };
    let mut uploads: Vec<Upload> = deleted
        .iter()
        .filter_map(|uid| replace(uid, None))
        .collect();
    for (uid, tickler) in ours {
        if theirs.unreadable.contains(uid) || deleted.contains(uid) {
            continue;
        }
        uploads.extend(match theirs.ticklers.get(uid) {
            Some(on_server) if is_expired(tickler, clock) && !on_server.is_pending() => {
                replace(uid, None)
            }
            Some(on_server)
                if !are_in_step(tickler, on_server) || theirs.needs_rewrite.contains(uid) =>
            {
                replace(uid, Some(tickler))
            }
            None if !is_expired(tickler, clock) && !retired.contains(uid) => Some(Upload {
                file_name: file_name(tickler),
                tickler: Some(tickler.clone()),
                is_new: true,
            }),
            _ => None,
        });
    }
    uploads.sort_by_key(|upload| {
        upload
            .tickler
            .as_ref()
            .map(|tickler| tickler.progress.state.status())
    });
    uploads
}
