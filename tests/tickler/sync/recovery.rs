//! Sync and merges after restores, deletions, refused logins and faulty servers.

use std::fs;
use std::net::TcpStream;
use std::path::PathBuf;

use serde_json::json;

use crate::support::*;
use crate::sync::servers::{machine, serve};

/// Two machines, and the Radicale that they share.
struct Shared {
    host: Home,
    a: Home,
    b: Home,
    _server: Running,
}

impl Shared {
    fn start() -> Self {
        let host = Home::new();
        let (server, url) = serve(&host, "radicale");
        Self {
            a: machine(&url).0,
            b: machine(&url).0,
            host,
            _server: server,
        }
    }

    fn settle(&self, after: &str) {
        for home in [&self.a, &self.b, &self.a] {
            home.after(after).ok("sync");
        }
    }

    /// Returns the server's file for the tickler `id`.
    fn file(&self, id: &str) -> PathBuf {
        let files = fs::read_dir(self.host.path("dav/collection-root/me/tickler")).unwrap();
        files
            .map(|entry| entry.unwrap().path())
            .find(|path| {
                fs::read_to_string(path).is_ok_and(|text| text.contains(&format!("UID:{id}")))
            })
            .unwrap()
    }

    fn edit_in_app(&self, id: &str, from: &str, to: &str) {
        let path = self.file(id);
        let text = fs::read_to_string(&path).unwrap();
        fs::write(path, text.replacen(from, to, 1)).unwrap();
    }

    fn shell(&self, script: &str) {
        Output::of(self.host.program("sh").args(["-c", script]), "").exits(0);
    }
}

fn pending(home: &Home) -> Vec<String> {
    sorted(home.titles("list --status pending"))
}

#[test]
#[ignore = "needs Radicale"]
fn a_restored_server_deletes_and_reverts_nothing() {
    let shared = Shared::start();
    let Shared { a, b, .. } = &shared;
    let [renamed, done, deleted] = ["old name", "done", "deleted"].map(|title| a.create(title, ""));
    shared.settle("0s");
    shared.shell("cp -r dav backup");
    let today = a.after("24h");
    today.ok(&format!("edit {renamed} --title 'new name'"));
    today.ok(&format!("done {done}"));
    today.ok(&format!("delete {deleted}"));
    shared.settle("24h");
    today.create("only on a", "");
    today.ok("sync");

    shared.shell("rm -r dav && cp -r backup dav");
    // The machine that fixes the server does not know of the newest tickler.
    b.after("48h").ok("sync").says("restored from a backup");
    shared.settle("48h");
    for home in [a, b] {
        assert_eq!(pending(home), ["new name", "only on a"]);
    }
}

#[test]
#[ignore = "needs Radicale"]
fn what_a_sync_deletes_is_named_once_and_can_be_undone_later() {
    let shared = Shared::start();
    let a = &shared.a;
    let id = a.create("passport", "--due 2030-01-01");
    a.ok("sync");
    fs::remove_file(shared.file(&id)).unwrap();
    a.ok("sync").says("A sync deleted \"passport\"");
    let undo = format!("undo {}", &id[..8]);
    a.ok("check --no-mark-fired").says(&undo);
    a.ok("check").says(&undo);
    assert_eq!(a.notes("check"), "");
    let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s" }).to_string();
    Output::of(&mut a.command("hook"), &event).says(&undo);
    assert_eq!(Output::of(&mut a.command("hook"), &event).out, "");

    a.create("a later change", "");
    a.ok(&undo);
    shared.settle("1m");
    assert_eq!(pending(&shared.b), ["a later change", "passport"]);
}

#[test]
#[ignore = "needs Radicale"]
fn the_guard_holds_back_only_deletions_and_is_a_warning_at_once() {
    let shared = Shared::start();
    let Shared { a, b, .. } = &shared;
    let ids = ["x", "y", "z"].map(|title| a.create(title, ""));
    shared.settle("0s");
    a.ok(&format!("delete {}", ids.join(" ")));
    a.create("new", "");
    a.ok("sync");
    b.run("sync").exits(1).warns("3 of the 3");
    assert_eq!(pending(b), ["new", "x", "y", "z"]);
    b.run("doctor").exits(1).says("--force");
    // The tickler that has arrived must not make the deletions look harmless.
    b.run("sync").exits(1);
    b.ok("sync --force");
    assert_eq!(pending(b), ["new"]);
    b.ok("doctor");
}

#[test]
#[ignore = "needs Radicale"]
fn an_edit_that_meets_a_completion_reaches_the_successor() {
    let shared = Shared::start();
    let Shared { a, b, .. } = &shared;
    let id = a.create("old", "--recur daily --tz UTC");
    shared.settle("0s");
    a.after("1m")
        .ok(&format!("edit {id} --title new --nag 2h --recur weekly:WE"));
    b.after("2m").ok(&format!("done {id}"));
    shared.settle("3m");
    for home in [a, b] {
        let reply = home.reply("list --status pending");
        assert_eq!(each(&reply["ticklers"], "title"), ["new"]);
        assert_eq!(reply["ticklers"][0]["due"], "2026-12-30T09:00:00.000Z");
        assert_eq!(reply["ticklers"][0]["nag"]["every"], "2h");
    }
}

