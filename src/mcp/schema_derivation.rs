//! Derives the files in `schemas/` from the types of the tools' arguments. A test does so, and not
//! the server, whose start it would make more than 5% slower.

use std::path::Path;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;

use super::schema::{Kind, Schema};
use super::tools::{CreateArgs, Tool, Undoable};
use crate::arguments::{CheckArgs, CompleteArgs, ListArgs, SnoozeArgs, TargetArgs};

fn derive(tool: Tool) -> Schema {
    match tool {
        Tool::Create => schema_of::<Undoable<CreateArgs>>(),
        Tool::Check => schema_of::<CheckArgs>(),
        Tool::List => schema_of::<ListArgs>(),
        Tool::Complete => schema_of::<Undoable<CompleteArgs>>(),
        Tool::Delete => schema_of::<Undoable<TargetArgs>>(),
        Tool::Snooze => schema_of::<Undoable<SnoozeArgs>>(),
    }
}

fn schema_of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let derived = T::json_schema(&mut settings.into_generator());
    // The comment on the type itself is for programmers.
    Schema {
        description: None,
        ..simplify(derived.as_value())
    }
}

fn simplify(derived: &Value) -> Schema {
    // An optional value has a list of types, the first of which is its own.
    let kind = derived["type"].get(0).unwrap_or(&derived["type"]);
    let kind = Kind::deserialize(kind).unwrap_or(Kind::String);
    let properties = derived["properties"].as_object().into_iter().flatten();
    Schema {
        kind,
        description: derived["description"]
            .as_str()
            .map(|text| text.replace('\n', " ")),
        choices: derived.get("enum").cloned(),
        minimum: derived["minimum"].as_i64(),
        items: derived.get("items").map(simplify).map(Box::new),
        properties: properties
            .map(|(name, schema)| (name.clone(), simplify(schema)))
            .collect(),
        additional_properties: (kind == Kind::Object).then_some(false),
        is_unlisted: derived["unlisted"] == true,
    }
}

/// Returns `schema` as `tools/list` has it. It has no minimum, so that a model which must fill every
/// argument can give 0.
fn listed(schema: Schema) -> Schema {
    Schema {
        minimum: None,
        properties: schema
            .properties
            .into_iter()
            .filter(|(_, property)| !property.is_unlisted)
            .map(|(name, property)| (name, listed(property)))
            .collect(),
        ..schema
    }
}

/// Returns the name and the text of each file. `listed` has the six in the order of [`Tool::ALL`].
fn files() -> Vec<(&'static str, String)> {
    let accepted = Tool::ALL.map(|tool| {
        let text = serde_json::to_string_pretty(&derive(tool)).unwrap();
        (tool.name(), text)
    });
    let all_listed = serde_json::to_string(&Tool::ALL.map(derive).map(listed)).unwrap();
    accepted
        .into_iter()
        .chain([("listed", all_listed)])
        .collect()
}

#[test]
fn the_schemas_are_those_of_the_argument_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/mcp/schemas");
    let may_update = std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always");
    let mut outdated = Vec::new();
    for (name, text) in files() {
        let path = folder.join(format!("{name}.json"));
        if std::fs::read_to_string(&path)
            .unwrap()
            .lines()
            .eq(text.lines())
        {
            continue;
        }
        outdated.push(name);
        if may_update {
            std::fs::write(path, text + "\n").unwrap();
        }
    }
    assert!(
        outdated.is_empty(),
        "this build has outdated schemas for {outdated:?}; `INSTA_UPDATE=always cargo test` \
         rewrites them, and passes when it is run again"
    );
}
