//! Answers the protocol's requests.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, InitializeRequestParams,
    InitializeResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ResourceContents,
    ResourceUpdatedNotificationParam, ServerCapabilities, ServerConfig, SubscribeRequestParams,
    SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{Mutex as FairMutex, OwnedMutexGuard, watch};
use tokio::task::{self, JoinHandle};

use super::app;
use super::coercion::CallError;
use super::due_resource::{self, DueWatcher, URI};
use super::tools::{self, Access, Tool};
use crate::frontends::registry;
use crate::store::change_log::Connection;
use crate::util::digest::random_hex;
use crate::util::error::Error;
use crate::util::mutex::locked;
use crate::util::text::{quote, shorten_chars};

type Response<T> = Result<T, ErrorData>;
type Request = RequestContext<RoleServer>;

/// The state of one connection.
pub struct Server {
    /// Every request takes this lock first, so pipelined calls reach the store in the order that
    /// they were sent.
    order: Arc<FairMutex<()>>,
    /// A call that may wait for the store's lock holds this too. A check then lets go of `order`,
    /// so that reads wait only behind the changes that their client asked for.
    writer: Arc<FairMutex<()>>,
    /// The task that `resources/subscribe` started.
    subscription: Mutex<Option<JoinHandle<()>>>,
    /// The watchers for the `subscriptions/listen` requests that are being acknowledged.
    accepted: Mutex<VecDeque<DueWatcher>>,
    input_ended: watch::Receiver<bool>,
    /// The id by which the change log tells this connection's changes from others.
    connection_id: String,
}

impl Server {
    /// Creates a server. Its subscriptions end when `input_ended` turns true.
    pub fn new(input_ended: watch::Receiver<bool>) -> Self {
        Self {
            order: Arc::default(),
            writer: Arc::default(),
            subscription: Mutex::default(),
            accepted: Mutex::default(),
            input_ended,
            connection_id: random_hex(),
        }
    }

    async fn wait_for_turn(&self) -> OwnedMutexGuard<()> {
        Arc::clone(&self.order).lock_owned().await
    }

    async fn wait_for_writer(&self) -> OwnedMutexGuard<()> {
        Arc::clone(&self.writer).lock_owned().await
    }

    fn replace_subscription(&self, task: Option<JoinHandle<()>>) {
        let old = std::mem::replace(&mut *locked(&self.subscription), task);
        if let Some(old) = old {
            old.abort();
        }
    }
}

/// Runs `work` off the runtime's thread, since it may wait for the store's lock. Even a panic is
/// answered.
async fn run_blocking<T: Send + 'static>(
    request: &Request,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    // A cancelled check would use up fires that nobody sees.
    if request.ct.is_cancelled() {
        return Err(Error::refused(CallError::Cancelled));
    }
    task::spawn_blocking(work)
        .await
        .map_err(|_| Error::broken(CallError::Panic))
}

fn shows_apps(request: &Request) -> bool {
    request
        .client_capabilities()
        .is_some_and(|capabilities| app::is_supported(&capabilities))
}

fn require_due_resource(uri: &str) -> Response<()> {
    if uri == URI {
        return Ok(());
    }
    let message = format!("there is no {}; the one resource is {URI}", quote(uri));
    Err(ErrorData::resource_not_found(message, None))
}

fn includes_due_resource(filter: &SubscriptionFilter) -> bool {
    filter
        .resource_subscriptions
        .iter()
        .flatten()
        .any(|uri| uri == URI)
}

fn find_tool(name: &str) -> Response<Tool> {
    Tool::ALL
        .into_iter()
        .find(|tool| tool.name() == name)
        .ok_or_else(|| {
            let known = Tool::ALL.map(Tool::name).join(", ");
            ErrorData::invalid_params(
                format!("there is no tool {}; use {known}", quote(name)),
                None,
            )
        })
}

