//! The reports about a statement that has been read.

use crate::environments::{Selected, catalog_at};
use crate::gate::Promised;
use crate::reading::Read;
use crate::rendered::Rendered;
use crate::worker;
use gpuport::Policy;
use gpuport::filter::Filter;
use gpuport_report::{CheckReport, DiffReport, GateReport, InspectReport, ListReport};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// `Judging` of `_requests.py`.
#[derive(FromPyObject)]
pub(crate) struct Judging {
    optional: Vec<String>,
    strict: bool,
    catalog: Option<PathBuf>,
}

impl Judging {
    pub(crate) fn policy(&self) -> Policy {
        Policy::new()
            .with_optional(&self.optional)
            .with_strict(self.strict)
    }
}

#[pyfunction]
#[pyo3(signature = (read, selected, judging, *, stubs, summary))]
pub(crate) fn check(
    py: Python<'_>,
    read: &Read,
    selected: &Selected,
    judging: Judging,
    stubs: bool,
    summary: bool,
) -> PyResult<Rendered> {
    let inputs = Arc::clone(&read.inputs);
    let environments = Arc::clone(&selected.environments);
    worker::run(py, move |_| {
        let mut report = CheckReport::with_policy(&inputs, &environments, &judging.policy());
        if stubs {
            report = report.with_stubs();
        }
        if summary {
            report = report.without_files();
        }
        Rendered::of(&report)
    })
}

#[pyfunction]
pub(crate) fn inspect(py: Python<'_>, read: &Read, judging: Judging) -> PyResult<Rendered> {
    let inputs = Arc::clone(&read.inputs);
    worker::run(py, move |_| {
        let catalog = catalog_at(judging.catalog.as_deref())?;
        let report = InspectReport::with_policy(&inputs, catalog, &[], &judging.policy());
        Rendered::of(&report)
    })
}

#[pyfunction]
pub(crate) fn list_kernels(
    py: Python<'_>,
    read: &Read,
    kernels: Vec<String>,
) -> PyResult<Rendered> {
    let inputs = Arc::clone(&read.inputs);
    worker::run(py, move |_| {
        let filter = Filter::default().with_kernels(&kernels);
        Rendered::of(&ListReport::new(&inputs, &filter))
    })
}

#[pyfunction]
pub(crate) fn gate(py: Python<'_>, read: &Read, promised: &Promised) -> PyResult<Rendered> {
    let inputs = Arc::clone(&read.inputs);
    let gate = Arc::clone(&promised.gate);
    worker::run(py, move |_| Rendered::of(&GateReport::new(&inputs, &gate)))
}

#[pyfunction]
pub(crate) fn diff(py: Python<'_>, old: &Read, new: &Read, judging: Judging) -> PyResult<Rendered> {
    let old = Arc::clone(&old.inputs);
    let new = Arc::clone(&new.inputs);
    worker::run(py, move |_| {
        let catalog = catalog_at(judging.catalog.as_deref())?;
        Rendered::of(&DiffReport::new(&old, &new, &judging.policy(), catalog))
    })
}
