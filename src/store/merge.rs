//! The one merge of two versions of a tickler, for sync and for import.
//!
//! The result depends only on the arguments, and not on which side is ours. Each part of a tickler
//! is rebuilt field by field, so a new field does not compile until it has a rule here.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::fields;
use crate::model::{
    Content, Delivery, Fires, Key, MAX_NOTES, Note, Occurrence, Progress, Provenance, Tickler,
    Timing, Wait,
};

/// Whether the two versions say the same, and have had the same fires.
pub fn are_in_step(a: &Tickler, b: &Tickler) -> bool {
    a.progress.fires == b.progress.fires && a.has_same_content(b)
}

/// Whether `a` was changed later than `b`. In a tie, finished beats pending, and then the text
/// decides.
pub fn is_later(a: &Tickler, b: &Tickler) -> bool {
    let rank = |tickler: &Tickler| {
        // Each copy derives a successor at its own time, which is no change.
        let is_edited = tickler.is_edited() || a.id != b.id;
        (
            is_edited,
            tickler.last_edit(),
            tickler.progress.state.status(),
        )
    };
    let text = |tickler: &Tickler| fields::of(&tickler.without_metadata()).to_json();
    rank(a)
        .cmp(&rank(b))
        .then_with(|| text(a).cmp(&text(b)))
        .is_gt()
}

/// Merges two versions field by field. `base` is the version that both come from, if that is known.
///
/// A field that one side changed takes that side's value. If both changed it, the later value stays
/// and the other goes into the log, except that finished beats pending. Logs and fires are joined.
pub fn merge(base: Option<&Tickler>, ours: &Tickler, theirs: &Tickler) -> Tickler {
    let (earlier, later) = in_order(ours, theirs);
    Merge::new(base, earlier, later, &Tickler::default()).run()
}

/// Returns the version that was changed earlier, and then the other.
fn in_order<'a>(a: &'a Tickler, b: &'a Tickler) -> (&'a Tickler, &'a Tickler) {
    if is_later(b, a) { (a, b) } else { (b, a) }
}

/// Returns a base for two copies of a store, which keep no record of what they last agreed on. The
/// later version is assumed to come from the earlier, except for the earlier one's notes and its
/// newer fires.
pub fn assumed_base(ours: &Tickler, theirs: &Tickler) -> Tickler {
    let (earlier, later) = in_order(ours, theirs);
    let mut base = match later.provenance.edited_at {
        // One copy edited the occurrence, and the other then did nothing but finish it.
        Some(edited_at)
            if earlier.is_pending() && !later.is_pending() && edited_at < earlier.last_change() =>
        {
            let mut base = later.clone();
            base.progress.state = earlier.progress.state;
            base
        }
        _ if later.has_lapsed() && earlier.has_lapsed() => earlier.clone(),
        _ => earlier.before_lapse(),
    };
    base.progress.log.clear();
    // A fire from before the later version may be one that the later version undid on purpose.
    if earlier.progress.fires.last_at >= Some(later.last_edit()) {
        base.progress.fires = Default::default();
    }
    base
}

/// Returns `successor` with the edit that made `edited` out of `original`, which are two versions
/// of an earlier occurrence. A field that the successor has changed for itself stays.
pub fn pass_on_edit(original: &Tickler, edited: &Tickler, successor: &Tickler) -> Tickler {
    let mut next = Merge::new(Some(original), edited, successor, &Tickler::default()).run();
    next.provenance.updated_at = successor.provenance.updated_at;
    next.provenance.edited_at = successor.provenance.edited_at;
    next.provenance.imported_at = successor.provenance.imported_at;
    next.provenance.source = successor.provenance.source;
    if next.delivery.nag() != successor.delivery.nag() || next.channel() != successor.channel() {
        next.progress.reset_fires();
    }
    if edited.series() != original.series() && successor.series() == original.series() {
        let finished_at = original.finished_at();
        // A new rule may have moved the edited occurrence to a slot that is still to come.
        let has_moved_on =
            edited.slot_time() != original.slot_time() && edited.slot_time() > Some(finished_at);
        let model = if has_moved_on {
            Some(edited.clone())
        } else {
            edited.successor(finished_at)
        };
        match model {
            Some(model) => {
                next.timing.schedule = model.timing.schedule;
                next.progress.reset_fires();
            }
            None => next.timing.end_series(),
        }
    }
    // A snooze of a stale copy was meant for whichever occurrence was current.
    let is_snoozed_past_it = edited.timing.snooze_count() > original.timing.snooze_count()
        && edited.due() > next.due()
        && edited.last_edit() > successor.last_edit();
    if original.has_lapsed() && is_snoozed_past_it {
        next.snooze(edited.due(), edited.last_edit());
    }
    if next.timing.pauses != successor.timing.pauses {
        next.skip_paused_slots();
    }
    if next != *successor {
        next.provenance.source = next.provenance.source.max(edited.provenance.source);
    }
    next
}

