//! The recipes in the guide work as they are written, with the real programs.

use std::fs;

use serde_json::json;

use crate::support::*;

/// A title that a shell or a parser of options would change.
const AWKWARD_TITLE: &str = "--call Dr O'Neill; $(echo \"now\") *";

#[test]
#[ignore = "needs apprise"]
fn apprise_sends_a_title_as_it_is() {
    let page = fs::read_to_string(format!("{ROOT}/docs/guide/recipes.md")).unwrap();
    let (_, table) = page.split_once("```toml").unwrap();
    let server = FakeServer::start();
    let home = Home::new();
    home.configure(table.split_once("```").unwrap().0);
    home.write(".config/apprise.conf", server.url.replace("http:", "json:"));
    home.seed(&[record(
        json!({ "title": AWKWARD_TITLE, "body": "- ask", "notify": "command:apprise" }),
    )]);

    home.ok("deliver");
    let [request] = &server.requests()[..] else {
        panic!("one message was expected");
    };
    assert_eq!(request.body["title"], AWKWARD_TITLE);
    assert!(text(&request.body["message"]).starts_with("- ask (due "));
    assert!(home.unsent().is_empty());
}

#[test]
#[ignore = "needs ssh and asyncssh"]
fn the_ssh_script_is_a_command_and_a_server() {
    let (laptop, remote) = (Home::new(), Home::new());
    Output::of(
        laptop
            .program("ssh-keygen")
            .args(["-t", "ed25519", "-N", "", "-f", "key"]),
        "",
    )
    .exits(0);
    remote.write_script(".cargo/bin/tickler", &format!("exec '{BIN}' \"$@\""));
    let mut python = remote.program("python3");
    let server = Running::start(
        python
            .arg(format!("{ROOT}/.ci/ssh_server.py"))
            .arg(laptop.path("key.pub")),
    );
    let port = server.line();
    laptop.write(
        "ssh_config",
        format!(
            "Host home\nHostName 127.0.0.1\nPort {port}\nIdentityFile key\nIdentitiesOnly yes\n\
             UserKnownHostsFile known_hosts\nStrictHostKeyChecking accept-new\n"
        ),
    );
    // ssh looks for its config in the account's home, whatever HOME says.
    laptop.write_script("bin/ssh", "exec /usr/bin/ssh -F ssh_config \"$@\"");
    let laptop = laptop.with(
        "PATH",
        format!("{}:/usr/bin:/bin", laptop.path("bin").display()),
    );
    let run = |arguments: &[&str], input: &str| {
        let mut script = laptop.program("sh");
        Output::of(
            script
                .arg(format!("{ROOT}/docs/tickler-over-ssh.sh"))
                .args(arguments),
            input,
        )
    };

    run(
        &["create", "--due", "2020-01-01 9am", "--", AWKWARD_TITLE],
        "",
    )
    .exits(0)
    .says("09:00 Europe/Berlin");
    assert_eq!(remote.titles("check"), [AWKWARD_TITLE]);
    run(&["check"], "").exits(1);
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    assert_eq!(run(&[], &ping.to_string()).exits(0).json()["id"], 1);
    drop(server);
    run(&["check"], "").exits(255).warns("Connection refused");
}
