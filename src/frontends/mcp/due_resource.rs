//! The resource `tickler://due`, which is a check that marks nothing, and the watcher that each of
//! its subscribers gets.

use rmcp::model::Resource;
use serde_json::json;

use crate::commands::{self, Checked, Context};
use crate::render;
use crate::render::Reply;
use crate::render::page::MCP;
use crate::store::{Snapshot, StoreWatcher, TICK};
use crate::util::error::Result;

pub const URI: &str = "tickler://due";

pub const MIME_TYPE: &str = "application/json";

pub fn listing() -> Resource {
    Resource::new(URI, "due")
        .with_description("The ticklers that are due now")
        .with_mime_type(MIME_TYPE)
}

pub fn read() -> Result<String> {
    let context = super::new_context()?;
    let due = check(&context, &context.store.read_active(&context.clock)?);
    Ok(json!(render::json::reply(&due)).to_string())
}

fn check(context: &Context, snapshot: &Snapshot) -> Reply<Checked> {
    let mut reply = commands::dry_check(context, snapshot, &MCP);
    MCP.fit(&mut reply);
    reply
}

/// What a subscriber would get if it read the resource.
enum Content {
    Due(Box<Reply>),
    Error(String),
}

impl Content {
    fn poll(watcher: &mut StoreWatcher) -> Self {
        let due = super::new_context().and_then(|context| {
            Ok(check(
                &context,
                watcher.poll(&context.store, &context.clock)?,
            ))
        });
        match due {
            Ok(due) => Self::Due(Box::new(due)),
            Err(error) => Self::Error(error.to_string()),
        }
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Due(ours), Self::Due(theirs)) => {
                ours.ticklers == theirs.ticklers
                    && ours.total == theirs.total
                    && ours.result.upcoming() == theirs.result.upcoming()
                    && ours.notices == theirs.notices
                    && ours.warnings == theirs.warnings
            }
            (Self::Error(ours), Self::Error(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

/// Notices when the resource's content changes. A store that breaks, or is fixed, is a change too.
pub struct DueWatcher {
    store: StoreWatcher,
    content: Content,
}

impl DueWatcher {
    /// Takes the first look. This must come before a subscription is acknowledged, or a change just
    /// after that would be missed.
    pub fn start() -> Self {
        let mut store = StoreWatcher::default();
        let content = Content::poll(&mut store);
        Self { store, content }
    }

    /// Calls `notify` at each change, until that returns false because nobody listens.
    pub async fn run<F: Future<Output = bool>>(mut self, notify: impl Fn() -> F) {
        loop {
            tokio::time::sleep(TICK).await;
            let look = tokio::task::spawn_blocking(|| self.look_again());
            let Ok((watcher, has_changed)) = look.await else {
                return;
            };
            if has_changed && !notify().await {
                return;
            }
            self = watcher;
        }
    }

    fn look_again(mut self) -> (Self, bool) {
        let content = Content::poll(&mut self.store);
        let has_changed = !content.says_the_same_as(&self.content);
        (Self { content, ..self }, has_changed)
    }
}
