//! What stopped `tickler setup`, in words.

use super::config::config_error;
use super::network::caldav_error;
use crate::error::{SettingsProblem, SetupError};
use crate::support::text::one_line;

/// Words the error.
pub fn setup_error(error: &SetupError) -> String {
    let unchanged = |cause: &str| format!("{cause}. Nothing was changed");
    match error {
        SetupError::Settings(path, problem) => {
            let problem = match problem {
                SettingsProblem::InvalidToml(mistake) => return unchanged(&config_error(mistake)),
                SettingsProblem::ChangedMeanwhile => {
                    "another program changed it just now; try again".into()
                }
                SettingsProblem::NotUtf8 => unchanged("it is not UTF-8 text; save it as that"),
                SettingsProblem::InvalidJson(message) => {
                    unchanged(&format!("it is not valid JSON: {message}"))
                }
                SettingsProblem::TopIsNotAnObject => unchanged("it is not a JSON object"),
                SettingsProblem::NotAnObject(name) => {
                    unchanged(&format!("its \"{name}\" is not an object"))
                }
                SettingsProblem::NotAList(name) => {
                    unchanged(&format!("its \"{name}\" is not a list"))
                }
                SettingsProblem::NotATable(name) => {
                    unchanged(&format!("its {name} is not a table"))
                }
                SettingsProblem::KeysWouldMove => {
                    unchanged("its dotted keys would be reordered; put those of one table together")
                }
            };
            format!("{}: {problem}", path.display())
        }
        SetupError::OddPath(path) => format!(
            "{}: a settings file cannot hold this path; use a plainer one",
            path.display()
        ),
        SetupError::NoSuchProgram(name) => {
            format!("there is no {name} on PATH; install it, log in, and run this again")
        }
        SetupError::NoToken => "stdin held no token; @BotFather in Telegram gives one".into(),
        SetupError::TokenRefused(cause) | SetupError::TelegramFailed(cause) => unchanged(cause),
        SetupError::StartCodeTimedOut => {
            "the code did not arrive within ten minutes; run this again".into()
        }
        SetupError::NotAServerAddress => {
            "give the server's address, from https:// on, with no password in it".into()
        }
        SetupError::PlainHttp => {
            "plain HTTP shows the password to the network; use https://, or add --insecure".into()
        }
        SetupError::NoPassword { variable } => {
            format!("no password came; give it on stdin, or in {variable}")
        }
        SetupError::Discovery(cause) => unchanged(&caldav_error(cause)),
        SetupError::NoUserServices => "Windows has no user services; have Task Scheduler run \
                                       `tickler deliver --watch` at log-on, and allow it to run \
                                       on battery and for longer than 72 hours"
            .into(),
        SetupError::ServiceManager { command, output } => format!(
            "the service is not running: `{command}` failed: {}. Mend that and run this again, or \
             have cron run `tickler deliver` each minute",
            one_line(output.trim())
        ),
    }
}