fn internal_error(error: Error) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources()
            .enable_resources_subscribe()
            .build();
        capabilities.extensions = Some(app::extensions());
        let identity = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities)
            .with_server_info(identity)
            .with_instructions(tools::INSTRUCTIONS)
    }

    /// Negotiates the protocol version. rmcp's default would remember the requested version instead
    /// of the agreed one.
    async fn initialize(
        &self,
        mut params: InitializeRequestParams,
        request: Request,
    ) -> Response<InitializeResult> {
        let mut agreed = self.negotiate_initialize(&params)?;
        agreed.capabilities.extensions =
            app::is_supported(&params.capabilities).then(app::extensions);
        agreed
            .instructions
            .get_or_insert_default()
            .extend(tools::advice_on_jobs(&params.client_info.name));
        params.protocol_version = agreed.protocol_version.clone();
        request.peer.set_peer_info(params);
        Ok(agreed)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Response<ListToolsResult> {
        // The tools are listed whatever is wrong with the environment. A call then says what it is.
        let config = registry::config().unwrap_or_default();
        let tools = Tool::ALL.map(|tool| match tool {
            Tool::List | Tool::Check if shows_apps(&request) => {
                tool.listing(&config).with_meta(app::tool_meta())
            }
            _ => tool.listing(&config),
        });
        Ok(ListToolsResult::with_all_items(tools.into()))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: Request,
    ) -> Response<CallToolResponse> {
        let tool = find_tool(&params.name)?;
        let given = params.arguments.unwrap_or_default();
        let turn = self.wait_for_turn().await;
        let turns = match tool.access(&given) {
            Access::Read => (turn, None),
            Access::Change => (self.wait_for_writer().await, Some(turn)),
            Access::MarkFires => {
                let writer = self.wait_for_writer().await;
                drop(turn);
                (writer, None)
            }
        };
        let connection = Connection {
            id: self.connection_id.clone(),
            client: request.client_info().map(|client| {
                shorten_chars(&client.name, super::MAX_CLIENT_NAME_CHARS).into_owned()
            }),
        };
        let codex_thread = request
            .meta
            .get("x-codex-turn-metadata")
            .and_then(|turn| Some(turn.get("thread_id")?.as_str()?.to_owned()));
        let result = run_blocking(&request, move || {
            // A call that is cancelled keeps its turn until it has ended.
            let _turns = turns;
            tool.call(given, connection, codex_thread)
        })
        .await;
        Ok(result.unwrap_or_else(|error| tools::failure(&error)).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Response<ListResourcesResult> {
        let mut resources = vec![due_resource::listing()];
        resources.extend(shows_apps(&request).then(app::listing));
        Ok(ListResourcesResult::with_all_items(resources))
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        request: Request,
    ) -> Response<ReadResourceResponse> {
        if params.uri == app::URI {
            return Ok(ReadResourceResult::new(vec![app::contents()]).into());
        }
        require_due_resource(&params.uri)?;
        let _turn = self.wait_for_turn().await;
        let text = run_blocking(&request, due_resource::read)
            .await
            .flatten()
            .map_err(internal_error)?;
        let contents = ResourceContents::text(text, URI).with_mime_type(due_resource::MIME_TYPE);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn subscribe(&self, params: SubscribeRequestParams, request: Request) -> Response<()> {
        require_due_resource(&params.uri)?;
        let _turn = self.wait_for_turn().await;
        let watcher = run_blocking(&request, DueWatcher::start)
            .await
            .map_err(internal_error)?;
        let notify = move || {
            let peer = request.peer.clone();
            async move {
                let update = ResourceUpdatedNotificationParam::new(URI);
                peer.notify_resource_updated(update).await.is_ok()
            }
        };
        self.replace_subscription(Some(task::spawn(watcher.run(notify))));
        Ok(())
    }

    async fn unsubscribe(&self, params: UnsubscribeRequestParams, _: Request) -> Response<()> {
        require_due_resource(&params.uri)?;
        let _turn = self.wait_for_turn().await;
        self.replace_subscription(None);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        if includes_due_resource(asked) {
            locked(&self.accepted).push_back(DueWatcher::start());
        }
        Some(
            SubscriptionFilter::builder()
                .resource_subscription(URI)
                .build(),
        )
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Response<()> {
        let watcher = if includes_due_resource(subscription.accepted()) {
            locked(&self.accepted).pop_front()
        } else {
            None
        };
        let notify = || async {
            subscription
                .sink()
                .notify_resource_updated(URI)
                .await
                .is_ok()
        };
        let watching = async {
            match watcher {
                Some(watcher) => watcher.run(notify).await,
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
