//! Desktop notifications, on a real notification server: dunst, on a display and a bus of the test's own.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::*;

/// dunst offers a notification's buttons to its menu program, which presses the one that a file names.
const MENU: &str = "#!/bin/sh\ngrep \"^#$(cat \"$HOME/button\")\"\n";

pub struct Desktop {
    pub home: Home,
    dunst: Option<Running>,
    bus: Option<Running>,
    _display: Running,
}

impl Desktop {
    /// Starts a display and a bus, with no notification server yet.
    fn bare() -> Self {
        let home = Home::new();
        let display =
            Running::start(
                home.program("Xvfb")
                    .args(["-displayfd", "1", "-nolisten", "tcp"]),
            );
        // A bus address cannot hold the space in the home's path.
        let address = format!("unix:abstract=tickler-{}", uuid::Uuid::new_v4());
        // This bus starts no service on demand, so that a test decides when there is one.
        home.write(
            "bus.conf",
            format!(
                "<busconfig><listen>{address}</listen><policy context='default'><allow own='*'/>\
             <allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>"
            ),
        );
        home.write_script("menu", MENU);
        home.write("dunstrc", "[global]\nmarkup = full\ndmenu = ./menu\n");
        let home = home
            .with("DISPLAY", format!(":{}", display.line()))
            .with("DBUS_SESSION_BUS_ADDRESS", address)
            .with("TICKLER_NO_DESKTOP", "");
        let mut desktop = Self {
            home,
            dunst: None,
            bus: None,
            _display: display,
        };
        desktop.start_bus();
        desktop
    }

    pub fn start() -> Self {
        let mut desktop = Self::bare();
        desktop.start_dunst();
        desktop
    }

    fn start_bus(&mut self) {
        (self.dunst, self.bus) = (None, None);
        let bus = Running::start(
            self.home
                .program("dbus-daemon")
                .args(["--config-file=bus.conf", "--print-address"]),
        );
        bus.line();
        self.bus = Some(bus);
    }

    fn start_dunst(&mut self) {
        self.dunst = None;
        eventually(|| self.control("count").code != 0);
        self.dunst = Some(Running::start(
            self.home
                .program("sh")
                .args(["-c", "exec dunst -config dunstrc -print >>printed"]),
        ));
        eventually(|| self.control("count").code == 0);
    }

    fn control(&self, line: &str) -> Output {
        Output::of(self.home.program("dunstctl").args(words(line)), "")
    }

    /// Returns one field of each notification that has ever been shown.
    fn printed(&self, field: &str) -> Vec<String> {
        let printed = fs::read_to_string(self.home.path("printed")).unwrap_or_default();
        let values = printed
            .lines()
            .filter_map(|line| line.trim().strip_prefix(&format!("{field}: '")));
        values
            .map(|value| value.trim_end_matches('\'').to_owned())
            .collect()
    }

    #[track_caller]
    pub fn has_shown(&self, titles: &[&str]) {
        eventually(|| self.printed("summary").len() >= titles.len());
        assert_eq!(self.printed("summary"), titles);
    }

    #[track_caller]
    fn displays(&self, count: usize) {
        eventually(|| self.control("count displayed").out.trim() == count.to_string());
    }

    /// Waits until tickler has the server's reply. A server that dies before that gets a repeat.
    fn has_recorded(&self, id: &str) {
        let files = || {
            fs::read_dir(self.home.beside_store(".desktop"))
                .into_iter()
                .flatten()
                .flatten()
        };
        eventually(|| {
            files().any(|file| fs::read_to_string(file.path()).is_ok_and(|text| text.contains(id)))
        });
    }

    fn press(&self, label: &str) {
        self.displays(1);
        self.home.write("button", label);
        self.control("context").exits(0);
    }

    fn signal_dunst(&self, signal: &str) {
        let id = self.dunst.as_ref().unwrap().id().to_string();
        assert!(
            Command::new("kill")
                .args([signal, &id])
                .status()
                .unwrap()
                .success()
        );
    }
}

