//! The MCP server on stdio.

mod app;
mod coercion;
mod due_resource;
mod lines;
mod schema;
mod server;
mod tools;
mod transport;

use std::io::{self, IsTerminal};
use std::path::Path;

use crate::commands::Context;
use crate::frontends::registry;
use crate::model::Via;
use crate::util::error::Result;
use crate::util::files::{FileError, FileOperation};
use crate::util::stdio;

const AT_A_TERMINAL: &str = "this is the MCP server, waiting for a client; for the commands, \
                             press Ctrl-D and run `tickler --help`";

fn new_context() -> Result<Context> {
    registry::context(Via::Mcp)
}

/// The longest name of a client that the change log keeps.
const MAX_CLIENT_NAME_CHARS: usize = 60;

/// Serves until the input ends.
pub fn serve() -> Result<()> {
    if io::stdin().is_terminal() {
        stdio::warn(AT_A_TERMINAL);
    }
    Ok(run().map_err(FileError::io(FileOperation::Serve, Path::new("stdio")))?)
}

fn run() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(async {
        let transport = transport::StdioTransport::new();
        let server = server::Server::new(transport.input_ended());
        rmcp::service::serve_directly(server, transport, None)
            .waiting()
            .await
    })?;
    Ok(())
}
