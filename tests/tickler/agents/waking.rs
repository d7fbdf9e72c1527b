//! The hook that waits, and coming back after a usage limit.

use serde_json::json;

use crate::agents::cues::hook;
use crate::runs::basics::read;
use crate::support::*;

fn waiter(home: &Home, client: &str, session: &str) -> Running {
    let mut waiter = Running::start(&mut home.command(&format!("hook --wait {client}")));
    waiter.send(
        json!({ "hook_event_name": "Stop", "session_id": session, "cwd": home.path("api") })
            .to_string(),
    );
    waiter.close_input();
    waiter
}

fn hit_limit(home: &Home) -> String {
    let message = "You've hit your limit · resets 3pm (Europe/Berlin)";
    hook(
        home,
        "StopFailure",
        "s",
        json!({ "error": "rate_limit", "last_assistant_message": message }),
    )
}

#[test]
fn claude_code_is_woken_by_exit_2_with_the_title_first() {
    let home = Home::new();
    let mut waiter = waiter(&home, "claude-code", "s");
    home.create("chase the invoice", "");
    assert!(waiter.warning().starts_with("chase the invoice"));
    assert_eq!(waiter.wait(), Some(2));
    assert_eq!(hook(&home, "UserPromptSubmit", "s", json!({})), "");
}

#[test]
fn codex_is_woken_by_its_own_command_until_its_conversation_ends() {
    let home = Home::new();
    home.write_script("bin/codex", "#!/bin/sh\necho \"$@\" >> queued");
    let mut waiter = waiter(&home.with("PATH", home.path("bin")), "codex", "s");
    home.create("chase", "");
    eventually(|| read(&home, "queued").starts_with("queue --thread=s --message=chase"));
    hook(&home, "SessionEnd", "s", json!({}));
    assert_eq!(
        (waiter.wait(), read(&home, "queued").lines().count()),
        (Some(0), 1)
    );
}

#[test]
fn a_script_with_one_prompt_is_not_kept_waiting() {
    let home = Home::new().with("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    home.create("chase", "");
    assert_eq!(waiter(&home, "claude-code", "s").wait(), Some(0));
}

#[test]
fn a_usage_limit_keeps_one_tickler_until_the_user_goes_on() {
    let home = Home::new();
    assert!(hit_limit(&home).contains("claude --resume s"));
    hit_limit(&home);
    assert_eq!(
        each(&json!(home.stored()), "due"),
        ["2026-12-25T14:01:00.000Z"]
    );
    hook(&home, "UserPromptSubmit", "other", json!({}));
    assert_eq!(home.stored().len(), 1);
    hook(&home, "UserPromptSubmit", "s", json!({}));
    home.configure("[agents]\nkeep_schedules = false");
    assert_eq!((hit_limit(&home), home.stored().len()), (String::new(), 0));
}

#[test]
fn the_reset_wakes_its_own_conversation_and_only_if_the_user_wants_that() {
    for (resumes, session, title) in [
        (true, "s", "The usage limit"),
        (true, "other", "plain"),
        (false, "s", "plain"),
    ] {
        let home = Home::new();
        home.configure(&format!("[agents]\nresume_after_limit = {resumes}"));
        hit_limit(&home);
        home.create("plain", "--due 150m");
        assert!(
            waiter(&home.after("3h"), "claude-code", session)
                .warning()
                .starts_with(title),
            "{resumes} {session}"
        );
    }
}
