//! What a statement is judged against.

use super::jit_settings::{JitCache, ModuleLoading};
use crate::catalog::facts::Catalog;
use crate::catalog::gpu::Gpu;
use crate::error::Error;
use crate::member_path::path_glob;
use crate::model::device::Device;
use crate::model::driver::Driver;
use crate::model::host::Host;
use crate::model::target::Api;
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
    pub(super) fn is_forced(self) -> bool {
        matches!(self, Self::Force | Self::ForceAndDisable)
    }

    pub(super) fn is_disabled(self) -> bool {
        matches!(self, Self::Disable | Self::ForceAndDisable)
    }
}

#[derive(Clone, Debug)]
enum Platform {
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
    platform: Platform,
    driver: Option<Driver>,
    /// Whether the driver itself listed the GPU.
    is_reported: bool,
    ptx_jit: PtxJit,
    /// `None` for the driver's default, here and below.
    jit_cache: Option<JitCache>,
    module_loading: Option<ModuleLoading>,
    host: Host,
    /// The caller's selective libraries, beyond the catalog's.
    selective: Vec<WildMatch>,
}

impl Environment {
    fn new(platform: Platform, host: Host) -> Self {
        Self {
            platform,
            driver: None,
            is_reported: false,
            ptx_jit: PtxJit::Default,
            jit_cache: None,
            module_loading: None,
            host,
            selective: Vec::new(),
        }
    }

    /// Names the driver. One of another vendor than the GPU's makes every verdict unknown.
    #[must_use]
    pub fn with_driver(self, driver: Driver) -> Self {
        Self {
            driver: Some(driver),
            is_reported: false,
            ..self
        }
    }

    /// Names the driver that a real machine reports with this GPU. It is then never taken to be
    /// too old for the GPU, whatever the catalog says.
    #[must_use]
    pub fn with_reported_driver(self, driver: Driver) -> Self {
        Self {
            is_reported: true,
            ..self.with_driver(driver)
        }
    }

    pub(super) fn is_reported(&self) -> bool {
        self.is_reported
    }

    /// Sets whether the CUDA driver compiles PTX.
    #[must_use]
    pub fn with_ptx_jit(self, ptx_jit: PtxJit) -> Self {
        Self { ptx_jit, ..self }
    }

    /// Describes the CUDA driver's cache of compiled PTX. It changes no verdict.
    #[must_use]
    pub fn with_jit_cache(self, cache: JitCache) -> Self {
        Self {
            jit_cache: Some(cache),
            ..self
        }
    }

    /// Sets when the CUDA driver loads modules. It changes no verdict.
    #[must_use]
    pub fn with_module_loading(self, loading: ModuleLoading) -> Self {
        Self {
            module_loading: Some(loading),
            ..self
        }
    }

    /// Names the host, so that binaries for another one fail.
    #[must_use]
    pub fn with_host(self, host: Host) -> Self {
        Self {
            host: host.or(self.host),
            ..self
        }
    }

    /// Names more libraries that pick among their modules at run time, by globs (`*`, `?`) on
    /// the file name or on the end of the path.
    #[must_use]
    pub fn with_selective(mut self, globs: &[String]) -> Self {
        self.selective
            .extend(globs.iter().map(|glob| path_glob(glob)));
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

    /// The CUDA driver's cache of compiled PTX: as it was described, or else the GPU's default.
    pub fn jit_cache(&self) -> JitCache {
        let default = || JitCache::default_on(self.gpu());
        self.jit_cache.clone().unwrap_or_else(default)
    }

    /// When the CUDA driver loads modules: as it was set, or else the driver's default.
    pub fn module_loading(&self) -> ModuleLoading {
        let default = || ModuleLoading::default_on(self.driver);
        self.module_loading.unwrap_or_else(default)
    }

    /// The host, as far as it was named or follows from the product.
    pub fn host(&self) -> Host {
        self.host
    }

    /// The catalog that the GPU was found in. A device is judged by the built-in one.
    pub fn catalog(&self) -> &'static Catalog {
        self.gpu().map_or_else(Catalog::builtin, Gpu::catalog)
    }

    /// The globs of the libraries that the caller calls selective.
    pub(super) fn selective_globs(&self) -> &[WildMatch] {
        &self.selective
    }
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
        if self.api() != Api::Cuda {
            return Ok(());
        }
        f.write_str(match self.ptx_jit {
            PtxJit::Default => "",
            PtxJit::Force => ", JIT forced",
            PtxJit::Disable => ", JIT disabled",
            PtxJit::ForceAndDisable => ", JIT forced and disabled",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::environment;

    #[test]
    fn a_named_host_adds_to_what_the_product_implies() {
        let gh200 = environment("gh200").with_host("linux".parse().unwrap());
        assert_eq!(gh200.host().to_string(), "linux-aarch64");
    }

    #[test]
    fn the_jit_mode_is_shown_only_where_it_applies() {
        let forced = |text| environment(text).with_ptx_jit(PtxJit::Force).to_string();
        assert_eq!(forced("t4@535"), "T4 (sm_75), driver 535, JIT forced");
        assert_eq!(forced("gfx942@rocm6.3"), "gfx942, ROCm 6.3");
    }
}
