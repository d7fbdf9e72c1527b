"""The real agents are brought back by a job's end or a usage limit, and held back by a cue."""

import json
import os
import subprocess
import time
from datetime import datetime
from pathlib import Path

from client_support import BINARY, HOME, converse, reply, run, say, times_of, wait_for
from mock_model import Call, heard, scripts

CLAUDE = ("claude", "--plugin-dir", str(HOME / "plugin"))
MAY_RUN = ("--permission-mode", "manual", "--allowedTools", "Bash")
CODEX = ("codex", "--dangerously-bypass-hook-trust")


def own_store(name: str) -> dict[str, str]:
    """What one trial leaves due must not wake the conversations of another."""
    return {"TICKLER_BIN": BINARY, "TICKLER_PATH": str(HOME / name / "ticklers.json")}


def codex_home(name: str, url: str) -> dict[str, str]:
    """Makes a home in which Codex has no sandbox, which a job could not outlive, and has tickler set up."""
    (HOME / name / ".codex").mkdir(parents=True)
    (HOME / name / ".codex/config.toml").write_text(
        'model = "mock"\nmodel_provider = "mock"\nsandbox_mode = "danger-full-access"\n'
        f'approval_policy = "never"\n[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}"\nwire_api = "responses"\n'
    )
    run(BINARY, "setup", "codex", HOME=str(HOME / name))
    return {"HOME": str(HOME / name)}


def shell(agent: str, command: str) -> list[Call]:
    return [("exec_command", {"cmd": command}) if agent == "codex" else ("Bash", {"command": command})]


def script_a_job(agent: str, name: str) -> None:
    # The shell joins the job's output, so that it is in no request before the job has ended.
    job = f"{BINARY} after -- sh -c 'sleep 4; printf %s-%s ended {name}; exit 3'"
    scripts[f"start-{name}"] = [shell(agent, job), "The job runs."]


def assert_woken_once(name: str) -> None:
    wait_for(f"the wake of {name}", lambda: times_of(f"ended-{name}"))
    time.sleep(12)
    [woken] = [body for _, body in heard if f"ended-{name}" in body]
    assert "The job runs." in woken and "code 3" in woken, woken[-2000:]
    print(f"{name}: the conversation that started a job was woken once, with its exit code")


def a_job_wakes_its_conversation(url: str) -> None:
    script_a_job("claude", "terminal")
    converse("terminal", *MAY_RUN, **own_store("terminal"))
    say("terminal", "start-terminal")
    assert_woken_once("terminal")

    script_a_job("claude", "stream")
    argv = [*CLAUDE, *MAY_RUN, "-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
    options = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.DEVNULL,
        "env": os.environ | own_store("stream"),
    }
    with subprocess.Popen(argv, text=True, **options) as client:
        prompt = {"type": "user", "message": {"role": "user", "content": "start-stream"}}
        print(json.dumps(prompt), file=client.stdin, flush=True)
        assert_woken_once("stream")

    script_a_job("codex", "codex")
    variables = [f"{name}={value}" for name, value in codex_home("codex", url).items()]
    run("tmux", "new-session", "-d", "-s", "codex", "env", *variables, *CODEX)
    wait_for("a prompt", lambda: "›" in run("tmux", "capture-pane", "-p", "-t", "codex"))
    time.sleep(3)
    say("codex", "start-codex")
    assert_woken_once("codex")


def run_prompt(agent: str, prompt: str, variables: dict[str, str]) -> None:
    """Runs one turn, which may fail."""
    codex = [CODEX[0], "exec", *CODEX[1:], "--skip-git-repo-check", prompt]
    argv = codex if agent == "codex" else [*CLAUDE, "-p", prompt, *MAY_RUN]
    subprocess.run(
        argv, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=90
    )


def a_usage_limit_is_kept(agent: str, variables: dict[str, str]) -> None:
    reset = int(time.time()) // 60 * 60 + 3 * 3600
    scripts[f"limit-{agent}"] = [reset] * 9
    # Only a subscription has such a limit.
    run_prompt(
        agent,
        f"limit-{agent}",
        variables | {"ANTHROPIC_AUTH_TOKEN": "", "CLAUDE_CODE_OAUTH_TOKEN": "made-up"},
    )
    wait_for("the limit's tickler", lambda: reply("list", "--creator", "usage-limit", **variables)["total"])
    [kept] = reply("list", "--creator", "usage-limit", **variables)["ticklers"]
    assert 0 <= datetime.fromisoformat(kept["due"]).timestamp() - reset <= 300, kept
    print(f"{agent}: a usage limit left a tickler that is due at the reset")


def a_cue_holds_a_push_back_once(agent: str, variables: dict[str, str]) -> None:
    tries = Path(f"tries-{agent}")
    run(BINARY, "create", f"changelog-{agent}", "--when", "command:git push", **variables)
    scripts[f"cue-{agent}"] = [shell(agent, f"echo {attempt} >>{tries}; git push") for attempt in (1, 2)]
    run_prompt(agent, f"cue-{agent}", variables)
    assert tries.read_text() == "2\n" and f"changelog-{agent}" in heard[-1][1]
    print(f"{agent}: a cue held git push back once, and the second try went through")


def conversations_are_brought_back(url: str) -> None:
    a_job_wakes_its_conversation(url)
    for agent, variables in (("claude", own_store("headless")), ("codex", codex_home("exec", url))):
        a_cue_holds_a_push_back_once(agent, variables)
        a_usage_limit_is_kept(agent, variables)
