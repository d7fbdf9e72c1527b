//! Finds a placeholder inside a script, where stored text would be run as code.

use std::path::Path;

use super::{ConfigError, ConfigErrorKind, Table};

const SHELLS: [&str; 11] = [
    "sh", "ash", "bash", "dash", "ksh", "mksh", "zsh", "fish", "csh", "tcsh", "su",
];

pub fn refuse_placeholders(
    argv: &[String],
    placeholders: &[&'static str],
    table: &Table,
) -> Result<(), ConfigError> {
    // A program such as `env` or `timeout` may stand before the shell.
    let mut scripts =
        (0..argv.len()).flat_map(|index| scripts_of(&argv[index], &argv[index + 1..]));
    match scripts.find_map(|script| placeholders.iter().find(|&&name| script.contains(name))) {
        Some(placeholder) => {
            Err(table.key_error("argv", ConfigErrorKind::PlaceholderInScript(placeholder)))
        }
        None => Ok(()),
    }
}

/// Returns those of `arguments` that `program` runs as code.
fn scripts_of<'a>(program: &str, arguments: &'a [String]) -> &'a [String] {
    let stem = Path::new(program)
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let after_option = |letters: &[char]| {
        let is_option = |word: &String| {
            word == "--eval"
                || word == "--command"
                || (word.starts_with('-') && !word.starts_with("--") && word.contains(letters))
        };
        let script = arguments
            .iter()
            .enumerate()
            .skip_while(|(_, word)| !is_option(word))
            .find(|(_, word)| !word.starts_with('-'));
        script.map_or(&[][..], |(index, _)| &arguments[index..=index])
    };
    match stem.trim_end_matches(|c: char| c.is_ascii_digit()) {
        name if SHELLS.contains(&name) || name == "python" => after_option(&['c']),
        "node" | "perl" | "ruby" | "osascript" => after_option(&['e', 'E']),
        "pwsh" | "powershell"
            if arguments
                .iter()
                .any(|word| word.eq_ignore_ascii_case("-file")) =>
        {
            &[]
        }
        // These join their arguments, and give them to a shell.
        "ssh" | "cmd" | "pwsh" | "powershell" => arguments,
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_placeholder_is_refused_in_a_script_and_not_beside_it() {
        for (argv, is_valid) in [
            (r#""sh", "-c", "echo {title}""#, false),
            (r#""env", "/bin/bash", "-lc", "echo '{body}'""#, false),
            (r#""python3.12", "-c", "print('{title}')""#, false),
            (r#""ssh", "host", "echo", "{title}""#, false),
            (r#""sh", "-c", "echo \"$1\"", "sh", "{title}""#, true),
            (r#""sh", "notify.sh", "{title}""#, true),
        ] {
            let config =
                crate::testing::config(&format!("[channels.\"command:c\"]\nargv = [{argv}]"));
            assert_eq!(
                config.channels.values().all(Result::is_ok),
                is_valid,
                "{argv}"
            );
        }
        let config =
            crate::testing::config("[conditions.c]\nargv = [\"sh\", \"-c\", \"test -e {arg}\"]");
        assert!(config.conditions["c"].is_err());
    }

    proptest! {
        #![proptest_config(seeded(200))]
        #[test]
        fn a_shell_has_one_script_at_most(arguments in prop::collection::vec("-c|--|.{0,4}", 0..5)) {
            prop_assert!(scripts_of("sh", &arguments).len() <= 1);
        }
    }
}
