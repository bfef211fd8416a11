//! Does the work without the GIL, and stops waiting for it on Ctrl-C.

use crate::errors::to_python;
use gpuport::{Error, Interrupt};
use pyo3::exceptions::{PyRuntimeError, PyTimeoutError};
use pyo3::prelude::*;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// As for a program's main thread. Nested archives and PTX are read by recursion.
const STACK_SIZE: usize = 8 << 20;

/// Runs `work` on a thread of its own, since Python handles signals only on the caller's.
///
/// After a signal the work is interrupted, and its thread is left to end by itself.
pub(crate) fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Interrupt) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    run_within(py, Duration::MAX, work)
}

/// As [`run`], but raises `TimeoutError` once `limit` has passed.
pub(crate) fn run_within<T: Send + 'static>(
    py: Python<'_>,
    limit: Duration,
    work: impl FnOnce(Interrupt) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let started = Instant::now();
    let interrupt = Interrupt::new();
    let for_work = interrupt.clone();
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || sender.send(work(for_work)))?;

    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                Ok(result) => return result.map_err(to_python),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("gpuport stopped because of a bug"));
                }
                Err(RecvTimeoutError::Timeout) if started.elapsed() > limit => {
                    let message = format!("there was no answer within {limit:?}");
                    return Err(PyTimeoutError::new_err(message));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(signal) = check_signals() {
                interrupt.request_and_wait();
                return Err(signal);
            }
        }
    })
}

/// A daemon thread can still be waiting while Python shuts down, and has no signals then.
fn check_signals() -> PyResult<()> {
    Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
}
