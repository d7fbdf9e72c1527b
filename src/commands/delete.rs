//! `delete`: removes records for good.

use std::fmt;
use std::fmt::Formatter;

use super::context::Context;
use super::targets::Targets;
use crate::error::Result;
use crate::model::{Label, TicklerId};
use crate::notice::Notice;
use crate::render::page::{MAX_NAME, PageLimits, cut, cut_id};
use crate::render::text::{full_name, write_lines};
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::Found;
use crate::store::change_log::Operation;

const NAMED_ON_A_PAGE: usize = 20;

/// Deletes ticklers or unusable records. It takes only ids, since a name could select the wrong
/// one.
pub fn delete(context: &Context, targets: &Targets) -> Result<Reply<Deleted>> {
    let mut transaction = context.begin()?;
    let records = targets.find_by_id(&mut transaction)?;
    let result = Deleted(records.iter().map(Found::label).collect());
    let mut ticklers = Vec::new();
    for record in records {
        match record {
            Found::Tickler(tickler) => ticklers.push(*tickler),
            Found::Unusable(record) => transaction.remove_unusable(&record),
        }
    }
    let ids: Vec<TicklerId> = ticklers.iter().map(|tickler| tickler.id.clone()).collect();
    transaction.remove(&ids);

    let mut notices = Vec::new();
    for tickler in &ticklers {
        if tickler.is_pending()
            && tickler.series().is_some()
            && transaction.document().continuation_of(tickler).is_none()
        {
            notices.push(Notice::series_ended_by_deletion(tickler.label()));
        }
    }
    notices.push(Notice::new(
        "Undo brings it back until the next change; after that it is gone for good.",
    ));
    let reply = context.commit(transaction, Operation::Delete, result, ticklers)?;
    Ok(reply.with_notices(notices))
}

impl Notice {
    fn series_ended_by_deletion(tickler: Label) -> Self {
        Self::new(format!(
            "{tickler} was the pending occurrence, so its series has ended."
        ))
    }
}

/// The result of `delete`. An unusable record can be deleted too, and is not among the reply's
/// ticklers.
pub struct Deleted(Vec<Label>);

impl CommandResult for Deleted {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        write_lines(out, &self.0, |label| {
            format!("Deleted: {}", full_name(&label.title, &label.id))
        })
    }

    fn form(&self) -> Form {
        Form::Deleted
    }

    fn cut_to(&mut self, _limits: &PageLimits) -> Option<Notice> {
        self.0.truncate(NAMED_ON_A_PAGE);
        for label in &mut self.0 {
            cut_id(&mut label.id);
            cut(&mut label.title, MAX_NAME);
        }
        None
    }
}
