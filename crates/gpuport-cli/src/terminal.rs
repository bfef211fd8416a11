//! Standard output and standard error.

use anstream::{AutoStream, ColorChoice};
use gpuport_report::{Colour, ErrorReport, Note, Report, Status};
use std::io::{self, BufWriter, Write};

const BUFFER_SIZE: usize = 64 << 10;

/// Writes to standard output, in colour if that is a terminal and `NO_COLOR` is not set.
///
/// The status is an error if writing fails. A closed pipe is no error: its reader has had enough.
pub(crate) fn write_output(write: impl FnOnce(&mut dyn Write, Colour) -> io::Result<()>) -> Status {
    let stdout = io::stdout().lock();
    let result = if AutoStream::choice(&stdout) == ColorChoice::Never {
        buffered(stdout, |out| write(out, Colour::Off))
    } else {
        // This translates the colours for a Windows console that does not take ANSI codes.
        buffered(AutoStream::always(stdout), |out| write(out, Colour::On))
    };

    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => write_error(&ErrorReport::new(
            format!("cannot write the output: {error}"),
        )),
        _ => Status::Success,
    }
}

fn buffered(
    stream: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_SIZE, stream);
    write(&mut out)?;
    out.flush()
}

/// Writes an error to standard error alone, and gives its status.
pub(crate) fn write_error(report: &ErrorReport) -> Status {
    for note in report.notes() {
        write_note(&note);
    }
    report.status()
}

pub(crate) fn write_note(note: &Note) {
    // Nothing can be done about a closed standard error.
    let _ = writeln!(io::stderr(), "{note}");
}
