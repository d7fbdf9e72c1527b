//! Runs someone else's program: with no shell, for a limited time, and never beyond our own life.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::mutex::locked;
use super::text::shorten;
use crate::platform::Leash;

const OUTPUT_KEPT: usize = 1 << 16;
/// Linux refuses an argument of 128 KiB, and Windows a command line of 32,767 characters.
const LONGEST_ARGUMENT: usize = if cfg!(windows) { 15_000 } else { 120_000 };

pub struct Ended {
    /// `None` if it ran out of time, and was killed along with whatever it started.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(argv: &[String], folder: Option<&Path>, input: &[u8], timeout: Duration) -> io::Result<Ended> {
    let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    // A file, not a pipe: a program that reads nothing cannot stall us.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    let (mut child, leash) = Leash::spawn(&mut command)?;
    let (stdout, stderr) = (child.stdout.take().map(Output::of), child.stderr.take().map(Output::of));
    let status = wait(&mut child, timeout)?;
    if status.is_none() {
        leash.kill_all();
        // It may have left its group.
        let _ = child.kill();
        child.wait()?;
    }
    let text = |output: Option<Output>| output.map(Output::finish).unwrap_or_default();
    Ok(Ended { status, stdout: text(stdout), stderr: text(stderr) })
}

fn wait(child: &mut Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(
            (started.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(100)),
        );
    }
    Ok(None)
}

/// The start of what comes down a pipe. The rest is read and dropped.
struct Output {
    kept: Arc<Mutex<Vec<u8>>>,
    closed: mpsc::Receiver<()>,
}

impl Output {
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let (kept, (is_open, closed)) = (Arc::new(Mutex::new(Vec::new())), mpsc::channel());
        let shared = kept.clone();
        std::thread::spawn(move || {
            let (_is_open, mut piece) = (is_open, [0; 1 << 14]);
            while let Ok(length @ 1..) = pipe.read(&mut piece) {
                let mut kept = locked(&shared);
                let room = OUTPUT_KEPT - kept.len();
                kept.extend_from_slice(&piece[..length.min(room)]);
            }
        });
        Self { kept, closed }
    }

    /// A child that was left running may hold the pipe for ever.
    fn finish(self) -> String {
        let _ = self.closed.recv_timeout(Duration::from_millis(500));
        String::from_utf8_lossy(&locked(&self.kept)).into_owned()
    }
}

/// Fills the placeholders in all but the program's name. It takes one pass, so that a title which
/// holds `{body}` stays as it is.
pub fn fill(argv: &[String], values: &[(&str, &str)]) -> Vec<String> {
    let fill_one = |template: &String| {
        let (mut argument, mut rest) = (String::new(), template.as_str());
        while let Some(first) = rest.chars().next() {
            let plain = &rest[..first.len_utf8()];
            let (name, value) =
                values.iter().copied().find(|(name, _)| rest.starts_with(name)).unwrap_or((plain, plain));
            argument.push_str(value);
            rest = &rest[name.len()..];
        }
        // No argument can hold a NUL.
        shorten(&argument.replace('\0', " "), LONGEST_ARGUMENT, char::len_utf8).into_owned()
    };
    argv.iter().take(1).cloned().chain(argv.iter().skip(1).map(fill_one)).collect()
}
