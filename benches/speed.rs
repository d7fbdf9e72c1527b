//! Times the release binary from outside, on stores of several sizes, and prints the tables of
//! `docs/speed.md`. Run it with `cargo bench`; `TICKLER_UNDER_TEST` names another binary. Peak
//! memory needs GNU time; the peers are timed if present.

use std::error::Error;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tempfile::TempDir;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Job<'a> = (&'a str, Box<dyn FnMut() -> Outcome<()> + 'a>);

const BIN: &str = match option_env!("TICKLER_UNDER_TEST") {
    Some(other_build) => other_build,
    None => env!("CARGO_BIN_EXE_tickler"),
};
const CREATE: &[&str] = &["create", "t", "--due", "2099-01-01"];
const DUE: usize = 10;
const IDLE: Duration = Duration::from_secs(15);

struct Home(TempDir);

impl Home {
    /// The same ticklers as a store, as `source.json`, and in the peers' formats.
    fn with(pending: usize, finished: usize) -> Outcome<Self> {
        let home = Self(tempfile::tempdir()?);
        let (mut records, mut tasks, mut reminders) =
            (Vec::new(), [String::new(), String::new()], String::new());
        for n in 0..pending + finished {
            let hours = if (DUE..pending).contains(&n) {
                500 + n as i64
            } else {
                -1 - n as i64
            };
            let (due, is_done) = (
                Timestamp::now() + SignedDuration::from_hours(hours),
                n >= pending,
            );
            let (id, title, stamp) = (
                uuid::Uuid::new_v4(),
                format!("Follow up on item {n}"),
                format!("{due:.3}"),
            );
            records.push(json!({
                "id": id.to_string(), "title": title, "body": "Check whether the vendor replied.", "due": stamp,
                "tags": ["work"], "creator": "cli", "status": if is_done { "done" } else { "pending" },
                "createdAt": stamp, "completedAt": is_done.then_some(&stamp),
            }));
            let (status, second) = (
                if is_done { "completed" } else { "pending" },
                due.as_second(),
            );
            tasks[usize::from(is_done)] += &format!(
                "[description:\"{title}\" due:\"{second}\" entry:\"{second}\" status:\"{status}\" uuid:\"{id}\"]\n"
            );
            if !is_done {
                reminders += &format!("REM {} MSG {title}\n", due.strftime("%Y-%m-%d AT %H:%M"));
            }
        }
        for (name, content) in [
            ("source.json", &json!({ "ticklers": records }).to_string()),
            ("pending.data", &tasks[0]),
            ("completed.data", &tasks[1]),
            (
                ".taskrc",
                &format!(
                    "data.location={}\nverbose=nothing\n",
                    home.0.path().display()
                ),
            ),
            ("reminders", &reminders),
            (
                "hook.json",
                &json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s" }).to_string(),
            ),
        ] {
            fs::write(home.0.path().join(name), content)?;
        }
        home.run(BIN, &["import", "source.json"])?;
        Ok(home)
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        // With a bare name and an environment of its own, a child starts by a slow fork of this
        // process.
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&path)
            .map(|folder| folder.join(program))
            .find(|file| file.is_file());
        let mut command = Command::new(found.unwrap_or_else(|| program.into()));
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env_clear()
            .env("HOME", self.0.path())
            .env("TZ", "UTC");
        command.env("PATH", path).env("TICKLER_BIN", BIN);
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Outcome<()> {
        let input = fs::File::open(self.0.path().join("hook.json"))?;
        match self
            .command(program, arguments)
            .stdin(input)
            .stdout(Stdio::null())
            .status()?
            .code()
        {
            Some(0 | 1) => Ok(()),
            code => Err(format!("{program} {arguments:?} ended with {code:?}").into()),
        }
    }

    fn job<'a>(&'a self, name: &'a str, program: &'a str, arguments: &'a [&str]) -> Job<'a> {
        (name, Box::new(move || self.run(program, arguments)))
    }

