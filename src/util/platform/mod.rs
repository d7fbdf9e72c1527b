//! What differs between operating systems. Each has two files here, with the same items.

#[cfg_attr(unix, path = "unix_processes.rs")]
#[cfg_attr(windows, path = "windows_processes.rs")]
mod processes;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use processes::*;
pub use system::*;
