//! `scripts/release`, in a scratch clone.

use std::fs;

use crate::support::*;

#[test]
#[ignore = "needs git"]
fn a_release_sets_one_version_commits_and_tags_but_does_not_push() {
    let home = Home::new();
    let version = env!("CARGO_PKG_VERSION");
    let versioned = [
        "Cargo.toml",
        "Cargo.lock",
        ".claude-plugin/plugin.json",
        ".claude-plugin/marketplace.json",
    ];
    let original = |name: &str| fs::read_to_string(format!("{ROOT}/{name}")).unwrap();
    for name in versioned.into_iter().chain(["scripts/release"]) {
        home.write(&format!("origin/{name}"), original(name));
    }
    home.write("origin/.ci/run", "[ ! -e \"$HOME/failing\" ]");
    home.write(
        ".gitconfig",
        "[user]\nname = test\nemail = test@example.invalid",
    );
    let shell = |line: &str| Output::of(home.program("sh").args(["-c", line]), "");
    shell(
        "cd origin && git init -q && git add . && git commit -qm start && git clone -q . ../clone",
    )
    .exits(0);
    let release = |part: &str| shell(&format!("bash clone/scripts/release {part}"));

    release("huge").exits(2).warns("usage");
    for (obstacle, complaint) in [
        ("clone/stray", "uncommitted changes"),
        ("failing", "the checks failed"),
    ] {
        let path = home.write(obstacle, "");
        release("patch").exits(2).warns(complaint);
        fs::remove_file(path).unwrap();
    }
    let major = version.split('.').next().unwrap().parse::<u32>().unwrap() + 1;
    for part in ["major", "patch", "minor"] {
        release(part).exits(0);
    }
    assert_eq!(
        shell("cd clone && git tag && git status --porcelain").out,
        format!("v{major}.0.0\nv{major}.0.1\nv{major}.1.0\n")
    );
    assert_eq!(shell("git -C origin tag").out, "");
    for name in versioned {
        let before = original(name);
        let after = fs::read_to_string(home.path(&format!("clone/{name}"))).unwrap();
        let changed: Vec<_> = before
            .lines()
            .zip(after.lines())
            .filter(|(old, new)| old != new)
            .collect();
        assert!(
            matches!(changed[..], [(old, new)] if old.replace(version, &format!("{major}.1.0")) == new),
            "{name}: {changed:?}"
        );
    }
    assert!(
        fs::read_to_string(home.path("clone/Cargo.lock"))
            .unwrap()
            .contains(&format!("\"tickler-mcp\"\nversion = \"{major}.1.0\""))
    );
}
