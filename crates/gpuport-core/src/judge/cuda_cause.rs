//! Why the CUDA driver does not load a module.

use super::code::DriverError::{
    InvalidImage, InvalidPtx, JitCompilationDisabled, NoBinaryForGpu, NotFound,
    UnsupportedPtxVersion,
};
use super::code::ReasonCode;
use super::explanation::{Explanation, Upgrade};
use super::holdings::Holdings;
use crate::catalog::gpu::Gpu;
use crate::model::cuda_requirement::{CubinObstacle, PtxFault, PtxFaultKind};
use crate::model::cuda_target::CudaTarget;
use crate::model::driver::Driver;
use crate::model::version::{PtxVersion, Toolkit};
use std::fmt;

const LINK_IT: &str = "link it with nvcc -dlink";
const USE_TEXTURE_OBJECTS: &str = "use texture and surface objects instead";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CudaCause {
    NoImage {
        gpu: Gpu,
        holdings: Holdings,
    },
    /// Bare PTX goes to the compiler whatever its target, and is refused there.
    PtxForOtherGpu {
        gpu: Gpu,
        target: CudaTarget,
    },
    /// The loader chose by a label that the cubin itself contradicts.
    MislabelledCubin {
        gpu: Gpu,
        label: CudaTarget,
        target: CudaTarget,
    },
    MislabelledPtx {
        gpu: Gpu,
        label: CudaTarget,
        target: CudaTarget,
    },
    /// A Tegra GPU, for which there are only the cubins of its desktop neighbours.
    DesktopCubinsUntested(Gpu),
    JitForcedWithoutPtx(Gpu),
    JitDisabled {
        gpu: Gpu,
        label: CudaTarget,
    },
    /// The only images that fit are in a `--concat` group.
    GroupsUnseen(Upgrade),
    GroupsUntested(Upgrade),
    DriverTooOld {
        feature: Feature,
        floor: Driver,
        upgrade: Upgrade,
    },
    PtxTooNew {
        gpu: Gpu,
        version: PtxVersion,
        floor: Driver,
        upgrade: Upgrade,
        driver: Driver,
        newest_compiled: Option<PtxVersion>,
    },
    /// This fails on every driver in the catalog, and is unknown on any other.
    NewerThanCatalog {
        feature: Feature,
        newest: Driver,
        is_driver_known: bool,
    },
    PtxNeverReleased(PtxVersion),
    /// The PTX names a target that its own `.version` does not have.
    TargetNotInVersion {
        target: CudaTarget,
        version: PtxVersion,
        first: Option<PtxVersion>,
    },
    Fault(PtxFault),
    /// An undefined symbol in PTX that its program may link before it loads it.
    UnresolvedUnlessLinked(PtxFault),
    Obstacle(CubinObstacle),
    SharedMemoryUntested {
        gpu: Gpu,
        bytes: u64,
    },
    SharedMemoryTooLarge {
        gpu: Gpu,
        bytes: u64,
        most: u64,
    },
}

/// Something that older drivers cannot deal with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Feature {
    Zstd,
    Cubin(Toolkit),
    /// The `libcudart` that the file links.
    Runtime(Toolkit),
    Ptx(PtxVersion),
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zstd => f.write_str("zstd compression"),
            Self::Cubin(toolkit) => write!(f, "a cubin from CUDA {}", toolkit.major()),
            Self::Runtime(toolkit) => write!(f, "the CUDA {toolkit} runtime that the file links"),
            Self::Ptx(version) => write!(f, "PTX {version}"),
        }
    }
}

impl Feature {
    /// Adds what follows from the feature to an explanation that the driver is too old for it.
    fn complete(self, too_old: Explanation) -> Explanation {
        match self {
            Self::Zstd => too_old
                .about("zstd")
                .seen_as(InvalidImage)
                .fixed_in_build("build with --compress-mode=speed"),
            Self::Cubin(_) => too_old
                .about("toolkit")
                .seen_as(InvalidImage)
                .fixed_in_build("build with an older CUDA"),
            Self::Runtime(_) => too_old
                .about("libcudart")
                .fixed_in_build("build with an older CUDA"),
            Self::Ptx(version) => too_old.about(version).seen_as(UnsupportedPtxVersion),
        }
    }

    fn too_old(self, summary: String) -> Explanation {
        let code = match self {
            Self::Ptx(_) => ReasonCode::PtxTooNew,
            _ => ReasonCode::DriverTooOld,
        };
        self.complete(Explanation::failure(code, summary))
    }
}

