//! `size` as JSON.

use crate::json::jit::seconds;
use crate::json::stubs::NewStubs;
use crate::json::values::{Text, texts};
use crate::size::analysis::Analysis;
use gpuport::size::Cost;
use gpuport::{Gpu, InputSize};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Size<'a> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    /// The largest first.
    rows: Vec<SizeRow<'a>>,
    /// Each input as it lies on disk. In a folder, each package's archive is one of its own.
    downloads: Vec<Download<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Download<'a> {
    path: &'a str,
    size: u64,
}

#[derive(Serialize, JsonSchema)]
struct SizeRow<'a> {
    /// A target, a mangled kernel or a path.
    name: &'a str,
    stored_size: u64,
    /// Once decompressed.
    size: u64,
    /// By target: what it would cost to save these bytes.
    dropping: Option<Dropping<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Dropping<'a> {
    /// GPUs on which modules that load now would not.
    lost: Vec<Text<&'a Gpu>>,
    /// Those of them on which a package's status would get worse.
    worse_status: Vec<Text<&'a Gpu>>,
    /// GPUs on which kernels that load now would not.
    kernels_lost: Vec<Text<&'a Gpu>>,
    /// GPUs on which modules that are native now would need JIT, and nothing would be lost.
    turned_jit: Vec<Text<&'a Gpu>>,
    /// The most that the estimated time for JIT would grow on one of those.
    added_jit_seconds: f64,
    /// GPUs on which kernels that work now would do nothing. Empty if kernels were not read.
    turned_stubs: Vec<NewStubs<'a>>,
    /// Whether modules would stop loading on GPUs that are later than the catalog's.
    loses_later_gpus: bool,
    /// Whether this is SPIR-V for Vulkan or OpenCL, whose devices no list names.
    loses_devices: bool,
}

impl<'a> Size<'a> {
    pub(super) fn new(analysis: &'a Analysis<'_>) -> Self {
        let mut rows = Vec::new();
        for (index, row) in analysis.rows.iter().enumerate() {
            rows.push(SizeRow {
                name: &row.name,
                stored_size: row.stored_size,
                size: row.size,
                dropping: analysis.costs.get(index).map(Dropping::new),
            });
        }
        Self {
            catalog_date: analysis.catalog.date(),
            rows,
            downloads: analysis.downloads.iter().map(Download::new).collect(),
        }
    }
}

impl<'a> Download<'a> {
    fn new(download: &'a InputSize) -> Self {
        Self {
            path: download.path(),
            size: download.bytes(),
        }
    }
}

impl<'a> Dropping<'a> {
    fn new(cost: &'a Cost) -> Self {
        Self {
            lost: texts(&cost.lost),
            worse_status: texts(&cost.worse_status),
            kernels_lost: texts(&cost.kernels_lost),
            turned_jit: texts(&cost.turned_jit),
            added_jit_seconds: seconds(cost.added_jit_time),
            turned_stubs: NewStubs::all(&cost.turned_stubs),
            loses_later_gpus: cost.loses_later_gpus,
            loses_devices: cost.loses_devices,
        }
    }
}
