"""The real agents never hang on a hook, and a conversation's own work comes back to it alone."""

import json
import os
import subprocess
import time
from pathlib import Path

from client_support import BINARY, HOME, converse, run, say, times_of, wait_for
from client_waking import CLAUDE, CODEX, MAY_RUN, codex_home, own_store, run_prompt, shell
from mock_model import heard, scripts

# A hook that holds a client up does so for 30 s or for ever.
MOST_DELAY = 5


def seconds_for(*argv: str, **variables: str) -> float:
    start = time.time()
    assert "noted" in run(*argv, **variables)
    return time.time() - start


def claude_home(name: str) -> dict[str, str]:
    """Makes a home in which Claude Code has tickler from `setup`."""
    (HOME / name / ".claude").mkdir(parents=True)
    (HOME / name / ".claude.json").write_text((HOME / ".claude.json").read_text())
    run(BINARY, "setup", "claude-code", HOME=str(HOME / name))
    return {"HOME": str(HOME / name)}


def no_client_hangs(url: str) -> None:
    alone = seconds_for("claude", "-p", "hi")
    for way, argv, variables in (
        ("plugin", CLAUDE, own_store("nested")),
        ("setup", ("claude",), claude_home("nested")),
    ):
        for entry_point in ("cli", "claude-vscode", "claude-desktop", "sdk-cli"):
            taken = seconds_for(*argv, "-p", "hi", CLAUDE_CODE_ENTRYPOINT=entry_point, **variables)
            assert taken < alone + MOST_DELAY, (way, entry_point, taken)
            print(
                f"{way}: claude -p under {entry_point} took {taken:.1f} s, and {alone:.1f} s without tickler"
            )

    variables = codex_home("imported", url) | {"TICKLER_BIN": BINARY}
    argv = [CODEX[0], "exec", *CODEX[1:], "--skip-git-repo-check", "hi"]
    with_setup = seconds_for(*argv, **variables)
    run(BINARY, "setup", "codex", "--remove", **variables)
    alone = seconds_for(*argv, **variables)
    run("codex", "plugin", "marketplace", "add", str(HOME / "plugin"), **variables)
    run("codex", "plugin", "add", "tickler-mcp@tickler-mcp-plugins", **variables)
    with_plugin = seconds_for(*argv, **variables)
    assert max(with_setup, with_plugin) < alone + MOST_DELAY
    print(f"codex took {with_plugin:.1f} s with the plugin, {with_setup:.1f} s set up, {alone:.1f} s alone")


def open_in_two_repositories(way: str, argv: tuple[str, ...], variables: dict[str, str]) -> None:
    """Opens the windows `maker-WAY` and `other-WAY`. The other one is prompted last."""
    settings = [f"{name}={value}" for name, value in variables.items()]
    for role in ("maker", "other"):
        window = f"{role}-{way}"
        run("tmux", "new-session", "-d", "-s", window, "-c", str(HOME / role), "env", *settings, *argv)
        wait_for("a prompt", lambda at=window: set("❯›") & set(run("tmux", "capture-pane", "-p", "-t", at)))
        time.sleep(3)
        say(window, f"hello-{window}")
        wait_for("the greeting", lambda word=f"hello-{window}": times_of(word))


def assert_only_the_maker_hears(way: str, *words: str) -> None:
    wait_for("the wake", lambda: any(all(word in body for word in words) for _, body in heard), seconds=70)
    say(f"other-{way}", f"poke-{words[0][::-1]}")
    wait_for("the other's next prompt", lambda: times_of(f"poke-{words[0][::-1]}"))
    others = [body for _, body in heard if f"hello-other-{way}" in body]
    assert not any(word in body for word in words for body in others)


def two_jobs_end_during_a_woken_turn(way: str, agent: str, clears: bool) -> None:
    name = f"{way}-{'cleared' if clears else 'kept'}"
    jobs = [
        f"{BINARY} after -- sh -c 'sleep {seconds}; printf %s-%s {word} {name}; exit {seconds}'"
        for word, seconds in (("first", 7), ("second", 11), ("third", 12))
    ]
    scripts[f"start-{name}"] = [shell(agent, "; ".join(jobs)), "The jobs run."]
    scripts[f"first-{name}"] = [shell(agent, "python3 -c 'import time; time.sleep(9)'"), "That took long."]
    say(f"maker-{way}", f"start-{name}")
    wait_for("the jobs' start", lambda: not scripts[f"start-{name}"])
    if clears:
        time.sleep(1)
        say(f"maker-{way}", "/clear")
    assert_only_the_maker_hears(way, f"second-{name}", f"third-{name}", "code 11", "code 12")
    print(f"{name}: the maker heard of both jobs with their exit codes, and the other of neither")