    /// Time and peak memory. Any store that `arguments` import into is removed before each run.
    fn cell(&self, arguments: &[&str]) -> Outcome<String> {
        let folder = self.0.path().join(".tickler");
        let clear = || {
            if arguments[0] == "import" {
                fs::remove_dir_all(&folder)
            } else {
                Ok(())
            }
        };
        let job: Job = (
            "",
            Box::new(|| {
                clear()
                    .map_err(Into::into)
                    .and_then(|()| self.run(BIN, arguments))
            }),
        );
        let milliseconds = medians(&mut [job], 7)?[0];
        clear()?;
        let input = fs::File::open(self.0.path().join("hook.json"))?;
        let measured = self
            .command("time", &[&["-f", "%M", BIN], arguments].concat())
            .stdin(input)
            .stdout(Stdio::null())
            .output();
        let kilobytes = measured.ok().and_then(|output| {
            String::from_utf8(output.stderr)
                .ok()?
                .lines()
                .last()?
                .parse::<f64>()
                .ok()
        });
        Ok(format!(
            "{milliseconds:.0} ms{}",
            kilobytes
                .map(|peak| format!(", {:.0} MB", peak / 1024.0))
                .unwrap_or_default()
        ))
    }
}

struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn start(home: &Home) -> Outcome<Self> {
        let mut child = home
            .command(BIN, &[])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or("no stdout")?);
        let mut server = Self(child, replies);
        let client = json!({ "name": "bench", "version": "1" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
        )?;
        server.ask("tools/list", json!({}))?;
        Ok(server)
    }

    fn ask(&mut self, method: &str, params: serde_json::Value) -> Outcome<()> {
        let request = format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
        );
        self.0
            .stdin
            .as_mut()
            .ok_or("no stdin")?
            .write_all(request.as_bytes())?;
        let mut reply = String::new();
        self.1.read_line(&mut reply)?;
        if reply.contains("\"result\"") && !reply.contains("\"isError\":true") {
            Ok(())
        } else {
            Err(reply.into())
        }
    }
}

