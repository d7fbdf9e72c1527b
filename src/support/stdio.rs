//! Printing that cannot panic, whatever has become of the reader.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use crate::support::error::{Error, Result};
use crate::support::text::one_line;

#[derive(PartialEq)]
pub enum Reader {
    Present,
    /// As after `| head`. That is no error.
    Gone,
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Reader> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(Reader::Present),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Reader::Gone),
        Err(error) => Err(Error::io("write to", Path::new("stdout"))(error)),
    }
}

pub fn json_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

pub fn warn(message: &str) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("tickler: {}\n", one_line(message)).as_bytes());
}
