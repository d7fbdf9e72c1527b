//! Adding to and taking from TOML, with its comments and its layout kept.

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::Say;
use super::rewrite::Rewrite;
use crate::settings::Config;
use crate::settings::config::parse_toml;
use crate::support::error::{Parsed, Result};

pub fn edit(text: &str, change: impl FnOnce(&mut DocumentMut) -> Parsed<()>) -> Parsed<String> {
    let mut document = parse_toml(text)?.into_mut();
    let before = document.to_string();
    change(&mut document)?;
    let after = document.to_string();
    if after == before {
        return Ok(text.to_owned());
    }
    if before.trim_end() != text.replace("\r\n", "\n").trim_end() {
        return Err("its dotted keys would be reordered; put those of one table together".to_owned());
    }
    Ok(after)
}

/// The table at `path`, which is made if need be.
pub fn table<'a>(document: &'a mut DocumentMut, path: &[&str]) -> Parsed<&'a mut dyn TableLike> {
    // Comments at the end of the file stay above what is added there.
    let mut trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    let is_new = path.iter().try_fold(document.as_item(), |item, name| item.get(name)).is_none();
    let is_inline = path.len() > 1 && document.get(path[0]).is_some_and(Item::is_value);
    if is_new && !is_inline {
        document.set_trailing("");
    }
    let mut parent: &mut dyn TableLike = document.as_table_mut();
    for (depth, name) in path.iter().enumerate() {
        if !parent.contains_key(name) {
            let mut new = Table::new();
            new.set_implicit(depth + 1 < path.len());
            if !new.is_implicit() && !trailing.is_empty() {
                new.decor_mut().set_prefix(std::mem::take(&mut trailing) + "\n");
            }
            parent.insert(name, Item::Table(new));
        }
        let child = parent.get_mut(name).and_then(Item::as_table_like_mut);
        parent = child.ok_or_else(|| format!("its {name} is not a table"))?;
    }
    Ok(parent)
}

/// Removes the table `name` under `parent`. The comments above it stay.
pub fn remove(document: &mut DocumentMut, parent: &str, name: &str) {
    let removed = document.get_mut(parent).and_then(Item::as_table_like_mut).and_then(|it| it.remove(name));
    let above = removed.as_ref().and_then(Item::as_table).and_then(|table| table.decor().prefix()?.as_str());
    if let Some(comments) = above.filter(|above| above.contains('#')) {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{}\n{trailing}", comments.trim_end()));
    }
}

pub fn set(table: &mut dyn TableLike, key: &str, wanted: impl Into<Value>) {
    let mut wanted: Value = wanted.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(value) if value.is_str() && value.as_str() == wanted.as_str() => {}
        Some(value) => {
            *wanted.decor_mut() = value.decor().clone();
            *value = wanted;
        }
        None => _ = table.insert(key, Item::Value(wanted)),
    }
}

pub fn edit_config(
    config: &Config,
    say: Say,
    change: impl FnOnce(&mut DocumentMut) -> Parsed<()>,
) -> Result<()> {
    let rewrite = Rewrite::plan(&config.path, |text| edit(text, change))?.private();
    if rewrite.changes_anything() { rewrite.apply(say) } else { Ok(()) }
}
