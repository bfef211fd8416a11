//! Why ROCm does not load a module.

use super::code::{DriverError, ReasonCode};
use super::explanation::{Explanation, Upgrade};
use super::holdings::Holdings;
use crate::model::amd_target::{AmdTarget, Gfx};
use crate::model::driver::Driver;
use crate::model::version::RocmVersion;
use std::fmt;

const WRITE_VERSION_2: &str = "build with COMPRESSED_BUNDLE_FORMAT_VERSION=2 in the environment";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RocmCause {
    NoImage {
        gpu: AmdTarget,
        holdings: Holdings,
        /// A processor that there is code for, and that the GPU can be made to pass for.
        stand_in: Option<Gfx>,
        is_in_kpack: bool,
    },
    /// An image fits in one mode of the GPU and not in the other, and no mode was named.
    DependsOnModes {
        gpu: AmdTarget,
        holdings: Holdings,
    },
    /// There is code for the GPU, under the id of another target or one that is not HIP's.
    HiddenByLabel {
        gpu: AmdTarget,
        label: Option<AmdTarget>,
    },
    /// HIP chose by a label that the code itself contradicts.
    Mislabelled {
        gpu: AmdTarget,
        label: AmdTarget,
        target: AmdTarget,
    },
    /// The only code for the GPU has an id whose triple HIP does not, or may not, recognise.
    UnusualTriple {
        is_certain: bool,
    },
    /// HIP takes the field after the method for the bundle's length, which version 1 lacks.
    CompressedBundle1,
    ReleaseTooOld {
        feature: Feature,
        floor: Driver,
    },
    /// The release is older than the first that is known to have the feature, but may have it.
    ReleaseUntested {
        feature: Feature,
        floor: Driver,
    },
    NoKnownRelease(Feature),
    /// The HIP runtime that the file links came only with the releases from `first` to `last`.
    RuntimeGone {
        hip: u16,
        installed: RocmVersion,
        first: RocmVersion,
        last: RocmVersion,
    },
}

/// Something that older releases of ROCm cannot deal with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Feature {
    CodeObject(u8),
    CompressedBundle,
    CompressedBundle3,
    Generic(Gfx),
    Spirv,
    Kpack,
    /// The `libamdhip64` that the file links, by major version.
    Runtime(u16),
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CodeObject(version) => write!(f, "code object version {version}"),
            Self::CompressedBundle => f.write_str("a compressed bundle"),
            Self::CompressedBundle3 => f.write_str("a compressed bundle of version 3"),
            Self::Generic(generic) => write!(f, "code for {generic}"),
            Self::Spirv => f.write_str("SPIR-V (amdgcnspirv)"),
            Self::Kpack => f.write_str("code in a kpack archive"),
            Self::Runtime(hip) => write!(f, "the HIP {hip} runtime that the file links"),
        }
    }
}

impl Feature {
    /// Adds what follows from the feature to an explanation that a release may lack it.
    fn complete(self, lacking: Explanation) -> Explanation {
        const NAME_THE_GPU: &str = "name the GPU's own processor in --offload-arch";
        match self {
            Self::CodeObject(version @ (5 | 6)) => lacking
                .about("code-object")
                .fixed_in_build(format!("build with -mcode-object-version={}", version - 1)),
            Self::CodeObject(_) => lacking.about("code-object"),
            Self::CompressedBundle => lacking.about("compression"),
            Self::CompressedBundle3 => lacking.about("compression").fixed_in_build(WRITE_VERSION_2),
            Self::Generic(generic) => lacking.about(generic).fixed_in_build(NAME_THE_GPU),
            Self::Spirv => lacking.about("amdgcnspirv").fixed_in_build(NAME_THE_GPU),
            Self::Kpack => lacking.about("kpack"),
            Self::Runtime(_) => lacking.about("libamdhip64"),
        }
    }
}

