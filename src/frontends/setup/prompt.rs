//! Reading one line from a person or a pipe.

use std::io::{self, BufRead, IsTerminal, Read};

use super::Reporter;
use crate::util::platform;

const MAX_LINE_BYTES: u64 = 4096;

/// Asks `question` if stdin is a terminal, and reads the answer. If nothing can be read, the answer
/// is empty.
pub fn ask(question: &str, report: Reporter) -> String {
    if io::stdin().is_terminal() {
        report(question);
    }
    let mut line = String::new();
    let _ = io::stdin().lock().take(MAX_LINE_BYTES).read_line(&mut line);
    line.trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n'])
        .to_owned()
}

/// Asks a question whose answer is yes unless another is given. The end of the input is no answer.
pub fn agrees(question: &str, report: Reporter) -> bool {
    report(question);
    let mut line = String::new();
    let is_answered = io::stdin()
        .lock()
        .take(MAX_LINE_BYTES)
        .read_line(&mut line)
        .is_ok_and(|length| length > 0);
    is_answered && ["", "y", "yes"].contains(&line.trim().to_lowercase().as_str())
}

/// Like [`ask`], with nothing shown of what is typed.
pub fn ask_secret(question: &str, report: Reporter) -> String {
    platform::set_echo(false);
    let secret = ask(question, report);
    platform::set_echo(true);
    secret
}
