//! Makes the ticklers due whose cue an agent has just given.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;
use jiff::SignedDuration;

use super::client_process::ClientProcess;
use super::command_line::{Call, calls_in};
use super::hook_event::{EventKind, HookEvent};
use crate::commands::{Context, Filter};
use crate::config::project;
use crate::config::project::Repository;
use crate::features::runs::ToolCall;
use crate::model::{Cue, Tickler, Via};
use crate::store::Snapshot;
use crate::store::change_log::Operation;
use crate::util::digest::hash;
use crate::util::error::Result;

/// How a patch of Codex names a file.
const PATCH_HEADINGS: [&str; 4] = [
    "*** Add File: ",
    "*** Update File: ",
    "*** Delete File: ",
    "*** Move to: ",
];

/// Calls that come this soon after one another were made at once, before the model had seen an answer.
const AT_ONCE: SignedDuration = SignedDuration::from_secs(2);

/// Returns the ticklers whose cue another call has only just given, and that have not held this one back.
pub fn just_met(event: &HookEvent, context: &Context, snapshot: &Snapshot) -> Vec<Tickler> {
    let is_just_met = |tickler: &&Tickler| {
        tickler.is_pending()
            && tickler.timing.wait.as_ref().is_some_and(|wait| {
                wait.met_at
                    .is_some_and(|at| context.clock.since(at).abs() < AT_ONCE)
                    && wait
                        .cue()
                        .is_some_and(|cue| is_given(cue, tickler, event, context))
            })
    };
    snapshot
        .ticklers()
        .iter()
        .filter(|_| event.has_call_id())
        .filter(is_just_met)
        .filter(|tickler| is_first_hold(tickler, event, context))
        .cloned()
        .collect()
}

/// Records that `tickler` holds back this call. Returns false if it has done so before.
pub fn is_first_hold(tickler: &Tickler, event: &HookEvent, context: &Context) -> bool {
    let Some(call) = event.call() else {
        return false;
    };
    let subject = match tickler.timing.wait.as_ref().and_then(|wait| wait.cue()) {
        Some(Cue::Command(words)) => calls_in(text_of(&call, "command").unwrap_or_default())
            .into_iter()
            .filter(|call| call.runs(words))
            .flat_map(|call| call.words)
            .collect::<Vec<_>>()
            .join(" "),
        _ => changed_files(&call).join(" "),
    };
    let record = context.store.side_file(&format!(
        ".sessions/{}.held",
        hash(&format!("{} {subject}", tickler.id))
    ));
    record.create_new(&()).unwrap_or(false)
}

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
    // A cue that was given in a linked worktree is about that worktree alone.
    let checkout = |dir: &Path| Repository::around(dir).map(|repository| repository.checkout);
    let worktree = tickler
        .provenance
        .local_origin()
        .map(|origin| Path::new(&origin.cwd))
        .filter(|made_in| project::in_main_checkout(made_in).is_some());
    if worktree.is_some_and(|made_in| checkout(made_in) != checkout(dir)) {
        return false;
    }
    let is_in_project = |call: &Call| {
        let dir = without_dots(&dir.join(&call.dir));
        call.dir.as_os_str().is_empty()
            || checkout(&dir).is_none()
            || tickler
                .content
                .project
                .as_ref()
                .is_none_or(|own| own.matches(&project::at(&dir)))
    };
    match (cue, event.kind, event.call()) {
        (Cue::Command(words), EventKind::ToolCall, Some(call)) => {
            !is_patch(&call)
                && text_of(&call, "command").is_some_and(|line| {
                    calls_in(line)
                        .iter()
                        .any(|call| call.runs(words) && is_in_project(call))
                })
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
                && ClientProcess::claude_code().is_none_or(|client| client.can_be_woken())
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
    let mut builder = GitignoreBuilder::new("");
    let Ok(matcher) = builder
        .add_line(
            None,
            glob.strip_prefix('.')
                .filter(|rest| rest.starts_with('/'))
                .unwrap_or(glob),
        )
        .and_then(|builder| builder.build())
    else {
        return false;
    };
    let checkout = Repository::around(file).map(|repository| repository.checkout);
    // A glob that starts with a slash may also be the whole path.
    let root = file.ancestors().last().filter(|_| glob.starts_with('/'));
    let tops = checkout.as_deref().into_iter().chain([project]).chain(root);
    tops.filter_map(|top| file.strip_prefix(top).ok())
        .filter(|path| !path.has_root())
        .any(|path| matcher.matched_path_or_any_parents(path, false).is_ignore())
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
