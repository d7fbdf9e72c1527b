//! Where each agent's client keeps its settings, and how tickler is put into them or taken out.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::hooks::{HookFormat, Hooks, Shell, Waking};
use super::program::Program;
use super::record::Record;
use super::rewrite::Rewrite;
use super::{Mode, Reporter, SetupState, json_settings, servers, toml_settings};
use crate::config::Settings;
use crate::config::environment::{dir_or_in_home, in_home};
use crate::util::env::text_variable;
use crate::util::error::Result;
use crate::util::files;
use crate::util::process::find_program;
use crate::util::text::shell_word;

/// A program that runs an agent.
#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Gemini,
    Cursor,
}

/// The files that a client reads. They may be one and the same.
#[derive(Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct SettingsFiles {
    servers: PathBuf,
    hooks: Option<PathBuf>,
}

impl SettingsFiles {
    fn in_dir(dir: &Path, servers: &str, hooks: &str) -> Self {
        Self {
            servers: dir.join(servers),
            hooks: Some(dir.join(hooks)),
        }
    }
}

impl Client {
    /// Every client that `setup` knows.
    pub const ALL: [Self; 5] = [
        Self::ClaudeCode,
        Self::ClaudeDesktop,
        Self::Codex,
        Self::Gemini,
        Self::Cursor,
    ];

