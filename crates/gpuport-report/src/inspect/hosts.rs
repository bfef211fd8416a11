//! Which products an input's CPU rules out, although their chip may be supported.

use gpuport::{Cpu, Gpu, Statement};
use std::collections::BTreeSet;

/// The CPUs that an input's files are built for. Bare GPU code has none.
#[derive(Debug)]
pub(super) struct HostCpus(BTreeSet<Cpu>);

impl HostCpus {
    pub(super) fn of(statement: &Statement) -> Self {
        let files = statement.all_files();
        Self(files.filter_map(|file| file.host().cpu()).collect())
    }

    /// The products to give as examples of a chip, best known first.
    pub(super) fn examples(&self, chip: Gpu) -> Vec<&'static str> {
        let products = chip.products();
        products
            .filter(|product| self.cpu_lacking(chip, product).is_none())
            .collect()
    }

    /// The CPU that a product needs a build for, unlike other products with its chip: Arm for a
    /// GH200 and an x86-64 wheel. Where all of them do, the chip's own status says so.
    pub(super) fn cpu_lacking(&self, chip: Gpu, product: &str) -> Option<Cpu> {
        if self.0.is_empty() || chip.only_host_cpu().is_some() {
            return None;
        }
        let cpu = chip.catalog().gpu(product).ok()?.host_cpu()?;
        self.0.iter().any(|&own| own != cpu).then_some(cpu)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn examples(cpus: &[Cpu], chip: &str) -> Vec<&'static str> {
        HostCpus(cpus.iter().copied().collect()).examples(chip.parse().unwrap())
    }

    #[test]
    fn a_product_with_an_arm_host_is_no_example_for_an_x86_build() {
        assert_eq!(examples(&[Cpu::X86_64], "sm_103"), ["B300"]);
    }

    #[test]
    fn every_product_is_an_example_for_an_arm_build_or_bare_code() {
        assert_eq!(examples(&[Cpu::Aarch64], "sm_103"), ["B300", "GB300"]);
        assert_eq!(examples(&[], "sm_103"), ["B300", "GB300"]);
    }
}
