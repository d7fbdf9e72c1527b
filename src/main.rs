//! The entry point of the `tickler` binary.

/// The allocator of musl makes dozens of system calls in one check. With it, a check is more than
/// 5% slower.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    tickler_mcp::run()
}
