//! Confines Codex. A permission profile limits its reading, but any `sandbox_mode` would switch that
//! off. So it loads no config of its own, and is given what it needs as arguments.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable, Value};

use super::{Bounds, Confined, Outcome};
use crate::config::environment::dir_or_in_home;
use crate::util::env::text_variable;
use crate::util::process::find_program;
use crate::util::{files, platform};

/// The profile that `setup run` writes, with tickler's server in it.
pub const PROFILE: &str = "tickler";
const SERVERS: &str = "mcp_servers";
const PROVIDERS: &str = "model_providers";
/// The starts of the user's keys that say how to reach a model, and allow nothing.
const LOGIN_KEYS: [&str; 6] = [
    "model",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_",
    "forced_",
    "service_tier",
];

pub fn confine(program: &mut Confined, bounds: &Bounds) -> Outcome {
    let Some(place) = program.position("--profile", |name| name == PROFILE) else {
        return Ok(());
    };
    let home = dir_or_in_home("CODEX_HOME", ".codex")?;
    let (user, profile) = (
        read(&home.join("config.toml"))?,
        read(&home.join(format!("{PROFILE}.config.toml")))?,
    );
    let mut settings: InlineTable = user
        .iter()
        .filter(|(key, _)| LOGIN_KEYS.iter().any(|start| key.starts_with(start)))
        .collect();
    settings.extend(profile.iter());
    settings.insert("approval_policy", "never".into());
    settings.insert(SERVERS, servers(&user, &profile).into());
    move_secrets(&mut settings, &mut program.variables);

    program.argv.drain(place..place + 2);
    if let Some(sandbox) = program.position("--sandbox", |mode| {
        ["read-only", "workspace-write"].contains(&mode)
    }) {
        let may_edit = bounds.may_edit || program.argv[sandbox + 1] == "workspace-write";
        let permissions = file_system(program, bounds, may_edit);
        program.argv.drain(sandbox..sandbox + 2);
        settings.remove("sandbox_mode");
        settings.insert("default_permissions", PROFILE.into());
        settings.insert(
            format!("permissions.{PROFILE}.filesystem"),
            permissions.into(),
        );
    }
    let overrides = settings.iter().flat_map(|(key, value)| {
        [
            "-c".to_owned(),
            format!("{key}={}", value.clone().decorated("", "")),
        ]
    });
    let after_exec = program
        .argv
        .iter()
        .position(|word| word == "exec")
        .map_or(1, |exec| exec + 1);
    program.argv.splice(
        after_exec..after_exec,
        std::iter::once("--ignore-user-config".to_owned()).chain(overrides),
    );
    Ok(())
}

fn read(path: &Path) -> Result<InlineTable, Box<dyn std::error::Error>> {
    let document: DocumentMut = files::read_text(path)?
        .unwrap_or_default()
        .parse()
        .map_err(|_| format!("{} is not valid TOML", path.display()))?;
    Ok(document.into_table().into_inline_table())
}

fn table<'a>(settings: &'a InlineTable, key: &str) -> Option<&'a InlineTable> {
    settings.get(key)?.as_inline_table()
}

/// Returns the servers that the profile has and does not turn off, completed from the user's config.
fn servers(user: &InlineTable, profile: &InlineTable) -> InlineTable {
    let named = table(profile, SERVERS)
        .into_iter()
        .flat_map(InlineTable::iter);
    let complete = |(name, own): (&str, &Value)| {
        let mut server = table(user, SERVERS)
            .and_then(|all| table(all, name))
            .cloned()
            .unwrap_or_default();
        server.remove("enabled");
        server.extend(own.as_inline_table()?.iter());
        let is_on = server.get("enabled").and_then(Value::as_bool) != Some(false);
        (is_on && (server.contains_key("command") || server.contains_key("url")))
            .then(|| (name.to_owned(), server))
    };
    named.filter_map(complete).collect()
}

/// Moves tokens and headers into variables, since every user can read a program's arguments.
fn move_secrets(settings: &mut InlineTable, variables: &mut Vec<(String, String)>) {
    let groups = settings
        .iter_mut()
        .filter(|(key, _)| [PROVIDERS, SERVERS].contains(&key.get()));
    let entries = groups
        .filter_map(|(_, group)| group.as_inline_table_mut())
        .flat_map(InlineTable::iter_mut);
    for entry in entries.filter_map(|(_, entry)| entry.as_inline_table_mut()) {
        let mut hide = |secret: &Value| {
            let name = format!("TICKLER_SECRET_TOKEN_{}", variables.len());
            variables.push((name.clone(), secret.as_str().unwrap_or_default().to_owned()));
            name
        };
        if let Some(token) = entry.remove("experimental_bearer_token") {
            entry.insert("env_key", hide(&token).into());
        }
        if let Some(Value::InlineTable(headers)) = entry.remove("http_headers") {
            let mut hidden = table(entry, "env_http_headers")
                .cloned()
                .unwrap_or_default();
            hidden.extend(headers.iter().map(|(header, value)| (header, hide(value))));
            entry.insert("env_http_headers", hidden.into());
        }
        if let Some(Value::InlineTable(own)) = entry.remove("env") {
            let mut names = entry
                .get("env_vars")
                .and_then(Value::as_array)
                .cloned()
                .unwrap_or_default();
            names.extend(own.iter().map(|(name, _)| name));
            variables.extend(own.iter().map(|(name, value)| {
                (
                    name.to_owned(),
                    value.as_str().unwrap_or_default().to_owned(),
                )
            }));
            entry.insert("env_vars", names.into());
        }
    }
}

/// Lets Codex read the project, the system, the programs on `PATH` and its own installation.
fn file_system(program: &Confined, bounds: &Bounds, may_edit: bool) -> InlineTable {
    let given_path = program
        .variables
        .iter()
        .rfind(|(name, _)| name == "PATH")
        .map(|(_, path)| path.clone());
    let path = given_path
        .or_else(|| text_variable("PATH"))
        .unwrap_or_default();
    let own = find_program(&program.argv[0], &path).and_then(|own| platform::real_path(&own).ok());
    // npm puts the real binary in a package beside the one that starts it.
    let installation = own
        .as_deref()
        .and_then(|own| {
            own.ancestors()
                .find(|dir| dir.ends_with("@openai"))
                .or(Some(own))
        })
        .map(Path::to_owned);
    let holds_no_secret = |dir: &PathBuf| {
        dir.is_absolute()
            && dir.exists()
            && !bounds.secret.iter().any(|secret| secret.starts_with(dir))
    };
    let programs = std::env::split_paths(&path)
        .filter_map(|dir| platform::real_path(&dir).ok())
        .filter(holds_no_secret);
    let text = |path: &Path| path.to_string_lossy().into_owned();

    let mut rules = InlineTable::from_iter([(":minimal", "read")]);
    rules.extend(
        programs
            .chain(installation)
            .chain(bounds.readable.iter().cloned())
            .filter(|dir| !dir.starts_with(bounds.top))
            .map(|dir| (text(&dir), "read")),
    );
    rules.insert(
        text(bounds.top),
        if may_edit { "write" } else { "read" }.into(),
    );
    rules.extend(
        bounds
            .secret
            .iter()
            .filter(|secret| secret.exists() && secret.starts_with(bounds.top))
            .map(|secret| (text(secret), "deny")),
    );
    rules
}
