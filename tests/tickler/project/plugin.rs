//! The manifests' own command lines, and each branch of the launcher.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn manifest(name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(format!("{ROOT}/{name}")).unwrap()).unwrap()
}

/// An installed plugin, with spaces in its paths and nothing on `PATH` but `~/bin`.
struct Plugin(Home);

impl Plugin {
    fn install() -> Self {
        let home = Home::new();
        let read = |name: &str| fs::read_to_string(format!("{ROOT}/{name}")).unwrap();
        home.write(
            "the plugin/.claude-plugin/plugin.json",
            read(".claude-plugin/plugin.json"),
        );
        // This machine's own tickler and cargo must stay out of reach.
        let usual = ":/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin";
        assert!(read("scripts/launch").contains(usual));
        home.write(
            "the plugin/scripts/launch",
            read("scripts/launch").replace(usual, ":$home/tools"),
        );
        fs::create_dir(home.path("tools")).unwrap();
        let link = "for tool; do ! path=$(command -v $tool) || ln -s $path tools/$tool; done";
        Output::of(
            home.program("/bin/sh").args(["-c", link, "sh"]).args(words(
                "cat cp cut find grep mkdir nohup rm sed setsid sleep tail tr",
            )),
            "",
        )
        .exits(0);
        Self(
            home.with("PATH", home.path("bin"))
                .with("CLAUDE_PLUGIN_ROOT", home.path("the plugin"))
                .with("CLAUDE_PLUGIN_DATA", home.path("its data")),
        )
    }

    fn expand(&self, word: &Value) -> String {
        text(word).replace(
            "${CLAUDE_PLUGIN_ROOT}",
            self.0.path("the plugin").to_str().unwrap(),
        )
    }

