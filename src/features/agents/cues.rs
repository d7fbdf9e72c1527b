//! Makes the ticklers due whose cue an agent has just given.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::command_line;
use super::hook_event::{EventKind, HookEvent};
use crate::commands::{Context, Filter};
use crate::config::project::Repository;
use crate::features::runs::ToolCall;
use crate::model::{Cue, Tickler, Via};
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::util::error::Result;

/// How a patch of Codex names a file.
const PATCH_HEADINGS: [&str; 4] = [
    "*** Add File: ",
    "*** Update File: ",
    "*** Delete File: ",
    "*** Move to: ",
];

/// Records each cue that `event` triggers, and returns those ticklers. If several hooks run at
/// once, each tickler goes to only one of them.
pub fn meet(event: &HookEvent, context: &Context, snapshot: &Snapshot) -> Result<Vec<Tickler>> {
    let now = context.clock.now;
    let is_cued = |tickler: &&Tickler| {
        tickler
            .open_wait()
            .and_then(|wait| wait.cue())
            .is_some_and(|cue| {
                !tickler.timing.is_paused(now) && is_given(cue, tickler, event, context)
            })
    };
    if !snapshot.ticklers().iter().any(|tickler| is_cued(&tickler)) {
        return Ok(Vec::new());
    }
    let filter = Filter::for_project(context.current_project()?);
    let mut transaction = context.begin()?;
    let mut met: Vec<Tickler> = transaction
        .snapshot()
        .ticklers()
        .iter()
        .filter(is_cued)
        .filter(|tickler| filter.matches(tickler))
        .cloned()
        .collect();
    for tickler in &mut met {
        let note = tickler
            .condition()
            .map(|cue| format!("The cue {cue} was given."))
            .unwrap_or_default();
        tickler.meet_condition(now, &note, &context.clock);
        transaction.put(tickler.clone());
    }
    transaction.commit(Via::Tickler, Operation::Condition)?;
    Ok(met)
}

fn is_given(cue: &Cue, tickler: &Tickler, event: &HookEvent, context: &Context) -> bool {
    let project = context.project_dir().unwrap_or(Path::new(""));
    let dir = event.dir().map_or(project, PathBuf::as_path);
    match (cue, event.kind, event.call()) {
        (Cue::Command(words), EventKind::ToolCall, Some(call)) => {
            !is_patch(&call)
                && text_of(&call, "command").is_some_and(|line| command_line::runs(line, words))
        }
        (Cue::Edit(glob), EventKind::ToolCall, Some(call)) => changed_files(&call)
            .into_iter()
            .any(|file| is_matched(glob, &without_dots(&dir.join(file)), project)),
        (Cue::Branch(name), EventKind::Start | EventKind::Prompt, _) => {
            Repository::around(dir)
                .and_then(|repository| repository.branch())
                .as_ref()
                == Some(name)
        }
        (Cue::Session, ..) => {
            event.is_new_start()
                && tickler
                    .provenance
                    .origin
                    .as_ref()
                    .map_or(!event.is_resume(), |origin| {
                        event.session_id() != Some(&origin.session)
                    })
        }
        _ => false,
    }
}

fn text_of<'a>(call: &'a ToolCall, name: &str) -> Option<&'a str> {
    call.tool_input.get(name)?.as_str()
}

fn is_patch(call: &ToolCall) -> bool {
    call.tool_name == "apply_patch"
}

fn changed_files(call: &ToolCall) -> Vec<&str> {
    if is_patch(call) {
        let lines = text_of(call, "command").unwrap_or_default().lines();
        return lines
            .filter_map(|line| {
                PATCH_HEADINGS
                    .iter()
                    .find_map(|heading| line.strip_prefix(heading))
            })
            .map(str::trim)
            .collect();
    }
    let changes = call.tool_name.ends_with("Edit") || call.tool_name == "Write";
    ["file_path", "notebook_path"]
        .into_iter()
        .filter_map(|name| text_of(call, name))
        .filter(|_| changes)
        .collect()
}

/// Matches a glob as `.gitignore` does: it is relative to the project's root, covers a directory's
/// contents, and matches at any depth if it has no slash.
fn is_matched(glob: &str, file: &Path, project: &Path) -> bool {
    let glob = glob.trim_start_matches("./").trim_end_matches('/');
    let Ok(pattern) = Pattern::new(&if glob.contains('/') {
        glob.to_owned()
    } else {
        format!("**/{glob}")
    }) else {
        return false;
    };
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    let checkout = Repository::around(file).map(|repository| repository.checkout);
    let relative = checkout
        .as_deref()
        .into_iter()
        .chain([project])
        .filter_map(|top| file.strip_prefix(top).ok());
    relative
        .chain(Path::new(glob).is_absolute().then_some(file))
        .flat_map(Path::ancestors)
        .any(|path| pattern.matches_path_with(path, options))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
