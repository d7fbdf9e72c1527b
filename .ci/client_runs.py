"""Runs of the three real agents, from `setup run` to a report on a real ntfy server."""

import json
import socket
import subprocess
import urllib.request
from pathlib import Path

from client_support import BINARY, HOME, reply, run, wait_for
from mock_model import CALL_WORD, ERROR_WORD, READ_WORD, WRITE_WORD, heard

NTFY = "127.0.0.1:8642"
# What a service manager gives a service.
BARE_PATH = "/usr/bin:/bin"


def prepare_home(home: Path, url: str) -> dict[str, str]:
    """Points Codex and Gemini CLI at the mock. Codex gets a second server, which a run must not get."""
    for folder in (".codex", ".gemini"):
        (home / folder).mkdir(parents=True)
    (home / ".codex/config.toml").write_text(
        f'model = "mock"\nmodel_provider = "mock"\n[mcp_servers.other]\ncommand = "{BINARY}"\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}"\nwire_api = "responses"\n'
    )
    login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    (home / ".gemini/settings.json").write_text(json.dumps(login))
    gemini = {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_MODEL": "gemini-2.5-flash"}
    return {"HOME": str(home)} | gemini


def is_listening() -> bool:
    host, port = NTFY.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def last_report(topic: str) -> str:
    with urllib.request.urlopen(f"{topic}/json?poll=1") as messages:
        last = json.loads(messages.read().splitlines()[-1])
    return f"{last['title']}\n{last['message']}"


def try_agent(agent: str, topic: str, variables: dict[str, str]) -> None:
    def outcome_of(word: str) -> tuple[str, str]:
        run(BINARY, "create", f"{word} for {agent}", "--due", "now", "--notify", f"run:{agent}", **variables)
        [ended] = reply("deliver", PATH=BARE_PATH, **variables)["runs"]
        return ended["outcome"], last_report(topic)

    def created() -> int:
        return int(reply("list", "--status", "pending", "--creator", "unknown", **variables)["total"])

    assert "| noted" in run(BINARY, "setup", "run", agent, **variables)
    before = created()
    outcome, report = outcome_of(CALL_WORD)
    assert outcome == "done" and report.startswith(f"{CALL_WORD} for {agent}\n"), report
    assert f'create "{CALL_WORD}"' in report and report.endswith("\nnoted"), report
    assert created() == before + 1
    assert outcome_of(READ_WORD)[0] == "done" and "the-notes" in heard[-1][1]
    assert "mcp__other" not in heard[-1][1]
    outcome, report = outcome_of(WRITE_WORD)
    if agent == "claude":
        assert outcome == "waiting" and f"touch {WRITE_WORD}" in report, report
    else:
        assert outcome == "failed" and "was denied" in report and "resume" in report, report
    assert created() == before + 1 and not Path(WRITE_WORD).exists()
    outcome, report = outcome_of(ERROR_WORD)
    assert outcome == "failed" and "out of credit" in report, report
    print(f"{agent} used a tool and read the project; a refused call and an API error each reached ntfy")


def each_agent_runs_a_tickler(url: str) -> None:
    home = HOME / "runs"
    variables = prepare_home(home, url)
    Path("notes.txt").write_text("the-notes")
    with subprocess.Popen(["ntfy", "serve", "--listen-http", NTFY], stderr=subprocess.DEVNULL) as server:
        try:
            wait_for("ntfy", is_listening)
            said = run(BINARY, "setup", "ntfy", "--server", f"http://{NTFY}", **variables)
            topic = next(word for word in said.split() if word.startswith(f"http://{NTFY}/"))
            for agent in ("claude", "codex", "gemini"):
                try_agent(agent, topic, variables)
        finally:
            server.kill()
