//! Checks a tool's arguments against its schema, and gives each value its proper type. serde cannot
//! do this, since its errors name no field and clients send many values in the wrong type.

use serde_json::{Map, Value};

use super::schema::{Kind, Schema};
use crate::util::error::{Error, Field, Result};
use crate::util::json::JsonType;
use crate::util::text::quote;

/// The arguments of a call.
pub type Object = Map<String, Value>;

/// The arguments that clients add by themselves, beside those whose names start with `_`.
const ADDED_BY_CLIENTS: [&str; 4] = ["toolCallId", "sessionId", "chatInput", "wait_for_previous"];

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

/// Returns the arguments of a call without their filler, and with each value in the type that
/// `schema` asks for.
pub fn coerce_call(schema: &Schema, mut given: Object) -> Result<Object> {
    // n8n adds `action` beside these. Without them a model has written it, and means it.
    if given.contains_key("chatInput")
        || given.contains_key("sessionId")
        || given.get("action").is_some_and(is_blank)
    {
        given.remove("action");
    }
    let fills_every_argument = given.values().any(is_blank);
    drop_filler(schema, &mut given, fills_every_argument);
    coerce_object(schema, given, "")
}

/// Removes what a model gives for an argument that it must fill and does not mean. That is the
/// first of a list of choices, and a series or a nag that lacks its period. In a call that has
/// blanks, it is also 0.
fn drop_filler(schema: &Schema, given: &mut Object, is_zero_filler: bool) {
    given.retain(|name, value| {
        let Some(property) = schema.properties.get(name) else {
            return true;
        };
        if let Value::Object(members) = value {
            let is_no_series = members.get("freq").is_some_and(|freq| freq == "none");
            let is_no_nag = members.get("every").is_some_and(is_blank)
                && members.get("max").and_then(whole_number) <= Some(1);
            drop_filler(property, members, is_zero_filler);
            return !is_no_series && !is_no_nag;
        }
        let is_first_choice = property
            .choices
            .as_ref()
            .is_some_and(|choices| choices[0] == *value);
        let is_zero = property.kind == Kind::Integer && whole_number(value) == Some(0);
        !(is_first_choice || (is_zero && is_zero_filler))
    });
}

/// Coerces each member of `given` but its blanks. `prefix` stands before each name in an error.
fn coerce_object(schema: &Schema, given: Object, prefix: &str) -> Result<Object> {
    let mut coerced = Object::new();
    for (name, mut value) in given {
        let path = format!("{prefix}{name}");
        let Some(property) = schema.properties.get(&name) else {
            if name.starts_with('_') || ADDED_BY_CLIENTS.contains(&name.as_str()) {
                continue;
            }
            let known = schema
                .properties
                .iter()
                .filter(|(_, property)| !property.is_unlisted)
                .map(|(name, _)| name.clone())
                .collect();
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
    #[error("there is no such argument\nhint: use {}", .known.join(", "))]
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
