//! `setup` for clients and the service.

use std::fs;

use crate::runs::basics::read;
use crate::support::*;

#[test]
fn each_client_keeps_what_it_had() {
    let json = "\u{feff}{\r\n\t// mine\r\n\t\"theme\" :  \"dark\"\r\n}\r\n";
    for (client, file, before) in [
        ("claude-code", ".claude.json", json),
        (
            "claude-code",
            ".claude/settings.json",
            "{\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"command\": \"beep\" }] \
             }\n    ]\n  }\n}\n",
        ),
        (
            "claude-desktop",
            if cfg!(target_os = "macos") {
                "Library/Application Support/Claude/claude_desktop_config.json"
            } else {
                ".config/Claude/claude_desktop_config.json"
            },
            json,
        ),
        (
            "codex",
            ".codex/config.toml",
            "\u{feff}model =  'm' # mine\r\n\r\n# the end\r\n",
        ),
        ("gemini", ".gemini/settings.json", json),
        ("cursor", ".cursor/mcp.json", json),
    ] {
        let home = Home::new().with("TICKLER_PATH", "~/elsewhere.json");
        let path = home.write(file, before);
        let content = || fs::read_to_string(&path).unwrap();
        home.ok(&format!("setup {client} --dry-run")).says(BIN);
        assert_eq!(content(), before);
        home.ok(&format!("setup {client}"));
        let after = content();
        assert!(
            after.contains(BIN) && after.contains("elsewhere.json"),
            "{after}"
        );
        home.ok(&format!("setup {client}")).says("already");
        home.ok("setup").says(&format!("{client:<16}set up"));
        assert_eq!(content(), after);
        home.ok(&format!("setup {client} --remove"));
        assert_eq!(content(), before);
        home.write(file, "[broken");
        home.run(&format!("setup {client}"))
            .exits(2)
            .warns("Nothing was changed");
        assert_eq!(content(), "[broken");
    }
}

#[test]
fn a_binary_in_a_cache_or_a_plugin_is_copied_out_of_it() {
    assert_copied_from(".npm/_npx/1/tickler");
    assert_copied_from(".claude/plugins/cache/market/tickler-mcp/0.1.0/bin/tickler");
}

fn assert_copied_from(path: &str) {
    let home = Home::new();
    let cached = home.write_script(path, "");
    Output::of(home.program("cp").arg(BIN).arg(&cached), "").exits(0);
    Output::of(home.program(cached).args(["setup", "cursor"]), "").exits(0);
    assert!(
        fs::read_to_string(home.path(".cursor/mcp.json"))
            .unwrap()
            .contains(".tickler/bin/tickler")
    );
    Output::of(
        home.program(home.path(".tickler/bin/tickler")).arg("check"),
        "",
    )
    .exits(0);
}

#[test]
#[ignore = "needs systemd-analyze"]
fn the_unit_is_valid_and_is_started_and_removed() {
    let home = Home::new();
    home.write_script("bin/systemctl", "#!/bin/sh\necho \"$@\" >>calls");
    let home = home
        .with(
            "PATH",
            format!("{}:/usr/bin:/bin", home.path("bin").display()),
        )
        .with("TICKLER_PATH", "~/100% a.json");
    let unit = home.path(".config/systemd/user/tickler.service");
    home.ok("setup service --dry-run").says("100%% a.json");
    assert!(!unit.exists() && read(&home, "calls") == "--user show-environment\n");
    home.ok("setup service");
    assert_eq!(
        Output::of(home.program("systemd-analyze").arg("verify").arg(&unit), "")
            .exits(0)
            .err,
        ""
    );
    home.ok("setup service --remove");
    let calls = fs::read_to_string(home.path("calls")).unwrap();
    assert!(
        calls.contains("--user restart tickler")
            && calls.contains("--user disable --now")
            && !unit.exists()
    );
}

#[test]
#[ignore = "needs systemd-analyze"]
fn the_unit_takes_an_odd_path_and_this_shells_zone_and_proxy() {
    let home = Home::new();
    home.write_script("bin/systemctl", "#!/bin/sh\n");
    let program = home.write_script("O'Brien's $tools/tickler", "");
    Output::of(home.program("cp").arg(BIN).arg(&program), "").exits(0);
    let home = home
        .with(
            "PATH",
            format!("{}:/usr/bin:/bin", home.path("bin").display()),
        )
        .with("TZ", "Asia/Tokyo")
        .with("SSL_CERT_FILE", "ca.pem")
        .with("https_proxy", "http://proxy.invalid:3128");
    Output::of(home.program(program).args(["setup", "service"]), "").exits(0);
    let unit = home.path(".config/systemd/user/tickler.service");
    let verified = Output::of(home.program("systemd-analyze").arg("verify").arg(&unit), "");
    assert_eq!(verified.exits(0).err, "");
    let unit = fs::read_to_string(unit).unwrap();
    for expected in [
        "TZ=Asia/Tokyo",
        "/ca.pem",
        "https_proxy=",
        "O'Brien's $$tools",
    ] {
        assert!(unit.contains(expected), "{unit}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_service_gets_the_agents_variables_and_a_token_goes_to_its_file() {
    let home = Home::new();
    home.write_script("bin/systemctl", "#!/bin/sh\n");
    home.write(".tickler/tokens.env", "BOT=1\nGH_TOKEN=old");
    let home = home
        .with("PATH", home.path("bin"))
        .with("CODEX_HOME", "/codex")
        .with("GH_TOKEN", "made-up");
    home.ok("setup service");
    let unit = read(&home, ".config/systemd/user/tickler.service");
    assert!(
        unit.contains("CODEX_HOME=/codex") && !unit.contains("made-up"),
        "{unit}"
    );
    assert_eq!(
        read(&home, ".tickler/tokens.env"),
        "BOT=1\nGH_TOKEN=made-up\n"
    );
}

#[test]
fn setup_gives_a_link_that_opens_the_app() {
    let server = FakeServer::start();
    let link = server.url.replace("http://", "ntfy://");
    Home::new()
        .ok(&format!("setup ntfy --server {}", server.url))
        .says(&link)
        .says("?secure=false");
}

#[test]
fn a_renamed_binary_knows_its_own_hooks() {
    let home = Home::new();
    Output::of(home.program("install").args([BIN, "remind-me"]), "").exits(0);
    let run = |line: &str| {
        Output::of(home.program(home.path("remind-me")).args(words(line)), "").exits(0)
    };
    run("setup codex");
    run("setup codex").says("already set up");
    run("setup --remove");
    assert!(!home.path(".codex").exists());
}
