//! The failures that a change to the file can cure, with no rebuild.

use super::cause::Cause;
use super::cuda_cause::{CudaCause, Feature};

/// A change to how an image is stored or declared.
///
/// **Not part of the public API:** it may change in any release.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Lower the chosen PTX's `.version`, if its text allows that.
    LowerPtxVersion,
    /// Store the chosen image without zstd.
    Recompress,
    /// Take the images out of their `--concat` groups.
    OpenGroups,
}

impl Remedy {
    pub(super) fn of(cause: &Cause) -> Option<Self> {
        let Cause::Cuda(cause) = cause else {
            return None;
        };
        match cause {
            CudaCause::PtxTooNew { .. }
            | CudaCause::NewerThanCatalog {
                feature: Feature::Ptx(_),
                ..
            } => Some(Self::LowerPtxVersion),
            CudaCause::DriverTooOld {
                feature: Feature::Zstd,
                ..
            } => Some(Self::Recompress),
            CudaCause::GroupsUnseen(_) | CudaCause::GroupsUntested(_) => Some(Self::OpenGroups),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Remedy;
    use crate::testing::*;
    use crate::{Compression, Image};

    fn remedy(image: Image, machine: &str) -> Option<Remedy> {
        judge(fat_binary([image]), machine).reasons()[0].remedy()
    }

    #[test]
    fn what_only_an_old_driver_lacks_has_a_remedy() {
        let too_new = ptx("sm_80", "8.8");
        assert_eq!(remedy(too_new, "h100@570"), Some(Remedy::LowerPtxVersion));

        let zstd = cubin("sm_90").with_storage(Compression::Zstd, 10);
        assert_eq!(remedy(zstd, "h100@535"), Some(Remedy::Recompress));

        let grouped = cubin("sm_90").with_grouped(true);
        assert_eq!(remedy(grouped, "h100@580"), Some(Remedy::OpenGroups));
    }

    #[test]
    fn a_missing_target_has_none() {
        assert_eq!(remedy(cubin("sm_80"), "h100"), None);
    }
}
