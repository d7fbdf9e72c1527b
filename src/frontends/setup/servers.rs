//! tickler's entry among a client's MCP servers.

use std::path::Path;

use jsonc_parser::cst::CstObject;
use serde_json::json;
use toml_edit::DocumentMut;

use super::error::SettingsError;
use super::program::{Program, is_our_program};
use super::{json_settings, toml_settings};

const JSON_SERVERS: &str = "mcpServers";
const TOML_SERVERS: &str = "mcp_servers";
const APPROVAL_MODE: &str = "default_tools_approval_mode";
const NAME: &str = "tickler";

/// The name that the Node program's instructions gave.
const NODE_NAME: &str = "tickler-mcp";

/// Returns the name of the entry to write. The Node program's entry is taken over, so that the
/// tools are not there twice.
fn entry_name(has_entry: impl Fn(&str) -> bool) -> &'static str {
    if has_entry(NODE_NAME) && !has_entry(NAME) {
        NODE_NAME
    } else {
        NAME
    }
}

/// Whether an entry is tickler's to remove. One under the Node program's name is, only if `setup`
/// has taken it over.
fn is_ours(name: &str, command: Option<&str>) -> bool {
    name == NAME
        || command
            .is_some_and(|command| Path::new(command).is_absolute() && is_our_program(command))
}

/// Registers `program` in JSON settings. With no program, the entry is removed.
pub fn update_json(top: &CstObject, program: Option<&Program>) -> Result<(), SettingsError> {
    let entry = |name: &str| top.object_value(JSON_SERVERS)?.get(name);
    let name = entry_name(|name| entry(name).is_some());
    let Some(program) = program else {
        let command = top
            .object_value(JSON_SERVERS)
            .and_then(|servers| json_settings::value(&servers.object_value(name)?, "command"));
        if let Some(entry) = entry(name)
            .filter(|_| is_ours(name, command.as_ref().and_then(|command| command.as_str())))
        {
            entry.remove();
            json_settings::remove_if_empty(top, JSON_SERVERS);
        }
        return Ok(());
    };
    let servers = json_settings::object(top, JSON_SERVERS)?;
    let server = json_settings::object(&servers, name)?;
    json_settings::set(&server, "command", &json!(program.path));
    json_settings::set(&server, "args", &json!([]));
    for (variable, value) in &program.variables {
        json_settings::set(
            &json_settings::object(&server, "env")?,
            variable,
            &json!(value),
        );
    }
    Ok(())
}

/// Like [`update_json`], for Codex's TOML.
pub fn update_toml(
    document: &mut DocumentMut,
    program: Option<&Program>,
) -> Result<(), SettingsError> {
    let servers = document.get(TOML_SERVERS);
    let name = entry_name(|name| servers.is_some_and(|servers| servers.get(name).is_some()));
    let Some(program) = program else {
        if is_ours(
            name,
            servers.and_then(|servers| servers.get(name)?.get("command")?.as_str()),
        ) {
            toml_settings::remove_table(document, TOML_SERVERS, name);
        }
        return Ok(());
    };
    let server = toml_settings::table(document, &[TOML_SERVERS, name])?;
    toml_settings::set(server, "command", &program.path);
    server.remove("args");
    // `codex exec` has nobody to ask, and would cancel every call that changes a tickler. A mode
    // that the user has chosen stays.
    if !server.contains_key(APPROVAL_MODE) {
        toml_settings::set(server, APPROVAL_MODE, "approve");
    }
    for (variable, value) in &program.variables {
        let variables = toml_settings::table(document, &[TOML_SERVERS, name, "env"])?;
        toml_settings::set(variables, variable, value);
    }
    Ok(())
}
