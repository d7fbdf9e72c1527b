//! A channel that records what it is sent.

use std::fs;

use super::*;

/// Returns a home whose `command:c` channel writes each title to a file.
pub fn with_recorder(more: &str) -> Home {
    let home = Home::new();
    home.configure(&format!(
        "[channels.\"command:c\"]\nargv = [\"sh\", \"-c\", 'echo \"$0\" >> ~/sent', \
         \"{{title}}\"]\n{more}"
    ));
    home
}

pub fn sent_by(home: &Home, now: &str) -> Vec<String> {
    home.at(now).ok("deliver");
    fs::read_to_string(home.path("sent"))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}
