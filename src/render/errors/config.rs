//! What is wrong with the config or with a condition, in words.

use super::system::{file_error, no_home_folder, short_program_error};
use crate::error::{ConditionError, ConfigError, ConfigPlace, ConfigProblem, Heading};
use crate::support::text::quote;

const TABLES: &str =
    "[channels.\"ntfy:phone\"], [conditions.NAME], [times], [delivery], [add], [agents] or [sync]";

/// Words a mistake, with the file, the line, the table and the key.
pub fn config_error(error: &ConfigError) -> String {
    if let ConfigProblem::File(cause) = &*error.problem {
        return file_error(cause);
    }
    let path = error.path.display();
    let problem = problem(&error.problem, error.place.as_deref());
    let Some(place) = &error.place else {
        return format!("{path}: {problem}");
    };
    let mut location = vec![format!("line {}", place.line)];
    location.extend(place.table.as_ref().map(heading));
    location.extend(place.key.as_ref().map(|key| format!("key {key}")));
    if let ConfigProblem::KeyOutsideTable(key) = &*error.problem {
        location.push(format!("key {}", quote(key)));
    }
    format!("{path}: {}: {problem}", location.join(", "))
}

fn heading(heading: &Heading) -> String {
    match heading {
        Heading::Top(name) => format!("[{name}]"),
        Heading::Channel(name) => format!("channel {}", quote(name)),
        Heading::Condition(name) => format!("condition {}", quote(name)),
    }
}

fn problem(problem: &ConfigProblem, place: Option<&ConfigPlace>) -> String {
    let expected = place.map_or("something else", expected_value);
    match problem {
        ConfigProblem::File(cause) => file_error(cause),
        ConfigProblem::NamedFileMissing => {
            "TICKLER_CONFIG names it, but there is no such file".into()
        }
        ConfigProblem::Syntax {
            message,
            looks_pasted: true,
        } => format!(
            "not valid TOML: {message}; it has a no-break space or curly quotes, so type it again"
        ),
        ConfigProblem::Syntax { message, .. } => format!("not valid TOML: {message}"),
        ConfigProblem::KeyOutsideTable(_) => {
            format!("every setting belongs under a heading: {TABLES}")
        }
        ConfigProblem::UnknownTable(name) => {
            format!("there is no table {}; use {TABLES}", quote(name))
        }
        ConfigProblem::UnknownKey { known } => {
            format!("there is no such key; use {}", known.join(", "))
        }
        ConfigProblem::InvalidValue => format!("it must be {expected}"),
        ConfigProblem::MissingKey => format!("it is missing; give {expected}"),
        ConfigProblem::UnknownChannelKind { kinds } => {
            format!("name it {}:NAME", kinds.join(":NAME or "))
        }
        ConfigProblem::ElsewhereNotAlone => {
            "it must be true, and alone in its table; to send from this machine, remove it".into()
        }
        ConfigProblem::SentElsewhere(channel) => {
            format!("{channel} has elsewhere = true, so another machine sends to it; test it there")
        }
        ConfigProblem::DefinedTwice => "it is defined twice".into(),
        ConfigProblem::SecretGivenTwice(key) => format!("give {key} or {key}_env, not both"),
        ConfigProblem::SecretVariableUnset { secret, variable } => format!(
            "the variable {variable} holds no {secret} here; set it, or put it in tokens.env \
             beside the config"
        ),
        ConfigProblem::UserWithoutPassword => {
            "give user together with password or password_env".into()
        }
        ConfigProblem::PlainHttp => "plain HTTP shows the password to the network; use https://, \
                                     or set insecure = true"
            .into(),
        ConfigProblem::NoSyncTable => {
            "it has no [sync] table; `tickler setup sync URL` writes one".into()
        }
        ConfigProblem::ChannelOnAnotherServer(name) => {
            format!("{name} is on another server; remove or rename its table first")
        }
    }
}

