//! Changes to TOML, which keep its comments and its layout.

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::Reporter;
use super::error::{SettingsError, SetupError};
use super::rewrite::Rewrite;
use crate::config::{Config, parse_toml};
use crate::util::error::Result;

pub fn parse(file: &Rewrite) -> Result<DocumentMut> {
    match parse_toml(file.path(), &file.text) {
        Ok(document) => Ok(document.into_mut()),
        Err(mistake) => Err(SetupError::InvalidToml(mistake).into()),
    }
}

/// Lets `change` alter the document that `file` holds.
pub fn edit(
    file: &mut Rewrite,
    change: impl FnOnce(&mut DocumentMut) -> Result<(), SettingsError>,
) -> Result<()> {
    let mut document = parse(file)?;
    let before = document.to_string();
    change(&mut document).map_err(|error| file.error(error))?;
    let after = document.to_string();
    if after == before {
        return Ok(());
    }
    if before.trim_end() != file.text.replace("\r\n", "\n").trim_end() {
        return Err(file.error(SettingsError::KeysWouldMove));
    }
    file.text = after;
    Ok(())
}

/// Reads tickler's config as it stands. Calling this first shows a broken file before the person is
/// put to any trouble.
pub fn read_config(config: &Config) -> Result<DocumentMut> {
    parse(&Rewrite::open(&config.path)?)
}

/// Lets `change` alter tickler's config, and saves it.
pub fn edit_config(
    config: &Config,
    report: Reporter,
    change: impl FnOnce(&mut DocumentMut) -> Result<(), SettingsError>,
) -> Result<()> {
    let mut file = Rewrite::open(&config.path)?;
    file.is_private = true;
    edit(&mut file, change)?;
    if file.changes_anything() {
        file.apply(report)?;
    }
    Ok(())
}

/// Returns the table at `path`, which is made if need be.
pub fn table<'a>(
    document: &'a mut DocumentMut,
    path: &[&str],
) -> Result<&'a mut dyn TableLike, SettingsError> {
    // The comments at the end of the file stay above a table that is added there.
    let trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    let is_new = path
        .iter()
        .try_fold(document.as_item(), |item, name| item.get(name))
        .is_none();
    let is_inline = path.len() > 1 && document.get(path[0]).is_some_and(Item::is_value);
    if is_new && !is_inline {
        document.set_trailing("");
    }

    let mut parent: &mut dyn TableLike = document.as_table_mut();
    for (depth, &name) in path.iter().enumerate() {
        if !parent.contains_key(name) {
            let is_last = depth + 1 == path.len();
            let mut new = Table::new();
            new.set_implicit(!is_last);
            if is_last && !trailing.is_empty() {
                new.decor_mut().set_prefix(format!("{trailing}\n"));
            }
            parent.insert(name, Item::Table(new));
        }
        let child = parent.get_mut(name).and_then(Item::as_table_like_mut);
        parent = child.ok_or_else(|| SettingsError::NotATable(name.to_owned()))?;
    }
    Ok(parent)
}

/// Removes the table `name` under `parent`. The comments above it stay in the file.
pub fn remove_table(document: &mut DocumentMut, parent: &str, name: &str) {
    let Some(parent) = document.get_mut(parent).and_then(Item::as_table_like_mut) else {
        return;
    };
    let Some(Item::Table(removed)) = parent.remove(name) else {
        return;
    };
    let above = removed
        .decor()
        .prefix()
        .and_then(|prefix| prefix.as_str())
        .unwrap_or_default();
    if above.contains('#') {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{}\n{trailing}", above.trim_end()));
    }
}

/// Gives `key` a value, and keeps the comment beside it.
pub fn set(table: &mut dyn TableLike, key: &str, wanted: impl Into<Value>) {
    let mut wanted: Value = wanted.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(value) if value.is_str() && value.as_str() == wanted.as_str() => {}
        Some(value) => {
            *wanted.decor_mut() = value.decor().clone();
            *value = wanted;
        }
        None => {
            table.insert(key, Item::Value(wanted));
        }
    }
}
