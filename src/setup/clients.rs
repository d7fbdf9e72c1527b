//! Where each agent's client keeps its servers and its hooks.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstObject;
use serde_json::json;

use super::program::{Program, in_home};
use super::rewrite::Rewrite;
use super::{Mode, Say, json_settings as js, toml_settings};
use crate::settings::{Settings, environment};
use crate::support::error::{Parsed, Result};
use crate::support::files;
use crate::support::text::shell_word;

const SERVER: &str = "tickler";
/// The name that the Node program's instructions gave. Such an entry is taken over, not doubled.
const OLD_SERVER: &str = "tickler-mcp";

#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Gemini,
    Cursor,
}

fn folder(variable: &str, usual: &str) -> Result<PathBuf> {
    environment::path_in(variable)?.map_or_else(|| in_home(usual), Ok)
}

fn is_our_hook(command: &str) -> bool {
    let program = command.trim_end_matches(" --until-stop").strip_suffix(" hook").unwrap_or_default();
    program
        .trim_end_matches(['\'', '"'])
        .trim_end_matches(".exe")
        .trim_end_matches("-mcp")
        .ends_with("tickler")
}

impl Client {
    pub const ALL: [Self; 5] =
        [Self::ClaudeCode, Self::ClaudeDesktop, Self::Codex, Self::Gemini, Self::Cursor];

    pub fn name(self) -> &'static str {
        ["claude-code", "claude-desktop", "codex", "gemini", "cursor"][self as usize]
    }

    /// The file of its servers, and that of its hooks.
    fn files(self) -> Result<(PathBuf, Option<PathBuf>)> {
        let within =
            |folder: PathBuf, servers: &str, hooks: &str| (folder.join(servers), Some(folder.join(hooks)));
        Ok(match self {
            Self::ClaudeCode => (
                folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"),
                Some(folder("CLAUDE_CONFIG_DIR", ".claude")?.join("settings.json")),
            ),
            Self::ClaudeDesktop => {
                let settings = match std::env::consts::OS {
                    "macos" => in_home("Library/Application Support")?,
                    "windows" => folder("APPDATA", "AppData/Roaming")?,
                    _ => folder("XDG_CONFIG_HOME", ".config")?,
                };
                (settings.join("Claude").join("claude_desktop_config.json"), None)
            }
            Self::Codex => within(folder("CODEX_HOME", ".codex")?, "config.toml", "hooks.json"),
            Self::Gemini => within(in_home(".gemini")?, "settings.json", "settings.json"),
            Self::Cursor => within(in_home(".cursor")?, "mcp.json", "hooks.json"),
        })
    }

    fn events(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &["SessionStart", "UserPromptSubmit", "Stop"],
            Self::ClaudeDesktop => &[],
            Self::Codex => &["SessionStart", "UserPromptSubmit"],
            Self::Gemini => &["SessionStart", "BeforeAgent"],
            Self::Cursor => &["sessionStart"],
        }
    }

    /// With no `program`, the changes that take tickler out.
    fn plan(self, program: Option<&Program>) -> Result<Vec<Rewrite>> {
        let (servers, hooks) = self.files()?;
        let is_one_file = hooks.as_ref() == Some(&servers);
        let mut plan = vec![Rewrite::plan(&servers, |text| match self {
            Self::Codex => register_in_toml(text, program),
            _ => js::edit(text, |top| {
                register(top, program)?;
                if is_one_file { self.hook(top, program) } else { Ok(()) }
            }),
        })?];
        if let Some(hooks) = hooks.filter(|_| !is_one_file) {
            plan.push(Rewrite::plan(&hooks, |text| js::edit(text, |top| self.hook(top, program)))?);
        }
        plan.retain(Rewrite::changes_anything);
        Ok(plan)
    }

    fn hook(self, top: &CstObject, program: Option<&Program>) -> Parsed<()> {
        for event in self.events() {
            let list = top.object_value("hooks").and_then(|hooks| hooks.array_value(event));
            let mut ours = list.iter().flat_map(js::commands).filter(|(_, command)| is_our_hook(command));
            match (program.map(|program| self.hook_command(program)), ours.next(), &list) {
                (Some(command), Some((entry, _)), _) => js::set(&entry, "command", &command.into()),
                (Some(command), None, _) if self == Self::Cursor => {
                    js::set(top, "version", &js::value(top, "version").unwrap_or(json!(1)));
                    js::append(&js::object(top, "hooks")?, event, &json!({ "command": command }))?;
                }
                (Some(command), None, _) => {
                    let timeout = if self == Self::Gemini { 10_000 } else { 10 };
                    let group =
                        json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });
                    js::append(&js::object(top, "hooks")?, event, &group)?;
                }
                (None, Some(first), Some(list)) => {
                    std::iter::once(first).chain(ours).for_each(|(entry, _)| entry.remove());
                    js::remove_empty_groups(list);
                    js::remove_if_empty(&js::object(top, "hooks")?, event);
                    js::remove_if_empty(top, "hooks");
                }
                (None, ..) => {}
            }
        }
        Ok(())
    }

    /// On Windows only Claude Code's, which is Git Bash.
    fn has_posix_shell(self) -> bool {
        !cfg!(windows) || self == Self::ClaudeCode
    }

    fn hook_command(self, program: &Program) -> String {
        let opening: String = match self {
            _ if self.has_posix_shell() => program
                .variables
                .iter()
                .map(|(name, value)| format!("{name}={} ", shell_word(value)))
                .collect(),
            // PowerShell takes a quoted path for mere text.
            Self::Gemini | Self::Cursor => "& ".to_owned(),
            _ => String::new(),
        };
        // With forward slashes, most paths need no quotes in any shell.
        let path = program.path.replace(std::path::MAIN_SEPARATOR, "/");
        let flag = if self.events().contains(&"Stop") { " --until-stop" } else { "" };
        format!("{opening}{} hook{flag}", shell_word(&path))
    }

    fn has_plugin(self) -> bool {
        let is_on = |settings: &Path| {
            let settings: serde_json::Value =
                serde_json::from_str(&files::read_text(settings).ok()??).ok()?;
            let mut plugins = settings["enabledPlugins"].as_object()?.iter();
            Some(plugins.any(|(name, is_on)| name.starts_with("tickler-mcp@") && is_on == true))
        };
        self == Self::ClaudeCode
            && self.files().is_ok_and(|(_, hooks)| hooks.as_deref().and_then(is_on) == Some(true))
    }

    /// `None` if it is not set up.
    pub fn state(self) -> Result<Option<String>> {
        let servers = self.files()?.0;
        Ok(match self.plan(None) {
            _ if self.has_plugin() => Some("set up: the plugin".to_owned()),
            Ok(removals) => (!removals.is_empty()).then(|| format!("set up: {}", servers.display())),
            Err(error) => Some(format!("unknown: {error}")),
        })
    }

    pub fn set_up(self, mode: Mode, settings: &Settings, say: Say) -> Result<()> {
        if self.has_plugin() && !mode.remove {
            say("The plugin is on, and brings the server and the hooks. Nothing was changed.");
            return Ok(());
        }
        let program = (!mode.remove).then(|| Program::this(settings)).transpose()?;
        let plan = self.plan(program.as_ref())?;
        if mode.dry_run {
            plan.iter().for_each(|rewrite| rewrite.show(say));
        } else {
            program.iter().try_for_each(Program::install)?;
            plan.iter().try_for_each(|rewrite| rewrite.apply(say))?;
        }
        let name = self.name();
        if !self.has_posix_shell() && !self.events().is_empty() {
            for (variable, value) in program.iter().flat_map(|program| &program.variables) {
                let value = shell_word(value);
                say(&format!("The hooks need {variable} from your account; run `setx {variable} {value}`."));
            }
        }
        match (plan.is_empty(), mode.remove) {
            (true, true) => say(&format!("tickler is not set up in {name}; nothing to remove.")),
            (true, false) => say(&format!("tickler is already set up in {name}.")),
            _ if mode.dry_run => {}
            (false, false) if self == Self::Codex => {
                say("Restart codex, and trust the new hooks when it asks.")
            }
            _ => say(&format!("Restart {name} for the change to take effect.")),
        }
        Ok(())
    }
}

