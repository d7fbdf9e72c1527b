//! A scratch home with a pinned clock and zone, and ways to run tickler in it.

mod bot;
mod client;
mod http;
mod process;
mod recorder;
mod transcript;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

pub use bot::*;
pub use client::*;
pub use http::{FakeServer, Response, free_address};
use jiff::Timestamp;
pub use process::{Running, eventually};
pub use recorder::*;
use serde_json::{Value, json};
use tempfile::TempDir;

/// The binary under test.
pub const BIN: &str = match option_env!("TICKLER_UNDER_TEST") {
    Some(other_build) => other_build,
    None => env!("CARGO_BIN_EXE_tickler"),
};

/// The root of the repository.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The current time in most tests. It is a Friday.
pub const NOW: &str = "2026-12-25T12:00:00.000Z";

/// An instant before [`NOW`].
pub const PAST: &str = "2026-12-20T09:00:00.000Z";

/// An instant after [`NOW`].
pub const FUTURE: &str = "2030-01-01T09:00:00.000Z";

/// The flag that leaves a tickler to an outside poller.
pub const PUSHED: &str = "--notify telegram:dave";

/// A temporary home directory, and the variables that commands get in it.
#[derive(Clone)]
pub struct Home {
    dir: Arc<TempDir>,
    variables: Vec<(String, String)>,
}

/// What a command that has ended left behind.
#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    /// Runs `command` with `input` on its stdin.
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let input = input.to_owned();
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:?}");
        self
    }

    /// Asserts that stdout has `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no {text:?} in {self:?}");
        self
    }

    /// Asserts that stderr has `text`.
    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no {text:?} in {self:?}");
        self
    }

    /// Parses stdout.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// Splits a command line at spaces, except inside 'single quotes'.
pub fn words(line: &str) -> Vec<&str> {
    let pieces = line.split('\'').enumerate();
    pieces
        .flat_map(|(n, piece)| {
            if n % 2 == 1 {
                vec![piece]
            } else {
                piece.split_whitespace().collect()
            }
        })
        .collect()
}

impl Home {
    /// Makes an empty home in UTC, with its clock at [`NOW`]. Its path has spaces and a letter
    /// outside ASCII.
    pub fn new() -> Self {
        let dir = tempfile::Builder::new()
            .prefix("Zoë at home ")
            .tempdir()
            .unwrap();
        Self {
            dir: Arc::new(dir),
            variables: Vec::new(),
        }
        .with("TZ", "UTC")
        .with("TICKLER_NO_DESKTOP", "1")
        .at(NOW)
    }

    /// Returns the same home, with one more variable.
    pub fn with(&self, name: &str, value: impl AsRef<Path>) -> Self {
        let mut other = self.clone();
        other
            .variables
            .push((name.to_owned(), value.as_ref().to_str().unwrap().to_owned()));
        other
    }

    /// Returns the same home, with its clock at `now`.
    pub fn at(&self, now: &str) -> Self {
        self.with("TICKLER_NOW", now)
    }

    /// Returns the same home, with its clock a length such as `23h 50m` after [`NOW`].
    pub fn after(&self, length: &str) -> Self {
        self.at(&(NOW.parse::<Timestamp>().unwrap()
            + length
                .parse::<jiff::Span>()
                .unwrap()
                .to_duration(jiff::SpanRelativeTo::days_are_24_hours())
                .unwrap())
        .to_string())
    }

    /// Returns the same home with the system's clock, for a process that must see time pass.
    pub fn in_real_time(&self) -> Self {
        self.at("")
    }

    /// Returns a path inside the home.
    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    /// Returns the store's path.
    pub fn store(&self) -> PathBuf {
        self.path(".tickler/ticklers.json")
    }

    /// Returns the path of one of the store's side files.
    pub fn beside_store(&self, suffix: &str) -> PathBuf {
        self.path(&format!(".tickler/ticklers.json{suffix}"))
    }

