//! Which image the CUDA driver picks. It goes by the labels alone, and never tries a second image.

use crate::{Container, CudaTarget, Image, Module, PtxJit, Requirement, Sm, Suffix};
use std::cmp::Reverse;

/// What differs between drivers in the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Loader {
    pub(super) reads_groups: bool,
    pub(super) orin_takes_desktop_cubins: bool,
}

impl Loader {
    pub(super) fn runs_cubin(self, target: CudaTarget, gpu: Sm) -> bool {
        let is_shared_with_orin =
            matches!(gpu.number(), 87 | 88) && (80..gpu.number()).contains(&target.sm().number());
        target.cubin_runs_on(gpu) || (self.orin_takes_desktop_cubins && is_shared_with_orin)
    }

    pub(super) fn choose(self, module: &Module, gpu: Sm, jit: PtxJit) -> Option<usize> {
        let is_bare = module.container() == Container::Bare;
        let visible = || {
            module
                .images()
                .iter()
                .enumerate()
                .filter(|(_, i)| self.reads_groups || !i.is_grouped())
        };
        let cubins = visible().filter_map(|(index, image)| match image.requirement() {
            Requirement::Cubin(cubin) if self.runs_cubin(cubin.label, gpu) => {
                Some((cubin.label, Reverse(index)))
            }
            _ => None,
        });
        let cubin = cubins
            .max()
            .map(|(_, Reverse(index))| index)
            .filter(|_| is_bare || !jit.is_forced());
        cubin.or_else(|| {
            // Bare PTX goes to the compiler whatever its target.
            let fitting = visible().filter_map(|(index, image)| Some((ptx_label(image)?, index)));
            let fitting = fitting.filter(|(label, _)| is_bare || label.ptx_runs_on(gpu));
            fitting
                .max_by_key(|&(label, index)| ptx_rank(label, index, gpu))
                .map(|(_, index)| index)
        })
    }
}

fn ptx_label(image: &Image) -> Option<CudaTarget> {
    match image.requirement() {
        Requirement::Ptx(ptx) => Some(ptx.label),
        _ => None,
    }
}

/// The highest target wins. Of equals the first does, except for plain PTX of the GPU's own number.
fn ptx_rank(label: CudaTarget, index: usize, gpu: Sm) -> (CudaTarget, usize) {
    let last_wins = label.sm() == gpu && label.suffix() == Suffix::Plain;
    (label, if last_wins { index } else { usize::MAX - index })
}
