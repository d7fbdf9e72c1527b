//! However much comes in, memory stays bounded.

use std::process::Command;

use serde_json::json;

use crate::support::*;

/// Runs tickler in 300 MB of address space, with what the shell command `input` prints on its
/// stdin.
fn confined(home: &Home, input: &str, line: &str) -> Command {
    let mut shell = home.program("/bin/sh");
    shell.args([
        "-c",
        &format!("{{ {input}; }} | (ulimit -v 300000; exec \"$0\" {line})"),
        BIN,
    ]);
    shell
}

#[test]
fn a_line_of_200_mb_gets_its_error_and_the_server_goes_on() {
    let ping = r#"echo; echo '{"jsonrpc":"2.0","id":2,"method":"ping"}'"#;
    let input = format!("head -c 200000000 /dev/zero | tr '\\0' x; {ping}");
    Output::of(&mut confined(&Home::new(), &input, ""), "")
        .exits(0)
        .says("limit of 4 MiB")
        .says(r#""id":2,"result""#);
}

#[test]
fn an_import_of_junk_takes_memory_in_proportion() {
    let home = Home::new();
    home.write(
        "junk.json",
        json!({ "ticklers": vec![0; 500_000] }).to_string(),
    );
    Output::of(&mut confined(&home, "cat junk.json", "import -"), "")
        .says("Imported 0")
        .warns("499900 more records");
}

#[test]
fn a_command_that_prints_without_end_is_not_listened_to() {
    let home = Home::new();
    let flood = json!([
        "sh",
        "-c",
        "head -c 400000000 /dev/zero | tr '\\0' x >&2; exit 3"
    ]);
    home.configure(&format!(
        "[channels.\"command:it\"]\nargv = {flood}\ntimeout = \"60s\""
    ));
    home.create("t", "--notify command:it");
    let ran = Output::of(&mut confined(&home, ":", "deliver"), "")
        .exits(1)
        .warns("exit status: 3");
    assert!(ran.err.len() < 70_000);
}
