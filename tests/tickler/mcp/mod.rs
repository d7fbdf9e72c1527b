//! The MCP server.

mod tools;
mod wire;
