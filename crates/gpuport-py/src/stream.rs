//! A Python file object as a stream of bytes.

use gpuport::Interrupt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::io::{self, Read};

/// Holds the GIL only while it calls the object's `read`.
pub(crate) struct FileObject {
    file: Py<PyAny>,
    interrupt: Interrupt,
    /// What `read` or a signal handler raised. The caller gets this, and not a statement with a gap.
    raised: Option<PyErr>,
}

impl FileObject {
    pub(crate) fn new(file: Py<PyAny>, interrupt: Interrupt) -> Self {
        Self {
            file,
            interrupt,
            raised: None,
        }
    }

    pub(crate) fn finish(self) -> PyResult<()> {
        self.raised.map_or(Ok(()), Err)
    }

    fn call_read(&self, py: Python<'_>, buffer: &mut [u8]) -> PyResult<usize> {
        py.check_signals()?;
        let result = self.file.bind(py).call_method1("read", (buffer.len(),))?;
        let Ok(bytes) = result.extract::<PyBackedBytes>() else {
            return Err(PyTypeError::new_err(
                "read() did not return bytes; open the file in binary mode",
            ));
        };
        let Some(filled) = buffer.get_mut(..bytes.len()) else {
            return Err(PyTypeError::new_err(
                "read() returned more bytes than were asked for",
            ));
        };
        filled.copy_from_slice(&bytes);
        Ok(filled.len())
    }
}

impl Read for FileObject {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.raised.is_none() {
            match Python::attach(|py| self.call_read(py, buffer)) {
                Ok(count) => return Ok(count),
                Err(raised) => self.raised = Some(raised),
            }
        }
        self.interrupt.request();
        Err(io::Error::other("the file object raised an exception"))
    }
}