impl CudaCause {
    pub(super) fn explain(&self) -> Explanation {
        match *self {
            Self::NoImage { gpu, ref holdings } => {
                let summary = format!("there is no code for {gpu}, only {holdings}");
                no_image(gpu, summary).seen_as(NoBinaryForGpu)
            }
            Self::PtxForOtherGpu { gpu, target } => {
                let summary = format!("PTX for {target} does not compile for {gpu}");
                no_image(gpu, summary).seen_as(InvalidPtx)
            }
            Self::MislabelledCubin { gpu, label, target } => {
                let summary = format!("the cubin labelled {label} is really for {target}");
                no_image(gpu, summary).seen_as(NoBinaryForGpu)
            }
            Self::MislabelledPtx { gpu, label, target } => {
                let summary = format!("the PTX labelled {label} is really for {target}");
                invalid_ptx(summary)
                    .about(target)
                    .fixed_in_build(gencode(gpu))
            }
            Self::DesktopCubinsUntested(gpu) => {
                let summary = "it has cubins only for desktop GPUs; NVIDIA's linker accepts those \
                               for this GPU, but whether the driver does is not known";
                Explanation::doubt(ReasonCode::NotInCatalog, summary).fixed_in_build(gencode(gpu))
            }
            Self::JitForcedWithoutPtx(gpu) => {
                let summary = format!("JIT is forced, and there is no PTX for {gpu}");
                Explanation::failure(ReasonCode::NoCompatibleImage, summary)
                    .about(gpu)
                    .seen_as(NoBinaryForGpu)
                    .fixed_on_machine("unset CUDA_FORCE_PTX_JIT")
            }
            Self::JitDisabled { gpu, label } => {
                let summary = "it has only PTX for this GPU, and compiling PTX is disabled";
                Explanation::failure(ReasonCode::JitDisabled, summary)
                    .about(label)
                    .seen_as(JitCompilationDisabled)
                    .fixed_on_machine("unset CUDA_DISABLE_PTX_JIT")
                    .fixed_in_build(gencode(gpu))
            }
            Self::GroupsUnseen(upgrade) => {
                let summary = "its code for this GPU was packed with nvcc --concat, which the \
                               driver is too old to read";
                Explanation::failure(ReasonCode::DriverTooOld, summary)
                    .about("--concat")
                    .seen_as(NoBinaryForGpu)
                    .fixed_by_upgrade(upgrade)
                    .fixed_in_build("build without --concat")
            }
            Self::GroupsUntested(upgrade) => {
                let summary = "its code for this GPU was packed with nvcc --concat, and whether \
                               the driver reads that is not known";
                Explanation::doubt(ReasonCode::NotInCatalog, summary).fixed_by_upgrade(upgrade)
            }
            Self::DriverTooOld {
                feature,
                floor,
                upgrade,
            } => feature
                .too_old(format!("{feature} needs {}", floor.in_words()))
                .fixed_by_upgrade(upgrade),
            Self::PtxTooNew {
                gpu,
                version,
                floor,
                upgrade,
                driver,
                newest_compiled,
            } => {
                let feature = Feature::Ptx(version);
                let mut explanation =
                    feature.too_old(format!("{feature} needs {}", floor.in_words()));
                if let Some(newest) = newest_compiled {
                    explanation =
                        explanation.with_detail(format!("{driver} compiles up to {newest}"));
                }
                explanation
                    .fixed_by_upgrade(upgrade)
                    .fixed_in_build(gencode(gpu))
            }
            Self::NewerThanCatalog {
                feature,
                newest,
                is_driver_known,
            } => {
                let summary = format!(
                    "{feature} is newer than any driver in the catalog, which ends at {newest}"
                );
                if is_driver_known {
                    feature.too_old(summary)
                } else {
                    feature.complete(Explanation::doubt(ReasonCode::NotInCatalog, summary))
                }
            }
            Self::PtxNeverReleased(version) => {
                let summary = format!("PTX {version} was never released, so no driver knows it");
                Feature::Ptx(version).too_old(summary)
            }
            Self::TargetNotInVersion {
                target,
                version,
                first,
            } => {
                let explanation =
                    invalid_ptx(format!("PTX {version} has no target {target}")).about(target);
                match first {
                    Some(first) => explanation.fixed_in_build(format!("write .version {first}")),
                    None => explanation,
                }
            }
            Self::Fault(ref fault) => explain_fault(fault),
            Self::UnresolvedUnlessLinked(ref fault) => {
                Explanation::doubt(ReasonCode::UnresolvedSymbol, &fault.message)
                    .about(&fault.subject)
            }
            Self::Obstacle(ref obstacle) => explain_obstacle(obstacle),
            Self::SharedMemoryUntested { gpu, bytes } => {
                let summary = format!(
                    "{}, and whether {gpu} accepts that much is not known",
                    uses_shared(bytes)
                );
                Explanation::doubt(ReasonCode::LimitExceeded, summary).about(".shared")
            }
            // The driver's error code for this varies between runs, so none is named.
            Self::SharedMemoryTooLarge { gpu, bytes, most } => {
                let summary = format!(
                    "{}, and {gpu} has at most {most} for a block",
                    uses_shared(bytes)
                );
                Explanation::failure(ReasonCode::LimitExceeded, summary)
                    .about(".shared")
                    .fixed_in_build("use less shared memory")
            }
        }
    }
}

