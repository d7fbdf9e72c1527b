//! Sync against real servers and another real client, and against a stand-in for what goes wrong.

use std::net::TcpStream;

use crate::support::*;

/// Starts a CalDAV server, and returns it with its address.
pub fn serve(home: &Home, program: &str) -> (Running, String) {
    let address = free_address();
    let flags = match program {
        "radicale" => {
            format!(
                "--config '' --auth-type none --storage-filesystem-folder dav --server-hosts \
                 {address}"
            )
        }
        _ => format!("serve --defaults -d dav -l 127.0.0.1 -p {}", address.port()),
    };
    let server = Running::start(home.program(program).args(words(&flags)));
    eventually(|| TcpStream::connect(address).is_ok());
    (server, format!("http://{address}"))
}

/// Returns a home that syncs only when told to, and the list's address.
pub fn machine(server: &str) -> (Home, String) {
    let home = Home::new();
    Output::of(
        &mut home.command(&format!("setup sync {server}")),
        "me\npw\n",
    )
    .exits(0);
    let config = std::fs::read_to_string(home.path(".tickler/config.toml")).unwrap();
    home.configure(&format!("{config}auto = false\n"));
    (home, config.split('"').nth(1).unwrap().to_owned())
}

#[test]
#[ignore = "needs Radicale and Xandikos"]
fn two_machines_agree_field_by_field() {
    for program in ["radicale", "xandikos"] {
        let host = Home::new();
        let (_server, url) = serve(&host, program);
        let (a, _) = machine(&url);
        let (b, _) = machine(&url);
        let series = a.create("series", "--recur daily --tz UTC");
        let both = a.create("both", "");
        let gone = a.create("gone", "");
        a.ok("sync --dry-run").says("On the server: 3 added");
        for machine in [&a, &b] {
            machine.ok("sync");
        }
        a.ok(&format!("complete {series}"));
        a.after("1m")
            .ok(&format!("edit {both} --title early --body kept"));
        b.after("2m").ok(&format!("edit {both} --title late"));
        b.ok(&format!("delete {gone}"));
        for machine in [&a, &b, &a] {
            machine.after("3m").ok("sync");
        }
        for machine in [&a, &b] {
            assert_eq!(machine.titles("list --status pending"), ["late", "series"]);
            machine.ok("show late").says("kept").says("early");
            machine.ok("sync").says(
                "Here: 0 added, 0 changed, 0 deleted. On the server: 0 added, 0 changed, 0 deleted",
            );
        }
        a.ok(&format!("undo {gone}"));
        assert_eq!(a.titles("check"), ["late", "gone"]);
    }
}

#[test]
#[ignore = "needs Radicale"]
fn a_change_syncs_by_itself() {
    let host = Home::new();
    let (_server, url) = serve(&host, "radicale");
    let a = Home::new();
    let b = machine(&url).0;
    Output::of(&mut a.command(&format!("setup sync {url}")), "me\npw\n").exits(0);
    for title in ["x", "y", "z"] {
        a.create(title, "");
    }
    eventually(|| b.run("sync").code == 0 && sorted(b.titles("list")) == ["x", "y", "z"]);
}

