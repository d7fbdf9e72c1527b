//! The six tools, through rmcp's client.

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn all_six_tools() {
    let home = Home::new();
    let client = Client::start(&home).await;
    let recur = json!({
        "freq": "monthly",
        "byWeekday": ["WE"],
        "nth": -2,
        "ends": "2027-06-30",
        "tz": "Europe/Berlin",
    });
    let made = client
        .call(
            "create",
            json!({
                "title": "t",
                "due": "2026-12-23 9am",
                "recur": recur,
                "nag": { "every": "1d" },
            }),
        )
        .await;
    let id = text(&home.stored()[0]["id"]);
    assert!(text_of(&made).starts_with(&format!("Created tickler: {id}\n")));
    assert_eq!(home.get(&id)["creator"], "unknown");
    assert_eq!(client.reply("list", json!({})).await, home.reply("list"));
    assert_eq!(
        client.first("check", json!({ "mark_fired": false })).await["nagFireCount"],
        0
    );
    assert_eq!(client.first("check", json!({})).await["nagFireCount"], 1);
    assert_eq!(client.reply("check", json!({})).await["total"], 0);
    assert_eq!(
        client
            .first("snooze", json!({ "id": id, "until": "tomorrow 9am" }))
            .await["due"],
        "2026-12-26T08:00:00.000Z"
    );
    let next = &client.reply("complete", json!({ "id": &id[..4] })).await["ticklers"][1];
    assert_eq!(
        next["rule"],
        "↻ monthly -2WE 09:00 Europe/Berlin until Wed 2027-06-30"
    );
    assert_eq!(next["due"], "2027-01-20T08:00:00.000Z");
    client.reply("delete", json!({ "id": next["id"] })).await;
    assert_eq!(ids(&home.stored()), [id]);
}

