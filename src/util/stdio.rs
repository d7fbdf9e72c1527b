//! Printing that cannot panic, whatever has become of the reader.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use super::files::{FileError, FileOperation};
use crate::util::error::{Error, Field, with_hint_lines};
use crate::util::platform;

/// A buffered output. It is a concrete type because JSON is written a few bytes at a time, and a
/// dynamic call for each would be slow.
pub type Sink<'a> = BufWriter<&'a mut dyn Write>;

/// Lets `write` write to `target` through a buffer, and flushes it.
pub fn buffered(
    target: &mut dyn Write,
    write: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, target);
    write(&mut out)?;
    out.flush()
}

/// Whether anyone still reads stdout.
#[derive(PartialEq)]
pub enum Pipe {
    Open,
    /// The reader has gone, as after `| head`. That is not an error.
    Closed,
}

pub fn print(write: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<Pipe, FileError> {
    match buffered(&mut io::stdout().lock(), write) {
        Ok(()) => Ok(Pipe::Open),
        Err(error) if platform::is_closed_pipe(&error) => Ok(Pipe::Closed),
        Err(error) => Err(FileError::io(FileOperation::Write, Path::new("to stdout"))(
            error,
        )),
    }
}

pub fn json_line(out: &mut Sink, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// Prints a warning or an error on stderr, with any hint on its own line.
pub fn warn(message: &str) {
    write_to_stderr(&format!("tickler: {}", with_hint_lines(message)));
}

/// Prints `error` on stderr, and names any argument by its flag.
pub fn report(error: &Error) {
    warn(&error.display_with(Field::flag));
}

pub fn write_to_stderr(lines: &str) {
    // If stderr fails, there is nowhere left to report that.
    let _ = io::stderr().write_all(format!("{lines}\n").as_bytes());
}
