//! Reads the paths on the command line.

use crate::args::Options;
use crate::json::PathError;
use crate::output::{Status, note};
use gpuport::{Error, Origin, Progress, Reader, Statement};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

const GAPS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Paths {
    /// Files, archives or folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) statement: Statement,
    pub(crate) errors: Vec<PathError>,
}

/// Appears only once the work has proved long.
struct Bar(ProgressBar, Instant, Once);

impl Progress for Bar {
    fn expect(&self, bytes: u64) {
        self.0.inc_length(bytes);
    }

    fn advance(&self, bytes: u64) {
        if self.1.elapsed() > Duration::from_millis(400) {
            self.2
                .call_once(|| self.0.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.0.inc(bytes);
    }
}

pub(crate) fn reader(options: &Options) -> Reader {
    let jobs = options.jobs.map_or(0, usize::from);
    Reader::new()
        .with_limits(options.limits())
        .with_jobs(jobs)
        .with_mapping(!options.no_mmap)
}

impl Inputs {
    pub(crate) fn read(paths: &[PathBuf], reader: Reader) -> Self {
        Self::read_with(paths, reader, Reader::read)
    }

    /// Gaps and paths that cannot be opened are told on standard error.
    pub(crate) fn read_with(
        paths: &[PathBuf],
        reader: Reader,
        mut read: impl FnMut(&Reader, Origin<'_>) -> Result<Statement, Error>,
    ) -> Self {
        let mut inputs = Self::default();
        for path in paths {
            let is_stdin = path.as_os_str() == "-";
            let bar = std::io::stderr().is_terminal().then(|| {
                let template = if is_stdin {
                    "reading {decimal_bytes}"
                } else {
                    "reading {bar:40} {decimal_bytes} of {decimal_total_bytes}"
                };
                let style = ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar());
                let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden())
                    .with_style(style);
                Arc::new(Bar(bar, Instant::now(), Once::new()))
            });
            let reader = bar
                .clone()
                .map_or_else(|| reader.clone(), |bar| reader.clone().with_progress(bar));
            let mut stdin = std::io::stdin();
            let result = read(
                &reader,
                if is_stdin {
                    Origin::Stream("-", &mut stdin)
                } else {
                    Origin::Path(path)
                },
            );
            bar.iter().for_each(|bar| bar.0.finish_and_clear());
            let name = path.to_string_lossy();
            match result {
                Ok(statement) => {
                    if statement.files().is_empty() && paths.len() > 1 {
                        note("note", &format!("{name}: no GPU code"));
                    }
                    inputs.statement.append(statement);
                }
                Err(error) => {
                    note("error", &format!("{name}: {error}"));
                    inputs.errors.push(PathError {
                        path: Some(name.into()),
                        message: error.to_string(),
                    });
                }
            }
        }
        let mut gaps = inputs
            .statement
            .files()
            .iter()
            .flat_map(|file| file.gaps().iter().map(move |gap| (file, gap)));
        gaps.by_ref()
            .take(GAPS_SHOWN)
            .for_each(|(file, gap)| note("gap", &format!("{}: {gap}", file.path())));
        if let more @ 1.. = gaps.count() {
            note("gap", &format!("and {more} more; --json lists them all"));
        }
        inputs
    }

    /// The status of a command that only describes.
    pub(crate) fn status(&self) -> Status {
        if self.statement.has_gaps() {
            Status::Error
        } else {
            Status::Success
        }
    }

    /// Whether no path could be opened, so that there is nothing to say.
    pub(crate) fn is_unread(&self) -> bool {
        !self.errors.is_empty() && self.statement.files().is_empty()
    }
}
