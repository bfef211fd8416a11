//! Paths, bytes and file objects in, a statement out.

use crate::errors::to_python;
use crate::rendered::Rendered;
use crate::stream::FileObject;
use crate::worker;
use gpuport::{
    Catalog, Environment, Error, File, Interrupt, Package, Reader, Statement, output_file,
};
use gpuport_report::{Inputs, SaveReport};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::io::BufReader;
use std::path::PathBuf;
use std::sync::Arc;

/// Each call of a file object waits for the GIL, so few are made.
const STREAM_BUFFER_SIZE: usize = 1 << 20;

/// `ReadOptions` of `_requests.py`.
#[derive(FromPyObject)]
pub(crate) struct ReadOptions {
    kernels: bool,
    deep: bool,
    exclude: Vec<String>,
    jobs: usize,
}

impl ReadOptions {
    pub(crate) fn reader(&self, interrupt: Interrupt) -> Reader {
        // Nothing is mapped: a file that shrinks meanwhile would end the whole interpreter.
        let reader = Reader::new()
            .with_jobs(self.jobs)
            .with_kernels(self.kernels || self.deep)
            .with_exclude(&self.exclude)
            .with_interrupt(interrupt);
        if !self.deep {
            return reader;
        }
        let gpus = Catalog::builtin().gpus().map(Environment::from);
        reader.with_deep(&gpus.collect::<Vec<_>>())
    }
}

/// What was read from one input.
#[pyclass(frozen, module = "gpuport._native")]
pub(crate) struct Read {
    pub(crate) inputs: Arc<Inputs>,
}

impl Read {
    fn new(name: &str, statement: Statement) -> Self {
        let mut inputs = Inputs::new();
        inputs.add(name, Ok(statement));
        Self {
            inputs: Arc::new(inputs),
        }
    }
}

#[pymethods]
impl Read {
    fn saved(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        let result = py.detach(|| gpuport::save(self.inputs.statement(), &mut bytes));
        result.map_err(to_python)?;
        Ok(bytes)
    }

    /// `input` is the path that was read, which must not be overwritten.
    fn save(&self, py: Python<'_>, output: PathBuf, input: PathBuf) -> PyResult<Rendered> {
        let saved = self.saved(py)?;
        let statement = self.inputs.statement();
        let write =
            || output_file::write(&output, &[input], statement, |out| out.write_all(&saved));
        py.detach(write)
            .map_err(|error| to_python(Error::from(error).within(output.display())))?;

        let report = SaveReport::new(&self.inputs, &output, saved.len() as u64);
        Rendered::of(&report).map_err(to_python)
    }

    fn is_deep(&self) -> bool {
        self.inputs.statement().is_deep()
    }

    /// Whether no code was found, and something could not be read.
    fn is_unreadable(&self) -> bool {
        let statement = self.inputs.statement();
        let has_gap = statement.files().iter().any(|file| !file.gaps().is_empty());
        has_gap && statement.modules().next().is_none()
    }

    /// The same, with the files that are in no package put into one. A package's folder has no
    /// metadata before it is installed, and its libraries would each be judged alone.
    fn as_one_package(&self, name: &str) -> Self {
        let mut package = Package::default();
        package.name = name.into();
        let package = Arc::new(package);
        let adopt = |file: &File| match file.package() {
            Some(_) => file.clone(),
            None => file.clone().with_package(Arc::clone(&package)),
        };

        let loose = self.inputs.statement();
        let statement = loose
            .with_files(loose.files().iter().map(adopt).collect())
            .with_host_files(loose.host_files().iter().map(adopt).collect());
        Self::new(name, statement)
    }
}

#[pyfunction]
pub(crate) fn read_path(py: Python<'_>, path: PathBuf, options: ReadOptions) -> PyResult<Read> {
    worker::run(py, move |interrupt| {
        let statement = options.reader(interrupt).read_path(&path);
        let statement = statement.map_err(|error| error.within(path.display()))?;
        Ok(Read::new(&path.to_string_lossy(), statement))
    })
}

#[pyfunction]
pub(crate) fn read_bytes(
    py: Python<'_>,
    name: String,
    bytes: PyBackedBytes,
    options: ReadOptions,
) -> PyResult<Read> {
    worker::run(py, move |interrupt| {
        let statement = options.reader(interrupt).read_bytes(&name, &bytes);
        Ok(Read::new(&name, statement))
    })
}

/// This stays on the caller's thread, where Ctrl-C also ends a `read` that is blocked.
#[pyfunction]
pub(crate) fn read_stream(
    py: Python<'_>,
    name: &str,
    file: Py<PyAny>,
    options: ReadOptions,
) -> PyResult<Read> {
    let interrupt = Interrupt::new();
    let reader = options.reader(interrupt.clone());
    let mut file = FileObject::new(file, interrupt);

    let stream = BufReader::with_capacity(STREAM_BUFFER_SIZE, &mut file);
    let statement = py.detach(|| reader.read_stream(name, stream));
    file.finish()?;
    Ok(Read::new(name, statement))
}
