//! Measures time, memory and processor use.

use std::fs;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::home::Home;
use crate::{BIN, Result};

const ROUNDS: usize = 7;
const START_UP: Duration = Duration::from_secs(2);
const IDLE: Duration = Duration::from_secs(30);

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

/// Returns the median of several measurements.
pub fn median(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut samples = (0..ROUNDS)
        .map(|_| measure())
        .collect::<Result<Vec<f64>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[ROUNDS / 2])
}

/// Returns a table cell with a command's time and peak memory. An import starts from no store each
/// time, and an undo from a fresh import.
pub fn time_and_memory(home: &Home, arguments: &[&str]) -> Result<String> {
    let prepare = || -> Result<()> {
        if ["import", "undo"].contains(&arguments[0]) {
            fs::remove_dir_all(home.path(".tickler"))?;
        }
        if arguments[0] == "undo" {
            home.run(BIN, &["import", "source.json"])?;
        }
        Ok(())
    };
    let milliseconds = median(|| prepare().and_then(|()| home.milliseconds(arguments)))?;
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

/// What a watcher costs while nothing happens.
pub struct Idling {
    /// The share of one core.
    pub percent: f64,
    pub megabytes: f64,
}

/// Starts a watcher, and measures it for a while once it has settled.
pub fn idling(home: &Home, arguments: &[&str]) -> Result<Idling> {
    let mut watcher = home.command(BIN, arguments)?.spawn()?;
    sleep(START_UP);
    let before = processor_nanoseconds(&watcher);
    sleep(IDLE);
    let after = processor_nanoseconds(&watcher);
    let megabytes = resident_megabytes(&watcher);
    watcher.kill()?;
    Ok(Idling {
        percent: (after? - before?) / IDLE.as_nanos() as f64 * 100.0,
        megabytes: megabytes?,
    })
}

/// Returns the processor time that a process has used. This reads `/proc`, so it
/// works on Linux alone.
fn processor_nanoseconds(process: &Child) -> Result<f64> {
    // The process's own figures count threads that have ended too. They are in ticks of 10 ms.
    let figures = fs::read_to_string(format!("/proc/{}/stat", process.id()))?;
    let ticks = figures
        .rsplit(") ")
        .next()
        .unwrap_or_default()
        .split(' ')
        .skip(11)
        .take(2);
    Ok(ticks
        .map(str::parse::<f64>)
        .sum::<std::result::Result<f64, _>>()?
        * 1e7)
}
