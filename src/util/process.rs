//! Runs another program, with no shell. An [`Invocation`] runs for a limited time, and never beyond
//! our own life.

use std::collections::VecDeque;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::mutex::locked;
use super::text::{one_line, shorten, shorten_chars};
use crate::util::platform;
use crate::util::platform::ChildGuard;

/// How much of the start of an output is kept unless the caller asks for more, and as much of its
/// end.
const KEPT_BYTES: usize = 1 << 16;

/// Linux refuses an argument of 128 KiB, and Windows a command line of 32,767 characters.
const MAX_ARGUMENT_BYTES: usize = if cfg!(windows) { 15_000 } else { 120_000 };

/// How long output is awaited after the program has ended. A child that it left running may hold
/// the pipe forever.
pub const OUTPUT_GRACE: Duration = Duration::from_millis(500);
const MAX_SHORT_ERROR_CHARS: usize = 350;

/// A program that did not end as expected. Its message holds all of the program's stderr, so that a
/// caller can take secrets out of it before cutting it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("cannot run {program}: {source}")]
    CannotStart {
        program: String,
        source: Arc<io::Error>,
    },
    /// It was killed, along with whatever it had started.
    #[error("{program} ran for {timeout:?} and was stopped")]
    TimedOut { program: String, timeout: Duration },
    #[error("{program} ended with {status}. {}", stderr.trim())]
    Failed {
        program: String,
        status: ExitStatus,
        stderr: String,
    },
}

impl ProgramError {
    pub fn in_short(&self) -> String {
        one_line(&shorten_chars(&self.to_string(), MAX_SHORT_ERROR_CHARS)).into_owned()
    }
}

/// A program to run.
pub struct Invocation<'a> {
    /// The program, then its arguments.
    pub argv: &'a [String],
    pub dir: Option<&'a Path>,
    pub stdin: &'a [u8],
    pub timeout: Duration,
    /// The variables that it gets beside ours.
    pub variables: &'a [(String, String)],
    /// How much of the start of stdout is kept, and as much of its end.
    pub kept_bytes: usize,
}

/// What a program left behind, however it ended.
pub struct Ended {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

/// What a program that ended as expected left behind.
pub struct Output {
    pub code: i32,
    pub stdout: String,
}

impl<'a> Invocation<'a> {
    /// Describes a program that gets no input, in our own directory.
    pub fn new(argv: &'a [String], timeout: Duration) -> Self {
        Self {
            argv,
            dir: None,
            stdin: b"",
            timeout,
            variables: &[],
            kept_bytes: KEPT_BYTES,
        }
    }

    /// Runs the program and waits for it. Any exit code but the `expected_codes` is a failure.
    pub fn run(&self, expected_codes: &[i32]) -> Result<Output, ProgramError> {
        let Ended {
            status,
            stdout,
            stderr,
        } = self.run_to_end()?;
        let code = self.check(status, expected_codes, stderr)?;
        Ok(Output { code, stdout })
    }

    /// Runs the program and waits for it. The only error is that it cannot be started.
    pub fn run_to_end(&self) -> Result<Ended, ProgramError> {
        self.supervise().map_err(|error| ProgramError::CannotStart {
            program: self.program(),
            source: Arc::new(error),
        })
    }

    /// Returns the exit code in `status`, if that is one of the `expected_codes`.
    pub fn check(
        &self,
        status: Option<ExitStatus>,
        expected_codes: &[i32],
        stderr: String,
    ) -> Result<i32, ProgramError> {
        let status = status.ok_or_else(|| ProgramError::TimedOut {
            program: self.program(),
            timeout: self.timeout,
        })?;
        status
            .code()
            .filter(|code| expected_codes.contains(code))
            .ok_or_else(|| ProgramError::Failed {
                program: self.program(),
                status,
                stderr,
            })
    }

    fn program(&self) -> String {
        self.argv.first().cloned().unwrap_or_default()
    }

