//! The source follows the layering that `AGENTS.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The layers, from the top down. A module may use those after it.
const LAYERS: [&str; 11] = [
    "frontends",
    "features",
    "commands",
    "render",
    "store",
    "config",
    "model",
    "recur",
    "language",
    "time",
    "util",
];

/// Each directory in these layers is a component of its own.
const GROUPS: [&str; 2] = ["frontends", "features"];

/// One source file, without its tests and comments.
struct Source {
    module: Vec<String>,
    code: String,
}

fn component(module: &[String]) -> String {
    let depth = if GROUPS.contains(&module[0].as_str()) {
        2
    } else {
        1
    };
    module[..depth.min(module.len())].join("::")
}

/// Reads the module in `file`, and every module that it declares outside `#[cfg(test)]`.
fn read_tree(file: &Path, module: Vec<String>, sources: &mut Vec<Source>) {
    let text = fs::read_to_string(file).unwrap();
    let lines = text
        .split("#[cfg(test)]\nmod tests {")
        .next()
        .unwrap()
        .lines();
    let mut code = String::new();
    for line in lines.filter(|line| !line.trim_start().starts_with("//")) {
        let declared = line
            .trim_start_matches("pub ")
            .strip_prefix("mod ")
            .and_then(|rest| rest.strip_suffix(';'));
        if let Some(name) = declared.filter(|_| !code.ends_with("#[cfg(test)]\n")) {
            let candidates = [format!("{name}.rs"), format!("{name}/mod.rs")]
                .map(|path| file.with_file_name(path));
            // A module with a `#[path]` is for one platform, and is in the lowest layer.
            if let Some(child) = candidates.iter().find(|path| path.exists()) {
                read_tree(child, [&module[..], &[name.to_owned()]].concat(), sources);
            }
        }
        code += &format!("{line}\n");
    }
    if !module.is_empty() {
        sources.push(Source { module, code });
    }
}

fn sources() -> Vec<Source> {
    let mut sources = Vec::new();
    read_tree(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lib.rs"),
        Vec::new(),
        &mut sources,
    );
    sources
}

/// Returns the components that `source` names in a `crate::` or `super::` path.
fn used_components(source: &Source) -> BTreeSet<String> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut used = BTreeSet::new();
    for (start, _) in source
        .code
        .match_indices("crate::")
        .chain(source.code.match_indices("super::"))
    {
        if source.code[..start].ends_with(':') {
            continue;
        }
        let rest = &source.code[start..];
        let path = rest
            .split(|c: char| !is_name(c) && c != ':')
            .next()
            .unwrap();
        let mut module = source.module.clone();
        for segment in path.split_terminator("::") {
            match segment {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                name => module.push(name.to_owned()),
            }
        }
        let members: Vec<&str> = match rest[path.len()..].strip_prefix('{') {
            Some(list) => list
                .split('}')
                .next()
                .unwrap()
                .split(|c| !is_name(c))
                .filter(|name| !name.is_empty())
                .collect(),
            None => vec!["self"],
        };
        used.extend(
            members
                .into_iter()
                .map(|name| component(&[&module[..], &[name.to_owned()]].concat())),
        );
    }
    used.remove(&component(&source.module));
    used
}

#[test]
fn no_module_uses_a_higher_layer() {
    let rank = |name: &str| {
        let layer = name.split("::").next().unwrap();
        LAYERS
            .iter()
            .position(|&known| known == layer)
            .unwrap_or_else(|| panic!("{layer} is in no layer"))
    };
    for source in sources() {
        for used in used_components(&source) {
            assert!(
                rank(&used) >= rank(&source.module[0]),
                "{} uses {used}",
                source.module.join("::")
            );
        }
    }
}

#[test]
fn components_form_no_cycle() {
    let mut graph: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for source in sources() {
        graph
            .entry(component(&source.module))
            .or_default()
            .extend(used_components(&source));
    }
    assert!(graph["features::delivery"].contains("features::runs"));
    // Removing the components that use no remaining one leaves only those that lead to a cycle.
    while let Some(leaf) = graph
        .iter()
        .find(|(_, used)| used.iter().all(|name| !graph.contains_key(name)))
        .map(|(name, _)| name.clone())
    {
        graph.remove(&leaf);
    }
    assert!(graph.is_empty(), "these lead to a cycle: {graph:#?}");
}

/// Calling a method needs no import, so a public method that one component adds to another's type
/// would be a dependency that the tests above cannot see.
#[test]
fn no_component_adds_a_public_method_to_a_foreign_type() {
    let sources = sources();
    for source in &sources {
        for block in source.code.split("\nimpl").skip(1) {
            let (heading, body) = block.split_once('{').unwrap();
            if heading.contains(" for ") || !body.split("\n}").next().unwrap().contains("pub fn ") {
                continue;
            }
            let name = heading
                .split_whitespace()
                .find(|word| {
                    word.starts_with(char::is_uppercase) && !word.ends_with([':', '>'])
                        || word.contains('<') && !word.starts_with('<')
                })
                .unwrap()
                .split('<')
                .next()
                .unwrap();
            let defines_it = |other: &Source| {
                let words: Vec<&str> = other
                    .code
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .filter(|word| !word.is_empty())
                    .collect();
                words
                    .windows(2)
                    .any(|pair| ["struct", "enum"].contains(&pair[0]) && pair[1] == name)
            };
            let mut definers = sources
                .iter()
                .filter(|other| other.code.contains(name) && defines_it(other))
                .peekable();
            // A type that a macro defines has no definer here.
            let is_own = definers.peek().is_none()
                || definers.any(|other| component(&other.module) == component(&source.module));
            assert!(
                is_own,
                "{} adds a public method to {name}",
                source.module.join("::")
            );
        }
    }
}
