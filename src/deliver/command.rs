//! Runs a command, with no shell, and the tickler as JSON on its stdin.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::route::{Failure, Reach};
use crate::model::tickler::Tickler;
use crate::render::json;
use crate::support::stdio::json_line;
use crate::support::text::shorten;
use crate::time::{Clock, stamp};

/// Linux refuses an argument of 128 KiB.
const LONGEST_ARGUMENT: usize = 120_000;
const STDERR_READ: u64 = 1 << 16;

pub fn run(argv: &[String], timeout: Duration, tickler: &Tickler, clock: &Clock) -> Result<(), Failure> {
    let Some((program, arguments)) = argv.split_first() else {
        return Err(Reach::Channel.because("argv is empty"));
    };
    let attempt = || -> io::Result<(Option<ExitStatus>, File)> {
        // Files, not pipes: a command that reads nothing, or leaves a child behind, cannot stall us.
        let (mut stdin, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        json_line(&mut stdin, &json::tickler(tickler, &clock.local))?;
        stdin.rewind()?;
        let mut child = Command::new(program)
            .args(arguments.iter().map(|template| expand(template, tickler)))
            .stdin(stdin)
            .stdout(Stdio::null())
            .stderr(stderr.try_clone()?)
            .process_group(0)
            .spawn()?;
        Ok((wait(&mut child, timeout)?, stderr))
    };
    match attempt() {
        Ok((Some(status), _)) if status.success() => Ok(()),
        Ok((Some(status), stderr)) => {
            Err(Reach::Message.because(format!("{program} ended with {status}. {}", opening(stderr))))
        }
        Ok((None, _)) => {
            Err(Reach::Unknown.because(format!("{program} ran for {timeout:?} and was stopped")))
        }
        Err(error) => Err(Reach::Unknown.because(format!("cannot run {program}: {error}"))),
    }
}

/// In one pass, so that a title which holds `{body}` stays as it is.
fn expand(template: &str, tickler: &Tickler) -> String {
    let due = stamp(tickler.due);
    let values = [
        ("{title}", tickler.title.as_str()),
        ("{body}", &tickler.body),
        ("{id}", &tickler.id),
        ("{short_id}", tickler.short_id()),
        ("{due}", &due),
    ];
    let (mut argument, mut rest) = (String::new(), template);
    while let Some(first) = rest.chars().next() {
        let plain = &rest[..first.len_utf8()];
        let (name, value) =
            values.iter().copied().find(|(name, _)| rest.starts_with(name)).unwrap_or((plain, plain));
        argument.push_str(value);
        rest = &rest[name.len()..];
    }
    // No argument can hold a NUL.
    shorten(&argument.replace('\0', " "), LONGEST_ARGUMENT, char::len_utf8).into_owned()
}

/// `None` if it had to be killed, along with whatever it started.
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
    // It may have left its group.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    child.kill().and_then(|()| child.wait()).map(|_| None)
}

fn opening(mut stderr: File) -> String {
    let mut bytes = Vec::new();
    let _ = stderr.rewind().and_then(|()| stderr.take(STDERR_READ).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
