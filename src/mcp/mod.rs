//! The MCP server on stdio. This is the only module that is async.

mod arguments;
mod due_resource;
mod lines;
mod server;
mod tools;
mod transport;

use std::io::{self, IsTerminal};
use std::path::Path;

use crate::model::change::Via;
use crate::ops::Context;
use crate::settings::Settings;
use crate::support::error::{Error, Result};
use crate::support::stdio;

fn context() -> Result<Context> {
    Context::new(Settings::read()?, Via::Mcp)
}

/// Runs until the input ends.
pub fn serve() -> Result<()> {
    if io::stdin().is_terminal() {
        stdio::warn(
            "this is the MCP server, waiting for a client; for the commands, press Ctrl-D and run `tickler --help`",
        );
    }
    let failed = || Error::io("serve on", Path::new("stdio"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(failed())?;
    let ended = runtime.block_on(async {
        let (transport, input_ended) = transport::Stdio::start();
        rmcp::service::serve_directly(server::Server::new(input_ended), transport, None).waiting().await
    });
    ended.map(drop).map_err(io::Error::from).map_err(failed())
}
