//! What a create does to the schedule of the pending tickler that has its key.

use jiff::Timestamp;

use super::{Scheduler, check_end_and_advance, repeats_current_rule};
use crate::commands::Changes;
use crate::model::Tickler;
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::text::quote;

impl Scheduler<'_> {
    /// Gives `tickler` the schedule of `new`, unless the create that made it asked for the same.
    pub fn repeat_create(
        &mut self,
        tickler: &mut Tickler,
        new: &Tickler,
        changes: &Changes,
    ) -> Result<()> {
        let has_same_rule = new.series().is_some_and(|asked| {
            repeats_current_rule(tickler, asked, changes)
                || (tickler.content.key == new.content.key
                    && tickler
                        .series()
                        .is_some_and(|current| current.rule == asked.rule))
        });
        let is_rescheduled = !has_same_rule && !asks_for_same_schedule(tickler, new);
        if is_rescheduled {
            self.notices.extend(
                new.due()
                    .instant()
                    .and_then(|due| Notice::replaced(tickler, due, self.clock)),
            );
            take_schedule(tickler, new.clone());
        } else {
            if !has_same_nag(tickler, new) {
                tickler.start_nag(new.delivery.nag().cloned());
            }
            if let (Some(occurrence), Some(asked)) = (tickler.timing.occurrence_mut(), new.series())
            {
                occurrence.set_last_day(asked.ends);
                occurrence.set_on_miss(asked.on_miss);
            }
            check_end_and_advance(tickler)?;
            // The notices so far are about a due that is not being used.
            self.notices = Vec::from_iter(silence(tickler, self.clock.now));
        }
        let key = quote(new.content.key_name().unwrap_or_default());
        let schedule = if is_rescheduled {
            "starts again"
        } else {
            "is as it was"
        };
        self.notices.insert(
            0,
            Notice::new(format!(
                "Updated the pending tickler with the key {key}, and made no copy; its schedule \
                 {schedule}."
            )),
        );
        Ok(())
    }
}

/// Explains why a repeated create leaves a tickler that will not ring again.
fn silence(tickler: &Tickler, now: Timestamp) -> Option<Notice> {
    let reason = if tickler.is_exhausted() {
        "Its nag is exhausted, so it stays silent"
    } else if tickler.has_had_last_fire() {
        "It was already sent, and will not be sent again"
    } else {
        tickler.is_overdue(now).then_some("It is already overdue")?
    };
    Some(Notice::new(format!(
        "{reason}. To arm it again, edit {} with a new due.",
        tickler.id.as_argument()
    )))
}

fn has_same_nag(current: &Tickler, new: &Tickler) -> bool {
    match (current.delivery.nag(), new.delivery.nag()) {
        (Some(current), Some(new)) => current.is_equivalent_to(new),
        (current, new) => current == new,
    }
}

fn asks_for_same_schedule(current: &Tickler, new: &Tickler) -> bool {
    let has_same_rule =
        current.series().map(|series| &series.rule) == new.series().map(|series| &series.rule);
    let delay = |tickler: &Tickler| tickler.timing.wait.as_ref().map(|wait| wait.delay.clone());
    // A key holds the due as it was typed.
    delay(current) == delay(new)
        && has_same_nag(current, new)
        && has_same_rule
        && current.content.key == new.content.key
        && current.condition() == new.condition()
}

fn take_schedule(tickler: &mut Tickler, new: Tickler) {
    match new.occurrence() {
        Some(occurrence) => {
            tickler.start_series(
                occurrence.series().clone(),
                occurrence.slot(),
                occurrence.due(),
            );
            tickler
                .timing
                .schedule
                .set_all_day(occurrence.all_day, &occurrence.series().rule.zone);
        }
        None => tickler.timing.schedule.clone_from(&new.timing.schedule),
    }
    tickler.postpone(new.due());
    tickler.timing.snoozes = None;
    tickler.timing.is_due_counted = new.timing.is_due_counted;
    tickler.skip_paused_slots();
    tickler.start_nag(new.delivery.nag().cloned());
    tickler.content.key = new.content.key;
    tickler.timing.wait = new.timing.wait;
    tickler.provenance.origin = new.provenance.origin.or(tickler.provenance.origin.take());
}
