//! The cost of compiling PTX.

use gpuport::JitCost;
use schemars::JsonSchema;
use serde::Serialize;
use std::time::Duration;

/// What it takes the driver to compile PTX, if all modules are used. Times and cache bytes are
/// estimates.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Jit {
    /// How many modules it compiles.
    modules: usize,
    /// Once decompressed.
    ptx_bytes: u64,
    seconds: f64,
    /// Without the modules that a selective library loads on demand. `--max-jit` limits this.
    likely_seconds: f64,
    /// The longest single wait: for one module, or for all units of one link.
    longest_pause_seconds: f64,
    /// What the results take in the driver's cache.
    cache_bytes: u64,
}

impl Jit {
    pub(crate) fn new(cost: JitCost) -> Self {
        Self {
            modules: cost.modules,
            ptx_bytes: cost.ptx_bytes,
            seconds: seconds(cost.time),
            likely_seconds: seconds(cost.likely_time()),
            longest_pause_seconds: seconds(cost.longest_pause),
            cache_bytes: cost.cache_bytes,
        }
    }
}

/// To the millisecond.
pub(crate) fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}
