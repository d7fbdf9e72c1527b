"""What .ci/clients runs: real clients, a mock model, and a scratch HOME."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import ThreadingHTTPServer
from pathlib import Path

from mock_model import CALL_WORD, Model, heard

BINARY = sys.argv[1]
ROOT = Path.cwd()
PACKAGED = ROOT / "dist/plugin"
HOME = Path(tempfile.mkdtemp(prefix="tickler-clients-"))


def run(*argv: str, **more: str) -> str:
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(argv, env=os.environ | more, text=True, timeout=90, check=True, **options).stdout


def wait_for(what: str, holds: Callable[[], object]) -> None:
    deadline = time.time() + 45
    while not holds():
        if time.time() > deadline:
            sys.exit(f"never saw {what}:\n{run('tmux', 'capture-pane', '-p', '-t', 'one')}")
        time.sleep(0.1)


def times_of(word: str) -> list[float]:
    return [at for at, body in heard if word in body]


def tools_in(request: str) -> set[str]:
    """Claude Code may defer a server's tools, and then only names them in a message."""
    return set(re.findall(r"tickler-mcp__tickler_([a-z]+)", request))


def say(window: str, text: str) -> None:
    # A blocked prompt stays in the input line.
    run("tmux", "send-keys", "-t", window, "C-u")
    run("tmux", "send-keys", "-t", window, text)
    time.sleep(0.5)
    run("tmux", "send-keys", "-t", window, "Enter")


def converse(window: str, **more: str) -> None:
    variables = [f"{name}={value}" for name, value in more.items()]
    run(
        "tmux",
        "new-session",
        "-d",
        "-s",
        window,
        "env",
        *variables,
        "claude",
        "--plugin-dir",
        str(HOME / "plugin"),
    )
    wait_for("a prompt", lambda: "❯" in run("tmux", "capture-pane", "-p", "-t", window))
    time.sleep(2)
    say(window, f"hello-{window}")
    wait_for("the greeting", lambda: times_of(f"hello-{window}"))


def one_of_two_conversations_is_woken() -> None:
    converse("one", TICKLER_BIN=BINARY)
    converse("two", TICKLER_BIN=BINARY)
    time.sleep(2)
    run(BINARY, "create", "wake-word", "--due", "2s")
    due = time.time() + 2
    wait_for("a wake", lambda: times_of("wake-word"))
    time.sleep(4)
    [woken] = times_of("wake-word")
    assert woken - due < 3 and "hello-two" in heard[-1][1]
    print(f"the conversation prompted last was woken {woken - due:.1f} s after the due, and the other not")
    for process in run("pgrep", "-f", f"{BINARY} watch --wake").split()[:1]:
        names = [pair.split("=")[0] for pair in Path(f"/proc/{process}/environ").read_text().split("\0")]
        print("a monitor's environment has", *sorted(name for name in names if name.startswith("CLAUDE")))


def a_blocked_prompt_loses_nothing() -> None:
    (HOME / "news.json").write_text('{"ticklers": [{"id": "n", "title": "news-word", "due": "2020-01-01"}]}')
    run(BINARY, "import", str(HOME / "news.json"))
    say("one", "block-me")
    time.sleep(3)
    assert not times_of("news-word")
    say("one", "again")
    wait_for("the news", lambda: times_of("news-word"))
    print("news that a blocked prompt dropped came with the next")


def the_first_launch_needs_no_reconnect() -> None:
    cargo = HOME / ".cargo/bin/cargo"
    cargo.parent.mkdir(parents=True)
    cargo.write_text(
        f'#!/bin/sh\nuntil [ -e ~/go ]; do sleep 1; done\nmkdir "$6/bin"\nln -s "{BINARY}" "$6/bin/tickler"'
    )
    cargo.chmod(0o755)
    converse("three")
    assert not tools_in(heard[-1][1])
    (HOME / "go").touch()
    time.sleep(4)
    say("three", "built-word")
    wait_for("the next turn", lambda: times_of("built-word"))
    assert len(tools_in(heard[-1][1])) == 6
    print("the tools appeared in a conversation that began before the build ended")


def the_packaged_plugin_has_its_tools_at_once() -> None:
    home = HOME / "second"
    home.mkdir()
    run(BINARY, "create", "packaged-word", "--due", "now", HOME=str(home))
    run("claude", "plugin", "validate", "--strict", str(PACKAGED))
    run("claude", "plugin", "marketplace", "add", str(PACKAGED), HOME=str(home))
    run("claude", "plugin", "install", "tickler-mcp@tickler-mcp-plugins", HOME=str(home))
    run("claude", "-p", "hi", HOME=str(home))
    first = next(body for _, body in heard if "packaged-word" in body)
    assert len(tools_in(first)) == 6
    print("the packaged plugin's first request had the six tools, and what was due")


