//! Measures the time and the memory that a process takes.

use anyhow::{Context, Result, bail, ensure};
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// User seconds, system seconds, and peak resident KiB.
const GNU_TIME_FORMAT: &str = "%U %S %M";

/// A program that is run on a file.
#[derive(Debug)]
pub(super) struct Invocation {
    program: PathBuf,
    arguments: &'static [&'static str],
    file: PathBuf,
}

impl Invocation {
    pub(super) fn new(
        program: impl Into<PathBuf>,
        arguments: &'static [&'static str],
        file: &Path,
    ) -> Self {
        Self {
            program: program.into(),
            arguments,
            file: file.to_owned(),
        }
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.arguments).arg(&self.file);
        command
    }
}

#[derive(Clone, Copy)]
pub(super) enum Clock {
    Wall,
    Processor,
}

/// One side of a comparison, with the figures of its fastest run so far.
pub(super) struct Side {
    invocation: Invocation,
    clock: Clock,
    pub(super) best_seconds: f64,
    pub(super) peak_resident: Kibibytes,
}

impl Side {
    pub(super) fn new(invocation: Invocation, clock: Clock) -> Self {
        Self {
            invocation,
            clock,
            best_seconds: f64::INFINITY,
            peak_resident: Kibibytes(0),
        }
    }

    /// Runs once under GNU time, which reports processor time and peak resident memory.
    pub(super) fn run(&mut self) -> Result<()> {
        let report = tempfile::NamedTempFile::new()?;
        let timed = self.invocation.command();
        let mut time = Command::new("/usr/bin/time");
        time.args(["-q", "-f", GNU_TIME_FORMAT, "-o"])
            .arg(report.path())
            .arg(timed.get_program())
            .args(timed.get_args())
            .stdout(Stdio::null());

        let start = Instant::now();
        let status = time
            .status()
            .context("this needs GNU time, from the package `time`")?;
        let wall_seconds = start.elapsed().as_secs_f64();
        ensure!(status.success(), "{timed:?} failed");

        let usage = Usage::parse(&fs::read_to_string(report.path())?)?;
        let seconds = match self.clock {
            Clock::Wall => wall_seconds,
            Clock::Processor => usage.processor_seconds,
        };
        if seconds < self.best_seconds {
            self.best_seconds = seconds;
            self.peak_resident = usage.peak_resident;
        }
        Ok(())
    }

    /// The most memory that is the process's own, without mapped files.
    ///
    /// The system keeps no such peak, so it is sampled, in a run that is not timed.
    pub(super) fn peak_heap(&self) -> Result<Kibibytes> {
        let mut child = self.invocation.command().stdout(Stdio::null()).spawn()?;
        let status_path = format!("/proc/{}/status", child.id());

        let mut peak = Kibibytes(0);
        while child.try_wait()?.is_none() {
            if let Some(sample) = anonymous_memory(&fs::read_to_string(&status_path)?) {
                peak = peak.max(sample);
            }
        }
        Ok(peak)
    }
}

/// An amount of memory as the system reports it. It is printed in megabytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kibibytes(u64);

impl fmt::Display for Kibibytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} MB", self.0 as f64 * 1024.0 / 1e6)
    }
}

struct Usage {
    processor_seconds: f64,
    peak_resident: Kibibytes,
}

impl Usage {
    fn parse(report: &str) -> Result<Self> {
        let fields: Vec<&str> = report.split_whitespace().collect();
        let [user, system, resident] = fields[..] else {
            bail!("cannot read the report of GNU time: {report}");
        };
        Ok(Self {
            processor_seconds: user.parse::<f64>()? + system.parse::<f64>()?,
            peak_resident: Kibibytes(resident.parse()?),
        })
    }
}

/// Reads `/proc/PID/status`. A process that has just ended has no such line.
fn anonymous_memory(status: &str) -> Option<Kibibytes> {
    let (_, rest) = status.split_once("RssAnon:")?;
    let figure = rest.split_whitespace().next()?;
    figure.parse().ok().map(Kibibytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processor_time_is_user_and_system_time() {
        let usage = Usage::parse("1.25 0.50 262144\n").unwrap();
        assert_eq!(usage.processor_seconds, 1.75);
        assert_eq!(usage.peak_resident.to_string(), "268 MB");
    }

    #[test]
    fn the_heap_leaves_out_mapped_files() {
        let status = "VmRSS:\t  9000 kB\nRssAnon:\t  1000 kB\nRssFile:\t  8000 kB\n";
        assert_eq!(anonymous_memory(status), Some(Kibibytes(1000)));
        assert_eq!(anonymous_memory("State:\tZ (zombie)\n"), None);
    }
}
