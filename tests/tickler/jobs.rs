//! `after`, and the end of a process.

use std::fs;

use crate::runs::basics::read;
use crate::support::*;

fn start(home: &Home, flags: &str, script: &str) {
    Output::of(
        home.command(&format!("after {flags} -- sh -c")).arg(script),
        "",
    )
    .exits(0);
}

fn when_due(home: &Home) -> String {
    eventually(|| home.run("check").code == 1);
    home.run("check").out
}

#[test]
fn a_job_comes_due_with_its_exit_code_and_its_last_lines() {
    let home = Home::new();
    start(
        &home,
        "--title build",
        "until [ -e go ]; do sleep 0.1; done; seq 100; printf '\\033[31mfailed' >&2; exit 7",
    );
    home.ok("check");
    home.write("go", "");
    let shown = when_due(&home);
    assert!(
        ["build", "exit code 7", "| 82\n", "| failed\n"]
            .iter()
            .all(|part| shown.contains(part))
            && !shown.contains("| 81\n"),
        "{shown}"
    );
    let file = shown
        .split_once("output is in ")
        .unwrap()
        .1
        .split_once(".log")
        .unwrap()
        .0;
    assert!(
        fs::read_to_string(format!("{file}.log"))
            .unwrap()
            .starts_with("1\n2\n")
    );
}

#[test]
fn endless_output_is_cut_in_the_middle() {
    let home = Home::new();
    start(&home, "", "yes | head -c 20000000; echo the end");
    assert!(when_due(&home).contains("| the end"));
    let sizes = fs::read_dir(home.beside_store(".jobs"))
        .unwrap()
        .map(|entry| entry.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() < 18_000_000);
}

#[test]
fn a_job_that_has_lost_its_watcher_comes_due_and_says_so() {
    let home = Home::new();
    start(&home, "", "kill -9 $PPID");
    assert!(when_due(&home).contains("cut off by a restart"));
}

#[test]
fn its_end_reaches_the_phone_with_no_service() {
    let home = with_recorder("");
    start(&home, "--title build --notify both", "true");
    eventually(|| read(&home, "sent") == "build\n");
}

#[test]
fn nothing_starts_unless_its_tickler_can_be_kept() {
    let home = Home::new();
    home.refuses("after -- no-such-program", "no program");
    home.refuses("after --nag-max 2 -- touch ran", "requires a nag");
    home.with("TICKLER_RUN", "x")
        .refuses("after -- touch ran", "a run");
    home.write_store("{");
    home.run("after -- touch ran").exits(2);
    assert!(!home.path("ran").exists());
}

#[test]
fn the_end_of_a_process_holds_and_so_does_another_with_its_id() {
    let home = Home::new();
    let mut sleeper = home.program("sleep").arg("600").spawn().unwrap();
    home.create("ended", &format!("--due 1d --when exit:{}", sleeper.id()));
    home.create(
        "reused",
        &format!("--due 1d --when exit:{}@earlier", sleeper.id()),
    );
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["reused"]);
    sleeper.kill().unwrap();
    sleeper.wait().unwrap();
    home.ok("deliver");
    assert_eq!(home.titles("check"), ["ended", "reused"]);
}
