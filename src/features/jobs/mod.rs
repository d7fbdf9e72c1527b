//! `after`: starts a command apart from its caller, and keeps a tickler that comes due when it
//! ends.
//!
//! A second tickler process watches the command. It takes the job's lock, says so, and starts the
//! command only once the tickler is stored.

mod feature;
mod files;
mod output;
mod stop;
mod watcher;

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub use feature::Jobs;
pub use stop::stop;
pub use watcher::watch;

use crate::commands::{self, Changes, Context, Create, Created, Patch};
use crate::features::jobs::files::JobFiles;
use crate::model::{Condition, MAX_TITLE_CHARS, Wait};
use crate::render::Reply;
use crate::util::digest::random_hex;
use crate::util::env::text_variable;
use crate::util::error::{Error, Field, Result};
use crate::util::notice::Notice;
use crate::util::platform;
use crate::util::process::find_program;
use crate::util::text::{one_line, quote, shorten_chars};

/// What each of the two processes writes to the other when it is ready.
const READY: [u8; 1] = *b"\n";

/// Starts `argv`, and stores the tickler that `changes` describe.
pub fn start(context: &Context, mut changes: Changes, argv: &[String]) -> Result<Reply<Created>> {
    if context.environment.run.is_some() {
        return Err(Error::refused(JobError::InsideRun));
    }
    if let Some(sandbox) = killing_sandbox(context) {
        return Err(Error::refused(JobError::Sandbox(sandbox)));
    }
    if !changes.condition.is_keep() {
        return Err(Error::input(Field::When, JobError::HasCondition));
    }
    let program = argv.first().cloned().unwrap_or_default();
    if !Path::new(&program).is_file()
        && find_program(&program, &text_variable("PATH").unwrap_or_default()).is_none()
    {
        return Err(Error::refused(JobError::NoSuchProgram(program)));
    }
    let name = random_hex();
    let dir = context.working_dir()?.to_string_lossy().into_owned();
    changes.condition = Patch::Set(Box::new(Wait::new(Condition::Job(name.clone()), Some(dir))));
    changes.title.get_or_insert_with(|| {
        shorten_chars(&one_line(&argv.join(" ")), MAX_TITLE_CHARS).into_owned()
    });
    let request = Create::new(changes, context)?;
    commands::preview(context, std::slice::from_ref(&request))?;
    // This names a store that cannot be written, as in an agent's sandbox, better than the watcher
    // could.
    context.store.check_writable()?;
    let cannot_watch = |error: io::Error| Error::broken(JobError::CannotWatch(error));
    let mut watcher = start_watcher(&name, argv).map_err(cannot_watch)?;
    let reply = commands::create(context, &request)?;
    watcher
        .stdin
        .take()
        .map_or(Ok(()), |mut input| input.write_all(&READY))
        .map_err(cannot_watch)?;
    let output = JobFiles::of(&context.store, &name).output;
    Ok(reply.with_notices([Notice::new(format!(
        "It has started, and comes due when it ends. Its output goes to {}.",
        output.path().display()
    ))]))
}

/// Names the sandbox that this process is in, if it ends every process with the call. Such a sandbox is
/// the first process of its namespace.
fn killing_sandbox(context: &Context) -> Option<&'static str> {
    let environment = &context.environment;
    let first = platform::command_line(1)
        .filter(|_| cfg!(target_os = "linux") && environment.session.is_some())?;
    let program = first.split(' ').next().unwrap_or_default();
    let is_sandbox = ["bwrap", "codex-linux-sandbox", "apply-seccomp"]
        .iter()
        .any(|name| program.ends_with(name))
        || text_variable("SANDBOX_RUNTIME").is_some();
    is_sandbox.then_some(if environment.is_codex {
        "Codex"
    } else {
        "Claude Code"
    })
}

/// Returns the watcher once it holds the job's lock.
fn start_watcher(name: &str, argv: &[String]) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["watch-job", name, "--"])
        .args(argv)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut watcher = platform::spawn_detached(&mut command)?;
    watcher
        .stdout
        .take()
        .map_or(Ok(()), |mut output| output.read_exact(&mut [0]))?;
    Ok(watcher)
}

/// Why a job was not started.
#[derive(Debug, thiserror::Error)]
enum JobError {
    #[error("a run may not start a process that outlives it\nhint: wait for the command instead")]
    InsideRun,
    #[error(
        "the sandbox of {0} would kill the job when this call ends\nhint: run this outside the sandbox, or wait for the command"
    )]
    Sandbox(&'static str),
    #[error("a job already waits for its command to end\nhint: remove this option")]
    HasCondition,
    #[error("there is no program {}\nhint: for a line of shell, give sh -c 'LINE'", quote(.0))]
    NoSuchProgram(String),
    #[error("cannot start the process that watches the command: {0}")]
    CannotWatch(io::Error),
}
