//! Bytes that should be GPU code and that no module accounts for.
//!
//! Damage to a magic number hides a whole module from the search. Its section still shows that
//! something is there.

use gpuport_core::{Error, ErrorKind};
use std::ops::Range;

/// No container is shorter than this, so a smaller hole is padding.
const SMALLEST_CONTAINER: u64 = 16;

/// The starts of the names of sections that hold GPU code and nothing else, for the formats of this
/// build. They have eight characters at most where PE, which cuts names to that, has the section.
const GPU_SECTIONS: &[&str] = &[
    #[cfg(feature = "cuda")]
    ".nv_fatb",
    #[cfg(feature = "cuda")]
    "__nv_rel",
    #[cfg(feature = "offload")]
    ".hip_fat",
    #[cfg(feature = "offload")]
    ".llvm.offloading",
    #[cfg(feature = "offload")]
    "__CLANG_OFFLOAD_BUNDLE__sycl",
];

pub(super) fn is_gpu_section(name: &str) -> bool {
    GPU_SECTIONS.iter().any(|start| name.starts_with(start))
}

/// A part of the file that holds GPU code and nothing else.
pub(super) struct Region {
    pub(super) range: Range<u64>,
    /// What a message calls it.
    pub(super) name: String,
}

impl Region {
    /// An error for the region's first hole. `covered` is in file order.
    pub(super) fn check(&self, covered: &[Range<u64>]) -> Result<(), Error> {
        let Some(hole) = first_hole(&self.range, covered) else {
            return Ok(());
        };
        let message = format!(
            "{} bytes of {} are damaged, or of a kind that gpuport does not know",
            hole.end - hole.start,
            self.name
        );
        Err(Error::new(ErrorKind::Damaged, message).at(hole.start))
    }
}

fn first_hole(region: &Range<u64>, covered: &[Range<u64>]) -> Option<Range<u64>> {
    let is_hole = |from: u64, to: u64| to.saturating_sub(from) >= SMALLEST_CONTAINER;
    let first = covered.partition_point(|range| range.end <= region.start);

    let mut at = region.start;
    for next in &covered[first..] {
        if next.start >= region.end {
            break;
        }
        if is_hole(at, next.start) {
            return Some(at..next.start);
        }
        at = next.end;
    }
    is_hole(at, region.end).then_some(at..region.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REGION: Range<u64> = 100..200;

    #[test]
    fn padding_between_modules_is_no_hole() {
        assert_eq!(first_hole(&REGION, &[100..140, 155..190]), None);
    }

    #[test]
    fn a_hole_may_lie_at_the_start_in_the_middle_or_at_the_end() {
        assert_eq!(first_hole(&REGION, &[0..50, 116..200]), Some(100..116));
        assert_eq!(first_hole(&REGION, &[100..140, 160..200]), Some(140..160));
        assert_eq!(first_hole(&REGION, &[100..150, 300..400]), Some(150..200));
    }

    #[test]
    fn a_region_with_no_module_is_one_hole() {
        assert_eq!(first_hole(&REGION, &[]), Some(REGION));
    }
}