fn uses_shared(bytes: u64) -> String {
    format!("a kernel uses {bytes} bytes of static shared memory")
}

fn no_image(gpu: Gpu, summary: String) -> Explanation {
    Explanation::failure(ReasonCode::NoCompatibleImage, summary)
        .about(gpu)
        .fixed_in_build(gencode(gpu))
}

fn invalid_ptx(summary: impl Into<String>) -> Explanation {
    Explanation::failure(ReasonCode::InvalidPtx, summary).seen_as(InvalidPtx)
}

/// How to build for the GPU, and with which toolkits.
fn gencode(gpu: Gpu) -> String {
    let Some(sm) = gpu.sm() else {
        return format!("build for {gpu}");
    };
    let fix = format!("build with -gencode arch=compute_{},code={sm}", sm.number());

    let known = gpu.catalog().nvidia.find(sm);
    if let Some(last) = known.and_then(|known| known.last_toolkit) {
        format!("{fix} (CUDA {last} or older)")
    } else if let Some(first) = known.and_then(|known| known.first_toolkit) {
        format!("{fix} (CUDA {first} or later)")
    } else {
        fix
    }
}

fn explain_fault(fault: &PtxFault) -> Explanation {
    let invalid = || invalid_ptx(&fault.message);
    let explanation = match fault.kind {
        PtxFaultKind::Unknown => Explanation::doubt(ReasonCode::UnknownInstruction, &fault.message),
        PtxFaultKind::Encoding => invalid()
            .seen_as(InvalidImage)
            .fixed_in_build("save the file as plain ASCII"),
        PtxFaultKind::NonAscii => invalid().fixed_in_build("remove the character"),
        PtxFaultKind::AddressSize => invalid().fixed_in_build("build for 64-bit addresses"),
        PtxFaultKind::Unresolved => {
            invalid().fixed_in_build("define it, or link the module before loading it")
        }
        PtxFaultKind::Sampler => invalid()
            .seen_as(NotFound)
            .fixed_in_build(USE_TEXTURE_OBJECTS),
        PtxFaultKind::OpaqueParameter => invalid()
            .seen_as(InvalidImage)
            .fixed_in_build(USE_TEXTURE_OBJECTS),
        PtxFaultKind::Invalid => {
            invalid().fixed_in_build("correct the PTX; `gpuport ptx` lists its errors")
        }
        PtxFaultKind::NotAllowed => invalid().fixed_in_build("change the .version or .target"),
    };
    explanation.about(&fault.subject)
}

fn explain_obstacle(obstacle: &CubinObstacle) -> Explanation {
    let unresolved = |symbol: &str, problem: &str| {
        Explanation::failure(
            ReasonCode::UnresolvedSymbol,
            format!("`{symbol}` {problem}"),
        )
        .about(symbol)
    };
    match obstacle {
        CubinObstacle::Undefined(symbol) => unresolved(symbol, "is used and not defined")
            .seen_as(NotFound)
            .fixed_in_build(LINK_IT),
        CubinObstacle::Unplaced(symbol) => {
            unresolved(symbol, "has no address until the cubin is linked")
                .seen_as(InvalidImage)
                .fixed_in_build(LINK_IT)
        }
        CubinObstacle::Sampler(symbol) => {
            unresolved(symbol, "is a sampler, which CUDA does not load")
                .seen_as(NotFound)
                .fixed_in_build(USE_TEXTURE_OBJECTS)
        }
    }
}
