//! `prune` and `repair`.

use crate::environments::Names;
use crate::judging::Judging;
use crate::reading::ReadOptions;
use crate::rendered::Rendered;
use crate::worker;
use gpuport::rewrite::Rewriter;
use gpuport::{Error, Interrupt};
use gpuport_report::RewriteReport;
use pyo3::prelude::*;
use std::path::PathBuf;

/// `Rewriting` of `_requests.py`.
#[derive(FromPyObject)]
pub(crate) struct Rewriting {
    source: PathBuf,
    output: Option<PathBuf>,
    overwrite: bool,
    names: Names,
    reading: ReadOptions,
    judging: Judging,
}

impl Rewriting {
    fn rewriter(&self, interrupt: Interrupt) -> Result<Rewriter, Error> {
        let environments = self.names.selection()?.environments()?.to_vec();
        let reader = self.reading.reader(interrupt.clone());
        Ok(Rewriter::new(reader, &environments)
            .with_policy(self.judging.policy())
            .with_overwrite(self.overwrite)
            .with_interrupt(interrupt))
    }
}

#[pyfunction]
#[pyo3(signature = (request, *, keep_ptx))]
pub(crate) fn prune(py: Python<'_>, request: Rewriting, keep_ptx: bool) -> PyResult<Rendered> {
    worker::run(py, move |interrupt| {
        let rewriter = request.rewriter(interrupt)?.with_ptx_kept(keep_ptx);
        let result = rewriter.prune(&request.source, request.output.as_deref())?;
        Rendered::of(&RewriteReport::pruned(&request.source, &result))
    })
}

#[pyfunction]
pub(crate) fn repair(py: Python<'_>, request: Rewriting) -> PyResult<Rendered> {
    worker::run(py, move |interrupt| {
        let rewriter = request.rewriter(interrupt)?;
        let result = rewriter.repair(&request.source, request.output.as_deref())?;
        Rendered::of(&RewriteReport::repaired(&request.source, &result))
    })
}
