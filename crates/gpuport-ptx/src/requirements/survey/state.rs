//! What a survey finds, and what it keeps while it reads.

use super::bodies::Bodies;
use super::functions::Functions;
use super::refusals::Refusals;
use super::registers::Registers;
use super::uses::{TallyIndex, Uses};
use crate::requirements::shared::Node;
use crate::requirements::shared::tracker::{Build, Largest, Tracker};
use crate::spellings::BySpelling;
use gpuport_core::{CudaTarget, Error, Kernel, Sm};

/// What a module holds.
#[derive(Default)]
pub(crate) struct Survey<'a> {
    pub(crate) uses: Uses<'a>,
    pub(crate) functions: Functions<'a>,
    pub(crate) refusals: Refusals<'a>,
    pub(crate) kernels: Vec<Kernel>,
    /// The statements that could not be read.
    pub(crate) errors: Vec<Error>,
    /// Whether it defines any function or module-scope variable.
    pub(crate) has_definitions: bool,
    pub(crate) largest_shared: Largest,
    pub(crate) constant_bytes: u64,
    /// The most bytes of parameters that a kernel has.
    pub(crate) parameter_bytes: u64,
    /// Where `.version` or `.target` first stands for a second time.
    pub(crate) repeated_header: Option<usize>,
}

/// A kernel whose `}` is still to come.
pub(super) struct OpenKernel {
    pub(super) kernel: Kernel,
    pub(super) node: Node,
    pub(super) start: usize,
}

/// What all plain instructions of one spelling have in common.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub(super) tally: TallyIndex,
    pub(super) is_branch: bool,
}

/// A survey in the making, with what is needed only while reading.
pub(crate) struct Pass<'a> {
    pub(super) text: &'a str,
    pub(super) survey: Survey<'a>,
    /// For the spellings whose instructions all have one form.
    pub(super) spellings: BySpelling<Known>,
    pub(super) registers: Registers<'a>,
    pub(super) shared: Tracker<'a>,
    /// The node of each of the survey's kernels.
    pub(super) kernel_nodes: Vec<Node>,
    pub(super) open_kernel: Option<OpenKernel>,
    pub(super) bodies: Bodies<'a>,
    /// The module's `.target`.
    pub(super) sm: Option<Sm>,
    pub(super) in_section: bool,
    pub(super) has_version: bool,
    pub(super) target: Option<CudaTarget>,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            survey: Survey::default(),
            spellings: BySpelling::new(),
            registers: Registers::default(),
            shared: Tracker::new(),
            kernel_nodes: Vec::new(),
            open_kernel: None,
            bodies: Bodies::default(),
            sm: None,
            in_section: false,
            has_version: false,
            target: None,
        }
    }

    pub(crate) fn finish(mut self, build: Build) -> Survey<'a> {
        // A step for each byte keeps the time linear, and is far more than real modules need.
        let steps = self.text.len();
        let shared = self.shared.finish(&self.kernel_nodes, build, steps);
        for (kernel, bytes) in self.survey.kernels.iter_mut().zip(shared.of_kernels) {
            kernel.shared = bytes;
            kernel.static_shared = bytes;
            if self.survey.errors.is_empty() {
                kernel.body = self.bodies.of(&kernel.name);
            }
        }
        self.survey.largest_shared = shared.largest;
        self.survey
    }

    /// Where the statement that is being read starts.
    pub(super) fn offset(&self) -> usize {
        self.survey.uses.offset
    }
}
