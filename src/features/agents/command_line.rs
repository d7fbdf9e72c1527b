//! Whether a line of shell runs a command with given words. A mistake here holds back one call, or
//! none, so the line is only split and never evaluated.

/// The words that may stand before a command's program.
const WRAPPERS: [&str; 15] = [
    "!", "command", "do", "elif", "else", "env", "exec", "if", "nice", "nohup", "sudo", "then",
    "time", "timeout", "while",
];
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];

/// Whether one of the commands in `line` starts with the words of `cue`. Options may stand between
/// them, and the cue's own options anywhere.
pub fn runs(line: &str, cue: &str) -> bool {
    let wanted = commands_in(cue).concat();
    !wanted.is_empty()
        && commands_in(line).iter().any(|words| {
            let is_before_program = |word: &&String| {
                WRAPPERS.contains(&word.as_str())
                    || word.contains('=')
                    || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            };
            let program = words.iter().take_while(is_before_program).count();
            let is_shell = words
                .get(program)
                .is_some_and(|name| SHELLS.contains(&file_name(name)));
            (0..=program).any(|start| starts_with(&words[start..], &wanted))
                || (is_shell && words[program + 1..].iter().any(|script| runs(script, cue)))
        })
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

/// Splits a line into its commands, and each into its message.
fn commands_in(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    let mut characters = line.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        let ends_command = ";&|(){}`\n".contains(character);
        match (character, quote) {
            ('\\', None | Some('"')) => word.extend(characters.next().filter(|&next| next != '\n')),
            ('\'' | '"', None) => quote = Some(character),
            (_, Some(mark)) if character == mark => quote = None,
            (_, None) if ends_command || character.is_whitespace() => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                commands.extend(ends_command.then(|| std::mem::take(&mut words)));
            }
            _ => word.push(character),
        }
    }
    commands
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::runs;
    use crate::testing::seeded;

    #[test]
    fn a_command_is_found_wherever_it_is_run_and_nowhere_else() {
        for line in [
            "git push",
            "make&&git  push -f",
            "A=1 sudo /usr/bin/git -C api push",
            "(cd a; git push)",
            "bash -lc 'git push'",
        ] {
            assert!(runs(line, "git push"), "{line}");
        }
        for line in [
            "git stash push",
            "git commit -m 'a; git push'",
            "echo git push",
            "git pushed",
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
        fn a_command_before_anything_is_found(rest in r#"(sh |'|"|\\|;| |.){0,30}"#) {
            let line = format!("git push; {rest}");
            prop_assert!(runs(&line, "git push"));
        }
    }
}
