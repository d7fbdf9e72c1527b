//! Checks a tool's arguments against its schema, and gives each value its proper type. serde cannot
//! do this, since its errors name no field and clients send many values in the wrong type.

use serde_json::{Map, Value};

use super::schema::{Kind, Schema};
use crate::error::{Error, Field, Result};
use crate::support::json::JsonType;
use crate::support::text::quote;

/// The arguments of a call.
pub type Object = Map<String, Value>;

/// The arguments that clients add by themselves, beside those whose names start with `_`.
const ADDED_BY_CLIENTS: [&str; 5] = [
    "toolCallId",
    "sessionId",
    "action",
    "chatInput",
    "wait_for_previous",
];

/// Whether `value` says nothing. Clients that must fill every argument send such values for those
/// that they do not mean.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        _ => false,
    }
}

/// Replaces a string that holds JSON with that JSON. Some clients send every other type that way.
pub fn unwrap_json(value: &mut Value) {
    if let Some(inner) = value
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok())
    {
        *value = inner;
    }
}

/// Returns `given` without its blanks, and with each value in the type that `schema` asks for.
/// `prefix` stands before each name in an error.
pub fn coerce_object(schema: &Schema, given: Object, prefix: &str) -> Result<Object> {
    let mut coerced = Object::new();
    for (name, mut value) in given {
        let path = format!("{prefix}{name}");
        let Some(property) = schema.properties.get(&name) else {
            if name.starts_with('_') || ADDED_BY_CLIENTS.contains(&name.as_str()) {
                continue;
            }
            let known = schema.properties.keys().cloned().collect();
            return Err(Error::input(
                Field::Named(quote(&path)),
                CallError::UnknownArgument { known },
            ));
        };
        if may_be_wrapped(property.kind, &value) {
            unwrap_json(&mut value);
        }
        if !is_blank(&value) {
            coerced.insert(name, coerce(property, value, &path)?);
        }
    }
    Ok(coerced)
}

fn may_be_wrapped(kind: Kind, value: &Value) -> bool {
    match kind {
        Kind::String => false,
        // A list may be given as one id, and an id may look like a number.
        Kind::Array => value
            .as_str()
            .is_some_and(|text| text.trim().starts_with('[') || text == "null"),
        Kind::Object | Kind::Boolean | Kind::Integer => true,
    }
}

fn coerce(schema: &Schema, value: Value, path: &str) -> Result<Value> {
    if schema.kind == Kind::Integer
        && let Some(number) = whole_number(&value)
        && Some(number) >= schema.minimum
    {
        return Ok(number.into());
    }
    match (schema.kind, &schema.items, value) {
        (Kind::Object, _, Value::Object(members)) => {
            coerce_object(schema, members, &format!("{path}.")).map(Value::Object)
        }
        (Kind::String, _, value @ Value::String(_))
        | (Kind::Boolean, _, value @ Value::Bool(_)) => Ok(value),
        (Kind::String, _, Value::Number(number)) if path == "id" || path == "ids" => {
            Ok(number.to_string().into())
        }
        (Kind::Array, _, Value::String(list)) => Ok(list
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect()),
        (Kind::Array, Some(item_schema), Value::Array(items)) => items
            .into_iter()
            .filter(|item| *item != "")
            .map(|item| coerce(item_schema, item, path))
            .collect(),
        (_, _, value) => Err(wrong_type(schema, &value, path)),
    }
}

fn whole_number(value: &Value) -> Option<i64> {
    value
        .as_f64()
        .filter(|number| number.fract() == 0.0)
        .map(|number| number as i64)
}

fn wrong_type(schema: &Schema, value: &Value, path: &str) -> Error {
    let expected = match schema.kind {
        Kind::Object => JsonType::Object,
        Kind::Array => JsonType::ListOfStrings,
        Kind::String => JsonType::Text,
        Kind::Boolean => JsonType::Boolean,
        Kind::Integer => JsonType::IntegerFrom(schema.minimum.unwrap_or_default()),
    };
    let given = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    Error::input(
        Field::Named(path.to_owned()),
        CallError::WrongType { given, expected },
    )
}

/// Why the call of a tool was not carried out.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CallError {
    #[error("there is no such argument; use {}", .known.join(", "))]
    UnknownArgument { known: Vec<String> },
    #[error("{} is not {expected}", quote(.given))]
    WrongType { given: String, expected: JsonType },
    #[error("{0}")]
    Malformed(String),
    #[error("the request was cancelled")]
    Cancelled,
    #[error("tickler failed, which is a bug")]
    Panic,
}
