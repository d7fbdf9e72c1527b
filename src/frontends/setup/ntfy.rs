//! `setup ntfy`: makes two topics that nobody can guess.

use std::io;
use std::io::IsTerminal;

use toml_edit::DocumentMut;

use super::Reporter;
use super::phone::{parse_address, show_link, write_channel};
use super::prompt::ask;
use super::toml_settings::{read_config, set};
use crate::config::{Config, ConfigErrorKind, WebAddress};
use crate::model::Channel;
use crate::util::digest::random_hex;
use crate::util::error::{Field, Result};

const CHANNEL: &str = "ntfy:phone";
const PUBLIC_SERVER: &str = "https://ntfy.sh";

/// Writes the channel's table. Topics that it has already are kept, since a phone is subscribed to
/// them.
pub fn set_up(
    server: Option<&str>,
    is_ios: bool,
    config: &Config,
    report: Reporter,
) -> Result<Channel> {
    let asked = parse_address(server, Field::Server)?;
    let document = read_config(config)?;
    let url = configured(&document, "url");
    let current = url
        .as_deref()
        .and_then(|url| url.rsplit_once('/'))
        .map(|(server, _)| server);
    let server = asked
        .as_deref()
        .or(current)
        .unwrap_or(PUBLIC_SERVER)
        .to_owned();
    if current.is_some_and(|current| current != server) {
        return Err(config
            .error(ConfigErrorKind::ChannelOnAnotherServer(CHANNEL.to_owned()))
            .into());
    }

    let asks = url.is_none() && io::stdin().is_terminal();
    let is_ios = is_ios
        || (asks
            && ask("Is the phone an iPhone? [y/N]", report)
                .trim_start()
                .starts_with(['y', 'Y']));
    let new_topic = || format!("{server}/tickler-{}", random_hex());
    let url = url.unwrap_or_else(new_topic);
    let reply_url = configured(&document, "reply_url").unwrap_or_else(new_topic);
    let channel = write_channel(config, CHANNEL, report, |table| {
        set(table, "url", &url);
        set(table, "reply_url", &reply_url);
        if is_ios {
            set(table, "ios", true);
        }
    })?;
    report(
        "In the ntfy app, subscribe to this topic. Whoever knows it can read your reminders and \
         answer them.",
    );
    report(&format!("  {url}"));
    report("On Android, this link and its code open the app:");
    show_link(&app_link(&url), report);
    if server != PUBLIC_SERVER {
        report(&format!(
            "For an iPhone, set upstream-base-url: \"{PUBLIC_SERVER}\" in the server's server.yml. \
             Without it, messages arrive hours late."
        ));
    }
    Ok(channel)
}

/// Returns the link that opens a topic in the Android app. That app opens no `https://` link.
fn app_link(url: &str) -> String {
    match url.split_once("://") {
        Some(("http", rest)) => format!("ntfy://{rest}?secure=false"),
        Some((_, rest)) => format!("ntfy://{rest}"),
        None => url.to_owned(),
    }
}

/// Reads an address from the document itself, so that it is found even if the rest of its table has
/// a mistake.
fn configured(document: &DocumentMut, key: &str) -> Option<String> {
    let value = document.get("channels")?.get(CHANNEL)?.get(key)?;
    Some(WebAddress::parse(value.as_str()?)?.0)
}
