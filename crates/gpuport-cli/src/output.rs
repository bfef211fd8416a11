//! Standard output, standard error and the exit status.

use crate::args::Options;
use crate::json::{Document, PathError};
use crate::text::{self, plain};
use gpuport::Outcome;
use std::io::{self, BufWriter, Write};

/// In order of rank: of several, the greatest is the exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Success,
    Unknown,
    Failure,
    Error,
}

impl From<Status> for std::process::ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Failure => 1,
            Status::Error => 2,
            Status::Unknown => 3,
        })
    }
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Loads => Self::Success,
            Outcome::Fails | Outcome::Partial => Self::Failure,
            _ => Self::Unknown,
        }
    }
}

/// What a command found, before it is printed.
pub(crate) trait Report {
    fn status(&self) -> Status;
    fn errors(&self) -> &[PathError];
    fn text(&self, out: &mut dyn Write) -> io::Result<()>;
    fn json(&self) -> impl serde::Serialize;

    fn print(&self, options: &Options) -> Status {
        let status = if self.errors().is_empty() {
            self.status()
        } else {
            Status::Error
        };
        let written = if options.json {
            print_json(self.json(), self.errors())
        } else {
            to_stdout(|out| self.text(out))
        };
        finish(written, status)
    }
}

/// A closed pipe is no error: the reader has what it wanted.
pub(crate) fn finish(written: io::Result<()>, status: Status) -> Status {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            fail(&format!("cannot write: {error}"), false)
        }
        _ => status,
    }
}

pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let stdout = io::stdout().lock();
    let is_coloured = anstream::AutoStream::choice(&stdout) != anstream::ColorChoice::Never;
    text::set_colour(is_coloured);
    let stdout: Box<dyn Write> = if is_coloured {
        Box::new(anstream::AutoStream::always(stdout))
    } else {
        Box::new(stdout)
    };
    let mut out = BufWriter::with_capacity(64 << 10, stdout);
    write(&mut out)?;
    out.flush()
}

fn print_json(body: impl serde::Serialize, errors: &[PathError]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    serde_json::to_writer(&mut out, &Document::new(body, errors))?;
    writeln!(out)?;
    out.flush()
}

pub(crate) fn print_json_error(message: &str) {
    // The same message has gone to standard error, and the exit status tells the rest.
    _ = print_json(
        serde_json::Map::new(),
        &[PathError {
            path: None,
            message: message.trim().into(),
        }],
    );
}

pub(crate) fn note(label: &str, message: &str) {
    // Nothing can be done about a closed standard error.
    _ = writeln!(io::stderr(), "{label}: {}", plain(message));
}

/// `message` may have several lines, as when it points into a file.
pub(crate) fn fail(message: &str, as_json: bool) -> Status {
    let lines: Vec<_> = message.lines().map(plain).collect();
    _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
    if as_json {
        print_json_error(message);
    }
    Status::Error
}
