//! Failures of files and of other programs, in words.

use std::io::{self, ErrorKind};

use crate::support::files::{Action, FileError, MAX_BYTES, NotText};
use crate::support::process::{ProgramError, ProgramProblem};
use crate::support::text::{one_line, shorten_chars};

const MAX_STDERR_CHARS: usize = 300;

/// Words the error, with the file's path.
pub fn file_error(error: &FileError) -> String {
    match error {
        FileError::Io {
            action,
            path,
            source,
        } => format!(
            "cannot {} {}: {source}{}",
            verb(*action),
            path.display(),
            advice(source)
        ),
        FileError::TooLarge(path) => format!("{}: {}", path.display(), too_large()),
        FileError::NotText(path, problem) => format!("{}: {}", path.display(), not_text(*problem)),
        FileError::LinkLoop(path) => format!(
            "{}: its symbolic links form a loop; point it at a file",
            path.display()
        ),
    }
}

/// Says that a file is past the limit on its size.
pub fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)
}

/// Says that a file is in an encoding that cannot be read.
pub fn not_text(NotText { line }: NotText) -> String {
    format!(
        "line {line} is not UTF-8 text; if an editor saved it in another encoding, save it as \
         UTF-8"
    )
}

/// Says that `~` cannot be expanded.
pub fn no_home_folder() -> String {
    let variable = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    format!("there is no home folder; set {variable}, or give a full path")
}

/// Words the error. The program's own output is not cut, so that a caller can take secrets out of
/// it first.
pub fn program_error(ProgramError { program, problem }: &ProgramError) -> String {
    match problem {
        ProgramProblem::CannotStart(error) => format!("cannot run {program}: {error}"),
        ProgramProblem::TimedOut(timeout) => {
            format!("{program} ran for {timeout:?} and was stopped")
        }
        ProgramProblem::Failed { status, stderr } => {
            format!("{program} ended with {status}. {}", stderr.trim())
        }
    }
}

/// Like [`program_error`], as one short line.
pub fn short_program_error(error: &ProgramError) -> String {
    one_line(&shorten_chars(
        &program_error(error),
        error.program.len() + MAX_STDERR_CHARS,
    ))
    .into_owned()
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Find => "find",
        Action::Read => "read",
        Action::Write => "write",
        Action::WriteIn => "write in",
        Action::Copy => "copy",
        Action::Replace => "replace",
        Action::Remove => "remove",
        Action::Lock => "lock",
        Action::CreateFolder => "create the folder",
        Action::SyncFolder => "sync the folder of",
        Action::Serve => "serve on",
    }
}

fn advice(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "; free some space and try again"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "; check the permissions of the file and its folder"
        }
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
            "; check the path"
        }
        _ => "",
    }
}
