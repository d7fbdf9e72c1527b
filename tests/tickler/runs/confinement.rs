//! A run knows why it starts, says how it went, and does no harm unasked.

use serde_json::json;

use crate::runs::basics::{RUN, outcomes, read, reporting};
use crate::support::*;

fn with_gh(home: &Home, output: &str) -> Home {
    home.write_script("bin/gh", &format!("#!/bin/sh\necho '{output}'"));
    home.with(
        "PATH",
        format!("{}:/usr/bin:/bin", home.path("bin").display()),
    )
}

#[test]
fn a_condition_holds_for_the_end_that_it_names() {
    let (closed, failed) = (
        r#"{"state":"CLOSED"}"#,
        r#"{"status":"completed","conclusion":"failure"}"#,
    );
    for (condition, output, word, starts) in [
        ("pr:12", closed, "closed", true),
        ("pr:12=merged", closed, "closed", false),
        ("ci:57=failed", failed, "failure", true),
        ("ci:57=passed", failed, "failure", false),
    ] {
        let home = with_gh(&reporting("cat", ""), output);
        home.create("job", &format!("--due 1d {RUN} --when {condition}"));
        home.ok("deliver");
        home.ok("deliver");
        assert_eq!(read(&home, "starts") == "x", starts, "{condition}");
        assert!(read(&home, "reports").contains(word), "{condition}");
        assert_eq!(home.titles("check").is_empty(), starts);
    }
}

#[test]
fn at_its_deadline_a_run_starts_only_if_a_last_test_holds() {
    let home = reporting("true", "");
    home.create("absent", &format!("--due 1h {RUN} --when file:absent"));
    home.create("present", &format!("--due 2h {RUN} --when file:present"));
    home.write("present", "");
    home.after("3h").ok("deliver");
    assert_eq!(outcomes(&home.after("3h")), ["done", "skipped"]);
    assert_eq!(home.after("3h").titles("check"), ["absent"]);
    assert!(read(&home, "reports").contains("Not run: absent"));
}

#[test]
fn a_failure_has_its_reason_and_the_result_so_far() {
    let home = reporting("echo two of three; echo '**FAILED:** no login'", "");
    home.create("job", RUN);
    home.run("deliver").exits(1);
    assert_eq!(
        read(&home, "reports"),
        "Failed: job: no login.\n\nSo far: two of three\n"
    );
}

#[test]
fn a_run_changes_only_what_its_series_made_and_the_report_lists_it() {
    let script = format!(
        "t='{BIN}'; ($t done passport; $t delete passport; $t done follow; $t create follow --due \
         1d) >/dev/null; echo NOTHING_TO_REPORT"
    );
    for (more, pending) in [
        ("", &["follow", "job", "passport"][..]),
        ("edit_others = true", &["follow", "job"]),
    ] {
        let home = reporting(&script, more);
        home.create("passport", "--due 9d");
        home.create("job", &format!("{RUN} --due now --recur hourly --tz UTC"));
        home.ok("deliver");
        home.after("1h").ok("deliver");
        assert_eq!(
            sorted(home.after("1h").titles("list --status pending")),
            pending
        );
        let reports = read(&home, "reports");
        assert!(reports.contains("complete \"follow\""), "{reports}");
        assert_eq!(reports.contains("passport"), !more.is_empty());
    }
}

#[test]
fn past_its_budget_a_channel_skips_the_days_runs_and_says_so_once() {
    let output = json!({ "is_error": false, "result": "NOTHING_TO_REPORT", "total_cost_usd": 3.0 });
    let home = reporting(
        &format!("echo '{output}'"),
        "format = \"claude\"\nbudget = 5",
    );
    home.create("job", &format!("{RUN} --due now --recur hourly --tz UTC"));
    for (wait, starts) in [("0h", 1), ("1h", 2), ("2h", 2), ("3h", 2), ("12h", 3)] {
        home.after(wait).ok("deliver");
        assert_eq!(read(&home, "starts").len(), starts);
    }
    assert_eq!(read(&home, "reports").matches("have cost $6.00").count(), 1);
}

#[test]
fn an_argv_that_takes_the_users_rules_is_found_and_fixed() {
    let home = Home::new();
    let claude = home.write_script("bin/claude", "#!/bin/sh\necho '{\"result\":\"working\"}'");
    home.write(
        ".claude/settings.json",
        r#"{"permissions":{"allow":["Bash"],"deny":["Read(.env)"]}}"#,
    );
    let argv = json!([
        claude,
        "-p",
        "--output-format",
        "json",
        "--permission-mode",
        "dontAsk",
        "--allowedTools",
        "mcp__tickler",
        "Edit"
    ]);
    home.configure(&format!("[channels.\"run:claude\"]\nargv = {argv}"));
    let home = home.with("PATH", home.path("bin"));
    home.run("doctor").exits(1).says("setup run claude");
    home.ok("setup run claude");
    let config = read(&home, ".tickler/config.toml");
    for part in [
        r#""--setting-sources", """#,
        r#""mcp__tickler", "Edit"]"#,
        "CronCreate",
        "budget = 5.0",
    ] {
        assert!(config.contains(part), "{part} in {config}");
    }
    home.ok("doctor");
    home.ok("setup run claude");
    assert_eq!(read(&home, ".tickler/config.toml"), config);
}
