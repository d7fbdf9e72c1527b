/// musl's allocator asks the kernel for memory in small pieces, which would cost a check a tenth of its time.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    tickler_mcp::run()
}
