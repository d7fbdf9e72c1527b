//! Runs that work in a git worktree, and what each launch works out.

use std::process::Command;

use serde_json::json;

use crate::runs::basics::read;
use crate::support::*;

fn git(home: &Home, line: &str) -> String {
    let output = Command::new("git")
        .args(["-c", "user.name=a", "-c", "user.email=a@example.org"])
        .args(line.split(' '))
        .env("HOME", home.path(""))
        .current_dir(home.path("repo"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Makes a repository with a staged file and a hook that fails, and a run that is due in it.
fn scheduled(script: &str) -> Home {
    let home = Home::new().with("PATH", std::env::var("PATH").unwrap());
    home.configure(&format!(
        "[channels.\"run:a\"]\nargv = {}",
        json!(["sh", "-c", script])
    ));
    home.write("repo/a", "one");
    for line in ["init -q -b main", "add a", "commit -qm first"] {
        git(&home, line);
    }
    home.write("repo/staged", "mine");
    git(&home, "add staged");
    home.write_script("repo/.git/hooks/pre-commit", "#!/bin/sh\nexit 1");
    home.refuses(
        "create lint --due now --notify run:a --worktree",
        "not in a git repository",
    );
    Output::of(
        home.command("create lint --due now --notify run:a --worktree")
            .current_dir(home.path("repo")),
        "",
    )
    .exits(0);
    home
}

/// Returns the files that each of tickler's branches has changed, and asserts that nothing else is left.
fn work(home: &Home) -> Vec<String> {
    assert_eq!(git(home, "status --short --branch"), "## main\nA  staged");
    assert_eq!(git(home, "worktree list").lines().count(), 1);
    assert_eq!(
        std::fs::read_dir(home.path(".tickler/ticklers.json.runs/worktrees"))
            .map_or(0, Iterator::count),
        0
    );
    git(home, "branch --list --format=%(refname:short) tickler/*")
        .lines()
        .map(|branch| git(home, &format!("diff --name-only main {branch}")))
        .collect()
}

#[test]
fn what_a_run_has_changed_is_a_branch_however_it_ends() {
    for (script, files) in [
        ("echo two > a", &["a"][..]),
        ("echo x > b; exit 1", &["b"]),
        (
            "git checkout -q --detach; echo x > b; echo junk > .git",
            &["b"],
        ),
        ("true", &[]),
    ] {
        let home = scheduled(script);
        home.run("deliver");
        assert_eq!(work(&home), files, "{script}");
        assert_eq!(
            home.reply("runs")["runs"][0]["diffstat"].is_string(),
            !files.is_empty()
        );
    }
}

#[test]
fn a_run_that_asks_keeps_its_worktree_until_it_goes_on_or_is_dropped() {
    for (command, files) in [("answer lint staging", "b\nhalf"), ("delete lint", "half")] {
        let home = scheduled(
            "if grep -q staging; then cp half b; else echo x > half; echo 'ASK: where?'; fi",
        );
        home.run("deliver");
        home.ok(command);
        home.run("deliver");
        assert_eq!(work(&home), [files]);
    }
}

/// A stand-in for git kills `deliver` before or after its nth call, for each call that a run makes.
#[test]
fn after_a_kill_at_any_step_the_next_pass_loses_no_work_and_leaves_nothing() {
    for step in 1..=18 {
        let home = scheduled("echo two > a; echo x > $HOME/worked");
        let kill = format!(
            "echo >> $HOME/steps; [ $(wc -l < $HOME/steps) != {step} ] || {{ kill -9 $PPID; exit 1; }}"
        );
        home.write_script(
            "bin/git",
            &format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{kill}\ngit \"$@\" || exit\n{kill}"),
        );
        let path = format!(
            "{}:{}",
            home.path("bin").display(),
            std::env::var("PATH").unwrap()
        );
        home.with("PATH", path).command("deliver").output().unwrap();
        home.run("deliver");
        assert_eq!(
            work(&home),
            Vec::from_iter((read(&home, "worked") == "x\n").then_some("a")),
            "step {step}"
        );
    }
}

#[test]
fn each_launch_has_the_current_rules_and_no_secret_in_its_arguments() {
    let home = Home::new();
    home.write_script("bin/claude", "#!/bin/sh\necho \"$@\" > arguments\nwhile [ \"$1\" != --settings ]; do shift; done\n/bin/cat \"$2\" > settings\necho '{\"result\":\"ok\"}'");
    home.with("PATH", home.path("bin")).ok("setup run claude");
    home.write(
        ".claude/settings.json",
        r#"{"env":{"KEY":"hush"},"permissions":{"allow":["Bash"],"deny":["Read(.env)"]}}"#,
    );
    home.write("AGENTS.md", "Be brief.");
    home.create("t", "--notify run:claude");
    home.ok("deliver");
    let (arguments, settings) = (read(&home, "arguments"), read(&home, "settings"));
    assert!(
        arguments.contains("--max-budget-usd 5.0")
            && arguments.contains("instructions.md")
            && !arguments.contains("hush"),
        "{arguments}"
    );
    assert!(
        settings.contains("hush") && settings.contains("Read(.env)") && !settings.contains("Bash"),
        "{settings}"
    );
}
