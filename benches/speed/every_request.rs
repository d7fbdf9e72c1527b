//! Every command, tool and chat request, on a usual store and on one of ten times its size.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use crate::home::Home;
use crate::measure::median;
use crate::server::Server;
use crate::{BIN, Result};

/// The number of pending ticklers, and of finished ones.
const SIZES: [(usize, usize); 2] = [(200, 10_000), (2_000, 100_000)];

/// What the requests below name.
const PREPARATION: [&str; 8] = [
    "add feed the yak on friday at 9am",
    "add water the fern every day at 7pm",
    "add walk the dog every day at 6pm",
    "pause dog",
    "add descale the kettle in 9 days",
    "delete kettle",
    "note yak hay",
    "note yak oats",
];

/// Each is a command line, whose words have no spaces.
const COMMANDS: [&str; 47] = [
    "add call the vet tomorrow at 9am",
    "after -- true",
    "agenda",
    "check",
    "create t --due 3d",
    "create t --when file:absent",
    "delete yak",
    "delete yak --forever",
    "deliver",
    "digest",
    "doctor",
    "done yak",
    "done fern",
    "done no-such-title",
    "edit yak --due 5d",
    "export",
    "export --format ics",
    "history",
    "history yak",
    "list",
    "list --status pending",
    "list --status deleted",
    "note yak barley",
    "pause --all --until 3d",
    "recap",
    "restore kettle",
    "resume dog",
    "runs",
    "search yak",
    "setup --dry-run",
    "show yak",
    "skip fern",
    "snooze yak 2h",
    "snooze --before now 2h",
    "status",
    "today",
    "undo",
    "say call the vet tomorrow at 9am",
    "say move the yak to monday",
    "say move item 150 to monday",
    "say done with the yak",
    "say delete the yak reminder",
    "say pause everything until monday",
    "say what is due tomorrow?",
    "say when is the yak?",
    "say did I feed the yak?",
    "say undo",
];

/// Returns each call's name in the table, its tool and its arguments.
fn calls() -> [(&'static str, &'static str, Value); 10] {
    let view = json!({ "id": "bench", "rows": 30 });
    [
        ("create", "create", json!({ "title": "t", "due": "3d" })),
        (
            "create, with say",
            "create",
            json!({ "say": "move the yak to monday" }),
        ),
        ("check", "check", json!({})),
        ("list", "list", json!({})),
        ("list, with a query", "list", json!({ "query": "yak" })),
        ("list, with days", "list", json!({ "days": 7 })),
        (
            "list, for the view",
            "list",
            json!({ "days": 7, "view": view }),
        ),
        ("complete", "complete", json!({ "id": "yak" })),
        ("delete", "delete", json!({ "id": "yak" })),
        ("snooze", "snooze", json!({ "id": "yak", "duration": "2h" })),
    ]
}

/// A home, and the content that its files get back before each request.
struct Subject {
    home: Home,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Subject {
    fn new((pending, finished): (usize, usize)) -> Result<Self> {
        let home = Home::with(pending, finished)?;
        // A store that has grown by use has no large import in its log.
        fs::remove_file(home.path(".tickler/ticklers.json.changes.jsonl"))?;
        for line in PREPARATION {
            home.run(BIN, &Vec::from_iter(line.split(' ')))?;
        }
        let mut files = Vec::new();
        for suffix in ["", ".summary", ".changes.jsonl", ".bin.json"] {
            let path = home.path(&format!(".tickler/ticklers.json{suffix}"));
            files.push((path.clone(), fs::read(path)?));
        }
        Ok(Self { home, files })
    }

    fn reset(&self) -> Result<()> {
        let _ = fs::remove_file(self.home.path(".tickler/ticklers.json.conversation.json"));
        for (path, content) in &self.files {
            fs::write(path, content)?;
            // The request's own sync must not have to wait for this write.
            File::open(path)?.sync_all()?;
        }
        Ok(())
    }

    fn command(&self, line: &str) -> Result<f64> {
        median(|| {
            self.reset()?;
            self.home.milliseconds(&Vec::from_iter(line.split(' ')))
        })
    }

    fn call(&self, tool: &str, arguments: &Value) -> Result<f64> {
        let mut server = Server::start(&self.home)?;
        median(|| {
            self.reset()?;
            let started = Instant::now();
            server.request(
                "tools/call",
                json!({ "name": format!("tickler_{tool}"), "arguments": arguments }),
            )?;
            Ok(started.elapsed().as_secs_f64() * 1000.0)
        })
    }
}

pub fn print_table() -> Result<()> {
    let [usual, tenfold] = [Subject::new(SIZES[0])?, Subject::new(SIZES[1])?];
    println!("\n| request | usual, ms | ten times that, ms |\n| --- | ---: | ---: |");
    for line in COMMANDS {
        println!(
            "| `{line}` | {:.1} | {:.1} |",
            usual.command(line)?,
            tenfold.command(line)?
        );
    }
    for (name, tool, arguments) in calls() {
        println!(
            "| tool: {name} | {:.1} | {:.1} |",
            usual.call(tool, &arguments)?,
            tenfold.call(tool, &arguments)?
        );
    }
    Ok(())
}
