//! Stopping a reading or a rewrite from another thread, with nothing left behind.

use gpuport_core::{Error, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, RwLock};

/// Stops the [`Reader`](crate::Reader) or the rewriter that was given a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_requested: AtomicBool,
    /// Is read-locked for as long as unfinished output has a name on disk.
    unfinished: RwLock<()>,
}

impl Interrupt {
    /// One that has not been requested.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the work end soon, and a rewrite remove what it has written. It does not block.
    pub fn request(&self) {
        self.0.is_requested.store(true, SeqCst);
    }

    /// Whether it has been requested.
    pub fn is_requested(&self) -> bool {
        self.0.is_requested.load(SeqCst)
    }

    /// Requests it, and returns once the process can end without leaving anything behind.
    ///
    /// Do not call this from the rewrite's own progress callback, for which it would wait.
    pub fn request_and_wait(&self) {
        self.request();
        drop(self.0.unfinished.write());
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_requested() {
            return Err(Error::new(ErrorKind::Io, "interrupted"));
        }
        Ok(())
    }

    /// Keeps [`request_and_wait`](Self::request_and_wait) waiting until the result is dropped.
    #[cfg(feature = "rewrite")]
    pub(crate) fn defer(&self) -> Result<std::sync::RwLockReadGuard<'_, ()>, Error> {
        let guard = self.0.unfinished.read();
        let guard = guard.unwrap_or_else(std::sync::PoisonError::into_inner);
        self.check()?;
        Ok(guard)
    }
}
