//! `size` as JSON.

use crate::json::values::{Text, texts};
use crate::size::analysis::Analysis;
use gpuport::Gpu;
use gpuport::size::Cost;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Size<'a> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    /// The largest first.
    rows: Vec<SizeRow<'a>>,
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
    /// GPUs that would need JIT and do not now.
    turned_jit: Vec<Text<&'a Gpu>>,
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
        }
    }
}

impl<'a> Dropping<'a> {
    fn new(cost: &'a Cost) -> Self {
        Self {
            lost: texts(&cost.lost),
            turned_jit: texts(&cost.turned_jit),
        }
    }
}
