//! A tool's input schema, in the small part of JSON Schema that every client accepts. Several
//! reject `$ref`, `anyOf` and lists of types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::util::text::one_line;

#[skip_serializing_none]
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub description: Option<String>,
    #[serde(rename = "enum")]
    pub choices: Option<Value>,
    pub minimum: Option<i64>,
    pub items: Option<Box<Schema>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, Schema>,
    pub additional_properties: Option<bool>,
    /// Whether the argument is accepted but left out of `tools/list`, since words can say it.
    #[serde(skip)]
    pub is_unlisted: bool,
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
    /// Derives the schema of the arguments `T`.
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let derived = T::json_schema(&mut settings.into_generator());
        // The doc comment of the type itself is written for programmers.
        Self {
            description: None,
            ..Self::simplify(derived.as_value())
        }
    }

    /// Returns the schema as `tools/list` shows it. It has no minimum, so that a model which must
    /// fill in every argument can pass 0.
    pub fn listed(&self) -> Self {
        let properties = self
            .properties
            .iter()
            .filter(|(_, property)| !property.is_unlisted);
        Self {
            description: self.description.clone(),
            choices: self.choices.clone(),
            minimum: None,
            items: self.items.clone(),
            properties: properties
                .map(|(name, property)| (name.clone(), property.listed()))
                .collect(),
            ..*self
        }
    }

    /// Appends `choices` to the description of `argument`, if the schema has that argument.
    pub fn add_choices(&mut self, argument: &str, choices: &[String]) {
        if let Some(property) = self
            .properties
            .get_mut(argument)
            .filter(|_| !choices.is_empty())
        {
            *property.description.get_or_insert_default() +=
                &format!("; also {}", one_line(&choices.join(", ")));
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
                .filter(|text| !text.is_empty())
                .map(|text| text.replace('\n', " ")),
            choices: derived.get("enum").cloned(),
            minimum: derived["minimum"].as_i64(),
            items: derived.get("items").map(Self::simplify).map(Box::new),
            properties: properties
                .map(|(name, schema)| (name.clone(), Self::simplify(schema)))
                .collect(),
            additional_properties: (kind == Kind::Object).then_some(false),
            is_unlisted: derived["unlisted"] == true,
        }
    }
}