fn register(top: &CstObject, program: Option<&Program>) -> Parsed<()> {
    let has = |name: &str| top.object_value("mcpServers").is_some_and(|servers| servers.get(name).is_some());
    let name = if has(OLD_SERVER) && !has(SERVER) { OLD_SERVER } else { SERVER };
    let Some(program) = program else {
        if has(name) {
            js::remove(&js::object(top, "mcpServers")?, name);
            js::remove_if_empty(top, "mcpServers");
        }
        return Ok(());
    };
    let server = js::object(&js::object(top, "mcpServers")?, name)?;
    js::set(&server, "command", &json!(program.path));
    js::set(&server, "args", &json!([]));
    for (name, value) in &program.variables {
        js::set(&js::object(&server, "env")?, name, &json!(value));
    }
    Ok(())
}

fn register_in_toml(text: &str, program: Option<&Program>) -> Parsed<String> {
    toml_settings::edit(text, |document| {
        let has = |name: &str| document.get("mcp_servers").is_some_and(|servers| servers.get(name).is_some());
        let name = if has(OLD_SERVER) && !has(SERVER) { OLD_SERVER } else { SERVER };
        let Some(program) = program else {
            toml_settings::remove(document, "mcp_servers", name);
            return Ok(());
        };
        let server = toml_settings::table(document, &["mcp_servers", name])?;
        toml_settings::set(server, "command", &program.path);
        server.remove("args");
        for (variable, value) in &program.variables {
            toml_settings::set(
                toml_settings::table(document, &["mcp_servers", name, "env"])?,
                variable,
                value,
            );
        }
        Ok(())
    })
}
