//! Why a module does not load, as facts from which a reason's words are derived.

use super::code::{DriverError, ReasonCode};
use super::cuda_cause::CudaCause;
use super::demand::Demand;
use super::explanation::{Explanation, Upgrade};
use super::holdings::kind_in_words;
use super::host_cause::HostCause;
use super::opencl_cause::{KernelDemand, OpenClCause};
use super::provision;
use super::rocm_cause::RocmCause;
use super::shader_cause::ShaderCause;
use crate::catalog::gpu::Gpu;
use crate::model::driver::Driver;
use crate::model::host::Host;
use crate::model::requirement::ImageKind;
use crate::model::spirv_fault::SpirvFault;
use crate::model::target::Api;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    Unreadable,
    HostMismatch {
        file: Host,
        machine: Host,
    },
    /// The only image that may fit is of a kind that no rule covers.
    UnknownKind(ImageKind),
    /// The module was built for the GPU, and that image was removed.
    Pruned(Gpu),
    OtherVendorsDriver {
        gpu: Gpu,
        driver: Driver,
    },
    GpuNotInCatalog(Gpu),
    DriverOlderThanGpu {
        gpu: Gpu,
        driver: Driver,
        first: Option<Driver>,
    },
    /// The driver knows the chip, but is not known to list the GPU.
    DriverMayLackGpu {
        gpu: Gpu,
        driver: Driver,
        /// The next driver that does.
        next: Option<Driver>,
    },
    /// JetPack is for Jetson boards only.
    NotAJetson {
        gpu: Gpu,
        driver: Driver,
    },
    DriverDroppedGpu {
        gpu: Gpu,
        driver: Driver,
        last: Driver,
    },
    Cuda(CudaCause),
    Rocm(RocmCause),
    /// No device accepts the SPIR-V module.
    Malformed(SpirvFault),
    Shader(ShaderCause),
    OpenCl(OpenClCause),
    Host(HostCause),
}

