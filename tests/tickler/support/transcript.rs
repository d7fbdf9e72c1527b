//! Commands and all that they print, in a form that is the same on every run.

use super::{Home, Output};

impl Home {
    /// Runs each of `lines`, and returns the commands with their output and exit codes.
    pub fn transcript(&self, lines: &[&str]) -> String {
        let entry = |line: &&str| {
            let Output { code, out, err } = self.run(line);
            let err: String = err
                .lines()
                .map(|line| format!("[stderr] {line}\n"))
                .collect();
            format!("$ tickler {line}\n{out}{err}[exit {code}]\n\n")
        };
        let text: String = lines.iter().map(entry).collect();
        without_ids(&text.replace(self.dir.path().to_str().unwrap(), "~"))
    }
}

/// Numbers the random ids, and their short forms, in the order of their appearance.
fn without_ids(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_hexdigit() && c != '-');
    let mut ids: Vec<&str> = Vec::new();
    for word in words.filter(|word| word.len() == 36) {
        if !ids.contains(&word) {
            ids.push(word);
        }
    }
    ids.iter()
        .enumerate()
        .fold(text.to_owned(), |text, (n, id)| {
            text.replace(id, &format!("<id {}>", n + 1))
                .replace(&id[..8], &format!("<id {}>  ", n + 1))
        })
}
