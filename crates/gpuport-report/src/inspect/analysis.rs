//! All that `inspect` finds out.

use crate::analysis::loading::Loading;
use crate::inputs::Inputs;
use crate::inspect::rows::{self, Row};
use crate::inspect::shaders::{self, Summary};
use gpuport::{Api, Catalog, Cpu, Environment, Outcome, Sm, Statement, Support, Tally, Target};

/// A chip that no catalog knows, and that is later than any target. Only plain PTX reaches it.
const FUTURE_CHIP: Sm = Sm::new(990);

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) catalog: &'static Catalog,
    pub(super) selective: &'a [String],
    /// One for each GPU of the vendors that the input has code for.
    pub(super) support: Vec<Support>,
    /// `support` in short.
    pub(super) rows: Vec<Row>,
    /// `None` without CUDA code.
    pub(super) future: Option<FutureGpus>,
    pub(super) spirv: Vec<Summary>,
}

/// How an NVIDIA generation that is yet to come would fare.
#[derive(Clone, Copy, Debug)]
pub(super) struct FutureGpus {
    pub(super) outcome: Outcome,
    pub(super) tally: Tally,
}

/// Something that a reader of the table should know.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Footnote<'a> {
    UncheckedDependencies(Vec<&'a str>),
    Gaps,
    /// The table goes by chip, and some products with those chips cannot run an x86-64 build.
    ArmHosts,
    /// Explains the word in a row.
    Selective,
    /// Explains the mark on a row.
    Inferred,
    LoadingOnly,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(
        inputs: &'a Inputs,
        catalog: &'static Catalog,
        selective: &'a [String],
    ) -> Self {
        let statement = inputs.statement();
        let support = statement.support_in(catalog, selective);
        let has_cuda = support.iter().any(|row| row.gpu.api() == Api::Cuda);
        let future = has_cuda.then(|| future_gpus(statement, catalog, selective));
        Self {
            inputs,
            catalog,
            selective,
            rows: rows::group(&support),
            support,
            future,
            spirv: shaders::summaries(statement),
        }
    }

    pub(super) fn statement(&self) -> &'a Statement {
        self.inputs.statement()
    }

    pub(super) fn footnotes(&self) -> Vec<Footnote<'a>> {
        let statement = self.statement();
        let mut footnotes = Vec::new();

        let dependencies = statement.unchecked_dependencies();
        if !dependencies.is_empty() {
            footnotes.push(Footnote::UncheckedDependencies(dependencies));
        }
        if statement.has_gaps() {
            footnotes.push(Footnote::Gaps);
        }
        if self.future.is_some() && has_x86_host(statement) {
            footnotes.push(Footnote::ArmHosts);
        }
        let is_selective = |row: &Row| matches!(row.loading, Loading::Selective(_));
        if self.rows.iter().any(is_selective) {
            footnotes.push(Footnote::Selective);
        }
        if self.rows.iter().any(Row::is_inferred) {
            footnotes.push(Footnote::Inferred);
        }
        footnotes.push(Footnote::LoadingOnly);
        footnotes
    }
}

fn future_gpus(
    statement: &Statement,
    catalog: &'static Catalog,
    selective: &[String],
) -> FutureGpus {
    let gpu = catalog.gpu_of(Target::Cuda(FUTURE_CHIP.into()));
    let verdict = statement.check(&Environment::from(gpu).with_selective(selective));
    FutureGpus {
        outcome: verdict.outcome(),
        tally: verdict.tally(),
    }
}

fn has_x86_host(statement: &Statement) -> bool {
    let mut files = statement.files().iter();
    files.any(|file| file.host().cpu() == Some(Cpu::X86_64))
}
