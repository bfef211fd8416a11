//! Kernels that do nothing, in words. They are not escaped yet.

use crate::text::hardware::gpu_list;
use crate::text::numbers::counted;
use gpuport::Gpu;
use gpuport::stubs::{Family, NewStubs};
use indexmap::IndexMap;

const FAMILIES_SHOWN: usize = 3;

pub(crate) fn kernel_count(families: &[Family]) -> usize {
    families.iter().map(|family| family.kernels).sum()
}

/// An indented line for each of the first `most` families, and one for the rest.
pub(crate) fn family_lines(families: &[Family], most: usize) -> Vec<String> {
    let (shown, rest) = families.split_at(most.min(families.len()));
    let mut lines: Vec<String> = shown.iter().map(|family| format!("  {family}")).collect();
    if !rest.is_empty() {
        lines.push(format!(
            "  and {}",
            counted(kernel_count(rest), "more kernel")
        ));
    }
    lines
}

/// A heading such as `144 kernels on Ada (sm_89)`, and the lines of its families. GPUs with the
/// same stubs share one.
pub(crate) fn new_stub_lines(changes: &[NewStubs]) -> Vec<String> {
    let mut gpus_by_families: IndexMap<&[Family], Vec<Gpu>> = IndexMap::new();
    for change in changes {
        let gpus = gpus_by_families.entry(&change.families).or_default();
        gpus.push(change.gpu);
    }

    let mut lines = Vec::new();
    for (families, gpus) in gpus_by_families {
        let kernels = counted(kernel_count(families), "kernel");
        lines.push(format!("{kernels} on {}", gpu_list(&gpus)));
        lines.extend(family_lines(families, FAMILIES_SHOWN));
    }
    lines
}
