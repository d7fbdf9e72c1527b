//! A stand-in for Telegram or ntfy, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// A request that the server received.
#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub size: usize,
    pub body: Value,
}

/// What the server does with a request.
#[derive(Clone)]
pub enum Response {
    /// A status, which may be followed by headers, and a body.
    With(&'static str, String),
    /// The connection stays open, and nothing is sent.
    Hang,
    /// The connection is closed, and nothing is sent.
    Drop,
}

impl Response {
    /// Returns a success that both Telegram's client and ntfy's accept.
    pub fn ok() -> Self {
        Self::With(
            "200 OK",
            json!({ "ok": true, "result": { "message_id": 1 }, "id": "m", "event": "message" })
                .to_string(),
        )
    }

    /// Returns a refusal in the form of Telegram's Bot API.
    pub fn refusal(status: &'static str, description: &str, parameters: Value) -> Self {
        let code: u16 = status[..3].parse().unwrap();
        let body = json!({
            "ok": false,
            "error_code": code,
            "description": description,
            "parameters": parameters,
        });
        Self::With(status, body.to_string())
    }
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

/// A server that records each request, and responds as a test tells it to.
pub struct FakeServer {
    pub url: String,
    state: Arc<Mutex<State>>,
}

struct State {
    handler: Handler,
    requests: Vec<Request>,
}

impl FakeServer {
    /// Starts a server that accepts every message.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State {
            handler: Arc::new(|_| Response::ok()),
            requests: Vec::new(),
        }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let state = shared.clone();
                std::thread::spawn(move || serve(stream.unwrap(), &state));
            }
        });
        Self { url, state }
    }

    /// Lets `handler` decide each response from now on.
    pub fn respond_with(&self, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        self.state.lock().unwrap().handler = Arc::new(handler);
    }

    /// Returns the requests so far.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }
}

/// Returns an address for another program to listen on. Its port is below those that the system
/// hands out, so no other test can be given it while that program starts.
pub fn free_address() -> SocketAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        // Each test process starts at a different port.
        let offset = std::process::id() % 500 * 40 + TAKEN.fetch_add(1, Ordering::Relaxed);
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 10_000 + offset as u16));
        if TcpListener::bind(address).is_ok() {
            return address;
        }
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    let lines: Vec<String> = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let size = lines
        .iter()
        .find_map(|line| {
            line.to_lowercase()
                .strip_prefix("content-length: ")?
                .parse()
                .ok()
        })
        .unwrap_or(0);
    let mut body = vec![0; size];
    reader.read_exact(&mut body).ok()?;
    let request = Request {
        head: lines.join("\n"),
        size,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    };
    let handler = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        state.handler.clone()
    };
    match handler(&request) {
        Response::With(head, body) => write!(
            stream,
            "HTTP/1.1 {head}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .ok(),
        Response::Hang => stream.read(&mut [0]).map(drop).ok(),
        Response::Drop => None,
    }
}
