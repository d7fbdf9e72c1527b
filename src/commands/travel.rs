//! The zone that a person is in while they are away from this computer's.

use super::Context;
use crate::render::Reply;
use crate::store::Store;
use crate::store::change_log::Operation;
use crate::time::{Clock, Zone};
use crate::util::error::Result;

const FILE: &str = ".travel.json";

/// Returns `clock` with the zone that the person has last said they are in.
pub(super) fn with_travel_zone(clock: Clock, store: &Store) -> Clock {
    match store
        .side_file(FILE)
        .load::<String>()
        .and_then(|name| clock.zones.get(&name).ok())
    {
        Some(zone) => clock.away_in(zone),
        None => clock,
    }
}

/// Records where the person is, or with `None` that they are back.
pub fn set_travel_zone(context: &Context, zone: Option<Zone>) -> Result<Reply<()>> {
    let mut transaction = context.begin()?;
    let file = context.store.side_file(FILE);
    match zone {
        Some(zone) => file.save_durably(&zone.name())?,
        None => file.remove(),
    }
    // A write makes a process that is waiting for the next reminder look again.
    transaction.force_write();
    context.commit(transaction, Operation::Edit, (), Vec::new())
}
