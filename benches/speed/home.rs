//! A scratch home with a store of a given size, and the same ticklers in the peers' formats.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::kinds::Kind;
use crate::{BIN, Result};

/// How many of the pending ticklers are due.
const DUE: usize = 10;

/// A home directory, which is removed when this is dropped.
pub struct Home(TempDir);

/// One reminder, which each program gets in its own format.
struct Item<'a> {
    id: uuid::Uuid,
    title: String,
    due: Timestamp,
    is_done: bool,
    /// Only what is still to come has a kind.
    kind: Option<&'a Kind>,
}

impl<'a> Item<'a> {
    fn new(number: usize, pending: usize, kinds: &'a [Kind]) -> Self {
        let kind = (DUE..pending)
            .contains(&number)
            .then(|| &kinds[number % kinds.len()]);
        let past = Timestamp::now() - SignedDuration::from_hours(1 + number as i64);
        Self {
            id: uuid::Uuid::new_v4(),
            title: format!("Follow up on item {number}"),
            due: kind.map_or(past, Kind::due),
            is_done: number >= pending,
            kind,
        }
    }

    fn record(&self) -> Result<Value> {
        if let Some(kind) = self.kind {
            return kind.record(&self.id.to_string(), &self.title);
        }
        let due = format!("{:.3}", self.due);
        Ok(json!({
            "id": self.id.to_string(),
            "title": self.title,
            "body": "Check whether the vendor replied.",
            "due": due,
            "tags": ["work"],
            "creator": "cli",
            "status": if self.is_done { "done" } else { "pending" },
            "createdAt": due,
            "completedAt": self.is_done.then_some(&due),
        }))
    }

    fn taskwarrior_line(&self) -> String {
        let Self { id, title, .. } = self;
        let status = if self.is_done { "completed" } else { "pending" };
        let due = self.due.as_second();
        let fields = format!(r#"due:"{due}" entry:"{due}" status:"{status}" uuid:"{id}""#);
        format!("[description:\"{title}\" {fields}]\n")
    }

    fn remind_line(&self) -> String {
        let trigger = self
            .kind
            .map_or_else(|| self.due.strftime("%F AT %R").to_string(), Kind::trigger);
        format!("REM {trigger} MSG {}\n", self.title)
    }
}

impl Home {
    /// Makes a home with no store, and the input of a hook before a prompt and before a tool call.
    pub fn empty() -> Result<Self> {
        let home = Self(tempfile::tempdir()?);
        let prompt = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s" });
        let input = json!({ "command": "cargo test && git status" });
        let call =
            json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input });
        home.write("hook.json", &prompt.to_string())?;
        home.write("call.json", &call.to_string())?;
        Ok(home)
    }

    /// Makes a home with so many ticklers. They are in `source.json` too, ready to be imported.
    pub fn with(pending: usize, finished: usize) -> Result<Self> {
        let home = Self::empty()?;
        let kinds = Kind::all()?;
        let items: Vec<Item> = (0..pending + finished)
            .map(|number| Item::new(number, pending, &kinds))
            .collect();
        let (open, done) = items.split_at(pending);
        let lines = |items: &[Item], line: fn(&Item) -> String| -> String {
            items.iter().map(line).collect()
        };
        let records = items
            .iter()
            .map(Item::record)
            .collect::<Result<Vec<Value>>>()?;
        let taskrc = format!(
            "data.location={}\nverbose=nothing\n",
            home.path("").display()
        );
        home.write(
            "source.json",
            &json!({ "version": 2, "ticklers": records }).to_string(),
        )?;

        home.write(".taskrc", &taskrc)?;
        home.write("pending.data", &lines(open, |item| item.taskwarrior_line()))?;
        home.write(
            "completed.data",
            &lines(done, |item| item.taskwarrior_line()),
        )?;
        home.write("reminders", &lines(open, |item| item.remind_line()))?;
        home.run(BIN, &["import", "source.json"])?;
        Ok(home)
    }

    /// Returns a path inside the home.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file inside the home.
    pub fn write(&self, name: &str, content: &str) -> Result<()> {
        Ok(fs::write(self.path(name), content)?)
    }

    /// Returns a command that runs in the home, with a hook's input on stdin and no stdout.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Result<Command> {
        // The program is looked up here. Given a bare name and an environment of its own, a child
        // would be started by a slow fork.
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&path)
            .map(|dir| dir.join(program))
            .find(|file| file.is_file());
        let mut command = Command::new(found.unwrap_or_else(|| program.into()));
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env_clear()
            .env("TICKLER_NO_DESKTOP", "1")
            .env("HOME", self.0.path())
            .env("TZ", "UTC")
            .env("PATH", path)
            .env("TICKLER_BIN", BIN)
            .stdin(File::open(self.path("hook.json"))?)
            .stdout(Stdio::null());
        Ok(command)
    }

    /// Times one run of tickler.
    pub fn milliseconds(&self, arguments: &[&str]) -> Result<f64> {
        let started = Instant::now();
        self.run(BIN, arguments)?;
        Ok(started.elapsed().as_secs_f64() * 1000.0)
    }

    /// Runs a program to its end.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<()> {
        match self.command(program, arguments)?.status()?.code() {
            Some(0 | 1) => Ok(()),
            code => Err(format!("{program} {arguments:?} ended with {code:?}").into()),
        }
    }
}
