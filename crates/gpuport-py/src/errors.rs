//! The library's errors as Python's.

use gpuport::{Error, ErrorKind};
use pyo3::PyErr;
use pyo3::exceptions::{PyOSError, PyValueError};

pub(crate) fn to_python(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// Parses the values of the argument `name`.
pub(crate) fn parse_each<T>(
    name: &str,
    values: &[String],
    parse: impl Fn(&str) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let parsed: Result<Vec<T>, Error> = values.iter().map(|value| parse(value)).collect();
    parsed.map_err(|error| error.within(name))
}

/// Parses the value of the argument `name`, if it has one.
pub(crate) fn parse_one<T>(
    name: &str,
    value: Option<&str>,
    parse: impl Fn(&str) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    let parsed = value.map(parse).transpose();
    parsed.map_err(|error| error.within(name))
}
