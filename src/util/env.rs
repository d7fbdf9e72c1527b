//! Reads environment variables.

use std::ffi::OsString;

/// Returns the variable `name`. An empty one counts as unset, because MCP configs often contain
/// `"TICKLER_PATH": ""`.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

pub fn text_variable(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
}