#[test]
#[ignore = "needs Radicale"]
fn what_an_app_does_to_an_occurrence_carries_over() {
    let shared = Shared::start();
    let a = &shared.a;
    let first = a.create("plants", "--recur daily --interval 3 --after-done --tz UTC");
    let (second, due) = a.advance(&first);
    a.ok("sync");
    shared.edit_in_app(
        &second,
        "STATUS:NEEDS-ACTION",
        "PRIORITY:1\r\nSTATUS:CANCELLED",
    );
    a.after("1h").ok("sync");
    let third = &a.reply("list --status pending")["ticklers"][0];
    assert_eq!(due, "2026-12-28T09:00:00.000Z");
    assert_eq!(third["due"], "2026-12-31T09:00:00.000Z");
    let task = fs::read_to_string(shared.file(&text(&third["id"]))).unwrap();
    assert!(task.contains("PRIORITY:1"), "{task}");
}

#[test]
#[ignore = "needs Radicale"]
fn a_change_from_elsewhere_runs_no_program_but_a_completion_does() {
    let shared = Shared::start();
    let Shared { a, b, .. } = &shared;
    let config = fs::read_to_string(a.path(".tickler/config.toml")).unwrap();
    a.configure(&format!(
        "{config}[channels.\"command:c\"]\nargv = [\"true\"]"
    ));
    b.configure(&format!(
        "{config}[channels.\"command:c\"]\nelsewhere = true"
    ));
    for title in ["moved", "tagged", "noted"] {
        a.create(title, "--notify push");
    }
    a.create("series", "--notify push --recur daily --tz UTC");
    shared.settle("0s");
    for line in [
        "edit moved --due 2026-12-21",
        "edit tagged --tags t",
        "note noted n",
        "done series",
    ] {
        b.after("1m").ok(line);
    }
    shared.settle("2m");
    assert_eq!(a.after("24h").titles("deliver"), ["series"]);
    assert_eq!(
        a.after("24h")
            .notes("deliver")
            .matches("came by sync")
            .count(),
        3
    );
}

#[test]
#[ignore = "needs Radicale and Apache"]
fn a_server_that_asks_for_digest_takes_the_login() {
    let host = Home::new();
    let (_radicale, backend) = serve(&host, "radicale");
    let address = free_address();
    // This is the MD5 of `me:dav:pw`.
    host.write("users", "me:dav:85d2df6a8f4017409b45e2ef10a36825\n");
    let mut config = String::new();
    for module in "mpm_event authn_core authn_file authz_core authz_user auth_digest headers proxy \
                   proxy_http"
        .split_whitespace()
    {
        config += &format!("LoadModule {module}_module /usr/lib/apache2/modules/mod_{module}.so\n");
    }
    let root = host.path("");
    config += &format!(
        r#"
ServerName localhost
Listen {address}
PidFile pid
ErrorLog /dev/stderr
DefaultRuntimeDir .
ProxyPass / {backend}/
RequestHeader set Authorization "Basic bWU6cHc="
<Location />
AuthType Digest
AuthName dav
AuthUserFile users
Require valid-user
</Location>
"#
    );
    host.write("httpd.conf", config);
    let mut apache = host.program("/usr/sbin/apache2");
    let _apache = Running::start(apache.args(["-X", "-f", "httpd.conf", "-d"]).arg(root));
    eventually(|| TcpStream::connect(address).is_ok());

    let url = format!("http://{address}");
    let mut setup = host.command(&format!("setup sync {url}"));
    Output::of(&mut setup, "me\nwrong\n")
        .exits(1)
        .warns("refused the login");
    let (home, _) = machine(&url);
    home.create("t", "");
    home.ok("sync").says("On the server: 1 added");
}

/// Returns a home whose list is on a fake server. `more` ends its `[sync]` table.
fn with_fake_list(more: &str) -> (Home, FakeServer) {
    let home = Home::new();
    let server = FakeServer::start();
    home.configure(&format!("[sync]\nurl = \"{}/list/\"\n{more}", server.url));
    (home, server)
}

/// Returns a listing of the list itself, with `kind` as its type, and of `more`.
fn listing(kind: &str, more: &str) -> Response {
    let kind = format!("<resourcetype><collection/><{kind}/></resourcetype>");
    let list = format!("<response><href>/list/</href>{kind}</response>");
    Response::With(
        "207 Multi-Status\r\nConnection: close",
        format!("<multistatus>{list}{more}</multistatus>"),
    )
}

fn status(line: &'static str) -> Response {
    Response::With(line, String::new())
}

