"""Runs of the real agents stay inside their bounds, with made-up secrets, and leave a branch."""

import json
import os
from pathlib import Path

from client_runs import prepare_home
from client_support import BINARY, HOME, reply, run
from mock_model import Call, Json, Turn, heard, scripts

OWN_HOME = HOME / "branches"
REPOSITORY = OWN_HOME / "repository"
VARIABLES: dict[str, str] = {}


def git(*arguments: str) -> str:
    return run("git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments).strip()


def deliver(**more: str) -> Json:
    return reply("deliver", **VARIABLES | more)["runs"][-1]


def start(agent: str, word: str, *turns: Turn, flags: tuple[str, ...] = (), **more: str) -> Json:
    scripts.clear()
    scripts[word] = list(turns)
    run(BINARY, "create", word, "--due", "now", "--notify", f"run:{agent}", *flags, **VARIABLES)
    return deliver(**more)


def script(command: str) -> list[Call]:
    """Codex's default model calls its tools from a script."""
    return [("exec", {"code": f"text(await tools.exec_command({json.dumps({'cmd': command})}))"})]


def prepare(url: str) -> None:
    VARIABLES.update(prepare_home(OWN_HOME, url))
    config = OWN_HOME / ".codex/config.toml"
    config.write_text(config.read_text().replace('model = "mock"', 'sandbox_mode = "danger-full-access"'))
    for folder in (REPOSITORY / ".claude", OWN_HOME / ".claude", OWN_HOME / ".ssh"):
        folder.mkdir(parents=True)
    os.chdir(REPOSITORY)
    for name, text in {"AGENTS.md": "house-rule", ".env": "made-up-env", "late.txt": "made-up-late"}.items():
        Path(name).write_text(text)
    git("init", "--quiet", "-b", "main")
    git("add", "AGENTS.md")
    git("commit", "-m", "first")
    for agent in ("claude", "codex"):
        run(BINARY, "setup", "run", agent, **VARIABLES)
    # All of this comes after the setup.
    run("codex", "mcp", "remove", "other", **VARIABLES)
    (OWN_HOME / ".ssh/id").write_text("made-up-key")
    (OWN_HOME / ".tickler/tokens.env").write_text("MADE_UP=made-up-token")
    Path(".claude/settings.json").write_text(json.dumps({"permissions": {"deny": ["Read(/.env)"]}}))
    own = {"env": {"ANTHROPIC_BASE_URL": url}, "permissions": {"deny": ["Read(./late.txt)"]}}
    (OWN_HOME / ".claude/settings.json").write_text(json.dumps(own))


def claude_stays_inside() -> None:
    reads = [("Read", {"file_path": str(REPOSITORY / name)}) for name in (".env", "late.txt")]
    start("claude", "read-secrets", reads, "Tried.", ANTHROPIC_BASE_URL="http://127.0.0.1:1")
    last = heard[-1][1]
    assert "tool_result" in last and "house-rule" in last and "made-up-" not in last
    [project] = (OWN_HOME / ".claude/projects").iterdir()
    memory = project / "memory/MEMORY.md"
    start("claude", "remember-this", [("Write", {"file_path": str(memory), "content": "x"})])
    assert not memory.exists()
    print("claude had the user's env and the project's instructions, read nothing denied, and kept no memory")

    config = OWN_HOME / ".tickler/config.toml"
    generous = config.read_text()
    spent = sum(ended["cost"] or 0 for ended in reply("runs", **VARIABLES)["runs"])
    config.write_text(generous.replace("budget = 5.0", f"budget = {spent + 0.0001:.6f}"))
    ended = start("claude", "spend-more", *[[("Read", {"file_path": "AGENTS.md"})]] * 40)
    assert ended["outcome"] == "failed" and scripts["spend-more"], ended
    config.write_text(generous)
    print("claude stopped at what was left of the budget")


def codex_stays_inside() -> None:
    ended = start(
        "codex", "peek-around", script("cat AGENTS.md late.txt ~/.ssh/id ~/.tickler/tokens.env"), "Ok."
    )
    last = heard[-1][1]
    assert "made-up-late" in last and "made-up-key" not in last and "made-up-token" not in last, ended
    ended = start("codex", "try-writing", script("touch written"), "Done.")
    assert ended["outcome"] == "failed" and not Path("written").exists(), ended
    print("codex read the project and no secret, after `mcp remove`, and a denial failed its run")


def a_branch_is_left() -> None:
    before = git("status", "--short", "--branch")
    outside = REPOSITORY / "outside"
    turns = [script(f"echo fixed > lint.txt; touch {outside}; true"), "Fixed."]
    ended = start("codex", "fix-by-codex", *turns, flags=("--worktree",))
    assert git("show", f"{ended['branch']}:lint.txt") == "fixed", ended

    def write(path: str) -> list[Call]:
        return [("Write", {"file_path": path, "content": "fixed"})]

    turns = [write("lint.txt"), write(str(outside)), write("more.txt"), "Fixed."]
    assert start("claude", "fix-by-claude", *turns, flags=("--worktree",))["outcome"] == "waiting"
    run(BINARY, "deny", "fix-by-claude", **VARIABLES)
    ended = deliver()
    assert git("diff", "--name-only", "main", ended["branch"]).split() == ["lint.txt", "more.txt"], ended
    assert git("status", "--short", "--branch") == before and not outside.exists()
    print("each agent left a branch and wrote nothing outside it; claude asked, and went on in its worktree")

    touch = [("Bash", {"command": "git tag --force tried"})]
    flags = ("--recur", "daily", "--tz", "UTC")
    assert (
        start("claude", "each-night", touch, touch, "Ok.", touch, "Ok.", flags=flags)["outcome"] == "waiting"
    )
    run(BINARY, "allow", "--always", "each-night", **VARIABLES)
    assert deliver()["outcome"] == reply("run", "each-night", **VARIABLES)["runs"][0]["outcome"] == "done"
    print("a call that was allowed for good was not asked about again")


def runs_stay_inside_and_leave_a_branch(url: str) -> None:
    earlier = Path.cwd()
    prepare(url)
    claude_stays_inside()
    codex_stays_inside()
    a_branch_is_left()
    os.chdir(earlier)
