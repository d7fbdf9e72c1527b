"""A mock of the three model APIs that the clients speak. It says "noted", or makes one tool call if asked."""

import json
import time
from http.server import BaseHTTPRequestHandler
from typing import Any

Json = dict[str, Any]

# A prompt with this word gets a call of tickler_create, with the word as the title.
CALL_WORD = "call-word"
ARGUMENTS: Json = {"title": CALL_WORD, "due": "1h"}
# The time and the body of each request that offered tools.
heard: list[tuple[float, str]] = []


def messages_events(body: str) -> list[Json]:
    """Anthropic's Messages API."""
    calls = CALL_WORD in body and '"tools":[{' in body and '"tool_result"' not in body
    if calls:
        name = "mcp__plugin_tickler-mcp_tickler-mcp" if "plugin_tickler" in body else "mcp__tickler"
        block = {"type": "tool_use", "id": "t", "name": f"{name}__tickler_create", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "noted"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "mock", "content": []}
    reason = "tool_use" if calls else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(body: str) -> list[Json]:
    """OpenAI's Responses API."""
    item: Json
    if CALL_WORD in body and '"function_call_output"' not in body:
        item = {"type": "function_call", "call_id": "c", "arguments": json.dumps(ARGUMENTS)}
        item |= {"namespace": "mcp__tickler", "name": "tickler_create"}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "noted"}]}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def gemini_events(body: str) -> list[Json]:
    """Google's Gemini API. The call has the argument that Gemini CLI offers on every tool."""
    part: Json = {"text": "noted"}
    if CALL_WORD in body and "tickler_create" in body and '"functionResponse"' not in body:
        arguments = ARGUMENTS | {"wait_for_previous": True}
        part = {"functionCall": {"name": "mcp_tickler_tickler_create", "args": arguments}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if '"tools":[{' in body:
            heard.append((time.time(), body))
        if "/responses" in self.path:
            events = responses_events(body)
        elif "enerateContent" in self.path:
            events = gemini_events(body)
        else:
            events = messages_events(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass
