"""A stand-in for Telegram's Bot API, with one private chat."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mock_model import Json

CHAT = 7
# The messages that the bot has sent.
sent: list[Json] = []
updates: list[Json] = []
numbers = itertools.count(1)


class Bot(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        result: object = True
        if self.path.endswith("/getUpdates"):
            updates[:] = [update for update in updates if update["update_id"] >= request.get("offset", 0)]
            result = updates
        elif self.path.endswith("/sendMessage"):
            result = request | envelope()
            sent.append(result)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"ok": True, "result": result}).encode())

    def log_message(self, *_: object) -> None:
        pass


def start() -> str:
    """Starts the stand-in, and returns the config of a channel that it serves."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Bot)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    return (
        f'[channels."telegram:me"]\ntoken = "1:t"\nchat_id = {CHAT}\nreplies = true\napi_url = "{address}"\n'
    )


def envelope() -> Json:
    return {"message_id": next(numbers), "date": 1, "chat": {"id": CHAT, "type": "private"}}


def button(message: Json, label: str) -> str:
    """Returns the data of a message's button."""
    keys = itertools.chain(*message["reply_markup"]["inline_keyboard"])
    return str(next(key["callback_data"] for key in keys if label in key["text"]))


def press(message: Json, data: str, user: int = CHAT) -> None:
    query = {"id": "q", "from": {"id": user}, "message": message, "data": data}
    updates.append({"update_id": next(numbers), "callback_query": query})


def reply_to(message: Json, text: str, now: float) -> None:
    said = envelope() | {"date": int(now), "from": {"id": CHAT}, "text": text, "reply_to_message": message}
    updates.append({"update_id": next(numbers), "message": said})
