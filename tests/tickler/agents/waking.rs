//! The hook that waits, and coming back after a usage limit.

use serde_json::json;

use crate::agents::cues::hook;
use crate::runs::basics::read;
use crate::support::*;

fn waiter(home: &Home, client: &str, session: &str) -> Running {
    let home = home.with("CLAUDE_PID", std::process::id().to_string());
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
fn a_client_that_only_reads_the_hook_is_not_kept_waiting() {
    let home = Home::new();
    let ours = home.with("CLAUDE_PID", std::process::id().to_string());
    for (home, field, value) in [
        (&home, "source", "startup"),
        (&ours, "transcript_path", "rollout-1.jsonl"),
        (&ours, "conversation_id", "c"),
        (&home.with("CLAUDE_PID", "2000000000"), "source", "startup"),
    ] {
        let event = json!({ "hook_event_name": "SessionStart", "session_id": "s", field: value });
        Output::of(
            &mut home.command("hook --wait claude-code"),
            &event.to_string(),
        )
        .exits(0);
    }
}

#[test]
fn a_reset_is_read_in_this_minute_and_with_a_date_and_a_plain_429_has_none() {
    for (message, dues) in [
        (
            "You've hit your limit · resets 12pm (UTC)",
            &["2026-12-25T12:05:00.000Z"][..],
        ),
        (
            "Usage limit reached. It will reset at Jan 15, 4:00 AM",
            &["2027-01-15T04:05:00.000Z"],
        ),
        ("429: too many requests per minute", &[]),
    ] {
        let home = Home::new().after("30s");
        hook(
            &home,
            "StopFailure",
            "s",
            json!({ "error": "rate_limit", "last_assistant_message": message }),
        );
        assert_eq!(each(&home.reply("list")["ticklers"], "due"), dues);
    }
}

#[cfg(unix)]
#[test]
fn a_job_follows_its_maker_through_a_clear_and_is_finished_once_told() {
    let home = Home::new();
    home.with("CLAUDE_CODE_SESSION_ID", "maker")
        .ok("after --title suite --project api -- sh -c 'exit 7'");
    eventually(|| home.titles("check --no-mark-fired") == ["suite"]);
    home.create("plain", "");
    let stranger = waiter(&home, "claude-code", "stranger").warning();
    assert!(stranger.starts_with("plain"), "{stranger}");
    hook(&home, "SessionEnd", "maker", json!({ "reason": "clear" }));
    hook(&home, "SessionStart", "next", json!({ "source": "clear" }));
    assert_eq!(home.titles("list --status pending"), ["plain"]);
}

#[cfg(unix)]
#[test]
fn a_job_is_shown_and_stopped() {
    let home = Home::new();
    home.ok("after --title nap -- sleep 600");
    home.ok("show nap").says("runs as process");
    home.ok("after --stop nap");
    eventually(|| home.titles("check --no-mark-fired") == ["nap"]);
    home.refuses("after --stop nap", "no job that is running");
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
        ["2026-12-25T14:05:00.000Z"]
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