/// One three-way merge.
struct Merge<'a> {
    base: Option<&'a Tickler>,
    earlier: &'a Tickler,
    later: &'a Tickler,
    /// A tickler with no optional field set, which stands in for a missing base.
    blank: &'a Tickler,
    /// A note for each value that was lost.
    conflicts: RefCell<Vec<Note>>,
}

impl<'a> Merge<'a> {
    fn new(
        base: Option<&'a Tickler>,
        earlier: &'a Tickler,
        later: &'a Tickler,
        blank: &'a Tickler,
    ) -> Self {
        Self {
            base,
            earlier,
            later,
            blank,
            conflicts: RefCell::default(),
        }
    }

    fn run(&self) -> Tickler {
        let due_side = self.occurrence_side("due", |side| {
            let Timing {
                schedule,
                is_due_counted,
                snoozes,
                wait: _,
                warn: _,
                expires: _,
                pauses: _,
            } = &side.timing;
            let as_typed = side
                .content
                .key
                .as_ref()
                .and_then(|key| key.due_as_typed.as_ref());
            (
                schedule.due(),
                schedule.all_day(),
                schedule.own_date(),
                is_due_counted,
                snoozes,
                as_typed,
            )
        });
        let series_side = self.occurrence_side("recur", |side| {
            (
                side.series(),
                side.series_id(),
                side.occurrence().map(Occurrence::slot),
                &side.provenance.calendar_uid,
            )
        });
        Tickler {
            id: self.current_occurrence().unwrap_or(self.later).id.clone(),
            content: self.content(due_side),
            timing: self.timing(due_side, series_side),
            delivery: self.delivery(),
            provenance: self.provenance(series_side),
            // This is last because the log records the conflicts in all other parts.
            progress: self.progress(due_side),
        }
    }

    fn content(&self, due_side: &Tickler) -> Content {
        let key = self
            .optional("key", |side| side.content.key_name())
            .map(|name| Key {
                name: name.to_owned(),
                due_as_typed: due_side
                    .content
                    .key
                    .as_ref()
                    .and_then(|key| key.due_as_typed.clone()),
            });
        let mut unknown = self.later.content.unknown.clone();
        for name in self
            .earlier
            .content
            .unknown
            .names_with(&self.later.content.unknown)
        {
            let side = self.side(name, self.base_or_blank(), |side| {
                side.content.unknown.get(name)
            });
            unknown.set_raw(name, side.content.unknown.raw(name));
        }
        Content {
            title: self.required("title", |side| &side.content.title).clone(),
            body: self.required("body", |side| &side.content.body).clone(),
            tags: self.required("tags", |side| &side.content.tags).clone(),
            project: self
                .optional("project", |side| &side.content.project)
                .clone(),
            key: key.map(Box::new),
            priority: self.optional("priority", |side| side.content.priority),
            unknown,
        }
    }

