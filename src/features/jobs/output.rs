//! Keeps a job's output: its start in a file, and its end in memory until that can be added.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;

use crate::util::text::{one_line, shorten_chars};

/// How much of the start of the output goes to the file.
const MAX_START_BYTES: usize = 16 << 20;

/// How much of the end of longer output follows it.
const MAX_END_BYTES: usize = 1 << 20;
const LINES_SHOWN: usize = 20;
const MAX_LINE_CHARS: usize = 200;

/// The output of one job. A full disk costs the file, and not the job or its last lines.
pub struct JobOutput {
    file: File,
    length: usize,
    end: VecDeque<u8>,
}

impl JobOutput {
    pub fn new(file: File) -> Self {
        Self {
            file,
            length: 0,
            end: VecDeque::new(),
        }
    }

    /// Takes the next bytes.
    pub fn add(&mut self, bytes: &[u8]) {
        let room = MAX_START_BYTES.saturating_sub(self.length);
        let _ = self.file.write_all(&bytes[..bytes.len().min(room)]);
        self.length = self.length.saturating_add(bytes.len());
        self.end.extend(bytes);
        self.end
            .drain(..self.end.len().saturating_sub(MAX_END_BYTES));
    }

    /// Completes the file, and returns the last lines as a terminal would have left them.
    pub fn finish(&mut self) -> Vec<String> {
        let end = &*self.end.make_contiguous();
        let unwritten = self.length.saturating_sub(MAX_START_BYTES);
        if unwritten > end.len() {
            let _ = writeln!(
                self.file,
                "\n[{} bytes are left out here]",
                unwritten - end.len()
            );
        }
        let _ = self
            .file
            .write_all(&end[end.len().saturating_sub(unwritten)..]);
        let text = String::from_utf8_lossy(end);
        let shown = |line: &str| {
            let line = anstream::adapter::strip_str(line.rsplit('\r').next().unwrap_or_default())
                .to_string();
            one_line(&shorten_chars(&line, MAX_LINE_CHARS)).into_owned()
        };
        let mut lines: Vec<String> = text
            .trim_end()
            .lines()
            .rev()
            .take(LINES_SHOWN)
            .map(shown)
            .collect();
        lines.reverse();
        lines
    }
}
