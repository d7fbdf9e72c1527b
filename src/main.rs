//! The entry point of the `tickler` binary.

/// musl's own allocator returns memory to the system so eagerly that reading a large store takes
/// several milliseconds longer.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    tickler_mcp::run()
}
