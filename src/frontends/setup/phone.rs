//! What setting up ntfy and setting up Telegram share.

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use toml_edit::TableLike;

use super::error::SetupError;
use super::toml_settings::{edit_config, set, table};
use super::{Reporter, service};
use crate::config::{Config, WebAddress};
use crate::features::runs::RunChannels;
use crate::model::Channel;
use crate::util::error::{Error, Field, Result};

const DIGEST_TIME: &str = "07:30";

/// Reads the address of a server, if one was given.
pub fn parse_address(given: Option<&str>, field: Field) -> Result<Option<String>> {
    let Some(given) = given else { return Ok(None) };
    match WebAddress::parse(given) {
        Some(WebAddress(url)) => Ok(Some(url)),
        None => Err(Error::input(
            field,
            SetupError::NotAnAddress(given.to_owned()),
        )),
    }
}

/// Lets `fill` write the table of the channel `name`, and saves the config.
pub fn write_channel(
    config: &Config,
    name: &str,
    report: Reporter,
    fill: impl FnOnce(&mut dyn TableLike),
) -> Result<Channel> {
    let channel = Channel::named(name);
    edit_config(config, report, |document| {
        fill(table(document, &["channels", name])?);
        // `--notify push` has meant the only channel, and must go on meaning it.
        if let [only] = &config.push_candidates()[..]
            && *only != channel
            && !only.runs_program()
            && config.delivery.default.is_none()
        {
            set(table(document, &["delivery"])?, "default", only.name());
        }
        // After setting up a phone, users expect `tickler add` to reach it.
        if config.add.notify.is_none() {
            set(table(document, &["add"])?, "notify", Channel::DEFAULT_ALIAS);
        }
        // A digest that was taken out since an earlier setup stays out.
        if config.delivery.digest.is_none() && config.push_candidates().is_empty() {
            set(table(document, &["delivery"])?, "digest", DIGEST_TIME);
        }
        // The runs that have had nowhere to report to now have a phone.
        for (run, _) in config
            .run_channels()
            .filter(|(_, run)| run.report.is_none() && config.delivery.default.is_none())
        {
            set(table(document, &["channels", run.name()])?, "report", name);
        }
        Ok(())
    })?;
    let is_first = config.add.notify.is_none() && config.push_candidates().is_empty();
    let others = if is_first {
        ", and so will all that you `add`"
    } else {
        ""
    };
    report(&format!(
        "Reminders made with --notify {name} will go there{others}."
    ));
    service::suggest(report);
    Ok(channel)
}

/// Shows a link and its QR code.
pub fn show_link(link: &str, report: Reporter) {
    report(&format!("  {link}"));
    if let Ok(code) = QrCode::new(link) {
        // The colours are swapped because most terminals are dark. Scanners read either way.
        let image = code
            .render()
            .dark_color(Dense1x2::Light)
            .light_color(Dense1x2::Dark)
            .build();
        image.lines().for_each(report);
    }
}
