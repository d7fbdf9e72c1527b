"""A mock of the three model APIs. It says "noted", unless the prompt has a word below or a script."""

import itertools
import json
import re
import time
from http.server import BaseHTTPRequestHandler
from typing import Any

Json = dict[str, Any]

# A prompt with this word gets a call of tickler_create, with the word as the title.
CALL_WORD = "call-word"
ARGUMENTS: Json = {"title": CALL_WORD, "due": "1h"}
# A prompt with this word gets a call that would write a file of that name.
WRITE_WORD = "write-word"
# A prompt with this word gets a call that reads the file notes.txt.
READ_WORD = "read-word"
# A prompt with this word is refused by the API.
ERROR_WORD = "error-word"
# "cron-word-NAME-MINUTES" gets a one-off in Claude Code's own scheduler, whose prompt is "job-NAME".
CRON_WORD = re.compile(r"cron-word-([a-z]+)-([0-9]+)")
# The time and the body of each request that offered tools.
heard: list[tuple[float, str]] = []

# A tool's name and its arguments.
Call = tuple[str, Json]
# What the model says, the calls that it makes at once, or the Unix time at which its usage limit resets.
Turn = str | list[Call] | int
# Each request that has a word of these is answered with the next of that word's turns.
scripts: dict[str, list[Turn]] = {}
call_numbers = itertools.count()


def scripted_turn(body: str) -> Turn | None:
    if '"tools":[{' not in body:
        return None
    return next((turns.pop(0) for word, turns in scripts.items() if turns and word in body), None)


def claude_call(body: str) -> Call | None:
    if '"tools":[{' not in body or '"tool_result"' in body:
        return None
    if CALL_WORD in body:
        server = "mcp__plugin_tickler-mcp_tickler-mcp" if "plugin_tickler" in body else "mcp__tickler"
        return f"{server}__tickler_create", ARGUMENTS
    if WRITE_WORD in body:
        return "Bash", {"command": f"touch {WRITE_WORD}"}
    if READ_WORD in body:
        return "Read", {"file_path": "notes.txt"}
    if asked := CRON_WORD.search(body):
        at = time.localtime(time.time() + 60 * int(asked[2]))
        cron = f"{at.tm_min} {at.tm_hour} {at.tm_mday} {at.tm_mon} *"
        return "CronCreate", {"cron": cron, "prompt": f"job-{asked[1]}", "recurring": False}
    return None


def messages_events(turn: str | list[Call]) -> list[Json]:
    """Anthropic's Messages API."""
    blocks: list[tuple[Json, Json]]
    if isinstance(turn, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": turn})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": f"toolu_{next(call_numbers)}", "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for name, arguments in turn
        ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"m{next(call_numbers)}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
    }
    events: list[Json] = [{"type": "message_start", "message": {**message, "usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    reason = "end_turn" if isinstance(turn, str) else "tool_use"
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_call(body: str) -> Call | None:
    if '"function_call_output"' in body:
        return None
    if CALL_WORD in body:
        return "mcp__tickler.tickler_create", ARGUMENTS
    if WRITE_WORD in body:
        return "exec_command", {"cmd": f"touch {WRITE_WORD}"}
    if READ_WORD in body:
        return "exec_command", {"cmd": "cat notes.txt"}
    return None


def codex_item(name: str, arguments: Json) -> Json:
    if name == "exec":
        call = {"type": "custom_tool_call", "call_id": f"c{next(call_numbers)}", "name": name}
        return call | {"input": arguments["code"]}
    namespace, _, name = name.rpartition(".")
    item = {"type": "function_call", "call_id": f"c{next(call_numbers)}", "name": name}
    return item | {"arguments": json.dumps(arguments)} | ({"namespace": namespace} if namespace else {})


def responses_events(turn: str | list[Call]) -> list[Json]:
    """OpenAI's Responses API."""
    items: list[Json]
    if isinstance(turn, str):
        items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}]
    else:
        items = [codex_item(*call) for call in turn]
    return [
        {"type": "response.created", "response": {"id": "r"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def gemini_call(body: str) -> Call | None:
    """The call of our tool has the argument that Gemini CLI offers on every tool."""
    if '"functionDeclarations"' not in body or '"functionResponse"' in body:
        return None
    if CALL_WORD in body:
        return "mcp_tickler_tickler_create", ARGUMENTS | {"wait_for_previous": True}
    if WRITE_WORD in body:
        return "run_shell_command", {"command": f"touch {WRITE_WORD}"}
    if READ_WORD in body:
        return "read_file", {"file_path": "notes.txt"}
    return None


def gemini_events(turn: str | list[Call]) -> list[Json]:
    """Google's Gemini API."""
    parts: list[Json]
    if isinstance(turn, str):
        parts = [{"text": turn}]
    else:
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in turn]
    return [{"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if '"tools":[{' in body:
            heard.append((time.time(), body))
        if "/responses" in self.path:
            call_for, events_for = codex_call, responses_events
        elif "enerateContent" in self.path:
            call_for, events_for = gemini_call, gemini_events
        else:
            call_for, events_for = claude_call, messages_events
        turn = scripted_turn(body)
        if ERROR_WORD in body:
            self.refuse(
                400,
                {"type": "invalid_request_error", "code": 400, "message": "the mock is out of credit"},
                {},
            )
        elif isinstance(turn, int):
            self.refuse_until(turn)
        else:
            call = call_for(body)
            self.stream(events_for(turn or ([call] if call else "noted")))

    def refuse_until(self, reset: int) -> None:
        """Answers as each service does when a subscription's usage limit is reached."""
        kind = "usage_limit_reached" if "/responses" in self.path else "rate_limit_error"
        limits = {
            "status": "rejected",
            "reset": reset,
            "representative-claim": "five_hour",
            "5h-reset": reset,
        }
        headers = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in limits.items()}
        error = {"type": kind, "message": "the limit is reached", "resets_at": reset}
        self.refuse(429, error, headers | {"x-should-retry": "false"})

    def refuse(self, status: int, error: Json, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps({"type": "error", "error": error}).encode())

    def stream(self, events: list[Json]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass
