//! Verdicts in short.

use crate::json::jit::Jit;
use crate::json::names::Name;
use crate::json::values::Text;
use gpuport::{Driver, Gpu, Outcome, Route};
use schemars::JsonSchema;
use serde::Serialize;

/// How many modules have each outcome, and how many parts could not be read.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Tally {
    loads: usize,
    fails: usize,
    unknown: usize,
    gaps: usize,
}

impl Tally {
    pub(crate) fn new(tally: gpuport::Tally) -> Self {
        Self {
            loads: tally.loads,
            fails: tally.fails,
            unknown: tally.unknown,
            gaps: tally.gaps,
        }
    }
}

/// How the whole input fares on one GPU.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Support {
    gpu: Text<Gpu>,
    outcome: Name<Outcome>,
    /// Whether modules fail only in libraries that would not pick them on this GPU.
    expected: bool,
    route: Option<Name<Route>>,
    /// For an AMD GPU, a ROCm release.
    min_driver: Option<Text<Driver>>,
    /// `min_driver` as `--driver` takes it: `rocm6.3` for ROCm 6.3.
    min_driver_id: Option<String>,
    /// The last branch that supports the GPU, if it has been dropped.
    max_driver: Option<Text<Driver>>,
    /// Whether it rests on a fact that is neither measured nor documented.
    inferred: bool,
    tally: Tally,
    jit: Jit,
}

impl Support {
    pub(crate) fn new(support: &gpuport::Support) -> Self {
        Self {
            gpu: Text(support.gpu),
            outcome: Name(support.outcome),
            expected: support.expected,
            route: support.route.map(Name),
            min_driver: support.min_driver.map(Text),
            min_driver_id: support.min_driver.map(Driver::id),
            max_driver: support.gpu.last_driver().map(Text),
            inferred: support.inferred,
            tally: Tally::new(support.tally),
            jit: Jit::new(support.jit),
        }
    }
}
