//! An MCP client of the binary.

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;

use super::*;

pub struct Client(pub RunningService<RoleClient, ()>);

impl Client {
    pub async fn start(home: &Home) -> Self {
        let transport =
            TokioChildProcess::new(tokio::process::Command::from(home.command(""))).unwrap();
        Self(().serve(transport).await.unwrap())
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> CallToolResult {
        let call = CallToolRequestParams::new(format!("tickler_{tool}"));
        self.0
            .call_tool(call.with_arguments(arguments.as_object().unwrap().clone()))
            .await
            .unwrap()
    }

    /// Calls a tool. Asserts that the call succeeds, and that its text and its JSON are small
    /// enough.
    pub async fn reply(&self, tool: &str, arguments: Value) -> Value {
        let result = self.call(tool, arguments).await;
        let text = text_of(&result);
        let reply = result.structured_content.clone().unwrap_or_default();
        assert_eq!(result.is_error, Some(false), "{text}");
        assert!(text.len() < 24_000 && reply.to_string().len() < 24_000);
        assert!(
            reply["notes"]
                .as_array()
                .unwrap()
                .iter()
                .all(|note| text.contains(note.as_str().unwrap()))
        );
        reply
    }

    pub async fn first(&self, tool: &str, arguments: Value) -> Value {
        self.reply(tool, arguments).await["ticklers"][0].clone()
    }

    pub async fn error(&self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert_eq!(result.is_error, Some(true), "{result:?}");
        text_of(&result)
    }
}

pub fn text_of(result: &CallToolResult) -> String {
    result.content[0].as_text().unwrap().text.clone()
}
