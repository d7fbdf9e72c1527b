//! Measures time, memory and processor use.

use std::fs;
use std::process::{Child, Command};
use std::time::Instant;

use crate::home::Home;
use crate::{BIN, Result};

/// Something to time.
pub struct Job<'a> {
    pub name: &'a str,
    pub run: Box<dyn FnMut() -> Result<()> + 'a>,
}

impl<'a> Job<'a> {
    /// Makes a job that calls `run`.
    pub fn new(name: &'a str, run: impl FnMut() -> Result<()> + 'a) -> Self {
        Self {
            name,
            run: Box::new(run),
        }
    }

    /// Makes a job that runs a program.
    pub fn program(name: &'a str, home: &'a Home, program: &'a str, arguments: &'a [&str]) -> Self {
        Self::new(name, move || home.run(program, arguments))
    }
}

/// Returns each job's median time in milliseconds. The jobs take turns, so that noise falls on all
/// alike.
pub fn medians(jobs: &mut [Job], rounds: usize) -> Result<Vec<f64>> {
    let mut samples = vec![Vec::new(); jobs.len()];
    for _ in 0..rounds {
        for (job, times) in jobs.iter_mut().zip(&mut samples) {
            let started = Instant::now();
            (job.run)()?;
            times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
    }
    for times in &mut samples {
        times.sort_by(f64::total_cmp);
    }
    Ok(samples.iter().map(|times| times[rounds / 2]).collect())
}

/// Returns a table cell with a command's time and peak memory. An import starts from no store each
/// time.
pub fn time_and_memory(home: &Home, arguments: &[&str]) -> Result<String> {
    let prepare = || -> Result<()> {
        if arguments[0] == "import" {
            fs::remove_dir_all(home.path(".tickler"))?;
        }
        Ok(())
    };
    let job = Job::new("", || prepare().and_then(|()| home.run(BIN, arguments)));
    let milliseconds = medians(&mut [job], 7)?[0];
    prepare()?;
    Ok(match peak_megabytes(home, arguments) {
        Ok(peak) => format!("{milliseconds:.0} ms, {peak:.0} MB"),
        Err(_) => format!("{milliseconds:.0} ms"),
    })
}

/// This needs GNU time.
fn peak_megabytes(home: &Home, arguments: &[&str]) -> Result<f64> {
    let output = home
        .command("time", &["-f", "%M", BIN])?
        .args(arguments)
        .output()?;
    let stderr = String::from_utf8(output.stderr)?;
    let kilobytes: f64 = stderr.lines().last().unwrap_or_default().parse()?;
    Ok(kilobytes / 1024.0)
}

/// Returns the memory that a running process holds.
pub fn resident_megabytes(process: &Child) -> Result<f64> {
    let output = Command::new("ps")
        .args(["-o", "rss=", "-p", &process.id().to_string()])
        .output()?;
    let kilobytes: f64 = String::from_utf8(output.stdout)?.trim().parse()?;
    Ok(kilobytes / 1024.0)
}

/// Returns the processor time that a process has used. This reads the kernel's `schedstat`, so it
/// works on Linux alone.
pub fn processor_nanoseconds(process: &Child) -> Result<f64> {
    let mut total = 0.0;
    for thread in fs::read_dir(format!("/proc/{}/task", process.id()))? {
        let figures = fs::read_to_string(thread?.path().join("schedstat"))?;
        total += figures.split(' ').next().unwrap_or("0").parse::<f64>()?;
    }
    Ok(total)
}
