//! Kills, a full disk and a read-only directory.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use serde_json::json;

use crate::support::*;

fn has_temporary_files(home: &Home) -> bool {
    home.files().iter().any(|name| name.ends_with(".new"))
}

#[test]
fn a_full_disk_is_an_error_that_changes_nothing() {
    let home = Home::new();
    let history = finished(200);
    home.seed(&history);
    let limited = "trap '' XFSZ; ulimit -f 8; exec \"$0\" create t --due 1d";
    Output::of(home.program("/bin/sh").args(["-c", limited, BIN]), "")
        .exits(2)
        .warns("free some space");
    assert_eq!(
        (home.exported_ids(), home.notes("list")),
        (ids(&history), String::new())
    );
    assert!(!has_temporary_files(&home));
}

#[test]
fn a_read_only_dir_can_be_checked_but_not_changed() {
    let home = Home::new();
    home.create("t", "");
    let program = home.write_script("tickler", "");
    assert!(
        home.program("cp")
            .arg(BIN)
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let set_mode = |name: &str, mode| {
        fs::set_permissions(home.path(name), Permissions::from_mode(mode)).unwrap()
    };
    for (name, mode) in [
        ("", 0o755),
        (".tickler/ticklers.json", 0o444),
        (".tickler/ticklers.json.flock", 0o444),
        (".tickler", 0o555),
    ] {
        set_mode(name, mode);
    }
    let run = |line: &str| {
        let mut command = home.program(&program);
        // Nothing is read-only to root.
        if fs::metadata(&program).unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        Output::of(command.args(words(line)), "")
    };
    run("check").exits(1);
    run("create new --due 1d")
        .exits(2)
        .warns("check the permissions");
    run("doctor").exits(1).says("cannot write in");
    set_mode(".tickler", 0o700);
    assert_eq!(home.titles("list"), ["t"]);
}

/// The calls that change a file. Those that an architecture lacks are skipped.
const CALLS: &str =
    "openat write fsync fchmod ftruncate flock linkat rename renameat renameat2 unlink unlinkat";

/// Runs `line` again and again, each time in a fresh home and with `fault` at another system call,
/// and has `judge` look at what is left.
pub fn at_every_step(
    fault: &str,
    prepare: impl Fn(&Home),
    line: &str,
    judge: impl Fn(&Home, &Output),
) {
    let mut faults = 0;
    for call in words(CALLS) {
        for nth in 1.. {
            let home = Home::new();
            prepare(&home);
            let mut strace = home.program("strace");
            strace.args([
                "-f",
                "-o",
                "trace",
                "-e",
                &format!("trace=?{call}"),
                "-e",
                &format!("inject=?{call}:{fault}:when={nth}"),
            ]);
            let ran = Output::of(strace.arg(BIN).args(words(line)), "");
            let trace = fs::read_to_string(home.path("trace")).unwrap();
            judge(&home, &ran);
            home.create("afterwards", "");
            assert!(!has_temporary_files(&home));
            if !trace.contains("INJECTED") && !trace.contains("killed by") {
                break;
            }
            faults += 1;
        }
    }
    assert!(faults > 10, "only {faults} faults were injected");
}

const FAULTS: [&str; 2] = ["signal=KILL", "error=ENOSPC"];

#[test]
#[ignore = "needs strace"]
fn a_write_that_archives_is_whole_or_absent_at_every_step() {
    let mut records = finished(130);
    records.push(record(
        json!({ "id": "series", "recur": { "freq": "daily", "tz": "UTC" } }),
    ));
    for fault in FAULTS {
        at_every_step(
            fault,
            |home| home.seed(&records),
            "complete series",
            |home, ran| {
                let mut all = home.exported_ids();
                let pending = each(&home.reply("list --status pending")["ticklers"], "id");
                assert_eq!(pending.len(), 1);
                assert!(
                    pending != ["series"] || (ran.code != 0 && ran.out.is_empty()),
                    "acknowledged, but lost: {ran:?}"
                );
                all.retain(|id| id == "series" || *id != pending[0]);
                assert_eq!((all, home.notes("list")), (ids(&records), String::new()));
            },
        );
    }
}

#[test]
#[ignore = "needs strace"]
fn a_rewrite_of_the_archive_is_whole_or_absent_at_every_step() {
    let records = finished(130);
    let id = text(&records[0]["id"]);
    let prepare = |home: &Home| {
        home.seed(&records);
        home.ok(&format!("edit {} --title last", text(&records[129]["id"])));
    };
    for fault in FAULTS {
        at_every_step(fault, prepare, &format!("snooze {id} 1h"), |home, ran| {
            assert_eq!(home.exported_ids(), ids(&records));
            assert!(ran.code != 0 || home.titles("list --status pending") == ["old 0"]);
        });
        at_every_step(fault, prepare, &format!("delete {id}"), |home, ran| {
            let left = home.exported_ids();
            assert!(left == ids(&records[1..]) || (ran.code != 0 && left == ids(&records)));
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn deliver_loses_no_reminder_at_any_step() {
    let server = FakeServer::start();
    let prepare = |home: &Home| {
        home.configure(&format!(
            "[channels.\"ntfy:a\"]\nurl = \"{}/a\"",
            server.url
        ));
        home.create(&uuid::Uuid::new_v4().to_string(), "--notify ntfy:a");
    };
    at_every_step("signal=KILL", prepare, "deliver", |home, _| {
        home.ok("deliver");
        let title = &home.stored()[0]["title"];
        assert!(matches!(
            server
                .requests()
                .iter()
                .filter(|request| request.body["title"] == *title)
                .count(),
            1 | 2
        ));
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_costs_the_change_log_at_most_its_last_entry() {
    let prepare = |home: &Home| {
        home.create("first", "");
        home.ok("edit first --title second");
    };
    for fault in FAULTS {
        at_every_step(fault, prepare, "edit second --body new", |home, _| {
            while home.titles("list") == ["second"] {
                home.ok("undo");
            }
            assert_eq!(home.titles("list"), ["first"]);
        });
    }
}