def other_clients_list_the_server() -> None:
    for client in ("codex", "gemini", "claude-code"):
        run(BINARY, "setup", client)
        listed = run(client.removesuffix("-code"), "mcp", "list", GEMINI_CLI_TRUST_WORKSPACE="true")
        print(f"{client}:", next(line for line in listed.splitlines() if BINARY in line))


def created_by(*argv: str, **more: str) -> int:
    """Returns how many ticklers the model's one call made while `argv` ran."""

    def count() -> int:
        return int(json.loads(run(BINARY, "list", "--query", CALL_WORD, "--json"))["total"])

    before = count()
    run(*argv, **more)
    return count() - before


def recipe(page: str, pattern: str) -> str:
    """Returns the line of a page of the docs that holds `pattern`."""
    return next(line for line in (ROOT / "docs" / page).read_text().splitlines() if pattern in line)


def unattended_clients_may_call_the_tools(url: str) -> None:
    provider = f'model_providers.mock={{name="mock",base_url="{url}",wire_api="responses"}}'
    codex = ["codex", "exec", "--skip-git-repo-check", "-c", provider, "-c", 'model_provider="mock"']
    assert created_by(*codex, "-m", "mock", CALL_WORD) == 1
    print("codex exec ran tickler_create")

    settings = HOME / ".gemini/settings.json"
    login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | login))
    gemini = ["gemini", "--skip-trust", "--yolo", "-m", "gemini-2.5-flash", "-p", CALL_WORD]
    assert created_by(*gemini, GEMINI_API_KEY="made-up", GOOGLE_GEMINI_BASE_URL=url) == 1
    print("gemini ran tickler_create, with wait_for_previous")


def the_recipes_in_the_docs_work() -> None:
    scheduled = recipe("patterns.md", 'claude -p "').replace("Call tickler_check", CALL_WORD)
    assert created_by("sh", "-c", f"false; {scheduled}") == 1
    print("the scheduled agent of docs/patterns.md was allowed its tools")

    session = json.loads(run("claude", "-p", "hi", "--output-format", "json").splitlines()[-1])["session_id"]
    channel = f'[channels."command:agent"]\n{recipe("hooks.md", "--resume")}\ntimeout = "80s"\n'
    (HOME / ".tickler/config.toml").write_text(channel)
    create = ["create", CALL_WORD, "--due", "now", "--notify", "command:agent"]
    run(BINARY, *create, CLAUDE_CODE_SESSION_ID=session)
    assert created_by(BINARY, "deliver") == 1
    print("the channel of docs/hooks.md resumed a conversation, which was allowed its tools")


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(
        HOME=str(HOME),
        TMUX_TMPDIR=str(HOME),
        LANG="C.UTF-8",
        ANTHROPIC_BASE_URL=f"http://127.0.0.1:{server.server_port}",
        ANTHROPIC_AUTH_TOKEN="made-up",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    for part in (".claude-plugin", "hooks", "monitors", "scripts", "skills"):
        shutil.copytree(ROOT / part, HOME / "plugin" / part)
    for folder in ("work", ".claude"):
        (HOME / folder).mkdir()
    os.chdir(HOME / "work")
    trusted = {str(HOME / "work"): {"hasTrustDialogAccepted": True}}
    (HOME / ".claude.json").write_text(json.dumps({"hasCompletedOnboarding": True, "projects": trusted}))
    blocker = {"hooks": [{"type": "command", "command": "! grep -q block-me || exit 2"}]}
    (HOME / ".claude/settings.json").write_text(json.dumps({"hooks": {"UserPromptSubmit": [blocker]}}))
    try:
        print(run("claude", "plugin", "validate", "--strict", str(ROOT)).splitlines()[-1])
        one_of_two_conversations_is_woken()
        a_blocked_prompt_loses_nothing()
        assert "noted" in run("claude", "-p", "hi", "--plugin-dir", str(HOME / "plugin"), TICKLER_BIN=BINARY)
        print("claude -p ended by itself")
        the_first_launch_needs_no_reconnect()
        if PACKAGED.exists():
            the_packaged_plugin_has_its_tools_at_once()
        other_clients_list_the_server()
        unattended_clients_may_call_the_tools(os.environ["ANTHROPIC_BASE_URL"])
        the_recipes_in_the_docs_work()
    finally:
        subprocess.run(["tmux", "kill-server"], check=False)
        shutil.rmtree(HOME, ignore_errors=True)


main()
