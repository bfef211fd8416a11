//! One item of a promise, and the modules that lack it.

use super::finding::Fault;
use super::promise::Promise;
use super::rule::Rule;
use gpuport_core::{Catalog, CudaTarget, File, Gpu, Module, Target};

/// The code that a promise asks for.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    MachineCode(Target),
    Ptx(CudaTarget),
}

impl Wanted {
    pub(super) fn all_of(promise: &Promise) -> impl Iterator<Item = Self> {
        let machine_code = promise.real().map(Self::MachineCode);
        machine_code.chain(promise.ptx().map(Self::Ptx))
    }

    /// The GPUs that it names, or that its PTX reaches.
    pub(super) fn gpus(self, catalog: &'static Catalog) -> Vec<Gpu> {
        match self {
            Self::MachineCode(target) => catalog.gpus_named_by(target),
            Self::Ptx(target) => catalog.gpus_reached_by(target),
        }
    }

    pub(super) fn modules_without<'a>(
        self,
        file: &'a File,
        catalog: &'static Catalog,
    ) -> Vec<&'a Module> {
        match self {
            Self::MachineCode(target) => {
                file.modules_without_machine_code(target, catalog).collect()
            }
            Self::Ptx(target) => file.modules_without_ptx(target).collect(),
        }
    }

    /// What is wrong with a module that lacks it.
    pub(super) fn fault(self) -> Fault {
        match self {
            Self::MachineCode(target) => {
                let message = format!("there is no machine code for {target}");
                Fault::new(Rule::MissingTarget, message).about(target)
            }
            Self::Ptx(target) => {
                let message = format!("there is no PTX for {target}");
                Fault::new(Rule::MissingPtx, message).about(Target::Cuda(target))
            }
        }
    }
}
