//! One vendor's GPUs by its drivers, in which drivers that agree share a column.

use crate::inspect::analysis::Analysis;
use crate::inspect::html::axes;
use crate::inspect::html::details::Details;
use crate::inspect::html::sweep::{Finding, Findings, State, sweep};
use crate::inspect::rows::Answer;
use crate::inspect::support::Support;
use crate::inspect::wording;
use crate::json::values::{Text, texts};
use crate::text::hardware::chip;
use crate::text::lists::joined;
use gpuport::{Api, Driver, Gpu, PackageStatus, Route};
use indexmap::IndexSet;
use serde::Serialize;
use std::ops::Range;

const PRODUCTS_SHOWN: usize = 2;

#[derive(Serialize)]
pub(super) struct Matrix {
    title: &'static str,
    /// What to call one of its drivers.
    driver_noun: &'static str,
    /// The drivers of each column, oldest first.
    columns: Vec<Vec<Text<Driver>>>,
    /// Whether drivers before the first column were left out because it is broken with them all.
    older_are_broken: bool,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    gpu: Text<Gpu>,
    name: String,
    products: String,
    /// Such as `needs an Arm build`. It stands across the row, since no driver changes it.
    not_built: Option<String>,
    /// One for each column; `None` where its drivers do not support the GPU.
    cells: Vec<Option<Cell>>,
}

#[derive(Serialize)]
struct Cell {
    status: &'static str,
    route: Option<&'static str>,
    /// An index into the page's details. They are those of the column's newest driver.
    details: usize,
}

impl Matrix {
    /// `None` if the input has no code for `api`. The cells' details are added to `details`.
    pub(super) fn new(
        analysis: &Analysis<'_>,
        api: Api,
        details: &mut IndexSet<Details>,
    ) -> Option<Self> {
        let drivers = axes::drivers(analysis.catalog, api, &analysis.support);
        let gpus = axes::gpus(api, &analysis.support, *drivers.first()?);
        let sweeps: Vec<Findings> = gpus
            .iter()
            .map(|support| sweep(&analysis.assessor, support, &drivers))
            .collect();

        // A GPU that it is not built for has one answer, and so splits no column.
        let mut varying = Vec::new();
        for (support, findings) in gpus.iter().zip(&sweeps) {
            if !Answer::of(support).is_not_built() {
                varying.push(findings);
            }
        }
        // One column in which all is broken shows the floor as well as many do.
        let first = first_useful_driver(&varying).unwrap_or(0).saturating_sub(1);
        let columns = agreeing_drivers(&varying, first..drivers.len());

        let mut rows = Vec::new();
        for (support, findings) in gpus.iter().zip(&sweeps) {
            let mut cells = Vec::new();
            for column in &columns {
                let newest = findings[column.clone()].iter().flatten().next_back();
                cells.push(newest.map(|finding| Cell::new(finding, details)));
            }
            if cells.iter().any(Option::is_some) {
                rows.push(Row::new(analysis, support, cells));
            }
        }
        if rows.is_empty() {
            return None;
        }

        let drivers_of = |column: Range<usize>| texts(drivers[column].iter().copied());
        Some(Self {
            title: match api {
                Api::Cuda => "NVIDIA GPUs by driver branch",
                _ => "AMD GPUs by ROCm release (documented, not measured)",
            },
            driver_noun: if api == Api::Cuda { "driver" } else { "ROCm" },
            columns: columns.into_iter().map(drivers_of).collect(),
            older_are_broken: first > 0,
            rows,
        })
    }
}

impl Row {
    fn new(analysis: &Analysis<'_>, support: &Support, cells: Vec<Option<Cell>>) -> Self {
        let gpu = support.gpu;
        let answer = Answer::of(support);
        let examples = analysis.cpus.examples(gpu);
        Self {
            gpu: Text(gpu),
            name: format!("{} {}", gpu.generation().unwrap_or_default(), chip(gpu)),
            products: joined(examples.iter().take(PRODUCTS_SHOWN), ", "),
            not_built: answer.is_not_built().then(|| wording::cause(&answer)),
            cells,
        }
    }
}

impl Cell {
    fn new(finding: &Finding, details: &mut IndexSet<Details>) -> Self {
        let (index, _is_new) = details.insert_full(finding.details.clone());
        Self {
            status: finding.state.status.as_str(),
            route: finding.state.route.map(Route::as_str),
            details: index,
        }
    }
}

fn state_at(findings: &Findings, driver: usize) -> Option<State> {
    findings[driver].as_ref().map(|finding| finding.state)
}

/// The position of the oldest driver with which the input is not broken on every GPU.
fn first_useful_driver(sweeps: &[&Findings]) -> Option<usize> {
    let first_of = |findings: &&Findings| {
        (0..findings.len()).find(|&driver| {
            state_at(findings, driver).is_some_and(|state| state.status != PackageStatus::Broken)
        })
    };
    sweeps.iter().filter_map(first_of).min()
}

/// Splits the drivers, by their positions, into runs in which no GPU's cell changes.
fn agreeing_drivers(sweeps: &[&Findings], drivers: Range<usize>) -> Vec<Range<usize>> {
    let agree = |one: usize, other: usize| {
        let mut rows = sweeps.iter();
        rows.all(|findings| state_at(findings, one) == state_at(findings, other))
    };

    let mut runs: Vec<Range<usize>> = Vec::new();
    for driver in drivers {
        match runs.last_mut() {
            Some(run) if agree(run.start, driver) => run.end = driver + 1,
            _ => runs.push(driver..driver + 1),
        }
    }
    runs
}
