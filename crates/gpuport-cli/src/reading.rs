//! Reads the paths on the command line, where `-` is standard input.

use crate::context::error_at_path;
use crate::progress::DelayedBar;
use gpuport::{Error, Origin, Reader, Statement};
use gpuport_report::{ErrorReport, Inputs};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const STANDARD_INPUT: &str = "-";

pub(crate) fn read(paths: &[PathBuf], reader: &Reader) -> Inputs {
    read_with(paths, reader, Reader::read)
}

/// As [`read`], but the first path that cannot be opened is an error.
pub(crate) fn read_all(paths: &[PathBuf], reader: &Reader) -> Result<Inputs, ErrorReport> {
    let mut inputs = Inputs::new();
    for path in paths {
        let statement = read_one(path, reader, &mut Reader::read);
        let statement = statement.map_err(|error| error_at_path(path, error))?;
        inputs.add(&path.to_string_lossy(), Ok(statement));
    }
    Ok(inputs)
}

/// As [`read`], for a command that does more with each path than to read its statement.
pub(crate) fn read_with(
    paths: &[PathBuf],
    reader: &Reader,
    mut read: impl FnMut(&Reader, Origin<'_>) -> Result<Statement, Error>,
) -> Inputs {
    let mut inputs = Inputs::new();
    for path in paths {
        let result = read_one(path, reader, &mut read);
        inputs.add(&path.to_string_lossy(), result);
    }
    inputs
}

fn read_one(
    path: &Path,
    reader: &Reader,
    read: &mut impl FnMut(&Reader, Origin<'_>) -> Result<Statement, Error>,
) -> Result<Statement, Error> {
    with_progress(path, reader, |reader| {
        if is_standard_input(path) {
            read(reader, Origin::Stream(STANDARD_INPUT, &mut io::stdin()))
        } else {
            read(reader, Origin::Path(path))
        }
    })
}

/// Calls `read` with a reader that shows its progress, if there is a terminal to show it on.
fn with_progress<T>(path: &Path, reader: &Reader, read: impl FnOnce(&Reader) -> T) -> T {
    if !io::stderr().is_terminal() {
        return read(reader);
    }
    let bar = Arc::new(if is_standard_input(path) {
        DelayedBar::without_total()
    } else {
        DelayedBar::with_total()
    });
    let result = read(&reader.clone().with_progress(bar.clone()));
    bar.clear();
    result
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == STANDARD_INPUT
}
