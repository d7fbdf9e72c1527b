//! Runs another program: with no shell, for a limited time, and never beyond our own life.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::mutex::locked;
use super::text::shorten;
use crate::platform::ChildGuard;

const MAX_OUTPUT_BYTES: usize = 1 << 16;
/// Linux refuses an argument of 128 KiB, and Windows a command line of 32,767 characters.
const MAX_ARGUMENT_BYTES: usize = if cfg!(windows) { 15_000 } else { 120_000 };
/// How long output is awaited after the program has ended. A child that it left running may hold
/// the pipe for ever.
const OUTPUT_GRACE: Duration = Duration::from_millis(500);

/// A program that did not end as expected.
#[derive(Clone, Debug)]
pub struct ProgramError {
    pub program: String,
    pub problem: ProgramProblem,
}

/// How a program failed.
#[derive(Clone, Debug)]
pub enum ProgramProblem {
    CannotStart(Arc<io::Error>),
    /// It was killed, along with whatever it had started.
    TimedOut(Duration),
    Failed {
        status: ExitStatus,
        stderr: String,
    },
}

/// A program to run.
pub struct Invocation<'a> {
    /// The program, then its arguments.
    pub argv: &'a [String],
    pub folder: Option<&'a Path>,
    pub stdin: &'a [u8],
    pub timeout: Duration,
    /// Any other exit code is a failure.
    pub expected_codes: &'a [i32],
}

/// What a program that ended as expected left behind.
pub struct Output {
    pub code: i32,
    pub stdout: String,
}

impl Invocation<'_> {
    /// Runs the program and waits for it.
    pub fn run(&self) -> Result<Output, ProgramError> {
        let result = self
            .run_to_end()
            .unwrap_or_else(|error| Err(ProgramProblem::CannotStart(Arc::new(error))));
        result.map_err(|problem| ProgramError {
            program: self.argv.first().cloned().unwrap_or_default(),
            problem,
        })
    }

    fn run_to_end(&self) -> io::Result<Result<Output, ProgramProblem>> {
        let (mut child, guard) = ChildGuard::spawn(&mut self.command()?)?;
        let stdout = child.stdout.take().map(Capture::start);
        let stderr = child.stderr.take().map(Capture::start);
        let Some(status) = wait(&mut child, self.timeout)? else {
            guard.kill_all();
            // The child itself may have left its process group.
            let _ = child.kill();
            child.wait()?;
            return Ok(Err(ProgramProblem::TimedOut(self.timeout)));
        };
        Ok(match status.code() {
            Some(code) if self.expected_codes.contains(&code) => Ok(Output {
                code,
                stdout: stdout.map(Capture::finish).unwrap_or_default(),
            }),
            _ => Err(ProgramProblem::Failed {
                status,
                stderr: stderr.map(Capture::finish).unwrap_or_default(),
            }),
        })
    }

    fn command(&self) -> io::Result<Command> {
        let (program, arguments) = self.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        // The input is a file and not a pipe, so that a program which reads nothing cannot block
        // us.
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(self.stdin)?;
        stdin.rewind()?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(folder) = self.folder {
            command.current_dir(folder);
        }
        Ok(command)
    }
}

/// Returns `None` if the child is still running after `timeout`.
fn wait(child: &mut Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        let pause = started.elapsed() / 4;
        std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(100)));
    }
    Ok(None)
}

/// Keeps the start of what comes down a pipe. The rest is read and dropped.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    closed: mpsc::Receiver<()>,
}

impl Capture {
    fn start(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let (on_close, closed) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                let mut bytes = locked(&shared);
                let room = MAX_OUTPUT_BYTES - bytes.len();
                bytes.extend_from_slice(&buffer[..length.min(room)]);
            }
            let _ = on_close.send(());
        });
        Self { bytes, closed }
    }

    fn finish(self) -> String {
        let _ = self.closed.recv_timeout(OUTPUT_GRACE);
        String::from_utf8_lossy(&locked(&self.bytes)).into_owned()
    }
}

/// Replaces placeholders with their values in every word of `argv` but the program's name.
pub fn fill_placeholders(argv: &[String], values: &[(&str, &str)]) -> Vec<String> {
    let arguments = argv
        .iter()
        .skip(1)
        .map(|template| fill_argument(template, values));
    argv.first().cloned().into_iter().chain(arguments).collect()
}

/// Fills in one pass, so that a title which holds `{body}` stays as it is.
fn fill_argument(template: &str, values: &[(&str, &str)]) -> String {
    let mut argument = String::new();
    let mut rest = template;
    while let Some(character) = rest.chars().next() {
        if let Some((placeholder, value)) = values.iter().find(|(name, _)| rest.starts_with(name)) {
            argument.push_str(value);
            rest = &rest[placeholder.len()..];
        } else {
            argument.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    // No argument can hold a NUL.
    shorten(
        &argument.replace('\0', " "),
        MAX_ARGUMENT_BYTES,
        char::len_utf8,
    )
    .into_owned()
}
