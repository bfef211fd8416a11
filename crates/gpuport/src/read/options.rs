//! The caller's choices that decide what a statement holds.

use gpuport_core::{Environment, Limits};

/// Threads and mapping are not here: they change only how soon the statement is ready.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) limits: Limits,
    /// Whether to read every image whole and record its kernels.
    pub(crate) kernels: bool,
    /// Each image that one of these environments might load is read whole.
    pub(crate) deep: Vec<Environment>,
    /// The globs of the paths that are not read.
    pub(crate) exclude: Vec<String>,
    /// Whether the caller needs the code itself, so that a saved statement will not do.
    pub(crate) needs_code: bool,
}
