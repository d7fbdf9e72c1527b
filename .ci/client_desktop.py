"""The plugin alone, with no service and no config, rings a real notification server."""

import subprocess
from contextlib import ExitStack

from client_support import BINARY, HOME, converse, reply, run, times_of, wait_for


def the_plugin_rings_the_desktop(_url: str) -> None:
    with ExitStack() as stack:

        def start(*argv: str) -> subprocess.Popen[str]:
            process = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
            stack.callback(process.kill)
            return process

        def first_line(*argv: str) -> str:
            output = start(*argv).stdout
            return output.readline().strip() if output else ""

        desktop = {
            "DISPLAY": ":" + first_line("Xvfb", "-displayfd", "1", "-nolisten", "tcp"),
            "DBUS_SESSION_BUS_ADDRESS": first_line("dbus-daemon", "--session", "--print-address"),
        }
        (HOME / "dunstrc").write_text("[global]\ndmenu = grep Done\n")
        settings = [f"{name}={value}" for name, value in desktop.items()]
        start("env", *settings, "dunst", "-config", str(HOME / "dunstrc"))

        converse("desktop", TICKLER_BIN=BINARY, TICKLER_NO_DESKTOP="", **desktop)
        run(BINARY, "create", "pizza-word", "--due", "2s")
        wait_for("a notification", lambda: run("dunstctl", "count", "displayed", **desktop).strip() == "1")
        # The waiting hook ends when it wakes the conversation. The button must work after that.
        wait_for("the wake", lambda: times_of("pizza-word"))
        run("dunstctl", "context", **desktop)
        wait_for("the press", lambda: reply("search", "pizza-word")["ticklers"][0]["status"] == "done")
        run("tmux", "kill-session", "-t", "desktop")
        print("the plugin alone rang the desktop, and Done completed the reminder")