fn resident_megabytes(child: &Child) -> Outcome<f64> {
    let output = Command::new("ps")
        .args(["-o", "rss=", "-p", &child.id().to_string()])
        .output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? / 1024.0)
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// In milliseconds. The jobs take turns, so that noise falls on all alike.
fn medians(jobs: &mut [Job], rounds: usize) -> Outcome<Vec<f64>> {
    let mut times = vec![Vec::new(); jobs.len()];
    for _ in 0..rounds {
        for ((_, job), times) in jobs.iter_mut().zip(&mut times) {
            let started = Instant::now();
            job()?;
            times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
    }
    times
        .iter_mut()
        .for_each(|times| times.sort_by(f64::total_cmp));
    Ok(times.iter().map(|times| times[rounds / 2]).collect())
}

fn daily_use() -> Outcome<()> {
    let (usual, old) = (Home::with(200, 800)?, Home::with(200, 100_000)?);
    let synced = Home::with(200, 800)?;
    fs::write(
        synced.0.path().join(".tickler/config.toml"),
        "[sync]\nurl = \"https://dav.invalid/list/\"\nauto = false",
    )?;
    let mut server = Server::start(&old)?;
    let launcher = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/launch");
    let launch = [launcher.to_str().ok_or("the path is not text")?, "hook"];
    let mut jobs: Vec<Job> = vec![
        usual.job("`check`", BIN, &["check"]),
        old.job("`check`, 100,000 finished", BIN, &["check"]),
        synced.job("`check`, with sync configured", BIN, &["check"]),
        usual.job("`create`", BIN, CREATE),
        old.job("`create`, 100,000 finished", BIN, CREATE),
        usual.job("`hook`", BIN, &["hook"]),
        usual.job("`hook` through the plugin's launcher", "/bin/sh", &launch),
        (
            "server start, to `tools/list`",
            Box::new(|| Server::start(&usual).map(drop)),
        ),
        (
            "`tickler_check` after a write, 100,000 finished",
            Box::new(|| server.ask("tools/call", json!({ "name": "tickler_check" }))),
        ),
        usual.job(
            "`task status:pending due.before:now export`",
            "task",
            &["status:pending", "due.before:now", "export"],
        ),
        usual.job("`remind -q`", "remind", &["-q", "reminders"]),
        usual.job("`node -e 0`", "node", &["-e", "0"]),
    ];
    jobs.retain_mut(|(name, job)| {
        job()
            .inspect_err(|error| eprintln!("Skipping {name}: {error}"))
            .is_ok()
    });
    let times = medians(&mut jobs, 31)?;
    println!("| 200 pending, 800 finished | ms |\n| --- | ---: |");
    for ((name, _), milliseconds) in jobs.into_iter().zip(times) {
        println!("| {name} | {milliseconds:.1} |");
    }
    println!(
        "\nThe server then holds {:.1} MB.",
        resident_megabytes(&server.0)?
    );
    Ok(())
}

fn growth(heading: &str, sizes: [(usize, usize); 2], commands: [&[&str]; 3]) -> Outcome<()> {
    println!(
        "\n| {heading} | `{}` |\n| ---: | ---: | ---: | ---: |",
        commands.map(|arguments| arguments[0]).join("` | `")
    );
    for (pending, finished) in sizes {
        let home = Home::with(pending, finished)?;
        let cells: Outcome<Vec<String>> = commands
            .iter()
            .map(|arguments| home.cell(arguments))
            .collect();
        println!("| {} | {} |", pending + finished, cells?.join(" | "));
    }
    Ok(())
}

/// By the kernel's `schedstat`, so on Linux alone.
fn idling() -> Outcome<()> {
    let home = Home::with(1000, 0)?;
    let commands: [&[&str]; 2] = [&["watch", "--wake"], &["deliver", "--watch"]];
    let start = |arguments| home.command(BIN, arguments).stdout(Stdio::null()).spawn();
    let watchers = commands
        .into_iter()
        .map(start)
        .collect::<Result<Vec<Child>, _>>()?;
    let nanoseconds = |child: &Child| -> Outcome<f64> {
        let threads = fs::read_dir(format!("/proc/{}/task", child.id()))?;
        let used = |thread: std::io::Result<fs::DirEntry>| -> Outcome<f64> {
            Ok(fs::read_to_string(thread?.path().join("schedstat"))?
                .split(' ')
                .next()
                .unwrap_or("0")
                .parse()?)
        };
        threads.map(used).sum()
    };
    std::thread::sleep(Duration::from_secs(2));
    let before: Vec<Outcome<f64>> = watchers.iter().map(nanoseconds).collect();
    std::thread::sleep(IDLE);
    println!("\n| idle, 1,000 pending | share of one core | memory |\n| --- | ---: | ---: |");
    for ((mut watcher, before), arguments) in watchers.into_iter().zip(before).zip(commands) {
        let (after, megabytes) = (nanoseconds(&watcher), resident_megabytes(&watcher));
        watcher.kill()?;
        if let (Ok(before), Ok(after)) = (before, after) {
            let share = (after - before) / IDLE.as_nanos() as f64 * 100.0;
            println!(
                "| `{}` | {share:.2}% | {:.1} MB |",
                arguments.join(" "),
                megabytes?
            );
        }
    }
    Ok(())
}

fn calendars() -> Outcome<()> {
    println!("\n| events | `import` |\n| ---: | ---: |");
    for count in [2_000, 20_000] {
        let home = Home::with(1, 0)?;
        let event = |n| {
            format!(
                "BEGIN:VEVENT\nUID:{n}\nSUMMARY:Event {n}\nDTSTART;TZID=Europe/Berlin:20990105T090000\nEND:VEVENT\n"
            )
        };
        let events: String = (0..count).map(event).collect();
        fs::write(
            home.0.path().join("events.ics"),
            format!("BEGIN:VCALENDAR\n{events}END:VCALENDAR\n"),
        )?;
        println!("| {count} | {} |", home.cell(&["import", "events.ics"])?);
    }
    Ok(())
}

fn main() -> Outcome<()> {
    daily_use()?;
    growth(
        "pending",
        [(2_000, 0), (20_000, 0)],
        [&["check"], &["hook"], CREATE],
    )?;
    growth(
        "records, 200 pending",
        [(200, 9_800), (200, 99_800)],
        [&["list"], &["export"], &["import", "source.json"]],
    )?;
    calendars()?;
    idling()
}
