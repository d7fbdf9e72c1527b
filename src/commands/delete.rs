//! `delete`: removes records for good.

use super::context::Context;
use super::reply::{Reply, ReplyKind};
use super::targets::Targets;
use crate::error::Result;
use crate::notice::Notice;
use crate::store::Found;
use crate::store::change_log::Operation;

/// Deletes ticklers or unusable records. It takes only ids, since a name could select the wrong
/// one.
pub fn delete(context: &Context, targets: &Targets) -> Result<Reply> {
    let mut transaction = context.begin()?;
    let records = targets.find_by_id(&mut transaction)?;
    let kind = ReplyKind::Deleted(records.iter().map(Found::label).collect());
    let mut ticklers = Vec::new();
    for record in records {
        match record {
            Found::Tickler(tickler) => ticklers.push(*tickler),
            Found::Unusable(record) => transaction.remove_unusable(&record),
        }
    }
    let ids: Vec<String> = ticklers.iter().map(|tickler| tickler.id.clone()).collect();
    transaction.remove(&ids);

    let mut notices = Vec::new();
    for tickler in &ticklers {
        if tickler.is_pending()
            && tickler.series().is_some()
            && transaction.document().continuation_of(tickler).is_none()
        {
            notices.push(Notice::SeriesEndedByDeletion(tickler.label()));
        }
    }
    notices.push(Notice::DeletionCanBeUndone);
    let reply = context.commit(transaction, Operation::Delete, kind, ticklers)?;
    Ok(reply.with_notices(notices))
}
