//! What `.nv.compat` says of a cubin's target.

use crate::attributes::records;
use gpuport_core::{CubinRequirement, CudaTarget, Suffix, Toolkit};

/// The attribute that is 1 for an `a` target. CUDA 13 always writes it, and CUDA 12 never does.
pub(crate) const ACCELERATOR_TARGET: u8 = 9;

/// Whether the section marks an `a` target, or `None` if it has no record for that.
pub(crate) fn architecture_mark(compat: &[u8]) -> Option<bool> {
    let record = records(compat).find(|record| record.attribute == ACCELERATOR_TARGET)?;
    Some(record.value.first() == Some(&1))
}

/// Adds what a fat binary's copy of `.nv.compat` tells: the `a` suffix, and the toolkit's major
/// version.
pub fn refine_with_compat(requirement: &mut CubinRequirement, compat: &[u8]) {
    let mark = architecture_mark(compat);
    if mark == Some(true) {
        requirement.target = CudaTarget::new(requirement.target.sm(), Suffix::Architecture);
    }

    let has_records = records(compat).next().is_some();
    if has_records && requirement.toolkit.is_none() {
        let major = if mark.is_some() { 13 } else { 12 };
        requirement.toolkit = Some(Toolkit::any_of(major));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::byte_record;
    use gpuport_core::CudaVersion;

    const ISA_CLASS: u8 = 2;

    fn refined(compat: &[u8]) -> CubinRequirement {
        let mut requirement = CubinRequirement::new("sm_100".parse().unwrap());
        refine_with_compat(&mut requirement, compat);
        requirement
    }

    #[test]
    fn the_mark_changes_the_target_and_not_the_label() {
        let requirement = refined(&byte_record(ACCELERATOR_TARGET, 1));
        assert_eq!(requirement.target.to_string(), "sm_100a");
        assert_eq!(requirement.label.to_string(), "sm_100");
    }

    #[test]
    fn a_clear_mark_still_implies_cuda_13() {
        let requirement = refined(&byte_record(ACCELERATOR_TARGET, 0));
        assert_eq!(requirement.target.to_string(), "sm_100");
        assert_eq!(requirement.toolkit, Some(Toolkit::any_of(13)));
    }

    #[test]
    fn other_records_alone_imply_cuda_12() {
        let requirement = refined(&byte_record(ISA_CLASS, 1));
        assert_eq!(requirement.toolkit, Some(Toolkit::any_of(12)));
    }

    #[test]
    fn no_records_imply_nothing() {
        assert_eq!(refined(&[]).toolkit, None);
    }

    #[test]
    fn a_known_toolkit_is_kept() {
        let known = Some(CudaVersion::new(13, 4).into());
        let mut requirement = CubinRequirement::new("sm_100".parse().unwrap());
        requirement.toolkit = known;
        refine_with_compat(&mut requirement, &byte_record(ISA_CLASS, 1));
        assert_eq!(requirement.toolkit, known);
    }
}
