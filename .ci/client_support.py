"""What the trials of real clients share: the binary, a scratch HOME, and ways to talk to a client."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mock_model import heard

BINARY = sys.argv[1]
ROOT = Path.cwd()
PACKAGED = ROOT / "dist/plugin"
HOME = Path(tempfile.mkdtemp(prefix="tickler-clients-"))


def run(*argv: str, **more: str) -> str:
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(argv, env=os.environ | more, text=True, timeout=90, check=True, **options).stdout


def wait_for(what: str, holds: Callable[[], object], seconds: int = 45) -> None:
    deadline = time.time() + seconds
    while not holds():
        if time.time() > deadline:
            screen = subprocess.run(["tmux", "capture-pane", "-p"], capture_output=True, text=True).stdout
            sys.exit(f"never saw {what}:\n{screen}")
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


def converse(window: str, *flags: str, **more: str) -> None:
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
        *flags,
    )
    wait_for("a prompt", lambda: "❯" in run("tmux", "capture-pane", "-p", "-t", window))
    time.sleep(2)
    say(window, f"hello-{window}")
    wait_for("the greeting", lambda: times_of(f"hello-{window}"))


def reply(*arguments: str, **more: str) -> Any:  # noqa: ANN401
    """Returns the JSON that a command prints, whatever its exit code."""
    argv = [BINARY, *arguments, "--json"]
    return json.loads(subprocess.run(argv, env=os.environ | more, capture_output=True, timeout=200).stdout)