    fn timing(&self, due_side: &Tickler, series_side: &Tickler) -> Timing {
        let wait_side = self.side("when", self.base_or_blank(), |side| {
            // The directories apply only to this machine, and are restored by the caller.
            let Wait {
                condition,
                delay,
                met_at,
                has_failed,
                dir: _,
                main_dir: _,
            } = side.timing.wait.as_deref()?;
            Some((condition, delay, met_at, has_failed))
        });
        Timing {
            schedule: series_side
                .timing
                .schedule
                .with_due_of(&due_side.timing.schedule),
            is_due_counted: due_side.timing.is_due_counted,
            snoozes: due_side.timing.snoozes.clone(),
            wait: wait_side.timing.wait.clone(),
            warn: self.optional("warn", |side| &side.timing.warn).clone(),
            expires: self
                .optional("expires", |side| &side.timing.expires)
                .clone(),
            pauses: self.optional("pauses", |side| &side.timing.pauses).clone(),
        }
    }

    fn delivery(&self) -> Delivery {
        Delivery::new(
            self.required("notify", |side| side.delivery.notify()),
            self.optional("nag", |side| side.delivery.nag()).cloned(),
            self.optional("if", |side| side.delivery.precondition())
                .cloned(),
        )
    }

    fn progress(&self, due_side: &Tickler) -> Progress {
        if let Some(current) = self.current_occurrence() {
            return current.progress.clone();
        }
        let state_side = self.state_side();
        Progress {
            state: state_side.progress.state,
            fires: self.join_fires(due_side),
            log: self.join_logs(),
            passed_slots: state_side.progress.passed_slots,
            unanswered_before: self.silent(|side| side.progress.unanswered_before),
        }
    }

    fn provenance(&self, series_side: &Tickler) -> Provenance {
        let created_at = |side: &Tickler| side.provenance.created_at;
        let updated_at = |side: &Tickler| side.provenance.updated_at;
        Provenance {
            attachment: self
                .earlier
                .provenance
                .attachment
                .or(self.later.provenance.attachment),
            creator: self
                .required("creator", |side| &side.provenance.creator)
                .clone(),
            created_at: self
                .current_occurrence()
                .map_or_else(|| self.silent(created_at), created_at),
            origin: self
                .optional("origin", |side| &side.provenance.origin)
                .clone(),
            made_by_run: self
                .optional("madeByRun", |side| &side.provenance.made_by_run)
                .clone(),
            calendar_uid: series_side.provenance.calendar_uid.clone(),

            has_apps_priority: self.silent(|side| side.provenance.has_apps_priority),
            updated_at: updated_at(self.later).or(updated_at(self.earlier)),
            edited_at: self.silent(|side| side.provenance.edited_at),
            imported_at: self.silent(|side| side.provenance.imported_at),
            source: self.silent(|side| side.provenance.source),
            is_projected: false,
        }
    }

