//! A tool's input schema, in the small part of JSON Schema that every client accepts. Several
//! reject `$ref`, `anyOf` and lists of types.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

/// The schema of one value.
#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub description: Option<String>,
    #[serde(rename = "enum")]
    pub choices: Option<Value>,
    pub minimum: Option<i64>,
    pub items: Option<Box<Schema>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, Schema>,
    pub additional_properties: Option<bool>,
    /// Whether the argument is accepted but left out of `tools/list`, since words can say it.
    #[serde(rename = "unlisted", default, skip_serializing_if = "Not::not")]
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
