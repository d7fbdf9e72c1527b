//! Confines Claude Code. It reads no settings file of its own, so it is given what it needs from them.

use std::io::Write;

use serde_json::{Value, json};

use super::{Bounds, Confined, Outcome};
use crate::config::claude_settings;
use crate::config::environment::RUN_VARIABLE;
use crate::store::SideFile;
use crate::util::{files, platform};

/// The user's settings that say how to reach a model, and allow nothing.
const LOGIN_SETTINGS: [&str; 5] = [
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "env",
    "model",
];
const INSTRUCTION_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];

pub fn confine(
    program: &mut Confined,
    bounds: &Bounds,
    file: impl Fn(&str) -> SideFile,
) -> Outcome {
    let Some(place) = program.position("--settings", |value| value.contains("PermissionRequest"))
    else {
        return Ok(());
    };
    let mut settings: Value = serde_json::from_str(&program.argv[place + 1])?;
    let user = claude_settings::of_user()?;
    for name in LOGIN_SETTINGS
        .into_iter()
        .filter(|&name| !user[name].is_null())
    {
        settings[name] = user[name].clone();
    }
    if let Some(variables) = settings.get_mut("env").and_then(Value::as_object_mut) {
        variables.remove(RUN_VARIABLE);
    }
    let mut denied: Vec<String> =
        serde_json::from_value(settings["permissions"]["deny"].take()).unwrap_or_default();
    denied.extend(claude_settings::deny_rules(bounds.project)?);
    // A rule about the checkout holds for the worktree's copy of it too.
    let (project, top) = (
        bounds.project.to_string_lossy(),
        bounds.top.to_string_lossy(),
    );
    denied.extend(
        denied
            .clone()
            .iter()
            .filter(|rule| project != top && rule.contains(&*project))
            .map(|rule| rule.replace(&*project, &top)),
    );
    denied.extend(
        bounds
            .secret
            .iter()
            .flat_map(|path| ["", "/**"].map(|below| format!("Read(/{}{below})", path.display()))),
    );
    // Its memory, which later conversations load, is writable even when it is turned off.
    denied.extend(claude_settings::user_dir().map(|dir| format!("Edit(/{}/**)", dir.display())));
    settings["permissions"]["deny"] = json!(denied);
    settings["autoMemoryEnabled"] = json!(false);

    // The settings may hold a secret, and every user can read a program's arguments.
    let settings_file = file("settings.json");
    program.argv[place + 1] = settings_file.path().to_string_lossy().into_owned();
    settings_file.save(&settings)?;
    program.files.push(settings_file);

    let mut instructions: Vec<String> = Vec::new();
    for dir in bounds
        .dir
        .ancestors()
        .take_while(|dir| dir.starts_with(bounds.top))
    {
        for name in INSTRUCTION_FILES {
            let text =
                files::read_text(&dir.join(name))?.filter(|text| !instructions.contains(text));
            instructions.extend(text);
        }
    }
    if !instructions.is_empty() {
        let file = file("instructions.md");
        file.remove();
        write!(
            platform::private_file()
                .create_new(true)
                .open(file.path())?,
            "The project's instructions:\n\n{}",
            instructions.join("\n\n")
        )?;
        program.argv.extend([
            "--append-system-prompt-file".to_owned(),
            file.path().to_string_lossy().into_owned(),
        ]);
        program.files.push(file);
    }
    program
        .argv
        .extend(bounds.budget.into_iter().flat_map(|left| {
            [
                "--max-budget-usd".to_owned(),
                format!("{:.4}", left.max(0.0001)),
            ]
        }));
    if let Some(place) = program
        .position("--permission-mode", |mode| mode == "default")
        .filter(|_| bounds.may_edit)
    {
        "acceptEdits".clone_into(&mut program.argv[place + 1]);
    }
    Ok(())
}