    /// If both sides changed the state, finished beats pending, a person's answer beats the lack of
    /// one, and the side that knows of a send beats the one that does not.
    fn state_side(&self) -> &'a Tickler {
        let weight = |side: &Tickler| {
            (
                !side.is_pending(),
                !side.progress.can_be_answered(),
                side.progress.awaits_answer(),
            )
        };
        self.undisputed_side(self.base, |side| {
            (side.progress.state, side.progress.passed_slots)
        })
        .unwrap_or(if weight(self.earlier) > weight(self.later) {
            self.earlier
        } else {
            self.later
        })
    }

    /// Merges a field that every tickler has. `name` is its stored name.
    fn required<T: PartialEq>(&self, name: &str, field: impl Fn(&'a Tickler) -> T) -> T {
        field(self.side(name, self.base, &field))
    }

    /// Like [`Self::required`], but with no base, a value beats the absence of one.
    fn optional<T: PartialEq>(&self, name: &str, field: impl Fn(&'a Tickler) -> T) -> T {
        field(self.side(name, self.base_or_blank(), &field))
    }

    /// Like [`Self::optional`], but a conflict leaves no note.
    fn silent<T: PartialEq>(&self, field: impl Fn(&'a Tickler) -> T) -> T {
        field(
            self.undisputed_side(self.base_or_blank(), &field)
                .unwrap_or(self.later),
        )
    }

    fn base_or_blank(&self) -> Option<&'a Tickler> {
        self.base.or(Some(self.blank))
    }

    /// Like [`Self::side`], for fields that describe one occurrence and not its whole series.
    fn occurrence_side<T: PartialEq>(
        &self,
        name: &str,
        field: impl Fn(&'a Tickler) -> T,
    ) -> &'a Tickler {
        self.current_occurrence()
            .unwrap_or_else(|| self.side(name, self.base_or_blank(), field))
    }

    /// Returns the side whose value of `field` is kept. In a conflict that is the later side, and
    /// the other value is noted.
    fn side<T: PartialEq>(
        &self,
        name: &str,
        base: Option<&'a Tickler>,
        field: impl Fn(&'a Tickler) -> T,
    ) -> &'a Tickler {
        self.undisputed_side(base, field).unwrap_or_else(|| {
            let (earlier, later) = (fields::of(self.earlier), fields::of(self.later));
            if let Some(lost) = earlier
                .get(name)
                .filter(|&lost| later.get(name) != Some(lost))
            {
                let text = format!("Changed on two sides at once. The other {name}: {lost}");
                self.conflicts
                    .borrow_mut()
                    .push(Note::new(self.later.last_change(), &text));
            }
            self.later
        })
    }

    /// Returns the side that changed `field`, or `None` if both changed it in different ways.
    fn undisputed_side<T: PartialEq>(
        &self,
        base: Option<&'a Tickler>,
        field: impl Fn(&'a Tickler) -> T,
    ) -> Option<&'a Tickler> {
        let (earlier, later, base) = (field(self.earlier), field(self.later), base.map(&field));
        if earlier == later || base.as_ref() == Some(&earlier) {
            return Some(self.later);
        }
        (base == Some(later)).then_some(self.earlier)
    }

    /// If the two sides are different occurrences, returns the one that has moved on. That happens
    /// for a series that an app created, because it is a single task.
    fn current_occurrence(&self) -> Option<&'a Tickler> {
        Some(match self.base {
            _ if self.earlier.id == self.later.id => return None,
            Some(base) if base.id == self.later.id => self.earlier,
            Some(base) if base.id == self.earlier.id => self.later,
            _ if self.earlier.slot_time() > self.later.slot_time() => self.earlier,
            _ => self.later,
        })
    }

    /// Returns the fires of the side whose due was kept, plus those of the other side.
    fn join_fires(&self, due_side: &Tickler) -> Fires {
        let is_unchanged = |side: &Tickler| {
            self.base.is_some_and(|base| {
                base.due() == side.due() && base.progress.fires == side.progress.fires
            })
        };
        let due_is_from_earlier =
            self.earlier.due() != self.later.due() && due_side.due() == self.earlier.due();
        let has_same_due = self.earlier.due() == self.later.due();
        let (kept, other) = if due_is_from_earlier || (has_same_due && is_unchanged(self.later)) {
            (self.earlier, self.later)
        } else {
            (self.later, self.earlier)
        };
        let mut joined = kept.clone();
        if !is_unchanged(other) {
            joined.merge_fires(other);
        }
        joined.progress.fires
    }

    /// Returns every note of either side, except for those that one side undid.
    fn join_logs(&self) -> Vec<Note> {
        let was_taken_back = |note: &Note| {
            let is_on_both_sides =
                self.earlier.progress.log.contains(note) && self.later.progress.log.contains(note);
            self.base
                .is_some_and(|base| base.progress.log.contains(note))
                && !is_on_both_sides
        };
        let mut log = self.later.progress.log.clone();
        let added: BTreeSet<Note> = self
            .earlier
            .progress
            .log
            .iter()
            .cloned()
            .chain(self.conflicts.take())
            .filter(|note| !log.contains(note))
            .collect();
        log.extend(added);
        log.retain(|note| !was_taken_back(note));
        log.sort_by_key(|note| note.at);
        log.split_off(log.len().saturating_sub(MAX_NOTES))
    }
}