    fn server(&self) -> Output {
        let server = &manifest(".claude-plugin/plugin.json")["mcpServers"]["tickler-mcp"];
        let arguments = server["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|word| self.expand(word));
        Output::of(
            self.0
                .program(self.expand(&server["command"]))
                .args(arguments),
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
        )
    }

    fn hook(&self, event: &str) -> Value {
        let command =
            self.expand(&manifest("hooks/hooks.json")["hooks"][event][0]["hooks"][0]["command"]);
        let input = json!({
            "hook_event_name": event,
            "session_id": event,
            "cwd": "/",
            "prompt": "\"hook_event_name\":\"UserPromptSubmit\"",
        });
        let output = Output::of(
            self.0.program("/bin/sh").args(["-c", &command]),
            &input.to_string(),
        )
        .exits(0)
        .json();
        assert_eq!(output["hookSpecificOutput"]["hookEventName"], event);
        output
    }

    /// Returns what the hook tells the user when it has no tickler to run.
    fn excuse(&self) -> String {
        self.hook("UserPromptSubmit");
        text(&self.hook("SessionStart")["systemMessage"])
    }

    /// Writes a fake tickler that prints where it is.
    fn plant(&self, name: &str) {
        self.0
            .write_script(name, &format!("#!/bin/sh\necho 'tickler 1.0.0 in {name}'"));
    }
}

#[test]
fn every_file_has_the_same_version() {
    let marketplace = manifest(".claude-plugin/marketplace.json");
    assert_eq!(
        (
            &manifest(".claude-plugin/plugin.json")["version"],
            &marketplace["plugins"][0]["version"]
        ),
        (&json!(VERSION), &json!(VERSION))
    );
    assert!(
        fs::read_to_string(format!("{ROOT}/Cargo.lock"))
            .unwrap()
            .contains(&format!("name = \"tickler-mcp\"\nversion = \"{VERSION}\""))
    );
}

#[test]
fn the_server_and_both_hooks_run_and_the_skill_names_the_tools() {
    let plugin = Plugin::install();
    fs::create_dir_all(plugin.0.path(".cargo/bin")).unwrap();
    symlink(BIN, plugin.0.path(".cargo/bin/tickler")).unwrap();
    plugin.0.create("water the fern", "");
    for event in ["SessionStart", "UserPromptSubmit"] {
        assert!(plugin.hook(event).to_string().contains("water the fern"));
    }
    let skill = fs::read_to_string(format!("{ROOT}/skills/tickler/SKILL.md")).unwrap();
    let tools = each(&plugin.server().exits(0).json()["result"]["tools"], "name");
    assert!(
        tools.len() == 6
            && tools
                .iter()
                .all(|tool| skill
                    .contains(&format!("`mcp__plugin_tickler-mcp_tickler-mcp__{tool}`")))
    );
}

#[test]
fn each_place_beats_the_one_before() {
    let plugin = Plugin::install();
    plugin.plant("its data/0.0.1/bin/tickler");
    for place in [
        "bin/tickler",
        ".cargo/bin/tickler",
        &format!("its data/{VERSION}/bin/tickler"),
    ] {
        plugin.plant(place);
        plugin.server().says(&format!("in {place}"));
    }
    plugin.plant("chosen");
    Plugin(plugin.0.with("TICKLER_BIN", "~/chosen"))
        .server()
        .says("in chosen");
    let wrong = Plugin(plugin.0.with("TICKLER_BIN", "/no/\"such\"\\file"));
    wrong.server().exits(1).warns("TICKLER_BIN is");
    assert!(wrong.excuse().contains("/no/\"such\"\\file"));
}

#[test]
fn the_node_program_is_passed_over() {
    let plugin = Plugin::install();
    plugin
        .0
        .write_script("tools/node", "#!/bin/sh\n: >\"$HOME/node ran\"");
    for disguise in [
        "#!/usr/bin/env node\n",
        "#!/bin/sh\nexec node ../node_modules/tickler-mcp/cli.js",
        "#!/bin/sh\necho 0.9.0",
    ] {
        plugin.0.write_script(".cargo/bin/tickler", disguise);
        plugin.plant("bin/tickler");
        plugin.server().says("in bin/tickler");
    }
    assert!(!plugin.0.path("node ran").exists());
}

#[test]
fn without_cargo_it_says_what_to_install() {
    let plugin = Plugin::install();
    assert_eq!(plugin.server().exits(1).warns("Install Rust").out, "");
    assert!(
        plugin.excuse().contains("not being checked yet")
            && plugin.excuse().contains("Install Rust")
    );
}

#[test]
fn a_binary_that_fails_cannot_fail_a_prompt() {
    let plugin = Plugin::install();
    let broken = plugin.0.write_script("broken", "#!/bin/sh\nexit 2");
    assert!(
        Plugin(plugin.0.with("TICKLER_BIN", broken))
            .excuse()
            .contains("ended with status 2")
    );
}

#[test]
fn one_build_runs_at_a_time_and_a_failed_one_is_explained_and_tried_again() {
    let plugin = Plugin::install();
    let home = &plugin.0;
    let cargo = r#"#!/bin/sh
        echo "$1 $2 $3 $5" >>"$HOME/builds"
        [ -f "$4/scripts/launch" ] || exit 9
        until [ -e "$HOME/go" ] || [ ! -d "$HOME" ]; do sleep 0.05; done
        [ -e "$HOME/linker" ] || { echo 'error: linker "cc" not found' >&2; exit 101; }
        mkdir "$6/bin" && cp "$HOME/built" "$6/bin/tickler""#;
    home.write_script(".cargo/bin/cargo", cargo);
    plugin.plant("built");
    let lock = home.path(&format!("its data/{VERSION}/build.pid"));
    assert!(plugin.excuse().contains("it is not built") && !home.path("its data").exists());

    at_once(4, |_| plugin.server().exits(0).says("\"tools\":[]"));
    assert!(plugin.excuse().contains("first build is running"));
    home.write("go", "");
    eventually(|| !lock.exists());
    assert!(plugin.excuse().contains("linker \"cc\" not found"));

    home.write("linker", "");
    // This is the lock as a restart of the machine would leave it.
    fs::write(&lock, "4194000\n").unwrap();
    plugin
        .server()
        .exits(0)
        .warns("linker \"cc\" not found")
        .warns("building it in the background");
    eventually(|| {
        home.path(&format!("its data/{VERSION}/bin/tickler"))
            .exists()
    });
    eventually(|| plugin.server().out.contains("in built"));
    assert_eq!(
        fs::read_to_string(home.path("builds")).unwrap(),
        "install --locked --path --root\n".repeat(2)
    );
}

#[test]
fn the_first_launch_answers_at_once_and_offers_the_tools_when_they_are_built() {
    let plugin = Plugin::install();
    let home = &plugin.0;
    let cargo = format!(
        "#!/bin/sh\nuntil [ -e \"$HOME/go\" ] || [ ! -d \"$HOME\" ]; do sleep 0.05; done\nmkdir \
         \"$6/bin\" && cp -s '{BIN}' \"$6/bin/tickler\""
    );
    home.write_script(".cargo/bin/cargo", &cargo);
    let mut server = Running::start(
        home.program("/bin/sh")
            .arg(home.path("the plugin/scripts/launch")),
    );
    let client = json!({ "name": "test", "version": "1" });
    server.request(
        1,
        "initialize",
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
    );
    assert!(text(&server.message()["result"]["instructions"]).contains("building"));
    home.write("go", "");
    assert_eq!(
        server.message()["method"],
        "notifications/tools/list_changed"
    );
    server.request(2, "tools/list", json!({}));
    assert_eq!(each(&server.message()["result"]["tools"], "name").len(), 6);
}