def own_work_comes_back(url: str) -> None:
    settings = json.loads((HOME / ".claude.json").read_text())
    for role in ("maker", "other"):
        run("git", "init", "-q", str(HOME / role))
        settings["projects"][str(HOME / role)] = {"hasTrustDialogAccepted": True}
    (HOME / ".claude.json").write_text(json.dumps(settings))
    for way, argv, variables in (
        ("plugin", CLAUDE, own_store("own")),
        ("setup", ("claude",), claude_home("own-setup")),
    ):
        open_in_two_repositories(way, (*argv, *MAY_RUN), variables)
        for clears in (False, True):
            two_jobs_end_during_a_woken_turn(way, "claude", clears)
        run("tmux", "kill-server")
        # A server that is still ending would take the next session with it.
        wait_for("tmux to end", lambda: "no server running" in subprocess.getoutput("tmux list-sessions"))

    variables = codex_home("own-codex", url)
    with (Path(variables["HOME"]) / ".codex/config.toml").open("a") as config:
        config.writelines(
            f'\n[projects."{HOME / role}"]\ntrust_level = "trusted"\n' for role in ("maker", "other")
        )
    open_in_two_repositories("codex", CODEX, variables)
    arguments = {"title": "follow-up", "due": "6s", "notify": "agent"}
    scripts["start-follow"] = [[("mcp__tickler.tickler_create", arguments)], "It is set."]
    say("maker-codex", "start-follow")
    assert_only_the_maker_hears("codex", "follow-up — tickler: you were waiting")
    print("codex: a follow-up that a tool made woke its maker alone")
    two_jobs_end_during_a_woken_turn("codex", "codex", clears=False)


def failed_checks_wake_their_maker(_url: str) -> None:
    gh = HOME / "stand-in/gh"
    gh.parent.mkdir()
    gh.write_text(f"#!/bin/sh\ncat {gh}.json\n")
    gh.chmod(0o755)
    answer = gh.with_suffix(".json")
    answer.write_text("{}")
    scripts["start-checks"] = [shell("claude", f"{BINARY} add merge when the checks on PR 12 finish"), "Set."]
    converse("checks", *MAY_RUN, PATH=f"{gh.parent}:{os.environ['PATH']}", **own_store("checks"))
    say("checks", "start-checks")
    wait_for("the wait", lambda: not scripts["start-checks"])
    answer.write_text(json.dumps({"statusCheckRollup": [{"name": "broken-lint", "conclusion": "FAILURE"}]}))
    wait_for("the wake", lambda: times_of("broken-lint"))
    time.sleep(8)
    assert len(times_of("broken-lint")) == 1
    print("a conversation was woken once, with the name of the check that failed")


def a_sandbox_is_named(url: str) -> None:
    """The store is in the working directory, so that only the sandbox's end could stop a job."""
    store = {"TICKLER_PATH": str(Path.cwd() / "ticklers.json")}
    claude = claude_home("sandboxed")
    path = Path(claude["HOME"]) / ".claude/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"sandbox": {"enabled": True}}))
    codex = codex_home("sandboxed-codex", url)
    path = Path(codex["HOME"]) / ".codex/config.toml"
    path.write_text(path.read_text().replace("danger-full-access", "workspace-write"))
    for agent, variables in (("claude", claude), ("codex", codex)):
        scripts[f"boxed-{agent}"] = [shell(agent, f"{BINARY} after -- sleep 5"), "Tried."]
        run_prompt(agent, f"boxed-{agent}", variables | store | {"TICKLER_BIN": BINARY})
        assert "would kill the job" in heard[-1][1], heard[-1][1].partition("after -- sleep 5")[2][:900]
        print(f"{agent}: in its sandbox, a job was refused with the cause")
