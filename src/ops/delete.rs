//! `delete`: removes a record for good.

use super::{Context, Outcome, Reply};
use crate::support::error::Result;

pub fn delete(context: &Context, id: &str) -> Result<Reply> {
    let mut transaction = context.store.begin(&context.clock)?;
    let found = transaction.find(id)?;
    transaction.remove(&found);
    let after = transaction.commit()?;

    let outcome = Outcome::Deleted { id: found.id().to_owned(), title: found.title().to_owned() };
    let gone = found.usable().ok();
    let ends_series = gone.as_ref().is_some_and(|gone| {
        gone.is_pending() && gone.series.is_some() && after.document.continuation_of(gone).is_none()
    });
    Ok(Reply::new(&context.clock, outcome, gone.into_iter().collect())
        .with_notes(
            ends_series.then(|| "That was the pending occurrence, so its series has ended.".to_owned()),
        )
        .with_faults(after.faults))
}