/// Counts the processes that have announced themselves.
fn waiting(home: &Home) -> usize {
    fs::read_dir(home.beside_store(".processes")).map_or(0, Iterator::count)
}

#[test]
#[ignore = "needs dunst"]
fn it_rings_once_changes_nothing_and_its_button_completes() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    let id = home.create(
        "pizza <b>&",
        "--due 10m --body '<i>oven</i> & off' --nag 1h",
    );
    home.ok("deliver");
    let before = fs::read(home.store()).unwrap();
    at_once(3, |_| home.after("10m").ok("deliver"));
    home.after("11m").ok("deliver");
    desktop.has_shown(&["pizza <b>&"]);
    assert_eq!(
        desktop.printed("body"),
        ["&lt;i&gt;oven&lt;/i&gt; &amp; off"]
    );
    assert_eq!(fs::read(home.store()).unwrap(), before);

    home.after("70m").ok("deliver");
    desktop.has_shown(&["pizza <b>&"; 2]);
    desktop.press("Done");
    eventually(|| home.get(&id)["status"] == "done");
    home.after("70m").ok("history").says("desktop");
    eventually(|| waiting(home) == 0);
}

#[test]
#[ignore = "needs dunst"]
fn a_snooze_rings_again_and_what_is_dealt_with_elsewhere_is_taken_down() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    let id = home.create("tea", "");
    home.ok("deliver");
    desktop.press("Snooze");
    eventually(|| home.get(&id)["due"] == "2026-12-25T12:10:00.000Z");
    home.after("10m").ok("deliver");
    desktop.has_shown(&["tea", "tea"]);
    desktop.displays(1);
    home.after("10m").ok("done tea");
    desktop.displays(0);
}

#[test]
#[ignore = "needs dunst"]
fn many_are_one_and_what_is_not_for_a_person_stays_silent() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    home.configure("[delivery]\nquiet = '11:00-13:00'\n[channels.'run:r']\nargv = ['true']");
    home.seed(&[record(
        json!({ "origin": { "session": "s", "cwd": "/", "own": true } }),
    )]);
    home.create("cue", "--when session");
    home.create("run", "--notify run:r");
    home.create("all day", "--due today");
    home.run("deliver");
    home.create("timed", "");
    home.run("deliver");
    desktop.has_shown(&["timed"]);
    for number in 0..5 {
        home.create(&format!("errand {number}"), "--due 1h");
    }
    home.after("1h").run("deliver");
    desktop.has_shown(&["timed", "6 reminders are due"]);

    home.configure("[desktop]\nnotify = false");
    home.create("off", "");
    home.after("1h").run("deliver");
    desktop.has_shown(&["timed", "6 reminders are due"]);
}

#[test]
#[ignore = "needs dunst"]
fn it_rings_beside_a_phone_that_advances_the_series_first() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    home.configure("[channels.'command:c']\nargv = ['true']");
    let id = home.create(
        "pill",
        "--due 1m --recur daily --tz UTC --auto-advance --notify command:c",
    );
    home.after("1m")
        .with("TICKLER_NO_DESKTOP", "1")
        .ok("deliver")
        .says("1 sent");
    home.after("2m").ok("deliver");
    desktop.press("Done");
    eventually(|| home.get(&id)["outcome"] != "unanswered");
    assert_eq!(home.titles("list --status pending"), ["pill"]);
}

