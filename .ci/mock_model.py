"""A mock of the three model APIs. It says "noted", unless the prompt has a word below."""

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


def claude_call(body: str) -> tuple[str, Json] | None:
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


def messages_events(body: str) -> list[Json]:
    """Anthropic's Messages API."""
    call = claude_call(body)
    if call:
        block = {"type": "tool_use", "id": "t", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "noted"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "mock", "content": []}
    reason = "tool_use" if call else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_call(body: str) -> Json | None:
    if '"function_call_output"' in body:
        return None
    if CALL_WORD in body:
        return {"namespace": "mcp__tickler", "name": "tickler_create", "arguments": json.dumps(ARGUMENTS)}
    if WRITE_WORD in body:
        return {"namespace": "mcp__other", "name": "tickler_create", "arguments": json.dumps(ARGUMENTS)}
    if READ_WORD in body:
        return {"name": "exec_command", "arguments": json.dumps({"cmd": "cat notes.txt"})}
    return None


def responses_events(body: str) -> list[Json]:
    """OpenAI's Responses API."""
    item: Json
    if call := codex_call(body):
        item = {"type": "function_call", "call_id": "c"} | call
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "noted"}]}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def gemini_call(body: str) -> Json | None:
    """The call of our tool has the argument that Gemini CLI offers on every tool."""
    if '"functionDeclarations"' not in body or '"functionResponse"' in body:
        return None
    if CALL_WORD in body:
        return {"name": "mcp_tickler_tickler_create", "args": ARGUMENTS | {"wait_for_previous": True}}
    if WRITE_WORD in body:
        return {"name": "run_shell_command", "args": {"command": f"touch {WRITE_WORD}"}}
    if READ_WORD in body:
        return {"name": "read_file", "args": {"file_path": "notes.txt"}}
    return None


def gemini_events(body: str) -> list[Json]:
    """Google's Gemini API."""
    call = gemini_call(body)
    part: Json = {"functionCall": call} if call else {"text": "noted"}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if '"tools":[{' in body:
            heard.append((time.time(), body))
        if ERROR_WORD in body:
            self.refuse()
        elif "/responses" in self.path:
            self.stream(responses_events(body))
        elif "enerateContent" in self.path:
            self.stream(gemini_events(body))
        else:
            self.stream(messages_events(body))

    def refuse(self) -> None:
        error = {"type": "invalid_request_error", "code": 400, "message": "the mock is out of credit"}
        self.send_response(400)
        self.send_header("Content-Type", "application/json")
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
