"""What becomes of the one-offs in Claude Code's own scheduler."""

import time

from client_support import BINARY, HOME, converse, reply, run, say, wait_for

FLAGS = ("--permission-mode", "manual", "--allowedTools", "CronCreate")
# A store of its own keeps what the other trials left due from waking these conversations.
VARIABLES = {"TICKLER_BIN": BINARY, "TICKLER_PATH": str(HOME / "schedules/ticklers.json")}


def is_kept(name: str) -> bool:
    return bool(reply("list", "--query", f"job-{name}", **VARIABLES)["total"])


def schedule(name: str, minutes: int) -> None:
    converse(name, *FLAGS, **VARIABLES)
    say(name, f"cron-word-{name}-{minutes}")
    wait_for(f"the tickler of {name}", lambda: is_kept(name))
    time.sleep(1)


def leave(name: str, *keys: str) -> None:
    say(name, "/exit")
    wait_for("the question", lambda: "Exit and stop tasks" in run("tmux", "capture-pane", "-p", "-t", name))
    run("tmux", "send-keys", "-t", name, *keys, "Enter")


def a_conversations_jobs_are_kept() -> None:
    schedule("cleared", 2)
    say("cleared", "/clear")

    schedule("closed", 30)
    run("tmux", "kill-session", "-t", "closed")

    schedule("stopped", 30)
    leave("stopped")
    wait_for("the removal", lambda: not is_kept("stopped"))
    print("a job that the user stopped at /exit left no tickler")

    schedule("moved", 30)
    leave("moved", "Down")
    time.sleep(10)
    assert is_kept("moved")
    print("a job that was moved to the background is still kept")

    wait_for("the firing", lambda: not is_kept("cleared"), seconds=200)
    print("a job that fired after /clear left no tickler")

    run("claude", "-p", "cron-word-headless-30", "--plugin-dir", str(HOME / "plugin"), *FLAGS, **VARIABLES)
    later = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 40 * 60))
    due = reply("check", TICKLER_NOW=later, **VARIABLES)["ticklers"]
    assert {tickler["title"] for tickler in due} == {"job-closed", "job-moved", "job-headless"}, due
    print("the jobs of a closed terminal and of claude -p came due")
