//! Adding to and taking from a client's JSON, which may have comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::support::error::Parsed;

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}

pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Parsed<()>) -> Parsed<String> {
    let strict = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &strict).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
    let before = top.to_serde_value();
    change(&top)?;
    Ok(if top.to_serde_value() == before { text.to_owned() } else { root.to_string() })
}

pub fn object(parent: &CstObject, name: &str) -> Parsed<CstObject> {
    parent.object_value_or_create(name).ok_or_else(|| format!("its \"{name}\" is not an object"))
}

pub fn value(parent: &CstObject, name: &str) -> Option<Value> {
    parent.get(name)?.value()?.to_serde_value()
}

pub fn set(parent: &CstObject, name: &str, wanted: &Value) {
    match parent.get(name) {
        Some(_) if value(parent, name).as_ref() == Some(wanted) => {}
        Some(member) => member.set_value(input(wanted)),
        None => _ = parent.append(name, input(wanted)),
    }
}

pub fn remove(parent: &CstObject, name: &str) {
    if let Some(member) = parent.get(name) {
        member.remove();
    }
}

/// Removes what held only our entry. A comment in it keeps it.
pub fn remove_if_empty(parent: &CstObject, name: &str) {
    let text = parent.get(name).and_then(|member| member.value()).map(|value| value.to_string());
    if text.is_some_and(|text| text.chars().all(|c| c.is_whitespace() || "{}[]".contains(c))) {
        remove(parent, name);
    }
}

/// The objects in a list of hooks that have a command, whether they stand in it or in its groups.
pub fn commands(list: &CstArray) -> Vec<(CstObject, String)> {
    let mut found = Vec::new();
    for entry in list.elements().iter().filter_map(CstNode::as_object) {
        found.extend(entry.array_value("hooks").iter().flat_map(commands));
        if let Some(Value::String(command)) = value(&entry, "command") {
            found.push((entry, command));
        }
    }
    found
}

pub fn append(parent: &CstObject, name: &str, entry: &Value) -> Parsed<()> {
    let list = parent.array_value_or_create(name).ok_or_else(|| format!("its \"{name}\" is not a list"))?;
    list.append(input(entry));
    Ok(())
}

pub fn remove_empty_groups(list: &CstArray) {
    for group in list.elements().iter().filter_map(CstNode::as_object) {
        if group.array_value("hooks").is_some_and(|hooks| hooks.elements().is_empty()) {
            group.remove();
        }
    }
}