/// Describes the value that a key takes.
fn expected_value(place: &ConfigPlace) -> &'static str {
    match (place.key.as_deref().unwrap_or_default(), &place.table) {
        ("url", Some(Heading::Top(_))) => {
            "the list's address, with no password in it, such as \
             \"https://dav.example.org/me/tickler/\""
        }
        ("url" | "reply_url", _) => "a topic's address, such as \"https://ntfy.sh/my-topic\"",
        ("api_url", _) => "an address that starts with https:// or http://",
        ("argv", Some(Heading::Condition(_))) => {
            "a list of strings, with a fixed program first, such as [\"is-deployed\", \"{arg}\"]"
        }
        ("argv", _) => {
            "a list of strings, with a fixed program first, such as \
             [\"notify-send\", \"--\", \"{title}\"]"
        }
        ("token", _) => {
            "the token, in quotes and with no stray characters, or its variable in token_env"
        }
        ("token_env", _) => "the name of a variable; a token itself goes in token",
        ("user", _) => "a name in quotes",
        ("password", _) => "the password, in quotes",
        ("password_env", _) => "the name of a variable; a password itself goes in password",
        ("chat_id", _) => "a whole number, or \"@channelname\"",
        ("topic", _) => "a topic's number",
        ("allow", _) => "a list of user ids",
        ("priority", _) => "1 to 5",
        ("timeout", Some(Heading::Channel(name))) if name.starts_with("run:") => {
            "a duration of up to a day, such as \"30m\""
        }
        ("format", _) => "\"text\", \"claude\", \"codex\" or \"gemini\"",
        ("report", _) => "the name of a channel that is no run, such as \"ntfy:phone\"",
        ("path", _) => "a list of folders as in PATH, in quotes",
        ("retries", _) => "0 to 10",
        ("parallel", _) => "1 to 32",
        ("timeout", _) => "a duration of up to an hour, such as \"30s\"",
        ("every" | "escalate_after", _) => "a duration such as \"30s\" or \"2h\"",
        ("default" | "escalate", _) => "a push channel's name, such as \"ntfy:phone\"",
        ("notify", _) => "a channel's name, such as \"push\"",
        ("quiet", _) => "two different times of day, such as \"22:00-08:00\"",
        ("morning" | "afternoon" | "evening" | "night" | "end_of_day", _) => {
            "a time of day, such as \"07:30\""
        }
        ("language", _) => "one of \"en\", \"de\", \"es\", \"fr\", \"pt\", \"it\" and \"nl\"",
        (
            "ahead" | "allow_agents" | "auto" | "elsewhere" | "insecure" | "keep_schedules"
            | "replies" | "shared" | "wake",
            _,
        ) => "true or false",
        _ => "something else",
    }
}

/// Words why a condition cannot be set or tested.
pub fn condition_error(error: &ConditionError) -> String {
    match error {
        ConditionError::LooksLikeOption(argument) => format!(
            "{} could pass for an option; for a file, start it with ./",
            quote(argument)
        ),
        ConditionError::NoPath => "file needs a path, as in file:done.txt".into(),
        ConditionError::NoHomeFolder => no_home_folder(),
        ConditionError::NotAPullRequest(argument) => format!(
            "{} is no pull request; give its number or its URL, as in pr:12 or pr:OWNER/REPO#12",
            quote(argument)
        ),
        ConditionError::NotARun(argument) => format!(
            "{} is no run of GitHub Actions; give its number or its URL, as in ci:1234",
            quote(argument)
        ),
        ConditionError::Unknown {
            name,
            configured,
            config,
        } => {
            let known = [
                &["file", "pr", "ci", "done"].map(str::to_owned),
                &configured[..],
            ]
            .concat()
            .join(", ");
            format!(
                "{} is not a condition; use one of {known}, or give it an argv in {}",
                quote(name),
                config.display()
            )
        }
        ConditionError::Config(mistake) => config_error(mistake),
        ConditionError::RelativeProgram(program) => {
            format!("{program} is a relative path; give a program on PATH, or its full path")
        }
        ConditionError::FolderGone(folder) => format!("its folder, {}, is gone", folder.display()),
        ConditionError::File(cause) => cause.to_string(),
        ConditionError::Program(cause) => short_program_error(cause),
        ConditionError::UnknownState(output) => format!(
            "gh printed {}, which is no pull request's state, nor a run's",
            quote(output.trim())
        ),
    }
}
