//! Which programs a line of shell calls, also through wrappers such as `sudo`, `sh -c` or `tickler after`.

use std::path::PathBuf;

use super::shell::commands_in;

/// The programs that run the command which follows their options.
const WRAPPERS: [&str; 11] = [
    "bunx", "command", "env", "exec", "nice", "nohup", "npx", "sudo", "time", "timeout", "uvx",
];
/// The programs that do so after one of the `RUNNER_VERBS`.
const RUNNERS: [&str; 8] = [
    "bundle", "npm", "pdm", "pipenv", "pnpm", "poetry", "uv", "yarn",
];
const RUNNER_VERBS: [&str; 2] = ["run", "exec"];
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];

/// One call of a program.
#[derive(Clone, Default)]
pub struct Call {
    pub words: Vec<String>,
    /// Where the line has gone with `cd`, from where it started.
    pub dir: PathBuf,
    /// Whether `tickler after` starts it.
    pub is_job: bool,
}

impl Call {
    /// Whether the call starts with the words of `cue`. Options may stand between them, and the cue's
    /// own options anywhere. A dry run counts only if the cue asks for one.
    pub fn runs(&self, cue: &str) -> bool {
        let wanted = commands_in(cue).concat();
        let is_dry = |words: &[String]| words.iter().any(|word| word == "--dry-run");
        starts_with(&self.words, &wanted) && (!is_dry(&self.words) || is_dry(&wanted))
    }
}

/// Returns each call in `line`. A wrapper and what it wraps are two calls.
pub fn calls_in(line: &str) -> Vec<Call> {
    let mut calls = Vec::new();
    add_line(line, Call::default(), &mut calls);
    calls
}

fn add_line(line: &str, mut outer: Call, calls: &mut Vec<Call>) {
    for words in commands_in(line) {
        match &words[..] {
            [cd, dir] if cd == "cd" => outer.dir.push(dir),
            _ => add_call(&words, &outer, calls),
        }
    }
}

fn add_call(words: &[String], outer: &Call, calls: &mut Vec<Call>) {
    let Some((program, arguments)) = words.split_first() else {
        return;
    };
    calls.push(Call {
        words: words.to_vec(),
        ..outer.clone()
    });
    let (program, first) = (
        file_name(program),
        arguments.first().map_or("", String::as_str),
    );
    if SHELLS.contains(&program) {
        arguments
            .iter()
            .for_each(|script| add_line(script, outer.clone(), calls));
    } else if program.trim_end_matches(".exe") == "tickler" && first == "after" {
        let inner = arguments
            .splitn(2, |word| word == "--")
            .nth(1)
            .unwrap_or_default();
        add_call(
            inner,
            &Call {
                is_job: true,
                ..outer.clone()
            },
            calls,
        );
    } else if WRAPPERS.contains(&program) || (program.starts_with("python") && first == "-m") {
        add_wrapped(arguments, outer, calls);
    } else if RUNNERS.contains(&program) && RUNNER_VERBS.contains(&first) {
        add_wrapped(&arguments[1..], outer, calls);
    }
}

/// Adds the command that follows a wrapper's options. A word after an option may be that option's
/// value or the program, so both readings count.
fn add_wrapped(arguments: &[String], outer: &Call, calls: &mut Vec<Call>) {
    let mut may_be_value = false;
    for (index, word) in arguments.iter().enumerate() {
        let is_setting =
            word.contains('=') || word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if !is_setting {
            let known = calls.len();
            add_call(&arguments[index..], outer, calls);
            // A program that wraps another has accounted for the rest.
            if !may_be_value || calls.len() > known + 1 {
                return;
            }
        }
        may_be_value = word.starts_with('-');
    }
}

fn starts_with(words: &[String], wanted: &[String]) -> bool {
    let (Some((program, arguments)), Some((wanted_program, wanted))) =
        (words.split_first(), wanted.split_first())
    else {
        return false;
    };
    let (options, names): (Vec<&String>, Vec<&String>) =
        wanted.iter().partition(|word| word.starts_with('-'));
    let mut names = names.into_iter().peekable();
    let mut may_be_value = false;
    for word in arguments {
        if names.next_if_eq(&word).is_none() && !word.starts_with('-') && !may_be_value {
            break;
        }
        may_be_value = word.starts_with('-');
    }
    file_name(program) == file_name(wanted_program)
        && names.peek().is_none()
        && options.iter().all(|option| arguments.contains(option))
}

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Call, calls_in};
    use crate::testing::seeded;

    fn runs(line: &str, cue: &str) -> bool {
        calls_in(line).iter().any(|call: &Call| call.runs(cue))
    }

    #[test]
    fn a_command_is_found_wherever_it_is_run_and_nowhere_else() {
        for line in [
            "git push",
            "make&&git  push -f",
            "A=1 sudo /usr/bin/git -C api push",
            "(cd a; git push)",
            "out=\"$(git push 2>&1)\"",
            "# let's push\ngit push",
            "cat <<EOF\nDon't\nEOF\ngit push",
            "if true; then uv run git push; fi",
            "tickler after --title x -- git push",
            "bash -lc 'git push'",
            "sudo -u deploy env -C api git push",
            "git push\nfi ((",
        ] {
            assert!(runs(line, "git push"), "{line}");
        }
        for line in [
            "git stash push",
            "git commit -m 'a; git push'",
            "echo git push",
            "git pushed",
            "git push --dry-run",
            "cat <<EOF\ngit push\nEOF",
            "git",
        ] {
            assert!(!runs(line, "git push"), "{line}");
        }
        assert!(
            runs("git push origin --force", "git push --force")
                && !runs("git push", "git push --force")
        );
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_command_is_found_before_any_junk_and_never_in_quotes(junk in r#"(sh |'|"|\\|;| |.){0,30}"#) {
            let (before, quoted) = (format!("git push\n{junk}"), junk.replace('\'', ""));
            prop_assert!(runs(&before, "git push"));
            let line = format!("echo 'git push; {quoted}'");
            prop_assert!(!runs(&line, "git push"));
        }
    }
}
