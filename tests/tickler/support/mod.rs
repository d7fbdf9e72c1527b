//! A scratch home with a pinned clock and zone, and ways to run tickler in it.

mod http;
mod process;
mod transcript;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use http::{Answer, FakeServer};
pub use process::{Running, eventually};

pub const BIN: &str = match option_env!("TICKLER_UNDER_TEST") {
    Some(other_build) => other_build,
    None => env!("CARGO_BIN_EXE_tickler"),
};
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A Friday.
pub const NOW: &str = "2026-12-25T12:00:00.000Z";
pub const PAST: &str = "2026-12-20T09:00:00.000Z";
pub const FUTURE: &str = "2030-01-01T09:00:00.000Z";
pub const PUSHED: &str = "--notify telegram:dave";

#[derive(Clone)]
pub struct Home {
    folder: Arc<TempDir>,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no {text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no {text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// Splits at spaces, except inside 'single quotes'.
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
    pub fn new() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("Zoë at home ")
            .tempdir()
            .unwrap();
        Self {
            folder: Arc::new(folder),
            variables: Vec::new(),
        }
        .with("TZ", "UTC")
        .at(NOW)
    }

    /// The same folder, with one more variable.
    pub fn with(&self, name: &str, value: impl AsRef<Path>) -> Self {
        let mut other = self.clone();
        other
            .variables
            .push((name.to_owned(), value.as_ref().to_str().unwrap().to_owned()));
        other
    }

    pub fn at(&self, now: &str) -> Self {
        self.with("TICKLER_NOW", now)
    }

    /// For example `after("23h 50m")`.
    pub fn after(&self, length: &str) -> Self {
        self.at(
            &(NOW.parse::<Timestamp>().unwrap() + length.parse::<SignedDuration>().unwrap())
                .to_string(),
        )
    }

    /// For the few tests of time passing in a running process.
    pub fn in_real_time(&self) -> Self {
        self.at("")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn store(&self) -> PathBuf {
        self.path(".tickler/ticklers.json")
    }

    pub fn beside_store(&self, suffix: &str) -> PathBuf {
        self.path(&format!(".tickler/ticklers.json{suffix}"))
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", self.folder.path())
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .envs(self.variables.iter().cloned())
            .current_dir(self.folder.path());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BIN);
        command.args(words(line));
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line), "")
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    /// Asserts that `line` is an error that mentions `text`, and that the store is as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, text: &str) {
        let before = fs::read(self.store()).ok();
        self.run(line).exits(2).warns(text);
        assert_eq!(fs::read(self.store()).ok(), before, "{line}");
    }

    #[track_caller]
    pub fn reply(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    /// Returns the id. Unless `flags` say otherwise, it is overdue.
    #[track_caller]
    pub fn create(&self, title: &str, flags: &str) -> String {
        text(&self.reply(&format!("create '{title}' --due {PAST} {flags}"))["ticklers"][0]["id"])
    }

    #[track_caller]
    pub fn titles(&self, line: &str) -> Vec<String> {
        each(&self.reply(line)["ticklers"], "title")
    }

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

    /// The titles that wait for the poller.
    pub fn unsent(&self) -> Vec<String> {
        each(&self.run("check --notify-due").json(), "title")
    }

    /// Completes an occurrence, and returns its successor's id and due.
    #[track_caller]
    pub fn advance(&self, id: &str) -> (String, String) {
        let next = &self.reply(&format!("complete {id}"))["ticklers"][1];
        (text(&next["id"]), text(&next["due"]))
    }

    pub fn stored(&self) -> Vec<Value> {
        serde_json::from_slice::<Value>(&fs::read(self.store()).unwrap()).unwrap()["ticklers"]
            .as_array()
            .unwrap()
            .clone()
    }

    #[track_caller]
    pub fn get(&self, id: &str) -> Value {
        self.stored()
            .into_iter()
            .find(|record| record["id"] == id)
            .unwrap()
    }

    /// Every id, history included, in order.
    #[track_caller]
    pub fn exported_ids(&self) -> Vec<String> {
        sorted(each(&self.ok("export").json()["ticklers"], "id"))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Written by another process: a file that any thread here has open for writing cannot be run.
    pub fn write_script(&self, name: &str, content: &str) -> PathBuf {
        let (draft, path) = (
            self.write(&format!("{name}.draft"), content),
            self.path(name),
        );
        assert!(
            Command::new("cp")
                .args([&draft, &path])
                .status()
                .unwrap()
                .success()
        );
        fs::remove_file(draft).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn write_store(&self, content: impl AsRef<[u8]>) {
        fs::rename(self.write(".tickler/incoming", content), self.store()).unwrap();
    }

    pub fn seed(&self, records: &[Value]) {
        self.write_store(json!({ "ticklers": records }).to_string());
    }

    pub fn configure(&self, config: &str) {
        fs::rename(
            self.write(".tickler/incoming", config),
            self.path(".tickler/config.toml"),
        )
        .unwrap();
    }

    /// The names in the store's folder.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path(".tickler")).unwrap();
        sorted(
            entries
                .map(|entry| entry.unwrap().file_name().into_string().unwrap())
                .collect(),
        )
    }
}

/// An overdue record as the Node program wrote it, with `fields` laid over it.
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

/// The first of them were finished first.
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

pub fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/fixtures/{name}")).unwrap()
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not text"))
        .to_owned()
}

#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

pub fn ids(records: &[Value]) -> Vec<String> {
    sorted(each(&records.into(), "id"))
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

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

pub const NONE: [&str; 0] = [];
