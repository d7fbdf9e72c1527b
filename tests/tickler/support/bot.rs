//! A stand-in for Telegram's Bot API.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::*;

pub struct Bot {
    pub server: FakeServer,
    /// The updates that no offset has acknowledged, and how many updates there have been.
    pub updates: Arc<Mutex<(Vec<Value>, i64)>>,
}

impl Bot {
    pub fn start() -> Self {
        let bot = Self {
            server: FakeServer::start(),
            updates: Arc::default(),
        };
        let updates = bot.updates.clone();
        bot.server.respond_with(move |request| {
            if !request.head.contains("/getUpdates") {
                return Response::With(
                    "200 OK",
                    json!({ "ok": true, "result": {
                        "message_id": 1, "chat": { "id": 42 }, "username": "a_bot",
                    } })
                    .to_string(),
                );
            }
            let waiting = &mut updates.lock().unwrap().0;
            waiting
                .retain(|update| update["update_id"].as_i64() >= request.body["offset"].as_i64());
            Response::With(
                "200 OK",
                json!({ "ok": true, "result": waiting }).to_string(),
            )
        });
        bot
    }

    pub fn home(&self, more: &str) -> Home {
        let home = Home::new();
        home.write(".tickler/tokens.env", "BOT=1:token");
        home.configure(&format!(
            "[channels.\"telegram:me\"]\ntoken_env = \"BOT\"\nchat_id = 42\napi_url = \
             \"{}\"\n{more}",
            self.server.url
        ));
        home
    }

    pub fn calls(&self, method: &str) -> Vec<Value> {
        let requests = self.server.requests().into_iter();
        requests
            .filter(|request| request.head.contains(&format!("/{method} ")))
            .map(|request| request.body)
            .collect()
    }

    pub fn receive(&self, kind: &str, content: Value) {
        let (waiting, count) = &mut *self.updates.lock().unwrap();
        *count += 1;
        waiting.push(json!({ "update_id": count, kind: content }));
    }

    pub fn press(&self, chat: i64, sent: &Value, button: usize) {
        let message = json!({ "message_id": 1, "chat": { "id": chat }, "text": sent["text"] });
        let rows = sent["reply_markup"]["inline_keyboard"].as_array().unwrap();
        let data = &rows
            .iter()
            .flat_map(|row| row.as_array().unwrap())
            .nth(button)
            .unwrap()["callback_data"];
        self.receive(
            "callback_query",
            json!({ "id": "q", "from": { "id": 7 }, "message": message, "data": data }),
        );
    }

    pub fn say(&self, text: &str, about: &Value) {
        let message = json!({
            "message_id": 2,
            "date": 1_798_200_000,
            "chat": { "id": 42 },
            "from": { "id": 7 },
            "text": text,
            "reply_to_message": about,
        });
        self.receive("message", message);
    }
}