    /// Returns a command for any program, which sees only this home's variables.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", self.dir.path())
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .envs(self.variables.iter().cloned())
            .current_dir(self.dir.path());
        command
    }

    /// Returns a command for tickler, with the arguments in `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BIN);
        command.args(words(line));
        command
    }

    /// Runs tickler.
    pub fn run(&self, line: &str) -> Output {
        Output::of(&mut self.command(line), "")
    }

    /// Runs tickler at a terminal, where `typed` is typed. Returns what the terminal shows.
    pub fn at_terminal(&self, line: &str, typed: &str) -> String {
        let mut terminal = self.program("script");
        terminal.env("BIN", BIN).env("NO_COLOR", "1").args([
            "-qec",
            &format!("stty cols 200; \"$BIN\" {line}"),
            "/dev/null",
        ]);
        Output::of(&mut terminal, typed).out
    }

    /// Runs tickler, and asserts that it succeeds.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Output {
        self.run(line).exits(0)
    }

    /// Asserts that `line` is an error that mentions `text`, and that the store is as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, text: &str) {
        let before = fs::read(self.store()).ok();
        self.run(line).exits(2).warns(text);
        assert_eq!(fs::read(self.store()).ok(), before, "{line}");
    }

    /// Runs tickler with `--json`, and returns its reply.
    #[track_caller]
    pub fn reply(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    /// Creates a tickler and returns its id. Unless `flags` say otherwise, it is overdue.
    #[track_caller]
    pub fn create(&self, title: &str, flags: &str) -> String {
        text(&self.reply(&format!("create '{title}' --due {PAST} {flags}"))["ticklers"][0]["id"])
    }

    /// Runs tickler, and returns the titles in its reply.
    #[track_caller]
    pub fn titles(&self, line: &str) -> Vec<String> {
        each(&self.reply(line)["ticklers"], "title")
    }

    /// Runs tickler, and returns the notes in its reply, one to a line.
    #[track_caller]
    pub fn notes(&self, line: &str) -> String {
        self.reply(line)["notes"]
            .as_array()
            .unwrap()
            .iter()
            .map(text)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Returns the titles that wait for the poller.
    pub fn unsent(&self) -> Vec<String> {
        each(&self.run("check --notify-due").json(), "title")
    }

    /// Completes an occurrence, and returns its successor's id and due.
    #[track_caller]
    pub fn advance(&self, id: &str) -> (String, String) {
        let next = &self.reply(&format!("complete {id}"))["ticklers"][1];
        (text(&next["id"]), text(&next["due"]))
    }

    /// Returns the records in the store's file.
    pub fn stored(&self) -> Vec<Value> {
        serde_json::from_slice::<Value>(&fs::read(self.store()).unwrap()).unwrap()["ticklers"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Returns one record from the store's file.
    #[track_caller]
    pub fn get(&self, id: &str) -> Value {
        self.stored()
            .into_iter()
            .find(|record| record["id"] == id)
            .unwrap()
    }

    /// Returns every id, the archive included, sorted.
    #[track_caller]
    pub fn exported_ids(&self) -> Vec<String> {
        sorted(each(&self.ok("export").json()["ticklers"], "id"))
    }

    /// Writes a file inside the home, and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes a program. Another process makes the file, since one that any thread here has open
    /// for writing cannot be run.
    pub fn write_script(&self, name: &str, content: &str) -> PathBuf {
        let temp_file = self.write(&format!("{name}.new"), content);
        let path = self.path(name);
        assert!(
            Command::new("cp")
                .args([&temp_file, &path])
                .status()
                .unwrap()
                .success()
        );
        fs::remove_file(temp_file).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Replaces the store's file in one step.
    pub fn write_store(&self, content: impl AsRef<[u8]>) {
        fs::rename(self.write(".tickler/incoming", content), self.store()).unwrap();
    }

    /// Replaces the store with one that holds `records`.
    pub fn seed(&self, records: &[Value]) {
        self.write_store(json!({ "ticklers": records }).to_string());
    }

    /// Replaces the config in one step.
    pub fn configure(&self, config: &str) {
        fs::rename(
            self.write(".tickler/incoming", config),
            self.path(".tickler/config.toml"),
        )
        .unwrap();
    }

    /// Returns the names in the store's directory, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path(".tickler")).unwrap();
        sorted(
            entries
                .map(|entry| entry.unwrap().file_name().into_string().unwrap())
                .collect(),
        )
    }
}

/// Returns an overdue record as the Node program wrote it, with `fields` laid over it.
pub fn record(fields: Value) -> Value {
    let mut record = json!({
        "id": uuid::Uuid::new_v4().to_string(), "title": "t", "body": "", "due": PAST, "tags": [],
        "creator": "cli", "status": "pending", "createdAt": PAST, "completedAt": null,
    });
    record
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    record
}

/// Returns finished records, in the order in which they were finished.
pub fn finished(count: usize) -> Vec<Value> {
    let at = |n| {
        Timestamp::from_second(1_700_000_000 + n as i64)
            .unwrap()
            .to_string()
    };
    (0..count)
        .map(|n| {
            record(json!({ "title": format!("old {n}"), "status": "done", "completedAt": at(n) }))
        })
        .collect()
}

/// Reads a file in `tests/fixtures`.
pub fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/fixtures/{name}")).unwrap()
}

/// Returns the string in `value`.
#[track_caller]
pub fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not text"))
        .to_owned()
}

/// Returns one string field of each item in `list`.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

/// Returns the ids of `records`, sorted.
pub fn ids(records: &[Value]) -> Vec<String> {
    sorted(each(&records.into(), "id"))
}

/// Returns `items`, sorted.
pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// Runs `job` on `count` threads at once, and returns the results. Each thread gets its number.
pub fn at_once<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let job = &job;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|n| scope.spawn(move || job(n))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

/// An empty list, to compare lists of strings with.
pub const NONE: [&str; 0] = [];

pub fn first(home: &Home, line: &str) -> Value {
    home.reply(line)["ticklers"][0].clone()
}

/// Calls one tool on a server of its own, and returns its result.
pub fn call(home: &Home, tool: &str, arguments: Value) -> Value {
    let params = json!({ "name": format!("tickler_{tool}"), "arguments": arguments });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    Output::of(&mut home.command(""), &request.to_string()).json()["result"].clone()
}
