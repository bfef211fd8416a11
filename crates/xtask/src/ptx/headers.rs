//! The targets and versions that ptxas is asked about.

use anyhow::{Context, Result};
use gpuport::{CudaTarget, Gpu, PtxVersion, Sm, Suffix};

/// A `.target` and a `.version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Header {
    pub(super) target: CudaTarget,
    pub(super) version: PtxVersion,
}

impl Header {
    /// Reads `sm_90a 8.0`.
    pub(super) fn parse(text: &str) -> Result<Self> {
        let (target, version) = text.split_once(' ').context("no version in the header")?;
        Ok(Self {
            target: target.parse()?,
            version: version.parse()?,
        })
    }
}

pub(super) struct Headers {
    /// Plain targets, then those with `f`, then those with `a`, so that most gates are a few runs.
    pub(super) targets: Vec<CudaTarget>,
    /// Oldest first, and never empty.
    pub(super) versions: Vec<PtxVersion>,
}

impl Headers {
    /// These versions, with every target that the catalog knows.
    pub(super) fn with_versions(versions: Vec<PtxVersion>) -> Self {
        let mut numbers: Vec<Sm> = Gpu::all().filter_map(Gpu::sm).collect();
        // ptxas takes these targets, though no GPU of the catalog has them.
        numbers.extend([10, 11, 12, 13, 82].map(Sm::new));
        numbers.sort();

        let mut targets = Vec::new();
        for suffix in [Suffix::Plain, Suffix::Family, Suffix::Architecture] {
            targets.extend(numbers.iter().map(|&sm| CudaTarget::new(sm, suffix)));
        }
        targets.retain(|target| target.first_ptx_version().is_some());
        Self { targets, versions }
    }

    pub(super) fn newest_version(&self) -> PtxVersion {
        self.versions[self.versions.len() - 1]
    }

    /// The versions that have this target.
    pub(super) fn versions_of(&self, target: CudaTarget) -> impl Iterator<Item = PtxVersion> {
        let first = target.first_ptx_version();
        let versions = self.versions.iter().copied();
        versions.filter(move |&version| Some(version) >= first)
    }

    /// Every header that is valid in itself, by target and then by version.
    pub(super) fn all(&self) -> Vec<Header> {
        let mut headers = Vec::new();
        for &target in &self.targets {
            headers.extend(
                self.versions_of(target)
                    .map(|version| Header { target, version }),
            );
        }
        headers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_paired_only_with_the_versions_that_have_it() {
        let headers = Headers {
            targets: vec!["sm_80".parse().unwrap(), "sm_90a".parse().unwrap()],
            versions: vec![PtxVersion::new(7, 8), PtxVersion::new(8, 0)],
        };
        let expected = ["sm_80 7.8", "sm_80 8.0", "sm_90a 8.0"];
        assert_eq!(
            headers.all(),
            expected.map(|text| Header::parse(text).unwrap())
        );
    }
}
