//! What a statement is judged against.

use crate::{Api, Device, Driver, Error, Gpu, Host, Image, Requirement, catalog};
use std::{fmt, str::FromStr, sync::Arc};
use wildmatch::WildMatch;

named_enum! {
    /// Whether the CUDA driver may, must, or must not compile PTX.
    PtxJit {
        /// Only when no cubin fits.
        Default = "default",
        /// Always, as with `CUDA_FORCE_PTX_JIT=1`.
        Force = "force",
        /// Never, as with `CUDA_DISABLE_PTX_JIT=1`.
        Disable = "disable",
        /// Both at once: cubins are ignored and PTX is refused.
        ForceAndDisable = "force-and-disable",
    }
}

impl PtxJit {
    pub(crate) fn is_forced(self) -> bool {
        matches!(self, Self::Force | Self::ForceAndDisable)
    }

    pub(crate) fn is_disabled(self) -> bool {
        matches!(self, Self::Disable | Self::ForceAndDisable)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Platform {
    Gpu(Gpu),
    Device(Arc<Device>),
}

/// A GPU with its driver, or a Vulkan or OpenCL [`Device`].
///
/// ```
/// # use gpuport_core::Environment;
/// let environment = "rtx5090".parse::<Environment>()?.with_driver("570.86.16".parse()?);
/// assert_eq!(environment.to_string(), "RTX 5090 (sm_120), driver 570.86.16");
/// # Ok::<(), gpuport_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Environment {
    pub(crate) platform: Platform,
    driver: Option<Driver>,
    ptx_jit: PtxJit,
    host: Host,
    selective: Vec<WildMatch>,
}

impl Environment {
    fn new(platform: Platform, host: Host) -> Self {
        let selective = catalog::SELECTIVE_LIBRARIES
            .iter()
            .map(|glob| WildMatch::new(glob));
        Self {
            platform,
            driver: None,
            ptx_jit: PtxJit::Default,
            host,
            selective: selective.collect(),
        }
    }

    /// Names the driver. One of another vendor than the GPU's makes every verdict unknown.
    #[must_use]
    pub fn with_driver(self, driver: Driver) -> Self {
        Self {
            driver: Some(driver),
            ..self
        }
    }

    /// Sets whether the CUDA driver compiles PTX.
    #[must_use]
    pub fn with_ptx_jit(self, ptx_jit: PtxJit) -> Self {
        Self { ptx_jit, ..self }
    }

    /// Names the host, so that binaries for another one fail.
    #[must_use]
    pub fn with_host(self, host: Host) -> Self {
        Self {
            host: Host::new(host.os().or(self.host.os()), host.cpu().or(self.host.cpu())),
            ..self
        }
    }

    /// Names more libraries that pick among their modules at run time, by globs (`*`, `?`) on file name or path.
    #[must_use]
    pub fn with_selective(mut self, globs: &[String]) -> Self {
        self.selective
            .extend(globs.iter().map(|glob| WildMatch::new(glob)));
        self
    }

    /// The kind of driver.
    pub fn api(&self) -> Api {
        match &self.platform {
            Platform::Gpu(gpu) => gpu.api(),
            Platform::Device(device) => device.api(),
        }
    }

    /// The GPU, for CUDA and ROCm.
    pub fn gpu(&self) -> Option<Gpu> {
        match self.platform {
            Platform::Gpu(gpu) => Some(gpu),
            Platform::Device(_) => None,
        }
    }

    /// The device, for Vulkan and OpenCL.
    pub fn device(&self) -> Option<&Device> {
        match &self.platform {
            Platform::Gpu(_) => None,
            Platform::Device(device) => Some(device),
        }
    }

    /// The driver, if one was named.
    pub fn driver(&self) -> Option<Driver> {
        self.driver
    }

    /// Whether the CUDA driver compiles PTX.
    pub fn ptx_jit(&self) -> PtxJit {
        self.ptx_jit
    }

    /// The host, as far as it was named or follows from the product.
    pub fn host(&self) -> Host {
        self.host
    }

    /// Whether the loader might choose this image, given those before it in its module. A reader uses this to
    /// leave payloads alone that cannot matter.
    pub fn may_choose(&self, image: &Image, earlier: &[Image]) -> bool {
        let sm = self.gpu().and_then(Gpu::sm);
        let is_usable_cubin = |image: &Image| match (image.requirement(), sm) {
            (Requirement::Cubin(cubin), Some(sm)) => {
                cubin.label.cubin_runs_on(sm) && !self.ptx_jit.is_forced()
            }
            _ => false,
        };
        match (image.requirement(), self.gpu().and_then(Gpu::amd_target)) {
            (Requirement::Ptx(ptx), _) => {
                let is_beaten = earlier
                    .iter()
                    .rev()
                    .take(64)
                    .any(|other| is_usable_cubin(other) && !other.is_grouped());
                sm.is_some_and(|sm| ptx.label.ptx_runs_on(sm)) && !is_beaten
            }
            (Requirement::AmdCodeObject(code), Some(gpu)) => {
                code.target.processor().runs_on(gpu.processor())
            }
            _ => is_usable_cubin(image),
        }
    }

    /// The selective library that the file is, or is an object of: `libcufft.a` for `libcufft.a!/plan.o`.
    pub(crate) fn selective_library<'a>(&self, path: &'a str) -> Option<&'a str> {
        let archive = path.rsplit_once("!/").map(|(archive, _)| archive);
        let static_library =
            archive.filter(|archive| archive.ends_with(".a") || archive.ends_with(".lib"));
        static_library
            .into_iter()
            .chain([path])
            .find(|path| self.selective.iter().any(|glob| matches_end(glob, path)))
    }
}

/// Whether the glob matches the path from one of its separators on. One without a separator is for the name alone.
fn matches_end(glob: &WildMatch, path: &str) -> bool {
    let starts = path
        .rmatch_indices(['/', '\\'])
        .map(|(at, _)| at + 1)
        .chain([0]);
    let tries = if glob.pattern_chars().contains(&'/') {
        usize::MAX
    } else {
        1
    };
    starts.take(tries).any(|start| glob.matches(&path[start..]))
}

impl From<Gpu> for Environment {
    fn from(gpu: Gpu) -> Self {
        Self::new(Platform::Gpu(gpu), Host::new(None, gpu.host_cpu()))
    }
}

impl From<Device> for Environment {
    fn from(device: Device) -> Self {
        Self::new(Platform::Device(Arc::new(device)), Host::default())
    }
}

/// Reads a [`Gpu`].
impl FromStr for Environment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse::<Gpu>().map(Self::from)
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.platform {
            Platform::Gpu(gpu) => f.write_str(&gpu.in_words())?,
            Platform::Device(device) => return f.write_str(device.name()),
        }
        if let Some(driver) = self.driver {
            write!(f, ", {}", driver.in_words())?;
        }
        match self.ptx_jit {
            PtxJit::Force if self.api() == Api::Cuda => f.write_str(", JIT forced"),
            PtxJit::Disable if self.api() == Api::Cuda => f.write_str(", JIT disabled"),
            PtxJit::ForceAndDisable if self.api() == Api::Cuda => {
                f.write_str(", JIT forced and disabled")
            }
            _ => Ok(()),
        }
    }
}