impl RocmCause {
    pub(super) fn explain(&self) -> Explanation {
        match *self {
            Self::NoImage {
                gpu,
                ref holdings,
                stand_in,
                is_in_kpack,
            } => {
                let summary = format!("there is no code for {gpu}, only {holdings}");
                let explanation = no_image(gpu, summary);
                if is_in_kpack {
                    let processor = gpu.processor();
                    let fix = format!("install the package with the kpack archive for {processor}");
                    return explanation.fixed_on_machine(fix);
                }
                match stand_in {
                    Some(stand_in) => explanation.fixed_on_machine(override_advice(stand_in)),
                    None => explanation,
                }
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
            Self::HiddenByLabel { gpu, label } => {
                let label = match label {
                    Some(label) => format!("as {label}"),
                    None => "with an id that is not HIP's".to_owned(),
                };
                let summary =
                    format!("the code for {gpu} is labelled {label}, so HIP does not find it");
                no_image(gpu, summary)
            }
            Self::Mislabelled { gpu, label, target } => {
                let summary = format!("the code labelled {label} is really for {target}");
                no_image(gpu, summary)
            }
            Self::UnusualTriple { is_certain } => explain_triple(is_certain),
            Self::CompressedBundle1 => {
                let summary = "HIP misreads the length of a compressed bundle of version 1";
                Explanation::failure(ReasonCode::RuntimeMismatch, summary)
                    .about("compression")
                    .fixed_in_build("build with clang 19 or later, or without --offload-compress")
            }
            Self::ReleaseTooOld { feature, floor } => {
                let summary = format!("{feature} needs {}", floor.in_words());
                let too_old = Explanation::failure(ReasonCode::DriverTooOld, summary);
                feature.complete(too_old.fixed_by_upgrade(Upgrade::To(floor)))
            }
            Self::ReleaseUntested { feature, floor } => {
                let summary = format!("{feature} is only known to load from ROCm {floor} on");
                let untested = Explanation::doubt(ReasonCode::NotInCatalog, summary);
                feature.complete(untested.fixed_by_upgrade(Upgrade::To(floor)))
            }
            Self::NoKnownRelease(feature) => {
                let summary = format!("whether this ROCm release supports {feature} is not known");
                feature.complete(Explanation::doubt(ReasonCode::NotInCatalog, summary))
            }
            Self::RuntimeGone {
                hip,
                installed,
                first,
                last,
            } => {
                let summary = format!("ROCm {installed} lacks {}", Feature::Runtime(hip));
                Explanation::failure(ReasonCode::RuntimeMismatch, summary)
                    .about("libamdhip64")
                    .fixed_on_machine(format!("use ROCm {first} to {last}"))
                    .fixed_in_build("rebuild")
            }
        }
    }
}

fn no_image(gpu: AmdTarget, summary: String) -> Explanation {
    Explanation::failure(ReasonCode::NoCompatibleImage, summary)
        .about(gpu)
        .seen_as(DriverError::HipNoBinaryForGpu)
        .fixed_in_build(format!("build with --offload-arch={gpu}"))
}

fn override_advice(stand_in: Gfx) -> String {
    let version = stand_in.override_version();
    format!(
        "try HSA_OVERRIDE_GFX_VERSION={version} to run the {stand_in} code (unsupported by AMD)"
    )
}

fn explain_triple(is_certain: bool) -> Explanation {
    let problem = "the bundle spells the triple of this GPU's code in a way that HIP";
    let explanation = if is_certain {
        let summary = format!("{problem} does not recognise");
        Explanation::failure(ReasonCode::NoCompatibleImage, summary)
    } else {
        let summary = format!("{problem} may not recognise");
        Explanation::doubt(ReasonCode::NotInCatalog, summary)
    };
    explanation
        .about("triple")
        .seen_as(DriverError::HipNoBinaryForGpu)
        .fixed_in_build("build with the compiler that comes with ROCm")
}
