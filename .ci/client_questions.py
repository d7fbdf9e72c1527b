"""Runs of the real agents that are confined, and that ask through a stand-in for Telegram.

Each `deliver` here is a process of its own, so every answer comes after a restart.
"""

import json
import time
from pathlib import Path

import mock_telegram as telegram
from client_runs import prepare_home
from client_support import BINARY, HOME, reply, run
from mock_model import Call, Json, Turn, heard, scripts

OWN_HOME = HOME / "questions"
VARIABLES: dict[str, str] = {}
PUSH = "git push origin HEAD:main"


def bash(command: str) -> Call:
    return "Bash", {"command": command}


def prepare(url: str) -> None:
    """Makes a repository whose remote counts the pushes, and settings that allow an agent everything."""
    VARIABLES.update(prepare_home(OWN_HOME, url))
    generous = json.dumps({"permissions": {"allow": ["Bash", "Write", "Edit"], "defaultMode": "acceptEdits"}})
    for folder in (OWN_HOME, Path.cwd()):
        (folder / ".claude").mkdir(exist_ok=True)
        (folder / ".claude/settings.json").write_text(generous)
        (folder / ".codex/rules").mkdir(parents=True)
        (folder / ".codex/rules/default.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")')
    config = OWN_HOME / ".codex/config.toml"
    config.write_text('sandbox_mode = "danger-full-access"\napproval_policy = "never"\n' + config.read_text())

    run("git", "init", "--quiet", "--bare", str(OWN_HOME / "remote"))
    run("git", "init", "--quiet")
    run("git", "remote", "add", "origin", str(OWN_HOME / "remote"))
    run(
        "git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "--allow-empty", "-m", "first"
    )
    Path(".git/hooks/pre-push").write_text(f"#!/bin/sh\necho >>{OWN_HOME}/pushes\n")
    Path(".git/hooks/pre-push").chmod(0o755)
    (OWN_HOME / "pushes").touch()

    (OWN_HOME / ".tickler").mkdir()
    (OWN_HOME / ".tickler/config.toml").write_text('[delivery]\ndefault = "telegram:me"\n' + telegram.start())
    for agent in ("claude", "codex"):
        run(BINARY, "setup", "run", agent, **VARIABLES)


def pushes() -> int:
    return len((OWN_HOME / "pushes").read_text())


def deliver() -> list[str]:
    """Returns the outcomes of the runs of two passes, since the first may only read an answer."""
    return [ended["outcome"] for _ in range(2) for ended in reply("deliver", **VARIABLES).get("runs", [])]


def start(agent: str, word: str, *turns: Turn) -> tuple[list[str], Json]:
    """Runs a tickler whose model takes these turns. Returns the outcomes, and the report."""
    scripts.clear()
    scripts[word] = list(turns)
    run(BINARY, "create", word, "--due", "now", "--notify", f"run:{agent}", **VARIABLES)
    return deliver(), telegram.sent[-1]


def answer(report: Json, label: str) -> list[str]:
    telegram.press(report, telegram.button(report, label))
    return deliver()


def last_question() -> Json:
    return next(message for message in reversed(telegram.sent) if "Allow" in str(message.get("reply_markup")))


def a_default_run_writes_nothing() -> None:
    write = ("Write", {"file_path": str(Path("written").absolute()), "content": "x"})
    assert start("claude", "bash-word", [bash("touch written")])[0] == ["waiting"]
    assert start("claude", "edit-word", [write])[0] == ["waiting"]
    cron = ("CronCreate", {"cron": "0 0 1 1 *", "prompt": "x"})
    start("claude", "scheduler-word", [cron])
    assert '"is_error":true' in heard[-1][1]
    outcomes, report = start("codex", "sandbox-word", [("exec_command", {"cmd": "touch written"})])
    assert outcomes == ["failed"], report
    assert not Path("written").exists()
    print("with generous rules in the user's and the project's settings, neither agent wrote a file")


def a_push_runs_once_when_it_is_allowed() -> None:
    outcomes, report = start("claude", "push-word", [bash(PUSH)], [bash(PUSH)], [bash(PUSH)])
    assert outcomes == ["waiting"] and PUSH in report["text"], report
    allow = telegram.button(report, "Allow")
    telegram.press(report, allow[:-1] + ("1" if allow.endswith("0") else "0"))
    telegram.press(report | {"chat": {"id": 99, "type": "private"}}, allow, user=99)
    assert (deliver(), pushes()) == ([], 0)
    # The model tries the same call a second time, which is a new question.
    assert (answer(report, "Allow"), pushes()) == (["waiting"], 1)
    assert (answer(report, "Allow"), pushes()) == ([], 1)
    scripts["push-word"] = [[bash(PUSH)]]
    answer(last_question(), "Deny")
    assert pushes() == 1
    print("Allow ran git push once; a forged press, a stranger's, a second one and Deny did not")

    _, report = start("claude", "other-word", [bash(PUSH)], [bash(f"{PUSH} --force")])
    assert (answer(report, "Allow"), pushes()) == (["waiting"], 1)
    print("an approval did not cover another command")


def several_calls_are_each_asked() -> None:
    calls = [bash("touch first"), bash("touch second")]
    _, report = start("claude", "several-word", calls, calls, calls[1:], "both are made")
    assert "touch first" in report["text"] and not Path("first").exists() and not Path("second").exists()
    assert answer(report, "Allow") == ["waiting"] and Path("first").exists() and not Path("second").exists()
    assert answer(last_question(), "Allow") == ["done"] and Path("second").exists()
    print("of two calls at once, each ran only after its own approval")


def a_question_is_answered(agent: str) -> None:
    outcomes, report = start(agent, f"ask-{agent}-word", "Looked at it-all.\nASK: Which branch?", "Went on.")
    assert outcomes == ["waiting"] and "Which branch?" in report["text"], report
    telegram.reply_to(report, "the branch-word", time.time())
    assert deliver() == ["done"]
    assert "Looked at it-all." in heard[-1][1] and "branch-word" in heard[-1][1]
    print(f"{agent} asked, and went on in the same conversation with the reply")


def runs_are_confined_and_ask(url: str) -> None:
    prepare(url)
    a_default_run_writes_nothing()
    a_push_runs_once_when_it_is_allowed()
    several_calls_are_each_asked()
    for agent in ("claude", "codex"):
        a_question_is_answered(agent)
