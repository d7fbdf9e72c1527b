//! Changes to a client's JSON, which keep its comments and its layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::error::SettingsError;
use super::rewrite::Rewrite;
use crate::util::error::Result;

/// Lets `change` alter the object that `file` holds. If nothing changes in meaning, nothing changes
/// in the text.
pub fn edit(
    file: &mut Rewrite,
    change: impl FnOnce(&CstObject) -> Result<(), SettingsError>,
) -> Result<()> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(&file.text, &options)
        .map_err(|error| file.error(SettingsError::InvalidJson(error.to_string())))?;
    let top = root
        .object_value_or_create()
        .ok_or_else(|| file.error(SettingsError::TopIsNotAnObject))?;
    let before = top.to_serde_value();
    change(&top).map_err(|error| file.error(error))?;
    if top.to_serde_value() != before {
        file.text = root.to_string();
    }
    Ok(())
}

/// Returns the object `name` in `parent`, which is made if need be.
pub fn object(parent: &CstObject, name: &str) -> Result<CstObject, SettingsError> {
    parent
        .object_value_or_create(name)
        .ok_or_else(|| SettingsError::NotAnObject(name.to_owned()))
}

pub fn value(parent: &CstObject, name: &str) -> Option<Value> {
    parent.get(name)?.value()?.to_serde_value()
}

/// Gives `name` a value. If it has that value already, its text is left alone.
pub fn set(parent: &CstObject, name: &str, wanted: &Value) {
    if value(parent, name).as_ref() == Some(wanted) {
        return;
    }
    match parent.get(name) {
        Some(member) => member.set_value(to_input(wanted)),
        None => {
            parent.append(name, to_input(wanted));
        }
    }
}

/// Adds `entry` to the list `name`, which is made if need be.
pub fn append(parent: &CstObject, name: &str, entry: &Value) -> Result<(), SettingsError> {
    let list = parent
        .array_value_or_create(name)
        .ok_or_else(|| SettingsError::NotAList(name.to_owned()))?;
    list.append(to_input(entry));
    Ok(())
}

/// Removes the object or list `name` if it holds nothing, not even a comment.
pub fn remove_if_empty(parent: &CstObject, name: &str) {
    if let Some(member) = parent.get(name)
        && let Some(value) = member.value()
        && value
            .to_string()
            .chars()
            .all(|c| c.is_whitespace() || "{}[]".contains(c))
    {
        member.remove();
    }
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members
                .iter()
                .map(|(name, value)| (name.clone(), to_input(value)))
                .collect(),
        ),
    }
}
