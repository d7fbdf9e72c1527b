//! A running MCP server, and the least client that can time it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::home::Home;
use crate::{BIN, Result};

/// A server, which is killed when this is dropped.
pub struct Server {
    pub process: Child,
    responses: BufReader<ChildStdout>,
}

impl Server {
    /// Starts a server, and waits for its list of tools.
    pub fn start(home: &Home) -> Result<Self> {
        let mut process = home
            .command(BIN, &[])?
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let responses = BufReader::new(process.stdout.take().ok_or("no stdout")?);
        let mut server = Self { process, responses };
        let greeting = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": { "name": "bench", "version": "1" },
        });
        server.request("initialize", greeting)?;
        server.request("tools/list", json!({}))?;
        Ok(server)
    }

    /// Sends a request, and waits for its result.
    pub fn request(&mut self, method: &str, params: Value) -> Result<()> {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let stdin = self.process.stdin.as_mut().ok_or("no stdin")?;
        stdin.write_all(format!("{request}\n").as_bytes())?;
        let mut response = String::new();
        self.responses.read_line(&mut response)?;
        // The response is not parsed, since that would be timed too.
        let is_success = response.contains("\"result\"") && !response.contains("\"isError\":true");
        if is_success {
            Ok(())
        } else {
            Err(response.into())
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
