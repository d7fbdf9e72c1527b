//! Finding the shared list, and writing `[sync]`.

use super::Say;
use super::phone::{ask, ask_secret};
use super::toml_settings::{edit_config, set, table};
use crate::caldav::{Account, USUAL_TIMEOUT, find_list};
use crate::settings::{Secret, Settings, environment};
use crate::support::error::{Error, Result};

const PASSWORD: &str = "TICKLER_SYNC_PASSWORD";

pub fn set_up(
    url: &str,
    user: Option<String>,
    is_insecure: bool,
    settings: &Settings,
    say: Say,
) -> Result<()> {
    let refuse = |problem: &str| Error::Refused(problem.to_owned());
    let url = Account::address(url)
        .ok_or_else(|| refuse("give the server's address, from https:// on, with no password in it"))?;
    if Account::is_exposed(&url) && !is_insecure {
        return Err(refuse("plain HTTP shows the password to the network; use https://, or add --insecure"));
    }
    edit_config(&settings.config, say, |_| Ok(()))?;
    let user = Some(user.unwrap_or_else(|| ask("User name:", say))).filter(|user| !user.is_empty());
    let password =
        || environment::text_in(PASSWORD).unwrap_or_else(|| ask_secret("Password, or an app password:", say));
    let login = user.map(|user| (user, password()));
    if login.as_ref().is_some_and(|(_, password)| password.is_empty()) {
        return Err(refuse(&format!("no password came; give it on stdin, or in {PASSWORD}")));
    }
    let secret = login.as_ref().map(|(user, password)| (user.clone(), Secret::known(password)));
    let account = Account { url, login: secret, is_automatic: true, timeout: USUAL_TIMEOUT };
    let list =
        find_list(&account).map_err(|problem| Error::Stopped(format!("{problem}. Nothing was changed")))?;
    edit_config(&settings.config, say, |document| {
        let sync = table(document, &["sync"])?;
        set(sync, "url", &list);
        if let Some((user, password)) = &login {
            sync.remove("password_env");
            set(sync, "user", user);
            set(sync, "password", password);
        }
        if is_insecure {
            set(sync, "insecure", true);
        }
        Ok(())
    })?;
    say(&format!("The list is {list}. Run `tickler sync` now; after that it syncs by itself."));
    Ok(())
}
