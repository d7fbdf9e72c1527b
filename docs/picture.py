#!/usr/bin/env python3
"""Draws the README's picture from what the real binary prints in a terminal.

Usage: docs/picture.py BINARY > docs/picture.svg
"""

import fcntl
import html
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

COLUMNS = 90
CHARACTER_WIDTH = 8.5
LINE_HEIGHT = 20
MARGIN = 20
EARLIER = [
    "add renew the passport on wednesday at 9am --priority high",
    "add take the bins out every tuesday at 7pm",
    "add collect the parcel on friday at 5pm",
    "add 'call mum every sunday at 6pm #family'",
]
SHOWN = ["add chase invoice 1042 on monday morning", "done parcel", "agenda --days 4"]
STYLES = {
    "1": 'font-weight="bold"',
    "2": 'fill="#8b949e"',
    "31": 'fill="#ff7b72"',
    "32": 'fill="#7ee787"',
    "33": 'fill="#e3b341"',
    "36": 'fill="#79c0ff"',
}


def run(binary: Path, home: str, now: str, arguments: str) -> list[str]:
    """Returns the lines that a command prints in a terminal, with their colour codes."""
    variables = {"HOME": home, "TZ": "Europe/Berlin", "TICKLER_NOW": now, "TERM": "xterm", "DISPLAY": ":0"}
    # Nothing rings here, so any file can stand for the bus.
    variables["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={home}"
    command = f"stty cols {COLUMNS}; {shlex.quote(str(binary))} {arguments}"
    output = subprocess.check_output(
        ["script", "-qec", command, "/dev/null"], env=variables, stdin=subprocess.DEVNULL, text=True
    )
    return output.replace(home, "~").splitlines()


def spans(line: str) -> str:
    """Turns a line with colour codes into SVG."""
    codes: list[str] = []
    result = ""
    for index, part in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
        if index % 2:
            codes = [] if part in ("", "0") else codes + part.split(";")
        elif part:
            style = " ".join(STYLES[code] for code in codes if code in STYLES)
            result += f"<tspan {style}>{html.escape(part)}</tspan>"
    return result


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    lines: list[str] = []
    with tempfile.TemporaryDirectory() as home:
        # This lock stands for the service.
        processes = Path(home, ".tickler/ticklers.json.processes")
        processes.mkdir(parents=True)
        service = (processes / "delivery-docs.flock").open("w")
        fcntl.flock(service, fcntl.LOCK_EX)
        for arguments in EARLIER:
            run(binary, home, "2026-12-22T20:00:00Z", arguments)
        for arguments in SHOWN:
            lines.append(f"\x1b[32m$\x1b[0m \x1b[1mtickler {arguments}\x1b[0m")
            lines += run(binary, home, "2026-12-25T11:00:00Z", arguments)
    width = COLUMNS * CHARACTER_WIDTH + 2 * MARGIN
    height = len(lines) * LINE_HEIGHT + 2 * MARGIN
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">')
    print('<rect width="100%" height="100%" rx="8" fill="#161b22"/>')
    print('<g font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14" fill="#e6edf3">')
    for number, line in enumerate(lines, start=1):
        baseline = MARGIN + number * LINE_HEIGHT - 5
        print(f'<text x="{MARGIN}" y="{baseline}" xml:space="preserve">{spans(line)}</text>')
    print("</g></svg>")


if __name__ == "__main__":
    main()
