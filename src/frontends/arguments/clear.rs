//! The `clear` argument of an edit, which names the fields to take away.

use super::error::ArgumentError;
use crate::commands::{Changes, Patch, RecurChanges};
use crate::util::error::{Error, Field, Result};

/// Marks the fields in `names` as cleared. A field that `changes` set too is refused.
pub fn apply(names: &[String], changes: &mut Changes) -> Result<()> {
    let sets_recur = !changes.recur.is_keep();
    for name in names {
        let plain_name = name.trim().to_ascii_lowercase().replace(['-', '_'], "");
        let was_set = match plain_name.trim_start_matches("recur.") {
            "body" => clear(&mut changes.body),
            "tags" => clear(&mut changes.tags),
            "project" => clear(&mut changes.project),
            "key" => clear(&mut changes.key),
            "notify" => clear(&mut changes.channel),
            "when" => clear(&mut changes.condition),
            "delay" => clear(&mut changes.delay),
            "if" => clear(&mut changes.precondition),
            "worktree" => turn_off(&mut changes.run_options.has_worktree),
            "allowed" => std::mem::replace(&mut changes.run_options.clears_allowed, true),
            "warn" => clear(&mut changes.warn),
            "expires" => clear(&mut changes.expires),
            "priority" => changes
                .priority
                .replace(Default::default())
                .is_some_and(|priority| !priority.is_normal()),
            "catchup" => clear_in_series(changes, |recur| turn_off(&mut recur.catch_up)),
            "nag" => clear(&mut changes.nag),
            "recur" => {
                changes.recur = Patch::Clear;
                sets_recur
            }
            "lead" => clear_in_series(changes, |recur| clear(&mut recur.lead)),
            "ends" => clear_in_series(changes, |recur| clear(&mut recur.ends)),
            "autoadvance" => clear_in_series(changes, |recur| turn_off(&mut recur.auto_advance)),
            "afterdone" => clear_in_series(changes, |recur| turn_off(&mut recur.after_done)),
            _ => {
                return Err(Error::input(
                    Field::Clear,
                    ArgumentError::CannotClear(name.clone()),
                ));
            }
        };
        if was_set {
            return Err(Error::input(
                Field::Clear,
                ArgumentError::SetAndCleared(name.clone()),
            ));
        }
    }
    Ok(())
}

/// Returns whether the field was set.
fn clear<T>(field: &mut Patch<T>) -> bool {
    matches!(std::mem::replace(field, Patch::Clear), Patch::Set(_))
}

/// Returns whether the flag was turned on.
fn turn_off(flag: &mut Option<bool>) -> bool {
    flag.replace(false) == Some(true)
}

/// Clears one part of the series, unless the whole series is being cleared.
fn clear_in_series(changes: &mut Changes, clear_part: fn(&mut RecurChanges) -> bool) -> bool {
    if changes.recur.is_keep() {
        changes.recur = Patch::Set(RecurChanges::default());
    }
    match &mut changes.recur {
        Patch::Set(recur) => clear_part(recur),
        Patch::Keep | Patch::Clear => false,
    }
}