#[test]
#[ignore = "needs dunst"]
fn a_desktop_that_is_absent_or_restarted_loses_nothing() {
    let mut desktop = Desktop::bare();
    let home = desktop.home.clone();
    let first = home.create("first", "");
    assert_eq!(
        home.with("DBUS_SESSION_BUS_ADDRESS", "unix:path=/no/bus")
            .ok("deliver")
            .err,
        ""
    );
    assert_eq!(home.ok("deliver").err, "");
    let watcher = Running::start(&mut home.command("deliver --watch"));
    desktop.start_dunst();
    desktop.has_recorded(&first);

    // The new server gives its first notification the id that the old one had.
    desktop.start_dunst();
    let second = home.create("second", "");
    desktop.press("Done");
    eventually(|| home.get(&second)["status"] == "done");
    assert_eq!(home.get(&first)["status"], "pending");

    desktop.has_recorded(&home.create("third", ""));
    desktop.start_bus();
    desktop.start_dunst();
    home.create("fourth", "");
    desktop.has_shown(&["first", "second", "third", "fourth"]);
    assert_eq!(watcher.rest(), NONE);
}

#[test]
#[ignore = "needs dunst"]
fn a_slow_desktop_holds_up_no_phone_and_rings_once() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    home.configure("[channels.'command:c']\nargv = ['true']");
    home.create("slow", "--notify command:c");
    desktop.signal_dunst("-STOP");
    home.ok("deliver").says("1 sent");
    home.ok("deliver");
    desktop.signal_dunst("-CONT");
    desktop.has_shown(&["slow"]);
    eventually(|| waiting(home) == 1);
    desktop.has_shown(&["slow"]);
}

#[test]
#[ignore = "needs dunst"]
fn a_conversations_waiter_and_a_job_ring_with_no_service() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    let _waiter = Running::start(&mut home.command("watch --wake"));
    home.create("stand up", "");
    desktop.has_shown(&["stand up"]);
    home.with("CLAUDE_CODE_SESSION_ID", "s")
        .ok("after --title build -- true");
    desktop.has_shown(&["stand up", "build"]);
}

#[test]
#[ignore = "needs dunst"]
fn a_waiter_still_rings_after_its_binary_is_upgraded() {
    let desktop = Desktop::start();
    let home = &desktop.home;
    let install = || Output::of(home.program("install").args([BIN, "tickler"]), "").exits(0);
    install();
    let _waiter = Running::start(home.program(home.path("tickler")).args(["watch", "--wake"]));
    eventually(|| waiting(home) == 1);
    install();
    home.create("stand up", "");
    desktop.has_shown(&["stand up"]);
}

#[test]
#[ignore = "needs dunst"]
fn one_command_sets_up_and_one_takes_it_all_back() {
    let desktop = Desktop::start();
    desktop
        .home
        .write_script("bin/systemctl", "#!/bin/sh\nexit 1");
    let home = &desktop.home.with(
        "PATH",
        format!("{}:/usr/bin:/bin", desktop.home.path("bin").display()),
    );
    home.write(".codex/config.toml", "model = 'm'\n");
    home.write_script("bin/cursor", "");
    let outside = || {
        let files = Output::of(
            home.program("find")
                .args([".", "-path", "./.tickler", "-prune", "-o", "-print"]),
            "",
        )
        .out;
        sorted(
            files
                .lines()
                .filter(|name| !name.starts_with("./.cache"))
                .map(str::to_owned)
                .collect(),
        )
    };
    let before = outside();
    assert!(
        home.at_terminal("add tea in 5 minutes", "")
            .contains("`tickler setup`")
    );
    assert!(
        home.at_terminal("setup", "n\n")
            .contains("Nothing was changed")
    );
    assert_eq!(outside(), before);

    let said = home.at_terminal("setup", "\n");
    assert!(
        said.contains("add tickler to codex")
            && said.contains("add tickler to cursor")
            && said.contains("Try:"),
        "{said}"
    );
    assert!(
        home.at_terminal("add pizza --due now", "")
            .contains("It will ring on this desktop.")
    );
    desktop.has_shown(&["A test from tickler", "pizza"]);

    home.with("CLAUDE_CONFIG_DIR", home.path("other/claude"))
        .ok("setup claude-code");
    home.ok("setup --remove")
        .says("Ended 1 waiting process")
        .says("ticklers.json");
    assert_eq!((outside(), waiting(home)), (before, 0));
    assert_eq!(home.titles("list"), ["pizza", "tea"]);
}
