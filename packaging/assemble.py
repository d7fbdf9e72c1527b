"""Wraps the binaries in dist/bin as packages. The argument is the binary that runs on this machine."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

# The packages' name on npm and PyPI. `tickler` and `tickler-mcp` belong to others there.
NAME = "tickler-mcp-rs"
# The registry wants a namespace that the publisher can prove to own. A workflow on GitHub has its owner's.
OWNER = os.environ.get("GITHUB_REPOSITORY_OWNER")
SERVER_NAME = f"io.github.{OWNER}/{NAME}" if OWNER else f"local.unpublished/{NAME}"
PROGRAMS = ("tickler", "tickler-mcp")
CRATE = tomllib.loads(Path("Cargo.toml").read_text())["package"]
VERSION, DIST = CRATE["version"], Path("dist").resolve()
ABOUT = {"version": VERSION, "description": CRATE["description"], "license": CRATE["license"]}


class System(NamedTuple):
    target: str
    os: str
    cpu: str
    wheel_tags: str

    @property
    def binary(self) -> Path:
        return DIST / "bin" / self.target / ("tickler.exe" if self.os == "win32" else "tickler")


KNOWN = [
    System("x86_64-unknown-linux-musl", "linux", "x64", "manylinux_2_17_x86_64 musllinux_1_1_x86_64"),
    System("aarch64-unknown-linux-musl", "linux", "arm64", "manylinux_2_17_aarch64 musllinux_1_1_aarch64"),
    System("x86_64-apple-darwin", "darwin", "x64", "macosx_11_0_x86_64"),
    System("aarch64-apple-darwin", "darwin", "arm64", "macosx_11_0_arm64"),
    System("x86_64-pc-windows-gnu", "win32", "x64", "win_amd64"),
]
SYSTEMS = [system for system in KNOWN if system.binary.exists()]


def run(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


def fill(folder: Path, files: dict[str, Path | str | dict[str, object]]) -> Path:
    for name, content in {"LICENSE": Path("LICENSE"), **files}.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copy(content, path)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")
    return folder


def dispatched(folder: str) -> dict[str, Path]:
    binaries = {f"{folder}/{it.os}-{it.cpu}/{it.binary.name}": it.binary for it in SYSTEMS}
    return {f"{folder}/tickler": Path("packaging/dispatch"), **binaries}


def npm(work: Path) -> None:
    names = {system: f"{NAME}-{system.os}-{system.cpu}" for system in SYSTEMS}
    main = {
        "name": NAME,
        "mcpName": SERVER_NAME,
        **ABOUT,
        "bin": dict.fromkeys((*PROGRAMS, NAME), "tickler.js"),
    }
    main["optionalDependencies"] = dict.fromkeys(names.values(), VERSION)
    files = {"package.json": main, "tickler.js": Path("packaging/tickler.js"), "README.md": Path("README.md")}
    folders = [fill(work / NAME, files)]
    for system, name in names.items():
        manifest = {"name": name, **ABOUT, "os": [system.os], "cpu": [system.cpu]}
        folders.append(fill(work / name, {"package.json": manifest, system.binary.name: system.binary}))
    (DIST / "npm").mkdir()
    run("npm", "pack", "--silent", "--pack-destination", DIST / "npm", *folders)


def wheel(work: Path, system: System) -> None:
    stem = f"{NAME.replace('-', '_')}-{VERSION}"
    metadata = f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {VERSION}\nSummary: {CRATE['description']}\n"
    tags = "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n"
    tags += "".join(f"Tag: py3-none-{tag}\n" for tag in system.wheel_tags.split())
    files = {f"{stem}.data/scripts/{name}{system.binary.suffix}": system.binary for name in PROGRAMS}
    folder = fill(
        work / system.target,
        {**files, f"{stem}.dist-info/METADATA": metadata, f"{stem}.dist-info/WHEEL": tags},
    )
    (folder / "LICENSE").rename(folder / f"{stem}.dist-info/LICENSE")
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", DIST, folder)


def desktop_bundle(work: Path) -> None:
    start = {"command": "/bin/sh", "args": ["${__dirname}/server/tickler"]}
    start["platform_overrides"] = {
        "win32": {"command": "${__dirname}/server/win32-x64/tickler.exe", "args": []}
    }
    manifest = {
        "manifest_version": "0.3",
        "name": CRATE["name"],
        **ABOUT,
        "author": json.loads(Path(".claude-plugin/plugin.json").read_text())["author"],
        "server": {"type": "binary", "entry_point": "server/tickler", "mcp_config": start},
        "compatibility": {"platforms": sorted({system.os for system in SYSTEMS})},
    }
    folder = fill(work / "bundle", {"manifest.json": manifest, **dispatched("server")})
    run("mcpb", "validate", folder / "manifest.json")
    run("mcpb", "pack", folder, DIST / f"tickler-{VERSION}.mcpb")


def plugin() -> None:
    # Windows has no /bin/sh to start a server with. For a command with no ending, it runs that .exe.
    launchers = {f"scripts/launch{it.binary.suffix}": it.binary for it in SYSTEMS if it.os == "win32"}
    launchers["scripts/launch"] = Path("scripts/launch")
    manifest = json.loads(Path(".claude-plugin/plugin.json").read_text())
    manifest["mcpServers"][CRATE["name"]] = {"command": "${CLAUDE_PLUGIN_ROOT}/scripts/launch", "args": []}
    for part in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(part, DIST / "plugin" / part)
    fill(DIST / "plugin", {".claude-plugin/plugin.json": manifest, **launchers, **dispatched("bin")})


def server_description() -> None:
    """Writes what the MCP registry is told. It lists npm's package, whose `mcpName` proves who owns it."""
    package = {"registryType": "npm", "identifier": NAME, "version": VERSION, "transport": {"type": "stdio"}}
    store = {"name": "TICKLER_PATH", "description": "The store's file", "format": "filepath"}
    server = {
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": SERVER_NAME,
        "title": "tickler",
        "description": CRATE["description"],
        "version": VERSION,
        "packages": [package | {"environmentVariables": [store]}],
    }
    (DIST / "server.json").write_text(json.dumps(server, indent=2) + "\n")


def manuals(binary: str) -> dict[str, str]:
    files = {
        f"completions/tickler.{shell}": run(binary, "completions", shell) for shell in ("bash", "zsh", "fish")
    }
    commands = re.findall(r"^  ([a-z][a-z-]+)", run(binary, "--help").split("Options:")[0], re.MULTILINE)
    for words in [[], *([command] for command in commands)]:
        options = ["--no-info", f"--name={CRATE['description']}", f"--version-string={VERSION}"]
        page = run("help2man", *options, f"--help-option={' '.join([*words, '--help'])}", binary)
        files[f"man/{'-'.join(['tickler', *words])}.1"] = page
    return files


def archive(work: Path, system: System, extras: dict[str, str]) -> None:
    name = f"tickler-{VERSION}-{system.target}"
    fill(work / name, {system.binary.name: system.binary, "README.md": Path("README.md"), **extras})
    shutil.make_archive(str(DIST / name), "zip" if system.os == "win32" else "gztar", work, name)


def main() -> None:
    extras = manuals(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        npm(work)
        desktop_bundle(work)
        plugin()
        server_description()
        for system in SYSTEMS:
            wheel(work, system)
            archive(work, system, extras)
    packages = sorted(path for path in [*DIST.iterdir(), *DIST.glob("npm/*")] if path.is_file())
    # A release puts all files side by side, so the sums name no folder.
    sums = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in packages)
    (DIST / "SHA256SUMS").write_text("".join(sums))


main()
