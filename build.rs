//! Links the release binary at a fixed address on Linux. A check runs before every prompt, and the
//! relocations of a position-independent program make it more than 5% slower.

fn main() {
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|set| set == value);
    if is("TARGET", "x86_64-unknown-linux-gnu") && is("OPT_LEVEL", "3") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