    /// Returns the client's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::ClaudeDesktop => "claude-desktop",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
        }
    }

    /// Returns whether tickler is set up in this client.
    pub(super) fn state(self) -> Result<SetupState> {
        let files = self.files()?;
        if self.has_plugin() {
            return Ok(SetupState::of(["the plugin".to_owned()]));
        }
        Ok(match self.plan(&files, None) {
            Ok(removals) if removals.is_empty() => SetupState::NotSetUp,
            Ok(_) => SetupState::In(vec![files.servers.display().to_string()]),
            Err(error) => SetupState::Unknown(error),
        })
    }

    /// Whether the client's program is on `PATH`, or it has a directory for its settings.
    pub fn is_installed(self) -> bool {
        let program = match self {
            Self::ClaudeCode => "claude",
            _ => self.name(),
        };
        let has_dir = |files: SettingsFiles| {
            files
                .hooks
                .unwrap_or(files.servers)
                .parent()
                .is_some_and(Path::exists)
        };
        find_program(program, &text_variable("PATH").unwrap_or_default()).is_some()
            || self.files().is_ok_and(has_dir)
    }

    /// Returns the paths of the files that [`Self::set_up`] would change.
    pub fn files_to_change(self, program: &Program) -> Result<Vec<String>> {
        if self.has_plugin() {
            return Ok(Vec::new());
        }
        let rewrites = self.plan(&self.files()?, Some(program))?;
        Ok(rewrites
            .iter()
            .map(|rewrite| rewrite.path().display().to_string())
            .collect())
    }

    /// Puts tickler into the client's settings, or takes it out.
    pub fn set_up(self, mode: Mode, settings: &Settings, report: Reporter) -> Result<()> {
        let name = self.name();
        let has_changes = if mode.remove {
            self.remove(mode.dry_run, report)?
        } else if self.has_plugin() {
            report("The plugin is on, and brings the server and the hooks. Nothing was changed.");
            return Ok(());
        } else {
            self.add(&Program::current(settings)?, mode.dry_run, report)?
        };
        match (has_changes, mode.remove) {
            (false, true) => report(&format!(
                "tickler is not set up in {name}; nothing to remove."
            )),
            (false, false) => report(&format!("tickler is already set up in {name}.")),
            (true, _) if mode.dry_run => {}
            (true, false) if self == Self::Codex => report(
                "Restart codex, and trust the new hooks when it asks; until then it skips them, \
                 and so does `codex exec`. It runs tickler's tools without asking, unless you \
                 have set default_tools_approval_mode.",
            ),
            (true, _) => report(&format!("Restart {name} for the change to take effect.")),
        }
        if mode.remove && !mode.dry_run {
            Record::remove_leftovers()
        } else {
            Ok(())
        }
    }

    /// Registers `program`. Returns whether that changes anything.
    fn add(self, program: &Program, dry_run: bool, report: Reporter) -> Result<bool> {
        let files = self.files()?;
        let rewrites = self.plan(&files, Some(program))?;
        if !dry_run {
            program.install()?;
            Record::update(|record| {
                record.clients.insert((self, files));
                for rewrite in &rewrites {
                    record.will_write(rewrite.path());
                }
            })?;
        }
        apply_all(&rewrites, dry_run, report)?;
        if self
            .hooks()
            .is_some_and(|hooks| hooks.shell != Shell::Posix)
        {
            for (name, value) in &program.variables {
                let value = shell_word(value);
                report(&format!(
                    "The hooks need {name} from your account; run `setx {name} {value}`."
                ));
            }
        }
        Ok(!rewrites.is_empty())
    }

    /// Takes tickler out of the client's settings, wherever `setup` has found them. Returns whether
    /// that changes anything.
    pub fn remove(self, dry_run: bool, report: Reporter) -> Result<bool> {
        let mut places = Record::load()?.clients;
        places.insert((self, self.files()?));
        let mut has_changes = false;
        for (_, files) in places.iter().filter(|(client, _)| *client == self) {
            let rewrites = self.plan(files, None)?;
            apply_all(&rewrites, dry_run, report)?;
            has_changes |= !rewrites.is_empty();
        }
        Ok(has_changes)
    }

    fn files(self) -> Result<SettingsFiles> {
        Ok(match self {
            Self::ClaudeCode => SettingsFiles {
                servers: dir_or_in_home("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"),
                hooks: Some(dir_or_in_home("CLAUDE_CONFIG_DIR", ".claude")?.join("settings.json")),
            },
            Self::ClaudeDesktop => {
                let dir = match std::env::consts::OS {
                    "macos" => in_home("Library/Application Support")?,
                    "windows" => desktop_settings_on_windows()?,
                    _ => dir_or_in_home("XDG_CONFIG_HOME", ".config")?,
                };
                SettingsFiles {
                    servers: dir.join("Claude").join("claude_desktop_config.json"),
                    hooks: None,
                }
            }
            Self::Codex => SettingsFiles::in_dir(
                &dir_or_in_home("CODEX_HOME", ".codex")?,
                "config.toml",
                "hooks.json",
            ),
            Self::Gemini => SettingsFiles::in_dir(
                &dir_or_in_home("GEMINI_CLI_HOME", "")?.join(".gemini"),
                "settings.json",
                "settings.json",
            ),
            Self::Cursor => SettingsFiles::in_dir(&in_home(".cursor")?, "mcp.json", "hooks.json"),
        })
    }

    fn hooks(self) -> Option<Hooks> {
        let on_windows = |shell| if cfg!(windows) { shell } else { Shell::Posix };
        Some(match self {
            Self::ClaudeCode => Hooks {
                events: &[
                    "SessionStart",
                    "UserPromptSubmit",
                    "PreToolUse",
                    "Stop",
                    "StopFailure",
                    "SessionEnd",
                ],
                waking: Some(Waking {
                    events: &["SessionStart", "Stop", "StopFailure"],
                    client: self.name(),
                    setting: "asyncRewake",
                }),
                format: HookFormat::Groups { timeout: 10 },
                shell: if has_git_bash() {
                    Shell::Posix
                } else {
                    on_windows(Shell::Pwsh)
                },
            },
            Self::ClaudeDesktop => return None,
            Self::Codex => Hooks {
                events: &[
                    "SessionStart",
                    "UserPromptSubmit",
                    "PreToolUse",
                    "SessionEnd",
                ],
                waking: Some(Waking {
                    events: &["SessionStart"],
                    client: self.name(),
                    setting: "async",
                }),
                format: HookFormat::Groups { timeout: 10 },
                shell: on_windows(Shell::Pwsh),
            },
            // Gemini CLI counts its timeout in milliseconds.
            Self::Gemini => Hooks {
                events: &["SessionStart", "BeforeAgent"],
                waking: None,
                format: HookFormat::Groups { timeout: 10_000 },
                shell: on_windows(Shell::Pwsh),
            },
            Self::Cursor => Hooks {
                events: &["sessionStart"],
                waking: None,
                format: HookFormat::Versioned,
                shell: on_windows(Shell::Pwsh),
            },
        })
    }

    /// Returns the changes that register `program`. With no program, they take tickler out.
    fn plan(self, files: &SettingsFiles, program: Option<&Program>) -> Result<Vec<Rewrite>> {
        let mut servers_file = Rewrite::open(&files.servers)?;
        match self {
            Self::Codex => toml_settings::edit(&mut servers_file, |document| {
                servers::update_toml(document, program)
            })?,
            _ => json_settings::edit(&mut servers_file, |top| servers::update_json(top, program))?,
        }
        let mut hooks_file = None;
        if let Some(path) = &files.hooks
            && let Some(hooks) = self.hooks()
        {
            let file = if *path == files.servers {
                &mut servers_file
            } else {
                hooks_file.insert(Rewrite::open(path)?)
            };
            json_settings::edit(file, |top| match program {
                Some(program) => hooks.add(top, program),
                None => hooks.remove(top),
            })?;
        }
        Ok([Some(servers_file), hooks_file]
            .into_iter()
            .flatten()
            .filter(Rewrite::changes_anything)
            .collect())
    }

    pub fn has_plugin(self) -> bool {
        let plugins = self.enabled_plugins().unwrap_or_default();
        plugins
            .iter()
            .any(|(name, is_enabled)| name.starts_with("tickler-mcp@") && is_enabled == true)
    }

    fn enabled_plugins(self) -> Option<serde_json::Map<String, Value>> {
        if self != Self::ClaudeCode {
            return None;
        }
        let path = self.files().ok()?.hooks?;
        let text = files::read_text(&path).ok()??;
        let settings: Value = serde_json::from_str(&text).ok()?;
        settings["enabledPlugins"].as_object().cloned()
    }
}

fn apply_all(rewrites: &[Rewrite], dry_run: bool, report: Reporter) -> Result<()> {
    for rewrite in rewrites {
        if dry_run {
            rewrite.show(report);
        } else {
            rewrite.apply(report)?;
        }
    }
    Ok(())
}

/// Returns the directory that holds Claude Desktop's own. The packaged app reads a private copy of
/// the roaming directory.
fn desktop_settings_on_windows() -> Result<PathBuf> {
    let packages = dir_or_in_home("LOCALAPPDATA", "AppData/Local")?.join("Packages");
    let package = std::fs::read_dir(packages)
        .into_iter()
        .flatten()
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with("Claude_"));
    match package {
        Some(package) => Ok(package.path().join("LocalCache").join("Roaming")),
        None => dir_or_in_home("APPDATA", "AppData/Roaming"),
    }
}

/// Whether Claude Code on Windows runs hooks in Git Bash. Without that, it uses PowerShell.
fn has_git_bash() -> bool {
    let path = text_variable("PATH").unwrap_or_default();
    text_variable("CLAUDE_CODE_GIT_BASH_PATH").is_some()
        || std::env::split_paths(&path).any(|dir| dir.join("git.exe").is_file())
}
