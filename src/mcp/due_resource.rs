//! `tickler://due`: a dry check, and the watch on it that each subscriber gets.

use rmcp::model::Resource;

use crate::ops::{self, Reply};
use crate::render::json;
use crate::render::page::MCP;
use crate::store::{Follower, Snapshot, Store, TICK};
use crate::support::error::{Parsed, Result};
use crate::time::Clock;

pub const URI: &str = "tickler://due";
pub const MIME_TYPE: &str = "application/json";

pub fn listing() -> Resource {
    Resource::new(URI, "due").with_description("The ticklers that are due now").with_mime_type(MIME_TYPE)
}

pub fn read(follower: &mut Follower) -> Parsed<String> {
    let reply = look(|store, clock| follower.read(store, clock))?;
    serde_json::to_string(&json::reply(&reply)).map_err(|error| error.to_string())
}

fn look<'a>(read: impl FnOnce(&Store, &Clock) -> Result<&'a Snapshot>) -> Parsed<Reply> {
    let reply = super::context()
        .and_then(|context| Ok(ops::dry_check(&context, read(&context.store, &context.clock)?, &MCP)));
    reply.map(|reply| MCP.abridge(reply)).map_err(|error| error.to_string())
}

pub struct Watch {
    follower: Follower,
    seen: Parsed<Reply>,
}

impl Watch {
    /// To be called before a subscription is acknowledged, or a change just after that would be missed.
    pub fn start() -> Self {
        let mut follower = Follower::default();
        Self { seen: look(|store, clock| follower.glance(store, clock)), follower }
    }

    /// Calls `notify` at each change, until that says that nobody listens. A store that breaks, or is
    /// mended, is a change too.
    pub async fn run<F: Future<Output = bool>>(mut self, notify: impl Fn() -> F) {
        loop {
            tokio::time::sleep(TICK).await;
            let Ok((watch, has_changed)) = tokio::task::spawn_blocking(|| self.look_again()).await else {
                return;
            };
            if has_changed && !notify().await {
                return;
            }
            self = watch;
        }
    }

    fn look_again(mut self) -> (Self, bool) {
        let seen = look(|store, clock| self.follower.glance(store, clock));
        let is_same = match (&seen, &self.seen) {
            (Ok(new), Ok(old)) => new.repeats(old),
            (new, old) => new.as_ref().err() == old.as_ref().err(),
        };
        (Self { seen, ..self }, !is_same)
    }
}
