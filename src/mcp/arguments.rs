//! A request's schema, and the checks that it gives. It is made flat, since several clients reject
//! `$ref`, `anyOf` and type lists; and arguments are checked against it, since serde's errors name no field.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::support::error::{Error, Result};
use crate::support::text::quote;

pub type Object = Map<String, Value>;

/// What clients add by themselves, beside names that start with `_`.
const CLIENTS_OWN: [&str; 4] = ["toolCallId", "sessionId", "action", "chatInput"];

pub fn schema_of<T: JsonSchema>() -> Value {
    let generator =
        SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = flat(&generator.into_root_schema_for::<T>().to_value());
    schema.as_object_mut().map(|schema| schema.remove("description"));
    schema
}

fn flat(derived: &Value) -> Value {
    let mut schema = json!({ "type": derived["type"].get(0).unwrap_or(&derived["type"]) });
    for name in ["description", "enum", "minimum"].into_iter().filter(|name| !derived[name].is_null()) {
        schema[name] = derived[name].clone();
    }
    if let Some(items) = derived.get("items") {
        schema["items"] = flat(items);
    }
    if let Some(properties) = derived["properties"].as_object() {
        schema["properties"] = properties.iter().map(|(name, its)| (name.clone(), flat(its))).collect();
        schema["additionalProperties"] = false.into();
    }
    schema
}

/// Clients that must fill every argument send these for those that they do not mean.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        _ => false,
    }
}

/// `given` with each value in its proper type, and no blanks. `path` is what stands before a field's name.
pub fn conform(schema: &Value, given: Object, path: &str) -> Result<Object> {
    let mut conformed = Object::new();
    for (name, mut value) in given {
        let field = format!("{path}{name}");
        let Some(its) = schema["properties"].get(&name) else {
            if name.starts_with('_') || CLIENTS_OWN.contains(&name.as_str()) {
                continue;
            }
            let names: Vec<&str> = schema["properties"]
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .map(String::as_str)
                .collect();
            return Err(Error::input(
                quote(&field),
                format!("there is no such argument; use {}", names.join(", ")),
            ));
        };
        // A list of ids may be one id that looks like a number.
        if its["type"] != "string"
            && (its["type"] != "array"
                || value.as_str().is_some_and(|text| text.trim().starts_with('[') || text == "null"))
        {
            unwrap_json(&mut value);
        }
        if !is_blank(&value) {
            conformed.insert(name, conform_one(its, value, &field)?);
        }
    }
    Ok(conformed)
}

/// Some clients send every value that is not a string as JSON inside one.
pub fn unwrap_json(value: &mut Value) {
    if let Some(inner) = value.as_str().and_then(|text| serde_json::from_str(text).ok()) {
        *value = inner;
    }
}

fn conform_one(schema: &Value, value: Value, field: &str) -> Result<Value> {
    let whole = value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
    let least = schema["minimum"].as_i64();
    let (kind, is_id) = (schema["type"].as_str().unwrap_or_default(), ["id", "ids"].contains(&field));
    match (kind, value) {
        ("object", Value::Object(given)) => conform(schema, given, &format!("{field}.")).map(Value::Object),
        ("string", fit @ Value::String(_)) | ("boolean", fit @ Value::Bool(_)) => Ok(fit),
        ("string", Value::Number(number)) if is_id => Ok(number.to_string().into()),
        ("array", Value::String(list)) => {
            Ok(list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
        }
        ("array", Value::Array(items)) => items
            .into_iter()
            .filter(|item| *item != "")
            .map(|item| conform_one(&schema["items"], item, field))
            .collect(),
        ("integer", _) if whole.is_some() && whole >= least => Ok(json!(whole)),
        (_, misfit) => {
            let expected = match kind {
                "object" => "an object".to_owned(),
                "boolean" => "true or false".to_owned(),
                "array" => "a list of strings, such as [\"a\", \"b\"]".to_owned(),
                "integer" => format!("a whole number from {} up", least.unwrap_or_default()),
                _ => "a string".to_owned(),
            };
            let shown = misfit.as_str().map_or_else(|| misfit.to_string(), str::to_owned);
            Err(Error::input(field, format!("{} is not {expected}", quote(&shown))))
        }
    }
}