#[test]
#[ignore = "needs Radicale, todoman and vdirsyncer"]
fn todoman_adds_completes_and_repeats() {
    let app = Home::new().with("LANG", "C.UTF-8");
    let (_server, url) = serve(&app, "radicale");
    let (home, list) = machine(&url);
    app.write("tasks/list/displayname", "list");
    app.write(
        ".config/todoman/config.py",
        "path = 'tasks/*'\ndate_format = '%Y-%m-%d'\ntime_format = '%H:%M'\ndefault_list = 'list'",
    );
    app.write(
        ".vdirsyncer/config",
        format!(
            "[general]\nstatus_path = \"~/status\"\n[pair p]\na = \"here\"\nb = \
             \"there\"\ncollections = null\n[storage here]\ntype = \"filesystem\"\npath = \
             \"~/tasks/list\"\nfileext = \".ics\"\n[storage there]\ntype = \"caldav\"\nurl = \
             \"{list}\"\nusername = \"me\"\npassword = \"pw\"\n"
        ),
    );
    let run =
        |program: &str, line: &str| Output::of(app.program(program).args(words(line)), "").exits(0);
    let finish = |title: &str| {
        run(
            "todo",
            &format!(
                "done {}",
                run("todo", &format!("--porcelain list --grep {title}")).json()[0]["id"]
            ),
        )
    };
    let exchange = || (home.ok("sync"), run("vdirsyncer", "sync"), home.ok("sync"));
    home.create("ours", "--recur daily --tz UTC");
    let repeating = "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\nBEGIN:VTODO\nUID:r@app\n\
                     DTSTAMP:20261201T000000Z\nSUMMARY:theirs\nDUE:20270104T090000Z\n\
                     RRULE:FREQ=WEEKLY\nEND:VTODO\nEND:VCALENDAR\n";
    app.write("tasks/list/r.ics", repeating);
    run("vdirsyncer", "discover");
    run("todo", "new added --due '2027-03-01 09:00'");
    exchange();
    home.ok("done theirs");
    exchange();
    finish("ours");
    finish("theirs");
    exchange();
    let pending = home.reply("list --status pending")["ticklers"].clone();
    assert_eq!(each(&pending, "title"), ["ours", "theirs", "added"]);
    assert_eq!(
        each(&pending, "due")[..2],
        ["2026-12-26T09:00:00.000Z", "2027-01-18T09:00:00.000Z"]
    );
}

#[test]
fn each_failure_is_explained_and_loses_nothing() {
    let home = Home::new();
    let server = FakeServer::start();
    home.create("t", "");
    home.run("sync").exits(2).warns("setup sync");
    home.configure("[sync]\nurl = \"http://dav.invalid/list/\"");
    home.run("sync").exits(2).warns("insecure");
    home.configure(&format!(
        "[sync]\nurl = \"{}/list/\"\nuser = \"me\"\npassword = \"hush\"\nauto = false\ntimeout = \
         \"1s\"",
        server.url
    ));
    let elsewhere = FakeServer::start();
    let redirect: &str = format!("301 Moved\r\nLocation: {}/", elsewhere.url).leak();
    for (answer, explanation) in [
        (
            Response::With("401 Unauthorized", "hush".to_owned()),
            "refused the login",
        ),
        (
            Response::With(redirect, String::new()),
            "is not given the password",
        ),
        (
            Response::With("207 Multi-Status", "<multistatus><response>".to_owned()),
            "not WebDAV",
        ),
        (
            Response::With("207 Multi-Status", "<multistatus/>".to_owned()),
            "not a calendar list",
        ),
        (Response::Hang, "no answer came"),
    ] {
        server.respond_with(move |_| answer.clone());
        assert!(!format!("{:?}", home.run("sync").exits(1).warns(explanation)).contains("hush"));
    }
    assert!(elsewhere.requests().is_empty() && home.notes("check").is_empty());
    home.after("25h")
        .run("check")
        .exits(1)
        .warns("Sync has failed since");
}

#[test]
fn a_spoilt_multiget_falls_back_to_single_files_and_an_idle_sync_is_one_request() {
    let home = Home::new();
    let server = FakeServer::start();
    home.configure(&format!(
        "[sync]\nurl = \"{}/list/\"\nauto = false",
        server.url
    ));
    server.respond_with(|request| {
        let file = |name: &str| {
            format!("<response><href>/list/{name}</href><getetag>1</getetag></response>")
        };
        let list = "<response><href>/list/</href><resourcetype><collection/><calendar/></\
                    resourcetype></response>";
        let body = match request.head.split(" HTTP").next().unwrap() {
            "PROPFIND /list/" => {
                format!(
                    "<multistatus>{list}{}{}</multistatus>",
                    file("a%20b.ics"),
                    file("bad.ics")
                )
            }
            "GET /list/a%20b.ics" => "BEGIN:VCALENDAR\nBEGIN:VTODO\nUID:a\nSUMMARY:good\nDUE:\
                                      20270101\nEND:VTODO\nEND:VCALENDAR"
                .to_owned(),
            _ => "<multistatus>\u{1}".to_owned(),
        };
        Response::With("200 OK\r\nConnection: close", body)
    });
    home.ok("sync").says("Here: 1 added").says("Left out: 1");
    let before = server.requests().len();
    home.ok("sync");
    assert_eq!(
        (server.requests().len() - before, home.titles("list")),
        (1, vec!["good".to_owned()])
    );
}
