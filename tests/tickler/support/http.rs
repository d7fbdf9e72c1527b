//! A stand-in for Telegram or ntfy, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub size: usize,
    pub body: Value,
}

#[derive(Clone)]
pub enum Answer {
    /// What follows `HTTP/1.1 `, which may go on to headers, and the body.
    With(&'static str, String),
    Hang,
    Drop,
}

impl Answer {
    /// Good enough for either service.
    pub fn ok() -> Self {
        Self::With(
            "200 OK",
            json!({ "ok": true, "result": { "message_id": 1 }, "id": "m", "event": "message" })
                .to_string(),
        )
    }

    /// A refusal in the Bot API's form.
    pub fn refusal(status: &'static str, description: &str, parameters: Value) -> Self {
        let code: u16 = status[..3].parse().unwrap();
        let body = json!({ "ok": false, "error_code": code, "description": description, "parameters": parameters });
        Self::With(status, body.to_string())
    }
}

type Handler = Arc<dyn Fn(&Request) -> Answer + Send + Sync>;

pub struct FakeServer {
    pub url: String,
    state: Arc<Mutex<(Handler, Vec<Request>)>>,
}

impl FakeServer {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new((
            Arc::new(|_: &Request| Answer::ok()) as Handler,
            Vec::new(),
        )));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let state = shared.clone();
                std::thread::spawn(move || serve(stream.unwrap(), &state));
            }
        });
        Self { url, state }
    }

    pub fn answer(&self, handler: impl Fn(&Request) -> Answer + Send + Sync + 'static) {
        self.state.lock().unwrap().0 = Arc::new(handler);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().1.clone()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<(Handler, Vec<Request>)>) -> Option<()> {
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
        state.1.push(request.clone());
        state.0.clone()
    };
    match handler(&request) {
        Answer::With(head, body) => write!(
            stream,
            "HTTP/1.1 {head}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .ok(),
        Answer::Hang => stream.read(&mut [0]).map(drop).ok(),
        Answer::Drop => None,
    }
}
