//! `delete`: removes records for good.

use super::request::Targets;
use super::{Context, Outcome, Reply};
use crate::model::tickler::Tickler;
use crate::store::Found;
use crate::support::error::Result;

pub fn delete(context: &Context, targets: &Targets) -> Result<Reply> {
    targets.first()?;
    let mut transaction = context.begin()?;
    let found = targets.find_by_id(&mut transaction)?;
    let outcome = Outcome::Deleted(found.iter().map(|record| (record.id(), record.title())).collect());
    let mut gone: Vec<Tickler> = Vec::new();
    for record in found {
        match record {
            Found::Tickler(tickler) => gone.push(*tickler),
            Found::Unusable(record) => transaction.discard(&record),
        }
    }
    transaction.remove(&gone.iter().map(|tickler| tickler.id.clone()).collect::<Vec<_>>());
    let ends_series = |gone: &&Tickler| {
        gone.is_pending() && gone.series.is_some() && transaction.document().continuation_of(gone).is_none()
    };
    let ended =
        |last: &Tickler| format!("{} was the pending occurrence, so its series has ended.", last.name());
    let mut notes: Vec<String> = gone.iter().filter(ends_series).map(ended).collect();
    notes.push("Undo brings it back until the next change; after that it is gone for good.".to_owned());
    Ok(context.commit(transaction, "delete", outcome, gone)?.with_notes(notes))
}