#[tokio::test]
async fn schemas_are_flat_and_annotations_are_true() {
    fn is_flat(schema: &Value) -> bool {
        let known = [
            "type",
            "description",
            "properties",
            "required",
            "additionalProperties",
            "items",
            "enum",
            "minimum",
        ];
        let mut inner = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|each| each.values())
            .chain(schema.get("items"));
        schema["type"].is_string()
            && schema
                .as_object()
                .unwrap()
                .keys()
                .all(|key| known.contains(&key.as_str()))
            && inner.all(is_flat)
    }
    let home = Home::new();
    let tools = json!(Client::start(&home).await.0.list_all_tools().await.unwrap());
    let tools = tools.as_array().unwrap();
    assert!(tools.len() == 6 && tools.iter().all(|tool| is_flat(&tool["inputSchema"])));
    let with = |hint: &str| {
        tools
            .iter()
            .filter(|tool| tool["annotations"][hint] == true)
            .map(|tool| text(&tool["name"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(with("readOnlyHint"), ["tickler_list"]);
    assert_eq!(
        with("destructiveHint"),
        [
            "tickler_create",
            "tickler_complete",
            "tickler_delete",
            "tickler_snooze"
        ]
    );
    assert_eq!(with("idempotentHint"), ["tickler_list"]);
}

#[tokio::test]
async fn values_sent_as_json_strings_or_null_are_understood() {
    let home = Home::new();
    let client = Client::start(&home).await;
    let arguments = json!({
        "title": "[1]",
        "due": PAST,
        "tags": "[\"a\"]",
        "body": null,
        "tz": "UTC",
        "nag": "{\"every\": \"1d\", \"max\": \"3\"}",
        "recur": { "freq": "daily", "interval": 2.0, "nth": null },
    });
    let made = client.first("create", arguments).await;
    assert_eq!(
        [
            &made["title"],
            &made["tags"],
            &made["nag"]["max"],
            &made["recur"]["interval"]
        ],
        [&json!("[1]"), &json!(["a"]), &json!(3), &json!(2)]
    );
    assert_eq!(
        client
            .first("check", json!({ "mark_fired": "false" }))
            .await["nagFireCount"],
        0
    );
}

#[tokio::test]
async fn a_bad_argument_is_named_and_nothing_is_stored() {
    let home = Home::new();
    let client = Client::start(&home).await;
    for (field, value, complaint) in [
        (
            "recurr",
            json!({ "freq": "daily" }),
            "\"recurr\": there is no such argument",
        ),
        (
            "recur",
            json!({ "freq": "daily", "tz": "UTC", "every": 2 }),
            "\"recur.every\"",
        ),
        ("recur", json!({ "freq": "daily" }), "recur.tz: "),
        ("recur", json!({ "tz": "UTC" }), "recur.freq: it is missing"),
        (
            "recur",
            json!({ "freq": "daily", "byWeekday": ["MO"], "tz": "UTC" }),
            "recur.byWeekday: it does not fit",
        ),
        ("recur", json!("daily"), "recur: \"daily\" is not an object"),
        (
            "nag",
            json!({ "every": "1d", "max": 1.5 }),
            "nag.max: \"1.5\" is not a whole number",
        ),
        ("tags", json!(["a", 7]), "tags: "),
        ("title", json!(null), "title: it is missing"),
        ("due", json!("x".repeat(100_000)), "due: cannot read"),
    ] {
        let mut arguments = json!({ "title": "t", "due": PAST });
        arguments[field] = value;
        let error = client.error("create", arguments).await;
        assert!(error.starts_with(complaint) && error.len() < 400, "{error}");
    }
    assert!(
        client
            .error("list", json!({ "offset": -1 }))
            .await
            .starts_with("offset: ")
    );
    assert!(
        client
            .error("list", json!({ "id": "nothing" }))
            .await
            .contains("no tickler has the id")
    );
    assert!(!home.path(".tickler").exists());
}

#[tokio::test]
async fn the_server_outlives_damage_and_never_answers_from_a_stale_copy() {
    let home = Home::new();
    let client = Client::start(&home).await;
    for title in ["one", "two"] {
        // The store is rewritten in place at the same size, so that only its content shows the
        // change.
        home.write(
            ".tickler/ticklers.json",
            json!({ "ticklers": [record(json!({ "title": title }))] }).to_string(),
        );
        assert_eq!(client.first("check", json!({})).await["title"], title);
    }
    home.write_store("{");
    assert!(
        client
            .error("check", json!({}))
            .await
            .contains("ticklers.json")
    );
    home.seed(&[]);
    assert_eq!(client.reply("check", json!({})).await["total"], 0);
}

#[tokio::test]
async fn a_cut_check_fires_only_what_it_shows_and_starves_no_nag() {
    let home = Home::new();
    let nags: Vec<Value> = (0..60)
        .map(|_| record(json!({ "body": "x".repeat(300), "nag": { "every": "1d" } })))
        .collect();
    let plain: Vec<Value> = (0..200)
        .map(|_| record(json!({ "due": "2026-12-24" })))
        .collect();
    home.seed(
        &[
            &plain[..],
            &nags,
            &[record(json!({ "title": "newest", "due": NOW }))],
        ]
        .concat(),
    );
    let client = Client::start(&home).await;
    let mut shown = Vec::new();
    for _ in 0..5 {
        let reply = client.reply("check", json!({})).await;
        assert!(text(&reply["notes"][0]).contains("more are due"));
        shown.extend(
            reply["ticklers"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|each| each.get("nag").is_some())
                .cloned(),
        );
        let fired: Vec<Value> = home
            .stored()
            .into_iter()
            .filter(|each| each["nagFireCount"] == 1)
            .collect();
        assert_eq!(ids(&fired), ids(&shown));
    }
    assert_eq!(ids(&shown), ids(&nags));
    assert!(
        each(&client.reply("check", json!({})).await["ticklers"], "title")
            .contains(&"newest".to_owned())
    );
}

#[tokio::test]
async fn pages_cover_everything_whatever_the_text_holds() {
    let home = Home::new();
    let series = json!({
        "freq": "weekly",
        "byWeekday": ["MO", "TU", "WE", "TH", "SA", "SU"],
        "interval": 9999,
        "ends": "2099-01-01",
        "tz": "America/Argentina/Buenos_Aires",
    });
    let mut records = Vec::new();
    for (letter, length) in ["\u{1}", "\n", "\"", "😀", "\u{202e}"]
        .into_iter()
        .flat_map(|letter| [(letter, 1), (letter, 150), (letter, 30_000)])
    {
        let text = letter.repeat(length);
        let fields = json!({
            "title": text,
            "body": text,
            "tags": [text, text],
            "creator": text,
            "key": text,
            "recur": series,
            "nag": { "every": "1d" },
            "lastFiredAt": PAST,
        });
        records.extend((0..if length == 1 { 10 } else { 2 }).map(|_| record(fields.clone())));
    }
    let broken: Vec<Value> = (0..300)
        .map(|_| record(json!({ "due": "someday" })))
        .collect();
    home.seed(&[&records[..], &broken].concat());
    let client = Client::start(&home.with("TZ", "America/Argentina/Buenos_Aires")).await;
    let mut listed = Vec::new();
    while listed.len() < records.len() {
        let page = client
            .reply("list", json!({ "offset": listed.len() }))
            .await;
        listed.extend(each(&page["ticklers"], "id"));
        assert_eq!(
            page["notes"]
                .to_string()
                .contains(&format!("offset {}", listed.len())),
            listed.len() < records.len()
        );
    }
    assert_eq!(sorted(listed), ids(&records));
    let huge = records.last().unwrap();
    assert!(
        text(&client.first("complete", json!({ "id": huge["id"] })).await["body"]).ends_with('…')
    );
    let whole = client
        .call("list", json!({ "id": huge["id"] }))
        .await
        .structured_content
        .unwrap();
    assert_eq!(whole["ticklers"][0]["body"], huge["body"]);
    assert_eq!(
        each(
            &client.reply("list", json!({ "limit": 2 })).await["ticklers"],
            "id"
        )
        .len(),
        2
    );
}

#[tokio::test]
async fn each_everyday_wish_takes_one_call() {
    let home = Home::new();
    let client = Client::start(&home).await;
    let tools = json!(client.0.list_all_tools().await.unwrap());
    assert!(tools.to_string().chars().count() <= 7500);
    let blanks = json!({
        "title": "call",
        "due": "Friday afternoon",
        "tags": "a,b",
        "recur": { "freq": "" },
        "nag": {},
        "key": "",
        "toolCallId": 1, "action": "sendMessage", "sessionId": "1",
    });
    let call = client.first("create", blanks).await;
    assert_eq!(
        (&call["due"], &call["tags"]),
        (&json!("2026-12-25T14:00:00.000Z"), &json!(["a", "b"]))
    );
    let refusal = client
        .error("delete", json!({ "id": call["id"], "action": "restore" }))
        .await;
    assert!(refusal.contains("action"), "{refusal}");
    let every_other = json!({ "freq": "weekly", "interval": 2, "tz": "local" });
    client
        .reply(
            "create",
            json!({ "title": "bins", "due": "tuesday 7am", "recur": every_other }),
        )
        .await;
    let after_done = json!({ "freq": "daily", "interval": 3, "afterDone": true, "tz": "local" });
    client
        .reply(
            "create",
            json!({ "title": "water plants", "due": "dec 31 8am", "recur": after_done }),
        )
        .await;
    client
        .reply("create", json!({ "id": call["id"], "title": "call Acme" }))
        .await;
    let snoozed = client
        .first(
            "snooze",
            json!({ "id": "acme", "duration": "3 days", "note": "no answer" }),
        )
        .await;
    assert_eq!(snoozed["log"][0]["text"], "no answer");
    let skipped = client
        .reply("complete", json!({ "id": "bins", "skip": true }))
        .await;
    assert_eq!(skipped["ticklers"][1]["due"], "2027-01-12T07:00:00.000Z");
    client
        .reply(
            "complete",
            json!({ "id": skipped["ticklers"][0]["id"], "undo": true }),
        )
        .await;
    assert_eq!(
        each(
            &client.reply("list", json!({ "days": 7 })).await["ticklers"],
            "title"
        ),
        ["call Acme", "bins", "water plants"]
    );
    let holiday = json!({ "after": "dec 29", "before": "dec 31", "until": "jan 4 9am" });
    assert_eq!(
        each(&client.reply("snooze", holiday).await["ticklers"], "title"),
        ["bins"]
    );
    client
        .error("complete", json!({ "ids": [call["id"], "ffffffff"] }))
        .await;
    let plants = client.first("list", json!({ "query": "plants" })).await;
    let done = client
        .reply("complete", json!({ "ids": [call["id"], plants["id"]] }))
        .await;
    assert_eq!(done["ticklers"][2]["due"], "2026-12-28T08:00:00.000Z");
}

#[tokio::test]
async fn the_nags_that_waited_longest_come_first_and_leave_room_for_a_plain_tickler() {
    let home = Home::new();
    let nags: Vec<Value> = (0..30)
        .map(|_| record(json!({ "body": "x".repeat(5000), "nag": { "every": "1d" } })))
        .collect();
    home.seed(&[&nags[..], &[record(json!({ "title": "plain" }))]].concat());
    let mut shown = Vec::new();
    for day in 0.. {
        let reply = Client::start(&home.after(&format!("{}h", day * 25)))
            .await
            .reply("check", json!({}))
            .await;
        assert!(each(&reply["ticklers"], "title").contains(&"plain".to_owned()));
        let before = shown.len();
        shown.extend(
            each(&reply["ticklers"], "id")
                .into_iter()
                .filter(|id| ids(&nags).contains(id)),
        );
        assert!((1..30).contains(&(shown.len() - before)));
        let distinct: std::collections::HashSet<&String> = shown.iter().collect();
        assert_eq!(distinct.len(), shown.len().min(30));
        if distinct.len() == 30 {
            break;
        }
    }
}
