//! Starting, finding and ending processes on Linux and macOS.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{fs, io};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process};
use signal_hook::consts::{SIGHUP, TERM_SIGNALS};
use signal_hook::iterator::Signals;

/// Has `clean_up` called before a signal ends this process. A hangup counts only if
/// `ends_on_hangup`, since handling one would undo `nohup`.
pub fn on_termination(clean_up: fn(), ends_on_hangup: bool) -> io::Result<()> {
    let mut signals = Signals::new(TERM_SIGNALS.iter().chain(ends_on_hangup.then_some(&SIGHUP)))?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            clean_up();
            std::process::exit(128 + signal);
        }
    });
    Ok(())
}

/// Starts a program that outlives this one, and that a Ctrl-C in this terminal does not reach.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Ties a program, and all that it starts, to the life of this process.
pub struct ChildGuard {
    /// A shell that leads the program's process group, and kills the group when our end of its
    /// input closes. Unlike a signal handler, that works after a `kill -9` too.
    supervisor: Option<Child>,
    group: Pid,
}

impl ChildGuard {
    /// Starts `command` under a guard.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let supervisor = Command::new("/bin/sh")
            .args(["-c", "trap '' INT TERM HUP; read -r _; kill -9 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok();
        let leader = supervisor.as_ref().map(Pid::from_child);
        // The guard exists before the child, so that the supervisor is ended if the child cannot
        // start.
        let mut guard = Self {
            supervisor,
            group: leader.unwrap_or(Pid::INIT),
        };
        let child = command.process_group(Pid::as_raw(leader)).spawn()?;
        guard.group = leader.unwrap_or_else(|| Pid::from_child(&child));
        Ok((child, guard))
    }

    /// Kills `child` and everything that it has started. An agent starts its shells in process
    /// groups of their own, so those are found by their parents.
    pub fn kill_all(&self, child: &Child) {
        let descendants = descendants_of(Pid::from_child(child));
        let _ = kill_process_group(self.group, Signal::KILL);
        kill_each(descendants);
    }
}

fn kill_each(processes: impl IntoIterator<Item = Pid>) {
    for process in processes {
        let _ = kill_process_group(process, Signal::KILL);
        let _ = kill_process(process, Signal::KILL);
    }
}

pub fn kill_descendants() {
    kill_each(
        descendants_of(rustix::process::getpid())
            .into_iter()
            .skip(1),
    );
}

/// Kills each other process that was started with the variable `name` set to `value`. That finds
/// those whose parents have died.
pub fn kill_with_variable(name: &str, value: &str) {
    let assignment = format!("{name}={value}");
    let has_variable = |process: &Pid| {
        describe(*process, "environ", "-Eocommand=")
            .is_some_and(|text| text.split(['\0', ' ', '\n']).any(|word| word == assignment))
    };
    kill_each(
        processes_and_parents()
            .into_iter()
            .map(|(process, _)| process)
            .filter(|&process| process != rustix::process::getpid())
            .filter(has_variable),
    );
}

/// Returns a mark that tells the process with this id from every other that has had the id or will.
/// Returns `None` if it has ended.
pub fn start_mark(id: u32) -> Option<String> {
    let text = describe(
        Pid::from_raw(id.try_into().ok()?)?,
        "stat",
        "-ostate=,lstart=",
    )?;
    // In `/proc`, the state follows the name, which is in brackets and may hold anything.
    let fields: Vec<&str> = text.rsplit(')').next()?.split_whitespace().collect();
    let (state, rest) = fields.split_first()?;
    let start = if cfg!(target_os = "linux") {
        format!(
            "{} {}",
            fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default(),
            rest.get(18)?
        )
    } else {
        rest.join(" ")
    };
    (!state.starts_with(['Z', 'X'])).then_some(start)
}

/// Whether the process that had `mark` is known to have ended.
pub fn has_ended(id: u32, mark: Option<&str>) -> bool {
    if cfg!(target_os = "linux") {
        return mark.is_none() || start_mark(id).as_deref() != mark;
    }
    // This is asked several times a second, and `ps` is slow and may be forbidden.
    id.try_into()
        .ok()
        .and_then(Pid::from_raw)
        .is_none_or(|process| test_kill_process(process) == Err(Errno::SRCH))
}

/// Asks a process that [`spawn_detached`] has started to end, and all that it has started.
pub fn stop_group(id: u32) -> io::Result<()> {
    let group = id
        .try_into()
        .ok()
        .filter(|&id| id > 1)
        .and_then(Pid::from_raw)
        .ok_or(io::ErrorKind::InvalidInput)?;
    Ok(kill_process_group(group, Signal::TERM)?)
}

pub fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

/// Returns the program and the arguments of the process with this id, as one text.
pub fn command_line(id: u32) -> Option<String> {
    describe(Pid::from_raw(id.try_into().ok()?)?, "cmdline", "-ocommand=")
        .map(|text| text.replace('\0', " "))
}

/// Whether the input of the process with this id has been closed. Only for a pipe on Linux can that
/// be told.
pub fn has_closed_input(id: u32) -> Option<bool> {
    let path = format!("/proc/{id}/fd/0");
    fs::read_link(&path)
        .ok()
        .filter(|target| target.to_string_lossy().starts_with("pipe:"))?;
    let pipe = rustix::fs::open(
        path,
        OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC,
        rustix::fs::Mode::empty(),
    )
    .ok()?;
    let mut polled = [PollFd::new(&pipe, PollFlags::empty())];
    rustix::event::poll(&mut polled, Some(&Timespec::default())).ok()?;
    Some(polled[0].revents().contains(PollFlags::HUP))
}

/// Returns what the process's `file` in `/proc` says, or where there is no `/proc`, what `ps`
/// prints with `option`.
fn describe(process: Pid, file: &str, option: &str) -> Option<String> {
    let bytes = if cfg!(target_os = "linux") {
        fs::read(format!("/proc/{process}/{file}")).ok()?
    } else {
        Command::new("/bin/ps")
            .args(["-ww", option, "-p", &process.to_string()])
            .env("TZ", "UTC")
            .env("LC_ALL", "C")
            .output()
            .ok()?
            .stdout
    };
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn descendants_of(root: Pid) -> Vec<Pid> {
    let mut others = processes_and_parents();
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(
            others
                .extract_if(.., |(_, its_parent)| *its_parent == parent)
                .map(|(process, _)| process),
        );
        next += 1;
    }
    found
}

/// Lists each process with its parent. Linux has `/proc` but may lack `ps`, and macOS has only
/// `ps`.
fn processes_and_parents() -> Vec<(Pid, Pid)> {
    let pid = |text: &str| Pid::from_raw(text.parse().ok()?);
    if let Ok(entries) = fs::read_dir("/proc") {
        let read = |entry: fs::DirEntry| {
            let process = pid(entry.file_name().to_str()?)?;
            let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
            // The parent is the second field after the name, which is in brackets and may hold
            // anything.
            Some((
                process,
                pid(stat.rsplit_once(')')?.1.split_whitespace().nth(1)?)?,
            ))
        };
        return entries.flatten().filter_map(read).collect();
    }
    let listing = Command::new("/bin/ps")
        .args(["-A", "-o", "pid=,ppid="])
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let read = |line: &str| {
        let (process, parent) = line.trim().split_once(' ')?;
        Some((pid(process)?, pid(parent.trim())?))
    };
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(read)
        .collect()
}

/// Dropping the guard lets go of whatever a finished program left running on purpose.
impl Drop for ChildGuard {
    fn drop(&mut self) {
        if let Some(supervisor) = &mut self.supervisor {
            let _ = supervisor.kill().and_then(|()| supervisor.wait());
        }
    }
}
