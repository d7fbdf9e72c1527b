//! The agenda that a client with MCP Apps shows in the chat. It is one page, which calls the six
//! tools like any other caller.

pub mod calls;

use rmcp::model::{
    ClientCapabilities, ExtensionCapabilities, MetaObject, Resource, ResourceContents,
};
use serde_json::{Value, json};

/// The address of the page.
pub const URI: &str = "ui://tickler/agenda";
const EXTENSION: &str = "io.modelcontextprotocol/ui";
const MIME_TYPE: &str = "text/html;profile=mcp-app";
const PAGE: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Reminders</title>\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n",
    include_str!("page.css"),
    "</style>\n",
    include_str!("body.html"),
    "<script>\n\"use strict\";\n",
    include_str!("host.js"),
    include_str!("words.js"),
    include_str!("list.js"),
    include_str!("redraw.js"),
    include_str!("focus.js"),
    include_str!("changes.js"),
    include_str!("status.js"),
    include_str!("page.js"),
    "</script>\n</html>\n",
);

/// Whether a client with these capabilities can show the page.
pub fn is_supported(capabilities: &ClientCapabilities) -> bool {
    let settings = capabilities
        .extensions
        .as_ref()
        .and_then(|all| all.get(EXTENSION));
    let types = |settings: &'_ serde_json::Map<String, Value>| {
        settings.get("mimeTypes").and_then(Value::as_array).cloned()
    };
    settings.is_some_and(|settings| {
        types(settings).is_none_or(|types| types.contains(&json!(MIME_TYPE)))
    })
}

/// Returns what the server declares to such a client.
pub fn extensions() -> ExtensionCapabilities {
    ExtensionCapabilities::from([(EXTENSION.to_owned(), serde_json::Map::new())])
}

/// Returns what tells a client that a tool's result can be shown in the page.
pub fn tool_meta() -> MetaObject {
    ui_meta(json!({ "resourceUri": URI }))
}

/// Returns the page's entry in the list of resources.
pub fn listing() -> Resource {
    Resource::new(URI, "agenda")
        .with_description("What is overdue, and the coming days")
        .with_mime_type(MIME_TYPE)
}

pub fn contents() -> ResourceContents {
    ResourceContents::text(PAGE, URI)
        .with_mime_type(MIME_TYPE)
        .with_meta(ui_meta(json!({ "prefersBorder": true })))
}

fn ui_meta(settings: Value) -> MetaObject {
    MetaObject(serde_json::Map::from_iter([("ui".to_owned(), settings)]))
}

#[test]
fn the_page_is_small_and_never_turns_text_into_markup() {
    assert!(PAGE.len() < 60_000);
    for forbidden in [
        "innerHTML",
        "insertAdjacentHTML",
        "fetch(",
        "http:",
        "https:",
        "src=",
    ] {
        assert!(!PAGE.contains(forbidden), "{forbidden}");
    }
}
