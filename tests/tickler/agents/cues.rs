//! Ticklers that come due when an agent does something.

use serde_json::{Value, json};

use crate::support::*;

/// Returns what the hook prints for an event in the directory `api`.
pub fn hook(home: &Home, name: &str, session: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = json!(name);
    fields["session_id"] = json!(session);
    fields["cwd"] = json!(home.path("api"));
    Output::of(&mut home.command("hook"), &fields.to_string())
        .exits(0)
        .out
}

fn is_held(home: &Home, tool: &str, input: Value) -> bool {
    let output = hook(
        home,
        "PreToolUse",
        "s",
        json!({ "tool_name": tool, "tool_input": input }),
    );
    assert_eq!(
        output.is_empty(),
        !output.contains(r#""permissionDecision":"deny""#)
    );
    !output.is_empty()
}

#[test]
fn a_deny_rule_holds_inside_a_job() {
    let home = Home::new();
    home.write(
        "api/.claude/settings.json",
        r#"{"permissions":{"deny":["Bash(git push:*)"]}}"#,
    );
    let is_denied = |inner: &str| {
        is_held(
            &home,
            "Bash",
            json!({ "command": format!("tickler after -- {inner}") }),
        )
    };
    assert_eq!(
        [
            "git push",
            "sh -c 'make && git push -f'",
            "git pushy",
            "make"
        ]
        .map(is_denied),
        [true, true, false, false]
    );
    assert_eq!(
        ["sudo -u x git push", "git push\nfi"].map(is_denied),
        [true, true]
    );
    home.write("api/.claude/settings.local.json", "{ broken");
    assert!(is_denied("make"));
}

#[test]
fn each_of_several_calls_that_are_made_at_once_is_held_back_once() {
    let home = Home::new();
    home.ok("create mind --when 'edit:*.{ts,tsx}'");
    let edit = |file: &str| {
        let call = json!({ "tool_use_id": "1", "tool_name": "Write", "tool_input": { "file_path": home.path("api").join(file) } });
        !hook(&home, "PreToolUse", "s", call).is_empty()
    };
    assert_eq!(
        ["a.ts", "web/b.tsx", "c.rs", "a.ts", "web/b.tsx"].map(edit),
        [true, true, false, false, false]
    );
}

#[test]
fn a_command_is_held_back_once_and_only_in_its_project() {
    let home = Home::new();
    home.ok("create changelog --when 'command:git push' --project api");
    home.ok("create elsewhere --when 'command:git status' --project web");
    let runs = |line: &str| is_held(&home, "Bash", json!({ "command": line }));
    assert!(!runs("git status"));
    assert_eq!(
        at_once(4, |_| runs("make && git push"))
            .into_iter()
            .filter(|&held| held)
            .count(),
        1
    );
    assert!(!runs("git push"));
    assert_eq!(home.titles("check"), ["changelog"]);
}

#[test]
fn an_edit_is_held_back_by_either_client() {
    let home = Home::new();
    let patch = |file: &str| {
        (
            "apply_patch",
            json!({ "command": format!("*** Begin Patch\n*** Update File: {file}\n") }),
        )
    };
    let edit = |file: &str| ("Edit", json!({ "file_path": home.path("api").join(file) }));
    for (glob, call) in [
        ("src/auth/**", &patch as &dyn Fn(&str) -> _),
        ("src/auth", &edit),
        ("token.*", &edit),
    ] {
        home.ok(&format!("create ask --when edit:{glob}"));
        for (file, is_cue) in [
            ("src/auth/../main.rs", false),
            ("src/auth/a/token.rs", true),
        ] {
            let (tool, input) = call(file);
            assert_eq!(is_held(&home, tool, input), is_cue, "{glob} {file}");
        }
    }
}

#[test]
fn neither_a_cue_from_elsewhere_nor_a_damaged_store_holds_a_call() {
    let home = Home::new();
    home.write(
        "in.json",
        json!({ "ticklers": [record(json!({ "due": FUTURE, "when": "command:ls" }))] }).to_string(),
    );
    home.ok("import in.json");
    assert!(!is_held(&home, "Bash", json!({ "command": "ls" })));
    home.write_store("{");
    assert!(!is_held(&home, "Bash", json!({ "command": "ls" })));
}

#[test]
fn a_branch_and_the_next_conversation_are_cues() {
    let home = Home::new();
    home.write("api/.git/HEAD", "ref: refs/heads/main\n");
    let inside = home
        .with("CLAUDE_CODE_SESSION_ID", "this")
        .with("CLAUDE_PROJECT_DIR", home.path("api"));
    assert_eq!(
        first(&inside, "create rebase --when branch:fix/a")["project"],
        "api"
    );
    inside.ok("create migrate --when session");
    assert_eq!(
        hook(&home, "SessionStart", "this", json!({ "source": "resume" })),
        ""
    );
    assert_eq!(
        hook(
            &home,
            "SessionStart",
            "other",
            json!({ "source": "compact" })
        ),
        ""
    );
    assert!(
        hook(
            &home,
            "SessionStart",
            "next",
            json!({ "source": "startup" })
        )
        .contains("migrate")
    );
    home.write("api/.git/HEAD", "ref: refs/heads/fix/a\n");
    assert!(hook(&home, "UserPromptSubmit", "next", json!({})).contains("rebase"));
}
