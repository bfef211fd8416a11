//! The rows of `size`, and what dropping each would cost.

use crate::inputs::Inputs;
use gpuport::size::{self, Cost, Row};
use gpuport::{Api, Catalog, InputSize, Statement};

/// Each cost judges some packages again, and an input can name any number of targets.
const MOST_COSTS: usize = 100;

/// What a row of a [`SizeReport`](crate::SizeReport) stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SizeBy {
    /// A target, such as `sm_90` or `compute_90`.
    #[default]
    Target,
    /// A kernel. The inputs must have been [read with kernels](gpuport::Reader::with_kernels).
    Kernel,
    /// A file, or a member of an archive.
    File,
}

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) catalog: &'static Catalog,
    pub(super) by: SizeBy,
    /// The largest first.
    pub(super) rows: Vec<Row>,
    /// For the first rows, if they are targets.
    pub(super) costs: Vec<Cost>,
    pub(super) downloads: Vec<InputSize>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(inputs: &'a Inputs, by: SizeBy, catalog: &'static Catalog) -> Self {
        let statement = inputs.statement();
        let rows = match by {
            SizeBy::Target => size::by_target(statement),
            SizeBy::Kernel => size::by_kernel(statement),
            SizeBy::File => size::by_file(statement),
        };
        let costs = match by {
            SizeBy::Target => costs_of_dropping(&rows, statement, catalog),
            SizeBy::Kernel | SizeBy::File => Vec::new(),
        };
        Self {
            inputs,
            catalog,
            by,
            rows,
            costs,
            downloads: size::downloads(statement),
        }
    }
}

fn costs_of_dropping(rows: &[Row], statement: &Statement, catalog: &'static Catalog) -> Vec<Cost> {
    let has_gpus = |api: &Api| matches!(api, Api::Cuda | Api::Rocm);
    if !statement.apis().iter().any(has_gpus) {
        return Vec::new();
    }
    let largest = rows.iter().take(MOST_COSTS);
    let names: Vec<&str> = largest.map(|row| row.name.as_str()).collect();
    size::costs_of_dropping(statement, catalog, &names)
}

/// The sizes of some rows, added up.
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    pub(super) stored_size: u64,
    pub(super) size: u64,
}

impl Total {
    pub(super) fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let mut total = Self::default();
        for row in rows {
            total.stored_size = total.stored_size.saturating_add(row.stored_size);
            total.size = total.size.saturating_add(row.size);
        }
        total
    }
}
