//! Which GPUs a comparison of builds is about.

use gpuport_core::{Catalog, File, Gpu, Sm, Target};

/// A compute capability far beyond any that exists.
const LATER_CHIP: Sm = Sm::new(990);

/// A GPU that stands for all that NVIDIA has yet to make. Only plain PTX loads on it.
pub(super) fn later_gpu(catalog: &'static Catalog) -> Gpu {
    catalog.gpu_of(Target::Cuda(LATER_CHIP.into()))
}

/// Whether these files are for a CPU that the GPU is never found with, as an x86-64 wheel is for
/// a Jetson. Files of bare GPU code are for any CPU.
pub(super) fn are_for_other_cpu<'a>(files: impl IntoIterator<Item = &'a File>, gpu: Gpu) -> bool {
    let cpus = files.into_iter().filter_map(|file| file.host().cpu());
    let mut cpus = cpus.peekable();
    if cpus.peek().is_none() {
        return false;
    }
    gpu.only_host_cpu()
        .is_some_and(|only_cpu| cpus.all(|cpu| cpu != only_cpu))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{file, gpu};

    fn built_for(host: &str) -> File {
        file("k.so", Vec::new()).with_host(host.parse().unwrap(), Vec::new())
    }

    #[test]
    fn only_a_gpu_that_is_tied_to_a_cpu_rules_a_file_out() {
        assert!(are_for_other_cpu([&built_for("x86_64")], gpu("sm_87")));
        assert!(!are_for_other_cpu([&built_for("x86_64")], gpu("sm_90")));
        assert!(!are_for_other_cpu([&built_for("aarch64")], gpu("sm_87")));
    }

    #[test]
    fn bare_gpu_code_is_for_any_cpu() {
        assert!(!are_for_other_cpu([&built_for("any")], gpu("sm_87")));
    }
}
