//! Printing that cannot panic, whatever has become of the reader.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use crate::support::error::{Error, Result};
use crate::support::text::one_line;

/// JSON is written a few bytes at a time, so only a full buffer may cost a call through the `dyn`.
pub type Sink<'a> = BufWriter<&'a mut dyn Write>;

/// Lets `write` write to `target`, and flushes.
pub fn buffered(target: &mut dyn Write, write: impl FnOnce(&mut Sink) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, target);
    write(&mut out).and_then(|()| out.flush())
}

#[derive(PartialEq)]
pub enum Reader {
    Present,
    /// As after `| head`. That is no error.
    Gone,
}

pub fn print(write: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<Reader> {
    match buffered(&mut io::stdout().lock(), write) {
        Ok(()) => Ok(Reader::Present),
        Err(error) if crate::platform::is_closed_pipe(&error) => Ok(Reader::Gone),
        Err(error) => Err(Error::io("write to", Path::new("stdout"))(error)),
    }
}

pub fn json_line(out: &mut Sink, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

pub fn warn(message: &str) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("tickler: {}\n", one_line(message)).as_bytes());
}