/// A declaration of a SPIR-V module that a device lacks, with the API's extensions that have it.
pub(super) enum Lack {
    Capability(Vec<&'static str>),
    Extension(Vec<&'static str>),
}

impl Cause {
    pub(super) fn explain(&self) -> Explanation {
        match *self {
            Self::Unreadable => Explanation::doubt(
                ReasonCode::Unreadable,
                "part of the module could not be read",
            ),
            Self::HostMismatch { file, machine } => {
                let summary = format!("the file is built for {file}, and the host is {machine}");
                Explanation::failure(ReasonCode::HostMismatch, summary)
                    .about(file)
                    .fixed_on_machine(format!("use a build for {machine}"))
            }
            Self::UnknownKind(kind) => {
                let words = kind_in_words(kind);
                let summary =
                    format!("it holds {words}, and whether this driver loads that is not known");
                Explanation::doubt(ReasonCode::NotInCatalog, summary).about(kind)
            }
            Self::Pruned(gpu) => {
                let summary = format!("its code for {gpu} was removed by `gpuport prune`");
                let error = match gpu.api() {
                    Api::Rocm => DriverError::HipNoBinaryForGpu,
                    _ => DriverError::NoBinaryForGpu,
                };
                Explanation::failure(ReasonCode::NoCompatibleImage, summary)
                    .about(gpu)
                    .seen_as(error)
                    .fixed_on_machine("use the original, or prune it again with this GPU named too")
            }
            Self::OtherVendorsDriver { gpu, driver } => {
                let summary = format!(
                    "{} is not for the vendor of {}",
                    driver.in_words(),
                    gpu.in_words()
                );
                Explanation::doubt(ReasonCode::NotInCatalog, summary)
            }
            Self::GpuNotInCatalog(gpu) => {
                let summary = format!("the catalog does not know which drivers support {gpu}");
                Explanation::doubt(ReasonCode::NotInCatalog, summary).about(gpu)
            }
            Self::DriverOlderThanGpu { gpu, driver, first } => {
                let summary = format!("{} is older than {}", driver.in_words(), gpu.in_words());
                with_upgrade(driver_lacks(gpu, summary), first)
            }
            Self::DriverMayLackGpu { gpu, driver, next } => {
                let summary = format!(
                    "{} is not known to support {}",
                    driver.in_words(),
                    gpu.in_full()
                );
                let doubt = Explanation::doubt(ReasonCode::NotInCatalog, summary).about(gpu);
                with_upgrade(doubt, next)
            }
            Self::NotAJetson { gpu, driver } => {
                let summary = format!("{driver} does not support {}", gpu.in_words());
                driver_lacks(gpu, summary)
            }
            Self::DriverDroppedGpu { gpu, driver, last } => {
                let driver = driver.in_words();
                let summary = format!("{driver} no longer supports {}", gpu.in_words());
                driver_lacks(gpu, summary).fixed_on_machine(format!("stay on {}", last.in_words()))
            }
            Self::Cuda(ref cause) => cause.explain(),
            Self::Rocm(ref cause) => cause.explain(),
            Self::Malformed(ref fault) => {
                Explanation::failure(ReasonCode::InvalidSpirv, format!("it is invalid: {fault}"))
                    .fixed_in_build("run spirv-val on it, for a full validation")
            }
            Self::Shader(ref cause) => cause.explain(),
            Self::OpenCl(ref cause) => cause.explain(),
            Self::Host(ref cause) => cause.explain(),
        }
    }

    pub(super) fn lack(&self) -> Option<Lack> {
        match self {
            Self::Shader(ShaderCause::NotEnabled {
                demand, enables, ..
            }) => {
                let extensions = provision::extensions_with(enables).collect();
                match demand {
                    Demand::Capability(_) => Some(Lack::Capability(extensions)),
                    Demand::Extension(_) => Some(Lack::Extension(extensions)),
                    _ => None,
                }
            }
            Self::OpenCl(OpenClCause::RuleNotMet { demand, rule, .. }) => match demand {
                KernelDemand::Capability(_) => Some(Lack::Capability(rule.extensions.clone())),
                KernelDemand::Extension(_) => Some(Lack::Extension(rule.extensions.clone())),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it says that none of the module's images is known to be built for the GPU.
    pub(super) fn is_missing_target(&self) -> bool {
        matches!(
            self,
            Self::Cuda(
                CudaCause::NoImage { .. }
                    | CudaCause::PtxForOtherGpu { .. }
                    | CudaCause::DesktopCubinsUntested(_)
            ) | Self::Rocm(RocmCause::NoImage { .. } | RocmCause::DependsOnModes { .. })
        )
    }
}

fn with_upgrade(explanation: Explanation, to: Option<Driver>) -> Explanation {
    match to {
        Some(driver) => explanation.fixed_by_upgrade(Upgrade::To(driver)),
        None => explanation.fixed_on_machine("use a later release"),
    }
}

fn driver_lacks(gpu: Gpu, summary: String) -> Explanation {
    let explanation = Explanation::failure(ReasonCode::DriverLacksGpu, summary).about(gpu);
    match gpu.api() {
        Api::Cuda => explanation.seen_as(DriverError::NoDevice),
        _ => explanation,
    }
}

impl From<CudaCause> for Cause {
    fn from(cause: CudaCause) -> Self {
        Self::Cuda(cause)
    }
}

impl From<RocmCause> for Cause {
    fn from(cause: RocmCause) -> Self {
        Self::Rocm(cause)
    }
}

impl From<HostCause> for Cause {
    fn from(cause: HostCause) -> Self {
        Self::Host(cause)
    }
}

impl From<ShaderCause> for Cause {
    fn from(cause: ShaderCause) -> Self {
        Self::Shader(cause)
    }
}

impl From<OpenClCause> for Cause {
    fn from(cause: OpenClCause) -> Self {
        Self::OpenCl(cause)
    }
}
