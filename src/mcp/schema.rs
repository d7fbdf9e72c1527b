//! A tool's input schema, in the small part of JSON Schema that every client accepts. Several
//! reject `$ref`, `anyOf` and lists of types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The schema of one value.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(rename = "enum", skip_serializing_if = "Option::is_none")]
    choices: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimum: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Box<Schema>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, Schema>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_properties: Option<bool>,
}

/// The type of a value.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Object,
    Array,
    String,
    Boolean,
    Integer,
}

impl Schema {
    /// Derives the schema of `T`.
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let derived = T::json_schema(&mut settings.into_generator());
        // The comment on the type itself is for programmers.
        Self {
            description: None,
            ..Self::simplify(derived.as_value())
        }
    }

    fn simplify(derived: &Value) -> Self {
        // An optional value has a list of types, the first of which is its own.
        let kind = derived["type"].get(0).unwrap_or(&derived["type"]);
        let kind = Kind::deserialize(kind).unwrap_or(Kind::String);
        let properties = derived["properties"].as_object().into_iter().flatten();
        Self {
            kind,
            description: derived["description"]
                .as_str()
                .map(|text| text.replace('\n', " ")),
            choices: derived.get("enum").cloned(),
            minimum: derived["minimum"].as_i64(),
            items: derived.get("items").map(Self::simplify).map(Box::new),
            properties: properties
                .map(|(name, schema)| (name.clone(), Self::simplify(schema)))
                .collect(),
            additional_properties: (kind == Kind::Object).then_some(false),
        }
    }
}
