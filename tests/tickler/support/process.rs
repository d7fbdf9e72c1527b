//! A process that keeps running, read a line at a time.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only a test that fails waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

/// A running process, which is killed when this is dropped.
pub struct Running {
    child: Child,
    out: Receiver<String>,
    err: Receiver<String>,
}

fn lines_of(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        for line in BufReader::new(pipe).lines().map_while(Result::ok) {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    receiver
}

impl Running {
    /// Starts `command`, with pipes for all three streams.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            out: lines_of(child.stdout.take().unwrap()),
            err: lines_of(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the next line on stdout.
    #[track_caller]
    pub fn line(&self) -> String {
        self.out.recv_timeout(TIMEOUT).unwrap()
    }

    /// Waits for the next line on stderr.
    #[track_caller]
    pub fn warning(&self) -> String {
        self.err.recv_timeout(TIMEOUT).unwrap()
    }

    /// Waits for the next line on stdout, and parses it as JSON.
    #[track_caller]
    pub fn message(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// Writes a line to stdin.
    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&[line.as_ref(), b"\n"].concat())
            .unwrap();
    }

    /// Sends a JSON-RPC request.
    pub fn request(&mut self, id: u32, method: &str, params: Value) {
        self.send(
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
    }

    /// Closes stdin.
    pub fn close_input(&mut self) {
        self.child.stdin.take();
    }

    /// Waits for the process to end, and returns its exit code.
    pub fn wait(&mut self) -> Option<i32> {
        eventually(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    /// Stops the process, and returns the lines on stdout and stderr that have not been read.
    pub fn rest(mut self) -> Vec<String> {
        self.child.kill().unwrap();
        self.out.iter().chain(self.err.iter()).collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Waits until `holds` returns true.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < TIMEOUT, "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}