    fn supervise(&self) -> io::Result<Ended> {
        let (mut child, guard) = ChildGuard::spawn(&mut self.command()?)?;
        let stdout = child
            .stdout
            .take()
            .map(|pipe| Capture::start(pipe, self.kept_bytes));
        let stderr = child
            .stderr
            .take()
            .map(|pipe| Capture::start(pipe, KEPT_BYTES));
        let status = wait(&mut child, self.timeout)?;
        if status.is_none() {
            guard.kill_all(&child);
            // The child itself may have left its process group.
            let _ = child.kill();
            child.wait()?;
        }
        let deadline = Instant::now() + OUTPUT_GRACE;
        let text = |capture: Option<Capture>| {
            capture
                .map(|capture| capture.finish(deadline))
                .unwrap_or_default()
        };
        Ok(Ended {
            status,
            stdout: text(stdout),
            stderr: text(stderr),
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
            .envs(self.variables.iter().cloned())
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(dir) = self.dir {
            command.current_dir(dir);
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

/// Keeps the start and the end of what comes down a pipe. The middle is read and dropped.
struct Capture {
    kept: Arc<Mutex<Kept>>,
    closed: mpsc::Receiver<()>,
}

#[derive(Default)]
struct Kept {
    start: Vec<u8>,
    end: VecDeque<u8>,
    has_gap: bool,
}

impl Kept {
    fn add(&mut self, bytes: &[u8], limit: usize) {
        let (start, rest) = bytes.split_at(bytes.len().min(limit - self.start.len()));
        self.start.extend(start);
        let excess = (self.end.len() + rest.len()).saturating_sub(limit);
        self.end.drain(..excess.min(self.end.len()));
        self.end.extend(rest);
        self.has_gap |= excess > 0;
    }
}

impl Capture {
    fn start(pipe: impl Read + Send + 'static, limit: usize) -> Self {
        let kept = Arc::new(Mutex::new(Kept::default()));
        let shared = Arc::downgrade(&kept);
        let closed = drain(pipe, move |bytes| {
            // A leftover child may keep writing. Its output is discarded so that it does not block.
            if let Some(kept) = shared.upgrade() {
                locked(&kept).add(bytes, limit);
            }
        });
        Self { kept, closed }
    }

    fn finish(self, deadline: Instant) -> String {
        let _ = self
            .closed
            .recv_timeout(deadline.saturating_duration_since(Instant::now()));
        let Kept {
            mut start,
            end,
            has_gap,
        } = std::mem::take(&mut *locked(&self.kept));
        if has_gap {
            start.extend("\n…\n".as_bytes());
        }
        start.extend(end);
        String::from_utf8_lossy(&start).into_owned()
    }
}

/// Returns the path that this program was started from. After an upgrade, that is the new binary.
fn own_path() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    // Linux appends this mark once the running binary has been replaced.
    let replaced = path
        .to_str()
        .and_then(|path| path.strip_suffix(" (deleted)"));
    Ok(replaced.map_or(path.clone(), PathBuf::from))
}

/// Starts this program again, with `arguments`. The new process may outlive this one. Returns its
/// `stdout`, if that is a pipe.
pub fn start_self(arguments: &[&str], stdout: Stdio) -> io::Result<Option<ChildStdout>> {
    let mut command = Command::new(own_path()?);
    command
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(stdout)
        .stderr(Stdio::null());
    let mut child = platform::spawn_detached(&mut command)?;
    let output = child.stdout.take();
    // The child is waited for, since a process that lives long must not collect dead ones.
    std::thread::spawn(move || drop(child.wait()));
    Ok(output)
}

/// Returns the file that starting `program` would run, given the directories in `path`.
pub fn find_program(program: &str, path: &str) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) {
        &[".exe", ".cmd", ""]
    } else {
        &[""]
    };
    let mut candidates = std::env::split_paths(path).flat_map(|dir| {
        suffixes
            .iter()
            .map(move |suffix| dir.join(format!("{program}{suffix}")))
    });
    candidates.find(|file| file.is_absolute() && file.is_file())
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

/// Passes everything that arrives on `pipe` to `consume`, on another thread. The returned channel
/// gets a message when the pipe closes.
pub fn drain(
    mut pipe: impl Read + Send + 'static,
    consume: impl Fn(&[u8]) + Send + 'static,
) -> mpsc::Receiver<()> {
    let (on_close, closed) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            consume(&buffer[..length]);
        }
        let _ = on_close.send(());
    });
    closed
}
