//! Waits for checks, reviews, issues, releases and changes. A script stands in for `gh`.

use serde_json::{Value, json};

use crate::runs::basics::read;
use crate::support::*;

fn with_gh() -> Home {
    let home = Home::new();
    home.write_script("bin/gh", "#!/bin/sh\necho \"$@\" >> asked\ncase $(/bin/cat answer) in\n'\"'*) [ $1 != run ] || exec /bin/cat runs; /bin/cat answer >&2; exit 1;;\n*) /bin/cat answer;;\nesac");
    home.with("PATH", home.path("bin"))
}

/// Returns after which of GitHub's answers the wait is over. A text is an error of `gh`.
fn ends_after(home: &Home, answers: &[Value]) -> Option<usize> {
    (1..).zip(answers).position(|(round, answer): (u32, _)| {
        home.write("answer", answer.to_string());
        let later = home.after(&format!("{}m", round * 6));
        later.run("deliver");
        later.run("check --no-mark-fired --json").json()["total"] != 0
    })
}

#[test]
fn each_wait_can_be_said() {
    for (words, condition, due) in [
        ("when CI passes", "checks:.=passed", "2027-01-08"),
        ("when the checks on PR 12 finish", "checks:12", "2027-01-08"),
        ("when PR 12 is approved", "review:12=approved", "2027-01-08"),
        ("once issue #34 is closed", "issue:34", "2027-01-08"),
        (
            "when Acme/api-2 has a new release",
            "release:Acme/api-2",
            "2027-01-08",
        ),
        ("before I push", "command:git push", "9999"),
        ("next time I am on main", "branch:main", "9999"),
    ] {
        let made = first(&Home::new(), &format!("add tidy up {words}"));
        assert_eq!(
            (
                &*text(&made["title"]),
                &*text(&made["when"]),
                &text(&made["due"])[..due.len()]
            ),
            ("tidy up", condition, due)
        );
    }
}

#[test]
fn a_wait_ends_only_with_what_it_is_for() {
    let review = |login, state, at| json!({ "state": "OPEN", "author": { "login": "me" }, "reviews": [{ "author": { "login": login }, "state": state, "submittedAt": at }] });
    let (before, after) = ("2026-12-25T11:00:00Z", "2026-12-25T12:01:00Z");
    let release = |at, is_draft| json!({ "tagName": "v1", "publishedAt": at, "isDraft": is_draft });
    for (condition, answers) in [
        (
            "review:12",
            vec![
                review("sam", "COMMENTED", before),
                review("me", "COMMENTED", after),
                review("sam", "DISMISSED", after),
                review("sam", "COMMENTED", after),
            ],
        ),
        (
            "review:12=approved",
            vec![
                json!({ "reviewDecision": "REVIEW_REQUIRED", "latestReviews": [{ "state": "APPROVED" }] }),
                json!({ "latestReviews": [{ "state": "APPROVED" }] }),
            ],
        ),
        (
            "release:a/b",
            vec![
                json!("release not found"),
                release(after, true),
                release(after, false),
            ],
        ),
        (
            "issue:a/b#3",
            vec![
                json!("run: gh auth login"),
                json!({ "state": "OPEN" }),
                json!({ "state": "CLOSED" }),
            ],
        ),
        (
            "checks:topic",
            vec![
                json!({ "state": "OPEN" }),
                json!("no pull requests found for branch"),
            ],
        ),
    ] {
        let home = with_gh();
        home.write(
            "runs",
            r#"[{"name":"CI","conclusion":"success","headSha":"a"}]"#,
        );
        home.ok(&format!("create t --when {condition}"));
        assert_eq!(
            ends_after(&home, &answers),
            Some(answers.len() - 1),
            "{condition}"
        );
    }
}

#[test]
fn waits_on_one_item_share_a_request_which_slows_down_and_obeys_a_limit() {
    let home = with_gh();
    home.write("answer", r#"{"state":"OPEN"}"#);
    let conditions = ["checks", "review", "pr", "checks", "review"]
        .iter()
        .cycle()
        .zip(0..100)
        .map(|(kind, number)| format!("{kind}:{}", number / 10 + 1));
    conditions.for_each(|condition| drop(home.ok(&format!("create t --when {condition}"))));
    let requests_by = |time: &str| {
        home.after(time).run("deliver");
        read(&home, "asked").lines().count()
    };
    assert_eq!(
        ["1s", "10s", "25s", "2h", "122m"].map(requests_by),
        [10, 10, 20, 30, 30]
    );
    home.write("answer", r#""API rate limit exceeded""#);
    assert_eq!(["3h", "190m", "200m"].map(requests_by), [40, 40, 50]);
}

#[test]
fn a_change_is_found_after_the_first_test_and_a_failure_is_none() {
    let home = Home::new();
    home.configure("[conditions.page]\nargv = [\"/bin/cat\", \"{arg}\"]\nchanges = true");
    home.ok("create look --when page:answer");
    home.run("deliver");
    assert_eq!(
        ends_after(&home, &[json!(40), json!(40), json!(35)]),
        Some(2)
    );
    home.ok("show look").says("- 40").says("+ 35");
}
