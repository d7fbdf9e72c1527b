fn main() -> std::process::ExitCode {
    tickler_mcp::run()
}
