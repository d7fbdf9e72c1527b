//! `complete`: finishes ticklers, and adds the next occurrence of each series.

use super::changes::add_note;
use super::context::Context;
use super::reply::{Reply, ReplyKind};
use super::series;
use super::targets::Targets;
use crate::error::Result;
use crate::model::{Outcome, Tickler};
use crate::notice::Notice;
use crate::store::Transaction;
use crate::store::change_log::Operation;

/// A request to finish ticklers.
#[derive(Debug)]
pub struct Complete {
    pub targets: Targets,
    pub outcome: Outcome,
    pub note: Option<String>,
}

/// Finishes the ticklers that the request names.
pub fn complete(context: &Context, request: &Complete) -> Result<Reply> {
    let mut transaction = context.begin()?;
    let ticklers = request.targets.find(&mut transaction)?;
    complete_found(
        context,
        transaction,
        ticklers,
        request.outcome,
        request.note.as_deref(),
    )
}

/// Like [`complete`], for ticklers that the caller has found in `transaction`.
pub fn complete_found(
    context: &Context,
    mut transaction: Transaction,
    ticklers: Vec<Tickler>,
    outcome: Outcome,
    note: Option<&str>,
) -> Result<Reply> {
    let is_about_several = ticklers.len() > 1;
    let mut shown = Vec::new();
    let mut notices = Vec::new();
    for mut tickler in ticklers {
        // A request that is repeated must not repeat its note.
        let last_note = tickler.log.last().map(|note| note.text.as_str());
        if tickler.is_pending() || last_note != note.map(str::trim) {
            notices.extend(add_note(&mut tickler, note, context.clock.now)?);
        }
        if tickler.is_pending() {
            shown.extend(series::finish(
                &mut transaction,
                tickler,
                outcome,
                &mut notices,
            ));
        } else {
            notices.push(Notice::AlreadyComplete {
                tickler: is_about_several.then(|| tickler.label()),
                has_new_note: note.is_some(),
            });
            notices.extend(series::continuation_notice(
                &tickler,
                transaction.document(),
            ));
            transaction.put(tickler.clone());
            shown.push(tickler);
        }
    }
    let operation = if outcome == Outcome::Skipped {
        Operation::Skip
    } else {
        Operation::Complete
    };
    let reply = context.commit(transaction, operation, ReplyKind::Completed, shown)?;
    Ok(reply.with_notices(notices))
}
