//! `setup sync`: finds the shared list, and writes the `[sync]` table.

use super::Reporter;
use super::error::SetupError;
use super::prompt::{ask, ask_secret};
use super::toml_settings::{edit_config, read_config, set, table};
use crate::config::{Config, Secret, WebAddress};
use crate::features::sync::caldav::find_list;
use crate::features::sync::{Login, SyncConfig};
use crate::util::env::text_variable;
use crate::util::error::Result;

const PASSWORD_VARIABLE: &str = "TICKLER_SYNC_PASSWORD";

/// Finds or makes the list on the server at `url`, and writes it to the config.
pub fn set_up(
    url: &str,
    user: Option<String>,
    allows_plain_http: bool,
    config: &Config,
    report: Reporter,
) -> Result<()> {
    let mut server = WebAddress::parse(url)
        .and_then(SyncConfig::at)
        .ok_or(SetupError::NotAServerAddress)?;
    if server.is_unencrypted() && !allows_plain_http {
        return Err(SetupError::PlainHttp.into());
    }
    read_config(config)?;
    let login = ask_for_login(user, report)?;
    server.login = login.as_ref().map(|(user, password)| Login {
        user: user.clone(),
        password: Secret::new(password),
    });
    let list = find_list(&server).map_err(SetupError::Discovery)?;

    edit_config(config, report, |document| {
        let sync = table(document, &["sync"])?;
        set(sync, "url", &list);
        if let Some((user, password)) = &login {
            sync.remove("password_env");
            set(sync, "user", user);
            set(sync, "password", password);
        }
        if allows_plain_http {
            set(sync, "insecure", true);
        }
        Ok(())
    })?;
    report(&format!(
        "The list is {list}. Run `tickler sync` now; after that it syncs by itself."
    ));
    Ok(())
}

/// Returns the user and the password. An empty user means that the server needs no login.
fn ask_for_login(
    user: Option<String>,
    report: Reporter,
) -> Result<Option<(String, String)>, SetupError> {
    let user = user.unwrap_or_else(|| ask("User name:", report));
    if user.is_empty() {
        return Ok(None);
    }
    let password = text_variable(PASSWORD_VARIABLE)
        .unwrap_or_else(|| ask_secret("Password, or an app password:", report));
    if password.is_empty() {
        return Err(SetupError::NoPassword {
            variable: PASSWORD_VARIABLE,
        });
    }
    Ok(Some((user, password)))
}
