//! The stores that MCP servers use in place of the default one. A variable in `.mcp.json` reaches
//! only the server, so the hook would look in the wrong place and find nothing due.

use std::path::PathBuf;

use jiff::SignedDuration;

use super::Context;
use crate::config::environment::default_store_path;
use crate::store::Store;
use crate::util::text::shell_path;
use crate::util::warning::Warning;

const FILE: &str = ".others.json";
const MAX_PATHS: usize = 8;

fn default_store() -> Option<Store> {
    Store::at(&default_store_path().ok()?).ok()
}

/// Leaves the path of a server's store beside the default store, if it is another. A failure only
/// costs the warning.
pub fn record(store: &Store) {
    let Some(default) =
        default_store().filter(|default| default.path() != store.path() && store.path().exists())
    else {
        return;
    };
    let file = default.side_file(FILE);
    let mut paths: Vec<PathBuf> = file.load().unwrap_or_default();
    if paths.iter().all(|path| path != store.path()) {
        paths.retain(|path| path.exists());
        paths.insert(0, store.path().to_owned());
        paths.truncate(MAX_PATHS);
        let _ = file.save(&paths);
    }
}

/// Counts what is due in each store that a server has used in place of this one.
pub fn warnings(context: &Context) -> Vec<Warning> {
    let clock = &context.clock;
    let paths: Vec<PathBuf> = context.store.side_file(FILE).load().unwrap_or_default();
    let warning = |path: PathBuf| {
        let other = Store::at(&path)
            .ok()
            .filter(|other| other.path() != context.store.path())?;
        let snapshot = other.read(clock).ok()?;
        let count = snapshot
            .ticklers()
            .iter()
            .filter(|tickler| {
                tickler.awaits_agent(clock) || tickler.is_unsent_for(SignedDuration::ZERO, clock)
            })
            .count();
        (count > 0).then(|| {
            Warning::new(format!(
                "{count} tickler(s) are due in {}, which an MCP server uses and this command does \
                 not. To make the two one, run `tickler import {}`, take TICKLER_PATH out of the \
                 server's entry, and move that file away; or set TICKLER_PATH in your shell's \
                 profile too.",
                path.display(),
                shell_path(&path)
            ))
        })
    };
    paths.into_iter().filter_map(warning).collect()
}
