"""What .ci/clients runs: real clients, a mock model, and a scratch HOME."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import ThreadingHTTPServer

from client_branches import runs_stay_inside_and_leave_a_branch
from client_desktop import the_plugin_rings_the_desktop
from client_github import the_real_gh_is_understood
from client_own_work import (
    a_sandbox_is_named,
    failed_checks_wake_their_maker,
    no_client_hangs,
    own_work_comes_back,
)
from client_questions import runs_are_confined_and_ask
from client_runs import each_agent_runs_a_tickler
from client_schedules import a_conversations_jobs_are_kept
from client_support import BINARY, HOME, PACKAGED, ROOT, converse, run, say, times_of, tools_in, wait_for
from client_waking import conversations_are_brought_back
from mock_model import CALL_WORD, Model, heard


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


def the_plugin_and_the_settings_work(url: str) -> None:
    print(run("claude", "plugin", "validate", "--strict", str(ROOT)).splitlines()[-1])
    one_of_two_conversations_is_woken()
    a_blocked_prompt_loses_nothing()
    assert "noted" in run("claude", "-p", "hi", "--plugin-dir", str(HOME / "plugin"), TICKLER_BIN=BINARY)
    print("claude -p ended by itself")
    the_first_launch_needs_no_reconnect()
    if PACKAGED.exists():
        the_packaged_plugin_has_its_tools_at_once()
    other_clients_list_the_server()
    unattended_clients_may_call_the_tools(url)


TRIALS = {
    "desktop": the_plugin_rings_the_desktop,
    "plugin": the_plugin_and_the_settings_work,
    "runs": each_agent_runs_a_tickler,
    "schedules": lambda _url: a_conversations_jobs_are_kept(),
    "waking": conversations_are_brought_back,
    "hangs": no_client_hangs,
    "own-work": own_work_comes_back,
    "checks": failed_checks_wake_their_maker,
    "gh": the_real_gh_is_understood,
    "sandboxes": a_sandbox_is_named,
    "branches": runs_stay_inside_and_leave_a_branch,
    # These come last, since they leave generous settings in the project.
    "questions": runs_are_confined_and_ask,
}


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(
        HOME=str(HOME),
        TMUX_TMPDIR=str(HOME),
        TICKLER_NO_DESKTOP="1",
        LANG="C.UTF-8",
        ANTHROPIC_BASE_URL=f"http://127.0.0.1:{server.server_port}",
        ANTHROPIC_AUTH_TOKEN="made-up",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    for part in (".claude-plugin", "hooks", "scripts", "skills"):
        shutil.copytree(ROOT / part, HOME / "plugin" / part)
    for folder in ("work", ".claude"):
        (HOME / folder).mkdir()
    os.chdir(HOME / "work")
    trusted = {str(HOME / "work"): {"hasTrustDialogAccepted": True}}
    (HOME / ".claude.json").write_text(json.dumps({"hasCompletedOnboarding": True, "projects": trusted}))
    blocker = {"hooks": [{"type": "command", "command": "! grep -q block-me || exit 2"}]}
    (HOME / ".claude/settings.json").write_text(json.dumps({"hooks": {"UserPromptSubmit": [blocker]}}))
    try:
        for name in sys.argv[2:] or TRIALS:
            TRIALS[name](os.environ["ANTHROPIC_BASE_URL"])
    finally:
        subprocess.run(["tmux", "kill-server"], check=False)
        shutil.rmtree(HOME, ignore_errors=True)


main()
