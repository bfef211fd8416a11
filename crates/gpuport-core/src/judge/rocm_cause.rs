//! Why ROCm does not load a module.

use super::code::{DriverError, ReasonCode};
use super::explanation::{Explanation, Upgrade};
use super::holdings::Holdings;
use crate::model::amd_target::AmdTarget;
use crate::model::driver::Driver;
use crate::model::version::RocmVersion;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RocmCause {
    NoImage {
        gpu: AmdTarget,
        holdings: Holdings,
    },
    /// An image fits in one mode of the GPU and not in the other, and no mode was named.
    DependsOnModes {
        gpu: AmdTarget,
        holdings: Holdings,
    },
    UnknownCodeObjectVersion(u8),
    ReleaseTooOld {
        feature: Feature,
        floor: Driver,
    },
    /// A release of ROCm has the HIP runtime of its own major version only.
    RuntimeGone {
        hip: u16,
        installed: RocmVersion,
    },
}

/// Something that older releases of ROCm cannot deal with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Feature {
    CodeObject6,
    CompressedBundle,
    /// The `libamdhip64` that the file links, by major version.
    Runtime(u16),
}

impl RocmCause {
    pub(super) fn explain(&self) -> Explanation {
        match *self {
            Self::NoImage { gpu, ref holdings } => {
                let summary = format!("there is no code for {gpu}, only {holdings}");
                Explanation::failure(ReasonCode::NoCompatibleImage, summary)
                    .about(gpu)
                    .seen_as(DriverError::HipNoBinaryForGpu)
                    .fixed_in_build(format!("build with --offload-arch={gpu}"))
            }
            Self::DependsOnModes { gpu, ref holdings } => {
                let processor = gpu.processor();
                let summary = format!(
                    "it depends on the GPU's xnack or sramecc mode; the module has {holdings}"
                );
                Explanation::doubt(ReasonCode::NotGuaranteed, summary)
                    .about(processor)
                    .fixed_on_machine(format!("name the modes, as in {processor}:sramecc+:xnack-"))
            }
            Self::UnknownCodeObjectVersion(version) => {
                let summary =
                    format!("which ROCm releases load code object version {version} is not known");
                Explanation::doubt(ReasonCode::NotInCatalog, summary).about("code-object")
            }
            Self::ReleaseTooOld { feature, floor } => explain_too_old(feature, floor),
            Self::RuntimeGone { hip, installed } => {
                let summary = format!("ROCm {installed} lacks {}", linked_runtime(hip));
                Explanation::failure(ReasonCode::RuntimeMismatch, summary)
                    .about("libamdhip64")
                    .fixed_on_machine(format!("use ROCm {hip}"))
                    .fixed_in_build("rebuild")
            }
        }
    }
}

fn explain_too_old(feature: Feature, floor: Driver) -> Explanation {
    let too_old = |what: &str| {
        let summary = format!("{what} needs {}", floor.in_words());
        Explanation::failure(ReasonCode::DriverTooOld, summary).fixed_by_upgrade(Upgrade::To(floor))
    };
    match feature {
        Feature::CodeObject6 => too_old("code object version 6")
            .about("code-object")
            .fixed_in_build("build with -mcode-object-version=5"),
        Feature::CompressedBundle => too_old("a compressed bundle").about("compression"),
        Feature::Runtime(hip) => too_old(&linked_runtime(hip)).about("libamdhip64"),
    }
}

fn linked_runtime(hip: u16) -> String {
    format!("the HIP {hip} runtime that the file links")
}
