//! Finding the kernels that some of a module's targets lack.

use gpuport_core::{Module, Target};
use indexmap::{IndexMap, IndexSet};

/// A kernel that exists for some of a module's targets and not for others.
///
/// The module loads on those others, and launching the kernel there fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnevenKernel<'a> {
    /// Its mangled name.
    pub name: &'a str,
    /// The targets that lack it.
    pub missing: Vec<Target>,
}

/// Some of a module's targets, by their positions, with one bit for each.
#[derive(Clone, Copy, Default)]
struct TargetSet(u128);

impl TargetSet {
    /// Real modules have a dozen targets. Ignoring those past this many bounds the work and the
    /// output for each kernel.
    const CAPACITY: usize = u128::BITS as usize;

    fn insert(&mut self, position: usize) {
        self.0 |= 1 << position;
    }

    fn contains(self, position: usize) -> bool {
        self.0 & (1 << position) != 0
    }
}

/// The uneven kernels of a module that was [read with its kernels](crate::Reader::with_kernels).
pub fn uneven_kernels(module: &Module) -> Vec<UnevenKernel<'_>> {
    let mut targets = IndexSet::new();
    let mut built_for: IndexMap<&str, TargetSet> = IndexMap::new();
    for image in module.images() {
        let Some((target, kernels)) = image.target().zip(image.kernels()) else {
            continue;
        };
        if targets.len() < TargetSet::CAPACITY {
            targets.insert(target);
        }
        let Some(position) = targets.get_index_of(&target) else {
            continue;
        };
        for kernel in kernels {
            built_for.entry(&kernel.name).or_default().insert(position);
        }
    }

    let mut uneven = Vec::new();
    for (name, present) in built_for {
        let missing = missing_targets(&targets, present);
        if !missing.is_empty() {
            uneven.push(UnevenKernel { name, missing });
        }
    }
    uneven
}

fn missing_targets(targets: &IndexSet<Target>, present: TargetSet) -> Vec<Target> {
    let mut missing = Vec::new();
    for (position, &target) in targets.iter().enumerate() {
        if !present.contains(position) {
            missing.push(target);
        }
    }
    missing
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, cubin_with_kernels, fat_binary};

    #[test]
    fn a_kernel_is_listed_with_the_targets_that_lack_it() {
        let module = fat_binary(vec![
            cubin_with_kernels("sm_80", &["common"]),
            cubin_with_kernels("sm_90", &["common", "hopper"]),
        ]);
        let expected = UnevenKernel {
            name: "hopper",
            missing: vec!["sm_80".parse().unwrap()],
        };
        assert_eq!(uneven_kernels(&module), [expected]);
    }

    #[test]
    fn images_for_one_target_are_taken_together() {
        let module = fat_binary(vec![
            cubin_with_kernels("sm_80", &["a"]),
            cubin_with_kernels("sm_90", &["a", "b"]),
            cubin_with_kernels("sm_80", &["b"]),
        ]);
        assert_eq!(uneven_kernels(&module), []);
    }

    #[test]
    fn an_image_whose_kernels_were_not_read_lacks_nothing() {
        let module = fat_binary(vec![cubin("sm_80"), cubin_with_kernels("sm_90", &["k"])]);
        assert_eq!(uneven_kernels(&module), []);
    }

    #[test]
    fn targets_past_the_capacity_are_ignored() {
        let mut images = vec![cubin_with_kernels("sm_90", &["k"])];
        for number in 100..300 {
            images.push(cubin_with_kernels(&format!("sm_{number}"), &[]));
        }
        let module = fat_binary(images);
        let uneven = uneven_kernels(&module);
        assert_eq!(uneven[0].missing.len(), TargetSet::CAPACITY - 1);
    }
}
