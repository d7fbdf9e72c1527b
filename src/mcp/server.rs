//! Answers the protocol's requests.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, InitializeRequestParams, InitializeResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ResourceContents, ResourceUpdatedNotificationParam,
    ServerCapabilities, ServerConfig, SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;
use tokio::task::{self, JoinHandle};

use super::due_resource::{self, URI, Watch};
use super::tools::{self, TOOLS};
use crate::store::Follower;
use crate::support::error::Parsed;
use crate::support::mutex::locked;
use crate::support::text::quote;

type Answer<T> = Result<T, ErrorData>;
type Request = RequestContext<RoleServer>;

pub struct Server {
    /// Fair, so that pipelined calls reach the store in the order that they were sent.
    turn: Arc<tokio::sync::Mutex<Follower>>,
    /// Held by whatever may wait for the store's lock. A check lets go of `turn` for it, so that reads
    /// wait only behind the writes that their client asked for.
    writing: Arc<tokio::sync::Mutex<Follower>>,
    /// The watch that `resources/subscribe` started.
    subscription: Mutex<Option<JoinHandle<()>>>,
    /// Watches for the `subscriptions/listen` requests that are being acknowledged.
    accepted: Mutex<VecDeque<Watch>>,
    input_ended: watch::Receiver<bool>,
}

impl Server {
    pub fn new(input_ended: watch::Receiver<bool>) -> Self {
        Self {
            turn: Default::default(),
            writing: Default::default(),
            subscription: Default::default(),
            accepted: Default::default(),
            input_ended,
        }
    }

    /// Runs `work` off the runtime's thread, since it may wait for the store's lock. Even a panic is answered.
    async fn in_turn<T: Send + 'static>(
        &self,
        request: &Request,
        work: impl FnOnce(&mut Follower) -> T + Send + 'static,
    ) -> Parsed<T> {
        Self::run(self.turn.clone().lock_owned().await, request, work).await
    }

    async fn run<T: Send + 'static>(
        mut follower: tokio::sync::OwnedMutexGuard<Follower>,
        request: &Request,
        work: impl FnOnce(&mut Follower) -> T + Send + 'static,
    ) -> Parsed<T> {
        // Nobody would hear of the nags that it fired.
        if request.ct.is_cancelled() {
            return Err("the request was cancelled".to_owned());
        }
        task::spawn_blocking(move || work(&mut follower))
            .await
            .map_err(|panic| format!("tickler failed, which is a bug: {panic}"))
    }

    fn replace_subscription(&self, watch: Option<JoinHandle<()>>) {
        if let Some(old) = std::mem::replace(&mut *locked(&self.subscription), watch) {
            old.abort();
        }
    }
}

fn require_ours(uri: &str) -> Answer<()> {
    let missing = || {
        ErrorData::resource_not_found(format!("there is no {}; the one resource is {URI}", quote(uri)), None)
    };
    if uri == URI { Ok(()) } else { Err(missing()) }
}

fn asks_for_ours(filter: &SubscriptionFilter) -> bool {
    filter.resource_subscriptions.iter().flatten().any(|uri| uri == URI)
}

fn internal(message: String) -> ErrorData {
    ErrorData::internal_error(message, None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities =
            ServerCapabilities::builder().enable_tools().enable_resources().enable_resources_subscribe();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    /// Without a handshake of its own, rmcp remembers the version that was asked for, not the agreed one.
    async fn initialize(
        &self,
        mut asked: InitializeRequestParams,
        request: Request,
    ) -> Answer<InitializeResult> {
        let agreed = self.negotiate_initialize(&asked)?;
        asked.protocol_version = agreed.protocol_version.clone();
        request.peer.set_peer_info(asked);
        Ok(agreed)
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Request) -> Answer<ListToolsResult> {
        let config = crate::settings::Settings::read().map(|settings| settings.config).unwrap_or_default();
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(|tool| tool.listing(&config)).collect()))
    }

    async fn call_tool(&self, call: CallToolRequestParams, request: Request) -> Answer<CallToolResponse> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == call.name) else {
            let names = TOOLS.each_ref().map(|tool| tool.name).join(", ");
            return Err(ErrorData::invalid_params(
                format!("there is no tool {}; use {names}", quote(&call.name)),
                None,
            ));
        };
        let (given, turn) = (call.arguments.unwrap_or_default(), self.turn.clone().lock_owned().await);
        let (follower, _turn) = match (tool.changes(), tool.marks(&given)) {
            (false, false) => (turn, None),
            (is_write, _) => (self.writing.clone().lock_owned().await, is_write.then_some(turn)),
        };
        let result = Self::run(follower, &request, |follower| tool.call(follower, given)).await;
        Ok(result.unwrap_or_else(|problem| tools::failure(&problem)).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Answer<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(vec![due_resource::listing()]))
    }

    async fn read_resource(
        &self,
        asked: ReadResourceRequestParams,
        request: Request,
    ) -> Answer<ReadResourceResponse> {
        require_ours(&asked.uri)?;
        let text = self.in_turn(&request, due_resource::read).await.flatten().map_err(internal)?;
        Ok(ReadResourceResult::new(vec![
            ResourceContents::text(text, URI).with_mime_type(due_resource::MIME_TYPE),
        ])
        .into())
    }

    async fn subscribe(&self, asked: SubscribeRequestParams, request: Request) -> Answer<()> {
        require_ours(&asked.uri)?;
        let watch = self.in_turn(&request, |_| Watch::start()).await.map_err(internal)?;
        let notify = move || {
            let peer = request.peer.clone();
            async move { peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(URI)).await.is_ok() }
        };
        self.replace_subscription(Some(task::spawn(watch.run(notify))));
        Ok(())
    }

    async fn unsubscribe(&self, asked: UnsubscribeRequestParams, _: Request) -> Answer<()> {
        require_ours(&asked.uri)?;
        let _turn = self.turn.lock().await;
        self.replace_subscription(None);
        Ok(())
    }

    fn accepted_subscription_filter(&self, asked: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        locked(&self.accepted).extend(asks_for_ours(asked).then(Watch::start));
        Some(SubscriptionFilter::builder().resource_subscription(URI).build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Answer<()> {
        let watch =
            asks_for_ours(subscription.accepted()).then(|| locked(&self.accepted).pop_front()).flatten();
        let watching = async {
            match watch {
                Some(watch) => {
                    watch
                        .run(|| async { subscription.sink().notify_resource_updated(URI).await.is_ok() })
                        .await
                }
                None => std::future::pending().await,
            }
        };
        let mut input_ended = self.input_ended.clone();
        tokio::select! {
            () = watching => {}
            () = subscription.cancelled() => {}
            _ = input_ended.wait_for(|&ended| ended) => {}
        }
        Ok(())
    }
}
