//! One description of each argument gives both its schema and its checks. Derived schemas hold `$ref`,
//! `anyOf` and type lists, which several clients reject, and serde's errors do not name the field.

use serde_json::{Map, Value, json};

use crate::support::error::{Error, Result};
use crate::support::text::quote;

pub type Object = Map<String, Value>;

pub struct Argument {
    name: &'static str,
    kind: Kind,
    about: &'static str,
    is_required: bool,
}

pub enum Kind {
    Text,
    /// The choices are for the schema. `ops` judges the value, in any letter case.
    Choice(&'static [&'static str]),
    Integer {
        least: i64,
    },
    Flag,
    Texts,
    Object(&'static [Argument]),
}

pub const fn required(name: &'static str, kind: Kind, about: &'static str) -> Argument {
    Argument { name, kind, about, is_required: true }
}

pub const fn optional(name: &'static str, kind: Kind, about: &'static str) -> Argument {
    Argument { name, kind, about, is_required: false }
}

pub fn schema(arguments: &[Argument]) -> Object {
    let properties: Object = arguments.iter().map(|each| (each.name.to_owned(), each.schema())).collect();
    let required: Vec<&str> =
        arguments.iter().filter(|each| each.is_required).map(|each| each.name).collect();
    let mut schema = Object::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), properties.into()),
        ("additionalProperties".to_owned(), json!(false)),
    ]);
    schema.extend((!required.is_empty()).then(|| ("required".to_owned(), json!(required))));
    schema
}

/// `given` with each value in its proper type and no nulls. `path` is what stands before a field's name.
pub fn conform(arguments: &[Argument], given: Object, path: &str) -> Result<Object> {
    let mut conformed = Object::new();
    for (name, value) in given {
        let Some(argument) = arguments.iter().find(|argument| argument.name == name) else {
            let names: Vec<&str> = arguments.iter().map(|argument| argument.name).collect();
            let problem = format!("there is no such argument; use {}", names.join(", "));
            return Err(Error::input(quote(&format!("{path}{name}")), problem));
        };
        match argument.conform(value, &format!("{path}{name}"))? {
            Value::Null => {}
            value => drop(conformed.insert(name, value)),
        }
    }
    match arguments.iter().find(|argument| argument.is_required && !conformed.contains_key(argument.name)) {
        Some(missing) => {
            Err(Error::input(format!("{path}{}", missing.name), format!("it is missing. {}", missing.about)))
        }
        None => Ok(conformed),
    }
}

/// Some clients send every value that is not a string as JSON inside one.
pub fn unwrap_json(value: &mut Value) {
    if let Some(inner) = value.as_str().and_then(|text| serde_json::from_str(text).ok()) {
        *value = inner;
    }
}

impl Argument {
    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::Text => json!({ "type": "string" }),
            Kind::Choice(choices) => json!({ "type": "string", "enum": choices }),
            Kind::Integer { least } => json!({ "type": "integer", "minimum": least }),
            Kind::Flag => json!({ "type": "boolean" }),
            Kind::Texts => json!({ "type": "array", "items": { "type": "string" } }),
            Kind::Object(fields) => schema(fields).into(),
        };
        if !self.about.is_empty() {
            schema["description"] = self.about.into();
        }
        schema
    }

    fn conform(&self, mut value: Value, field: &str) -> Result<Value> {
        if !matches!(self.kind, Kind::Text | Kind::Choice(_)) {
            unwrap_json(&mut value);
        }
        let whole = value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
        let expected = match (&self.kind, value) {
            (_, Value::Null) => return Ok(Value::Null),
            (Kind::Object(fields), Value::Object(given)) => {
                return conform(fields, given, &format!("{field}.")).map(Value::Object);
            }
            (Kind::Text | Kind::Choice(_), fit @ Value::String(_)) | (Kind::Flag, fit @ Value::Bool(_)) => {
                return Ok(fit);
            }
            (Kind::Texts, Value::Array(items)) if items.iter().all(Value::is_string) => {
                return Ok(items.into());
            }
            (Kind::Integer { least }, _) if whole.is_some_and(|whole| whole >= *least) => {
                return Ok(json!(whole));
            }
            (kind, misfit) => {
                let shown = misfit.as_str().map_or_else(|| misfit.to_string(), str::to_owned);
                format!("{} is not {}", quote(&shown), kind.in_words())
            }
        };
        Err(Error::input(field, expected))
    }
}

impl Kind {
    fn in_words(&self) -> String {
        match self {
            Self::Text => "a string".to_owned(),
            Self::Choice(choices) => format!("one of {}", choices.join(", ")),
            Self::Integer { least } => format!("a whole number from {least} up"),
            Self::Flag => "true or false".to_owned(),
            Self::Texts => "a list of strings, such as [\"a\", \"b\"]".to_owned(),
            Self::Object(fields) => {
                format!(
                    "an object with {}",
                    fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}
