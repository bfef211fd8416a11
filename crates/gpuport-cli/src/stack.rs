//! Gives the program the same stack on every platform, since archives and PTX are read recursively.

use gpuport_report::{ErrorReport, Status};
use std::{panic, thread};

/// What the main thread has on Linux and macOS. On Windows it has 1 MiB.
const STACK_SIZE: usize = 8 << 20;

pub(crate) fn with_room(run: impl FnOnce() -> Status + Send) -> Status {
    if !cfg!(windows) {
        return run();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_SIZE);
        match builder.spawn_scoped(scope, run) {
            Ok(thread) => thread
                .join()
                .unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(error) => {
                let report = ErrorReport::new(format!("cannot start a thread: {error}"));
                crate::terminal::write_error(&report)
            }
        }
    })
}
