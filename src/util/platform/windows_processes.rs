//! Processes on Windows. `unix_processes.rs` says what each item is for.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Mutex;

use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::{
    CloseHandle, FILETIME, HANDLE_FLAG_INHERIT, STILL_ACTIVE, SetHandleInformation,
};
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};

const NEW_GROUP_WITHOUT_WINDOW: u32 = 0x200 | 0x0800_0000;

/// Starts a child that inherits none of our standard handles. Otherwise it would hold our stdout
/// open, and keep a hook's caller waiting.
#[expect(unsafe_code, reason = "std has no stable way to withhold a handle")]
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    for stream in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: the call takes no pointer, and only fails on a handle that is not valid.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(NEW_GROUP_WITHOUT_WINDOW).spawn()
}

/// Holds a job object, whose processes the system ends when its last handle closes.
pub struct ChildGuard(Mutex<Option<Job>>);

impl ChildGuard {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.spawn()?;
        let job =
            Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok();
        let job = job.filter(|job| job.assign_process(child.as_raw_handle() as isize).is_ok());
        Ok((child, Self(Mutex::new(job))))
    }

    pub fn kill_all(&self, _: &Child) {
        drop(self.0.lock().map(|mut job| job.take()));
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        if let Ok(Some(job)) = self.0.get_mut() {
            let _ = job.set_extended_limit_info(&ExtendedLimitInfo::new());
        }
    }
}

/// Does nothing, since Windows ends a process with no warning, and Ctrl-C is a key in a raw
/// console.
pub fn on_termination(_: fn(), _: bool) -> io::Result<()> {
    Ok(())
}

/// Does nothing, since the job object ends them.
pub fn kill_descendants() {}

/// Does nothing, since the job object has ended them.
pub fn kill_with_variable(_: &str, _: &str) {}

#[expect(unsafe_code, reason = "std knows only its own children")]
pub fn start_mark(id: u32) -> Option<String> {
    let mut times = [FILETIME::default(); 4];
    let mut code = 0;
    // SAFETY: each pointer is to a local that outlives the call, and the handle is checked and
    // closed once.
    let is_running = unsafe {
        let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id);
        if process.is_null() {
            return None;
        }
        let [created, exited, kernel, user] = &mut times;
        let is_known = GetProcessTimes(process, created, exited, kernel, user) != 0
            && GetExitCodeProcess(process, &mut code) != 0;
        CloseHandle(process);
        is_known && code == STILL_ACTIVE.cast_unsigned()
    };
    is_running.then(|| format!("{} {}", times[0].dwHighDateTime, times[0].dwLowDateTime))
}

pub fn has_ended(id: u32, mark: Option<&str>) -> bool {
    mark.is_none() || start_mark(id).as_deref() != mark
}

pub fn stop_group(id: u32) -> io::Result<()> {
    let output = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &id.to_string()])
        .output()?;
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| io::Error::other(String::from_utf8_lossy(&output.stderr)))
}

pub fn parent_id() -> Option<u32> {
    None
}

pub fn command_line(_: u32) -> Option<String> {
    None
}

pub fn has_closed_input(_: u32) -> Option<bool> {
    None
}
