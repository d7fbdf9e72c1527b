//! `config.toml`, as people write it and get it wrong.

use crate::support::*;

#[test]
fn a_mistake_is_named_by_line_and_key_and_no_secret_is_repeated() {
    let home = Home::new();
    let telegram = "[channels.\"telegram:dave\"]\napi_url = \"http://127.0.0.1:1\"\n";
    for (config, complaint) in [
        (
            format!("{telegram}token = 12:secret\nchat_id = 1"),
            "line 3, key token: not valid TOML",
        ),
        (
            format!("{telegram}token = \"12:secret\"\nchatid = 1"),
            "line 4, channel \"telegram:dave\", key chatid: there is no such key",
        ),
        (
            format!("{telegram}token = \"12:secret\"\nchat_id = \"secret\""),
            "line 4, channel \"telegram:dave\", key chat_id",
        ),
        (
            format!("{telegram}token_env = \"12:secret\"\nchat_id = 1"),
            "a token itself goes in token",
        ),
        (
            format!("{telegram}token_env = \"UNSET\"\nchat_id = 1"),
            "the variable UNSET holds no token",
        ),
        (format!("{telegram}chat_id = 1"), "key token: it is missing"),
        (
            "[channels.\"ntfy:a\"]\nurl = \"127.0.0.1/secret\"".to_owned(),
            "line 2, channel \"ntfy:a\", key url",
        ),
        (
            "[channels.\"command:a\"]\nargv = [\"{title}\"]".to_owned(),
            "a fixed program first",
        ),
        (
            format!("{telegram}token\u{a0}= \"12:secret\""),
            "no-break space",
        ),
        ("[channels.\"sms:a\"]".to_owned(), "name it telegram:NAME"),
    ] {
        home.configure(&config);
        let deliver = home.run("deliver").exits(2).warns(complaint);
        let doctor = home.run("doctor").exits(1).says(complaint);
        assert!(!format!("{deliver:?}{doctor:?}").contains("secret"));
        home.run("deliver --watch").exits(2);
    }
    home.configure("token = \"secret\"");
    assert!(
        !home
            .run("doctor")
            .exits(1)
            .says("line 1, key \"token\"")
            .out
            .contains("secret")
    );
}

#[test]
fn a_broken_config_stops_only_what_needs_it() {
    let home = Home::new();
    home.configure("[channels");
    home.create("t", PUSHED);
    assert_eq!(home.unsent(), ["t"]);
    home.ok("check");
    home.refuses("create t --due 1d --notify ntfy:a", "config.toml: line 1");
    home.with("TICKLER_CONFIG", "~/missing.toml")
        .refuses("deliver", "does not exist");

    home.configure("[channels.\"ntfy:a\"]\n[channels.\"command:b\"]\nargv = [\"true\"]");
    home.create("valid", "--notify command:b");
    home.run("deliver")
        .exits(2)
        .says("Sent \"valid\"")
        .says("1 due tickler(s) are left to their own poller");
}

#[test]
fn a_config_saved_on_windows_works_from_wherever_it_is_named() {
    let server = FakeServer::start();
    let config = format!(
        "\u{feff}[Channels.\"Telegram:Group\"]\r\nToken_Env = \"BOT\"\r\nchat_id = \
         \"-1001\"\r\napi_url = \"{}/\"\r\n",
        server.url
    );
    let home = Home::new().with("TICKLER_CONFIG", "~/elsewhere.toml");
    for content in [
        config.clone().into_bytes(),
        config.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        home.write("elsewhere.toml", content);
        home.create("t", "--notify telegram:group");
        home.with("BOT", "1:abc\n").ok("deliver");
    }
    let requests = server.requests();
    assert!(
        requests.len() == 2
            && requests
                .iter()
                .all(|sent| sent.head.starts_with("POST /bot1:abc/sendMessage ")
                    && sent.body["chat_id"] == -1001)
    );
}
