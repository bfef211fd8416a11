//! All that `inspect` finds out.

use crate::analysis::host::HostSummary;
use crate::inputs::Inputs;
use crate::inspect::contents::{self, PackageContents};
use crate::inspect::hosts::HostCpus;
use crate::inspect::rows::{self, Row};
use crate::inspect::shaders::{self, Summary};
use crate::inspect::support::{Assessor, Support, runs};
use crate::text::host;
use gpuport::{Api, Catalog, Cpu, Gpu, PackageJudge, PackageStatus, Policy, Sm, Statement, Target};
use indexmap::{IndexMap, IndexSet};

/// A chip that no catalog knows, and that is later than any target. Only plain PTX reaches it.
const FUTURE_CHIP: Sm = Sm::new(990);
const HOST_NAMES_SHOWN: usize = 4;

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) catalog: &'static Catalog,
    pub(super) assessor: Assessor<'a>,
    pub(super) cpus: HostCpus,
    pub(super) host: HostSummary<'a>,
    /// Those with GPU code, the largest first.
    pub(super) packages: Vec<PackageContents<'a>>,
    /// One for each GPU of the vendors that the input has code for.
    pub(super) support: Vec<Support>,
    /// `support` in short.
    pub(super) rows: Vec<Row>,
    /// How an NVIDIA generation that is yet to come would fare; `None` without CUDA code.
    pub(super) future: Option<Support>,
    pub(super) spirv: Vec<Summary<'a>>,
}

/// Something that a reader of the table should know.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Footnote<'a> {
    /// Explains the status.
    Limited,
    /// The table goes by chip, and these products with supported chips need a build for `cpu`.
    OtherHost {
        cpu: Cpu,
        products: Vec<&'static str>,
    },
    /// Optional packages that do not run on every supported GPU.
    Excused(Vec<&'a str>),
    /// Modules fail on a GPU that is ready.
    LeftOut,
    UncheckedDependencies(Vec<&'a str>),
    /// What it needs of the host, in words.
    Host(String),
    Gaps,
    /// Explains the mark on a row.
    Inferred,
    JitIsEstimated,
    LoadingOnly,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(
        inputs: &'a Inputs,
        catalog: &'static Catalog,
        selective: &'a [String],
        policy: &Policy,
    ) -> Self {
        Self::for_gpus(catalog.gpus(), inputs, catalog, selective, policy)
    }

    pub(super) fn for_gpus(
        gpus: impl Iterator<Item = Gpu>,
        inputs: &'a Inputs,
        catalog: &'static Catalog,
        selective: &'a [String],
        policy: &Policy,
    ) -> Self {
        let statement = inputs.statement();
        let assessor = Assessor {
            judge: PackageJudge::new(statement, policy, catalog),
            selective,
        };

        let apis = statement.apis();
        let gpus = gpus.filter(|gpu| apis.contains(&gpu.api()));
        let support: Vec<_> = gpus.map(|gpu| assessor.support(gpu)).collect();
        let future_gpu = catalog.gpu_of(Target::Cuda(FUTURE_CHIP.into()));
        let has_cuda = apis.contains(&Api::Cuda);
        let future = has_cuda.then(|| assessor.support(future_gpu));

        Self {
            inputs,
            catalog,
            assessor,
            cpus: HostCpus::of(statement),
            host: HostSummary::of(statement, catalog),
            packages: contents::by_package(statement),
            rows: rows::group(&support),
            support,
            future,
            spirv: shaders::summaries(statement),
        }
    }

    pub(super) fn statement(&self) -> &'a Statement {
        self.inputs.statement()
    }

    /// Whether there are modules, or a compiler that makes them at run time.
    pub(super) fn has_gpu_code(&self) -> bool {
        self.statement().modules().next().is_some() || !self.host.compilers.is_empty()
    }

    pub(super) fn footnotes(&self) -> Vec<Footnote<'_>> {
        let statement = self.statement();
        let mut footnotes = Vec::new();

        let mut all = self.support.iter().chain(&self.future);
        if all.any(|support| support.status == PackageStatus::Limited) {
            footnotes.push(Footnote::Limited);
        }
        for (cpu, products) in self.products_with_other_hosts() {
            footnotes.push(Footnote::OtherHost { cpu, products });
        }

        let excused = self.supported().flat_map(|support| &support.excused);
        let excused: IndexSet<&str> = excused.map(String::as_str).collect();
        if !excused.is_empty() {
            footnotes.push(Footnote::Excused(excused.into_iter().collect()));
        }
        if self.supported().any(|support| support.is_expected) {
            footnotes.push(Footnote::LeftOut);
        }

        let dependencies = statement.unchecked_dependencies();
        if !dependencies.is_empty() {
            footnotes.push(Footnote::UncheckedDependencies(dependencies));
        }
        let sentences = host::sentences(&self.host, HOST_NAMES_SHOWN);
        footnotes.extend(sentences.into_iter().map(Footnote::Host));
        if statement.has_gaps() {
            footnotes.push(Footnote::Gaps);
        }
        if self.rows.iter().any(Row::is_inferred) {
            footnotes.push(Footnote::Inferred);
        }
        let mut usable = self
            .support
            .iter()
            .chain(&self.future)
            .filter(|each| runs(each.status));
        if usable.any(|support| support.jit.modules > 0) {
            footnotes.push(Footnote::JitIsEstimated);
        }
        footnotes.push(Footnote::LoadingOnly);
        footnotes
    }

    fn supported(&self) -> impl Iterator<Item = &Support> {
        self.support.iter().filter(|support| runs(support.status))
    }

    fn products_with_other_hosts(&self) -> IndexMap<Cpu, Vec<&'static str>> {
        let mut by_cpu: IndexMap<Cpu, Vec<&'static str>> = IndexMap::new();
        for support in self.supported() {
            for product in support.gpu.products() {
                if let Some(cpu) = self.cpus.cpu_lacking(support.gpu, product) {
                    by_cpu.entry(cpu).or_default().push(product);
                }
            }
        }
        by_cpu
    }
}
