"""Calls all six tools through the official Python SDK, on the old handshake and on the stateless protocol."""

import asyncio
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

NOW = "2026-12-25T12:00:00Z"
PROTOCOLS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
TOOLS = {"create", "check", "list", "complete", "delete", "snooze"}


async def exercise(client: Client) -> None:
    async def call(tool: str, **arguments: object) -> list[dict[str, Any]]:
        result = await client.call_tool(f"tickler_{tool}", arguments)
        assert not result.is_error, result
        return result.structured_content["ticklers"]

    assert {tool.name for tool in (await client.list_tools()).tools} == {f"tickler_{name}" for name in TOOLS}
    recur = {"freq": "weekly", "byWeekday": ["WE"], "tz": "Europe/Berlin"}
    [first] = await call("create", title="Water", due="2026-12-23 9am", recur=recur, nag={"every": "1d"})
    assert first["due"] == "2026-12-23T08:00:00.000Z"
    assert [due["id"] for due in await call("check")] == [first["id"]]
    assert await call("check") == []
    [snoozed] = await call("snooze", id=first["id"], duration="1h")
    assert snoozed["due"] == "2026-12-25T13:00:00.000Z"
    _, second = await call("complete", id=first["id"])
    assert second["due"] == "2026-12-30T08:00:00.000Z"
    await call("delete", id=second["id"])
    assert [left["status"] for left in await call("list")] == ["done"]
    assert (await client.call_tool("tickler_create", {"title": "t", "due": "whenever"})).is_error


async def main(binary: Path) -> None:
    for mode, protocol in PROTOCOLS.items():
        with tempfile.TemporaryDirectory() as home:
            environment = {"HOME": home, "USERPROFILE": home, "TZ": "UTC", "TICKLER_NOW": NOW}
            server = StdioServerParameters(command=str(binary), env=environment)
            async with Client(server, mode=mode) as client:
                assert client.protocol_version == protocol, client.protocol_version
                await exercise(client)
        print(f"{protocol}: all six tools work")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).absolute()))