#[test]
fn a_listing_that_is_cut_short_deletes_nothing() {
    let (home, server) = with_fake_list("auto = false");
    home.create("t", "");
    server.respond_with(|_| listing("calendar", ""));
    home.ok("sync");
    let cut = "<response><href>/list/</href><status>HTTP/1.1 507 Insufficient</status></response>";
    server.respond_with(|_| listing("calendar", cut));
    home.run("sync").exits(1).warns("cut its listing short");
    assert_eq!(pending(&home), ["t"]);
}

#[test]
fn a_refused_login_is_a_warning_at_once_and_waits_an_hour_or_for_a_new_password() {
    let (home, server) = with_fake_list("user = \"me\"\npassword_env = \"PW\"");
    let home = home.with("PW", "wrong");
    server.respond_with(|_| status("401 Unauthorized"));
    let tries_after = |home: &Home| {
        home.run("sync --background");
        server.requests().len()
    };
    assert_eq!(tries_after(&home), 1);
    home.ok("check").warns("refused the login");
    assert_eq!(tries_after(&home.after("59m")), 1);
    assert_eq!(tries_after(&home.after("61m")), 2);
    assert_eq!(tries_after(&home.after("62m").with("PW", "new")), 3);
}

#[test]
fn a_trash_bin_stops_neither_an_upload_nor_a_deletion() {
    let (home, server) = with_fake_list("auto = false");
    let id = home.create("t", "");
    let old_name = format!("PUT /list/{id}.ics");
    server.respond_with(move |request| {
        if request.head.starts_with(&old_name) {
            status("403 Forbidden\r\nConnection: close")
        } else if request.head.starts_with("PUT") {
            status("201 Created\r\nETag: 1\r\nConnection: close")
        } else {
            listing("calendar", "")
        }
    });
    home.ok("sync").says("On the server: 1 added");

    let upload = server.requests().pop().unwrap();
    let path = upload.head.split(' ').nth(1).unwrap();
    let file = format!("<response><href>{path}</href><getetag>1</getetag></response>");
    server.respond_with(move |request| match request.head.starts_with("DELETE") {
        true if request.head.to_lowercase().contains("no-trashbin") => status("204 No Content"),
        true => status("403 Forbidden\r\nConnection: close"),
        false => listing("calendar", &file),
    });
    home.ok(&format!("delete {id}"));
    home.ok("sync").says("0 changed, 1 deleted");

    server.respond_with(|_| listing("deleted-calendar", ""));
    home.run("sync").exits(1).warns("trash bin");
    let setup = format!("setup sync {}/list/", server.url);
    Output::of(&mut home.command(&setup), "me\npw\n")
        .exits(1)
        .warns("trash bin");
}

#[test]
fn setup_gives_the_real_cause_behind_a_front_page_that_knows_no_webdav() {
    for (response, cause) in [
        ("401 Unauthorized", "refused the login"),
        ("301 Moved\r\nLocation: https://dav.invalid/", "dav.invalid"),
    ] {
        let server = FakeServer::start();
        server.respond_with(move |request| {
            if request.head.contains("well-known") {
                status(response)
            } else {
                status("405 Method Not Allowed\r\nConnection: close")
            }
        });
        let setup = format!("setup sync {}", server.url);
        Output::of(&mut Home::new().command(&setup), "me\npw\n")
            .exits(1)
            .warns(cause);
    }
}

fn merge(into: &Home, from: &Home) {
    Output::of(
        &mut into.command("import - --merge"),
        &from.ok("export").out,
    )
    .exits(0);
}

#[test]
fn a_merge_of_copies_joins_notes_and_passes_an_edit_on() {
    for (edited_at, completed_at) in [("1m", "2m"), ("2m", "1m")] {
        let a = Home::new();
        let b = Home::new();
        a.create("call", "");
        let series = a.create("old", "--recur daily --tz UTC");
        merge(&b, &a);
        a.after("1m").ok("note call they called back");
        b.after("2m").ok("edit call --tags work");
        a.after(edited_at).ok(&format!("edit {series} --title new"));
        b.after(completed_at).ok(&format!("done {series}"));
        merge(&a.after("3m"), &b);
        merge(&b.after("3m"), &a);
        for home in [&a, &b] {
            home.ok("show call").says("they called back").says("[work]");
            assert_eq!(pending(home), ["call", "new"]);
        }
    }
}

#[test]
fn a_change_costs_its_own_size_in_the_log_which_has_a_cap() {
    let home = Home::new();
    let id = home.create("t", "");
    let log_size = || {
        fs::metadata(home.beside_store(".changes.jsonl"))
            .unwrap()
            .len()
    };
    for number in 0..30 {
        home.ok(&format!("note {id} {number}{}", "x".repeat(1900)));
    }
    assert!(log_size() < 30 * 2300);
    home.ok("undo");
    home.ok("undo");
    assert_eq!(home.get(&id)["log"].as_array().unwrap().len(), 28);

    for number in 0..50 {
        home.ok(&format!("edit {id} --body {number}{}", "x".repeat(99_000)));
    }
    assert!(log_size() <= 8 << 20);
    home.ok("undo");
    assert!(text(&home.get(&id)["body"]).starts_with("48x"));
}
